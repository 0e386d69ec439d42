"""What a whole build gives, checked against the demo's ground truth and by other readers."""

import json
import math

import numpy as np
import pytest
import webdataset

from tests.series import DOUBLE, NUMBERED, SINGLE, truth
from tests.videos import number_on


def test_raw_files_become_their_episodes(built):
    dataset = built.open()
    episodes = dataset.episodes
    expected = [
        episode for name in (SINGLE, DOUBLE, NUMBERED) for episode in truth(name)["episodes"]
    ]
    for column in "episode", "number", "title":
        assert episodes[column].tolist() == [episode[column] for episode in expected]
    for column in "start", "end":
        assert episodes[column].tolist() == pytest.approx([e[column] for e in expected], abs=0.3)
    assert dataset.cuts["kind"].tolist() == ["intro", "outro"] * 4


@pytest.mark.parametrize("name", [SINGLE, DOUBLE, NUMBERED])
def test_words_have_their_true_times_and_narrator(built, name):
    dataset = built.open()
    episodes = dataset.episodes.query("source == @name")["episode"]
    words = dataset.tokens[dataset.tokens["episode"].isin(episodes)].query("kind == 'word'")
    lines = [line for line in truth(name)["lines"] if line["episode"] and line["words"]]
    spoken = [(word, line["narrator"]) for line in lines for word in line["words"]]
    assert words["narrator"].tolist() == [narrator for _, narrator in spoken]
    assert words["aligned"].all()
    errors = words["start"] - [word["start"] for word, _ in spoken]
    assert errors.abs().median() < 0.05


def test_every_stored_frame_is_the_one_on_screen(built):
    dataset = built.open()
    tokens = dataset.tokens.query("episode == 's01e04'")
    assert len(tokens) > 50
    for token in tokens.itertuples():
        sample = dataset.sample(token.key)
        times = token.start, (token.start + token.end) / 2, token.end
        shown = [number_on(sample[name]) for name in ("begin.jpg", "mid.jpg", "end.jpg")]
        assert shown == [math.floor(time * 25 + 1e-6) for time in times]
    for segment in dataset.segments.query("episode == 's01e04'").itertuples():
        sample = dataset.sample(segment.key)
        times = segment.start + np.arange(len(sample["mp4"])) / 10
        assert list(map(number_on, sample["mp4"])) == np.floor(times * 25 + 1e-6).tolist()
        assert len(sample["flac"]) == pytest.approx((segment.end - segment.start) * 16_000, abs=1)


def test_each_feature_row_belongs_to_its_token(series):
    from peppa_data.media.audio import read_audio
    from peppa_data.records import Span
    from peppa_data.settings.features import FeatureSettings
    from peppa_data.stages import features

    def stored(name):
        return np.concatenate([dataset.sample(key)[name] for key in tokens["segment"].unique()])

    dataset, audio = series.open(), read_audio(series.source / DOUBLE)
    tokens = dataset.tokens.query("episode in ('s01e02', 's01e03')")
    spans = [Span(token.start, token.end) for token in tokens.itertuples()]
    words = [span for span, kind in zip(spans, tokens["kind"], strict=True) if kind == "word"]
    settings = FeatureSettings(names=("mfcc", "resnet50"), precision="int8")
    mfcc, resnet50 = features.prepare(settings, None).features
    spoken = features.audio_rows(mfcc, audio, spans, "cpu")
    # The noise that replaces the speech is drawn anew for each excerpt, so these are only near.
    quiet = features.audio_rows(mfcc, features.remove_speech(audio, words), spans, "cpu")
    assert dataset.manifest.speech_removed
    apart = [np.median(np.abs(stored("mfcc.npy") - rows).max(axis=1)) for rows in (quiet, spoken)]
    assert apart[0] < apart[1] / 10

    names = "features.names=[mfcc,resnet50]"
    done = series.build(names, "features.remove_speech=false", "features.precision=int8").done
    dataset = series.open()
    assert ("frames" in done, dataset.manifest.features_in_int8) == (False, ("resnet50",))
    np.testing.assert_allclose(stored("mfcc.npy"), spoken, atol=1e-4)
    jpegs = (sample["mid.jpg"] for sample in dataset.samples_of(tokens["key"][::7], decode=False))
    expected = features.image_rows(resnet50, jpegs, "cpu")
    np.testing.assert_allclose(stored("resnet50.npy")[::7], expected, atol=1e-4)


def test_stock_webdataset_reads_the_shards(built):
    dataset = built.open()
    fields = {
        "tokens": {"json", "begin.jpg", "mid.jpg", "end.jpg"},
        "segments": {"json", "flac", "mp4", "mfcc.npy"},
    }
    for view, expected in fields.items():
        paths = sorted(map(str, (built.dataset / "shards" / view).glob("*.tar")))
        samples = list(webdataset.WebDataset(paths, shardshuffle=False))
        assert sorted(s["__key__"] for s in samples) == sorted(dataset.table(view)["key"])
        for sample in samples:
            assert {name for name in sample if not name.startswith("__")} == expected
            assert json.loads(sample["json"])["key"] == sample["__key__"]


@pytest.mark.parametrize("view", ["tokens", "segments"])
def test_hugging_face_datasets_reads_the_cards_configs(built, tmp_path, view):
    import datasets

    loaded = datasets.load_dataset(str(built.dataset), view, cache_dir=str(tmp_path))
    assert set(loaded) == {"train", "val", "test"}
    keys = [key for split in loaded.values() for key in split["__key__"]]
    assert sorted(keys) == sorted(built.open().table(view)["key"])
    if view == "tokens":
        assert min(loaded["train"][0]["mid.jpg"].size) == 256
    else:
        first = loaded["train"][0]
        assert first["flac"] == built.open().sample(first["__key__"], decode=False)["flac"]
        assert np.shape(first["mfcc.npy"]) == (len(first["json"]["tokens"]), 13)


@pytest.mark.slow
def test_real_film_clips_build_with_resnet(reference, tmp_path):
    import peppa_data
    from tests.series import peppa

    source = reference / "video" / "with-subtitles"
    assert peppa("build", source, "-o", tmp_path, "--features", "resnet50").exit_code == 0
    dataset = peppa_data.open(tmp_path)
    assert dataset.episodes["subtitles"].tolist() == ["friday.vtt", "sintel_trailer.en.vtt"]
    assert dataset.tokens["aligned"].mean() > 0.9
    assert set(dataset.segments["kind"]) == {"dialog"}
    for sample in dataset.samples("segments"):
        assert sample["resnet50.npy"].shape == (len(sample["json"]["tokens"]), 2048)
