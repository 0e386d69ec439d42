"""The arguments and options that several commands share."""

import os
from pathlib import Path
from typing import Any

import click

from peppa_data.storage import Remote, locate


class PlaceType(click.Path):
    """A path, or an `s3://` address."""

    def __init__(self, **kinds: bool) -> None:
        super().__init__(path_type=Path, **kinds)

    def convert(self, value: str | os.PathLike[str], *context: Any) -> Any:
        place = locate(value)
        return place if isinstance(place, Remote) else super().convert(value, *context)


dataset_argument = click.argument("dataset", type=PlaceType())
pipeline_option = click.option(
    "--pipeline",
    default="default",
    metavar="NAME|FILE",
    help="The settings: default, peppa, or a YAML file.",
)
set_option = click.option(
    "--set", "overrides", multiple=True, metavar="KEY=VALUE", help="Change one setting."
)
device_option = click.option(
    "--device",
    type=click.Choice(["auto", "cpu", "cuda"]),
    default="auto",
    help="Where the networks run.",
)
