"""Opens a media file and puts its packets on the timeline that a player shows."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from peppa_data.errors import SourceError
from peppa_data.media.pulse import PULSE
from peppa_data.records import Seconds
from peppa_data.storage import Place

MAX_DURATION: Seconds = 12 * 3600
"""A file's sound is held in memory, so one wild timestamp must not be believed."""

_RESTART: Seconds = 1.0
"""A step back this long is a restarted clock. Frame reordering stays well below it."""


@contextmanager
def open_media(path: Place) -> Iterator[InputContainer]:
    """Any failure of FFmpeg inside the block becomes a SourceError."""
    with PULSE.watched(), path.open("rb") as file:
        if not file.read(1):
            raise SourceError("empty_file", "The file is empty. Copy or download it again.")
        file.seek(0)
        given = path.resolve() if isinstance(path, Path) else file
        # A playlist saved under a video's name must not make FFmpeg fetch what it lists.
        options = {"protocol_whitelist": "none" if given is file else "file", "fflags": "+genpts"}
        with _explained(), av.open(given, "r", options=options) as container:
            yield container


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except av.FFmpegError as error:
        raise SourceError(
            "unreadable_media",
            f"The file is truncated, damaged or not a video ({error.strerror}). "
            "Copy or download it again.",
        ) from error


def origin(container: InputContainer) -> Seconds:
    """The timestamp that a player shows as zero."""
    return (container.start_time or 0) / av.time_base


def is_stream(container: InputContainer) -> bool:
    """Whether the format is one like MPEG-TS or VOB, with no header and a clock that may jump."""
    return av.format.Flags.ts_discont in av.format.Flags(container.format.flags)


def picture(container: InputContainer) -> av.VideoStream | None:
    """The main video stream. Cover art does not count."""
    moving = [s for s in container.streams.video if not s.disposition & Disposition.attached_pic]
    return moving[0] if moving else None


def packets(container: InputContainer, wanted: Stream | None = None) -> Iterator[av.Packet]:
    """Yield the audio and video packets, with timestamps that run on where the clock restarts.

    Joined VOB and MPEG-TS files restart their clock. All streams get the same shift there, so
    that sound and picture stay together. Other formats need give only the stream that is `wanted`.
    """
    restarts = is_stream(container)
    shifts: list[Seconds] = [0.0]
    part: dict[int, int] = {}
    last: dict[int, Seconds] = {}
    end: Seconds = 0.0
    streams = [*container.streams.video, *container.streams.audio]
    for packet in container.demux(*(streams if restarts or wanted is None else [wanted])):
        PULSE.packets += 1
        index, stamp = packet.stream_index, packet.pts
        if restarts and stamp is not None:
            unit = float(packet.time_base)
            part.setdefault(index, len(shifts) - 1)
            if stamp * unit < last.get(index, float("-inf")) - _RESTART:
                part[index] += 1
                if part[index] == len(shifts):
                    shifts.append(end - stamp * unit)
            last[index] = stamp * unit
            packet.pts = stamp = stamp + round(shifts[part[index]] / unit)
            end = max(end, (stamp + (packet.duration or 0)) * unit)
        yield packet


def seconds(packet: av.Packet) -> Seconds | None:
    """A packet's timestamp or, where it has none, the time at which it is decoded."""
    stamp = packet.dts if packet.pts is None else packet.pts
    return None if stamp is None else stamp * float(packet.time_base)


def decode(stream: Stream, packet: av.Packet) -> list[Any]:
    """A packet's frames. A damaged packet has none, which leaves a gap in the timestamps."""
    decoder: Any = stream.codec_context
    try:
        return list(decoder.decode(packet))
    except av.FFmpegError:
        return []
