import io
import json
import random
import re
from dataclasses import replace
from itertools import pairwise

import pandas as pd
import pytest
import webvtt as their_vtt
from click.testing import CliRunner
from praatio.textgrid import openTextgrid

import peppa_data
from peppa_data.annotations.reading import read_annotation
from peppa_data.cli import main
from peppa_data.dataset.rows import EpisodeRow
from peppa_data.errors import PeppaError
from peppa_data.export.authors import VIDEO_LIST, authors_files
from peppa_data.export.folder import export
from peppa_data.export.textgrid import textgrid
from peppa_data.export.transcripts import Transcript
from peppa_data.export.webvtt import webvtt
from peppa_data.records import Cue, Cut, Story, Token
from peppa_data.settings.normalize import NormalizeSettings
from peppa_data.stages.split import split
from tests.toy_dataset import make_dataset

AWKWARD = 'Say "hi" <b>now</b> & go --> café\n\nNOTE &amp;'


def cue(text, start, **details):
    """A token a second, from half a second into the cue."""
    tokens = tuple(
        Token(
            form.lower(),
            "sound" if "*" in form else "word",
            form,
            n,
            start + n + 0.5,
            start + n + 1,
            True,
        )
        for n, form in enumerate(text.split())
    )
    return Cue(int(start) + 1, text, start, start + len(tokens) + 1, tokens, **details)


def guessed(cue):
    return replace(cue, tokens=tuple(replace(token, aligned=False) for token in cue.tokens))


def transcript(*cues, cuts=(), episode="s01e01", title=None):
    rows = split(episode, Story(0, 99, "", cues), cuts, {"dialog": "train", "narration": "val"}, 2)
    row = EpisodeRow(episode, f"{episode}.mp4", None, title, None, None, 0, 99, "train", None, 0)
    return Transcript(row, [(c, [t for t in rows.tokens if t.cue == c.cue]) for c in rows.cues])


def tiers(tmp_path, own, empty=False):
    (tmp_path / "a.TextGrid").write_text(textgrid([own]), "utf-8")
    grid = openTextgrid(str(tmp_path / "a.TextGrid"), empty, reportingMode="error")
    assert grid.validate("error")
    return {tier.name: [tuple(entry) for entry in tier.entries] for tier in grid.tiers}


def test_another_reader_finds_the_words_in_a_textgrid(tmp_path):
    cues = cue("Hello *laugh*", 1, speaker="Zoë"), guessed(cue("Bye", 5, narrator=True))
    assert tiers(tmp_path, transcript(*cues)) == {
        "words": [(1.5, 2, "hello"), (5.5, 6, "bye")],
        "sounds": [(2.5, 3, "*laugh*")],
        "estimated": [(5.5, 6, "bye")],
        "cues": [(1, 4, "Hello *laugh*"), (5, 7, "Bye")],
        "speakers": [(1, 4, "Zoë")],
        "segments": [(1.5, 3, "dialog"), (5.5, 6, "narration")],
        "episodes": [(0, 99, "s01e01")],
    }


@pytest.mark.parametrize("seed", range(20))
def test_overlapping_and_empty_tokens_give_a_whole_tier_with_every_word(tmp_path, seed):
    rng = random.Random(seed)
    starts = sorted(rng.choice([0, 1, 1.0004, 1.001, 99, rng.uniform(0, 3)]) for _ in range(12))
    tokens = tuple(
        Token(f"w{n}", "word", "", n, start, start + rng.choice([0, 1e-7, 0.2, 2]), True)
        for n, start in enumerate(starts)
    )
    words = tiers(tmp_path, transcript(Cue(1, "", 0, 0, tokens)), empty=True)["words"]
    assert " ".join(label for *_, label in words).split() == [token.text for token in tokens]
    assert words[0][0] == 0
    assert all(a[0] < a[1] == b[0] for a, b in pairwise(words))


def test_subtitles_time_each_aligned_word():
    cues = cue("Go, go home!", 3599, speaker="Tilly"), guessed(cue("Not sure", 3605))
    assert webvtt([transcript(*cues)]) == (
        "WEBVTT\n\n00:59:59.000 --> 01:00:03.000\n"
        "<v Tilly><00:59:59.500>Go, <01:00:00.500>go <01:00:01.500>home!\n\n"
        "01:00:05.000 --> 01:00:08.000\nNot sure\n"
    )


def test_a_timestamp_goes_before_a_whole_word_even_across_lines():
    own = cue("go on", 0)
    go, on = own.tokens
    own = replace(own, text="Ago gone go on\nand on", tokens=(go, replace(on, written="on and")))
    assert "Ago gone <00:00:00.500>go <00:00:01.500>on\nand on" in webvtt([transcript(own)])


def test_a_subtitle_starts_with_its_first_word_and_the_one_before_makes_way():
    cues = replace(cue("One", 0), end=5), replace(cue("Two", 3), start=5, end=6)
    captions = their_vtt.from_string(webvtt([transcript(*cues)]))
    assert [(c.start[-6:], c.end[-6:]) for c in captions] == [
        ("00.000", "03.500"),
        ("03.500", "06.000"),
    ]


def test_text_stays_text(tmp_path):
    own = transcript(cue(AWKWARD, 1, speaker="A>B"))
    assert tiers(tmp_path, own)["cues"][0][2] == " ".join(AWKWARD.split())
    [caption] = their_vtt.from_string(webvtt([own]))
    # `voice` and `text` are unescaped from webvtt-py 1.0 on, and not before.
    assert re.sub(r"<[\d:.]+>", "", caption.raw_text) == (
        '<v A&gt;B>Say "hi" &lt;b&gt;now&lt;/b&gt; &amp; go --&gt; café\nNOTE &amp;amp;'
    )
    assert len(re.findall(r"<[\d:.]+>", caption.raw_text)) == len(AWKWARD.split())


def test_a_built_episode_has_the_same_segments_for_the_authors_code():
    cues = cue("Cold open", 0), cue("*pig_sound* hi", 20), guessed(cue("Bye", 30, narrator=True))
    own = transcript(*cues, cue("End", 40), cuts=[Cut("intro", 5, 15)])
    text = dict(authors_files([own], True))["episodes/ep_1.json"]
    # Their code cuts from a side's first token to its last, and reads times with pandas.
    sides = [
        s[k]["tokenized"]
        for s in json.loads(text)["narrator_splits"]
        for k in ("context", "narration")
    ]
    spans = [
        pd.to_timedelta([s[0]["begin"], s[-1]["end"]]).total_seconds().tolist() for s in sides if s
    ]
    assert spans == [[0.5, 2], [20.5, 22], [30.5, 31], [40.5, 41]]
    back = read_annotation(text.encode(), "a.json", NormalizeSettings())
    assert back.episode.id == "s01e01"
    assert [(t.text, t.aligned) for c in back.story.cues[1:3] for t in c.tokens] == [
        ("*pigsound*", True),
        ("hi", True),
        ("bye", False),
    ]


def test_the_authors_code_finds_each_video_by_a_title_of_its_own():
    titles = ["'Tis; so", "Twice", "Twice", None]
    files = dict(
        authors_files(
            [transcript(cue("Hi", 0), episode=f"x{n}", title=t) for n, t in enumerate(titles)], True
        )
    )
    listed = pd.read_csv(io.StringIO(files.pop(VIDEO_LIST)), sep=";", quotechar="'", header=None)
    paths = dict(listed[[1, 2]].values)
    found = [paths[json.loads(text)["title"]][4:] for text in files.values()]
    assert found == ["x0.mp4", "x1.mp4", "x2.mp4", "x3.mp4"]


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dataset")
    make_dataset(folder, 2, media=False)
    return peppa_data.open(folder)


def test_the_command_writes_the_formats_asked_for(dataset, tmp_path):
    command = ["export", str(dataset.path), "-o", str(tmp_path), "--format"]
    result = CliRunner().invoke(main, [*command, "praat"])
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert "only textgrid, vtt, json" in result.output
    assert CliRunner().invoke(main, [*command, "TextGrid, vtt"]).exit_code == 0
    assert {path.suffix for path in tmp_path.glob("*/*")} == {".TextGrid", ".vtt"}


def test_an_edited_or_foreign_file_is_never_replaced(dataset, tmp_path):
    first, *_, last = (tmp_path / name for name in export(dataset, tmp_path).written)
    first.unlink()
    last.write_text("my own work")
    with pytest.raises(PeppaError, match=f"{last.name} was not written by an export"):
        export(dataset, tmp_path)
    assert (last.read_text(), first.exists()) == ("my own work", False)


def test_an_earlier_export_is_updated_and_its_other_files_are_named(dataset, tmp_path):
    make_dataset(tmp_path / "larger", 3, media=False)
    larger = peppa_data.open(tmp_path / "larger")
    larger.cues["text"] = "Earlier text"
    before = export(larger, tmp_path / "out", ["vtt"])
    after = export(dataset, tmp_path / "out", ["vtt"])
    assert "Earlier" not in (tmp_path / "out" / after.written[0]).read_text()
    assert after.left_over == before.written[2:] != ()


def test_sources_with_one_stem_get_a_file_each_and_none_leaves_the_folder(dataset, tmp_path):
    own = peppa_data.open(dataset.path)
    own.episodes["source"] = ["s/a.mp4", "s/A.mkv"]
    assert export(own, tmp_path, ["vtt"]).written == (
        "subtitles/s/a.mp4.vtt",
        "subtitles/s/A.mkv.vtt",
    )
    own.episodes["source"] = ["../../a.mp4", "b.mp4"]
    with pytest.raises(PeppaError, match="outside SOURCE"):
        export(own, tmp_path)
