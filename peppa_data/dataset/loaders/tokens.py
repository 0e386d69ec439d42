"""Token sequences with their features: whole episodes, and narrations in their context."""

import io
from collections.abc import Collection, Sequence
from typing import NamedTuple, Unpack

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from peppa_data.dataset.loaders.loader import Loader, Options
from peppa_data.dataset.loaders.stored import DatasetLike, opened, pad
from peppa_data.dataset.reader import Dataset
from peppa_data.dataset.rows import Split, check_choice
from peppa_data.errors import PeppaError


class Tokens(NamedTuple):
    """A batch of sequences. Tensors are sequences by tokens, padded with zeros."""

    text: tuple[tuple[str, ...], ...]
    features: dict[str, Tensor]
    """Sequences by tokens by values, for each feature."""
    mask: Tensor
    """True on tokens. A row is all false where there is no such sequence."""
    rows: Tensor
    """Each token's row in the `tokens` table."""


class EpisodeBatch(NamedTuple):
    rows: Tensor
    """Each episode's row in the loader's `table`."""
    tokens: Tokens
    timing_1: Tensor
    timing_5: Tensor
    narrator: Tensor
    """For scoring. As an input it gives the timing labels away."""


class NarrationBatch(NamedTuple):
    rows: Tensor
    """Each narration's row in the loader's `table`."""
    before: Tokens
    narration: Tokens
    after: Tokens


def episode_loader(
    dataset: DatasetLike,
    split: Split | None = "train",
    *,
    episodes: Collection[str] | None = None,
    features: Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Loader[EpisodeBatch]:
    """Each episode's tokens in spoken order, with the named features or all that there are.

    `episodes` names the episodes to use, in place of `split`.
    """
    dataset = opened(dataset)
    table = _episodes(dataset, split, episodes)
    return Loader(table, _TokenReader(dataset, features).episodes, **options)


def narration_loader(
    dataset: DatasetLike,
    split: Split | None = "train",
    *,
    episodes: Collection[str] | None = None,
    features: Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Loader[NarrationBatch]:
    """Each narration of the episodes of a split, with the dialog just before and just after it."""
    dataset = opened(dataset)
    chosen = _episodes(dataset, split, episodes)["episode"]
    segments = dataset.segments[dataset.segments["episode"].isin(chosen)]
    dialog = segments["key"].where(segments["kind"] == "dialog").groupby(segments["episode"])
    table = segments.assign(before=dialog.shift(1).fillna(""), after=dialog.shift(-1).fillna(""))
    table = table[table["kind"] == "narration"].drop(columns="split")  # the other split's name
    if table.empty:
        raise PeppaError(
            f"The {len(chosen)} episodes chosen from {dataset.path} have no narration."
        )
    return Loader(table, _TokenReader(dataset, features).narrations, **options)


def _episodes(dataset: Dataset, split: Split | None, names: Collection[str] | None) -> pd.DataFrame:
    check_choice(split, Split)
    table = dataset.episodes
    if names is not None:
        if unknown := set(names) - set(table["episode"]):
            raise PeppaError(f"{dataset.path} has no episode {', '.join(sorted(unknown))}.")
        table = table[table["episode"].isin(names)]
    elif split:
        table = table[table["split"] == split]
    if table.empty:
        raise PeppaError(f"{dataset.path} has no {split} episodes. Build it from more episodes.")
    return table


class _TokenReader:
    def __init__(self, dataset: Dataset, features: Sequence[str] | None) -> None:
        present = dataset.manifest.features
        self._features = tuple(present if features is None else features)
        if missing := [name for name in self._features if name not in present]:
            raise PeppaError(
                f"{dataset.path} has no feature {', '.join(missing)}; it has "
                f"{', '.join(present) or 'none'}. Build it again with --features."
            )
        self._dataset = dataset
        tokens = dataset.tokens
        self._text = tokens["text"].tolist()
        self._labels = tokens[["timing_1", "timing_5", "narrator"]].to_numpy(bool)
        self._rows = tokens.groupby("segment").indices
        self._segments = tokens.groupby("episode")["segment"].unique().map(list).to_dict()
        self._empty = [values[:0].copy() for values in self._values(tokens["segment"].iloc[0])]

    def episodes(self, table: pd.DataFrame) -> EpisodeBatch:
        tokens = self._tokens([self._segments.get(name, []) for name in table["episode"]])
        labels = torch.from_numpy(self._labels[tokens.rows.numpy()]) & tokens.mask[..., None]
        return EpisodeBatch(torch.tensor(table.index.to_numpy()), tokens, *labels.unbind(-1))

    def narrations(self, table: pd.DataFrame) -> NarrationBatch:
        parts = (
            self._tokens([[key] if key else [] for key in table[column]])
            for column in ("before", "key", "after")
        )
        return NarrationBatch(torch.tensor(table.index.to_numpy()), *parts)

    def _tokens(self, sequences: list[list[str]]) -> Tokens:
        """Each sequence is the tokens of some segments, one after another."""
        none = np.zeros(0, np.int64)
        rows = [np.concatenate([none, *(self._rows[key] for key in keys)]) for keys in sequences]
        values = [
            [
                np.concatenate(parts)
                for parts in zip(self._empty, *map(self._values, keys), strict=True)
            ]
            for keys in sequences
        ]
        features = {name: pad([v[n] for v in values])[0] for n, name in enumerate(self._features)}
        text = tuple(tuple(self._text[row] for row in sequence) for sequence in rows)
        padded, mask = pad(rows)
        return Tokens(text, features, mask, padded)

    def _values(self, segment: str) -> list[NDArray[np.float32]]:
        if not self._features:
            return []
        with self._dataset.open_fields(segment, [f"{n}.npy" for n in self._features]) as files:
            return [np.load(io.BytesIO(file.read()), allow_pickle=False) for file in files]
