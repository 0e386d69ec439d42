"""Learns one voice from a few lines that are known to have it.

The other lines are not known to lack it, so they cannot serve as counter-examples at first. The
known lines gather those that are most like them; only then is a classifier fitted. Every line is
scored as if it had been left out, so that a wrong member cannot vouch for itself.
The constants were chosen on the series of benchmarks/narrator.py.
"""

import numpy as np

from peppa_data.stages.tag.clusters import evenly, unit
from peppa_data.stages.tag.lookalikes import lookalike
from peppa_data.stages.tag.space import Space, weights

LINES_PER_AXIS, FEWEST_AXES = 14, 13
USUAL_LIKENESS = 0.7
"""The cosine of a line with its own voice, until there are members enough to measure it."""
LEAST_LIKENESS = 0.37
ANCHOR = 0.3
"""The given lines weigh this share of all members, or the group drifts to a similar voice."""
JOIN = 0.7
"""A line joins a voice from this share of its members' cosine."""
RULED_OUT = -1.0
"""The likeness of a line that was found to be a similar character's."""
SHARPNESS, RIDGE = 0.5, 0.05
"""Of the classifier, a kernel ridge regression."""
MOST_MEMBERS, MOST_OTHERS = 250, 750
"""The lines that it is fitted to, which keeps the time linear."""
LEAST_USUAL_SCORE = 0.7
"""A few members score each other low, and stretching that to 1 would lift every similar voice."""
SURELY_IN, SURELY_OUT = 0.5, 0.2
"""Scores, where members are 1 and others 0, between which a line is not learnt from."""
LEAST_SEPARATION = 3.5
"""Standard deviations between the two sides' scores. One normal cloud cut in half shows 2.7."""


def _axes(space: Space) -> int:
    """How many axes are more than noise. More lines bring more voices, and measure them better."""
    return max(int(np.count_nonzero(space.frames)) // LINES_PER_AXIS, FEWEST_AXES)


def likeness(space: Space, seeds: np.ndarray, barred: np.ndarray) -> np.ndarray:
    """Gather a voice around the `seeds`, and return each line's likeness to it: 1 is usual."""
    weight = weights(space.frames)
    points = space.points[:, : _axes(space)]
    # Half whitened: pitch alone would make all men alike, and full whitening lifts the noise.
    points = unit(points / (np.average(points**2, axis=0, weights=weight) + 1e-9) ** 0.25)
    members = seeds
    for _ in range(20):
        emphasis = max(ANCHOR * weight[members].sum() / weight[seeds].sum(), 1)
        shares = points * (weight * members * np.where(seeds, emphasis, 1))[:, None]
        cosine = (points * unit(shares.sum(axis=0) - shares)).sum(axis=1)
        usual = np.median(cosine[members]) if members.sum() > 2 else USUAL_LIKENESS
        like = cosine / max(usual, LEAST_LIKENESS)
        # A character whom labels or a curator have set apart keeps the lines nearest to them.
        if (rivals := barred & (like > JOIN)).any():
            like[points @ unit(weight[rivals] @ points[rivals]) > cosine] = JOIN / 2
        joined = (like > JOIN) & ~barred
        if joined.sum() <= seeds.sum() / 2 or joined.sum() < 3:
            joined |= seeds
        if (joined == members).all():
            break
        members = joined
    for _ in range(2):
        like[lookalike(space, _axes(space), like > JOIN, seeds)] = RULED_OUT
    return like


def _stretched(scores: np.ndarray, members: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Scale scores so that a usual member has 1 and the median of the others 0."""
    low, high = np.median(scores[others]), max(np.median(scores[members]), LEAST_USUAL_SCORE)
    return (scores - low) / (high - low) if high > low else np.zeros_like(scores)


def spread(scores: np.ndarray, frames: np.ndarray) -> float:
    """The standard deviation of stretched scores around their own side."""
    weight = weights(frames)
    sides = [side for side in (scores > 0.5, scores <= 0.5) if weight[side].any()]
    variances = [np.cov(scores[side], aweights=weight[side], ddof=0) for side in sides]
    return float(np.sqrt(np.mean(variances))) if len(sides) == 2 else np.inf


def _classify(
    points: np.ndarray, weight: np.ndarray, members: np.ndarray, others: np.ndarray
) -> np.ndarray:
    own = evenly(np.flatnonzero(members), MOST_MEMBERS)
    taught = np.concatenate([own, evenly(np.flatnonzero(others & ~members), MOST_OTHERS)])

    def kernel(some: np.ndarray) -> np.ndarray:
        return np.exp(SHARPNESS * (some @ points[taught].T - 1))

    inverse = np.linalg.inv(kernel(points[taught]) + np.diag(RIDGE / weight[taught]))
    dual = inverse @ members[taught]
    batches = np.array_split(points, len(points) // 1000 + 1)
    scores = np.concatenate([kernel(batch) @ dual for batch in batches])
    scores[taught] = members[taught] - dual / inverse.diagonal()
    return scores


def line_scores(space: Space, members: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Score each line from about 0, like the `others`, to 1, like the `members`."""
    points = unit(space.points[:, : _axes(space) + 6])
    scores = _classify(points, weights(space.frames), members, others)
    return _stretched(scores, members, others) * (space.frames > 0)


def learn(space: Space, like: np.ndarray, barred: np.ndarray) -> np.ndarray | None:
    """Score each line from about 0 to 1 for the voice that some are `like`.

    Return None if that voice does not stand apart from the rest.
    """
    heard = space.frames > 0
    members, others, barred = like > JOIN, like < JOIN - 0.2, barred | (like == RULED_OUT)
    for _ in range(2):
        members, others = members & heard & ~barred, (others | barred) & heard
        if min(members.sum(), others.sum()) < 2:
            return None
        scores = line_scores(space, members, others)
        members, others = scores > SURELY_IN, scores < SURELY_OUT
    return scores if spread(scores, space.frames) <= 1 / LEAST_SEPARATION else None
