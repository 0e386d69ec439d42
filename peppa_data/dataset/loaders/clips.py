"""Clips of sound and video: fixed, jittered, subtitle lines and minimal pairs."""

import math
from functools import partial
from typing import IO, Literal, NamedTuple, Unpack

import numpy as np
import pandas as pd
import soundfile
import torch
from numpy.typing import NDArray
from torch import Tensor

from peppa_data.dataset.loaders.loader import Loader, Options
from peppa_data.dataset.loaders.stored import DatasetLike, opened, pad
from peppa_data.dataset.reader import Dataset
from peppa_data.dataset.rows import Kind, Split, check_choice
from peppa_data.errors import PeppaError
from peppa_data.media.clip import read_frames
from peppa_data.records import SAMPLE_RATE, Audio, Seconds

ClipType = Literal["fixed", "jitter", "line"]

# The grounding paper's jitter.
JITTER_DEVIATION: Seconds = 0.5
JITTER_LIMITS: tuple[Seconds, Seconds] = (0.05, 6.0)

_ROUNDING: Seconds = 2e-6
"""The tables round times to a microsecond."""


class ClipBatch(NamedTuple):
    rows: Tensor
    """Each clip's row in the loader's `table`."""
    audio: Tensor
    """Clips by samples: float32, mono, 16 kHz."""
    audio_mask: Tensor
    video: Tensor
    """Clips by frames by height by width by 3: uint8 RGB."""
    video_mask: Tensor


class PairBatch(NamedTuple):
    example: ClipBatch
    counterexample: ClipBatch


def clip_loader(
    dataset: DatasetLike,
    kind: Kind | None = "dialog",
    split: Split | None = "train",
    type: ClipType = "fixed",
    **options: Unpack[Options],
) -> Loader[ClipBatch]:
    """The clips of a split. `jitter` redraws the fixed clips' lengths in each shuffled epoch."""
    dataset = opened(dataset)
    table = clip_table(dataset, kind, split, type)
    if table.empty:
        raise PeppaError(
            f"{dataset.path} has no {type} clips of {kind or 'any kind'} in {split or 'any'} "
            "segments. Dialog is train or val, and narration is val or test; "
            "`peppa inspect stats` counts them."
        )
    reader = ClipReader(dataset)
    vary = partial(jittered, segments=reader.segments) if type == "jitter" else None
    return Loader(table, reader, vary=vary, shapes=reader.shapes, **options)


def span_loader(
    dataset: DatasetLike, spans: pd.DataFrame, **options: Unpack[Options]
) -> Loader[ClipBatch]:
    """Any time ranges in segments, such as words: rows with `segment`, `start` and `end`."""
    reader = ClipReader(opened(dataset))
    spans = with_video_times(spans)
    edges = reader.segments.reindex(spans["segment"]).to_numpy()
    for start, end in ("start", "end"), ("video_start", "video_end"):
        inside = (edges[:, 0] - _ROUNDING <= spans[start]) & (spans[end] <= edges[:, 1] + _ROUNDING)
        if len(wrong := spans[~(inside & (spans[start] <= spans[end]))]):
            row = wrong.iloc[0]
            raise ValueError(f"{row[start]}-{row[end]} s is not in the segment '{row['segment']}'")
    return Loader(spans, reader, shapes=reader.shapes, **options)


def pair_loader(
    dataset: DatasetLike, split: Split | None = "val", **options: Unpack[Options]
) -> Loader[PairBatch]:
    """Each trial of the `pairs` table, beside its counter-example."""
    check_choice(split, Split)
    dataset = opened(dataset)
    pairs = dataset.pairs
    pairs = with_video_times(pairs[pairs["split"] == split] if split else pairs)
    if pairs.empty:
        raise PeppaError(f"{dataset.path} has no minimal pairs in {split or 'any'} narration.")
    reader = _PairReader(ClipReader(dataset), pairs.reset_index(drop=True))
    return Loader(pairs, reader, shapes=reader.shapes, **options)


def clip_table(
    dataset: Dataset, kind: Kind | None, split: Split | None, type: ClipType
) -> pd.DataFrame:
    """Rows of the `clips` table. Those for `jitter` are the fixed clips, not yet redrawn."""
    clips = dataset.clips
    for column, value, choices in ("kind", kind, Kind), ("split", split, Split):
        check_choice(value, choices)
        clips = clips[clips[column] == value] if value else clips
    check_choice(type, ClipType)
    return with_video_times(clips[clips["type"] == ("fixed" if type == "jitter" else type)])


def with_video_times(spans: pd.DataFrame) -> pd.DataFrame:
    """`start` and `end` are the sound's. The video has the same unless the table gives others."""
    if "video_start" in spans:
        return spans
    return spans.assign(video_start=spans["start"], video_end=spans["end"])


def jittered(clips: pd.DataFrame, rng: np.random.Generator, segments: pd.DataFrame) -> pd.DataFrame:
    """Draw the sound's and the video's lengths apart, about each clip's middle."""
    start, end = clips["start"].to_numpy(), clips["end"].to_numpy()
    low, high = segments.loc[clips["segment"]].to_numpy().T
    times = {}
    for prefix in "", "video_":
        half = rng.normal(end - start, JITTER_DEVIATION).clip(*JITTER_LIMITS) / 2
        times[f"{prefix}start"] = np.maximum((start + end) / 2 - half, low)
        times[f"{prefix}end"] = np.minimum((start + end) / 2 + half, high)
    return clips.assign(**times)


class ClipReader:
    """Decodes the clips that a table's rows name."""

    def __init__(self, dataset: Dataset) -> None:
        segments = dataset.segments
        if segments.empty or "mp4" not in dataset.sample(segments["key"].iloc[0], decode=False):
            raise PeppaError(
                f"{dataset.path} has no sound or video. "
                "Make it with `peppa build`, or with `peppa import --videos`."
            )
        self._dataset = dataset
        self.segments = segments.set_index("key")[["start", "end"]]
        self._starts: dict[str, Seconds] = self.segments["start"].to_dict()
        self.fps: int = dataset.manifest.settings["shard"]["fps"]

    def shapes(self, clips: pd.DataFrame) -> NDArray[np.int64]:
        """Each clip's frames and samples."""
        times = clips[["video_start", "start", "video_end", "end"]].to_numpy(np.float64)
        counts = (times[:, 2:] - times[:, :2] + _ROUNDING) * (self.fps, SAMPLE_RATE)
        return np.maximum(1, counts.round()).astype(np.int64)

    def __call__(self, clips: pd.DataFrame) -> ClipBatch:
        sounds, videos = [], []
        columns = (clips[name].tolist() for name in ("segment", "start", "video_start"))
        for key, start, video_start, shape in zip(*columns, self.shapes(clips), strict=True):
            zero, (frames, samples) = self._starts[key], shape.tolist()
            with self._dataset.open_fields(key, ("flac", "mp4")) as (flac, mp4):
                sounds.append(_read_sound(flac, start - zero, samples))
                first = math.floor((video_start - zero + _ROUNDING) * self.fps)
                videos.append(read_frames(mp4, max(0, first), frames, self.fps))
        return ClipBatch(torch.tensor(clips.index.to_numpy()), *pad(sounds), *pad(videos))


class _PairReader:
    def __init__(self, clips: ClipReader, pairs: pd.DataFrame) -> None:
        self._clips, self._pairs = clips, pairs
        self._others = pd.Index(pairs["id"]).get_indexer(pairs["counterexample"])

    def shapes(self, pairs: pd.DataFrame) -> NDArray[np.int64]:
        own = self._clips.shapes(pairs)
        return np.hstack([own, own[self._others]])

    def __call__(self, pairs: pd.DataFrame) -> PairBatch:
        others = self._pairs.iloc[self._others[pairs.index]]
        return PairBatch(self._clips(pairs), self._clips(others))


def _read_sound(flac: IO[bytes], start: Seconds, samples: int) -> Audio:
    try:
        with soundfile.SoundFile(flac) as sound:
            rate = sound.samplerate
            sound.seek(min(max(0, round(start * rate)), sound.frames - 1))
            count = math.ceil(samples * rate / SAMPLE_RATE)
            channels = sound.read(count, "float32", always_2d=True, fill_value=0)
    except soundfile.SoundFileError as error:
        raise ValueError(str(error)) from error
    mono = channels[:, 0] if channels.shape[1] == 1 else channels.mean(axis=1)
    if rate != SAMPLE_RATE:
        from scipy.signal import resample_poly  # slow to import, and seldom needed

        mono = resample_poly(mono, SAMPLE_RATE, rate)[:samples].astype(np.float32)
    return mono
