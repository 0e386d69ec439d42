"""From a stored frame to a network's input."""

from dataclasses import dataclass
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image


@dataclass(frozen=True, slots=True)
class Preparation:
    """The defaults are those of torchvision's ImageNet models."""

    height: int = 224
    width: int = 224
    interpolation: str = "bilinear"
    mean: tuple[float, ...] = (0.485, 0.456, 0.406)
    deviation: tuple[float, ...] = (0.229, 0.224, 0.225)

    def __call__(self, jpeg: bytes) -> NDArray[np.float32]:
        """Return the whole frame as (height, width, 3). A centre crop would lose half of 16:9."""
        resampling = Image.Resampling[self.interpolation.upper()]
        with Image.open(BytesIO(jpeg)) as frame:
            picture = frame.convert("RGB").resize((self.width, self.height), resampling)
        # By whole rows: broadcasting over three channels takes as long as the decoding.
        mean, deviation = (np.tile(v, self.width).astype("f4") for v in (self.mean, self.deviation))
        rows = np.asarray(picture).reshape(self.height, -1) / np.float32(255)
        rows -= mean
        rows /= deviation
        return rows.reshape(self.height, self.width, 3)
