from contextlib import closing

import pytest

from peppa_data.errors import PeppaError
from peppa_data.runner.cache import Cache
from peppa_data.runner.executor import Local
from peppa_data.runner.run import Run
from tests.runner.toy_steps import decoder, dies_once, doubled, parity, pid, risky
from tests.videos import numbered


@pytest.fixture(scope="module")
def workers():
    with closing(Local(2)) as executor:
        yield executor


@pytest.fixture
def new_run(tmp_path, workers):
    return lambda: Run(Cache(tmp_path), workers, progress=False)


def test_a_step_is_redone_only_when_the_content_that_it_reads_changes(new_run):
    def chain(number):
        run = new_run()
        return run.once(doubled, run.once(parity, number)).load(), run.done

    assert chain(1) == (2, {"parity": 1, "doubled": 1})
    assert chain(1) == (2, {})
    assert chain(3) == (2, {"parity": 1})
    assert chain(4) == (0, {"parity": 1, "doubled": 1})


def test_a_crash_or_refusal_costs_one_source_and_is_not_marked_done(new_run):
    calls = {what: (what,) for what in ("a", "crash", "b", "refuse", "c")}
    run = new_run()
    assert [result.load() for result in run.each(risky, calls).values()] == ["a", "b", "c"]
    assert [(p.source, p.reason) for p in run.problems] == [
        ("crash", "crashed"),
        ("refuse", "refused"),
    ]
    again = new_run()
    again.each(risky, calls)
    assert again.done == {"risky": 2}


def test_a_full_disk_stops_the_run_and_leaves_nothing_half_written(new_run, tmp_path):
    with pytest.raises(PeppaError, match="No space left"):
        new_run().each(risky, {"a": ("full",)})
    assert not list(tmp_path.rglob("half-written"))


def test_pruning_keeps_what_is_in_use_and_what_is_not_ours(new_run, tmp_path):
    old = new_run().once(parity, 1)
    (tmp_path / "parity" / "notes.txt").write_text("mine")
    hashed = tmp_path / "parity" / ("0" * 32)
    hashed.mkdir()
    run = new_run()
    new = run.once(parity, 2)
    run.cache.prune()
    assert set(old.path.parent.iterdir()) == {new.path, hashed, tmp_path / "parity" / "notes.txt"}


def test_a_job_whose_worker_was_killed_is_tried_again(new_run, tmp_path):
    assert new_run().once(dies_once, str(tmp_path / "marker")).load() == 1


def test_a_hang_costs_one_source_and_slow_work_costs_none(tmp_path):
    video = numbered(tmp_path / "a.mp4", 1)
    with closing(Local(4, patience=2)) as executor:
        run = Run(Cache(tmp_path), executor, progress=False)
        run.start(risky, {"": ("freeze",)})
        decoded = run.each(decoder, {how: (video, how) for how in ("spins", "sleeps", "crawls")})
        assert list(decoded) == ["crawls"]
        assert list(run.each(risky, {what: (what,) for what in ("freeze", "next")})) == ["next"]
    assert {p.source: p.reason for p in run.problems} == dict.fromkeys(
        ["spins", "sleeps", "freeze"], "hung"
    )


def test_work_that_was_started_ahead_gives_way_and_is_done_once(tmp_path):
    with closing(Local(1)) as executor:
        run, ahead = Run(Cache(tmp_path), executor, progress=False), {0: (0, 0.2), 1: (1,), 2: (2,)}
        run.start(pid, ahead)
        _, urgent = run.once(pid, 3).load()
        assert run.all(pid, ahead)[1].load()[1] > urgent
    assert run.done == {"pid": 4}


def test_one_process_does_all_the_work_for_a_gpu_beside_the_others(new_run):
    run = new_run()
    on_gpu, _ = run.attempt(pid, {n: (n, 0.05) for n in range(4)}, gpu=True)
    [only] = {result.load()[0] for result in on_gpu.values()}
    assert only not in {r.load()[0] for r in run.all(pid, {n: (n,) for n in range(4, 8)}).values()}
