"""Sources, datasets and loaders in a bucket of a real S3 server."""

import os
import subprocess
import sys

import numpy as np
import pytest

import peppa_data
from peppa_data import storage
from peppa_data.dataset import clip_loader, episode_loader
from peppa_data.errors import PeppaError
from peppa_data.inspection.verify import verify
from peppa_data.runner import lock
from tests.s3 import upload
from tests.series import NUMBERED, Series, peppa

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def remote(built, bucket):
    """Its names have characters that mean something in a URL or a glob."""
    source = upload(built.source, bucket / "show [HD] #1 100%")
    (source / "S09E09.mp4").write_bytes(b"not a video")
    series = Series(source, bucket / "out/data set")
    (series.dataset / "shards/notes.txt").write_bytes(b"mine")
    assert series.build().failed == ("S09E09.mp4",)
    (source / "S09E09.mp4").unlink()
    assert set(series.build().done) == {"tables"}
    return series


def test_a_bucket_gets_the_bytes_that_a_disk_does(remote, built):
    assert remote.checksums() == built.checksums()
    assert verify(remote.open()) == []
    assert (remote.dataset / "shards/notes.txt").read_bytes() == b"mine"


def test_a_rerun_does_nothing_until_something_changes(remote):
    assert remote.build().done == {}
    shard = remote.dataset / remote.open().manifest.shards[0].path
    shard.write_bytes(b"damaged")
    assert len(verify(remote.open())) == 1
    assert remote.build().done == {"shard": 1}
    assert verify(remote.open()) == []


def test_loaders_give_the_same_batches_even_in_worker_processes(remote, built):
    def batches(dataset, workers):
        clips = clip_loader(dataset, batch_size=4, workers=workers)
        episodes = episode_loader(dataset, features=["mfcc"], workers=workers)
        return [part for batch in clips for part in batch], len(list(episodes))

    (there, count), (here, expected) = batches(str(remote.dataset), 2), batches(built.dataset, 0)
    assert count == expected > 0
    assert len(here) > 0
    for one, other in zip(there, here, strict=True):
        np.testing.assert_array_equal(one, other)


def test_commands_take_addresses(remote, built, tmp_path):
    key = built.open().tokens["key"][0]
    for command, *rest in ["stats"], ["sample", key], ["search", "the"], ["episode", "s01e01"]:
        there, here = (peppa("inspect", command, s.dataset, *rest) for s in (remote, built))
        assert (there.exit_code, there.stdout) == (0, here.stdout)
    assert peppa("export", f"{remote.dataset}/", "-o", tmp_path).exit_code == 0
    assert "needs a folder" in peppa("review", remote.dataset).stderr


def test_a_model_is_trained_and_scored_from_the_bucket(remote, tmp_path):
    trained = peppa("train", "timing", remote.dataset, "-o", tmp_path, "--set", "trainer.epochs=2")
    assert trained.exit_code == 0
    assert peppa("evaluate", tmp_path).exit_code == 0
    assert remote.open().fingerprint in (tmp_path / "metrics.json").read_text()


def test_an_import_takes_its_videos_from_the_bucket(remote, built, tmp_path):
    assert peppa("export", built.dataset, "-o", tmp_path, "--format", "json").exit_code == 0
    [annotation] = tmp_path.glob("**/*4.json")
    output, options = remote.dataset.parent / "imported", ("--features", "none")
    done = peppa("import", annotation, "-o", output, "--videos", remote.source / NUMBERED, *options)
    assert done.exit_code == 0
    imported = peppa_data.open(output)
    assert (verify(imported), imported.episodes["source"].tolist()) == ([], [NUMBERED])


def test_one_video_in_a_bucket_finds_its_subtitles(remote, tmp_path):
    assert peppa("normalize", remote.source / NUMBERED, "-o", tmp_path).exit_code == 0
    assert peppa_data.open(tmp_path).tokens["episode"].unique().tolist() == ["s01e04"]


def test_a_correction_in_the_bucket_is_applied_and_an_open_reader_notices(remote, built):
    reader, before = remote.open(), storage.objects(remote.dataset / "work/frames")
    remote.correct(episodes=[{"source": NUMBERED, "exclude": True}])
    assert "frames" not in remote.build().done
    assert "s01e04" not in set(remote.open().episodes["episode"])
    assert storage.objects(remote.dataset / "work/frames").keys() < before.keys()
    assert verify(remote.open()) == []
    with pytest.raises(PeppaError, match="rebuilt after it was opened"):
        reader.table("tokens")


def test_a_second_build_is_refused_and_a_killed_one_is_not_waited_for(bucket, monkeypatch):
    path = bucket / "locks/lock"
    with lock.locked(path, bucket) as check:
        with pytest.raises(PeppaError, match="Another build"), lock.locked(path, bucket):
            pass
        check()
        path.write_bytes(b"a build that took over, and then died")
        with pytest.raises(PeppaError, match="Another build"):
            check()
    assert path.exists()
    monkeypatch.setattr(lock, "_EXPIRY", 0.5)
    with lock.locked(path, bucket) as check:
        check()
    assert not path.exists()


@pytest.mark.parametrize("condition", [{"IfNoneMatch": "*"}, {"IfMatch": '"0123"'}])
def test_the_loser_of_a_race_for_the_lock_is_refused(bucket, condition):
    lease = lock._Lease(bucket / f"locks/{next(iter(condition))}", PeppaError("taken"))
    with pytest.raises(PeppaError, match="taken"):
        lease._write(condition)


def test_someone_elses_object_is_never_replaced(built, bucket):
    (bucket / "theirs/README.md").write_bytes(b"mine")
    with pytest.raises(PeppaError, match=r"README\.md was not written by a build"):
        Series(built.source, bucket / "theirs").build()
    assert list(storage.objects(bucket / "theirs")) == ["README.md"]


@pytest.mark.parametrize(
    ("arguments", "change", "message"),
    [
        (["inspect", "stats", "s3://bucket/nothing"], {}, "s3://bucket/nothing is not a dataset"),
        (["scan", "s3://bucket/nothing", "-o", "x"], {}, "no file or folder s3://bucket/nothing"),
        (["inspect", "stats", "s3://bucket/a"], {"AWS_SECRET_ACCESS_KEY": "wrong"}, "Cannot read"),
        (["scan", "s3://bucket/a", "-o", "x"], {"AWS_ACCESS_KEY_ID": ""}, "credentials"),
    ],
)
def test_a_wrong_address_or_key_gets_one_clear_line(bucket, tmp_path, arguments, change, message):
    done = subprocess.run(
        [sys.executable, "-m", "peppa_data", *arguments],
        env=os.environ | change,
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr
    assert not list(tmp_path.iterdir())
