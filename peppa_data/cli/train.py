"""`peppa train`, `peppa evaluate` and `peppa compare`."""

from pathlib import Path

import click

from peppa_data.cli.build import next_command
from peppa_data.cli.options import PlaceType, dataset_argument, device_option, set_option
from peppa_data.cli.output import say, say_table
from peppa_data.storage import Place
from peppa_data.train.models import MODELS

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("model", type=click.Choice(list(MODELS)))
@dataset_argument
@click.option(
    "-o", "--output", "run", type=_FOLDER, required=True, metavar="RUN", help="The run's folder."
)
@click.option(
    "--preset",
    default="small",
    show_default=True,
    metavar="NAME|FILE",
    help="The settings: small, paper, one of the paper's variants, or a YAML file.",
)
@click.option("--seed", type=click.IntRange(min=0), metavar="N", help="[default: 0]")
@click.option(
    "--devices",
    type=click.IntRange(min=1),
    metavar="N",
    help="GPUs or CPU processes.  [default: 1]",
)
@set_option
@device_option
def train(
    model: str,
    dataset: Place,
    run: Path,
    preset: str,
    seed: int | None,
    devices: int | None,
    overrides: tuple[str, ...],
    device: str,
) -> None:
    """Train a model on a dataset.

    The same command resumes a run that was stopped.
    """
    from peppa_data.train import commands
    from peppa_data.train.run import TRAINING

    given = {"seed": seed, "trainer.devices": devices}
    overrides += tuple(f"{key}={value}" for key, value in given.items() if value is not None)
    trained = commands.train(model, dataset, run, preset, overrides, device)
    if commands.is_first_rank():
        summary = trained.read(TRAINING) if trained.finished else {}
        if summary.get("scores") == {}:
            say(f"{run}: too little validation data to choose by, so the last step is kept.")
        elif summary.get("scores"):
            say(
                f"{run}: best validation {summary['score']} {summary['best_score']:.3f}, "
                f"at step {summary['best_step']:,} of {summary['steps']:,}"
            )
        next_command("evaluate", run)


@click.command()
@click.argument("run", type=_FOLDER)
@click.option("--dataset", type=PlaceType(), help="Where the dataset is, if it has moved.")
@click.option("--scramble", is_flag=True, help="Grounding: also score with frames in random order.")
@set_option
@device_option
def evaluate(
    run: Path, dataset: Place | None, scramble: bool, overrides: tuple[str, ...], device: str
) -> None:
    """Score a run, and write RUN/metrics.json."""
    from peppa_data.train import commands
    from peppa_data.train.run import METRICS

    overrides += ("evaluation.scramble=true",) if scramble else ()
    metrics = commands.evaluate(run, overrides, device, dataset)
    say_table((name, f"{value:.3f}") for name, value in metrics.items() if isinstance(value, float))
    for note in metrics.get("notes", ()):
        say(note)
    if not metrics["finished"]:
        say(f"{run} has not finished training. These are the scores of its best weights so far.")
    say(f"All scores are in {run / METRICS}.")
    next_command("compare", run)


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, type=_FOLDER)
@click.option(
    "-o",
    "--output",
    type=_FOLDER,
    default="comparison",
    show_default=True,
    help="The folder for the report and its figures.",
)
def compare(runs: tuple[Path, ...], output: Path) -> None:
    """Pool evaluated runs over their seeds, and make the papers' tables and figures."""
    from peppa_data.train import commands

    say(commands.compare(runs, output))
    say(f"\nWritten to {output / commands.REPORT}.")
