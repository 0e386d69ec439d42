"""The commands that need no episodes of your own."""

from pathlib import Path
from typing import Any

import click

import peppa_data
from peppa_data.cli.build import build_options, make_options, next_command, output_option, summarize
from peppa_data.cli.inspect import stats
from peppa_data.cli.output import count, say
from peppa_data.synth import DEMO


@click.command()
@output_option(default="demo-dataset", show_default=True, help="The dataset's folder.")
@build_options
@click.pass_context
def demo(context: click.Context, dataset: Path, **given: Any) -> None:
    """Build a dataset from a few bundled episodes."""
    from peppa_data.runner.build import build

    given["episodes"] = given["episodes"] or DEMO / "episodes.csv"
    report = build(DEMO, dataset, make_options(**given))
    status = summarize(report, dataset)
    if status != 2:
        say("\nWhat the build found and put right")
        built = peppa_data.open(dataset)
        for source, own in built.cuts.groupby("source"):
            say(f"  {source}")
            spans = (f"{cut.kind} {cut.start:.1f}-{cut.end:.1f} s" for cut in own.itertuples())
            say(f"    cut {', '.join(spans)}")
            for problem in (p for p in report.problems if p.source == source):
                say(f"    {problem.detail}")
        deciders = built.cues.query("narrator")["decided_by"].value_counts()
        found = (f"{count(number, 'cue')} by {decider}" for decider, number in deciders.items())
        say(f"  Narration: {', '.join(found)}\n")
        context.invoke(stats, dataset=dataset, as_json=False)
    raise SystemExit(status)


@click.command()
@click.option(
    "-o",
    "--output",
    "source",
    required=True,
    metavar="SOURCE",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the series.",
)
@click.option("--episodes", required=True, type=click.IntRange(min=1), metavar="N")
@click.option("--seed", default=0, type=click.IntRange(min=0), metavar="N")
@click.option("--raw", is_flag=True, help="Double episodes, subtitles out of sync, few labels.")
@click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="[default: one a core]")
def synth(source: Path, episodes: int, seed: int, raw: bool, jobs: int | None) -> None:
    """Generate an original cartoon series with subtitles."""
    from tqdm import tqdm

    from peppa_data.runner.executor import default_jobs
    from peppa_data.synth import generate

    with tqdm(total=episodes, desc="synth", unit="episode") as bar:
        generate(source, episodes, seed, raw=raw, jobs=jobs or default_jobs(), progress=bar.update)
    say(f"{source}: {count(episodes, 'episode')}")
    next_command("build", source, "-o", f"{source}-dataset", "--episodes", source / "episodes.csv")
