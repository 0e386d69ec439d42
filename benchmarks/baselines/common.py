"""What both baselines do the same way: text, forced alignment, MFCCs and writing."""

import io
import json
import re
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import groupby, takewhile
from pathlib import Path

import aubio
import numpy as np
import pandas as pd
import pysrt
import soundfile
import timm
import torch
import webdataset
from PIL import Image
from torchaudio.functional import forced_align, merge_tokens
from torchvision.transforms import v2
from transformers import Wav2Vec2CTCTokenizer, Wav2Vec2ForCTC

RATE = 16_000
PADDING = 0.25
"""Seconds of sound that CTC gets on each side of a cue."""
FRAME_SIZE = (455, 256)
VIDEO_SIZE, VIDEO_FPS = (180, 100), 10
FRAMES = ("begin.jpg", "mid.jpg", "end.jpg")


@dataclass
class Token:
    text: str
    start: float
    end: float
    narrator: bool
    frames: dict[str, bytes] = field(default_factory=dict)
    resnet50: np.ndarray | None = None

    @property
    def moments(self) -> dict[str, float]:
        return dict(zip(FRAMES, (self.start, (self.start + self.end) / 2, self.end), strict=True))


@dataclass
class Cue:
    words: list[str]
    start: float
    narrator: bool
    sound: torch.Tensor


@dataclass
class Segment:
    tokens: list[Token]
    mp4: bytes = b""

    @property
    def start(self) -> float:
        return self.tokens[0].start

    @property
    def end(self) -> float:
        return self.tokens[-1].end


class Networks:
    def __init__(self) -> None:
        self.speech = Wav2Vec2ForCTC.from_pretrained("facebook/wav2vec2-base-960h").eval()
        self.labels = Wav2Vec2CTCTokenizer.from_pretrained(
            "facebook/wav2vec2-base-960h"
        ).get_vocab()
        self.image = timm.create_model("resnet50.tv_in1k", pretrained=True, num_classes=0).eval()
        config = self.image.pretrained_cfg
        steps = v2.Resize((224, 224)), v2.ToImage(), v2.ToDtype(torch.float32, scale=True)
        self._prepare = v2.Compose([*steps, v2.Normalize(config["mean"], config["std"])])

    def picture(self, jpeg: bytes) -> torch.Tensor:
        return self._prepare(Image.open(io.BytesIO(jpeg)))

    def align(self, cue: Cue, logits: torch.Tensor) -> Iterator[Token]:
        labels = [self.labels[letter] for letter in "|".join(cue.words).upper()]
        path, scores = forced_align(logits.log_softmax(-1)[None], torch.tensor([labels]))
        letters = iter(merge_tokens(path[0], scores[0]))
        for word in cue.words:
            own = list(takewhile(lambda letter: letter.token != self.labels["|"], letters))
            start, end = (cue.start + 0.02 * frame for frame in (own[0].start, own[-1].end))
            yield Token(word, start, end, cue.narrator)


def read_cues(path: Path, audio: np.ndarray) -> Iterator[Cue]:
    for item in pysrt.open(str(path)):
        text = item.text_without_tags.lower()
        if words := re.findall(r"[a-z']+", text.removeprefix("narrator:")):
            start = max(0.0, item.start.ordinal / 1000 - PADDING)
            sound = audio[round(start * RATE) : round((item.end.ordinal / 1000 + PADDING) * RATE)]
            sound = (sound - sound.mean()) / np.sqrt(sound.var() + 1e-7)
            yield Cue(words, start, text.startswith("narrator:"), torch.from_numpy(sound))


def segments_of(tokens: list[Token]) -> list[Segment]:
    return [Segment(list(run)) for _, run in groupby(tokens, lambda token: token.narrator)]


def jpeg(picture: Image.Image) -> bytes:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def _mfcc(audio: np.ndarray, token: Token) -> np.ndarray:
    spectrum, cepstrum = aubio.pvoc(512, 256), aubio.mfcc(512, 40, 13, RATE)
    first = round(token.start * RATE)
    count = max(1, round((token.end - token.start) * RATE / 256))
    hops = np.resize(audio[first : first + 256 * count], (count, 256))
    return np.mean([cepstrum(spectrum(hop)).copy() for hop in hops], axis=0)


def main(episode: Callable[[Path, Networks], tuple[np.ndarray, list[Segment]]]) -> None:
    """Run `episode` on each video of SOURCE, and write DATASET."""
    source, dataset = map(Path, sys.argv[1:])
    dataset.mkdir(parents=True)
    networks, rows = Networks(), []
    with (
        torch.inference_mode(),
        webdataset.ShardWriter(f"{dataset}/tokens-%06d.tar", 4000, verbose=0) as token_shards,
        webdataset.ShardWriter(f"{dataset}/segments-%06d.tar", 250, verbose=0) as segment_shards,
    ):
        for video in sorted(source.glob("*.mp4")):
            audio, segments = episode(video, networks)
            for number, segment in enumerate(segments):
                key, own = f"{video.stem}-{number}", []
                for place, token in enumerate(segment.tokens):
                    row = {"key": f"{key}-{place}", "segment": key, "text": token.text}
                    own.append(row | {"start": token.start, "end": token.end})
                    token_shards.write({"__key__": row["key"], "json": own[-1], **token.frames})
                rows += own
                flac = io.BytesIO()
                sound = audio[round(segment.start * RATE) : round(segment.end * RATE)]
                soundfile.write(flac, sound, RATE, format="FLAC", subtype="PCM_16")
                sample = {"json": json.dumps(own).encode(), "flac": flac.getvalue()}
                sample["resnet50.npy"] = np.stack([token.resnet50 for token in segment.tokens])
                sample["mfcc.npy"] = np.stack([_mfcc(audio, token) for token in segment.tokens])
                segment_shards.write({"__key__": key, "mp4": segment.mp4, **sample})
    pd.DataFrame(rows).to_parquet(dataset / "tokens.parquet")
