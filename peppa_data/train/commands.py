"""`peppa train`, `peppa evaluate` and `peppa compare`, as functions."""

import os
from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import msgspec
import torch

from peppa_data import __version__
from peppa_data.dataset.reader import Dataset
from peppa_data.devices import find_device
from peppa_data.errors import PeppaError
from peppa_data.storage import PlaceLike, locate, reading
from peppa_data.train.models import find_model
from peppa_data.train.presets import load_preset, override
from peppa_data.train.run import METRICS, Record, Run

PathLike = str | os.PathLike[str]

REPORT = "comparison.md"


def train(
    model: str,
    dataset: PlaceLike,
    folder: PathLike,
    preset: str | Path,
    overrides: Sequence[str] = (),
    device: str = "auto",
) -> Run:
    """Train into `folder`, or go on with the run that is there."""
    module = find_model(model)
    settings = load_preset(model, module.Settings, preset, overrides)
    data, run, where = Dataset(dataset), Run(folder), torch.device(find_device(device))
    record = Record(
        model=model,
        preset=Path(preset).name.removesuffix(".yaml"),
        settings=settings.model_dump(mode="json"),
        dataset=str(data.path.resolve()),
        fingerprint=data.fingerprint,
        peppa_version=__version__,
    )
    with run.training(record) if is_first_rank() else nullcontext():
        if not run.finished:
            torch.manual_seed(settings.seed)
            module.train(run, data, settings, where)
    return run


def evaluate(
    folder: PathLike,
    overrides: Sequence[str] = (),
    device: str = "auto",
    dataset: PlaceLike | None = None,
) -> dict[str, Any]:
    """Score a run's best weights and write `metrics.json`. `dataset` is where its data now is."""
    run = Run(folder)
    record = run.record
    module = find_model(record.model)
    for setting in overrides:
        if not setting.strip().startswith(("evaluation.", "weights=")):
            raise PeppaError(f"Only `evaluation.*` and `weights` can be set here, not '{setting}'.")
    settings = override(run.settings(module.Settings), overrides)
    with reading():
        if dataset is None and not locate(record.dataset).is_dir():
            raise PeppaError(f"{record.dataset} is gone. Say where the dataset is with --dataset.")
    data = Dataset(dataset or record.dataset)
    if dataset is None and data.fingerprint != record.fingerprint:
        raise PeppaError(
            f"{data.path} has changed since {run.path} was trained on it, so its test data may "
            "have been trained on. Train again, or name it with --dataset to go on regardless."
        )
    scores = module.evaluate(run, data, settings, torch.device(find_device(device)))
    about = {"model": record.model, "fingerprint": data.fingerprint, "finished": run.finished}
    metrics: dict[str, Any] = msgspec.to_builtins(scores | about)
    run.write(METRICS, metrics)
    return metrics


def compare(folders: Sequence[PathLike], output: PathLike) -> str:
    """A report on evaluated runs, which is also written to `output` with its figures."""
    runs = {Path(folder).resolve(): Run(folder) for folder in folders}
    by_model: dict[str, list[Run]] = defaultdict(list)
    for run in runs.values():
        first = next(iter(by_model[run.record.model]), run)
        if run.metrics["fingerprint"] != first.metrics["fingerprint"]:
            raise PeppaError(
                f"{first.path} and {run.path} were scored on different datasets, so their scores "
                "cannot be compared."
            )
        by_model[run.record.model].append(run)
    modules = {name: find_model(name) for name in by_model}
    notes = [f"{r.path} was scored before it finished." for r in runs.values() if not r.finished]
    try:
        Path(output).mkdir(parents=True, exist_ok=True)
        parts = [modules[name].compare(group, Path(output)) for name, group in by_model.items()]
        report = "\n\n".join([*parts, *notes])
        (Path(output) / REPORT).write_text(report + "\n", encoding="utf-8")
    except OSError as error:
        raise PeppaError(f"Cannot write in {output}: {error.strerror}.") from error
    return report


def is_first_rank() -> bool:
    """Lightning starts each further rank by running the same command with this variable set."""
    return os.environ.get("LOCAL_RANK", "0") == "0"
