"""Decodes each source's sound once, for all the stages that listen."""

from pathlib import Path

import numpy as np

from peppa_data.media.audio import Pcm, read_pcm, to_audio
from peppa_data.records import Audio, Seconds
from peppa_data.runner.cache import Input, Result
from peppa_data.runner.state import State
from peppa_data.storage import read_range

_PCM = "pcm"
_BLOCK = 2**23


def audio(folder: Path, video: Input, track: int, duration: Seconds) -> int:
    return save_pcm(folder, read_pcm(video.path, track, duration=duration))


def save_pcm(folder: Path, pcm: Pcm) -> int:
    """Give the number of samples."""
    (folder / _PCM).write_bytes(pcm.data)
    return len(pcm)


def load_pcm(sound: Result[int], first: int, stop: int) -> Pcm:
    """Those of the samples from `first` up to `stop` that there are."""
    count = min(stop, sound.load()) - first
    data = read_range(sound.path / _PCM, 2 * first, 2 * count) if count > 0 else b""
    return np.frombuffer(data, np.int16).reshape(-1, 1)


def load_audio(sound: Result[int]) -> Audio:
    whole = np.empty(sound.load(), np.float32)
    for first in range(0, len(whole), _BLOCK):
        whole[first : first + _BLOCK] = to_audio(load_pcm(sound, first, first + _BLOCK))
    return whole


def decode_all(state: State) -> None:
    calls = {
        path: (state.videos[path], media.audio_track, media.duration)
        for path, media in state.media.items()
    }
    state.audio = state.run.each(audio, calls)
