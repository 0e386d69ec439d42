"""Gives each story its subtitles, on the source's timeline."""

from dataclasses import replace
from pathlib import Path

from peppa_data.corrections.cuts import unmatched
from peppa_data.corrections.file import same_name
from peppa_data.records import Script, Seconds, Stories
from peppa_data.runner.cache import Result
from peppa_data.runner.state import State
from peppa_data.runner.steps.audio import load_audio
from peppa_data.runner.steps.normalize import own_scripts
from peppa_data.settings.sync import SyncSettings
from peppa_data.stages import sync as stage
from peppa_data.stages.trim import Layout


def sync(
    _: Path,
    sound: Result[int],
    layout: Layout,
    scripts: list[Script],
    candidates: list[Script],
    settings: SyncSettings,
    offsets: dict[str, Seconds],
) -> Stories:
    return stage.sync(load_audio(sound), layout, scripts, candidates, settings, offsets)


def run(state: State) -> None:
    calls = {}
    for path, scripts in state.scripts.items():
        own = own_scripts(state, path)
        calls[path] = (
            state.audio[path],
            state.layouts[path],
            [read.script for name, read in scripts.items() if name in own],
            [read.script for name, read in scripts.items() if name not in own],
            state.settings.sync,
            _offsets(state, path),
        )
    for path, result in state.run.each(sync, calls).items():
        keep(state, path, result.load())
        stories, layout = state.stories[path].stories, state.layouts[path]
        for name in dict.fromkeys(story.script for story in stories):
            state.run.report(state.scripts[path][name].problems, path, stage="normalize")
        if len(stories) < len(layout.stories) - len(layout.duplicates):
            state.run.partial.add(path)
    # By name alone, `scan` could not tell that these belong to a file's second episode.
    taken = {story.script for own in state.stories.values() for story in own.stories}
    state.run.problems[:] = [
        p for p in state.run.problems if p.reason != "unpaired_subtitles" or p.source not in taken
    ]


def keep(state: State, path: str, stories: Stories) -> None:
    """Report a stage's problems and pass its stories on."""
    state.run.report(stories.problems, path)
    state.stories[path] = replace(stories, problems=())


def _offsets(state: State, path: str) -> dict[str, Seconds]:
    names = {same_name(name): name for name in state.scripts[path]}
    own = [name for name in own_scripts(state, path) if name in state.scripts[path]]
    obvious = own[0] if own else next(iter(names.values())) if len(names) == 1 else None
    offsets = {}
    for entry in state.corrections(path).offsets:
        if name := names.get(entry.subtitles) if entry.subtitles else obvious:
            offsets[name] = entry.seconds
        else:
            why = f"Set the offset's `subtitles` to one of: {', '.join(names)}."
            state.run.report([unmatched(why)], path)
    return offsets
