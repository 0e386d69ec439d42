"""`peppa build`, and a command for each stage."""

import shlex
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from peppa_data.cli.options import PlaceType, device_option, pipeline_option, set_option
from peppa_data.cli.output import count, say
from peppa_data.storage import Place, Remote

if TYPE_CHECKING:
    from peppa_data.runner.driver import Options, Report

_STAGES = {
    "scan": "Pair videos with their subtitles.",
    "trim": "Find intros and outros, and split double episodes.",
    "normalize": "Turn subtitles into speakers, words and sounds.",
    "sync": "Correct the subtitles' offset, drift and breaks.",
    "align": "Find the time of each word.",
    "tag": "Find the narrator's cues.",
    "split": "Cut dialog and narration into segments and clips.",
    "frames": "Extract each token's frames.",
    "features": "Compute each token's image and audio features.",
    "shard": "Write the shards.",
    "pairs": "Mine minimal pairs from the narration.",
}


def output_option(**details: Any) -> Callable[[Any], Any]:
    folder = PlaceType(file_okay=False)
    return click.option("-o", "--output", "dataset", type=folder, metavar="DATASET", **details)


def build_options(command: Any) -> Any:
    """The options that `make_options` takes."""
    options = [
        pipeline_option,
        click.option(
            "--features",
            metavar="LIST|none",
            help="Any of resnet50, vggish, mfcc, vgg19 and timm's models, with commas between.  "
            "[default: resnet50,vggish,mfcc]",
        ),
        click.option(
            "--episodes",
            type=PlaceType(dir_okay=False),
            help="A CSV of episode numbers, titles, plots and air dates.",
        ),
        set_option,
        click.option(
            "--jobs",
            type=click.IntRange(min=1),
            metavar="N",
            help="Worker processes.  [default: one a core]",
        ),
        device_option,
        click.option(
            "--executor",
            type=click.Choice(["local", "ray"]),
            default="local",
            help="Where the work runs. Set RAY_ADDRESS to name a Ray cluster.",
        ),
        click.option(
            "--timeout",
            type=click.FloatRange(min=2),
            default=60,
            show_default=True,
            metavar="SECONDS",
            help="Give up on a file once work on it has stood still for this long.",
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def make_options(
    pipeline: str, features: str | None, overrides: tuple[str, ...], **rest: Any
) -> "Options":
    import json

    from peppa_data.runner.driver import Options
    from peppa_data.settings.pipeline import load_pipeline

    if features is not None:
        overrides += (f"features.names={json.dumps(features)}",)
    return Options(load_pipeline(pipeline, overrides), progress=True, **rest)


def summarize(report: "Report", dataset: Place) -> int:
    """Print the closing summary and give the exit status."""
    say()
    for problem in report.problems:
        lost = problem.source in report.failed and problem.reason != "resynced"
        if lost or problem.reason == "unmatched_correction":
            say(f"{problem.source}: {problem.detail}")
    for note in report.notes:
        say(note)
    say(
        f"{dataset}: {count(report.episodes, 'episode')}, {report.seconds / 3600:.2f} hours, "
        f"{count(report.tokens, 'token')}, {count(len(report.problems), 'problem')}"
        + (f"; {count(len(report.failed), 'file')} failed" if report.failed else "")
    )
    for reason, number in Counter(problem.reason for problem in report.problems).most_common():
        say(f"  {number:>5} {reason}")
    return 2 if not report.episodes else 1 if report.failed else 0


def next_command(*words: object) -> None:
    say(f"Next: peppa {shlex.join(map(str, words))}")


def _command(name: str, until: str, summary: str) -> click.Command:
    @click.command(name, help=summary)
    @click.argument("source", type=PlaceType())
    @output_option(required=True, help="The dataset's folder.")
    @build_options
    def command(source: Place, dataset: Place, **given: Any) -> None:
        from peppa_data.runner.build import build

        status = summarize(build(source, dataset, make_options(**given), until), dataset)
        if status != 2 and until in ("shard", "pairs"):
            next_command(
                *(["inspect", "stats"] if isinstance(dataset, Remote) else ["review"]), dataset
            )
        elif status != 2:
            next_command("build", source, "-o", dataset, *_repeated(given))
        raise SystemExit(status)

    return command


def _repeated(given: dict[str, Any]) -> list[object]:
    """The options that the next command needs again, or it would build something else."""
    pairs = [
        (f"--{name}", given[name]) for name in ("pipeline", "features", "episodes", "executor")
    ]
    pairs += [("--set", override) for override in given["overrides"]]
    return [word for pair in pairs if pair[1] not in (None, "default", "local") for word in pair]


build = _command(
    "build", "pairs", "Build a dataset from a folder or a file.\n\nA rerun does only what changed."
)
STAGE_COMMANDS = [
    _command(name, name, f"{summary}\n\nRuns whatever is missing up to this stage.")
    for name, summary in _STAGES.items()
]
