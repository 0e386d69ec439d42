"""Turn episodes and subtitles into a word-aligned audio-visual dataset."""

import os
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from peppa_data.dataset.reader import Dataset
    from peppa_data.storage import PlaceLike

__version__ = "0.2.0"

# ONNX Runtime reports to its makers unless this is set before it is loaded.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


def open(path: "PlaceLike") -> "Dataset":
    """Open a folder or an `s3://` address: its tables as DataFrames, and its decoded samples."""
    from peppa_data.dataset.reader import Dataset  # pandas would slow `peppa --help`

    return Dataset(path)
