"""A second build does what changed, and no more."""

import os
import shutil

import pytest

from peppa_data.errors import PeppaError
from peppa_data.inspection.verify import verify
from peppa_data.runner.build import STAGES
from tests.series import NUMBERED, SINGLE, peppa
from tests.videos import numbered

DECODING = {"audio", "frames", "mfcc", "align"}


def test_nothing_changed_means_nothing_is_done_or_touched(built):
    def times():
        return {file: (built.dataset / file).stat().st_mtime_ns for file in built.checksums()}

    before = times()
    assert built.build().done == {}
    assert times() == before


def test_a_stage_command_leaves_a_finished_dataset_whole(built):
    before = built.checksums()
    built.build(until="align")
    assert built.checksums() == before


def test_a_renamed_file_keeps_its_keys_and_is_not_decoded_again(series):
    before = series.open().tokens
    for path in series.source.glob("S01E01*"):
        path.rename(path.with_stem("Ça va 1.0 s01e01"))
    assert not DECODING - {"align"} & set(series.build().done)
    assert series.open().tokens.equals(before)


def test_a_new_feature_is_added_alone(series):
    series.build("features.names=[]")
    shutil.rmtree(series.dataset / "work" / "audio_features-mfcc")
    assert "mfcc.npy" not in next(series.open().samples())
    done = series.build().done
    assert set(done) == {"mfcc", "shard", "tables"}
    assert done["shard"] == sum(s.view == "segments" for s in series.open().manifest.shards)


def test_changed_settings_redo_their_stage_and_remove_stale_shards(series):
    ranges = "split.dialog={train: [1, 9]}", "split.narration={test: [1, 3]}"
    report = series.build(*ranges, "shard.tokens=1", "shard.sample_rate=22050", "shard.channels=2")
    assert not DECODING & set(report.done)
    assert [(p.source, p.stage) for p in report.problems if p.reason == "no_split"] == [
        (NUMBERED, "split")
    ]
    names = {path.name for path in (series.dataset / "shards" / "tokens").iterdir()}
    groups = "dialog-train", "narration-test"
    assert names == {f"{group}-00000{n}.tar" for group in groups for n in range(3)}
    sample = next(series.open().samples())
    seconds = sample["json"]["end"] - sample["json"]["start"]
    assert sample["flac"].shape == (pytest.approx(seconds * 22_050, abs=1), 2)
    assert verify(series.open()) == []


def test_a_damaged_or_deleted_shard_is_written_again(series):
    first, second, *_ = (series.dataset / shard.path for shard in series.open().manifest.shards)
    first.unlink()
    second.write_bytes(b"damaged")
    series.build()
    assert verify(series.open()) == []


def test_bad_files_are_named_and_the_rest_is_built(series):
    (series.source / "S02E01.mp4").touch()
    numbered(series.source / "S02E02.mkv", 1)
    for path in series.source.glob("S01E04*.srt"):
        path.write_text("<!DOCTYPE html><html><title>404 Not Found</title></html>")
    result = peppa("build", series.source, "-o", series.dataset, "--features", "mfcc")
    assert result.exit_code == 1
    assert "S02E01.mp4: The file is empty" in result.stdout
    assert "S02E02.mkv: The file has no audio" in result.stdout
    assert f"{NUMBERED}: " in result.stdout
    assert "3 episodes" in result.stdout
    assert {"S02E01.mp4", "S02E02.mkv", NUMBERED} <= set(series.open().problems["source"])


def test_a_build_that_gives_nothing_leaves_the_last_dataset(series):
    before = series.checksums()
    for video in series.source.glob("*.mp4"):
        video.write_bytes(b"")
    assert series.build().episodes == 0
    assert series.checksums() == before


def test_splits_by_number_need_the_episode_list(built):
    with pytest.raises(PeppaError, match="--episodes FILE"):
        built.build(pipeline="peppa", episodes=None)


@pytest.mark.parametrize(
    ("stage", "tables"),
    [
        ("scan", {"episodes", "problems"}),
        ("normalize", {"episodes", "problems", "cuts", "cues", "tokens"}),
    ],
)
def test_a_stage_writes_the_tables_known_so_far(series, stage, tables):
    (series.dataset / "manifest.json").unlink()
    (series.dataset / "README.md").unlink()
    for folder in "tables", "shards":
        shutil.rmtree(series.dataset / folder)
    result = peppa(stage, series.source / SINGLE, "-o", series.dataset)
    assert result.exit_code == 0
    assert {path.stem for path in (series.dataset / "tables").iterdir()} == tables
    assert series.open().episodes["source"].tolist() == [SINGLE]
    assert peppa("inspect", "stats", series.dataset).exit_code == 0


def test_a_new_episode_is_the_only_one_that_is_decoded(series, tmp_path):
    for path in list(series.source.glob("S01E04*")):
        shutil.move(path, tmp_path)
    series.build()
    for path in tmp_path.glob("S01E04*"):
        shutil.move(path, series.source)
    done = series.build().done
    assert [done[step] for step in ("audio", "frames", "mfcc")] == [1, 2, 1]


def test_a_rerun_skips_the_stages_only_while_every_input_is_the_same(series, monkeypatch):
    def ran(*overrides):
        calls.clear()
        report = series.build(*overrides)
        assert report.episodes == 4
        return bool(calls)

    calls, trim = [], STAGES["trim"]
    monkeypatch.setitem(STAGES, "trim", lambda state: (calls.append(1), trim(state)))
    [subtitles] = series.source.glob("S01E04*.srt")
    listing = series.source / "episodes.csv"
    assert [ran(), ran()] == [True, False]
    for change in (
        lambda: subtitles.write_bytes(subtitles.read_bytes().replace(b"Felix", b"FELIX")),
        lambda: listing.write_bytes(listing.read_bytes().replace(b"Felix", b"FELIX")),
        lambda: series.correct(episodes=[{"source": SINGLE, "exclude": False}]),
        (series.dataset / "tables" / "cues.parquet").unlink,
        (series.dataset / "README.md").unlink,
    ):
        change()
        assert [ran(), ran()] == [True, False]
    assert ran("pairs.min_count=12")
    (series.source / "S02E01.mp4").touch()
    assert [ran(), ran()] == [True, False]
    (series.source / "S02E01.mp4").write_text("may have been a failing disk")
    assert [ran(), ran()] == [True, True]


def test_a_pipe_under_a_videos_name_costs_one_file(series):
    os.mkfifo(series.source / "S02E01.mp4")
    report = series.build()
    assert (report.failed, report.episodes) == (("S02E01.mp4",), 4)
