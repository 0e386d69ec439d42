"""The paper's method: ffmpeg once for each frame, and the networks on one input at a time.

python -m benchmarks.baselines.paper SOURCE DATASET
"""

import tempfile
from pathlib import Path

import ffmpeg
import numpy as np
from PIL import Image

from benchmarks.baselines import common
from benchmarks.baselines.common import Networks, Segment


def _run(stream: ffmpeg.Stream) -> bytes:
    return stream.run(capture_stdout=True, quiet=True, overwrite_output=True)[0]


def _frame(video: Path, time: float) -> bytes:
    picture = ffmpeg.input(str(video), ss=time).filter("scale", *common.FRAME_SIZE)
    pixels = _run(picture.output("pipe:", vframes=1, format="rawvideo", pix_fmt="rgb24"))
    return common.jpeg(Image.frombytes("RGB", common.FRAME_SIZE, pixels))


def _clip(video: Path, segment: Segment) -> bytes:
    part = ffmpeg.input(str(video), ss=segment.start, to=segment.end)
    small = part.filter("fps", common.VIDEO_FPS).filter("scale", *common.VIDEO_SIZE)
    with tempfile.NamedTemporaryFile(suffix=".mp4") as file:
        _run(small.output(file.name, preset="veryfast", crf=18))
        return file.read()


def episode(video: Path, networks: Networks) -> tuple[np.ndarray, list[Segment]]:
    sound = ffmpeg.input(str(video)).output("pipe:", format="s16le", ac=1, ar=common.RATE)
    audio = np.frombuffer(_run(sound), np.int16).astype(np.float32) / 32768
    tokens = [
        token
        for cue in common.read_cues(video.with_suffix(".srt"), audio)
        for token in networks.align(cue, networks.speech(cue.sound[None]).logits[0])
    ]
    for token in tokens:
        token.frames = {name: _frame(video, time) for name, time in token.moments.items()}
        token.resnet50 = networks.image(networks.picture(token.frames["mid.jpg"])[None])[0].numpy()
    segments = common.segments_of(tokens)
    for segment in segments:
        segment.mp4 = _clip(video, segment)
    return audio, segments


if __name__ == "__main__":
    common.main(episode)
