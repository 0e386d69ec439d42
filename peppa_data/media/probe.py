"""What a video file holds, and which of its tracks to use."""

import math
import re
from bisect import bisect
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import av
from av.container import InputContainer
from av.stream import Disposition, Stream

from peppa_data.errors import SourceError
from peppa_data.media.container import (
    MAX_DURATION,
    decode,
    is_stream,
    open_media,
    origin,
    packets,
    picture,
    seconds,
)
from peppa_data.media.pulse import PULSE
from peppa_data.records import Seconds
from peppa_data.storage import Place

_BITMAP_CODECS = {"dvdsub", "dvbsub", "pgssub", "xsub"}
_SIDE_TRACK = Disposition.comment | Disposition.visual_impaired | Disposition.forced
_SIDE_TITLE = re.compile(r"comment|descri|forced|\bsigns\b", re.IGNORECASE)
_EVENTS = (
    "[Events]\nFormat: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text"
)
_PLAIN_HEADER = "[Script Info]\nScriptType: v4.00+\n\n[V4+ Styles]\n"


_KEY_SPACING: Seconds = 2.0
"""Key frames that are closer than this are not worth remembering."""
_KEY_LEAD: Seconds = 1.0
"""Without an index, the pictures just after a key frame may lack their times."""


@dataclass(frozen=True, slots=True)
class KeyFrames:
    """Where decoding can start."""

    times: tuple[Seconds, ...] = ()
    indexed: bool = False
    """Whether a seek finds them, and their timestamps say when they are shown."""

    def before(self, time: Seconds) -> "KeyFrames":
        """The last two from which the picture at `time` can be had."""
        count = bisect(self.times, time - (0 if self.indexed else _KEY_LEAD))
        return KeyFrames(self.times[max(0, count - 2) : count], self.indexed)


@dataclass(frozen=True, slots=True)
class Media:
    duration: Seconds
    fps: float | None
    """The rate in the header, for subtitles that count frames. Frames are never found by it."""
    audio_track: int
    subtitle_track: int | None
    subtitles: bytes
    """The subtitle track as an ASS file."""
    bitmap_subtitles: bool
    key_frames: KeyFrames


def probe(path: Place, audio: int | None = None, subtitles: int | None = None) -> Media:
    """Check that a file is whole, and choose its full English tracks unless numbers are given."""
    with open_media(path) as container:
        video = picture(container)
        if video is None or video.codec_context is None:
            raise SourceError("no_video", "The file has no video track that can be decoded.")
        tracks = [s for s in container.streams.subtitles if s.codec_context is not None]
        texts = [s for s in tracks if s.codec_context.name not in _BITMAP_CODECS]
        sounds = [s for s in container.streams.audio if s.codec_context is not None]
        if not sounds:
            also = " Its subtitles are bitmaps, not text." if tracks and not texts else ""
            raise SourceError("no_audio", f"The file has no audio track to align words to.{also}")
        audio_track = min(_numbered(sounds, audio, "audio"), key=_rank).index
        wanted = [
            stream.index
            for stream in _numbered(texts, subtitles, "subtitles")
            if subtitles is not None or _language(stream) < 2
        ]
        fps = float(video.guessed_rate) if video.guessed_rate else None
        duration, key_frames = skim(container, video)
        _check_length(container, video, duration)
    track, script = _subtitles(path, wanted) if wanted else (None, b"")
    return Media(duration, fps, audio_track, track, script, len(tracks) > len(texts), key_frames)


def _numbered(streams: list, index: int | None, setting: str) -> list[Stream]:
    chosen = [stream for stream in streams if index in (None, stream.index)]
    if index is not None and not chosen:
        have = ", ".join(f"{s.index} ({s.language or 'no language'})" for s in streams) or "none"
        raise SourceError(
            "no_such_track", f"tracks.{setting} is {index}, but the usable tracks are: {have}."
        )
    return chosen


def _language(stream: Stream) -> int:
    """0 for English, 1 for a track that does not say, 2 for another language."""
    code = (stream.language or "und").lower().split("-")[0]
    return {"en": 0, "eng": 0, "und": 1}.get(code, 2)


def _rank(stream: Stream, cues: int = 0) -> tuple[bool, bool, int, int, bool]:
    side = stream.disposition & _SIDE_TRACK or _SIDE_TITLE.search(stream.metadata.get("title", ""))
    default = stream.disposition & Disposition.default
    return _language(stream) == 2, bool(side), _language(stream), -cues, not default


def skim(container: InputContainer, video: av.VideoStream) -> tuple[Seconds, KeyFrames]:
    """Where the last packet ends, and the key frames."""
    zero, end, latest, reordered = origin(container), 0.0, -math.inf, False
    keys: list[Seconds] = []
    for packet in packets(container):
        if (time := seconds(packet)) is None:
            continue
        time -= zero
        end = max(end, time + (packet.duration or 0) * float(packet.time_base))
        if packet.stream_index == video.index:
            reordered, latest = reordered or time < latest, time
            if packet.is_keyframe and (not keys or time >= keys[-1] + _KEY_SPACING):
                keys.append(time)
    # B-frames with rising timestamps, as in a copy of an AVI, are stamped in the wrong order.
    true = reordered or not video.codec_context.has_b_frames
    indexed = true and container.format.name.startswith(("mov", "matroska"))
    return end, KeyFrames(tuple(keys), indexed)


def _check_length(container: InputContainer, video: av.VideoStream, end: Seconds) -> None:
    """The last packet must end about where the header says."""
    stated = (container.duration or 0) / av.time_base
    if container.format.name == "avi" and video.time_base:
        # FFmpeg shrinks a cut AVI's duration to fit; the header's frame count stays.
        stated = float(video.frames * video.time_base)
    elif is_stream(container):
        stated = 0.0  # its duration is only a guess
    elif "matroska" in container.format.name:
        stated -= max(0.0, origin(container))  # it counts from timestamp zero
    if end > MAX_DURATION:
        raise SourceError(
            "too_long",
            f"The file lasts {end / 3600:.1f} hours, and the limit is {MAX_DURATION / 3600:.0f}. "
            "Split it, or remux it if its timestamps are broken.",
        )
    # A subtitle track may outlast the picture, and the header then counts it.
    slack = 30.0 if container.streams.subtitles else 2.0
    if end < stated - slack:
        raise SourceError(
            "truncated",
            f"The file is truncated: it should last {stated:.0f} s and ends at {end:.0f} s. "
            "Copy or download it again.",
        )


def _subtitles(path: Place, indices: list[int]) -> tuple[int | None, bytes]:
    """The fullest of some text tracks, as ASS, which FFmpeg decodes every text format to."""
    events: dict[int, list[bytes]] = defaultdict(list)
    with open_media(path) as container:
        for packet in container.demux(*(container.streams[index] for index in indices)):
            PULSE.packets += 1
            if packet.pts is None:
                continue
            start = float(packet.pts * packet.time_base) - origin(container)
            end = start + float((packet.duration or 0) * packet.time_base)
            for event in decode(container.streams[packet.stream_index], packet):
                _, layer, rest = event.ass.split(b",", 2)
                fields = b",".join([layer, _clock(start), _clock(end), rest])
                events[packet.stream_index].append(b"Dialogue: " + fields)
        if not events:
            return None, b""
        best = min(events, key=lambda index: _rank(container.streams[index], len(events[index])))
        codec: Any = container.streams[best].codec_context
        styled = codec.name in ("ass", "ssa") and codec.extradata
        header = styled.split(b"[Events]")[0] if styled else _PLAIN_HEADER.encode()
    return best, b"\n".join([header, _EVENTS.encode(), *events[best], b""])


def _clock(time: Seconds) -> bytes:
    minutes, hundredths = divmod(round(max(0.0, time) * 100), 6000)
    return f"{minutes // 60}:{minutes % 60:02}:{hundredths / 100:05.2f}".encode()
