"""Pictures and sound from any moment of a source, on the timeline that a full pass gives them."""

import math
import threading
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, dropwhile, takewhile
from pathlib import Path
from typing import Any, cast

import av
import numpy as np
from av.container import InputContainer

from peppa_data.errors import SourceError
from peppa_data.media.audio import Pcm, decode_pcm
from peppa_data.media.container import is_stream, open_media, origin, packets, picture
from peppa_data.media.video import Picture, Video, scaler
from peppa_data.records import Seconds

HEIGHT = 360
"""Enough to see who speaks, and quick to encode."""

_LEAD: Seconds = 0.6
"""Decoding starts this early: after a seek, the first frames lack those that they refer to."""
_INTERLEAVING: Seconds = 2.0
"""How far apart a file may store the sound and the picture of one moment."""
_CATCH_UP: Seconds = 3.0
"""Decoding on for this long costs about as much as a seek."""


@dataclass(frozen=True, slots=True)
class _Mark:
    """A key frame of a file that has no index."""

    time: Seconds
    byte: int


@dataclass(slots=True)
class _Wound:
    """Stands in for a container, and gives the packets that follow a seek."""

    container: InputContainer
    rest: Iterator[av.Packet]
    start_time: int
    """What counts as time zero, in the container's unit."""

    def demux(self, *_: object) -> Iterator[av.Packet]:
        return self.rest

    def __getattr__(self, name: str) -> Any:
        return getattr(self.container, name)


class Reel:
    """One source. Reading on from where the last `pictures` ended needs no seek."""

    def __init__(self, path: Path, audio_track: int | None = None) -> None:
        self._path, self._audio_track = path, audio_track
        self._marks: list[_Mark] = []
        self._unmarked = _key_frames(path)
        self._marking, self._decoding = threading.Lock(), threading.Lock()
        self._video = Video(path)
        self._coming: Iterator[tuple[Seconds, Picture | None]] = iter(())
        self._shown: Picture | None = None
        self._next: tuple[Seconds, Picture | None] = (math.inf, None)
        self._time = math.inf
        with open_media(path) as container:
            if picture(container) is None:
                raise SourceError("no_video", "The file has no video track.")
            if audio_track not in (None, *(stream.index for stream in container.streams.audio)):
                raise SourceError("no_such_track", f"The file has no audio track {audio_track}.")

    def sound(self, start: Seconds, samples: int, rate: int) -> Pcm:
        """Mono samples from `start`, with silence where the file has none."""
        end = start + samples / rate
        with self._wound(start, end + _INTERLEAVING) as container:
            try:
                return decode_pcm(container, self._audio_track, rate, 1, samples / rate)[:samples]
            except SourceError:  # the picture outlasts the sound
                return np.zeros((samples, 1), np.int16)

    def pictures(self, times: list[Seconds]) -> list[Picture | None]:
        """What is on screen at each of some rising times: upright, square-pixelled yuv420p."""
        with self._decoding:
            if not self._time <= times[0] <= self._time + _CATCH_UP:
                self._coming = self._decode(times[0])
                self._next = next(self._coming, (math.inf, None))
                self._shown = self._next[1]
            self._time, found = math.inf, []  # so that a failure is followed by a seek
            for time in times:
                while self._next[0] <= time + 1e-6:
                    self._shown, self._next = self._next[1], next(self._coming, (math.inf, None))
                found.append(self._shown)
            self._time = times[-1]
        if (first := found[0]) is None:
            return found
        width, height = self._video.display_size(first, min(HEIGHT, first.height, first.width))
        shrink = scaler(width + width % 2, height + height % 2, "yuv420p", "bilinear")
        with self._decoding:  # filtering borrows a picture that the next call may show too
            return [shown and shrink(shown) for shown in found]

    def _decode(self, start: Seconds) -> Iterator[tuple[Seconds, Picture]]:
        with self._wound(start, math.inf) as container, suppress(SourceError):  # past the end
            for stream in container.streams.video:
                if stream.codec_context:
                    stream.codec_context.thread_type = "AUTO"  # someone is waiting
            for time, frame in self._video.pictures(container, threads=0):
                yield start + time, frame

    @contextmanager
    def _wound(self, start: Seconds, end: Seconds) -> Iterator[InputContainer]:
        """The file from a key frame before `start`, which becomes its time zero, up to `end`."""
        with open_media(self._path) as container:
            zero, rest = origin(container), packets(container)
            if is_stream(container):
                if marks := self._marks_before(start - _INTERLEAVING):
                    zero, rest = _from_mark(container, *marks)
            elif start > _LEAD:
                with suppress(av.FFmpegError):  # reading from the top is slow, but right
                    container.seek(round((zero + start - _LEAD) * av.time_base))
            rest = takewhile(lambda p: p.pts is None or _seconds(p) - zero < end, rest)
            wound = _Wound(container, rest, round((zero + start) * av.time_base))
            yield cast(InputContainer, wound)

    def _marks_before(self, time: Seconds) -> list[_Mark]:
        """The last two key frames before a time, or none. The file is skimmed that far, once."""
        with self._marking:
            while not self._marks or self._marks[-1].time <= time:
                if (mark := next(self._unmarked, None)) is None:
                    break
                self._marks.append(mark)
            index = bisect(self._marks, time, key=lambda mark: mark.time)
            return self._marks[index - 2 : index] if index >= 2 else []


def _key_frames(path: Path) -> Iterator[_Mark]:
    with open_media(path) as container:
        zero = origin(container)
        for packet in packets(container):
            if _can_mark(container, packet):
                yield _Mark(_seconds(packet) - zero, packet.pos or 0)


def _from_mark(
    container: InputContainer, before: _Mark, mark: _Mark
) -> tuple[Seconds, Iterator[av.Packet]]:
    """The timestamp of time zero, and the packets from a mark on.

    Where the clock restarts, a timestamp names several places, so this seeks by byte. It goes to
    the mark before, since the parser needs a frame or two to find its footing.
    """
    container.seek(before.byte, unsupported_byte_offset=True)
    rest = dropwhile(
        lambda p: not (_can_mark(container, p) and (p.pos or 0) >= mark.byte), packets(container)
    )
    first = next(rest, None)
    if first is None:
        raise SourceError("unreadable_media", "The file has changed since it was opened.")
    return _seconds(first) - mark.time, chain([first], rest)


def _can_mark(container: InputContainer, packet: av.Packet) -> bool:
    placed = packet.is_keyframe and packet.pts is not None and packet.pos is not None
    return placed and packet.stream == picture(container)


def _seconds(packet: av.Packet) -> Seconds:
    assert packet.pts is not None
    return packet.pts * float(packet.time_base)
