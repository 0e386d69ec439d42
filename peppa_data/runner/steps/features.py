"""Computes each feature on its own, so that adding one redoes no other.

An episode's rows come in blocks, and in the order of its tokens' middles.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from peppa_data.features.extractor import Rows
from peppa_data.media.audio import to_audio
from peppa_data.records import SAMPLE_RATE, Audio, Seconds, Times, spans
from peppa_data.runner.cache import Result, Unkeyed
from peppa_data.runner.state import State
from peppa_data.runner.steps.audio import load_pcm, save_pcm
from peppa_data.runner.steps.frames import JPEGS
from peppa_data.speech.wav2vec2 import wav2vec2
from peppa_data.stages import features as stage
from peppa_data.stages.frames import Frames, middles

_BLOCK = 128
"""Tokens to a job at most: in a file with no index, a whole episode is one piece."""
_EXCERPT: Seconds = 120.0
"""Sound is worked on in excerpts, so that memory is the same for any length of file."""
_CONTEXT: Seconds = 3.0
_GRID = 4
"""Seconds. An excerpt that starts on a multiple has its spectra where the whole file has them."""

Key = tuple[str, str, int]
"""A source, an episode and a block."""


@dataclass(frozen=True, slots=True)
class Excerpt:
    sound: Result[int]
    start: int
    end: Seconds

    def load(self) -> Audio:
        stop = round(self.end * SAMPLE_RATE)
        return to_audio(load_pcm(self.sound, self.start * SAMPLE_RATE, stop))


def speech_removal(folder: Path, excerpt: Excerpt, words: Times) -> int:
    background = stage.remove_speech(excerpt.load(), spans(words))
    return save_pcm(folder, np.clip(np.rint(background * 32768), -32768, 32767).astype(np.int16))


def image_features(
    _: Path, feature: stage.Feature, frames: Result[Frames], moments: Times, device: Unkeyed[str]
) -> Rows:
    wav2vec2.cache_clear()  # alignment is over, and the image networks need its room
    with (frames.path / JPEGS).open("rb") as file:
        jpegs = map(partial(frames.load().jpeg, file), moments)
        return stage.image_rows(feature, jpegs, device.value)


def audio_features(
    _: Path, feature: stage.Feature, excerpt: Excerpt, tokens: Times, device: Unkeyed[str]
) -> Rows:
    return stage.audio_rows(feature, excerpt.load(), spans(tokens), device.value)


def warm_up(_: Path, feature: stage.Feature) -> None:
    stage.image_rows(feature, (), "cpu")


def removes_speech(state: State) -> bool:
    return state.settings.features.remove_speech and bool(_features(state, "audio"))


def start_loading(state: State) -> None:
    """With few files, the early stages leave a worker idle, and loading a network takes seconds."""
    for feature in _features(state, "image")[:1]:
        if not state.publisher.previous and state.run.executor.device == "cpu":
            state.run.start(warm_up, {"": (feature,)})


def start(state: State) -> None:
    """Speech removal needs no frames, and an image feature needs only its own piece of them."""
    if removes_speech(state):
        state.run.start(speech_removal, {k: (e, words) for k, e, _, words in _excerpts(state)})

    def start_images(frames: Result[Frames], moments: Times) -> None:
        blocks = dict(enumerate(_blocks([frames], [moments])))
        for feature in _features(state, "image"):
            state.run.start(image_features, **_calls(state, feature, blocks))

    state.on_frames = start_images


def run(state: State) -> None:
    excerpts = list(_excerpts(state)) if _features(state, "audio") else []
    sounds = {key: (excerpt, tokens) for key, excerpt, tokens, _ in excerpts}
    if removes_speech(state):
        calls = {key: (excerpt, words) for key, excerpt, _, words in excerpts}
        quiet = state.run.parts(speech_removal, calls)
        sounds = {
            key: (Excerpt(quiet[key], 0, excerpt.end - excerpt.start), tokens)
            for key, (excerpt, tokens) in sounds.items()
            if key[0] not in state.run.failed
        }
    pictures = {
        (built.row.source, name, number): block
        for built in state.episodes
        if (name := built.row.episode) in state.frames
        for number, block in enumerate(_blocks(state.frames[name], state.middles[name]))
    }
    steps: dict[str, Any] = {"image": (image_features, pictures), "audio": (audio_features, sounds)}
    work = [
        (feature, steps[feature.reads][0], _calls(state, feature, steps[feature.reads][1]))
        for feature in _features(state, "image", "audio")
    ]
    for _, step, given in work:
        state.run.start(step, **given)
    for feature, step, given in work:
        for (_, name, _), rows in state.run.parts(step, **given).items():
            state.features.setdefault(name, {}).setdefault(feature.field, []).append(rows)


def _blocks(
    pieces: list[Result[Frames]], moments: list[Times]
) -> Iterator[tuple[Result[Frames], Times]]:
    for piece, own in zip(pieces, moments, strict=True):
        yield from ((piece, own[first : first + _BLOCK]) for first in range(0, len(own), _BLOCK))


def _features(state: State, *reads: str) -> list[stage.Feature]:
    features = state.extractors.features if state.extractors else ()
    return [feature for feature in features if feature.reads in reads]


def _calls(state: State, feature: stage.Feature, inputs: dict[Any, Any]) -> dict[str, Any]:
    device = state.run.executor.device if feature.uses_gpu else "cpu"
    calls = {key: (feature, *own, Unkeyed(device)) for key, own in inputs.items()}
    return {"calls": calls, "shelf": feature.field, "gpu": device != "cpu"}


def _excerpts(state: State) -> Iterator[tuple[Key, Excerpt, Times, Times]]:
    """Each excerpt, with its own tokens and all the words in it, on its own clock."""
    for built in state.episodes:
        source, words = built.row.source, built.words
        ordered = built.tokens[middles(built.tokens).argsort(kind="stable")]
        edges = np.flatnonzero(np.diff(middles(ordered) // _EXCERPT)) + 1
        for number, tokens in enumerate(np.split(ordered, edges) if len(ordered) else ()):
            start = max(0, int((tokens.min() - _CONTEXT) // _GRID) * _GRID)
            end = float(tokens.max()) + _CONTEXT
            heard = words[(words[:, 1] > start) & (words[:, 0] < end)]
            excerpt = Excerpt(state.audio[source], start, end)
            yield (source, built.row.episode, number), excerpt, tokens - start, heard - start
