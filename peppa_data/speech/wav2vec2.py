"""The base wav2vec 2.0 network with its CTC head."""

import json
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from peppa_data.onnx_graph import Graph
from peppa_data.records import Audio
from peppa_data.speech.acoustic import Floats

_STRIDES = (5, 2, 2, 2, 2, 2, 2)
_LAYERS, _HEADS, _WIDTH = 12, 12, 768
_POSITION_GROUPS, _POSITION_TAPS = 16, 128


def _mapped(weights: Path) -> Iterator[tuple[str, np.ndarray]]:
    """The tensors where they lie. The library's reader would make a needless copy of 380 MB."""
    data = np.asarray(np.memmap(weights, np.uint8, "r"))
    size = int.from_bytes(data[:8], "little")
    for name, tensor in json.loads(data[8 : 8 + size].tobytes()).items():
        if "shape" in tensor:
            own = data[8 + size :][slice(*tensor["data_offsets"])]
            yield name, own.view("<f4").reshape(tensor["shape"])


@cache
def wav2vec2(weights: Path) -> Callable[[Audio], Floats]:
    """From standardized sound to log probabilities by frame and label."""
    tensors = {name.removeprefix("wav2vec2."): value for name, value in _mapped(weights)}
    node = Graph([None])

    def learnt(name: str) -> tuple[np.ndarray, np.ndarray]:
        return tensors[f"{name}.weight"], tensors[f"{name}.bias"]

    def linear(x: str, name: str) -> str:
        return node("Gemm", x, *learnt(name), transB=1)

    def norm(x: str, name: str) -> str:
        return node("LayerNormalization", x, *learnt(name))

    def attention(x: str, name: str) -> str:
        def heads(part: str, *order: int) -> str:
            split = node("Reshape", linear(x, f"{name}.{part}_proj"), [0, _HEADS, -1])
            return node("Transpose", split, perm=order)

        scores = node("MatMul", heads("q", 1, 0, 2), heads("k", 1, 2, 0))
        shares = node("Softmax", node("Mul", scores, np.float32((_WIDTH / _HEADS) ** -0.5)))
        mixed = node("Transpose", node("MatMul", shares, heads("v", 1, 0, 2)), perm=(1, 0, 2))
        return linear(node("Reshape", mixed, [0, -1]), f"{name}.out_proj")

    # Sound is a picture one row high, because the runtime's two-dimensional kernels are faster.
    x = node("Reshape", node.INPUT, [1, 1, 1, -1])
    for number, stride in enumerate(_STRIDES):
        name = f"feature_extractor.conv_layers.{number}"
        x = node("Conv", x, tensors[f"{name}.conv.weight"][:, :, None], strides=(1, stride))
        if number == 0:
            x = node("InstanceNormalization", x, *learnt(f"{name}.layer_norm"))
        x = node("Gelu", x)
    x = node("Transpose", node("Squeeze", x, [0, 2]))
    x = linear(norm(x, "feature_projection.layer_norm"), "feature_projection.projection")

    name = "encoder.pos_conv_embed.conv"
    direction, length = tensors[f"{name}.weight_v"], tensors[f"{name}.weight_g"]
    kernel = direction * (length / np.sqrt((direction**2).sum((0, 1), np.float64))).astype("f4")
    row = node("Unsqueeze", node("Transpose", x), [0, 2])
    pads = (0, _POSITION_TAPS // 2, 0, _POSITION_TAPS // 2 - 1)
    bias = tensors[f"{name}.bias"]
    row = node("Conv", row, kernel[:, :, None], bias, group=_POSITION_GROUPS, pads=pads)
    positions = node("Transpose", node("Squeeze", node("Gelu", row), [0, 2]))
    x = norm(node("Add", x, positions), "encoder.layer_norm")

    for name in (f"encoder.layers.{number}" for number in range(_LAYERS)):
        x = norm(node("Add", x, attention(x, f"{name}.attention")), f"{name}.layer_norm")
        hidden = node("Gelu", linear(x, f"{name}.feed_forward.intermediate_dense"))
        x = node("Add", x, linear(hidden, f"{name}.feed_forward.output_dense"))
        x = norm(x, f"{name}.final_layer_norm")
    return node.compile(node("LogSoftmax", linear(x, "lm_head")))
