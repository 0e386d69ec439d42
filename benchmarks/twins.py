"""Builds a synthetic series and its raw twin, and compares their words and segments.

python -m benchmarks.twins [--episodes N] [--seed N] [--folder FOLDER]
"""

import argparse
import tempfile
from pathlib import Path

import peppa_data
from peppa_data.dataset.reader import Dataset
from peppa_data.runner.build import build
from peppa_data.runner.executor import default_jobs
from peppa_data.synth import generate


def make(folder: Path, episodes: int, seed: int, raw: bool) -> Dataset:
    source = folder / ("raw" if raw else "clean")
    if not source.exists():
        generate(source, episodes, seed, raw=raw, jobs=default_jobs())
    build(source, folder / f"{source.name}-dataset", until="split")
    return peppa_data.open(folder / f"{source.name}-dataset")


def compare(clean: Dataset, raw: Dataset) -> None:
    for table, columns in (
        ("tokens", ["key", "text", "narrator"]),
        ("segments", ["key", "kind", "text"]),
    ):
        a, b = clean.table(table), raw.table(table)
        both = a.merge(b, on=columns, suffixes=("", "_raw"))
        lengths = (both["end"] - both["start"]) - (both["end_raw"] - both["start_raw"])
        print(
            f"{table}: {len(a)} clean, {len(b)} raw, {len(both)} the same; "
            f"their lengths differ by {1000 * lengths.abs().mean():.0f} ms on average"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=6)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--folder", type=Path, help="keep the series here, and reuse them")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = given.folder or Path(scratch)
        compare(*(make(folder, given.episodes, given.seed, raw) for raw in (False, True)))
