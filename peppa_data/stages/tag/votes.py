"""A second opinion, word by word, from models of the narrator's frames and everyone else's.

The space of voices assumes that a cue has one speaker, so it is blind to a change within one.
The constants were chosen on the `tune` speakers of benchmarks/narrator.py.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from peppa_data.stages.tag.clusters import evenly, k_means
from peppa_data.stages.tag.lines import Line
from peppa_data.stages.tag.mixtures import Mixture, moments

FOLDS = 5
"""A line is scored by models that were fitted without it."""
SAMPLE_LINES = 400
"""Of each side, which keeps the time linear."""
SAMPLE_FRAMES = 12_000
COMPONENTS = 20
BATCH = 12
"""Lines that are scored at once. More would not fit the processor's cache."""
CHANGING, CHANGE_WEIGHT = 13, 0.6
"""The cepstra whose change from frame to frame is modelled too, and its scale against them."""
SATURATION = 6.0
"""The log-odds at which one frame's vote levels off."""


def _features(lines: Sequence[Line]) -> np.ndarray:
    """Each frame, and how its broad shape is changing within its line."""
    frames = np.concatenate([line.frames for line in lines], dtype=np.float32)
    sizes = np.array([len(line.frames) for line in lines])
    ends, at = np.repeat(np.cumsum(sizes), sizes), np.arange(len(frames))
    before, after = np.maximum(at - 1, ends - np.repeat(sizes, sizes)), np.minimum(at + 1, ends - 1)
    change = frames[after, :CHANGING] - frames[before, :CHANGING]
    return np.hstack([frames, change / np.maximum(after - before, 1)[:, None]], dtype=np.float32)


class Voters:
    """The frames of a series' lines. A frame's vote is from -1 for the others to 1 for members."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self.heard = np.array([len(line.frames) > 0 for line in lines])
        sample = [lines[index] for index in evenly(np.flatnonzero(self.heard), SAMPLE_LINES)]
        frames = evenly(_features(sample), SAMPLE_FRAMES)
        self.mean, self.deviation = frames.mean(axis=0), np.maximum(frames.std(axis=0), 1)
        self.deviation[-CHANGING:] /= CHANGE_WEIGHT
        self.centres = k_means((frames - self.mean) / self.deviation, COMPONENTS, softness=1.0)

    def on_words(self, members: np.ndarray, others: np.ndarray) -> list[np.ndarray]:
        """For each line's tokens, the sum of their frames' votes. Both sides need two lines."""
        folds = np.where(members, np.cumsum(members), np.cumsum(others)) % FOLDS
        own, rest = (self._without_each_fold(side, folds) for side in (members, others))
        votes = [np.zeros(len(line.counts)) for line in self.lines]
        for fold in range(FOLDS):
            for index, each in self._votes(own[fold], rest[fold], self.heard & (folds == fold)):
                votes[index] = self.lines[index].token_shares() @ each
        return votes

    def on_joining(self, members: np.ndarray, candidates: np.ndarray) -> np.ndarray:
        """Each candidate's mean vote for the members, against all other lines. One member will do.

        The other candidates count against it, so those of one voice cannot vouch for each other.
        """
        folds = np.cumsum(~members) % FOLDS
        own = self._moments(evenly(np.flatnonzero(members), SAMPLE_LINES))
        means = np.zeros(len(self.lines))
        for fold, rest in enumerate(self._without_each_fold(self.heard & ~members, folds)):
            for index, each in self._votes(own, rest, candidates & (folds == fold)):
                means[index] = np.average(each, weights=self.lines[index].clearness)
        return means

    def _frames(self, indices: np.ndarray) -> np.ndarray:
        if not len(indices):
            return np.zeros((0, len(self.mean)), np.float32)
        return (_features([self.lines[index] for index in indices]) - self.mean) / self.deviation

    def _moments(self, indices: np.ndarray) -> np.ndarray:
        return moments(self._frames(indices), self.centres)

    def _without_each_fold(self, side: np.ndarray, folds: np.ndarray) -> np.ndarray:
        chosen = (np.flatnonzero(side & (folds == fold)) for fold in range(FOLDS))
        each = np.array([self._moments(evenly(some, SAMPLE_LINES // FOLDS)) for some in chosen])
        return each.sum(axis=0) - each

    def _votes(
        self, own: np.ndarray, rest: np.ndarray, scored: np.ndarray
    ) -> Iterator[tuple[int, np.ndarray]]:
        """Each `scored` line's index and its frames' votes, from the moments of two sides."""
        indices = np.flatnonzero(scored)
        if not len(indices):
            return
        first, second = Mixture(own, own + rest), Mixture(rest, own + rest)
        for start in range(0, len(indices), BATCH):
            batch = indices[start : start + BATCH]
            frames = self._frames(batch)
            votes = np.tanh((first(frames) - second(frames)) / SATURATION)
            ends = np.cumsum([len(self.lines[index].frames) for index in batch])
            yield from zip(batch, np.split(votes, ends[:-1]), strict=True)
