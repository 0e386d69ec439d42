"""The resamples of several runs, pooled by condition."""

from collections.abc import Sequence
from dataclasses import dataclass
from zipfile import BadZipFile

import numpy as np

from peppa_data.errors import PeppaError
from peppa_data.train.grounding.evaluation import DRAWS
from peppa_data.train.grounding.metrics import Values
from peppa_data.train.grounding.settings import Settings
from peppa_data.train.run import Run
from peppa_data.train.tables import conditions

MEASURES = {
    "Recall@10, fixed": ("recall/fixed/10", 0.1),
    "Recall@10, jitter": ("recall/jitter/10", 0.1),
    "Triplet accuracy": ("triplets/all", 0.5),
}
"""The scores that conditions are compared by, each with its path and its chance level."""


@dataclass(frozen=True, slots=True)
class Condition:
    """Runs that differ only in their seed."""

    name: str
    settings: Settings
    scrambled: bool
    runs: tuple[dict[str, Values], ...]

    def each(self, path: str) -> list[Values]:
        """A score's resamples, in each run that has it."""
        return [run[path] for run in self.runs if path in run]

    def pooled(self, path: str) -> Values:
        """Their spread is that of the seeds and of the test data together."""
        return np.concatenate([np.empty(0), *self.each(path)])

    def below(self, path: str) -> list[str]:
        """The names of the scores under a path."""
        paths = dict.fromkeys(p for run in self.runs for p in run if p.startswith(f"{path}/"))
        return [found.removeprefix(f"{path}/") for found in paths]


def pool(runs: Sequence[Run]) -> list[Condition]:
    """Scores with scrambled frames are a condition of their own."""
    found = []
    for name, group in conditions(runs).items():
        settings, draws = group[0].settings(Settings), tuple(map(_draws, group))
        found.append(Condition(name, settings, False, draws))
        scrambled = [
            {path.removeprefix("scrambled/"): v for path, v in run.items() if "scrambled/" in path}
            for run in draws
        ]
        if any(scrambled):
            found.append(
                Condition(f"{name}, scrambled", settings, True, (*filter(None, scrambled),))
            )
    return found


def _draws(run: Run) -> dict[str, Values]:
    try:
        with np.load(run.path / DRAWS) as archive:
            return dict(archive)
    except (OSError, ValueError, EOFError, BadZipFile) as error:
        raise PeppaError(
            f"{run.path / DRAWS} is missing or damaged. Run `peppa evaluate {run.path}`."
        ) from error
