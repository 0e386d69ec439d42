"""A build harms nothing that it did not write, and can be stopped at any moment."""

import signal
import subprocess
import sys
import time

import filelock
import psutil
import pytest

from peppa_data import storage
from peppa_data.errors import PeppaError
from peppa_data.inspection.verify import verify
from tests.series import Series


@pytest.mark.parametrize("name", ["README.md", "manifest.json", "tables/tokens.parquet"])
def test_someone_elses_file_is_never_replaced(built, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("{}")
    with pytest.raises(PeppaError, match=name):
        Series(built.source, tmp_path).build()
    assert [path.read_text() for path in tmp_path.rglob("*") if path.is_file()] == ["{}"]


def test_other_files_and_an_edited_card_outlive_rebuilds(series):
    mine = [series.dataset / name for name in ("README.md", "shards/notes.txt", "work/notes.txt")]
    for path in mine:
        path.write_text("mine")
    series.build("split.clip_seconds=1")
    series.build("split.clip_seconds=2")
    assert [path.read_text() for path in mine] == ["mine"] * 3


def test_a_second_build_is_refused(built):
    lock = filelock.FileLock(built.dataset / "work" / ".peppa" / "lock")
    with lock, pytest.raises(PeppaError, match="Another build"):
        built.build()


def test_a_reader_never_mixes_two_builds(series, monkeypatch):
    reader = series.open()
    moves = iter([storage.move] * 3)

    def move_then_die(*paths):
        next(moves, lambda *_: sys.exit())(*paths)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(storage, "move", move_then_die)
        series.build("shard.tokens=1")
    with pytest.raises(PeppaError, match="stopped while it wrote"):
        series.open()
    series.build("shard.segments=1")
    assert verify(series.open()) == []
    with pytest.raises(PeppaError, match="rebuilt after it was opened"):
        reader.table("tokens")


@pytest.mark.slow
def test_a_build_that_is_stopped_again_and_again_ends_with_the_same_bytes(built, tmp_path):
    command = [sys.executable, "-m", "peppa_data", "build", built.source, "-o", tmp_path]
    command += ["--features", "mfcc", "--episodes", built.source / "episodes.csv"]
    for step, stop in (
        ("sync", signal.SIGKILL),
        ("voices", signal.SIGINT),
        ("segments", signal.SIGKILL),
    ):
        process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        while not (tmp_path / "work" / step).exists():
            assert process.poll() is None
            time.sleep(0.02)
        workers = psutil.Process(process.pid).children()
        process.send_signal(stop)
        assert process.wait() == (130 if stop == signal.SIGINT else -stop)
        _, alive = psutil.wait_procs(workers, timeout=10)
        assert workers
        assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)
    resumed = Series(built.source, tmp_path)
    resumed.build(jobs=1)
    assert resumed.checksums() == built.checksums()
