import pytest

from tests.series import DOUBLE, NUMBERED, SINGLE


def entry(cue, source=SINGLE, **change):
    return {"source": source, "place": int(cue["place"]), "text": cue["text"]} | change


def dialog(series, episode="s01e01"):
    cues = series.open().cues.query("episode == @episode and not narrator")
    return cues[~cues["place"].duplicated(keep=False) & (cues["text"].str.count(" ") > 3)]


def test_a_narrator_flag_reaches_the_shards_and_decodes_nothing(series):
    cue = dialog(series).iloc[0]
    series.correct(cues=[entry(cue, narrator="yes", text=cue["text"].upper())])
    written = (series.dataset / "corrections.yaml").read_bytes()
    assert not {"audio", "align", "frames", "mfcc"} & set(series.build().done)
    dataset = series.open()
    [row] = dataset.cues.query("episode == 's01e01' and place == @cue.place").itertuples()
    assert (row.narrator, row.decided_by) == (True, "correction")
    key = dataset.tokens.query("episode == 's01e01' and cue == @row.cue")["key"].iloc[0]
    assert dataset.sample(key)["json"]["narrator"]
    assert (series.dataset / "corrections.yaml").read_bytes() == written


def test_new_text_and_exclusion_redo_one_source(series):
    cues = dialog(series, "s01e04")
    changed, dropped = cues.iloc[0], cues.iloc[1]
    series.correct(
        cues=[
            entry(changed, NUMBERED, new_text="[laughs] " + changed["text"]),
            entry(dropped, NUMBERED, exclude=True),
        ]
    )
    done = series.build().done
    assert [done[step] for step in ("align", "mfcc")] == [1, 1]
    assert 1 <= done["frames"] <= 2  # this episode is decoded in two pieces
    dataset = series.open()
    now = dataset.cues.query("episode == 's01e04'").set_index("place")
    number = now.loc[changed["place"], "cue"]
    tokens = dataset.tokens[
        (dataset.tokens["episode"] == "s01e04") & (dataset.tokens["cue"] == number)
    ]
    assert tokens["text"].iloc[0] == "*laugh*"
    assert dropped["place"] not in now.index
    assert "excluded" in set(dataset.problems["reason"])


def test_cuts_offsets_and_excluded_episodes_win(series):
    series.correct(
        cuts=[{"source": SINGLE, "spans": [{"kind": "intro", "start": 0, "end": "0:12.5"}]}],
        offsets=[{"source": NUMBERED, "seconds": -9}],
        episodes=[{"source": DOUBLE, "part": 1, "exclude": True}],
    )
    report = series.build(until="sync")
    dataset = series.open()
    assert report.failed == ()
    assert dataset.episodes["episode"].tolist() == ["s01e01", "s01e03", "s01e04"]
    assert dataset.cuts.query("source == @SINGLE")["end"].tolist() == [12.5]
    assert dataset.cues.query("episode == 's01e01'")["end"].min() > 12.5

    from peppa_data.text.subtitles import read_subtitles

    [file] = series.source.glob("S01E04*.srt")
    starts = {subtitle.place: subtitle.start for subtitle in read_subtitles(file.read_bytes(), "")}
    cues = dataset.cues.query("episode == 's01e04'")
    assert cues["start"].tolist() == pytest.approx([starts[place] - 9 for place in cues["place"]])


def test_entries_that_match_nothing_are_reported(series):
    cue = dialog(series).iloc[0]
    before = series.open().cues
    series.correct(
        cues=[entry(cue, narrator=True, place=999), entry(cue, "gone.mp4", narrator=True)],
        episodes=[{"source": SINGLE, "part": 2, "exclude": True}],
        offsets=[{"source": SINGLE, "subtitles": "other.srt", "seconds": 1}],
    )
    missed = [p for p in series.build().problems if p.reason == "unmatched_correction"]
    assert [(p.source, p.stage) for p in missed] == [
        ("gone.mp4", "scan"),
        (SINGLE, "trim"),
        (SINGLE, "sync"),
        (SINGLE, "tag"),
    ]
    assert f"That text is at place {cue['place']}" in missed[-1].detail
    assert series.open().cues.equals(before)


def test_a_correction_leaves_the_other_episode_of_its_file_alone(series):
    series.correct(cues=[entry(dialog(series, "s01e03").iloc[-1], DOUBLE, exclude=True)])
    done = series.build().done
    assert [done[step] for step in ("speech_removal", "mfcc", "segments")] == [1, 1, 1]
    assert done["frames"] <= 2  # each of the two episodes is decoded in two pieces
