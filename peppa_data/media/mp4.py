"""Small, silent H.264 videos at a constant rate: the kind that shards hold."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import IO

import av
import numpy as np
from av.video.frame import PictureType
from numpy.typing import NDArray

from peppa_data.media.video import Picture

REPEATABLE = {"threads": "1", "x264-params": "cpu-independent=1"}
"""x264's bytes otherwise depend on its threads and, with AVX-512, differ from run to run."""


def write_mp4(
    file: IO[bytes] | Path, pictures: Iterable[Picture], fps: int, *, master: bool
) -> None:
    """Encode yuv420p pictures. A `master` is nearly lossless, to be cut and encoded again."""
    with av.open(file, "w", format="mp4", options={"fflags": "+bitexact"}) as container:
        # For loaders, frequent key frames and no B-frames keep seeking cheap, and CAVLC decodes
        # a third faster for about a tenth more bytes.
        options = {"g": str(2 * fps), "bf": "0", "coder": "cavlc"}
        options["preset"], options["crf"] = ("ultrafast", "10") if master else ("veryfast", "18")
        stream = container.add_stream("libx264", rate=fps, options=options | REPEATABLE)
        for number, picture in enumerate(pictures):
            if number == 0:
                stream.codec_context.width, stream.codec_context.height = (
                    picture.width,
                    picture.height,
                )
            picture.pts, picture.time_base = number, Fraction(1, fps)
            picture.pict_type = PictureType.NONE  # or the source's frame types are forced
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))


def read_mp4(file: IO[bytes]) -> Iterator[Picture]:
    with av.open(file, "r", format="mp4") as container:
        container.streams.video[0].codec_context.thread_count = 1
        yield from container.decode(video=0)


def to_rgb(pictures: Iterable[Picture]) -> NDArray[np.uint8]:
    """Frames by height by width by 3."""
    converter = av.video.reformatter.VideoReformatter()
    # At this size, a thread pool costs four times the conversion.
    return np.stack(
        [converter.reformat(p, format="rgb24", threads=1).to_ndarray() for p in pictures]
    )
