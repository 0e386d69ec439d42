"""How well `tag` finds the narrator by voice.

python -m benchmarks.narrator REFERENCE_DATA [--speakers tune] [--seeds N]
python -m benchmarks.narrator --synth SOURCE
"""

import argparse
import json
import shlex
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.narrator_series import Condition, Episode, assemble, casts, timed_speech
from benchmarks.narrator_wording import Wording
from peppa_data.media.audio import read_audio
from peppa_data.records import SAMPLE_RATE, Cue, Stories
from peppa_data.runner.build import STAGES
from peppa_data.runner.driver import Options, run_stages
from peppa_data.runner.state import State
from peppa_data.settings.pipeline import load_pipeline
from peppa_data.settings.tag import TagSettings
from peppa_data.stages.tag import Tagged, Voices, summarize, tag
from peppa_data.stages.tag.wording import words

FIRST_SEED = 1000
"""The series of lower seeds were used to choose constants."""
SHORT_DEALS = 5
"""A short series has a handful of narration cues, so many are needed for a steady figure."""
CONDITIONS = {
    "music 10 dB below": Condition(),
    "shared subtitles": Condition(shared=0.3),
    "music 5 dB below, changing sound": Condition(music_db=5, sessions=True),
}


@dataclass(frozen=True)
class Series:
    sources: dict[str, tuple[Stories, Voices]]
    narrated: dict[str, tuple[bool, ...]]

    def cues(self) -> Iterator[tuple[str, Cue, tuple[bool, ...]]]:
        """Each cue, with its source and the truth for its tokens."""
        for source, (stories, _) in self.sources.items():
            truth = iter(self.narrated[source])
            for cue in cues_of(stories):
                yield source, cue, tuple(next(truth) for _ in cue.tokens)

    def reworded(self, reword: Callable[[Cue, bool], Cue]) -> "Series":
        """With each cue changed by `reword(cue, narrated)`. Each source must have one story."""
        cues: dict[str, list[Cue]] = {name: [] for name in self.sources}
        for name, cue, truth in self.cues():
            cues[name].append(reword(cue, truth[0]))
        sources = {
            name: (Stories((replace(stories.stories[0], cues=tuple(cues[name])),)), voices)
            for name, (stories, voices) in self.sources.items()
        }
        return replace(self, sources=sources)

    def narration(self) -> list[tuple[str, int]]:
        """The subtitles that the narrator speaks alone."""
        parts = Counter((source, cue.place) for source, cue, _ in self.cues())
        own = [(name, cue.place) for name, cue, truth in self.cues() if all(truth) and words(cue)]
        return [place for place in own if parts[place] == 1]

    def labelled(self, places: Sequence[tuple[str, int]]) -> dict[str, tuple[Stories, Voices]]:
        """The sources with a narrator label on these subtitles, and no other hint."""

        def label(source: str, cue: Cue) -> Cue:
            speaker = "Narrator" if (source, cue.place) in places else None
            return replace(cue, speaker=speaker, new_turn=bool(speaker), italic=False)

        def relabel(source: str, stories: Stories) -> Stories:
            cues = ((s, tuple(label(source, cue) for cue in s.cues)) for s in stories.stories)
            return Stories(tuple(replace(story, cues=new) for story, new in cues))

        return {name: (relabel(name, s), voices) for name, (s, voices) in self.sources.items()}


def cues_of(stories: Stories) -> list[Cue]:
    return [cue for story in stories.stories for cue in story.cues]


def summarized(episodes: Sequence[Episode]) -> Series:
    named = {f"e{number:02}.mp4": episode for number, episode in enumerate(episodes, 1)}
    return Series(
        {name: (e.stories, summarize(e.audio, e.stories)) for name, e in named.items()},
        {name: episode.narrated for name, episode in named.items()},
    )


def outcomes(series: Series, tagged: Tagged, given: Sequence[tuple[str, int]]) -> Counter:
    """Count (truth, tag) over each speaker's part of each cue that was not given.

    A part is right only if all of its words are.
    """
    flags = {
        source: iter([cue.narrator for cue in cues_of(stories) for _ in cue.tokens])
        for source, stories in tagged.stories.items()
    }
    counts: Counter = Counter()
    for source, cue, truth in series.cues():
        found = [(true, next(flags[source]), t) for true, t in zip(truth, cue.tokens, strict=True)]
        pairs = {(true, flag) for true, flag, token in found if token.kind == "word"}
        if (source, cue.place) not in given:
            counts.update((true, true != ((true, not true) in pairs)) for true in dict(pairs))
    return counts


def f1(counts: Counter) -> float:
    wrong = counts[True, False] + counts[False, True]
    return 1 - wrong / max(2 * counts[True, True] + wrong, 1)


def from_labels(series: Series, random: np.random.Generator) -> Counter:
    own = series.narration()
    given = [own[i] for i in random.permutation(len(own))[: max(round(len(own) / 5), 1)]]
    return outcomes(series, tag(series.labelled(given), TagSettings(), {}), given)


def from_examples(series: Series, random: np.random.Generator, count: int = 2) -> Counter:
    own = series.narration()
    given = [own[i] for i in random.permutation(len(own))[:count]]
    settings = TagSettings(examples=tuple(f"{source}#{place}" for source, place in given))
    return outcomes(series, tag(series.labelled([]), settings, {}), given)


def proposed(series: Series) -> str:
    """Whether the examples in the proposal's last line are `right` or `wrong`, or `none`."""
    proposal = tag(series.labelled([]), TagSettings(), {}).proposal
    if proposal is None:
        return "none"
    examples = json.loads(shlex.split(proposal.splitlines()[-1])[1].partition("=")[2])
    own = {f"{source}#{place}" for source, place in series.narration()}
    return "right" if own.issuperset(examples) else "wrong"


def report(name: str, shows: Sequence[Series], draws: int = 1) -> None:
    print(name, f"({len(shows)} series, {sum(len(s.narration()) for s in shows)} narration cues)")
    for method in (from_labels, from_examples):
        random = np.random.default_rng(0)
        each = [method(series, random) for series in shows for _ in range(draws)]
        total = sum(each, Counter())
        print(
            f"  {method.__name__:14} F1 {f1(total):.3f}, {total[True, False]} missed, "
            f"{total[False, True]} false; each: {' '.join(f'{f1(one):.2f}' for one in each)}",
            flush=True,
        )


def proposals(name: str, shows: Iterable[Series]) -> None:
    print(f"  proposals, {name}:", dict(Counter(map(proposed, shows))), flush=True)


def real_voices(data: Path, speakers: str, seeds: int) -> None:
    speech, score = timed_speech(data), read_audio(data / "video/big_buck_bunny_2min.mp4")
    wording = Wording(data)
    deals = enumerate([*casts(speakers)] * seeds * SHORT_DEALS, FIRST_SEED)
    short = [(*cast, seed) for seed, cast in deals]
    shows = short[: len(short) // SHORT_DEALS]
    for name, condition in CONDITIONS.items():
        made = (assemble(speech, score, who, cast, condition, seed) for who, cast, seed in shows)
        summaries = [summarized(episodes) for episodes in made]
        report(name, summaries)
        if condition == Condition():
            proposals("as read", summaries)
            proposals("worded as a real show", (each.reworded(wording) for each in summaries))
            leads = (each.reworded(lambda cue, _: wording(cue, False)) for each in summaries)
            proposals("no narrator but a lead who opens every episode", leads)
    made = (assemble(speech, score, who, cast, Condition(), seed) for who, cast, seed in short)
    report("music 10 dB below, two episodes alone", [summarized(each[:2]) for each in made])
    made = (assemble(speech, score, None, (w, *c), Condition(), seed) for w, c, seed in shows)
    print("no narrator")
    proposals("as read", map(summarized, made))

    narrator, cast, seed = shows[0]
    episodes = assemble(speech, score, narrator, cast, Condition(), seed)
    start = time.process_time()
    from_labels(summarized(episodes), np.random.default_rng(0))
    minutes = sum(len(episode.audio) for episode in episodes) / SAMPLE_RATE / 60
    print(f"{(time.process_time() - start) / minutes * 5:.2f} CPU-seconds for five minutes")


def synthetic(source: Path) -> Series:
    """Build the folder as far as `align`, and give each word the truth of the nearest line."""
    found: dict[str, tuple[Stories, Voices]] = {}

    def listen(state: State) -> None:
        for path, stories in state.stories.items():
            found[path] = (stories, summarize(read_audio(source / path), stories))

    stages = {name: STAGES[name] for name in ("scan", "trim", "normalize", "sync", "align")}
    options = Options(load_pipeline("default", ["features.names=[]"]), jobs=1)
    with tempfile.TemporaryDirectory() as dataset:
        run_stages(source, Path(dataset), {**stages, "listen": listen}, options)
    narrated = {}
    for path, (stories, _) in found.items():
        lines = json.loads((source / "truth" / path).with_suffix(".json").read_text())["lines"]
        starts, ends = np.array([(line["start"], line["end"]) for line in lines]).T
        middles = ((t.start + t.end) / 2 for cue in cues_of(stories) for t in cue.tokens)
        nearest = (np.argmin(np.maximum(starts - middle, middle - ends)) for middle in middles)
        narrated[path] = tuple(lines[index]["narrator"] for index in nearest)
    return Series(found, narrated)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--synth", action="store_true", help="the folder is `peppa synth` output")
    parser.add_argument("--speakers", choices=("tune", "report"), default="report")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    if arguments.synth:
        shows = [synthetic(arguments.folder)]
        report("peppa synth", shows, draws=3)
        proposals("as written", shows)
    else:
        real_voices(arguments.folder, arguments.speakers, arguments.seeds)


if __name__ == "__main__":
    main()
