"""`peppa review`: serves the page on which a dataset is watched and corrected."""

import sys
import threading
import webbrowser
from pathlib import Path

import click

from peppa_data.cli.options import dataset_argument
from peppa_data.cli.output import say
from peppa_data.errors import PeppaError
from peppa_data.storage import Place, Remote


@click.command()
@dataset_argument
@click.option(
    "--source",
    type=click.Path(exists=True, path_type=Path),
    help="Where the videos are now, if they have moved since the build.",
)
@click.option("--port", default=0, type=click.IntRange(0, 65535), help="[default: a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def review(dataset: Place, source: Path | None, port: int, no_browser: bool) -> None:
    """Watch, hear and correct a dataset in the browser."""
    from peppa_data.inspection.review.server import HOST, listen

    if isinstance(dataset, Remote):
        raise PeppaError(
            f"Reviewing needs a folder. Copy {dataset} to one, without `work`, review that, "
            "and copy its corrections.yaml back."
        )
    server = listen(dataset, source, port)
    url = f"http://{HOST}:{server.port}/"
    say(f"Reviewing {dataset} at {url}")
    say("Press Ctrl+C to stop. Each decision is saved as you make it.")
    sys.stdout.flush()
    if not no_browser:
        # A text-mode browser does not return until it is closed.
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
    server.serve_forever()  # returns on Ctrl+C
