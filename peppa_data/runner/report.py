"""How a run went, and the note of it that spares the next run if nothing has changed."""

from contextlib import suppress
from dataclasses import dataclass, replace

import msgspec

from peppa_data.dataset.rows import ProblemRow
from peppa_data.records import Seconds
from peppa_data.runner.cache import fingerprint
from peppa_data.runner.state import State
from peppa_data.runner.steps.scan import source_files
from peppa_data.runner.versions import package_version
from peppa_data.storage import stamp

_NOTE = "last-run"


@dataclass(frozen=True, slots=True)
class Report:
    """How a run went."""

    episodes: int
    seconds: Seconds
    tokens: int
    problems: tuple[ProblemRow, ...]
    failed: tuple[str, ...]
    """The sources that are missing from the dataset, in whole or part, through a fault."""
    notes: tuple[str, ...]
    done: dict[str, int]
    """How many times each step ran. What the cache already had is not counted."""


def report(state: State) -> Report:
    return Report(
        episodes=len(state.episodes),
        seconds=sum(built.row.end - built.row.start for built in state.episodes),
        tokens=sum(len(built.tokens) for built in state.episodes),
        problems=tuple(state.run.problems),
        failed=tuple(sorted(state.run.failed | state.run.partial)),
        notes=tuple(state.notes),
        done=state.run.done,
    )


class LastRun:
    """Going through the cache would find the same, but reads every token several times over."""

    def __init__(self, state: State, stages: list[str]) -> None:
        self._publisher = state.publisher
        trim = state.settings.trim
        self._inputs = fingerprint(
            (package_version(), stages, state.settings.model_dump(mode="json")),
            (str(state.source.resolve()), source_files(state), state.run.problems),
            [path and stamp(path) for path in (trim.intro_sample, trim.outro_sample)],
            (state.listing, state.all_corrections, state.aligner, state.extractors),
        )

    def recall(self) -> Report | None:
        with suppress(FileNotFoundError, msgspec.MsgspecError):
            data = self._publisher.read_note(_NOTE)
            key, last = msgspec.msgpack.decode(data, type=tuple[str, Report])
            if key == self._key() and self._publisher.is_whole():
                return last
        return None

    def remember(self, last: Report) -> None:
        data = msgspec.msgpack.encode((self._key(), replace(last, done={})))
        self._publisher.write_note(_NOTE, data)

    def _key(self) -> str:
        return fingerprint(self._inputs, self._publisher.previous)
