"""The cues of a whole series as one list."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from peppa_data.records import Cue, Stories, Story
from peppa_data.stages.tag.voices import Voices


@dataclass(frozen=True, slots=True)
class Line:
    """A cue, with where it is and how it sounds."""

    source: str
    story: Story
    cue: Cue
    order: int
    """How many lines of its story are heard before it."""
    frames: NDArray[np.int8]
    clearness: NDArray[np.uint8]
    counts: NDArray[np.int32]
    """How many of the frames belong to each of the cue's tokens."""
    lengths: np.ndarray
    """How many frames each token is worth."""

    def shares(self) -> NDArray[np.float32]:
        """How much each frame counts: 1 on average, and more if it is clearer."""
        return _shares(self.clearness)

    def token_shares(self) -> NDArray[np.float32]:
        """A row for each token, with the shares of its own frames and 0 for the others."""
        return _owned(self.counts) * self.shares()


def _shares(clearness: NDArray[np.uint8]) -> NDArray[np.float32]:
    return clearness * np.float32(len(clearness) / max(int(clearness.sum()), 1))


def _owned(counts: NDArray[np.int32]) -> np.ndarray:
    """For each token, which frames are its own."""
    tokens = np.arange(len(counts))
    return tokens[:, None] == tokens.repeat(counts)


def lines_of(series: dict[str, tuple[Stories, Voices]]) -> list[Line]:
    """Sources are sorted, so that the order in which they finished changes nothing."""
    lines = []
    for source, (stories, voices) in sorted(series.items()):
        token = frame = 0
        for story in stories.stories:
            spoken = 0
            for cue in story.cues:
                counts = voices.counts[token : token + len(cue.tokens)]
                own = slice(frame, frame + counts.sum())
                frames, clearness = voices.frames[own], voices.clearness[own]
                lengths = _owned(counts) @ _shares(clearness)
                lines.append(Line(source, story, cue, spoken, frames, clearness, counts, lengths))
                spoken += len(frames) > 0
                token, frame = token + len(counts), frame + len(frames)
    return lines
