"""A good script: one threaded PyAV pass over the picture, and batched networks on every core.

python -m benchmarks.baselines.good SOURCE DATASET
"""

import io
import math
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from itertools import chain, pairwise
from pathlib import Path

import av
import numpy as np
import torch
from av.video.reformatter import VideoReformatter
from torch.nn.utils.rnn import pad_sequence

from benchmarks.baselines import common
from benchmarks.baselines.common import Networks, Segment, Token

# The fastest of 2, 4, 8 and 16 on two cores.
SPEECH_BATCH = 2
IMAGE_BATCH = 4


def _batches(items: list, size: int) -> Iterator[list]:
    return (items[first : first + size] for first in range(0, len(items), size))


def _audio(video: Path) -> np.ndarray:
    resampler = av.AudioResampler("s16", "mono", common.RATE)
    with av.open(str(video)) as container:
        frames = chain(container.decode(audio=0), [None])
        pieces = [piece.to_ndarray()[0] for frame in frames for piece in resampler.resample(frame)]
    return np.concatenate(pieces).astype(np.float32) / 32768


def _tokens(video: Path, audio: np.ndarray, networks: Networks) -> list[Token]:
    cues = list(common.read_cues(video.with_suffix(".srt"), audio))
    aligned = {}
    for batch in _batches(sorted(cues, key=lambda cue: len(cue.sound)), SPEECH_BATCH):
        sounds = pad_sequence([cue.sound for cue in batch], batch_first=True)
        for cue, logits in zip(batch, networks.speech(sounds).logits, strict=True):
            aligned[id(cue)] = networks.align(cue, logits[: len(cue.sound) // 320])
    return [token for cue in cues for token in aligned[id(cue)]]


def _mp4(pictures: list[av.VideoFrame]) -> bytes:
    buffer = io.BytesIO()
    with av.open(buffer, "w", format="mp4") as container:
        options = {"preset": "veryfast", "crf": "18"}
        stream = container.add_stream("libx264", common.VIDEO_FPS, options)
        stream.codec_context.width, stream.codec_context.height = common.VIDEO_SIZE
        for number, picture in enumerate(pictures):
            picture.pts, picture.time_base = number, Fraction(1, common.VIDEO_FPS)
            picture.pict_type = av.video.frame.PictureType.NONE
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return buffer.getvalue()


def _one_pass(video: Path, tokens: list[Token], segments: list[Segment]) -> None:
    """Only the pictures that a token or a segment needs are resized."""
    wanted = [(time, token, name) for token in tokens for name, time in token.moments.items()]
    stills = deque(sorted(wanted, key=lambda still: still[0]))
    pictures: list[list[av.VideoFrame]] = [[] for _ in segments]
    steps = [np.arange(each.start, each.end, 1 / common.VIDEO_FPS) for each in segments]
    moving = deque(sorted((time, number) for number, own in enumerate(steps) for time in own))
    large, small = VideoReformatter(), VideoReformatter()
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_type = "AUTO"
        for frame, following in pairwise(chain(container.decode(video=0), [None])):
            until, jpeg = following.time if following else math.inf, None
            while stills and stills[0][0] < until:
                _, token, name = stills.popleft()
                if jpeg is None:
                    rgb = large.reformat(
                        frame, *common.FRAME_SIZE, "rgb24", interpolation="BICUBIC"
                    )
                    jpeg = common.jpeg(rgb.to_image())
                token.frames[name] = jpeg
            while moving and moving[0][0] < until:
                shrunk = small.reformat(frame, *common.VIDEO_SIZE, interpolation="AREA")
                pictures[moving.popleft()[1]].append(shrunk)
    for segment, own in zip(segments, pictures, strict=True):
        segment.mp4 = _mp4(own)


def episode(video: Path, networks: Networks) -> tuple[np.ndarray, list[Segment]]:
    audio = _audio(video)
    tokens = _tokens(video, audio, networks)
    segments = common.segments_of(tokens)
    _one_pass(video, tokens, segments)
    network = networks.image.to(memory_format=torch.channels_last)
    for batch in _batches(tokens, IMAGE_BATCH):
        pictures = torch.stack([networks.picture(token.frames["mid.jpg"]) for token in batch])
        rows = network(pictures.contiguous(memory_format=torch.channels_last))
        for token, row in zip(batch, rows.numpy(), strict=True):
            token.resnet50 = row
    return audio, segments


if __name__ == "__main__":
    common.main(episode)
