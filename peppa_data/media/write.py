"""Encode pictures and sound as an MP4 that any player opens."""

from collections.abc import Iterable
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from peppa_data.media.mp4 import REPEATABLE


def write_video(
    path: Path,
    frames: Iterable[NDArray[np.uint8]],
    audio: NDArray[np.float32],
    *,
    size: tuple[int, int],
    frame_rate: int,
    sample_rate: int,
) -> None:
    """Write RGB frames of `size` (width, height) and mono sound as H.264 and AAC.

    Both start at time zero. The same input gives the same bytes.
    """
    with av.open(str(path), "w", format="mp4") as container:
        # CRF 31 keeps flat drawings clean. Doing without B-frames and weighted prediction
        # takes 30% off the time for 10% more bytes.
        options = {"preset": "veryfast", "crf": "31", "bf": "0", "weightp": "0"}
        video = container.add_stream("libx264", frame_rate, options=options | REPEATABLE)
        video.codec_context.width, video.codec_context.height = size
        video.codec_context.pix_fmt = "yuv420p"
        sound = container.add_stream("aac", sample_rate, layout="mono", bit_rate=48_000)

        def write_sound(first: int, last: int) -> None:
            if len(samples := audio[first:last]):
                chunk = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
                chunk.sample_rate, chunk.pts = sample_rate, first
                container.mux(sound.encode(chunk))

        written = 0
        for index, picture in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(picture, format="rgb24")
            frame = frame.reformat(format="yuv420p", threads=1)
            frame.pts = index
            container.mux(video.encode(frame))
            due = (index + 1) * sample_rate // frame_rate
            write_sound(written, due)
            written = due
        write_sound(written, len(audio))
        container.mux(video.encode(None))
        container.mux(sound.encode(None))
