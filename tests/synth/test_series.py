import csv
import json
import sys
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from benchmarks.synth import clips
from peppa_data import weights
from peppa_data.errors import PeppaError
from peppa_data.media.audio import read_audio
from peppa_data.media.video import Video
from peppa_data.records import SAMPLE_RATE
from peppa_data.synth import DEMO, generate, voices
from peppa_data.synth.bundle import demo_releases
from peppa_data.synth.script import Layout, Line, write_screenplay
from peppa_data.synth.soundtrack import CLIP, perform
from peppa_data.synth.world import NARRATOR, dice

SEED = 3  # its raw series opens with a double episode


def truths(folder):
    return [json.loads(path.read_bytes()) for path in sorted(folder.glob("truth/*.json"))]


def loudness(audio, start, end):
    return np.std(audio[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)])


def test_the_demo_is_small_raw_and_as_the_generator_writes_it():
    assert sum(path.stat().st_size for path in DEMO.rglob("*") if path.is_file()) < 3_000_000
    files = truths(DEMO)
    assert [len(truth["episodes"]) for truth in files] == [1, 2, 1]
    assert files[2]["clock"]["rate"] != 1 and files[2]["clock"]["offset"] != 0
    for release, truth in zip(demo_releases(), files, strict=True):
        assert (truth["source"], truth["subtitles"]) == (release.video, release.subtitles)
        shots = [shot for play in release.screenplays for shot in play.shots]
        written = [line.text for shot in shots for line in shot.narration + shot.dialog]
        assert [line["text"] for line in truth["lines"] if line["episode"]] == written


def test_the_truth_of_a_double_episode_fits_its_sound_and_picture():
    truth = truths(DEMO)[1]
    audio = read_audio(DEMO / truth["source"])
    lines = [line for line in truth["lines"] if line["episode"]]
    speech = [loudness(audio, line["start"], line["end"]) for line in lines]
    pauses = [loudness(audio, line["end"] + 0.02, line["end"] + 0.12) for line in lines]
    assert min(speech) > 4 * np.median(pauses)

    times, pictures = zip(*Video(DEMO / truth["source"]), strict=True)
    assert times[-1] == pytest.approx(truth["cuts"][-1]["end"] - 0.1)
    light = np.array([picture.to_ndarray()[:270:9, ::9] for picture in pictures], dtype=float)
    change = np.abs(np.diff(light, axis=0)).mean(axis=(1, 2))
    for story in truth["episodes"]:
        at = round(story["start"] * 10) - 1
        assert change[at - 10 : at + 10].argmax() == 10


def test_a_line_depends_on_its_dice_and_not_on_what_was_said_before():
    first, other, again = (voices.speak(NARRATOR, "In the snow.", dice(n)) for n in (1, 2, 1))
    assert np.array_equal(first.wave, again.wave)
    assert not np.array_equal(first.wave, other.wave)


def test_words_that_espeak_joins_each_get_their_own_time():
    speech = voices.speak(NARRATOR, "Mr. Badger, I am in the castle. Hello!", dice(0))
    assert [word.text for word in speech.words][:6] == ["Mr", "Badger", "I", "am", "in", "the"]
    assert all(word.start < word.end for word in speech.words)
    assert all(first.end <= second.start for first, second in pairwise(speech.words))
    assert speech.words[0].start < 0.1
    assert speech.length - 0.15 < speech.words[-1].end <= speech.length


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 2])
def test_a_narration_too_short_for_its_clips_is_drawn_out(count):
    play = write_screenplay(0, 1, Layout((count,), ((1,),)))
    shot = replace(play.shots[0], narration=(Line(NARRATOR, "Oscar is on the moon.", ""),) * count)
    events = perform(replace(play, shots=(shot,))).events
    narration = [event for event in events if event.narrator and event.start > 8]
    assert narration[-1].words[-1].end - narration[0].words[0].start > CLIP * count + 0.1


@pytest.mark.parametrize(("episodes", "jobs"), [(0, 1), (10**6, 1), (1, 0)])
def test_impossible_counts_are_refused(tmp_path, episodes, jobs):
    with pytest.raises(PeppaError, match="must be"):
        generate(tmp_path, episodes, jobs=jobs)


def test_someone_elses_episode_list_is_kept(tmp_path):
    (tmp_path / "episodes.csv").write_text("mine")
    with pytest.raises(PeppaError, match=r"episodes\.csv is in the way"):
        generate(tmp_path, 1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("form", [Path, str])
def test_a_file_given_as_the_folder_is_named(tmp_path, form):
    (tmp_path / "show").write_text("mine")
    with pytest.raises(PeppaError, match="show is a file"):
        generate(form(tmp_path / "show"), 1)


def test_without_piper_the_remedy_comes_before_any_work(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "piper", None)
    with pytest.raises(PeppaError, match=r"pip install .*\[synth\]"):
        generate(tmp_path / "show", 1)
    assert not (tmp_path / "show").exists()


def test_without_a_voice_the_remedy_comes_before_any_work(tmp_path, monkeypatch):
    def unreachable(wanted):
        raise weights.MissingWeightsError(wanted.file)

    monkeypatch.setattr(voices, "resolve", unreachable)
    monkeypatch.setattr(voices, "SHA256", {"nobody": "0"})
    with pytest.raises(PeppaError, match=r"en_US-nobody-medium.*with a connection"):
        generate(tmp_path / "show", 1)
    assert not (tmp_path / "show").exists()


@pytest.mark.slow
def test_an_episode_is_the_same_alone_among_others_and_in_the_raw_twin(tmp_path):
    alone, both, raw = (tmp_path / name for name in ("alone", "both", "raw"))
    ticks = []
    generate(alone, 1, SEED)
    generate(both, 2, SEED, jobs=2)
    generate(raw, 2, SEED, raw=True, progress=lambda: ticks.append(1))
    assert len(ticks) == 2

    first = list(alone.rglob("S01E01 - *"))
    assert len(first) == 3
    for path in first:
        assert path.read_bytes() == (both / path.relative_to(alone)).read_bytes()

    (double,) = truths(raw)
    with (raw / "episodes.csv").open(newline="") as file:
        rows = [(row["number"], row["path"]) for row in csv.DictReader(file)]
    assert rows == [("1", double["source"]), ("2", double["source"])]
    joined = read_audio(raw / double["source"])
    for truth, story in zip(truths(both), double["episodes"], strict=True):
        lines = [line for line in truth["lines"] if line["episode"]]
        assert clips(lines, narrator=True) >= 10
        assert 55 < story["end"] - story["start"] < 80
        twin = [line["text"] for line in double["lines"] if line["episode"] == story["episode"]]
        assert twin == [line["text"] for line in lines]
        clean = read_audio(both / truth["source"])[8 * SAMPLE_RATE :][: 50 * SAMPLE_RATE]
        same = joined[round(story["start"] * SAMPLE_RATE) :][: len(clean)]
        assert np.corrcoef(clean, same)[0, 1] > 0.98
