"""Each segment's sound and video."""

import io
import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
import soundfile

from peppa_data.media.audio import Pcm
from peppa_data.media.mp4 import read_mp4, write_mp4
from peppa_data.media.video import Picture
from peppa_data.records import Seconds, Span, Times
from peppa_data.settings.shard import ShardSettings
from peppa_data.stages.frames import TICK
from peppa_data.storage import Place

SmallVideo = tuple[Times, Place]
"""One piece of what `frames` stored: its pictures' times, and its file."""


def cut_segments(
    segments: Sequence[Span],
    sound: Callable[[int, int], Pcm],
    small: Sequence[SmallVideo],
    settings: ShardSettings,
) -> Iterator[dict[str, bytes]]:
    """The `flac` and `mp4` of segments. `sound` gives the samples from one number up to another.

    Frame `n` of a segment's video is the picture on screen at `start + n / fps`.
    """
    player = _Player(small)
    for segment in segments:
        first = round(segment.start * settings.sample_rate)
        count = max(1, round(segment.end * settings.sample_rate) - first)
        samples = sound(first, first + count)
        samples = np.pad(samples, ((0, count - len(samples)), (0, 0)))
        flac, mp4 = io.BytesIO(), io.BytesIO()
        soundfile.write(flac, samples, settings.sample_rate, format="FLAC", subtype="PCM_16")

        length = max(1, math.ceil((segment.end - segment.start - TICK) * settings.fps))
        moments = segment.start + np.arange(length) / settings.fps + TICK
        write_mp4(mp4, map(player.picture, moments), settings.fps, master=False)
        yield {"flac": flac.getvalue(), "mp4": mp4.getvalue()}


class _Player:
    """Gives the picture on screen, decoding each once while the times rise."""

    def __init__(self, pieces: Sequence[SmallVideo]) -> None:
        self._pieces = pieces
        self._starts = np.array([times[0] for times, _ in pieces])
        self._piece = self._number = -1

    def picture(self, time: Seconds) -> Picture:
        piece = _last_by(self._starts, time)
        times, path = self._pieces[piece]
        number = _last_by(times, time)
        if piece != self._piece or number < self._number:  # imported segments may overlap
            self._pictures, self._piece, self._number = _pictures(path), piece, -1
        while self._number < number:
            self._current = next(self._pictures)
            self._number += 1
        return self._current


def _pictures(path: Place) -> Iterator[Picture]:
    with path.open("rb") as file:
        yield from read_mp4(file)


def _last_by(times: Times, time: Seconds) -> int:
    return max(int(times.searchsorted(time, side="right")) - 1, 0)
