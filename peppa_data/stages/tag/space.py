"""A space in which the words of one speaker lie together, learnt from the series without labels.

The words of a cue nearly always have one speaker. So directions in which cues differ much more
than the words within them do are those of voices, and not of what is said.
The constants were chosen on the `tune` speakers of benchmarks/narrator.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from peppa_data.stages.tag.clusters import evenly, k_means, memberships
from peppa_data.stages.tag.lines import Line

SAMPLE_CUES = 1500
"""The space is fitted to at most this many cues, which keeps the time linear."""
SAMPLE_FRAMES = 20_000
CODEBOOK = 256
SOFTNESS = 1.5
CODE_WEIGHT = 8.0
PRODUCT_WEIGHT = 0.15
SHRINKAGE = 0.3
DIMENSIONS = 48
SATURATION = 80
"""Frames beyond which a longer cue tells little more, as its mood and music stay the same."""


@dataclass(frozen=True, slots=True)
class Space:
    """Where each line lies."""

    points: np.ndarray
    """A row for each line. The most telling axes come first."""
    frames: np.ndarray
    """How many frames each line has."""
    stories: np.ndarray
    """A number for the story that each line is in."""


def weights(frames: np.ndarray) -> np.ndarray:
    """How much lines of these lengths count, from 0 to 1."""
    return frames / (frames + SATURATION)


class _Description:
    """Describes speech by its frames' means, products and nearness to typical frames."""

    def __init__(self, lines: Sequence[Line]) -> None:
        frames = np.concatenate([line.frames for line in lines])
        frames = evenly(frames, SAMPLE_FRAMES).astype(np.float32)
        self.mean, self.deviation = frames.mean(axis=0), np.maximum(frames.std(axis=0), 1)
        self.codes = k_means((frames - self.mean) / self.deviation, CODEBOOK, softness=0.5)
        self.pairs = np.flatnonzero(np.tri(frames.shape[1]))

    def __call__(self, line: Line, shares: np.ndarray) -> np.ndarray:
        """A row for each row of `shares`, which says how much of each frame goes into it."""
        frames = (line.frames - self.mean) / self.deviation
        products = (frames.T * shares[:, None]) @ frames
        products = products.reshape(len(shares), -1)[:, self.pairs]
        nearness = shares @ np.sqrt(memberships(frames, self.codes, SOFTNESS))
        return np.hstack([shares @ frames, PRODUCT_WEIGHT * products, CODE_WEIGHT * nearness])

    def words(self, line: Line) -> np.ndarray:
        return self(line, line.token_shares() / np.maximum(line.lengths, 1e-6)[:, None])

    def whole(self, line: Line) -> np.ndarray:
        return self(line, line.shares()[None] / len(line.frames))[0]


def _axes(describe: _Description, lines: Sequence[Line]) -> tuple[np.ndarray, np.ndarray]:
    """Return the origin and the axes: a discriminant analysis with each cue as a class."""
    centres, offsets = [], []
    for line in lines:
        words = describe.words(line)
        centres.append(line.lengths @ words / len(line.frames))
        offsets.append((words - centres[-1]) * np.sqrt(line.lengths)[:, None])
    deviations = np.concatenate(offsets)
    within = (deviations.T @ deviations).astype(float) / max(len(deviations) - len(lines), 1)
    size = len(within)
    within += (SHRINKAGE * np.trace(within) / size + 1e-6) * np.eye(size)
    weight = weights(np.array([len(line.frames) for line in lines]))
    origin = np.average(centres, axis=0, weights=weight)
    # The lines span every axis that matters, and in a short series they are fewer than features.
    span = (centres - origin).T * np.sqrt(weight)
    if len(lines) > size:
        span = np.asarray(np.linalg.qr(span.T, mode="r")).T
    solved = np.linalg.solve(within, span)
    values, mixes = np.linalg.eigh(span.T @ solved)
    values, mixes = values[::-1][:DIMENSIONS], mixes[:, ::-1][:, :DIMENSIONS]
    return origin, solved @ mixes / np.sqrt(np.maximum(values, 1e-6))


def voice_space(lines: Sequence[Line]) -> Space:
    """Place every line. At least one must have frames."""
    frames = np.array([len(line.frames) for line in lines])
    sample = [lines[index] for index in evenly(np.flatnonzero(frames), SAMPLE_CUES)]
    describe = _Description(sample)
    origin, axes = _axes(describe, sample)
    points = np.zeros((len(lines), axes.shape[1]))
    for index in np.flatnonzero(frames).tolist():
        points[index] = (describe.whole(lines[index]) - origin) @ axes
    stories = np.cumsum([0, *(a.story is not b.story for a, b in pairwise(lines))])
    return Space(points, frames, stories)
