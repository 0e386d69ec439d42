"""The form of `corrections.yaml`."""

import re
import unicodedata
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from peppa_data.settings.files import read_yaml, validate
from peppa_data.settings.section import Section
from peppa_data.storage import Place

CORRECTIONS = "corrections.yaml"

_CLOCK = re.compile(r"(-?)(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)")


def _clock(value: Any) -> Any:
    if isinstance(value, str) and (match := _CLOCK.fullmatch(value.strip())):
        sign, hours, minutes, seconds = match.groups()
        total = int(hours or 0) * 3600 + int(minutes) * 60 + float(seconds.replace(",", "."))
        return -total if sign else total
    return value


def same_name(path: str) -> str:
    """A path as it is compared: people type backslashes, and macOS decomposes accents."""
    return unicodedata.normalize("NFC", path.strip().replace("\\", "/").removeprefix("./"))


def same_text(text: str) -> str:
    """A cue's text as it is compared: its letters and digits alone."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text).casefold()))


Time = Annotated[float, BeforeValidator(_clock)]
Name = Annotated[str, AfterValidator(same_name)]
_Listed = BeforeValidator(lambda value: value or ())


class Entry(Section):
    source: Name
    """The video file, relative to SOURCE."""


class CutSpan(Section):
    kind: Literal["intro", "outro"]
    start: Time = Field(ge=0)
    end: Time

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.end <= self.start:
            raise ValueError("a cut must end after it starts")
        return self


class CutsCorrection(Entry):
    spans: tuple[CutSpan, ...]
    """All of the source's cuts, in place of those found. `[]` cuts nothing."""


class OffsetCorrection(Entry):
    seconds: Time
    """Added to every time in the subtitles, in place of any sync."""
    subtitles: Name | None = None
    """Which subtitle file, where the source has several."""


class CheckedCue(Entry):
    place: int = Field(ge=1)
    """Which subtitle of its file this is, from 1: the `place` column of `cues`."""
    text: str
    """Its text. Case, spacing and punctuation do not count."""
    subtitles: Name | None = None
    """Which subtitle file, where the source has several."""


class CueCorrection(CheckedCue):
    new_text: str | None = None
    narrator: bool | None = None
    exclude: bool = False

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if self.new_text is None and self.narrator is None and not self.exclude:
            raise ValueError("give new_text, narrator or exclude")
        return self


class EpisodeCorrection(Entry):
    exclude: bool
    """True leaves it out. False keeps one that was taken for a duplicate."""
    part: int | None = Field(None, ge=1)
    """Which of the source's episodes, from 1. Unset: all of them."""


class Corrections(Section):
    """A curator's decisions. Where two entries disagree, the later one wins."""

    cuts: Annotated[tuple[CutsCorrection, ...], _Listed] = ()
    offsets: Annotated[tuple[OffsetCorrection, ...], _Listed] = ()
    cues: Annotated[tuple[CueCorrection, ...], _Listed] = ()
    episodes: Annotated[tuple[EpisodeCorrection, ...], _Listed] = ()
    checked: Annotated[tuple[CheckedCue, ...], _Listed] = ()
    """Subtitles whose word times the curator found right. Only `peppa review` reads these."""

    def by_source(self) -> dict[str, "Corrections"]:
        lists: dict[str, dict[str, list[Entry]]] = {}
        for heading, entries in self:
            for entry in entries:
                lists.setdefault(entry.source, {}).setdefault(heading, []).append(entry)
        return {source: Corrections.model_validate(own) for source, own in lists.items()}


def read_corrections(dataset: Place) -> Corrections:
    path = dataset / CORRECTIONS
    return validate(Corrections, read_yaml(path), str(path)) if path.exists() else Corrections()
