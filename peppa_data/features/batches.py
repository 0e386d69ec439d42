"""Running a PyTorch network over a stream of inputs."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from peppa_data.features.extractor import Rows
from peppa_data.features.pictures import Preparation

if TYPE_CHECKING:
    from torch import Tensor

CPU_BATCH = 4
"""Larger batches fall out of the processor's cache and run slower."""
GPU_BATCH = 32


def picture_rows(
    network: "Callable[[Tensor], Tensor]", prepare: Preparation, jpegs: Iterable[bytes], device: str
) -> Iterator[Rows]:
    if device == "cpu":
        yield from run_in_batches(network, map(prepare, jpegs), CPU_BATCH, device)
        return
    with ThreadPoolExecutor() as threads:  # one thread prepares pictures slower than a GPU runs
        yield from run_in_batches(network, threads.map(prepare, jpegs), GPU_BATCH, device)


def run_in_batches(
    network: "Callable[[Tensor], Tensor]", inputs: Iterable[np.ndarray], size: int, device: str
) -> Iterator[Rows]:
    """Yield the network's rows for channels-last inputs, `size` at a time."""
    import torch

    remaining = iter(inputs)
    while batch := list(islice(remaining, size)):
        # Kernels are picked by batch size and round differently, so every batch is a full one.
        full = np.stack(batch + batch[-1:] * (size - len(batch)))
        with torch.inference_mode():
            rows = network(torch.from_numpy(full).to(device).permute(0, 3, 1, 2))
        yield rows[: len(batch)].cpu().numpy()
