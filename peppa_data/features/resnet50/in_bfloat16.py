"""ResNet-50 for processors that multiply bfloat16, which they do twice as fast as float32.

ONNX Runtime cannot. These are the oneDNN operators that `torch.compile` would choose, without
the minute and the C++ compiler that it needs.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from peppa_data.features.resnet50.layers import Block, Convolution

_ONEDNN = torch.ops.mkldnn


class _Fused:
    """A convolution with its ReLU. The weights are packed for the first shape that it meets."""

    def __init__(self, layer: Convolution, dtype: torch.dtype = torch.bfloat16) -> None:
        self._weight = torch.from_numpy(layer.weight).to(dtype, memory_format=torch.channels_last)
        self._bias = torch.from_numpy(layer.bias).to(dtype)
        self._geometry = [layer.pad] * 2, [layer.stride] * 2, [1, 1], 1

    def __call__(self, x: Tensor, then: str = "relu") -> Tensor:
        return _ONEDNN._convolution_pointwise(*self._operands(x), then, [], "")

    def add_to(self, total: Tensor, x: Tensor) -> Tensor:
        after: tuple[Any, ...] = "add", None, "relu", [], None
        return _ONEDNN._convolution_pointwise_.binary(total, *self._operands(x), *after)

    def _operands(self, x: Tensor) -> tuple[Any, ...]:
        if not self._weight.is_mkldnn:
            pack = _ONEDNN._reorder_convolution_weight
            self._weight = pack(self._weight, *self._geometry, list(x.shape))
        return x, self._weight, self._bias, *self._geometry


def bfloat16(stem: Convolution, blocks: list[Block]) -> Callable[[Tensor], Tensor]:
    # The stem's filters take small differences between pixels, which bfloat16 would round away.
    first = _Fused(stem, torch.float32)
    rest = [
        (_Fused(b.narrow), _Fused(b.spatial), _Fused(b.widen), shortcut)
        for b in blocks
        for shortcut in [_Fused(b.shortcut) if b.shortcut else None]
    ]

    def rows(pictures: Tensor) -> Tensor:
        x = torch.nn.functional.max_pool2d(first(pictures), 3, 2, 1).bfloat16()
        for narrow, spatial, widen, shortcut in rest:
            y = spatial(narrow(x))
            x = widen.add_to(shortcut(x, "none") if shortcut else x, y)
        return x.float().mean((2, 3))

    return rows
