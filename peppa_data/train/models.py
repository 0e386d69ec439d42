"""Finds each model's module by name."""

from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from peppa_data.errors import PeppaError

if TYPE_CHECKING:
    import torch

    from peppa_data.dataset.reader import Dataset
    from peppa_data.train.run import Run
    from peppa_data.train.settings import RunSettings

MODELS = {
    "grounding": "peppa_data.train.grounding",
    "timing": "peppa_data.train.timing",
    "narration": "peppa_data.train.narration",
}

_EXTRA = ("lightning", "matplotlib", "pycocoevalcap", "rouge_score", "sklearn", "transformers")


class Model(Protocol):
    """What a model's module has."""

    Settings: "type[RunSettings]"

    def train(self, run: "Run", dataset: "Dataset", settings: Any, device: "torch.device") -> None:
        """Build the network and call `fit`. Every rank runs this, already seeded."""

    def evaluate(
        self, run: "Run", dataset: "Dataset", settings: Any, device: "torch.device"
    ) -> dict[str, Any]:
        """What goes in `metrics.json`."""

    def compare(self, runs: "Sequence[Run]", figures: Path) -> str:
        """A Markdown report on evaluated runs. Any figures go in the folder."""


def find_model(name: str) -> Model:
    if name not in MODELS:
        raise PeppaError(f"'{name}' is not one of the models {', '.join(MODELS)}.")
    if missing := [package for package in _EXTRA if not find_spec(package)]:
        raise PeppaError(
            f"The trainers need {' and '.join(missing)}. "
            "Install them from the checkout with: pip install '.[train]'"
        )
    return cast(Model, import_module(MODELS[name]))
