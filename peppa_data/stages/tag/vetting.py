"""Chooses the lines that the narrator's voice is first learnt from.

A narrator with few lines is not a cluster of their own in the space of voices, and gathers the
nearest character. Once among the members, that character's lines vouch for each other.
The constants were chosen on the `tune` speakers of benchmarks/narrator.py.
"""

import numpy as np

from peppa_data.stages.tag.learning import SURELY_OUT
from peppa_data.stages.tag.votes import Voters

FEW = 20
"""Up to this many gathered lines are vetted. More would outweigh the given ones as their rivals."""
ROUNDS = 3
ADMITTED = 0.03
"""The mean vote from which a line joins."""


def trusted(seeds: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """The given lines, without any that have another voice than most of them."""
    strays = seeds & (scores < SURELY_OUT)
    return seeds & ~strays if 2 * strays.sum() < seeds.sum() else seeds


def vetted(
    voters: Voters, seeds: np.ndarray, gathered: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Grow the `seeds` by the `gathered` lines that their frames vote for.

    Return those members, and the gathered lines that they vote against.
    """
    members = seeds
    for _ in range(ROUNDS):
        candidates = gathered & ~members
        votes = voters.on_joining(members, candidates)
        admitted = votes > ADMITTED
        # One short line is too little to win a vote, and nothing can be learnt from it alone.
        if members.sum() == 1 and candidates.any():
            admitted[np.argmax(np.where(candidates, votes, -np.inf))] = True
        if not admitted.any():
            break
        members = members | admitted
    return members, (votes < 0) & ~members
