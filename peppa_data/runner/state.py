"""What each stage leaves for the later ones."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from peppa_data.corrections.cues import Corrected
from peppa_data.corrections.file import Corrections, same_name
from peppa_data.dataset.rows import EpisodeRow, PairRow
from peppa_data.media.probe import Media
from peppa_data.records import Source, Stories, Times
from peppa_data.runner.cache import Input, Result
from peppa_data.runner.publish import Publisher
from peppa_data.runner.run import Run
from peppa_data.settings.pipeline import Pipeline
from peppa_data.stages import align, features
from peppa_data.stages.frames import Frames
from peppa_data.stages.scan import Listing
from peppa_data.stages.shard.write import Share, Written
from peppa_data.stages.split import Rows
from peppa_data.stages.trim import Layout
from peppa_data.storage import Place

_NO_CORRECTIONS = Corrections()


@dataclass(frozen=True, slots=True)
class Built:
    """An episode that has been split."""

    row: EpisodeRow
    rows: Result[Rows]
    shares: tuple[Share, ...]
    tokens: Times
    words: Times
    segments: Times


@dataclass
class State:
    """Dictionaries are keyed by the path of a source, unless they say otherwise."""

    run: Run
    publisher: Publisher
    source: Place
    settings: Pipeline
    listing: Listing | None
    all_corrections: dict[str, Corrections]
    aligner: align.Prepared | None = None
    extractors: features.Prepared | None = None
    notes: list[str] = field(default_factory=list)

    files: dict[str, str] | None = None
    """Every file under SOURCE, with a stamp that changes when it does."""
    sources: dict[str, Source] = field(default_factory=dict)
    forced_only: set[str] = field(default_factory=set)
    """The sources whose best subtitle file covers only part of the speech."""
    videos: dict[str, Input] = field(default_factory=dict)
    media: dict[str, Media] = field(default_factory=dict)
    audio: dict[str, Result[int]] = field(default_factory=dict)
    layouts: dict[str, Layout] = field(default_factory=dict)
    scripts: dict[str, dict[str, Corrected]] = field(default_factory=dict)
    """Those of each source's subtitles and candidates that could be read, by name."""
    stories: dict[str, Stories] = field(default_factory=dict)
    on_aligned: Callable[[str, Stories], None] = lambda *_: None
    """Hears of each source as soon as its tokens have their times."""
    split: list[Built] = field(default_factory=list)
    pairs: Result[tuple[PairRow, ...]] | None = None
    frames: dict[str, list[Result[Frames]]] = field(default_factory=dict)
    """By episode, the pieces of its picture."""
    middles: dict[str, list[Times]] = field(default_factory=dict)
    """For each of those pieces, the tokens' middles that lie in it."""
    on_frames: Callable[[Result[Frames], Times], None] = lambda *_: None
    """Hears of each piece, with its middles, as soon as it is decoded."""
    features: dict[str, dict[str, list[Result[NDArray[np.float32]]]]] = field(default_factory=dict)
    """By episode and field, blocks of rows that together cover its tokens."""
    shards: list[Result[Written]] = field(default_factory=list)

    @cached_property
    def root(self) -> Place:
        """The folder that the paths of sources count from."""
        return self.source if self.source.is_dir() else self.source.parent

    @property
    def episodes(self) -> list[Built]:
        return [built for built in self.split if built.row.source not in self.run.failed]

    def corrections(self, source: str) -> Corrections:
        return self.all_corrections.get(same_name(source), _NO_CORRECTIONS)
