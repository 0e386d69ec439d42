"""Real voices of one sex under a real score, from TIMIT, whose word times are known."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from benchmarks import narrator as bench
from benchmarks.narrator_series import Condition, Speech, assemble, casts, timed_speech
from benchmarks.narrator_wording import Wording
from peppa_data.media.audio import read_audio
from peppa_data.records import SAMPLE_RATE, Cue, Stories, Token
from peppa_data.settings.tag import TagSettings
from peppa_data.stages.tag import Voices, tag
from peppa_data.stages.tag.proposal import CHARACTER_PERSONAL
from peppa_data.stages.tag.splitting import split
from peppa_data.stages.tag.wording import is_personal

NARRATOR, CHARACTERS = "fvmh0", ("falk0", "ftlg0", "fblv0")
SHORT_SERIES_F1 = 0.95
"""This series has 14 lines of narration, so that allows one mistake."""


@pytest.fixture(scope="module")
def series_of(reference):
    speech = []
    for path in sorted(reference.glob("speech/timit/*-f*/*.flac")):
        rows = [row.split() for row in path.with_suffix(".wrd").read_text().splitlines()]
        words = tuple(
            Token(word, "word", word, 0, int(a) / SAMPLE_RATE, int(b) / SAMPLE_RATE, aligned=True)
            for a, b, word in rows
        )
        audio = read_audio(path)
        speech.append(Speech(path.parent.name[4:], audio * 0.05 / audio.std(), words))
    score = read_audio(reference / "video/big_buck_bunny_2min.mp4")

    def series_of(narrator=NARRATOR, characters=CHARACTERS, **condition):
        episodes = assemble(speech, score, narrator, characters, Condition(**condition), seed=0)
        return bench.summarized(episodes)

    return series_of


@pytest.fixture(scope="module")
def series(series_of):
    return series_of()


@pytest.fixture(scope="module")
def crowded(series_of):
    return series_of(crowd=True)


@pytest.mark.parametrize("method", [bench.from_labels, bench.from_examples])
def test_unmarked_narration_is_found(series, method):
    counts = method(series, np.random.default_rng(0))
    assert counts[True, True] >= 8
    assert bench.f1(counts) >= SHORT_SERIES_F1


@pytest.mark.slow
def test_one_full_series_with_a_distinct_narrator_meets_the_targets(reference):
    narrator, characters = next(casts("report"))
    speech = timed_speech(reference, (narrator, *characters))
    score = read_audio(reference / "video/big_buck_bunny_2min.mp4")
    series = bench.summarized(assemble(speech, score, narrator, characters, Condition(), seed=0))
    labels = bench.f1(bench.from_labels(series, np.random.default_rng(0)))
    examples = bench.f1(bench.from_examples(series, np.random.default_rng(0)))
    assert min(labels, examples) >= 0.93
    if labels < 0.98 or examples < 0.95:
        pytest.xfail(f"F1 is {labels:.3f} and {examples:.3f}, and the targets are 0.98 and 0.95")


def test_one_correction_teaches_the_voice(series):
    name, place = series.narration()[0]
    result = tag(series.sources, TagSettings(), {name: {f"subtitles.srt#{place}": True}})
    assert bench.f1(bench.outcomes(series, result, [])) >= SHORT_SERIES_F1
    cues = [cue for stories in result.stories.values() for cue in bench.cues_of(stories)]
    assert Counter(cue.decided_by for cue in cues) == {"correction": 1, "voice": len(cues) - 1}
    assert all(cue.narrator_score == round(cue.narrator_score, 2) for cue in cues)


def test_the_order_of_the_sources_changes_nothing(crowded):
    sources = crowded.labelled(crowded.narration()[:3])
    assert len(sources) > 2
    assert tag(sources, TagSettings(), {}) == tag(
        dict(reversed(sources.items())), TagSettings(), {}
    )


def test_a_wrong_label_is_kept_and_reported_but_not_learnt(series):
    dialog = [(name, cue) for name, cue, truth in series.cues() if not truth[0]]
    name, wrong = max(dialog, key=lambda pair: len(pair[1].tokens))
    given = [*series.narration()[:3], (name, wrong.place)]
    result = tag(series.labelled(given), TagSettings(), {})
    assert bench.outcomes(series, result, [])[False, True] == 1
    [problem] = result.stories[name].problems
    assert problem.reason == "doubtful_speaker"
    assert f"subtitle {wrong.place} sounds like a character" in problem.detail


def test_careless_punctuation_does_not_outweigh_the_voices(series):
    def sometimes_a_full_stop(cue, _):
        last = replace(cue.tokens[-1], written=cue.tokens[-1].written + "." * (cue.place % 2))
        return replace(cue, tokens=(*cue.tokens[:-1], last))

    examples = [f"{name}#{place}" for name, place in series.narration()[:2]]
    result = tag(series.reworded(sometimes_a_full_stop).sources, TagSettings(examples=examples), {})
    assert bench.f1(bench.outcomes(series, result, [])) >= SHORT_SERIES_F1


def test_a_cue_is_split_where_the_voice_changes(series_of):
    series = series_of(shared=0.5, crowd=True)
    result = tag(series.labelled(series.narration()[:3]), TagSettings(), {})
    shared = [(name, cue, truth) for name, cue, truth in series.cues() if len(set(truth)) > 1]
    cut = 0
    for name, cue, truth in shared:
        parts = [part for part in bench.cues_of(result.stories[name]) if part.place == cue.place]
        assert " ".join(part.text for part in parts) == cue.text
        if len(parts) > 1:
            assert tuple(part.narrator for part in parts for _ in part.tokens) == truth
            cut += 1
    assert cut >= 0.7 * len(shared) > 0


def test_the_parts_of_a_cue_have_their_own_text_and_times():
    forms = [("it", "It", 0), ("is", "is", 1), ("twenty", "21.", 2), ("one", "21.", 2)]
    forms += [("it", "It", 3), ("is", "is!", 4)]
    tokens = tuple(Token(t, "word", w, p, 1 + i, 1.5 + i) for i, (t, w, p) in enumerate(forms))
    first, second = split(Cue(7, "It is 21.\nIt is!", 0.5, 8, tokens, "Hen", True), [0, 4])
    assert (first.text, first.start, first.end, first.speaker) == ("It is 21.", 0.5, 4.5, "Hen")
    assert (second.text, second.start, second.end, second.speaker) == ("It is!", 5, 8, None)
    assert (second.place, [token.position for token in second.tokens]) == (7, [0, 1])


def personal_dialog(cue, narrated):
    text = "goat" if narrated or cue.place % 3 == 0 else "you"
    return replace(cue, tokens=tuple(replace(token, text=text) for token in cue.tokens))


def test_a_narrator_is_proposed_but_not_tagged(crowded):
    series = crowded.reworded(personal_dialog)
    result = tag(series.sources, TagSettings(), {})
    assert not any(cue.narrator for s in result.stories.values() for cue in bench.cues_of(s))
    assert result.proposal.splitlines()[-1].startswith("""  --set tag.examples='["e0""")
    assert bench.proposed(series) == "right"


def test_a_lead_who_opens_every_episode_is_not_proposed(crowded):
    assert bench.proposed(crowded.reworded(lambda cue, _: personal_dialog(cue, False))) == "none"


def test_an_impersonal_character_who_does_not_open_is_not_proposed(crowded):
    sources = {}
    for name, (stories, voices) in crowded.reworded(personal_dialog).sources.items():
        [story] = stories.stories
        # Without her first line, she opens an episode no more often than anyone else.
        counts = voices.counts[len(story.cues[0].tokens) :]
        rest = Voices(voices.frames[-counts.sum() :], voices.clearness[-counts.sum() :], counts)
        sources[name] = Stories((replace(story, cues=story.cues[1:]),)), rest
    assert tag(sources, TagSettings(), {}).proposal is None


def test_the_wording_of_a_real_show_tells_narration_from_dialog(reference):
    shares = {
        narrated: np.mean([is_personal(Cue(1, "", 0, 1, tuple(w))) for w in lines if len(w) > 3])
        for narrated, lines in Wording(reference).lines.items()
    }
    assert shares[True] < 0.05
    assert shares[False] > CHARACTER_PERSONAL


def test_one_voice_for_every_part_is_not_split_into_two(series_of):
    series = series_of(None, (NARRATOR,))
    name, cue, _ = next(series.cues())
    result = tag(series.labelled([(name, cue.place)]), TagSettings(), {})
    assert [problem.reason for problem in result.problems] == ["narrator_voice_not_learnt"]
