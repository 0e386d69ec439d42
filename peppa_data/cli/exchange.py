"""`peppa import` and `peppa export`."""

from pathlib import Path
from typing import Any

import click

import peppa_data
from peppa_data.cli.build import build_options, make_options, next_command, output_option, summarize
from peppa_data.cli.options import PlaceType, dataset_argument
from peppa_data.cli.output import count, say
from peppa_data.storage import Place


@click.command("import")
@click.argument("annotations", type=PlaceType())
@output_option(required=True, help="The dataset's folder.")
@click.option(
    "--videos",
    type=PlaceType(),
    metavar="SOURCE",
    help="Your copies of the episodes. Without them, the dataset has text alone.",
)
@build_options
def import_annotations(
    annotations: Path, dataset: Place, videos: Place | None, **given: Any
) -> None:
    """Build a dataset from the papers' annotations.

    ANNOTATIONS is a JSON or YAML file, or a folder of them.
    """
    from peppa_data.runner import importing

    report = importing.import_annotations(annotations, dataset, videos, make_options(**given))
    status = summarize(report, dataset)
    if status != 2:
        next_command("inspect", "stats", dataset)
    raise SystemExit(status)


@click.command()
@dataset_argument
@click.option(
    "-o",
    "--output",
    "folder",
    required=True,
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the files.",
)
@click.option(
    "--format",
    "formats",
    multiple=True,
    metavar="LIST",
    help="Any of textgrid, vtt and json, with commas between.  [default: all three]",
)
def export(dataset: Place, folder: Path, formats: tuple[str, ...]) -> None:
    """Write TextGrids, subtitles with word times, and the papers' JSON."""
    from peppa_data.export.folder import FORMATS, export

    names = " ".join(formats).lower().replace(",", " ").split()
    done = export(peppa_data.open(dataset), folder, names or FORMATS)
    for name in done.left_over:
        say(f"{folder / name} is left from an earlier export, and is not of this dataset.")
    say(f"{folder}: {count(len(done.written), 'file')}")
