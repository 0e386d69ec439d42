"""Finds a character who was gathered with the narrator because the two sound alike.

Against a whole cast two such voices are one cluster. Seen on their own they are two.
The constants were chosen on the `tune` narrators of benchmarks/narrator.py.
"""

import numpy as np

from peppa_data.stages.tag.clusters import unit
from peppa_data.stages.tag.space import Space, weights

FEWEST = 2
"""Lines on each side."""
GAP, SEPARATION = 0.6, 3.5
"""The distance between the halves on the unit sphere, and that in standard deviations.

The halves of one voice were up to 0.57 apart, and two voices 0.66 or more.
"""
SHUNNED_GAP, SHUNNED_SEPARATION = 0.4, 2.5
"""These are enough where the given lines are too many to have all missed one half by chance."""
CHANCE = 0.05


def _halves(points: np.ndarray, weight: np.ndarray) -> np.ndarray | None:
    """Cut the points in two, and return each one's signed distance from the cut."""
    points = points - np.average(points, axis=0, weights=weight)
    distance = points @ np.linalg.eigh((points.T * weight) @ points)[1][:, -1]
    for _ in range(5):
        sides = distance > 0, distance <= 0
        if min(side.sum() for side in sides) < FEWEST:
            return None
        # Each point is compared with the centres that the others give.
        first, second = (
            (share @ points - points * share[:, None]) / (share.sum() - share)[:, None]
            for share in (weight * side for side in sides)
        )
        distance = ((points - (first + second) / 2) * unit(first - second)).sum(axis=1)
    return distance if FEWEST <= (distance > 0).sum() <= len(distance) - FEWEST else None


def lookalike(space: Space, axes: int, members: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Return which of the `members` have another voice than the `seeds`; usually none."""
    found = np.zeros(len(members), bool)
    weight, given = weights(space.frames[members]), seeds[members]
    distance = _halves(unit(space.points[members, :axes]), weight) if given.any() else None
    if distance is None:
        return found
    distance *= np.sign(distance[given].sum())
    own, other = distance > 0, distance <= 0
    if other[given].mean() > 0.1:
        return found
    gap = np.average(distance[own], weights=weight[own])
    gap -= np.average(distance[other], weights=weight[other])
    deviation = np.sqrt(np.mean([np.cov(distance[s], aweights=weight[s]) for s in (own, other)]))
    shunned = own.mean() ** given.sum() < CHANCE
    least_gap, separation = (SHUNNED_GAP, SHUNNED_SEPARATION) if shunned else (GAP, SEPARATION)
    # Two sounds that never meet in an episode are one voice, recorded in different years.
    stories = space.stories[members]
    meet = np.isin(stories[other], stories[own]).mean() >= 0.5
    if meet and gap >= max(least_gap, separation * deviation):
        found[members] = other
    return found
