"""Where the networks run."""

import shutil

from peppa_data.errors import PeppaError


def find_device(wanted: str) -> str:
    """`cpu` or `cuda`, for either of those or `auto`."""
    import torch

    if wanted != "cpu" and torch.cuda.is_available():
        return "cuda"
    if wanted == "cuda":
        raise PeppaError("--device cuda was asked for, but PyTorch finds no GPU. Use --device cpu.")
    return "cpu"


def find_device_quickly(wanted: str) -> str:
    """The same, without the seconds that PyTorch takes to import where there is no GPU driver."""
    spared = wanted == "cpu" or (wanted == "auto" and not shutil.which("nvidia-smi"))
    return "cpu" if spared else find_device(wanted)
