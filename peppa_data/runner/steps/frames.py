"""Decodes each episode's picture, once."""

from pathlib import Path

import numpy as np

from peppa_data.records import Stories, Times
from peppa_data.runner.cache import Input, Result
from peppa_data.runner.state import State
from peppa_data.settings.frames import FrameSettings
from peppa_data.stages import frames as stage

JPEGS, SMALL_VIDEO = "jpegs", "small-video"


def frames(folder: Path, video: Input, piece: stage.Piece, settings: FrameSettings) -> stage.Frames:
    with (folder / JPEGS).open("wb") as jpegs:
        return stage.frames(video.path, piece, settings, jpegs, folder / SMALL_VIDEO)


def start(state: State) -> None:
    """Tags move no token, so decoding can begin while other sources are still being aligned."""

    def decode(source: str, stories: Stories) -> None:
        for story in stories.stories:
            times = [(round(t.start, 6), round(t.end, 6)) for cue in story.cues for t in cue.tokens]
            state.run.start(frames, _calls(state, source, np.array(times).reshape(-1, 2)))

    if not state.settings.split.by_number:  # which may yet leave episodes out
        state.on_aligned = decode


def _calls(
    state: State, source: str, tokens: Times
) -> dict[int, tuple[Input, stage.Piece, FrameSettings]]:
    pieces = enumerate(stage.pieces(tokens, state.media[source].key_frames))
    return {n: (state.videos[source], piece, state.settings.frames) for n, piece in pieces}


def run(state: State) -> None:
    calls, middles = {}, {}
    for built in state.episodes:
        source, own = built.row.source, stage.middles(built.tokens)
        for number, call in _calls(state, source, built.tokens).items():
            key = source, built.row.episode, number
            calls[key], middles[key] = call, stage.shown_in(call[1], own)

    def pass_on(key: tuple[str, str, int], result: Result[stage.Frames]) -> None:
        state.on_frames(result, middles[key])

    for (source, episode, number), result in state.run.parts(frames, calls, then=pass_on).items():
        state.frames.setdefault(episode, []).append(result)
        state.middles.setdefault(episode, []).append(middles[source, episode, number])
