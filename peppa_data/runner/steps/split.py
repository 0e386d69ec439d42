"""Names the episodes and cuts them into segments."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from peppa_data.dataset.rows import EpisodeRow, Kind, SegmentRow, Split, TokenRow
from peppa_data.records import Cut, Episode, Problem, Seconds, Story, Times
from peppa_data.runner.state import Built, State
from peppa_data.settings.split import SplitSettings
from peppa_data.stages import split as stage
from peppa_data.stages.scan import Found, identify
from peppa_data.stages.shard.write import Share

Named = tuple[str, Story, Episode]
"""A source, one of its stories, and who that is."""


def split(
    _: Path,
    episode: str,
    story: Story,
    cuts: Sequence[Cut],
    splits: dict[Kind, Split],
    clip_seconds: Seconds,
) -> stage.Rows:
    return stage.split(episode, story, cuts, splits, clip_seconds)


def run(state: State) -> None:
    split_episodes(state, name_episodes(state), state.settings.split)


def name_episodes(state: State) -> list[Named]:
    told = [
        (path, story)
        for path, stories in state.stories.items()
        if path not in state.run.failed
        for story in stories.stories
    ]
    found = [Found(p, s.index, len(state.layouts[p].stories), s.script) for p, s in told]
    named = identify(found, state.listing)
    state.run.report(named.problems, stage="scan")
    return [(*pair, episode) for pair, episode in zip(told, named.episodes, strict=True)]


def split_episodes(state: State, named: Sequence[Named], settings: SplitSettings) -> None:
    calls, rows = {}, {}
    for path, story, episode in sorted(named, key=lambda entry: entry[2].id):
        if splits := stage.segment_splits(episode, settings):
            cuts = state.layouts[path].cuts if path in state.layouts else ()
            calls[episode.id] = episode.id, story, cuts, splits, settings.clip_seconds
            rows[episode.id] = _episode_row(state, path, story, episode)
        else:
            why = "has no number" if episode.number is None else f"is number {episode.number}"
            detail = (
                f"{episode.id} {why}, which puts it in none of the ranges under `split`, "
                "so it is left out. Correct the episode list or the ranges."
            )
            state.run.report([Problem("no_split", detail)], path)

    for name, result in state.run.all(split, calls).items():
        own = result.load()
        words = (token for token in own.tokens if token.kind == "word")
        times = _times(own.tokens), _times(words), _times(own.segments)
        state.split.append(Built(rows[name], result, _shares(own), *times))


def _times(rows: Iterable[TokenRow | SegmentRow]) -> Times:
    return np.array([(row.start, row.end) for row in rows], np.float64).reshape(-1, 2)


def _shares(rows: stage.Rows) -> tuple[Share, ...]:
    groups = {segment.key: (segment.kind, segment.split) for segment in rows.segments}
    tokens = Counter(groups[token.segment] for token in rows.tokens)
    return tuple(Share(*group, tokens[group], n) for group, n in Counter(groups.values()).items())


def _episode_row(state: State, path: str, story: Story, episode: Episode) -> EpisodeRow:
    return EpisodeRow(
        episode=episode.id,
        source=path,
        number=episode.number,
        title=episode.title,
        plot=episode.plot,
        air_date=episode.air_date,
        start=story.start,
        end=story.end,
        split=stage.hashed_split(episode.id),
        subtitles=story.script or None,
        audio_track=state.media[path].audio_track if path in state.media else None,
    )
