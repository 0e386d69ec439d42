"""Reads every subtitle file and track that a source might use."""

import errno
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from peppa_data.corrections.cues import Corrected, correct_script
from peppa_data.corrections.file import CueCorrection
from peppa_data.errors import SourceError
from peppa_data.records import Problem
from peppa_data.runner.cache import Input, Result
from peppa_data.runner.state import State
from peppa_data.settings.normalize import NormalizeSettings
from peppa_data.storage import Place, Remote
from peppa_data.text.subtitles import MAX_BYTES, read_subtitles


def normalize(
    _: Path,
    file: Input | bytes,
    name: str,
    fps: float | None,
    settings: NormalizeSettings,
    corrections: Sequence[CueCorrection],
) -> Corrected:
    data = file if isinstance(file, bytes) else subtitle_bytes(file.path)
    return correct_script(read_subtitles(data, name, fps), name, settings, corrections)


def subtitle_bytes(path: Place) -> bytes:
    """Enough of a file to read it, or to see that it is past the limit."""
    if isinstance(path, Path) and path.is_fifo():  # opening it would wait for ever
        raise OSError(errno.EINVAL, "It is a pipe, not a file", str(path))
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def own_scripts(state: State, path: str) -> tuple[str, ...]:
    """The names of the subtitles that are meant for a whole source, best first."""
    track = state.media[path].subtitle_track
    files = state.sources[path].subtitles if state.settings.tracks.subtitles is None else ()
    if track is None:
        return files
    forced_only = path in state.forced_only
    return (f"track {track}", *files) if forced_only else (*files, f"track {track}")


def run(state: State) -> None:
    @cache
    def file(name: str) -> Input:
        if isinstance(state.root, Remote) and state.files:
            return Input(state.root / name, state.files[name])
        try:
            digest = hashlib.sha256(subtitle_bytes(state.root / name)).hexdigest()
        except OSError:
            digest = ""  # the step meets the same error, and reports it
        return Input(state.root / name, digest)

    names = {
        path: (*own_scripts(state, path), *state.sources[path].candidates)
        for path, layout in state.layouts.items()
        if len(layout.duplicates) < len(layout.stories)
    }
    calls = {}
    for path in names:
        media, cues = state.media[path], state.corrections(path).cues
        for name in names[path]:
            data = media.subtitles if name == f"track {media.subtitle_track}" else file(name)
            calls[path, name] = data, name, media.fps, state.settings.normalize, cues
    results, errors = state.run.attempt(normalize, calls)

    loaded: dict[Place, Corrected] = {}

    def load(result: Result[Corrected]) -> Corrected:
        if result.path not in loaded:  # many DVD titles share their candidates
            loaded[result.path] = result.load()
        return loaded[result.path]

    refused: dict[tuple[str, str], Problem] = {}
    for path in names:
        scripts = {n: load(results[path, n]) for n in names[path] if (path, n) in results}
        faults = {n: errors[path, n] for n in names[path] if (path, n) in errors}
        own = [name for name in own_scripts(state, path) if name in faults]
        if scripts:
            state.scripts[path] = scripts
        else:
            state.run.fail(path, faults.pop(own[0]) if own else _no_subtitles(state, path))
        for name, fault in faults.items():
            source = path if name in own else name
            refused[source, name] = Problem(fault.reason, fault.detail, source)
    state.run.report(refused.values())


def _no_subtitles(state: State, path: str) -> SourceError:
    remedy = f"Save English subtitles beside it as {Path(path).stem}.srt."
    if state.media[path].bitmap_subtitles:
        return SourceError("bitmap_subtitles", f"Its subtitles are bitmaps, not text. {remedy}")
    return SourceError("no_subtitles", f"No subtitles were found for it. {remedy}")
