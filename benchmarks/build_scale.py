"""How a build's time, memory and storage grow, and what a small change costs.

python -m benchmarks.build_scale [episodes] [length] [changes]
"""

import argparse
import json
import shutil
import tempfile
from pathlib import Path

import peppa_data
from benchmarks import footage
from benchmarks.commands import build_command, size, timed
from peppa_data.runner.build import build
from peppa_data.runner.driver import Options
from peppa_data.settings.pipeline import load_pipeline


def episodes(folder: Path) -> None:
    """Short ones, so that what grows with their number shows."""
    for count in 20, 200:
        source, dataset = footage.make(folder / f"{count}", count, 0.6, 2), folder / f"{count}-out"
        cost = timed(command := build_command(source, dataset), memory=True)
        again = [f"{timed(command).seconds:.2f}" for _ in range(3)]
        built = peppa_data.open(dataset)
        print(f"{len(built.episodes)} episodes, {len(built.tokens)} tokens: {cost}; again {again}")
    (source / "S02E001.mp4").write_text("not a video")
    again = [f"{timed(command, status=1).seconds:.2f}" for _ in range(2)]
    print(f"again, with a file that is tried and fails each time: {again}")


def length(folder: Path) -> None:
    for minutes in 5, 50:
        source, dataset = footage.make(folder / f"{minutes}", 1, minutes, 3), folder / f"{minutes}o"
        cost = timed(build_command(source, dataset), memory=True)
        parts = "shards/tokens", "shards/segments", "tables", "work"
        hourly = {part: round(size(dataset / part) / minutes * 60 / 1e6, 1) for part in parts}
        entries = sum(path.is_file() for path in (dataset / "work").rglob("*"))
        tokens = len(peppa_data.open(dataset).tokens)
        print(f"{minutes} minutes, {tokens} tokens: {cost}; MB an hour {hourly}; {entries} in work")


def changes(folder: Path) -> None:
    """The steps that run again. An episode of two minutes is four or five pieces."""
    source, dataset, later = footage.make(folder / "in", 5, 2, 4), folder / "out", folder / "later"
    later.mkdir()
    for path in list(source.glob("S01E005.*")):
        shutil.move(path, later)
    options = Options(load_pipeline("default", ["features.names=[resnet50,mfcc]"]))
    print("four episodes:", build(source, dataset, options).done)
    cue = peppa_data.open(dataset).cues.query("episode == 's01e02'").iloc[10]
    entry = {"source": "S01E002.mp4", "place": int(cue["place"]), "text": cue["text"]}
    entry["new_text"] = cue["text"].split(maxsplit=1)[1]
    (dataset / "corrections.yaml").write_text(json.dumps({"cues": [entry]}))
    print("one corrected cue:", build(source, dataset, options).done)
    shutil.copytree(later, source, dirs_exist_ok=True)
    print("a fifth episode:", build(source, dataset, options).done)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (episodes, length, changes)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), help=", ".join(parts))
    for name in parser.parse_args().parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))
