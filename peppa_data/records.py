"""What the stages pass to each other.

Every time is in seconds as a player shows it, with zero at the container's start.
"""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Seconds = float

Times = NDArray[np.float64]
"""Seconds: a row of moments, or a start and an end in each row."""

SAMPLE_RATE = 16_000

Audio = NDArray[np.float32]
"""A whole source's sound: mono, at SAMPLE_RATE, in [-1, 1], with sample 0 at time zero."""


@dataclass(frozen=True, slots=True)
class Span:
    start: Seconds
    end: Seconds


def spans(times: Times) -> list[Span]:
    return [Span(start, end) for start, end in times.tolist()]


@dataclass(frozen=True, slots=True)
class Problem:
    """Something skipped or doubtful."""

    reason: str
    """A short fixed phrase in snake case, such as `no_audio`, to count problems by."""
    detail: str
    """What is wrong, where, and what to do next."""
    source: str = ""
    """The runner fills this in for a step that sees one source."""


@dataclass(frozen=True, slots=True)
class Source:
    """A video file. Paths are relative to SOURCE, with forward slashes."""

    path: str
    subtitles: tuple[str, ...] = ()
    """Subtitle files that are named for the whole video, best first."""
    candidates: tuple[str, ...] = ()
    """Other subtitle files that may each belong to one episode inside it, likeliest first."""


@dataclass(frozen=True, slots=True)
class Cut:
    kind: Literal["intro", "outro"]
    start: Seconds
    end: Seconds


@dataclass(frozen=True, slots=True)
class Token:
    """A word or a sound. Its times mean nothing until `align` has set them."""

    text: str
    kind: Literal["word", "sound"]
    written: str
    """The form in the subtitle, with its punctuation. The words of one number share it."""
    position: int = 0
    """Which of the cue's written forms this is, from 0. The words of one number share it."""
    start: Seconds = 0.0
    end: Seconds = 0.0
    aligned: bool = False
    confidence: float = 0.0


@dataclass(frozen=True, slots=True)
class Cue:
    """One speaker's part of a subtitle."""

    place: int
    """Which subtitle of its file this is, from 1. The parts of a split subtitle share it."""
    text: str
    start: Seconds
    end: Seconds
    tokens: tuple[Token, ...] = ()
    speaker: str | None = None
    new_turn: bool = False
    """A dash, a label or `>>` says that the speaker changes here."""
    italic: bool = False
    narrator: bool = False
    narrator_score: float = 0.0
    """From 0 (surely a character) to 1 (surely the narrator)."""
    decided_by: str = "default"
    """What set `narrator`."""
    split_id: int | None = None
    """Which stretch of dialog and its narration this is in, where imported annotations say."""


@dataclass(frozen=True, slots=True)
class Script:
    """The cues of one subtitle file or embedded track, in time order, on its own clock."""

    name: str
    """The file's path relative to SOURCE, or `track N`."""
    cues: tuple[Cue, ...]


@dataclass(frozen=True, slots=True)
class Story:
    """The part of a source that is one episode, with its cues on the source's timeline."""

    start: Seconds
    end: Seconds
    script: str
    """The name of the script that the cues come from."""
    cues: tuple[Cue, ...]
    index: int = 0
    """Which of its source's stories this is, from 0, counting any that were left out."""


@dataclass(frozen=True, slots=True)
class Stories:
    """A source's stories as `sync`, `align` or `tag` leaves them."""

    stories: tuple[Story, ...]
    problems: tuple[Problem, ...] = ()


@dataclass(frozen=True, slots=True)
class Episode:
    """Who a story is."""

    id: str
    """Short, unique in the dataset, and made of lower-case ASCII letters, digits and `-`."""
    number: int | None = None
    title: str | None = None
    plot: str | None = None
    air_date: date | None = None
