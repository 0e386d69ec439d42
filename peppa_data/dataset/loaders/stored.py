"""Access to the parts of a dataset that a batch needs."""

from collections.abc import Sequence

import torch
from numpy.typing import NDArray
from torch import Tensor

from peppa_data.dataset.reader import Dataset
from peppa_data.storage import PlaceLike

DatasetLike = Dataset | PlaceLike


def opened(dataset: DatasetLike) -> Dataset:
    return dataset if isinstance(dataset, Dataset) else Dataset(dataset)


def pad(arrays: Sequence[NDArray]) -> tuple[Tensor, Tensor]:
    """Stack arrays, with zeros after the shorter ones, and give a mask that is true on the data."""
    lengths = torch.tensor([len(array) for array in arrays])
    longest = max(1, *map(len, arrays))  # PyTorch's layers refuse a length of zero
    kind = torch.from_numpy(arrays[0][:0].copy()).dtype
    values = torch.empty(len(arrays), longest, *arrays[0].shape[1:], dtype=kind)
    for row, array in zip(values.numpy(), arrays, strict=True):
        row[: len(array)] = array
        row[len(array) :] = 0
    return values, torch.arange(longest) < lengths[:, None]
