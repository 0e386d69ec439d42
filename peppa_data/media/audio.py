"""The one way in for sound."""

from collections.abc import Iterator
from itertools import chain, groupby, pairwise

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from peppa_data.errors import SourceError
from peppa_data.media.container import MAX_DURATION, decode, open_media, origin, packets
from peppa_data.records import SAMPLE_RATE, Audio, Seconds
from peppa_data.storage import Place

Pcm = NDArray[np.int16]
"""Samples by channels."""

_JITTER: Seconds = 0.015
"""Timestamps are rounded by less than this, and a lost packet of any common codec is longer."""


def read_audio(path: Place, track: int | None = None) -> Audio:
    """Decode a file's sound as mono at SAMPLE_RATE."""
    return to_audio(read_pcm(path, track))


def to_audio(pcm: Pcm) -> Audio:
    return np.multiply(pcm[:, 0], 1 / 32768, dtype=np.float32)


def read_pcm(
    path: Place,
    track: int | None = None,
    rate: int = SAMPLE_RATE,
    channels: int = 1,
    duration: Seconds = 0.0,
) -> Pcm:
    """Decode a track so that sample `n` plays at `n / rate`. Gaps become silence.

    The result lasts `duration` at least, for a picture that outlasts its sound.
    """
    with open_media(path) as container:
        return decode_pcm(container, track, rate, channels, duration)


def decode_pcm(
    container: InputContainer, track: int | None, rate: int, channels: int, duration: Seconds
) -> Pcm:
    runs: list[tuple[int, Pcm]] = []
    if not container.streams.audio:
        raise SourceError("no_audio", "The file has no audio track.")
    index = container.streams.audio[0].index if track is None else track
    for (start, *_), run in groupby(_runs(container, index), key=lambda pair: pair[0]):
        resampler = av.AudioResampler("s16", "mono" if channels == 1 else "stereo", rate)
        data = bytearray()
        for frame in _then_flush(run):
            for piece in resampler.resample(frame):
                data += memoryview(piece.planes[0])[: piece.samples * channels * 2]
        if start < MAX_DURATION:
            runs.append((round(start * rate), np.frombuffer(data, np.int16).reshape(-1, channels)))
    if not runs:
        raise SourceError("no_audio", "Nothing in the file's audio track can be decoded.")
    length = max(round(duration * rate), *(first + len(run) for first, run in runs))
    pcm = np.zeros((length, channels), np.int16)
    for first, samples in runs:
        kept = samples[max(0, -first) :]
        pcm[max(0, first) : max(0, first) + len(kept)] = kept
    return pcm


_Run = tuple[Seconds, tuple[str, str, int], int]


def _runs(container: InputContainer, index: int) -> Iterator[tuple[_Run, av.AudioFrame]]:
    """Label each frame with its run: when an unbroken stretch of one sample format starts."""
    run: _Run | None = None
    expected: Seconds = 0.0
    timed = pairwise(chain(_frames(container, index), [(None, None)]))
    for number, ((time, frame), (following, _)) in enumerate(timed):
        assert frame is not None
        length = frame.samples / frame.sample_rate
        # VOB files give the odd frame its neighbour's time, so the next one must confirm a jump.
        stray = run and following is not None and abs(following - length - expected) <= _JITTER
        if time is None or stray:
            time = expected
        form = (frame.format.name, frame.layout.name, frame.sample_rate)
        if run is None or form != run[1] or abs(time - expected) > _JITTER:
            run, expected = (time, form, number), time
        expected += length
        yield run, _mixable(frame)


def _frames(
    container: InputContainer, index: int
) -> Iterator[tuple[Seconds | None, av.AudioFrame]]:
    stream, zero = container.streams[index], origin(container)
    for packet in packets(container):
        for frame in decode(stream, packet) if packet.stream_index == index else ():
            stamp, frame.pts = frame.pts, None
            stamped = stamp is not None and stream.time_base
            yield float(stamp * stream.time_base) - zero if stamped else None, frame


def _then_flush(run: Iterator[tuple[_Run, av.AudioFrame]]) -> Iterator[av.AudioFrame | None]:
    yield from (frame for _, frame in run)
    yield None


def _mixable(frame: av.AudioFrame) -> av.AudioFrame:
    """Average channels that have no names, since any of them may hold the speech."""
    count = frame.layout.nb_channels
    if count <= 2 or not frame.layout.name.endswith("channels"):
        return frame
    samples = frame.to_ndarray()
    planes = samples if frame.format.is_planar else samples.reshape(-1, count).T
    mean = planes.mean(axis=0, keepdims=True).astype(samples.dtype)
    mono = av.AudioFrame.from_ndarray(mean, format=frame.format.name, layout="mono")
    mono.sample_rate = frame.sample_rate
    return mono
