"""Word boundaries on episodes assembled from TIMIT, beside plain wav2vec2 CTC.

python -m benchmarks.alignment [--speakers tune] [--seeds N] [--conditions A,B] [--baseline 0]
"""

import argparse
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.alignment_episodes import CONDITIONS, Recording, assemble, utterances
from benchmarks.series import REFERENCE
from peppa_data.media.audio import read_audio
from peppa_data.records import SAMPLE_RATE, Token
from peppa_data.settings.align import AlignSettings
from peppa_data.speech import ctc
from peppa_data.stages.align import align, prepare
from peppa_data.weights import resolve

Aligner = Callable[[Recording], list[Token]]


@dataclass(frozen=True)
class Result:
    errors: np.ndarray
    """Each word's start and end error in ms, aligned or not; NaN if it is not spoken."""
    aligned: np.ndarray
    confidences: np.ndarray
    origins: list[tuple[int, int | None]]
    seconds: float

    @property
    def caught(self) -> float:
        """The share of wrong words that the lowest-confidence fifth holds."""
        wrong = ~(self.errors.max(axis=1) <= 100)
        lowest = self.confidences.argsort(kind="stable")[: len(wrong) // 5]
        return wrong[lowest].sum() / max(wrong.sum(), 1)


def ours(settings: AlignSettings) -> Aligner:
    prepared = prepare(settings, None)

    def run(recording: Recording) -> list[Token]:
        (result,) = align([(recording.audio, recording.stories)], settings, prepared)
        return [token for cue in result.stories[0].cues for token in cue.tokens]

    return run


def plain_ctc(weights: Path) -> Aligner:
    """Each cue alone in a window padded by half a second, with no correction."""

    def run(recording: Recording) -> list[Token]:
        tokens = []
        for cue in recording.stories.stories[0].cues:
            start = max(cue.start - 0.5, 0)
            piece = recording.audio[int(start * SAMPLE_RATE) : int((cue.end + 0.5) * SAMPLE_RATE)]
            scores = ctc.emissions(piece, weights)
            found = ctc.find(scores, [token.text for token in cue.tokens], alone=True)
            for token, word in zip(cue.tokens, found or [None] * len(cue.tokens), strict=True):
                word = word or ctc.Found(0.5, cue.end - start, 0.0)
                times = {"start": start + word.start, "end": start + word.end}
                tokens.append(replace(token, **times, aligned=bool(found), confidence=word.chance))
        return tokens

    return run


def measure(aligner: Aligner, recordings: Sequence[Recording]) -> Result:
    began = time.process_time()
    tokens = [token for recording in recordings for token in aligner(recording)]
    seconds = time.process_time() - began
    truth = [span for recording in recordings for span in recording.truth]
    errors = [
        (token.start - span.start, token.end - span.end) if span else (np.nan, np.nan)
        for token, span in zip(tokens, truth, strict=True)
    ]
    return Result(
        1000 * np.abs(errors),
        np.array([token.aligned for token in tokens]),
        np.array([token.confidence for token in tokens]),
        [(seed, origin) for seed, each in enumerate(recordings) for origin in each.origin],
        seconds,
    )


def loss(imperfect: Result, perfect: Result) -> float:
    """How many ms the right words lose, against the same words with perfect subtitles."""
    right = set(imperfect.origins)
    before = perfect.errors[[origin in right for origin in perfect.origins]]
    return np.nanmean(imperfect.errors) - before.mean()


def report(name: str, label: str, results: dict[tuple[str, str], Result], audio: float) -> None:
    result = results[name, label]
    spoken = ~np.isnan(result.errors[:, 0])
    line = (
        f"{name:16}{label:6}{np.nanmean(result.errors):6.1f} ms  "
        f"{result.aligned[spoken].mean():7.2%} of {spoken.sum()} aligned  "
        f"{audio / result.seconds:5.1f}x real time"
    )
    if label == "ours" and (baseline := results.get((name, "ctc"))):
        line += f"  {baseline.seconds / result.seconds:.1f}x CTC"
    if CONDITIONS[name].errors:
        line += f"  lowest fifth holds {result.caught:.0%}"
        twin = replace(CONDITIONS[name], errors=0.0)
        for (other, by), perfect in results.items():
            if by == label and CONDITIONS[other] == twin:
                line += f"  right words lose {loss(result, perfect):.1f} ms"
    print(line, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speakers", choices=("tune", "report"), default="report")
    parser.add_argument("--seeds", type=int, default=3, help="episodes for each condition")
    parser.add_argument("--conditions", default=",".join(CONDITIONS))
    parser.add_argument("--baseline", type=int, default=1, help="0 leaves out plain CTC")
    parser.add_argument("--settings", default="{}", help="the align section, as JSON")
    options = parser.parse_args()
    data = REFERENCE
    paths = utterances(data, options.speakers)
    score = read_audio(data / "video/big_buck_bunny_2min.mp4")
    weights = resolve(ctc.WEIGHTS)
    aligners = {"ctc": plain_ctc(weights)} if options.baseline else {}
    aligners["ours"] = ours(AlignSettings.model_validate_json(options.settings))
    # Loading the models is timed for neither.
    warm_up = assemble(paths[:1], score, CONDITIONS["clean"], 0)
    for aligner in (plain_ctc(weights), aligners["ours"]):
        aligner(warm_up)
    results = {}
    for name in options.conditions.split(","):
        episodes = [assemble(paths, score, CONDITIONS[name], seed) for seed in range(options.seeds)]
        for label, aligner in aligners.items():
            results[name, label] = measure(aligner, episodes)
            report(name, label, results, sum(len(each.audio) for each in episodes) / SAMPLE_RATE)


if __name__ == "__main__":
    main()
