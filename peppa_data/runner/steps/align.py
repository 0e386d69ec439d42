"""Times every token."""

from pathlib import Path

from peppa_data.records import Stories
from peppa_data.runner.cache import Result
from peppa_data.runner.state import State
from peppa_data.runner.steps.audio import load_audio
from peppa_data.runner.steps.sync import keep
from peppa_data.settings.align import AlignSettings
from peppa_data.stages import align as stage


def align(
    _: Path,
    batch: list[tuple[Result[int], Stories]],
    settings: AlignSettings,
    prepared: stage.Prepared,
) -> list[Stories]:
    recordings = [(load_audio(sound), stories) for sound, stories in batch]
    return stage.align(recordings, settings, prepared)


def run(state: State) -> None:
    assert state.aligner is not None
    paths, size = list(state.stories), state.aligner.batch
    calls = {
        batch: (
            [(state.audio[path], state.stories[path]) for path in batch],
            state.settings.align,
            state.aligner,
        )
        for batch in (tuple(paths[first : first + size]) for first in range(0, len(paths), size))
    }

    def pass_on(batch: tuple[str, ...], result: Result[list[Stories]]) -> None:
        for path, stories in zip(batch, result.load(), strict=True):
            state.on_aligned(path, stories)

    results, errors = state.run.attempt(align, calls, then=pass_on)
    for batch, result in results.items():
        for path, stories in zip(batch, result.load(), strict=True):
            keep(state, path, stories)
    for batch, error in errors.items():
        for path in batch:
            state.run.fail(path, error)
