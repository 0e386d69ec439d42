"""Whole builds against the baselines, in turns, each into an empty folder.

python -m benchmarks.build_speed [--episodes N] [--minutes M] [--rounds N] [--paper] [--device D]
"""

import argparse
import io
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import numpy as np
import torch

import peppa_data
from benchmarks import footage
from benchmarks.baselines.common import Networks
from benchmarks.commands import build_command, timed
from peppa_data.dataset.reader import Dataset


@torch.inference_mode()
def cosines(datasets: dict[str, Dataset], most: int = 500) -> dict[str, np.ndarray]:
    """Each build's rows against plain timm on the stored frames, for evenly spread tokens."""
    networks, first = Networks(), next(iter(datasets.values()))
    tokens = first.tokens.assign(row=first.tokens.groupby("segment").cumcount())
    found = defaultdict(list)
    for token in tokens.iloc[:: -(-len(tokens) // most)].itertuples():
        jpeg = first.sample(token.key, decode=False)["mid.jpg"]
        expected = networks.image(networks.picture(jpeg)[None])[0]
        for name, dataset in datasets.items():
            rows = np.load(io.BytesIO(dataset.sample(token.segment, decode=False)["resnet50.npy"]))
            found[name].append(torch.cosine_similarity(torch.tensor(rows[token.row]), expected, 0))
    return {name: np.array(values) for name, values in found.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=4)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--paper", action="store_true", help="run the paper's method too, once")
    parser.add_argument("--device", default="cpu", help="for our builds; the baselines use the CPU")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        source = footage.make(folder / "source", given.episodes, given.minutes, given.seed)
        ours = {
            name: build_command(
                source,
                folder / name,
                "--set",
                f"features.precision={name}",
                "--device",
                given.device,
            )
            for name in ("auto", "int8", "float32")
        }
        baselines = {
            name: [sys.executable, "-m", f"benchmarks.baselines.{name}", source, folder / name]
            for name in ("good", "paper")[: 1 + given.paper]
        }
        Networks()  # downloads the weights, which is no part of any time
        times = defaultdict(list)
        for number in range(given.rounds):
            for name, command in (ours | baselines).items():
                if name != "paper" or number == 0:
                    shutil.rmtree(folder / name, ignore_errors=True)
                    times[name].append(timed(command).seconds)
                    print(f"{name:8} {times[name][-1]:7.1f} s", flush=True)

        built = {name: peppa_data.open(folder / name) for name in ours}
        tokens, episodes = built["float32"].tokens, built["float32"].episodes
        minutes = episodes["end"].sum() / 60
        print(f"\n{minutes:.1f} minutes, {len(tokens) / minutes:.0f} tokens a minute")
        for name, own in cosines(built).items():
            ratios = (f"{median(times[b]) / median(times[name]):.2f}x {b}" for b in baselines)
            same = built[name].tokens.equals(tokens)
            print(
                f"{name:8} {median(times[name]):7.1f} s, {', '.join(ratios)}; cosine "
                f"{own.mean():.5f}, lowest {own.min():.5f}; word times as in float32: {same}"
            )


if __name__ == "__main__":
    main()
