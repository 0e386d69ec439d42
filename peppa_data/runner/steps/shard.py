"""Writes the shards."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO, Any

import numpy as np

from peppa_data.dataset.rows import FRAME_FIELDS, View
from peppa_data.dataset.tar import Fields
from peppa_data.features.extractor import Rows as FeatureRows
from peppa_data.media.audio import Pcm, read_pcm
from peppa_data.records import SAMPLE_RATE, Times, spans
from peppa_data.runner.cache import Input, Result
from peppa_data.runner.state import Built, State
from peppa_data.runner.steps.audio import load_pcm
from peppa_data.runner.steps.frames import JPEGS, SMALL_VIDEO
from peppa_data.settings.shard import ShardSettings
from peppa_data.stages.frames import Frames, middles, owners
from peppa_data.stages.shard.cut import cut_segments
from peppa_data.stages.shard.samples import EpisodeMedia, samples
from peppa_data.stages.shard.write import Plan, Written, plan, write
from peppa_data.stages.split import Rows

Cuts = list[dict[str, bytes]]


@dataclass(frozen=True, slots=True)
class Member:
    """What a shard reads of one episode, and no more, so that it is redone only for that."""

    rows: Result[Rows]
    frames: list[Result[Frames]] = field(default_factory=list)
    cuts: Result[Cuts] | None = None
    features: dict[str, list[Result[FeatureRows]]] = field(default_factory=dict)


def segments(
    _: Path,
    sound: Result[int] | tuple[Input, int],
    frames: list[Result[Frames]],
    times: Times,
    settings: ShardSettings,
) -> Cuts:
    """`sound` is the decoded audio or, for another rate or stereo, a video and its track."""
    if isinstance(sound, tuple):
        whole = read_pcm(sound[0].path, sound[1], settings.sample_rate, settings.channels)

    def pcm(first: int, stop: int) -> Pcm:
        return whole[first:stop] if isinstance(sound, tuple) else load_pcm(sound, first, stop)

    small = [(piece.load().times, piece.path / SMALL_VIDEO) for piece in frames]
    return list(cut_segments(spans(times), pcm, small, settings))


def shard(folder: Path, planned: Plan, members: list[Member]) -> Written:
    with (folder / PurePosixPath(planned.path).name).open("wb") as file:
        return write(file, planned, (s for member in members for s in _samples(member, planned)))


def _samples(member: Member, planned: Plan) -> Iterator[tuple[str, Fields]]:
    rows, cuts = member.rows.load(), member.cuts and member.cuts.load()
    times = np.array([(token.start, token.end) for token in rows.tokens])
    moments = np.column_stack([times[:, 0], middles(times), times[:, 1]])
    stored = [piece.load() for piece in member.frames]
    pieces = owners(stored, moments) if stored else None
    opened = ExitStack()

    @lru_cache(1)
    def jpegs(piece: int) -> IO[bytes]:
        opened.close()
        return opened.enter_context((member.frames[piece].path / JPEGS).open("rb"))

    def token(index: int) -> Fields:
        if pieces is None:
            return {}
        three = zip(FRAME_FIELDS, pieces[index], moments[index], strict=True)
        return {name: stored[piece].jpeg(jpegs(piece), moment) for name, piece, moment in three}

    places = middles(times).argsort(kind="stable").argsort()
    features = {
        name: np.concatenate([block.load() for block in blocks])[places]
        for name, blocks in member.features.items()
    }
    media = EpisodeMedia(token, lambda index: cuts[index] if cuts else {}, features)
    with opened:
        yield from samples(rows, media, planned.view, planned.kind)


def start(state: State) -> None:
    state.run.start(segments, _cut_calls(state))


def run(state: State) -> None:
    cuts = state.run.parts(segments, _cut_calls(state))
    episodes = {built.row.episode: built for built in state.episodes}

    def member(built: Built, view: View) -> Member:
        name = built.row.episode
        if view == "tokens":
            return Member(built.rows, frames=state.frames.get(name, []))
        features = state.features.get(name, {})
        return Member(built.rows, cuts=cuts.get((built.row.source, name)), features=features)

    plans = plan({name: built.shares for name, built in episodes.items()}, state.settings.shard)
    calls = {p.path: (p, [member(episodes[name], p.view) for name in p.episodes]) for p in plans}
    state.shards = state.publisher.stage(state.run, shard, calls, lambda written: [written.shard])


def _cut_calls(state: State) -> dict[tuple[str, str], tuple[Any, ...]]:
    settings = state.settings.shard
    # The sizes of shards are no concern of this step, and must not be in its key.
    own = ShardSettings(**settings.model_dump(include={"fps", "sample_rate", "channels"}))
    decoded = (settings.sample_rate, settings.channels) == (SAMPLE_RATE, 1)
    calls = {}
    for built in state.episodes:
        source, name = built.row.source, built.row.episode
        if name in state.frames:
            video = state.videos[source], state.media[source].audio_track
            sound = state.audio[source] if decoded else video
            calls[source, name] = sound, state.frames[name], built.segments, own
    return calls
