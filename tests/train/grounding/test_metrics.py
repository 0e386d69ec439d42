import tracemalloc

import numpy as np
import pandas as pd
import pytest

from peppa_data.errors import PeppaError
from peppa_data.train.grounding import metrics
from peppa_data.train.grounding.scores import pair_scores, recall_scores, triplet_scores

RANKS = np.arange(1, 11)
EYE = np.eye(100)


def test_recall_is_one_for_perfect_embeddings_and_zero_for_opposite_ones():
    assert metrics.recalls(EYE, EYE).shape == (500, 10)
    assert (metrics.recalls(EYE, 7 * EYE) == 1).all() and not metrics.recalls(EYE, -EYE).any()


def test_a_video_in_fourth_place_counts_from_recall_at_4():
    audio = EYE + 2 * sum(np.roll(EYE, shift, 1) for shift in (1, 2, 3))
    assert (metrics.recalls(audio, EYE) == (RANKS >= 4)).all()


def test_recall_retrieves_videos_for_a_sound_and_not_the_reverse():
    audio = EYE.copy()
    audio[:, 0] += 2  # every sound prefers video 0, while every video prefers its own sound
    assert np.allclose(metrics.recalls(audio, EYE)[:, 0], 0.01)


def test_ties_earn_what_a_guess_would():
    point = np.tile(np.random.default_rng(0).normal(size=512), (150, 1)).astype(np.float32)
    assert np.allclose(metrics.recalls(point, point), RANKS / 100)
    assert (metrics.triplets(point, point, np.zeros(150))[0] == 0.5).all()
    assert (metrics.choices(point, point, point) == 0.5).all()
    fours = EYE[np.arange(100) // 4]
    assert np.allclose(metrics.recalls(fours, fours), np.minimum(RANKS / 4, 1))


@pytest.mark.parametrize("seed", range(3))
def test_random_embeddings_score_chance(seed):
    audio, video = np.random.default_rng(seed).normal(size=(2, 1000, 8))
    assert metrics.recalls(audio, video)[:, 9].mean() == pytest.approx(0.1, abs=0.03)
    assert metrics.triplets(audio, video, np.zeros(1000))[0].mean() == pytest.approx(0.5, abs=0.03)


def test_knowing_only_the_length_does_not_help_on_triplets():
    lengths = np.arange(45) % 4
    outcomes, of = metrics.triplets(EYE[lengths], EYE[lengths], lengths)
    assert (outcomes == 0.5).all()
    assert np.bincount(of).tolist() == [6, 5, 5, 5] and metrics.triplet_count(lengths) == 21


def test_recall_does_not_compare_every_clip_with_every_other():
    embeddings = np.random.default_rng(0).normal(size=(3000, 4))
    tracemalloc.start()
    try:
        metrics.recalls(embeddings, embeddings)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < len(embeddings) ** 2


def test_triplets_are_scored_by_length():
    frames = np.repeat([10, 14, 20, 30], [40, 20, 30, 10])
    scores = triplet_scores(EYE * np.where(frames == 10, 1, -1), EYE, frames, fps=10)
    assert {name: (s.draws.mean(), s.items) for name, s in list(scores.items())[:3]} == {
        "all": (pytest.approx(0.4), 50),
        "by_seconds/1": (1, 20),
        "by_seconds/2": (0, 25),
    }
    assert scores["by_seconds/3"].startswith("Too few pairs of lines of equal length: 5, where 10")


def trials(*groups):
    """Each group: the two words, their part of speech, the pairs, and the clips' seconds."""
    rows = [
        {"target": word, "pos": pos, "start": 0.0, "end": seconds}
        for words, pos, count, seconds in groups
        for word in words * count
    ]
    ids = np.arange(len(rows))
    return pd.DataFrame(rows).assign(id=ids + 50, counterexample=(ids ^ 1) + 50)


def test_pairs_are_scored_by_part_of_speech_and_by_frequent_word():
    table = trials(
        (["cat", "dog"], "NOUN", 60, 1.0),
        (["cat", "hen"], "NOUN", 40, 0.5),
        (["run", "hop"], "VERB", 100, 1.0),
    )
    video = np.eye(400)
    scores = pair_scores(video * np.where(table["end"] == 1, 1, -1), video, table)
    found = {k: (s.draws.mean(), s.items) for k, s in scores.items() if not isinstance(s, str)}
    assert found == {
        "all": (pytest.approx(0.8, abs=0.01), 200),
        "by_pos/NOUN": (pytest.approx(0.6, abs=0.02), 100),
        "by_pos/VERB": (1, 100),
        "by_word/NOUN/cat": (pytest.approx(0.6, abs=0.02), 100),
        "by_word/VERB/hop": (1, 100),
        "by_word/VERB/run": (1, 100),
        "length_correlation/trials": (pytest.approx(1), 200),
    }
    assert scores["by_pos/NOUN"].draws.std() == pytest.approx((0.6 * 0.4 / 100) ** 0.5, rel=0.2)
    assert len(scores["all"].draws) == 100


def test_a_liking_for_one_video_is_cancelled_by_the_counterexample():
    table = trials((["cat", "dog"], "NOUN", 20, 1.0))
    scores = pair_scores(EYE[[0] * 40], EYE[[0, 1] * 20], table)
    assert (scores["all"].draws == 0.5).all()
    assert scores["length_correlation/trials"] == "The lengths or the outcomes do not vary."


def test_too_few_clips_and_broken_embeddings_give_no_number():
    assert "Too few clips: 99, where 100" in recall_scores(EYE[:99], EYE[:99])[""]
    assert "Too few" in triplet_scores(EYE[:0], EYE[:0], np.zeros(0), 10)["all"]
    with pytest.raises(PeppaError, match="not finite"):
        metrics.recalls(EYE * np.nan, EYE)
