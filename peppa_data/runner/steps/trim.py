"""Finds the cuts and stories of every source."""

from pathlib import Path

from peppa_data.corrections.cuts import correct_layout
from peppa_data.errors import PeppaError
from peppa_data.media.audio import read_audio
from peppa_data.runner.cache import Input, Result
from peppa_data.runner.state import State
from peppa_data.runner.steps.audio import decode_all, load_audio
from peppa_data.settings.trim import TrimSettings
from peppa_data.stages import trim as stage
from peppa_data.storage import sha256


def fingerprints(_: Path, sound: Result[int]) -> stage.Summary:
    return stage.summarize(load_audio(sound))


def samples(_: Path, sample: Input) -> stage.Summary:
    return stage.summarize(read_audio(sample.path))


def trim(
    _: Path,
    summaries: dict[str, Result[stage.Summary]],
    settings: TrimSettings,
    given: dict[str, Result[stage.Summary]],
) -> stage.Trimmed:
    series, known = ({key: r.load() for key, r in some.items()} for some in (summaries, given))
    return stage.trim(series, settings, known)


def run(state: State) -> None:
    given = _samples(state)
    decode_all(state)
    summaries = state.run.each(fingerprints, {path: (s,) for path, s in state.audio.items()})
    if not summaries:
        return
    trimmed = state.run.once(trim, summaries, state.settings.trim, given).load()
    overruled = set()
    for path in summaries:
        found = trimmed.layouts[path]
        state.layouts[path], problems = correct_layout(found, state.corrections(path))
        state.run.report(problems, path)
        if found.duplicates and not state.layouts[path].duplicates:
            overruled.add(path)
    state.run.report(
        p for p in trimmed.problems if not (p.reason == "duplicate" and p.source in overruled)
    )


def _samples(state: State) -> dict[str, Result[stage.Summary]]:
    paths = {"intro": state.settings.trim.intro_sample, "outro": state.settings.trim.outro_sample}
    calls = {}
    for kind, path in paths.items():
        if path and not path.is_file():
            raise PeppaError(f"trim.{kind}_sample: there is no file {path}.")
        if path:
            calls[kind] = (Input(path, sha256(path)),)
    results, errors = state.run.attempt(samples, calls)
    for kind, error in errors.items():
        raise PeppaError(f"trim.{kind}_sample: {paths[kind]}: {error}")
    return results
