"""A dataset of any size in the real format, with doubts of every kind. By default it is text."""

from collections import defaultdict
from itertools import product

import numpy as np

from peppa_data.dataset.manifest import FORMAT_VERSION, MANIFEST, Manifest, encode_manifest
from peppa_data.dataset.rows import TABLES, CutRow, EpisodeRow, PairRow, ProblemRow
from peppa_data.records import Cue, Story, Token
from peppa_data.settings.shard import ShardSettings
from peppa_data.stages.shard.samples import EpisodeMedia, samples
from peppa_data.stages.shard.write import Share, plan, write
from peppa_data.stages.split import hashed_split, split
from tests.toy_dataset import _table

STAGES = ("scan", "trim", "normalize", "sync", "align", "tag", "split", "shard", "pairs")
INTRO, OUTRO = 15.0, 19.0
_SYLLABLES = ["".join(pair) for pair in product("bdklmnprstv", "aeiou")]
WORDS = _SYLLABLES + ["".join(pair) for pair in product(_SYLLABLES, repeat=2)]
"""The commonest first."""


def cue(place, text, start, confidence=1.0, **fields):
    """Each word takes 0.3 s. A confidence of 0 means that the cue was not aligned."""
    written = text.split()
    sure = np.broadcast_to(confidence, len(written)).tolist()
    times = [start + 0.3 * n for n in range(len(written) + 1)]
    tokens = tuple(
        Token(word.lower().strip(".,!?"), "word", word, n, *times[n : n + 2], sure[n] > 0, sure[n])
        for n, word in enumerate(written)
    )
    return Cue(place, text, start, times[-1], tokens, **fields)


def random_cues(rng, tokens):
    """Zipf's law for words; an eighth of the cues is narration, and a twentieth of words weak."""
    chances = 1 / np.arange(1, len(WORDS) + 1)
    words = [WORDS[n] for n in rng.choice(len(WORDS), tokens, p=chances / chances.sum())]
    cues, time, narrator = [], INTRO + 0.5, False
    while words:
        length = int(rng.integers(2, 10))
        own, words = words[:length], words[length:]
        narrator = bool(rng.random() < (0.4 if narrator else 0.09))
        score = round(abs(narrator - 0.49 * rng.random() ** 30), 2)
        confidence = rng.beta(5, 1.2, len(own)).round(4) * (rng.random() > 0.005)
        tags = {"narrator": narrator, "narrator_score": score, "decided_by": "voice"}
        cues.append(cue(len(cues) + 1, " ".join(own).capitalize() + ".", time, confidence, **tags))
        time = cues[-1].end + rng.exponential(0.7)
    return cues


def random_dataset(folder, episodes, tokens, media=None):
    rng = np.random.default_rng(0)
    sizes = rng.multinomial(tokens, rng.dirichlet(np.full(episodes, 80))).tolist()
    bare = [ProblemRow(f"e{n:03}.mkv", "trim", "no_intro", "None.") for n in range(7, episodes, 50)]
    stories = [random_cues(rng, size) for size in sizes]
    return write_dataset(folder, stories, problems=bare, media=media)


def write_dataset(folder, episodes, *, problems=(), intros=None, sources=None, media=None):
    """Episode N is `eNNN`, alone in `eNNN.mkv`, unless `sources` names its file.

    Every episode's samples take their sound, video and features from the one `media`. With it,
    every two narrated tokens are a minimal pair.
    """
    tables, built, shares = defaultdict(list), {}, {}
    tables["problems"] = list(problems)
    for number, cues in enumerate(episodes):
        name = f"e{number:03}"
        source = sources[number] if sources else f"{name}.mkv"
        start, end = intros[number] if intros else INTRO, cues[-1].end + 0.5
        splits = {kind: hashed_split(name, kind) for kind in ("dialog", "narration")}
        built[name] = rows = split(name, Story(start, end, "", tuple(cues)), (), splits, 2.3)
        shares[name] = [
            Share(kind, part, len(own), len({token.segment for token in own}))
            for kind, part in splits.items()
            if (own := [t for t in rows.tokens if t.narrator == (kind == "narration")])
        ]
        about = number + 1, f"Story {number + 1}", None, None, start, end, hashed_split(name)
        tables["episodes"].append(EpisodeRow(name, source, *about, f"{name}.srt", None))
        tables["cuts"] += [
            CutRow(source, "intro", 0, start),
            CutRow(source, "outro", end, end + OUTRO),
        ]
        for table in "cues", "tokens", "segments", "clips":
            tables[table] += getattr(rows, table)
    if media:
        tables["pairs"] = list(_pairs(tables["tokens"]))
    shards = []
    for planned in plan(shares, ShardSettings()):
        (folder / planned.path).parent.mkdir(parents=True, exist_ok=True)
        own = (built[name] for name in planned.episodes)
        held = media or EpisodeMedia()
        content = (s for r in own for s in samples(r, held, planned.view, planned.kind))
        with (folder / planned.path).open("wb") as file:
            written = write(file, planned, content)
        shards.append(written.shard)
        tables["samples"] += written.samples
    (folder / "tables").mkdir(exist_ok=True)
    files = {name: _table(folder, name, tables[name]) for name in TABLES}
    stages = dict.fromkeys(STAGES, "")
    manifest = Manifest(
        FORMAT_VERSION,
        "0",
        "generated",
        {"shard": ShardSettings().model_dump()} if media else {},
        stages,
        features=tuple(media.features) if media else (),
        tables=files,
        shards=tuple(shards),
    )
    (folder / MANIFEST).write_bytes(encode_manifest(manifest))
    return folder


def _pairs(tokens):
    told = [token for token in tokens if token.narrator]
    for n, one in enumerate(told[: len(told) // 2 * 2]):
        place = one.text, one.episode, one.segment, one.start, one.end
        yield PairRow(n, n ^ 1, "val", "NOUN", one.text, told[n ^ 1].text, *place)
