"""Mines minimal pairs from the narration of the whole series."""

from pathlib import Path

from peppa_data.dataset.rows import PairRow
from peppa_data.runner.cache import Result
from peppa_data.runner.state import State
from peppa_data.settings.pairs import PairSettings
from peppa_data.stages import pairs as stage
from peppa_data.stages.split import Rows


def pairs(_: Path, episodes: list[Result[Rows]], settings: PairSettings) -> tuple[PairRow, ...]:
    loaded = (episode.load() for episode in episodes)
    lines = [line for rows in loaded for line in stage.narration_lines(rows.tokens, rows.segments)]
    return stage.mine(lines, settings)


def start(state: State) -> None:
    state.run.start(pairs, {"": _call(state)})


def run(state: State) -> None:
    state.pairs = state.run.once(pairs, *_call(state))


def _call(state: State) -> tuple[list[Result[Rows]], PairSettings]:
    return [built.rows for built in state.episodes], state.settings.pairs
