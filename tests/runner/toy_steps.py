"""Steps for testing the runner. Workers import them, so they cannot live in a test module."""

import errno
import os
import signal
import time
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from peppa_data.errors import SourceError
from peppa_data.media.container import open_media, packets
from peppa_data.runner.cache import Result


def parity(_, number) -> NDArray[np.int64]:
    print("a library that prints must not disturb the worker's answers")
    return np.array([number % 2])


def doubled(_, result: Result) -> int:
    return 2 * result.load()[0]


def risky(folder, what) -> str:
    (folder / "half-written").write_text("...")
    if what == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if what == "freeze":
        os.kill(os.getpid(), signal.SIGSTOP)
    if what == "refuse":
        raise SourceError("refused", "No.")
    if what == "full":
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    return what


def decoder(_, video, how) -> str:
    """Takes 2.5 s over a file, or never gets past its first packet."""
    with open_media(video) as container:
        for _ in islice(packets(container), 10):
            while how == "spins":
                pass
            time.sleep(1000 if how == "sleeps" else 0.25)
    return how


def dies_once(_, marker: str) -> int:
    if not Path(marker).exists():
        Path(marker).touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return 1


def pid(_, number, seconds=0) -> tuple[int, float]:
    time.sleep(seconds)
    return os.getpid(), time.monotonic()
