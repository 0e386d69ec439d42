import random
from dataclasses import fields
from itertools import combinations

import pytest

from benchmarks.minimal_pairs import compare, read_lines
from peppa_data.dataset.rows import SegmentRow, TokenRow
from peppa_data.errors import PeppaError
from peppa_data.settings.pairs import PairSettings
from peppa_data.stages.pairs import Line, check_tagger, mine, narration_lines
from peppa_data.stages.pairs.slots import Slot
from peppa_data.stages.pairs.tagging import tag


def lines(*texts, split="val", seconds=0.4):
    """Each line is an episode of its own. A word that ends in `?` is not aligned."""
    made = []
    for number, text in enumerate(texts):
        tokens = []
        for index, word in enumerate(text.split()):
            row = dict.fromkeys(field.name for field in fields(TokenRow)) | {
                "episode": f"{split}{number}",
                "segment": f"{split}{number}",
                "text": word.lower().rstrip("?"),
                "written": word,
                "kind": "sound" if "*" in word else "word",
                "start": float(index),
                "end": index + seconds,
                "aligned": not word.endswith("?"),
            }
            tokens.append(TokenRow(**row))
        made.append(Line(split, tuple(tokens)))
    return made


def phrases(given, pos="VERB", **settings):
    rows = [
        row for row in mine(given, PairSettings(**{"min_count": 1} | settings)) if row.pos == pos
    ]
    return [(row.phrase, other.phrase) for row, other in zip(rows[::2], rows[1::2], strict=True)]


def test_only_the_commonest_words_are_targets_so_that_the_table_stays_in_bounds():
    given = lines(*(f"she is {verb} it" for verb in ["eating", *["painting", "washing"] * 2]))
    assert len(phrases(given)) == 4
    assert phrases(given, max_targets=2) == [("she is painting it", "she is washing it")] * 2


def test_a_pair_is_two_trials_that_name_each_other():
    given = lines("now Tilly is painting the boat", "so Tilly is eating the cake")
    one, other = [row for row in mine(given, PairSettings(min_count=1)) if row.pos == "VERB"]
    assert (one.counterexample, other.counterexample) == (other.id, one.id)
    assert (one.target, one.distractor) == (other.distractor, other.target) == ("paint", "eat")
    assert (one.phrase, one.episode, one.start, one.end) == (
        "tilly is painting the",
        "val0",
        1,
        4.4,
    )
    assert (other.phrase, other.episode) == ("tilly is eating the", "val1")


def test_the_free_line_with_the_longest_run_is_taken():
    given = lines("she is singing now", "she is singing now", "they ate", "she is eating now")
    assert phrases(given) == [("she is singing now", "she is eating now"), ("singing", "ate")]


def test_a_line_with_both_lemmas_is_not_used():
    assert phrases(lines("singing and eating", "she is eating")) == []


@pytest.mark.parametrize("gap", ["is?", "*laugh*"])
def test_a_phrase_stops_at_an_unaligned_word_or_a_sound(gap):
    given = lines(f"she {gap} singing now", f"she {gap} eating now")
    assert phrases(given) == [("singing now", "eating now")]


def test_an_unaligned_target_gives_no_pair():
    assert phrases(lines("she is singing?", "she is eating")) == []


def test_both_phrases_must_last_long_enough():
    assert phrases(lines("singing", seconds=0.3) + lines("eating", seconds=0.3))
    assert not phrases(lines("singing", seconds=0.3) + lines("eating", seconds=0.29))
    assert not phrases(lines("singing", seconds=0.29) + lines("eating", seconds=0.3))


def test_no_pair_reaches_across_splits():
    given = lines("singing", "eating") + lines("running", "sleeping", split="test")
    assert phrases(given) == [("singing", "eating"), ("running", "sleeping")]


def test_a_target_occurs_more_than_ten_times():
    assert len(mine(lines(*["singing"] * 11, *["eating"] * 11), PairSettings())) == 22
    assert mine(lines(*["singing"] * 11, *["eating"] * 10), PairSettings()) == ()


def test_synonyms_merge_and_ignored_words_are_no_targets():
    given = lines("cat", "kitten", "dog", "Tilly's")
    assert len(phrases(given, "NOUN")) == 3
    assert phrases(given, "NOUN", synonyms={"Kitten": "cat"}) == [("cat", "dog")]
    assert phrases(given, "NOUN", ignore={"NOUN": ["dog"]}) == [("cat", "kitten")]


def test_only_narration_gives_lines():
    tokens = [token for line in lines("a b", "c") for token in line.tokens]
    kinds = ("val0", "dialog"), ("val1", "narration")
    segments = [SegmentRow(key, key, kind, "test", 0, 1, "") for key, kind in kinds]
    assert list(narration_lines(tokens, segments)) == [Line("test", (tokens[2],))]


@pytest.mark.parametrize(
    ("line", "word", "lemma", "pos"),
    [
        ("they are playing", 2, "play", "VERB"),
        ("they are playing", 1, "be", None),
        ("Oscar works hard", 1, "work", "VERB"),
        ("we can paint", 2, "paint", "VERB"),
        ("the children sing", 1, "child", "NOUN"),
        ("then Oscar sings", 1, "oscar", "NOUN"),
        ("everyone sings", 0, "everyone", None),
        ("a bigger boat", 1, "big", "ADJ"),
        ("it is evening", 2, "evening", "NOUN"),
        ("he is building", 2, "build", "VERB"),
        ("he is alone", 2, "alone", "ADJ"),
    ],
)
def test_lemmas_and_parts_of_speech(line, word, lemma, pos):
    found = tag([line.split()], PairSettings())[0][word]
    assert (found.lemma, found.pos) == (lemma, pos)


def test_a_missing_spacy_model_is_refused():
    with pytest.raises(PeppaError, match=r"pairs\.spacy_model"):
        check_tagger(PairSettings(spacy_model="no_such_model"))


def test_spacy_can_do_the_tagging():
    pytest.importorskip("en_core_web_sm")
    given = lines("she is painting the boat", "she is eating the cake")
    assert phrases(given, spacy_model="en_core_web_sm") == [
        ("she is painting the", "she is eating the")
    ]


@pytest.mark.parametrize("seed", range(10))
def test_the_index_finds_what_comparing_every_line_finds(seed):
    rng, nouns = random.Random(seed), ["cat", "dog", "boat"]
    texts = [rng.sample([*nouns, "the", "a", "in", "and"], rng.randint(1, 5)) for _ in range(25)]

    def run(one, other, first, second):
        i, j = one.index(first), other.index(second)
        spans = ((b, a) for b in range(min(i, j) + 1) for a in range(len(one) - i))
        return max(
            b + a + 1
            for b, a in spans
            if (one[i - b : i], one[i + 1 : i + a + 1])
            == (other[j - b : j], other[j + 1 : j + a + 1])
        )

    expected = []
    order = dict.fromkeys(word for text in texts for word in text if word in nouns)
    for first, second in combinations(order, 2):
        free = [n for n, text in enumerate(texts) if second in text and first not in text]
        for n, text in enumerate(texts):
            if first in text and second not in text and free:
                runs = {m: run(text, texts[m], first, second) for m in free}
                free.remove(best := max(runs, key=runs.get))
                expected += [(f"val{n}", runs[best]), (f"val{best}", runs[best])]
    rows = mine(lines(*map(" ".join, texts)), PairSettings(min_count=1))
    assert expected
    assert [(row.episode, len(row.phrase.split())) for row in rows] == expected


def test_a_longer_run_is_taken_where_a_shorter_one_is_too_brief():
    given = lines("she is singing", "eating", "he is eating", seconds=0.1)
    assert phrases(given) == [("is singing", "is eating")]


def test_lines_with_the_same_words_are_not_all_compared(monkeypatch):
    lasts, calls = Slot.lasts, []
    monkeypatch.setattr(Slot, "lasts", lambda *given: calls.append(1) or lasts(*given))
    assert len(phrases(lines(*["the cat", "the dog"] * 100), "NOUN")) == 100
    assert len(calls) < 10 * 200


def test_the_published_pairs_are_reproduced(reference):
    rows = mine(read_lines(reference), PairSettings())
    verbs, adjectives = (compare(rows, reference, pos) for pos in ("VERB", "ADJ"))
    published = verbs.published_words | adjectives.published_words
    assert len(verbs.published) + len(adjectives.published) >= 0.9 * len(published)
    for found in verbs, adjectives:
        assert found.ours.total() == pytest.approx(found.published.total(), rel=0.1)
