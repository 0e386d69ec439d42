"""Finds each annotation's video, and its place on that video's timeline."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from peppa_data.annotations.correcting import not_applied
from peppa_data.annotations.fitting import DOUBTFUL, place
from peppa_data.annotations.matching import named_videos
from peppa_data.annotations.moving import Placed, shifted
from peppa_data.annotations.reading import Annotated
from peppa_data.corrections.cuts import is_excluded
from peppa_data.corrections.file import CORRECTIONS, same_name
from peppa_data.errors import SourceError
from peppa_data.records import Problem, Seconds, Story
from peppa_data.runner.cache import Result
from peppa_data.runner.state import State
from peppa_data.runner.steps.audio import audio, load_audio
from peppa_data.settings.sync import SyncSettings

_MOST_TRIALS = 1_000
"""Fits to try where names do not say which video is which: a season against a season."""
_ROOM = 0.8
"""A video has room for an episode if it has this share of its length free; copies run 4% fast."""


def placement(_: Path, sound: Result[int], story: Story, settings: SyncSettings) -> Placed | str:
    """A refusal is a result too, or every rerun would try it again."""
    try:
        return place(load_audio(sound), story, settings)
    except SourceError as error:
        return error.detail


class Placer:
    def __init__(self, state: State, annotations: Mapping[str, Annotated]) -> None:
        self._state = state
        episodes = {name: annotated.episode for name, annotated in annotations.items()}
        excluded = [video for video, own in state.all_corrections.items() if is_excluded(own)]
        named = named_videos(episodes, [*state.sources, *excluded], state.listing)
        self._named = {name: video for name, video in named.items() if video not in excluded}
        self._stories = {n: a.story for n, a in annotations.items() if named.get(n) not in excluded}
        self._placed: dict[str, tuple[str, Placed]] = {}
        self._refusals: dict[str, str] = {}

    def run(self) -> dict[str, tuple[str, Story]]:
        """The video of each annotation that fits one, and its story there."""
        self._place_by_hand()
        self._try((name, video) for name, video in self._named.items() if name not in self._placed)
        trials = [
            (name, video)
            for name in self._stories
            if name not in self._placed and self._state.settings.sync.enabled
            for video in self._state.media
            if video != self._named.get(name) and self._has_room(video, self._stories[name])
        ]
        if len(trials) <= _MOST_TRIALS:
            self._try(trials)
        self._decode(video for video, _ in self._placed.values())
        self._report(searched=len(trials) <= _MOST_TRIALS)
        return {name: (video, self._story(name)) for name, (video, _) in self._placed.items()}

    def _place_by_hand(self) -> None:
        """An offset in the corrections takes the place of the fit, as does turning sync off."""
        state, names = self._state, {same_name(name): name for name in self._stories}
        offsets: dict[str, tuple[str, Seconds]] = {}
        if not state.settings.sync.enabled:
            offsets = {name: (video, 0.0) for name, video in self._named.items()}
        for video in state.media:
            own = [name for name, named in self._named.items() if named == video]
            own = own or (list(self._stories) if len(state.media) == 1 else [])
            for entry in state.corrections(video).offsets:
                obvious = own[0] if len(own) == 1 else None
                if name := names.get(entry.subtitles) if entry.subtitles else obvious:
                    offsets[name] = video, entry.seconds
                else:
                    why = "Set the offset's `subtitles` to the name of an annotation file."
                    state.run.report([not_applied(why)], video)
        for name, (video, seconds) in offsets.items():
            if video in state.media:
                try:
                    duration = state.media[video].duration
                    self._placed[name] = (
                        video,
                        shifted(self._stories[name], seconds, duration),
                    )
                except SourceError as error:
                    self._refusals[name] = f"{video}: {error}"

    def _try(self, trials: Iterable[tuple[str, str]]) -> None:
        state = self._state
        pairs = [(name, video) for name, video in trials if video in state.media]
        self._decode(video for _, video in pairs)
        calls = {
            (name, video): (state.audio[video], self._stories[name], state.settings.sync)
            for name, video in pairs
            if video in state.audio
        }
        results, errors = state.run.attempt(placement, calls)
        outcomes = {pair: str(error) for pair, error in errors.items()} | {
            pair: result.load() for pair, result in results.items()
        }
        fits = []
        for (name, video), outcome in outcomes.items():
            named = video == self._named.get(name)
            if isinstance(outcome, Placed):
                # Among hundreds of trials, cues may fit by chance. Word times do not.
                if named or outcome.agreement >= DOUBTFUL:
                    fits.append((name, video, outcome))
            elif named or (name, video) in errors:
                self._refusals.setdefault(name, f"It was tried with {video}. {outcome}")
        for name, video, placed in sorted(fits, key=lambda fit: -fit[2].agreement):
            if name in self._placed:
                continue
            if rival := self._rival(video, placed.story):
                self._refusals[name] = f"It fits the same part of {video} as {rival} does."
            else:
                self._placed[name] = video, placed

    def _decode(self, videos: Iterable[str]) -> None:
        """Only the videos that are tried, which may be a few of a whole collection."""
        state, media = self._state, self._state.media
        calls = {v: (state.videos[v], media[v].audio_track, media[v].duration) for v in videos}
        state.audio |= state.run.each(audio, calls)

    def _on(self, video: str) -> dict[str, Story]:
        return {name: p.story for name, (own, p) in self._placed.items() if own == video}

    def _rival(self, video: str, story: Story) -> str | None:
        middle = (story.start + story.end) / 2
        return next((n for n, s in self._on(video).items() if s.start < middle < s.end), None)

    def _has_room(self, video: str, story: Story) -> bool:
        taken = sum(other.end - other.start for other in self._on(video).values())
        return self._state.media[video].duration - taken >= _ROOM * (
            story.end - story.cues[0].start
        )

    def _story(self, name: str) -> Story:
        """An episode that has a video to itself spans all of it."""
        video, placed = self._placed[name]
        if len(self._on(video)) > 1 or self._has_room(video, placed.story):
            return placed.story
        duration = self._state.media[video].duration
        return replace(placed.story, start=0.0, end=max(duration, placed.story.end))

    def _report(self, searched: bool) -> None:
        state = self._state
        for name in self._stories:
            if name in self._placed:
                video, placed = self._placed[name]
                state.run.report(placed.problems, video)
            elif name in self._refusals:
                remedy = f"If that is its video, give the offset in {CORRECTIONS}."
                state.run.fail(name, SourceError("weak_fit", f"{self._refusals[name]} {remedy}"))
            else:
                fits = "none fits it" if searched else "there are too many to try them all"
                detail = (
                    f"No readable video is named for it, and {fits}. Put its title in the video's "
                    "name, or give the path with --episodes FILE."
                )
                state.run.fail(name, SourceError("no_video", detail))
        used = {video for video, _ in self._placed.values()}
        for video in sorted(state.media.keys() - used - state.run.failed):
            state.run.report([Problem("no_annotation", "No annotation fits it.")], video)
