"""ResNet-50's convolutions, each with its batch normalization folded in."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

SIDE = 224
WIDTH = 2048
_BLOCKS = (3, 4, 6, 3)


@dataclass(frozen=True, slots=True)
class Spread:
    """Each channel's mean and variance over the training pictures."""

    mean: Floats
    variance: Floats

    def __add__(self, other: "Spread") -> "Spread":
        return Spread(self.mean + other.mean, self.variance + other.variance)

    def rectified(self) -> "Spread":
        """After a ReLU, if the values were normally distributed."""
        from scipy.special import ndtr

        deviation = np.sqrt(self.variance) + 1e-9
        z = self.mean / deviation
        above, edge = ndtr(z), deviation * np.exp(-(z**2) / 2) / (2 * np.pi) ** 0.5
        mean = self.mean * above + edge
        square = (self.mean**2 + self.variance) * above + self.mean * edge
        return Spread(mean, np.maximum(square - mean**2, 0))


@dataclass(frozen=True, slots=True)
class Convolution:
    weight: Floats
    bias: Floats
    stride: int
    output: Spread

    @property
    def pad(self) -> int:
        return self.weight.shape[-1] // 2


@dataclass(frozen=True, slots=True)
class Block:
    narrow: Convolution
    spatial: Convolution
    widen: Convolution
    shortcut: Convolution | None


def read_layers(weights: Path) -> tuple[Convolution, list[Block]]:
    """The stem, which a ReLU and a max pool follow, and the residual blocks."""
    from safetensors.numpy import load_file

    tensors = load_file(weights)

    def folded(name: str, norm: str, stride: int = 1) -> Convolution:
        gain, shift, mean, variance = (
            tensors[f"{norm}.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain = gain / np.sqrt(variance + 1e-5)
        weight = tensors[f"{name}.weight"]
        weight *= gain[:, None, None, None]
        return Convolution(weight, shift - gain * mean, stride, Spread(shift, gain**2 * variance))

    def block(name: str, first: bool, stride: int) -> Block:
        return Block(
            folded(f"{name}.conv1", f"{name}.bn1"),
            folded(f"{name}.conv2", f"{name}.bn2", stride),
            folded(f"{name}.conv3", f"{name}.bn3"),
            folded(f"{name}.downsample.0", f"{name}.downsample.1", stride) if first else None,
        )

    return folded("conv1", "bn1", 2), [
        block(f"layer{layer}.{number}", number == 0, 2 if layer > 1 and number == 0 else 1)
        for layer, count in enumerate(_BLOCKS, start=1)
        for number in range(count)
    ]
