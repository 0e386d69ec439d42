"""Writes the tables that are known after a stage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from peppa_data.dataset.manifest import File
from peppa_data.dataset.rows import CutRow
from peppa_data.records import Cue, Span, Stories, Story
from peppa_data.runner.cache import Result
from peppa_data.runner.state import State
from peppa_data.runner.steps.normalize import own_scripts
from peppa_data.runner.steps.split import name_episodes, split_episodes
from peppa_data.settings.split import SplitSettings
from peppa_data.stages.shard.write import Written
from peppa_data.stages.split import Rows
from peppa_data.stages.trim import Layout
from peppa_data.storage import sha256

_FIRST_KNOWN = {
    "scan": ("episodes", "problems"),
    "trim": ("cuts",),
    "normalize": ("cues", "tokens"),
    "import": ("episodes", "problems", "cuts", "cues", "tokens"),
    "split": ("segments", "clips"),
    "pairs": ("pairs",),
    "shard": ("samples",),
}


@dataclass(frozen=True, slots=True)
class Table:
    file: File
    rows: int


def tables(
    folder: Path,
    names: Sequence[str],
    given: dict[str, Sequence[object]],
    episodes: Sequence[Result[Rows]],
    shards: Sequence[Result[Written]],
) -> dict[str, Table]:
    from peppa_data.dataset.tables import write_table  # only a worker needs pyarrow

    loaded = [episode.load() for episode in episodes]
    given = given | {"samples": [row for shard in shards for row in shard.load().samples]}
    written = {}
    for name in names:
        rows = given[name] if name in given else [r for own in loaded for r in getattr(own, name)]
        path = folder / f"{name}.parquet"
        write_table(path, name, rows)
        file = File(f"tables/{path.name}", path.stat().st_size, sha256(path))
        written[name] = Table(file, len(rows))
    return written


def write_tables(state: State, stages: Sequence[str]) -> dict[str, Table]:
    names = list(dict.fromkeys(name for stage in stages for name in _FIRST_KNOWN.get(stage, ())))
    used = {built.row.source for built in state.episodes}
    given = {
        "episodes": [built.row for built in state.episodes],
        "cuts": [
            CutRow(path, cut.kind, cut.start, cut.end)
            for path, layout in state.layouts.items()
            if path in used
            for cut in layout.cuts
        ],
        "pairs": state.pairs.load() if state.pairs else (),
        "problems": state.run.problems,
    }
    call = names, given, [built.rows for built in state.episodes], state.shards
    [result] = state.publisher.stage(
        state.run, tables, {"": call}, lambda written: [table.file for table in written.values()]
    )
    return result.load()


def sketch_episodes(state: State, stages: Sequence[str]) -> None:
    """Fill in what the stages before `split` leave open, so that their tables can be written."""
    if "trim" not in stages:
        state.layouts = {
            path: Layout(media.duration, (), (Span(0.0, media.duration),))
            for path, media in state.media.items()
        }
    if "sync" not in stages:
        state.stories = {path: _unsynced(state, path) for path in state.layouts}
    if "align" not in stages:
        state.stories = {
            path: Stories(tuple(replace(s, cues=tuple(map(_spread, s.cues))) for s in own.stories))
            for path, own in state.stories.items()
        }
    split_episodes(state, name_episodes(state), SplitSettings())


def _unsynced(state: State, path: str) -> Stories:
    """The stories with their likeliest subtitles, on the subtitles' own clock."""
    layout, read = state.layouts[path], state.scripts.get(path)
    name = next((name for name in own_scripts(state, path) if not read or name in read), "")
    cues = read[name].script.cues if read and name else ()
    if read and name:
        state.run.report(read[name].problems, path, stage="normalize")
    stories = []
    for index, span in enumerate(layout.stories):
        end = span.end if span.end < layout.duration else float("inf")
        inside = tuple(cue for cue in cues if span.start <= (cue.start + cue.end) / 2 < end)
        if index not in layout.duplicates:
            stories.append(Story(span.start, span.end, name, inside, index))
    return Stories(tuple(stories))


def _spread(cue: Cue) -> Cue:
    """Estimate token times by sharing out the cue's."""
    each = (cue.end - cue.start) / max(1, len(cue.tokens))
    tokens = (
        replace(token, start=cue.start + n * each, end=cue.start + (n + 1) * each)
        for n, token in enumerate(cue.tokens)
    )
    return replace(cue, tokens=tuple(tokens))
