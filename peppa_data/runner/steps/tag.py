"""Finds the narrator's cues across the series."""

from pathlib import Path

from peppa_data.corrections.cues import explain_miss, flag_parts
from peppa_data.corrections.cuts import unmatched
from peppa_data.records import Stories
from peppa_data.runner.cache import Result
from peppa_data.runner.state import State
from peppa_data.runner.steps.audio import load_audio
from peppa_data.runner.steps.sync import keep
from peppa_data.settings.tag import TagSettings
from peppa_data.stages import tag as stage


def voices(_: Path, sound: Result[int], stories: Stories) -> stage.Voices:
    return stage.summarize(load_audio(sound), stories)


def tag(
    _: Path,
    series: dict[str, tuple[Stories, Result[stage.Voices]]],
    settings: TagSettings,
    known: dict[str, dict[str, bool]],
) -> stage.Tagged:
    return stage.tag({path: (s, v.load()) for path, (s, v) in series.items()}, settings, known)


def run(state: State) -> None:
    calls = {path: (state.audio[path], stories) for path, stories in state.stories.items()}
    series = {p: (state.stories[p], found) for p, found in state.run.each(voices, calls).items()}
    if not series:
        return
    known = {
        path: {
            f"{script}#{entry.place}": entry.narrator
            for script, index in _matches(state, path)
            if (entry := state.corrections(path).cues[index]).narrator is not None
        }
        for path in series
    }
    tagged = state.run.once(tag, series, state.settings.tag, known).load()
    state.run.report(tagged.problems)
    if tagged.proposal:
        state.notes.append(tagged.proposal)
    for path in series:
        stories = tagged.stories[path]
        matched = {index for _, index in _matches(state, path)}
        for index, entry in enumerate(state.corrections(path).cues):
            if index in matched:
                continue
            if flagged := flag_parts(stories, entry):
                stories = flagged
            else:
                state.run.report([unmatched(explain_miss(stories, entry))], path)
        keep(state, path, stories)


def _matches(state: State, path: str) -> list[tuple[str, int]]:
    """Each script in use, with each of the source's cue corrections that names a whole subtitle."""
    used = dict.fromkeys(story.script for story in state.stories[path].stories)
    return [(name, index) for name in used for index in state.scripts[path][name].matched]
