"""ResNet-50 in ONNX Runtime, in float32 or in int8."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from peppa_data.features.processor import has
from peppa_data.features.resnet50.layers import SIDE, Block, Convolution, Floats, Spread
from peppa_data.onnx_graph import Graph

Network = Callable[[Floats], Floats]

_POOL = {"kernel_shape": [3, 3], "strides": [2, 2], "pads": [1] * 4}


def float32(stem: Convolution, blocks: list[Block]) -> Network:
    """One picture a call is the fastest: its activations stay in the processor's cache."""
    node = Graph((1, 3, SIDE, SIDE))

    def convolve(x: str, layer: Convolution) -> str:
        return node("Conv", x, layer.weight, layer.bias, **_geometry(layer))

    x = node("MaxPool", node("Relu", convolve(node.INPUT, stem)), **_POOL)
    for block in blocks:
        y = node("Relu", convolve(node("Relu", convolve(x, block.narrow)), block.spatial))
        x = convolve(x, block.shortcut) if block.shortcut else x
        x = node("Relu", node("Add", convolve(y, block.widen), x))
    return node.compile(node("Flatten", node("GlobalAveragePool", x)))


def _geometry(layer: Convolution) -> dict[str, list[int]]:
    return {"strides": [layer.stride] * 2, "pads": [layer.pad] * 4}


# Ranges come from the batch normalizations' own statistics, so that no calibration pictures are
# needed and a row depends on its frame alone. The reaches, in deviations, were chosen on film
# and cartoon frames for the highest lowest cosine.
_STEM_REACH = 7.0
_INNER_REACH = 8.0
_TRUNK_REACH = 7.5
_LAST_REACH = 12.0
_EVENNESS = 0.65
"""From 0, one step for all channels, to 1, each its own. More makes the next weights coarser."""
_TOP_WEIGHT = 126 if has("AVX512VNNI") else 62
"""Other processors add products in pairs, in sixteen bits, which leaves weights seven."""
_WIDEST_EXACT = 128
"""Channels. In wider layers, rounding with care takes longer and gains nothing."""


@dataclass(frozen=True, slots=True)
class _Bytes:
    """A channel's real values are its gain times `step` times its bytes less `zero`."""

    name: str
    step: np.float32
    zero: np.uint8
    gains: Floats
    mean: Floats

    @property
    def operands(self) -> tuple[str, np.float32, np.uint8]:
        return self.name, self.step, self.zero


def int8(stem: Convolution, blocks: list[Block]) -> Network:
    """Sums of integers are exact, so a row is the same in a batch of any size."""
    node = Graph((None, 3, SIDE, SIDE))

    def convolve(x: _Bytes, layer: Convolution, step: float, zero: int, gains: Floats) -> _Bytes:
        weight = layer.weight * (x.gains / gains[:, None])[:, :, None, None]
        steps = np.maximum(np.abs(weight).max(axis=(1, 2, 3)), 1e-5) / np.float32(_TOP_WEIGHT)
        weight /= steps[:, None, None, None]
        whole = _rounded(weight)
        # What the rounding takes away on average goes back in through the bias.
        lost = np.einsum("oihw,i->o", weight - whole, x.mean / x.gains)
        bias = np.rint((layer.bias / gains / steps + lost) / x.step).astype(np.int32)
        output = np.float32(step), np.uint8(zero)
        weights = whole.astype(np.int8), steps, np.zeros(len(steps), np.int8)
        name = node("QLinearConv", *x.operands, *weights, *output, bias, **_geometry(layer))
        return _Bytes(name, *output, gains, layer.output.rectified().mean)

    def rectified(x: _Bytes, layer: Convolution, reach: float = _INNER_REACH) -> _Bytes:
        """Bytes that start at zero cut off the negative values by themselves."""
        tops = _tops(layer.output, reach)
        return convolve(x, layer, tops.max() / 255, 0, _gains(tops))

    def signed(x: _Bytes, layer: Convolution, gains: Floats, top: float) -> _Bytes:
        """A term of a sum whose values go up to `top`."""
        spread = layer.output
        high = min(top, (_tops(spread, _INNER_REACH) / gains).max())
        low = min(
            top / 2, (_tops(Spread(-spread.mean, spread.variance), _INNER_REACH) / gains).max()
        )
        return convolve(x, layer, (high + low) / 255, round(255 * low / (high + low)), gains)

    # Standardized pixels lie between -2.12 and 2.64.
    grid = np.float32(4.76 / 255), np.uint8(114)
    name = node("QuantizeLinear", node.INPUT, *grid)
    x = _Bytes(name, *grid, np.ones(3, np.float32), np.zeros(3, np.float32))
    x = rectified(x, stem, _STEM_REACH)
    x = replace(x, name=node("MaxPool", x.name, **_POOL))
    for block, spread, gains in _trunk(blocks):
        reach = _LAST_REACH if len(gains) == len(blocks[-1].widen.bias) else _TRUNK_REACH
        top = (_tops(spread, reach) / gains).max()
        y = signed(rectified(rectified(x, block.narrow), block.spatial), block.widen, gains, top)
        x = signed(x, block.shortcut, gains, top) if block.shortcut else x
        grid = np.float32(top / 255), np.uint8(0)
        total = node("Add", *(node("DequantizeLinear", *term.operands) for term in (x, y)))
        x = _Bytes(node("QuantizeLinear", total, *grid), *grid, gains, spread.rectified().mean)
    pooled = node("GlobalAveragePool", node("DequantizeLinear", *x.operands))
    return node.compile(node("Mul", node("Flatten", pooled), x.gains))


def _rounded(weight: Floats) -> Floats:
    """Round so that each kernel keeps its sum, which is all that a flat area of a picture sees."""
    whole = np.rint(weight)
    if weight.shape[-1] == 1 or len(weight) > _WIDEST_EXACT:
        return whole
    errors = (weight - whole).reshape(-1, weight[0, 0].size)
    missing = np.rint(errors.sum(axis=1, keepdims=True))
    nearest = (-np.sign(missing) * errors).argsort(axis=1, kind="stable").argsort(axis=1)
    return whole + (np.sign(missing) * (nearest < np.abs(missing))).reshape(weight.shape)


def _trunk(blocks: list[Block]) -> list[tuple[Block, Spread, Floats]]:
    """Each block, the spread of its sum, and gains that all sums of one width share."""
    sums: list[Spread] = []
    for block in blocks:
        before = block.shortcut.output if block.shortcut else sums[-1].rectified()
        sums.append(before + block.widen.output)
    tops: dict[int, Floats] = {}
    for spread in sums:
        own = _tops(spread, _TRUNK_REACH)
        tops[len(own)] = np.maximum(tops.get(len(own), own), own)
    return [(b, s, _gains(tops[len(s.mean)])) for b, s in zip(blocks, sums, strict=True)]


def _tops(spread: Spread, reach: float) -> Floats:
    return np.maximum(spread.mean + reach * np.sqrt(spread.variance), 0)


def _gains(tops: Floats) -> Floats:
    return np.maximum(tops / tops.max(), 0.05) ** _EVENNESS
