"""Finds what a curator should look at: narrator tags, word times and cuts that may be wrong."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from peppa_data.dataset.reader import Dataset
from peppa_data.inspection.stats import LOW_CONFIDENCE
from peppa_data.inspection.tables import records, table
from peppa_data.records import Seconds

Kind = Literal["narrator", "alignment", "cuts"]

SURE = 0.1
"""A narrator score this near to 0 or 1 is not doubted."""
SAME_LENGTH: Seconds = 1.0
"""Cuts of one theme differ by less than this."""
LONG_STORY = 1.6
"""Times the usual length. Two episodes that were not told apart come to 2."""

_NARRATOR_PROBLEMS = {
    "doubtful_speaker": "Its label and its voice disagree.",
    "contradictory_flag": "The annotations contradict themselves about it.",
}
_CUT_PROBLEMS = {
    "no_intro": "No intro was found.",
    "no_outro": "No outro was found.",
    "episode_count": "Its name gives another number of episodes than was found.",
}
_CUE_NAMED = re.compile(r"(?:(?P<script>.*): subtitle|Cue) (?P<place>\d+) ", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Doubt:
    kind: Kind
    episode: str
    time: Seconds
    text: str
    why: str
    score: float
    """From 0 to 1. It orders the queue, and is no probability."""
    cue: int | None = None
    """None for cuts, which are the whole source's."""
    place: int | None = None


def find_doubts(dataset: Dataset) -> list[Doubt]:
    """The worst first."""
    stages = dataset.manifest.stages
    doubts: list[Doubt] = []
    if {"tag", "import"} & stages.keys():
        doubts += _narrators(dataset)
    if {"align", "import"} & stages.keys():  # before that, every time is an estimate
        doubts += _alignments(dataset)
    if "trim" in stages:
        doubts += _cuts(dataset)
    return sorted(doubts, key=lambda doubt: (-doubt.score, doubt.episode, doubt.time))


def _of_cue(kind: Kind, cue: dict[str, Any], why: str, score: float) -> Doubt:
    episode, time, text = cue["episode"], cue["start"], cue["text"]
    return Doubt(kind, episode, time, text, why, score, cue["cue"], cue["place"])


def _narrators(dataset: Dataset) -> Iterator[Doubt]:
    cues = table(dataset, "cues")
    cues = cues[cues["decided_by"] != "correction"]
    named = dict(_named_in_problems(dataset))
    places = pd.MultiIndex.from_frame(cues[["episode", "place"]])
    scores = cues["narrator_score"]
    for cue in records(cues[((scores > SURE) & (scores < 1 - SURE)) | places.isin(list(named))]):
        score, by = cue["narrator_score"], cue["decided_by"]
        why = named.get((cue["episode"], cue["place"]))
        doubt = 0.9 if why else 1 - abs(2 * score - 1)
        why = why or f"Its narrator score is {score:.2f}, by {by}."
        yield _of_cue("narrator", cue, why, doubt)


def _named_in_problems(dataset: Dataset) -> Iterator[tuple[tuple[str, int], str]]:
    problems, episodes = dataset.problems, _episodes_by(dataset, "source", "subtitles")
    for problem in records(problems[problems["reason"].isin(_NARRATOR_PROBLEMS)]):
        if match := _CUE_NAMED.match(problem["detail"]):
            for episode in episodes[problem["source"]]:
                if match["script"] in (None, episode["subtitles"]):
                    why = _NARRATOR_PROBLEMS[problem["reason"]]
                    yield (episode["episode"], int(match["place"])), why


def _episodes_by(dataset: Dataset, *columns: str) -> defaultdict[str, list[dict[str, Any]]]:
    """The episodes that have each file's name in one of these columns."""
    found = defaultdict(list)
    for episode in records(dataset.episodes):
        for name in {episode[column] for column in columns}:
            found[name].append(episode)
    return found


def _alignments(dataset: Dataset) -> Iterator[Doubt]:
    """One for each subtitle with weak words, at the part of it that has the weakest."""
    tokens = table(dataset, "tokens")[["episode", "cue", "kind", "aligned", "confidence"]]
    weak = ~tokens["aligned"] | (tokens["confidence"] < LOW_CONFIDENCE)
    words = tokens[weak & (tokens["kind"] == "word")]
    words = words.assign(
        estimated=~words["aligned"],
        weight=1 - words["confidence"] * words["aligned"] / LOW_CONFIDENCE,
    ).merge(dataset.cues[["episode", "cue", "place", "start", "text"]], on=["episode", "cue"])
    subtitles = (
        words.sort_values("weight", ascending=False, kind="stable")
        .groupby(["episode", "place"], as_index=False)
        .agg(
            **{name: (name, "first") for name in ("cue", "start", "text")},
            **{name: (name, "sum") for name in ("estimated", "weight")},
            words=("weight", "size"),
        )
    )
    for row in records(subtitles):
        counts = {"not found in the sound": row["estimated"]}
        counts["of low confidence"] = row["words"] - row["estimated"]
        why = ", and ".join(
            f"{n} {'word is' if n == 1 else 'words are'} {what}" for what, n in counts.items() if n
        )
        score = float(1 - np.exp(-row["weight"] / 2))
        yield _of_cue("alignment", row, f"{why}.", score)


def _cuts(dataset: Dataset) -> Iterator[Doubt]:
    episodes, reasons = records(dataset.episodes), _odd_cuts(dataset)
    usual = np.median([episode["end"] - episode["start"] for episode in episodes] or [0])
    for episode in episodes:
        if (length := episode["end"] - episode["start"]) > LONG_STORY * usual:
            why = f"{episode['episode']} lasts {length / usual:.1f} times as long as most episodes."
            reasons.append((episode["source"], episode["start"] + length / 2, why, 0.9))
    problems, in_source = dataset.problems, _episodes_by(dataset, "source")
    for problem in records(problems[problems["reason"].isin(_CUT_PROBLEMS)]):
        ends = [episode["end"] for episode in in_source[problem["source"]]]
        time = max([0.0, *(end - 15 for end in ends)]) if problem["reason"] == "no_outro" else 0.0
        reasons.append((problem["source"], time, _CUT_PROBLEMS[problem["reason"]], 0.8))

    by_source: dict[str, list[tuple[Seconds, str, float]]] = {}
    for source, time, why, score in reasons:
        by_source.setdefault(source, []).append((time, why, score))
    for source, own in by_source.items():
        time, *_ = min(own)
        if inside := in_source[source]:
            near = min(inside, key=lambda e: max(e["start"] - time, time - e["end"]))
            why = " ".join(dict.fromkeys(why for _, why, _ in sorted(own)))
            yield Doubt("cuts", near["episode"], time, source, why, max(s for *_, s in own))


def _odd_cuts(dataset: Dataset) -> list[tuple[str, Seconds, str, float]]:
    """Cuts of a length that no two others have, in a series whose cuts mostly agree."""
    found = []
    for kind, cuts in dataset.cuts.groupby("kind"):
        lengths = (cuts["end"] - cuts["start"]).to_numpy()
        ordered = np.sort(lengths)
        alike = np.diff(
            np.searchsorted(ordered, [lengths - SAME_LENGTH, lengths + SAME_LENGTH]), axis=0
        )
        odd, usual = alike[0] < 3, lengths[alike.argmax()]
        for cut in records(cuts[odd]) if odd.mean() < 0.5 else ():
            length = cut["end"] - cut["start"]
            why = f"An {kind} lasts {length:.1f} s, and most last {usual:.1f} s."
            found.append((cut["source"], cut["start"], why, 0.7))
    return found
