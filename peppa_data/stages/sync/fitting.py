"""Fit one script to the sound, and say how far the words bear it out."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from peppa_data.records import Audio, Cue, Seconds, Span
from peppa_data.settings.sync import SyncSettings
from peppa_data.stages.sync.hearing import STEP, Ear
from peppa_data.stages.sync.search import Clue, Values, best_path, listen, subtitles
from peppa_data.stages.sync.timing import FREE_RATE_COST, RATE_COST, RATES, Timing, gaps, refine

STRONG = 5.0
"""Nats beyond what trying every shift explains. Chance gets this far once in 150 files at most."""

# Right subtitles of 15 s stayed above this with the music 10 dB over the speech.
_AGAINST = -3.0
_SHORTEST: Seconds = 10.0  # Less sound has too few wrong places to compare the right one with.
_MOST_DRIFT = 0.05
_ROUGH_RATES = {rate / 100: FREE_RATE_COST for rate in (95, 97, 98, 99, 101, 102, 103, 105)} | {
    rate: RATE_COST * (rate != 1) for rate in RATES
}
_NEAR: Seconds = 20.0
_SAMPLE = 8


@dataclass(frozen=True, slots=True)
class Witness:
    """What one subtitle's words say of a fit."""

    start: Seconds
    """On the script's clock."""
    words: int
    evidence: float
    spoken: Span | None
    """Where its words were heard."""


@dataclass(frozen=True, slots=True)
class Fit:
    """How a script lies on the sound."""

    strong: bool
    """The words confirm it. A weak fit moves nothing."""
    timing: Timing = field(default_factory=Timing)
    witnesses: tuple[Witness, ...] = ()
    hint: float = -np.inf
    """If it is weak, the evidence for the best shift: enough may show the script to be right."""

    def move(self, time: Seconds) -> Seconds:
        """From the script's clock to the sound's."""
        return self.timing.move(time)

    def refuted_by(self, witnesses: Sequence[Witness]) -> bool:
        """Whether these subtitles are enough to say that their words are not spoken."""
        enough = len(witnesses) >= 4 and sum(witness.words for witness in witnesses) >= 25
        evidence = sum(witness.evidence for witness in witnesses)
        if evidence < -1.2 * len(witnesses):  # Nearly every one was missed.
            return enough and self.hint < STRONG / 4
        # The worse the best of all shifts fits, the less the subtitles' own times need to show.
        surplus = 0 if self.strong else _AGAINST - self.hint
        return enough and evidence < _AGAINST / 2 + surplus and self.hint < _AGAINST


@dataclass(frozen=True)
class _Rough:
    rate: float
    starts: list[Seconds]
    """Of each clue, on the sound's clock."""
    total: float
    """The evidence, less what guessing explains."""
    within: float
    """The same without the clues that land outside the window, as when a video is cut short."""


def fit(audio: Audio, cues: Sequence[Cue], settings: SyncSettings) -> Fit:
    """Find the offset, the drift and the breaks that put the cues on their words."""
    ear = Ear(audio)
    return Search(ear, Span(0.0, ear.duration), 0.0, settings.max_offset).fit(cues)


@dataclass(frozen=True)
class Search:
    """Where a script may lie."""

    ear: Ear
    window: Span
    origin: Seconds
    """Where its clock would start if it were in sync."""
    reach: Seconds

    def fit(self, cues: Sequence[Cue]) -> Fit:
        parts = subtitles(cues)
        if not parts:
            return Fit(False, Timing(offsets=(self.origin,)))
        if self.reach > 2 * _NEAR and self.window.end - self.window.start > 6 * _NEAR:
            # Most files are nearly in sync, and listening nearby takes a fraction of the time.
            near = Search(self.ear, self.window, self.origin, _NEAR)
            if near.promise(cues) > STRONG and _heard_throughout(found := near.fit(cues)):
                return found
        clues = [self._listen(some) for some in parts]
        rough = self._rough(clues)
        if rough.within < STRONG:
            timing = Timing(offsets=(self.origin,))
            hint = rough.total if self.ear.duration > _SHORTEST else STRONG
            return Fit(False, timing, self._witnesses(clues, timing, {}), hint)
        spoken = {
            i: clue.spoken(self.ear, start)
            for i, (clue, start) in enumerate(zip(clues, rough.starts, strict=True))
            if clue.evidence_at(start) > 0.5
        }
        timing = refine(clues, spoken, rough.rate)
        return Fit(True, timing, self._witnesses(clues, timing, spoken))

    def promise(self, cues: Sequence[Cue]) -> float:
        """The evidence from a few subtitles, which is enough to sort out other episodes' files."""
        parts = subtitles(cues)
        if not parts:
            return 0.0
        groups = np.array_split(np.arange(len(parts)), min(_SAMPLE, len(parts)))
        # Ten words are enough to know a line by, and more only cost time.
        sizes = np.array([abs(sum(len(cue.tokens) for cue in some) - 10) for some in parts])
        chosen = [parts[group[sizes[group].argmin()]] for group in groups]
        return self._rough([self._listen(some) for some in chosen]).within

    def _listen(self, parts: Sequence[Cue]) -> Clue:
        expected = self.origin + parts[0].start
        reach = max(self.reach, _NEAR) + _MOST_DRIFT * abs(parts[0].start)
        start, end = (
            max(expected - reach, self.window.start),
            min(expected + reach, self.window.end),
        )
        return listen(self.ear, parts, Span(start, end))

    def _rough(self, clues: Sequence[Clue]) -> _Rough:
        least = max(self.origin - self.reach, self.window.start - clues[-1].end)
        most = min(self.origin + self.reach, self.window.end - clues[0].start)
        offsets = np.arange(least, max(most, least + STEP), 2 * STEP)
        written, pauses = np.array([clue.start for clue in clues]), gaps(clues)
        paths: dict[float, tuple[float, Values]] = {}
        for rate, cost in sorted(_ROUGH_RATES.items(), key=lambda item: item[1]):
            if all(abs(rate - other) * np.ptp(written) > 0.7 for other in paths):
                rows = [clue.at(rate * clue.start + offsets) for clue in clues]
                path, total = best_path(rows, offsets, pauses)
                paths[rate] = total - cost, rate * written + offsets[path]
        rate = max(paths, key=lambda rate: paths[rate][0])
        total, starts = paths[rate]
        total -= np.log(1 + np.ptp(offsets))  # About one guess a second was tried.
        beyond = sum(
            clue.evidence_at(start)
            for clue, start in zip(clues, starts, strict=True)
            if not self.window.start - 1 <= start < self.window.end
        )
        return _Rough(rate, starts.tolist(), float(total), float(total - beyond))

    def _witnesses(
        self, clues: Sequence[Clue], timing: Timing, spoken: dict[int, Span]
    ) -> tuple[Witness, ...]:
        witnesses = []
        for i, clue in enumerate(clues):
            evidence = clue.evidence_at(timing.move(clue.start))
            heard = spoken.get(i) if evidence > 0 else None
            witnesses.append(Witness(clue.start, clue.count, evidence, heard))
        return tuple(witnesses)


def _heard_throughout(found: Fit) -> bool:
    """Whether no stretch is left that a wider search might place elsewhere."""
    # Two misses at either end are suspect, as a break there leaves nothing else to see.
    heard = [
        True,
        False,
        False,
        *(w.spoken is not None for w in found.witnesses),
        False,
        False,
        True,
    ]
    longest_miss = np.diff(np.flatnonzero(heard)).max() - 1
    return found.strong and not found.timing.breaks and longest_miss < 4
