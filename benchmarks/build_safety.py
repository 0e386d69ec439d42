"""Kills builds at random moments, fills their disk, and compares what the reruns give.

    python -m benchmarks.build_safety [--kills N] [--small-disk FOLDER]

FOLDER must be alone on a file system of about 300 MB, which this fills:
`mount -t tmpfs -o size=300m tmpfs FOLDER`.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

import peppa_data
from benchmarks import footage
from benchmarks.commands import build_command, size, timed
from peppa_data.dataset.manifest import MANIFEST
from peppa_data.errors import PeppaError
from peppa_data.inspection.verify import verify
from peppa_data.storage import sha256

RESHARD = "--set", "shard.tokens=1", "--set", "shard.segments=1"


def content(dataset: Path) -> dict[str, str]:
    files = {path.relative_to(dataset) for path in dataset.rglob("*") if path.is_file()}
    return {str(name): sha256(dataset / name) for name in files if name.parts[0] != "work"}


def as_a_reader_finds(dataset: Path) -> str:
    try:
        faults = verify(peppa_data.open(dataset))
    except PeppaError as error:
        return "unfinished" if "being updated" in str(error) else "none yet"
    assert not faults, faults
    return "whole"


def start(command: list[str]) -> psutil.Popen:
    quiet = subprocess.DEVNULL
    return psutil.Popen(command, stdout=quiet, stderr=quiet, start_new_session=True)


def stop(build: psutil.Popen, how: signal.Signals) -> float:
    """Seconds until the build and all its processes are gone."""
    began = time.perf_counter()
    if build.poll() is None:
        family = build.children(recursive=True)
        os.killpg(build.pid, how)
        build.wait()
        while any(map(is_alive, family)):
            assert time.perf_counter() < began + 30, "a process was left"
            time.sleep(0.01)
    return time.perf_counter() - began


def is_alive(process: psutil.Process) -> bool:
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def kills(source: Path, folder: Path, count: int, seconds: float, old: Path, new: Path) -> None:
    """Three in four hit a first build at any moment, and the rest an update as it publishes."""
    rng, seen = random.Random(0), Counter[str]()
    for number in range(count):
        updating = number % 4 == 3
        command = build_command(source, folder, *RESHARD)
        if updating:
            shutil.copytree(old, folder)
            before, build = (folder / MANIFEST).stat().st_mtime_ns, start(command)
            while (folder / MANIFEST).stat().st_mtime_ns == before and build.poll() is None:
                time.sleep(0.001)
            time.sleep(rng.uniform(0, 0.005))
        else:
            build = start(command)
            time.sleep(rng.uniform(0, seconds))
        stop(build, signal.SIGKILL)
        seen[as_a_reader_finds(folder)] += 1
        timed([*command, "--jobs", str(rng.randint(1, 3))])
        seen["identical" if content(folder) == content(new) else "DIFFERENT"] += 1
        shutil.rmtree(folder)
    print(f"{count} kills: {dict(seen)}")


def full_disk(source: Path, disk: Path, new: Path) -> None:
    """The same build is given more room each time, so that every stage meets a full disk."""
    dataset, ballast = disk / "dataset", disk / "ballast"
    command, whole = build_command(source, dataset, *RESHARD), size(new)
    for share in 0, 0.02, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 0.95:
        room = max(0, round(share * whole) - size(disk))
        with ballast.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - room)
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        ballast.unlink()
        said = "No space left" in done.stderr and "Traceback" not in done.stderr
        found = as_a_reader_finds(dataset)
        print(f"room for {share:.0%}: exit {done.returncode}, clear message {said}, {found}")
    timed(command)
    print("with room:", "identical" if content(dataset) == content(new) else "DIFFERENT")
    shutil.rmtree(dataset)


def interrupts(source: Path, folder: Path, seconds: float, new: Path) -> None:
    for executor in "local", "ray":
        command, waits = build_command(source, folder, *RESHARD, "--executor", executor), []
        for share in 0.3, 0.4, 0.5:
            build = start(command)
            time.sleep(share * seconds)
            waits.append(f"{stop(build, signal.SIGINT):.2f}")
        timed(command)
        same = "identical" if content(folder) == content(new) else "DIFFERENT"
        print(f"Ctrl-C on {executor}: all gone after {', '.join(waits)} s; then {same}")
        shutil.rmtree(folder)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--small-disk", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source, old, new = footage.make(folder / "in", 3, 0.6, 5), folder / "old", folder / "new"
        timed(build_command(source, old))
        seconds = timed(build_command(source, new, *RESHARD)).seconds
        kills(source, folder / "killed", given.kills, seconds, old, new)
        interrupts(source, folder / "stopped", seconds, new)
        if given.small_disk:
            full_disk(source, given.small_disk, new)


if __name__ == "__main__":
    main()
