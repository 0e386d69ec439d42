"""Finds the video that each annotation is for, by names alone."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from peppa_data.records import Episode
from peppa_data.stages.scan import Found, Listing, identify
from peppa_data.stages.scan.listing import Row
from peppa_data.stages.scan.names import read_path


def listed(episode: Episode, listing: Listing | None) -> Row | None:
    """An episode's row: by title first, as in the authors' code, since lists number differently."""
    if listing is None:
        return None
    titled, numbered = listing.titled(episode.title or ""), listing.numbered(episode.number)
    if len(titled) == 1:
        return titled[0]
    return numbered if not titled or numbered in titled else None


def completed(episode: Episode, listing: Listing | None) -> Episode:
    """The episode list fills in what the annotation lacks."""
    if (row := listed(episode, listing)) is None:
        return episode
    title, plot = episode.title or row.title, episode.plot or row.plot
    return replace(episode, title=title, plot=plot, air_date=row.air_date)


def named_videos(
    episodes: Mapping[str, Episode], videos: Iterable[str], listing: Listing | None
) -> dict[str, str]:
    """Match by the listed path or the file's own name, then by title, then by episode code."""
    names, rows = list(episodes), []
    for index, (name, episode) in enumerate(episodes.items()):
        row = listed(episode, listing) or Row(0)
        code = row.code or next(iter(read_path(episode.id).codes), None)
        rows.append(Row(index, index, episode.title, row.path or name, code=code))
    found = []
    for video in videos:
        count = max(1, len(read_path(video).episodes))
        found += [Found(video, index, count, "") for index in range(count)]
    identified = identify(found, Listing("", tuple(rows))).episodes
    return {
        names[episode.number]: story.source
        for story, episode in zip(found, identified, strict=True)
        if episode.number is not None
    }
