"""Runs whole commands, as a user would, and watches what they take."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil


@dataclass(frozen=True)
class Cost:
    seconds: float
    own_memory: float
    worker_memory: float
    """The most that one child process held, in GB."""


def build_command(source: Path, dataset: Path, *options: object) -> list[str]:
    words = ["build", source, "-o", dataset, "--features", "resnet50,mfcc", *options]
    return [sys.executable, "-m", "peppa_data", *map(str, words)]


def timed(command: list[str], memory: bool = False, status: int = 0) -> Cost:
    """Watching memory takes time of its own, so it is done only on request."""
    peaks: dict[int, int] = {}
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        process = psutil.Popen(command, stdout=log, stderr=log)
        while memory and process.poll() is None:
            with suppress(psutil.Error):
                for each in process, *process.children():
                    peaks[each.pid] = max(peaks.get(each.pid, 0), each.memory_info().rss)
            time.sleep(0.05)
        ended, seconds = process.wait(), time.perf_counter() - start
        if ended != status:
            log.seek(0)
            raise subprocess.SubprocessError(f"{command} failed:\n{log.read().decode()[-2000:]}")
    own = peaks.pop(process.pid, 0)
    return Cost(seconds, own / 1e9, max(peaks.values(), default=0) / 1e9)


def size(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
