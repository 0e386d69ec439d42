"""Finds the sources and looks inside them."""

import errno
import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from peppa_data.corrections.cuts import is_excluded, unmatched
from peppa_data.corrections.file import CORRECTIONS, same_name
from peppa_data.dataset.manifest import MANIFEST
from peppa_data.errors import PeppaError, SourceError
from peppa_data.media.probe import Media, probe
from peppa_data.records import Problem
from peppa_data.runner.cache import Input
from peppa_data.runner.publish import WORK
from peppa_data.runner.state import State
from peppa_data.settings.tracks import TrackSettings
from peppa_data.stages.scan import scan
from peppa_data.storage import Place, Remote, objects, reading, sha256


def checksums(_: Path, path: Path, stamp: str) -> str:
    """`stamp` is only there for the key: a file is read again when it may have changed."""
    return sha256(path)


def tracks(_: Path, video: Input, settings: TrackSettings) -> Media:
    return probe(video.path, settings.audio, settings.subtitles)


def run(state: State) -> None:
    only = None if state.root == state.source else state.source.name
    scanned = scan(list(source_files(state)), state.settings.scan, only)
    if not scanned.sources:
        raise PeppaError(f"There is no video in {state.source}.")
    names = {same_name(source.path) for source in scanned.sources}
    state.run.report(
        unmatched("There is no such video under SOURCE.", name)
        for name in state.all_corrections
        if name not in names
    )
    for source in scanned.sources:
        if is_excluded(state.corrections(source.path)):
            state.run.report(
                [Problem("excluded", f"It is excluded in {CORRECTIONS}.")], source.path
            )
        else:
            state.sources[source.path] = source
    state.videos = inputs(state, {path: state.root / path for path in state.sources})
    calls = {path: (video, state.settings.tracks) for path, video in state.videos.items()}
    state.media = {path: result.load() for path, result in state.run.each(tracks, calls).items()}
    partial = [problem for problem in scanned.problems if problem.reason == "partial_subtitles"]
    state.forced_only = {problem.source for problem in partial}
    embedded = {path for path, media in state.media.items() if media.subtitles}
    state.run.report(p for p in scanned.problems if not (p in partial and p.source in embedded))


def inputs(state: State, paths: Mapping[str, Place]) -> dict[str, Input]:
    """Know files by their content, so that moving or renaming one redoes nothing."""
    known, calls = {}, {}
    for name, path in paths.items():
        try:
            if isinstance(path, Remote):  # the server keeps a checksum
                known[name] = Input(path, source_files(state)[name])
            else:
                calls[name] = path, _stamp(path)
        except OSError as error:
            state.run.fail(name, SourceError("unreadable", f"Cannot read it: {error.strerror}."))
    results = state.run.each(checksums, calls)
    return known | {name: Input(paths[name], result.digest) for name, result in results.items()}


def source_files(state: State) -> dict[str, str]:
    """The files under SOURCE, less the dataset's own, each with a stamp. They are listed once."""
    if state.files is None:
        deep, dataset = state.root == state.source, state.publisher.dataset.resolve()
        if isinstance(state.root, Remote):
            with reading():
                stamps = objects(state.root, deep)
            files = {n: str(s) for n, s in stamps.items() if deep or _is_beside(n.split("/")[:-1])}
        else:
            files = {name: _any_stamp(state.root / name) for name in _walk(state, state.root, deep)}
        root = state.root.resolve()
        own = {str(dataset / name) for name in (MANIFEST, *state.publisher.owned)}
        state.files = {
            name: files[name]
            for name in sorted(files)
            if (path := str(root / name)) not in own and not path.startswith(f"{dataset}/{WORK}/")
        }
    return state.files


def _stamp(path: Path) -> str:
    found = path.stat()
    if not stat.S_ISREG(found.st_mode):  # opening a pipe would wait for ever
        raise OSError(errno.EINVAL, "It is a pipe or a device, not a file")
    return f"{found.st_ino} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"


def _any_stamp(path: Path) -> str:
    try:
        return _stamp(path)
    except OSError as error:
        return str(error)


def _is_beside(folders: Sequence[str]) -> bool:
    """Beside a single video, only a folder such as `Subs` is worth a look."""
    return all(folder.lower().startswith("sub") for folder in folders)


def _walk(state: State, root: Path, deep: bool) -> Iterator[str]:
    def unreadable(error: OSError) -> None:
        name = _printable(os.path.relpath(error.filename, root))
        state.run.fail(name, SourceError("unreadable", f"Cannot list it: {error.strerror}."))

    seen = {state.run.cache.folder.resolve()}
    for folder, subfolders, names in os.walk(root, onerror=unreadable, followlinks=True):
        real = Path(folder).resolve()
        if real in seen:  # a link back to a folder above, or the dataset's own cache
            subfolders.clear()
            continue
        seen.add(real)
        subfolders[:] = sorted(s for s in subfolders if deep or _is_beside([s]))
        for name in names:
            path = Path(folder, name).relative_to(root).as_posix()
            if path == _printable(path):
                yield path
            elif deep:
                detail = "The file's name is not valid Unicode. Rename it."
                state.run.report([Problem("bad_name", detail)], _printable(path))


def _printable(name: str) -> str:
    return name.encode(errors="replace").decode()
