"""Learns the narrator's voice from the lines that are given, and scores every line and word.

The constants were chosen on the series of benchmarks/narrator.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from peppa_data.stages.tag.learning import (
    JOIN,
    RULED_OUT,
    SURELY_IN,
    SURELY_OUT,
    learn,
    likeness,
    line_scores,
    spread,
)
from peppa_data.stages.tag.lines import Line
from peppa_data.stages.tag.space import Space, weights
from peppa_data.stages.tag.vetting import FEW, trusted, vetted
from peppa_data.stages.tag.votes import Voters
from peppa_data.stages.tag.wording import has_break

PURE = 0.7
"""A line with a break in it that scores less may be partly a character's, and is not learnt."""
ROUNDS = 2
NEAR_MISS = 0.4
"""In the second round, a line that scores less is a counter-example, and the most useful kind."""
VOTES = 0.57
"""The frames' share in a line's score, from a logistic regression. The rest is the space's."""
LEAST_USUAL_VOTE = 0.4
"""The mean vote that counts as a score of 1, where the members are too few to reach it."""
MIDDLE = 0.45
"""The score of a toss-up, where the narrator's usual score is 1 and the characters' is 0."""
STEEPEST = 50.0
"""Log-odds per unit of score and weight at most. Errors have heavier tails than a normal curve."""
PRIOR = 0.5
"""How much of the log-odds of narration in the whole series each line starts from."""


@dataclass(frozen=True, slots=True)
class Odds:
    """Turns the scores of stretches of speech into log-odds of the narrator."""

    slope: float
    """For a stretch of weight 1."""

    @classmethod
    def fitted(cls, scores: np.ndarray, frames: np.ndarray) -> "Odds":
        return cls(1 / (spread(scores, frames) ** 2 + 1e-3) / weights(frames[frames > 0]).mean())

    def __call__(self, scores: np.ndarray, frames: np.ndarray) -> np.ndarray:
        return (scores - MIDDLE) * min(self.slope, STEEPEST) * weights(frames)


@dataclass(frozen=True, slots=True)
class Voice:
    line_odds: np.ndarray
    """For each line, the log-odds that the narrator speaks it."""
    votes: list[np.ndarray]
    """For each line's tokens, the sum of their frames' scores."""
    vote_odds: Odds


def _likeness(space: Space, seeds: np.ndarray, barred: np.ndarray) -> np.ndarray:
    like = likeness(space, seeds, barred)
    # A series may change its narrator. A stray label or correction must not bring in a character.
    enough = max(3, seeds.sum() / 10)
    while (strangers := seeds & (like < JOIN / 2)).sum() >= enough:
        other = likeness(space, strangers, barred)
        if (strangers & (other > JOIN)).sum() < enough:
            break
        like = np.maximum(like, other)
    return like


def narrator_voice(
    lines: Sequence[Line], space: Space, seeds: np.ndarray, barred: np.ndarray
) -> Voice | None:
    """`seeds` are the lines given to the narrator, and `barred` those given to a character."""
    frames, heard = space.frames, space.frames > 0
    seeds, barred = seeds & heard, barred & heard
    if not seeds.any():
        return None
    like = _likeness(space, seeds, barred)
    scores = learn(space, like, barred)
    if scores is None:
        return None
    voters, sure, lookalikes = Voters(lines), trusted(seeds, scores), like == RULED_OUT
    least = np.array([PURE if has_break(line.cue) else SURELY_IN for line in lines])
    members, others = (scores > least) & ~lookalikes, (scores < SURELY_OUT) | lookalikes
    gathered = (scores > SURELY_IN) & ~barred
    if gathered.sum() <= FEW:
        members, refused = vetted(voters, sure, gathered)
        others = (scores < SURELY_OUT) | refused

    voice = None
    # The frames recognize lines that the space misplaced, and a second round learns from them.
    for _ in range(ROUNDS):
        members = (members | sure) & heard & ~barred
        others = others & heard & ~members
        if min(members.sum(), others.sum()) < 2:
            break
        if (votes := _stretched_votes(voters, frames, members, others)) is None:
            break
        second = _means(votes, frames)
        scores = (1 - VOTES) * line_scores(space, members, others) + VOTES * second
        prior = PRIOR * np.log(members.sum() / others.sum())
        odds = Odds.fitted(scores, frames)(scores, frames) + prior
        voice = Voice(odds * heard, votes, Odds.fitted(second, frames))
        members, others = scores > least, scores < NEAR_MISS
    # The voice must be that of the given lines. This is asked last, as the space alone misplaces
    # some lines of a short series, and there may be only one or two to ask about.
    own = np.average(scores[seeds], weights=weights(frames[seeds])) >= NEAR_MISS
    return voice if own else None


def _means(votes: Sequence[np.ndarray], frames: np.ndarray) -> np.ndarray:
    return np.array([each.sum() for each in votes]) / np.maximum(frames, 1)


def _stretched_votes(
    voters: Voters, frames: np.ndarray, members: np.ndarray, others: np.ndarray
) -> list[np.ndarray] | None:
    """Votes on the scale of scores, or None if the frames do not tell the two sides apart."""
    votes = voters.on_words(members, others)
    means = _means(votes, frames)
    low, high = np.median(means[others]), np.median(means[members])
    if high <= low:
        return None
    scale = max(high, LEAST_USUAL_VOTE) - low
    return [(v - low * line.lengths) / scale for v, line in zip(votes, voters.lines, strict=True)]
