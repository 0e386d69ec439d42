"""Each token's begin, middle and end frame, and a small video, in one decoding pass.

The pass is made in pieces that start at key frames. They run side by side, and a correction
redoes only the piece that it falls in.
"""

import io
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from peppa_data.errors import SourceError
from peppa_data.media.mp4 import write_mp4
from peppa_data.media.probe import KeyFrames
from peppa_data.media.video import Picture, Video, scaler
from peppa_data.records import Seconds, Times
from peppa_data.settings.frames import FrameSettings
from peppa_data.storage import Place

TICK: Seconds = 1e-6
"""A time this close before a frame's own is that frame's, since floats round."""

PIECE: Seconds = 30.0
"""Short enough to keep all cores busy to the end, and long enough that opening costs little."""

_HELD: Seconds = 30.0
"""A picture may stand this long after the last frame; past it the video track is broken."""


@dataclass(frozen=True, slots=True)
class Piece:
    start: Seconds
    end: Seconds
    key_frames: KeyFrames
    """Those that decoding can start from, best last."""
    moments: Times
    """When a token in it begins, is halfway or ends, in order."""


@dataclass(frozen=True, slots=True)
class Frames:
    moments: Times
    places: NDArray[np.int64]
    """Each moment's offset and size in the file of JPEGs."""
    times: Times
    """When each picture of the small video comes on screen."""

    def jpeg(self, jpegs: IO[bytes], moment: Seconds) -> bytes:
        offset, size = self.places[self.moments.searchsorted(moment)].tolist()
        jpegs.seek(offset)
        return jpegs.read(size)


def middles(tokens: Times) -> Times:
    return (tokens[:, 0] + tokens[:, 1]) / 2


def pieces(tokens: Times, key_frames: KeyFrames) -> list[Piece]:
    """Share out an episode, from its first token to its last. `tokens` has starts and ends."""
    moments = np.unique(np.concatenate([tokens.ravel(), middles(tokens)]))
    if not len(moments):
        return []
    first, last = moments[[0, -1]].tolist()
    keys = np.array(key_frames.times if key_frames.indexed else ())
    # The edges depend on the file alone, so that moving a token moves no other piece.
    edges = keys[np.unique(keys // PIECE, return_index=True)[1]] - TICK
    starts = [first, *edges[(first < edges) & (edges < last)].tolist()]
    own = np.split(moments, moments.searchsorted(starts[1:]))
    return [
        Piece(start, end, key_frames.before(start + 2 * TICK), due)
        for (start, end), due in zip(pairwise([*starts, last]), own, strict=True)
    ]


def frames(
    path: Place, piece: Piece, settings: FrameSettings, jpegs: IO[bytes], small: Path
) -> Frames:
    """Write the frames on screen at the piece's moments to `jpegs`, and a small copy to `small`.

    The copy keeps every picture, so that a segment can later be cut to start at any time.
    """
    due = piece.moments + TICK
    places = np.zeros((len(due), 2), np.int64)
    times: list[Seconds] = []
    video = Video(path)
    shrink = scaler(settings.video_width, settings.video_height, "yuv420p", "area")

    def one_pass() -> Iterator[Picture]:
        done, resize = 0, None
        pictures = video.since(piece.start + 2 * TICK, piece.key_frames)
        for (time, picture), (until, _) in pairwise(chain(pictures, [(math.inf, None)])):
            assert picture is not None
            if until <= piece.start:
                continue
            if (upto := int(due.searchsorted(until))) > done:
                resize = resize or scaler(
                    *video.display_size(picture, settings.short_side), "rgb24", "bicubic"
                )
                buffer = io.BytesIO()
                resize(picture).to_image().save(buffer, "JPEG", quality=settings.quality)
                places[done:upto] = jpegs.tell(), jpegs.write(buffer.getvalue())
                done = upto
            times.append(time)
            yield shrink(picture)
            if until == math.inf and piece.end > time + _HELD:
                raise SourceError(
                    "truncated",
                    f"The picture ends at {time:.0f} s, but the words go on to {piece.end:.0f} s. "
                    "Copy or download the file again.",
                )
            if until > piece.end + 2 * TICK:
                return

    write_mp4(small, one_pass(), 25, master=True)  # its own rate is unused: `times` has the truth
    return Frames(piece.moments, places, np.array(times))


def shown_in(piece: Piece, moments: Times) -> Times:
    """Those of an episode's moments that fall to a piece, in order."""
    return np.sort(moments[np.isin(moments, piece.moments)])


def owners(stored: Sequence[Frames], moments: Times) -> NDArray[np.intp]:
    """Which of an episode's pieces has each of some moments."""
    ends = np.cumsum([len(piece.moments) for piece in stored])
    places = np.concatenate([piece.moments for piece in stored]).searchsorted(moments)
    return ends.searchsorted(places, side="right")
