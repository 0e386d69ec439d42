"""ResNet-50's 2,048 pooled values, by the fastest means that keeps to the precision asked for."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import islice
from pathlib import Path

import numpy as np

from peppa_data.features.batches import CPU_BATCH, picture_rows
from peppa_data.features.extractor import ImageExtractor, Rows
from peppa_data.features.pictures import Preparation
from peppa_data.features.processor import has
from peppa_data.features.resnet50 import in_onnx
from peppa_data.features.resnet50.layers import WIDTH, read_layers
from peppa_data.features.timm_models import timm_rows
from peppa_data.weights import Weights

MODEL = "resnet50.tv_in1k"
WEIGHTS = Weights(
    f"timm/{MODEL}",
    "model.safetensors",
    "5d061a3c593d795bfe682d9b152bafbcf550579873492def3515b46db1189888",
)

_FAINT = 0.4
"""Below this contrast, as in a fade, too few of int8's levels are in use for a cosine of 0.99."""


@cache
def _on_cpu(weights: Path, precision: str) -> Callable[[Iterable[bytes]], Iterator[Rows]]:
    prepare = Preparation()
    if precision == "auto" and has("AVX512BF16"):
        from peppa_data.features.resnet50.in_bfloat16 import bfloat16

        return partial(picture_rows, bfloat16(*read_layers(weights)), prepare, device="cpu")
    exact = cache(lambda: in_onnx.float32(*read_layers(weights)))
    rough = in_onnx.int8(*read_layers(weights)) if precision == "int8" else None

    def rows(jpegs: Iterable[bytes]) -> Iterator[Rows]:
        remaining = iter(jpegs)
        while batch := [prepare(jpeg).transpose(2, 0, 1) for jpeg in islice(remaining, CPU_BATCH)]:
            pictures = np.ascontiguousarray(batch)
            found = rough(pictures) if rough else np.empty((len(batch), WIDTH), np.float32)
            for row, picture in zip(found, pictures, strict=True):
                if not rough or picture.std(axis=(1, 2)).max() < _FAINT:
                    row[:] = exact()(picture[None])[0]
            yield found

    return rows


def _rows(precision: str, weights: Path, jpegs: Iterable[bytes], device: str) -> Iterator[Rows]:
    if device == "cpu":
        yield np.empty((0, WIDTH), np.float32)
        yield from _on_cpu(weights, precision)(jpegs)
    else:
        yield from timm_rows(MODEL, weights, jpegs, device)


def resnet50(precision: str) -> ImageExtractor:
    return ImageExtractor(partial(_rows, precision), WEIGHTS)
