"""Put a series into a folder without harming what else is there."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from peppa_data.errors import PeppaError
from peppa_data.storage import sha256

LEDGER = ".synth.json"
"""The SHA-256 of each file that the last run wrote, by its path in the folder."""


def check(folder: Path, names: Iterable[str]) -> list[Path]:
    """Return the last run's files; refuse if replacing them with `names` would lose anything."""
    if folder.is_file():
        raise PeppaError(f"{folder} is a file. Name a folder for the series.")
    ledger = folder / LEDGER
    try:
        written = msgspec.json.decode(
            ledger.read_bytes() if ledger.exists() else b"{}", type=dict[str, str]
        )
    except msgspec.DecodeError as error:
        raise PeppaError(f"{ledger} is damaged. Choose an empty folder.") from error
    present = [name for name in sorted({*names, *written}) if (folder / name).exists()]
    for name in present:
        path = folder / name
        inside = path.resolve().is_relative_to(folder.resolve())
        if not (inside and path.is_file() and written.get(name) == sha256(path)):
            raise PeppaError(
                f"{path} is in the way: peppa synth did not write it, or it has been changed "
                "since. Move it, or choose another folder."
            )
    return [folder / name for name in present]


@contextmanager
def staged(folder: Path, names: list[str]) -> Iterator[dict[str, Path]]:
    """Give a temporary path for each name; once all are written they replace the last run's."""
    for parent in {(folder / name).parent for name in names}:
        parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".synth-", dir=folder) as temporary:
        # No extensions, so that a build takes nothing that a killed run leaves for an episode.
        paths = {name: Path(temporary, str(index)) for index, name in enumerate(names)}
        yield paths
        ledger = Path(temporary, LEDGER)
        ledger.write_bytes(msgspec.json.encode({name: sha256(paths[name]) for name in names}))
        for path in check(folder, names):
            path.unlink()
        ledger.replace(folder / LEDGER)
        for name, path in paths.items():
            path.replace(folder / name)
