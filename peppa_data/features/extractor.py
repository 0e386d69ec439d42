"""What every extractor provides, and the feature that one becomes once its weights are found."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from peppa_data.records import Audio, Span
from peppa_data.weights import Weights

Rows = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Feature:
    name: str
    field: str
    """The stem of its shard field: no dots or slashes."""
    reads: Literal["image", "audio"]
    revision: str
    """The checksum of its weights, or the name of its recipe if it has none."""
    weights: Path | None = None
    precision: str = "float32"

    @property
    def uses_gpu(self) -> bool:
        return self.weights is not None and self.precision != "int8"


@dataclass(frozen=True, slots=True)
class ImageExtractor:
    rows: Callable[[Path, Iterable[bytes], str], Iterator[Rows]]
    """From the weights file, JPEGs and a device to batches of rows; always at least one batch."""
    weights: Weights
    check: Callable[[Path], object] | None = None
    """Raises PeppaError for another network's file. Needed where no checksum is known."""


@dataclass(frozen=True, slots=True)
class AudioExtractor:
    rows: Callable[[Path | None, Audio, Sequence[Span], str], Rows]
    """From the weights file, a source's sound, token spans and a device to one row per span."""
    weights: Weights | None = None
    recipe: str = ""
    """Stands in for the checksum where there are no weights."""
