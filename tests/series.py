"""A small real series and its dataset, for tests of the whole build."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

import peppa_data
from peppa_data.cli import main
from peppa_data.cli.demo import DEMO
from peppa_data.runner.build import build
from peppa_data.runner.driver import Options
from peppa_data.settings.pipeline import load_pipeline
from tests.videos import numbered

SINGLE, DOUBLE, NUMBERED = sorted(path.name for path in DEMO.glob("*.mp4"))
"""The demo's files. In the series, the last one's frames show their own number."""


def truth(name):
    return json.loads((DEMO / "truth" / name).with_suffix(".json").read_text())


def peppa(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@dataclass
class Series:
    source: Path
    dataset: Path

    @classmethod
    def make(cls, folder):
        source = shutil.copytree(DEMO, folder / "source", ignore=shutil.ignore_patterns("truth"))
        sound = ["-i", DEMO / NUMBERED, "-map", "0:v", "-map", "1:a", "-c:a", "copy"]
        numbered(source / NUMBERED, truth(NUMBERED)["cuts"][-1]["end"], *sound)
        return cls(source, folder / "dataset")

    def copy(self, folder):
        shutil.copytree(self.source.parent, folder)
        return Series(folder / "source", folder / "dataset")

    def build(self, *overrides, until="pairs", pipeline="default", jobs=2, **options):
        settings = load_pipeline(pipeline, ["features.names=[mfcc]", *overrides])
        options = {"episodes": self.source / "episodes.csv"} | options
        return build(self.source, self.dataset, Options(settings, jobs=jobs, **options), until)

    def open(self):
        return peppa_data.open(self.dataset)

    def correct(self, **entries):
        (self.dataset / "corrections.yaml").write_bytes(json.dumps(entries).encode())

    def checksums(self):
        return {file.path: file.sha256 for file in self.open().manifest.files}
