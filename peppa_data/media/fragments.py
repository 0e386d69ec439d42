"""Short MP4s that a browser joins into one video, each of which can be made alone."""

import io
from fractions import Fraction
from typing import Protocol

import av
import numpy as np
from av.video.frame import PictureType

from peppa_data.media.audio import Pcm
from peppa_data.media.video import Picture
from peppa_data.records import Seconds

FPS = 25
RATE = 32_000
_PACKET = 1024
"""Samples in an AAC packet."""
_PACKETS = 60
SECONDS: Seconds = _PACKETS * _PACKET / RATE
"""A whole number of both frames and packets, so that fragments meet without a gap."""
_OVERLAP = 2
"""AAC packets overlap, so this many are encoded past each end and dropped, or the joins click."""

MIME_TYPE = 'video/mp4; codecs="avc1.42c01e, mp4a.40.2"'


class Playable(Protocol):
    def sound(self, start: Seconds, samples: int, rate: int) -> Pcm: ...

    def pictures(self, times: list[Seconds]) -> list[Picture | None]: ...


def fragment(source: Playable, number: int) -> bytes:
    """H.264 and AAC for the time from `number * SECONDS`, with timestamps from zero."""
    start, margin = number * SECONDS, _OVERLAP * _PACKET
    pictures = source.pictures([start + n / FPS for n in range(round(SECONDS * FPS))])
    pcm = source.sound(start - margin / RATE, _PACKETS * _PACKET + 2 * margin, RATE)
    width, height = next(((p.width, p.height) for p in pictures if p), (320, 180))
    black = av.VideoFrame.from_ndarray(np.zeros((height, width, 3), np.uint8), format="rgb24")

    file = io.BytesIO()
    layout = {"movflags": "empty_moov+default_base_moof+frag_keyframe+skip_trailer"}
    with av.open(file, "w", format="mp4", options=layout) as container:
        options = {"preset": "ultrafast", "crf": "21", "threads": "1"}
        video = container.add_stream("libx264", rate=FPS, options=options)
        video.codec_context.width, video.codec_context.height = width, height
        coder = {"aac_coder": "fast"}
        sound = container.add_stream("aac", RATE, coder, layout="mono", bit_rate=96_000)
        container.start_encoding()
        for count, picture in enumerate(pictures):
            frame = picture or black
            frame.pts, frame.time_base = count, Fraction(1, FPS)
            frame.pict_type = PictureType.NONE  # or the source's frame types are forced
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
        samples = av.AudioFrame.from_ndarray(pcm.T.copy(), format="s16", layout="mono")
        samples.sample_rate, samples.pts = RATE, 0
        for packet in [*sound.encode(samples), *sound.encode(None)]:
            assert packet.pts is not None
            packet.pts = packet.dts = packet.pts - margin
            if 0 <= packet.pts < _PACKETS * _PACKET:
                container.mux(packet)
    return file.getvalue()
