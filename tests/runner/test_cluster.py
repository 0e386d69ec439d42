"""Builds on a real Ray on this machine."""

import ipaddress
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from peppa_data import storage
from peppa_data.errors import PeppaError
from peppa_data.runner.local_ray import local_ray
from tests.s3 import upload
from tests.series import Series

pytestmark = pytest.mark.slow


def started(series, step, *options):
    """A build on Ray, once it has done some of a step."""
    command = [sys.executable, "-m", "peppa_data", "build", series.source, "-o", series.dataset]
    command += ["--features", "mfcc", "--episodes", series.source / "episodes.csv", *options]
    environment = {name: value for name, value in os.environ.items() if name != "RAY_ADDRESS"}
    build = psutil.Popen(
        [*map(str, command), "--executor", "ray"],
        env=environment,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    while not storage.children(series.dataset / "work" / step):
        assert build.poll() is None
        time.sleep(0.05)
    return build


def kill_a_busy_worker(build):
    while build.poll() is None:
        for process in build.children(recursive=True):
            with suppress(psutil.Error):
                if "".join(process.cmdline()).startswith("ray::_run_here"):
                    process.kill()
                    return
    pytest.fail("the build ended before a worker could be killed")


def test_a_killed_worker_changes_no_byte(built, tmp_path):
    series = Series(built.source, tmp_path)
    build = started(series, "sync", "--jobs", "3")
    kill_a_busy_worker(build)
    assert build.wait() == 0
    assert series.checksums() == built.checksums()
    assert series.open().manifest == built.open().manifest


def test_a_cluster_needs_no_shared_disk(built, bucket):
    series = Series(upload(built.source, bucket / "ray/in"), bucket / "ray/out")
    assert started(series, "audio").wait() == 0
    assert series.checksums() == built.checksums()


def test_ray_listens_on_loopback_alone_and_ctrl_c_leaves_nothing_of_it(built, tmp_path):
    build = started(Series(built.source, tmp_path), "sync")
    children = build.children(recursive=True)
    listening = [
        ipaddress.ip_address(connection.laddr.ip.removeprefix("::ffff:"))
        for process in (build, *children)
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    os.killpg(build.pid, signal.SIGINT)
    assert build.wait() == 130
    _, alive = psutil.wait_procs(children, timeout=5)
    assert [p.cmdline() for p in alive if p.status() != psutil.STATUS_ZOMBIE] == []
    assert listening
    assert [address for address in listening if not address.is_loopback] == []


def test_ray_address_names_a_cluster_that_outlives_the_build(series, monkeypatch):
    import ray

    with local_ray(2) as address:
        monkeypatch.setenv("RAY_ADDRESS", address)
        for seconds in 1, 2:
            assert series.build(f"split.clip_seconds={seconds}", executor="ray").done["split"] == 4
            assert not ray.is_initialized()
    with pytest.raises(PeppaError, match="Cannot reach Ray"):
        series.build(executor="ray")
