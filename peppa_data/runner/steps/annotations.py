"""Reads annotation files."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from peppa_data.annotations.matching import completed
from peppa_data.annotations.reading import MAX_BYTES, SUFFIXES, Annotated, read_annotation
from peppa_data.corrections.cuts import is_excluded
from peppa_data.corrections.file import CORRECTIONS
from peppa_data.dataset.manifest import MANIFEST
from peppa_data.errors import PeppaError, SourceError
from peppa_data.records import Problem
from peppa_data.runner.cache import Input
from peppa_data.runner.state import State
from peppa_data.runner.steps.scan import inputs
from peppa_data.settings.normalize import NormalizeSettings
from peppa_data.storage import Place


def annotations(_: Path, file: Input, name: str, settings: NormalizeSettings) -> Annotated:
    with file.path.open("rb") as opened:
        return read_annotation(opened.read(MAX_BYTES + 1), name, settings)


def find_files(path: Path, dataset: Place) -> dict[str, Path]:
    """The annotation files by name. Datasets and hidden files inside a folder are passed over."""
    if not path.exists():
        raise PeppaError(f"There is no file or folder {path}.")
    if not path.is_dir():
        return {_name(Path(path.name)): path.absolute()}

    def unreadable(error: OSError) -> None:
        raise PeppaError(f"Cannot list {error.filename}: {error.strerror}.")

    files = {}
    for folder, subfolders, names in os.walk(path, onerror=unreadable):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        if Path(folder) != path and (
            MANIFEST in names or Path(folder).resolve() == dataset.resolve()
        ):
            subfolders.clear()
            continue
        for name in set(names) - {MANIFEST, CORRECTIONS}:
            file = Path(folder, name)
            if file.suffix.lower() in SUFFIXES and not name.startswith("."):
                files[_name(file.relative_to(path))] = file.absolute()
    if not files:
        raise PeppaError(f"There is no JSON or YAML file in {path}.")
    return dict(sorted(files.items()))


def _name(path: Path) -> str:
    return path.as_posix().encode(errors="replace").decode()


def read_all(state: State, files: Mapping[str, Path]) -> dict[str, Annotated]:
    """Each file that can be used, with each episode once."""
    wanted = {}
    for name, path in files.items():
        if is_excluded(state.corrections(name)):
            state.run.report([Problem("excluded", f"It is excluded in {CORRECTIONS}.")], name)
        else:
            wanted[name] = path
    calls = {n: (file, n, state.settings.normalize) for n, file in inputs(state, wanted).items()}
    read: dict[str, Annotated] = {}
    owners: dict[str | int | None, Annotated] = {}
    for name, result in state.run.each(annotations, calls).items():
        own = result.load()
        episode = own.episode
        if (first := owners.get(episode.id) or owners.get(episode.number)) is None:
            owners[episode.id] = owners[episode.number] = own
            read[name] = replace(own, episode=completed(episode, state.listing))
            state.run.report(own.problems, name)
        elif (first.episode, first.story.cues) == (episode, own.story.cues):
            detail = f"It says the same as {first.story.script}, which is used."
            state.run.report([Problem("duplicate", detail)], name)
        else:
            detail = (
                f"It differs from {first.story.script}, which is episode {first.episode.number} "
                "too and is used. Remove one of them, or give it another `id`."
            )
            state.run.fail(name, SourceError("same_episode", detail))
    return read
