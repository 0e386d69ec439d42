"""Runs jobs on a Ray cluster.

Each Ray worker keeps one process of the kind that a local build uses, and hands its jobs to that.
So the threads, the bytes and the handling of a crashed or hung decoder are the same.
"""

import os
import socket
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import ExitStack
from functools import cache, cached_property
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from peppa_data.errors import PeppaError, SourceError
from peppa_data.runner.cache import Job
from peppa_data.runner.executor import PATIENCE, Executor, default_jobs
from peppa_data.runner.local_ray import local_ray
from peppa_data.runner.process import Process
from peppa_data.runner.versions import package_version

_GRACE = 1.5


class Cluster(Executor):
    """The cluster that this process has joined, else one that is running, else one of its own."""

    def __init__(self, jobs: int | None, device: str = "cpu", patience: float = PATIENCE) -> None:
        if not find_spec("ray"):
            raise PeppaError('--executor ray needs Ray. In the clone, run `pip install ".[ray]"`.')
        super().__init__(jobs, device, patience)
        self._stopped: Future[None] = Future()
        self._leaving = ExitStack()

    @cached_property
    def _ray(self) -> Any:
        import ray

        if not ray.is_initialized():
            cores = self._jobs or default_jobs()
            address = _running_cluster() or self._leaving.enter_context(local_ray(cores))
            joining = _aside(ray.init, address=address, logging_level="error", log_to_driver=False)
            self._leaving.callback(lambda: wait([joining], _GRACE).done and ray.shutdown())
            try:
                joining.result()
            except (OSError, RuntimeError, ValueError) as error:
                raise PeppaError(f"Cannot reach Ray at {address}: {error}") from error
        return ray

    @cached_property
    def _task(self) -> Any:
        # Ray would start a new worker, which loads the networks again, for each job on a GPU.
        return self._ray.remote(max_retries=0, max_calls=0)(_run_here)

    def _find_device(self) -> str:
        if self._wanted != "cpu" and self._ray.cluster_resources().get("GPU"):
            return "cuda"
        if self._wanted == "cuda":
            raise PeppaError("--device cuda was asked for, but Ray has no GPU. Use --device cpu.")
        return "cpu"

    def _places(self, gpu: bool) -> int:
        """By default twice what fits, so that no worker waits and an autoscaler sees demand."""
        resources = self._ray.cluster_resources()
        fitting = max(1, int(resources.get("GPU" if gpu else "CPU", 0)))
        return 2 * fitting if gpu else self._jobs or 2 * fitting

    def _run(self, job: Job, gpu: bool) -> PeppaError | None:
        if self._stopped.done():
            return PeppaError("The build has stopped.")
        needs = {"num_cpus": 0, "num_gpus": 1} if gpu else {"num_cpus": 1}
        reference = self._task.options(**needs).remote(job, self._patience, package_version())
        answer = reference.future()
        wait([answer, self._stopped], return_when=FIRST_COMPLETED)
        if not answer.done():
            self._ray.cancel(reference, force=True)
            return PeppaError("The build has stopped.")
        errors = self._ray.exceptions
        try:
            return answer.result()
        except (errors.RayTaskError, errors.RaySystemError) as error:
            return PeppaError(f"Ray cannot run peppa-data, which every node needs: {error}")
        except errors.RayError as error:
            detail = f"The Ray worker for this file was lost, again and again: {error}"
            return SourceError("crashed", detail)

    def close(self) -> None:
        super().close()
        self._stopped.set_result(None)
        for threads in self._threads.values():
            threads.shutdown()
        self._leaving.close()


def _running_cluster() -> str | None:
    """The one that RAY_ADDRESS names, or that `ray start` has made this machine a part of."""
    from ray._private.utils import read_ray_address

    named = os.environ.get("RAY_ADDRESS")
    if not (address := named or read_ray_address()):
        return None
    try:  # Ray itself would try a dead address for many minutes
        url = urlsplit(address if "://" in address else f"//{address}")
        if url.hostname and url.port:
            socket.create_connection((url.hostname, url.port), timeout=10).close()
    except (OSError, ValueError) as error:
        if named:
            raise PeppaError(f"Cannot reach Ray at RAY_ADDRESS={named}: {error}.") from error
        return None
    return address


def _aside(function: Callable[..., Any], **arguments: Any) -> Future[Any]:
    """Call in a thread of its own. Ctrl-C in the middle of joining would crash Ray's client."""
    future: Future[Any] = Future()

    def call() -> None:
        try:
            future.set_result(function(**arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=call, daemon=True).start()
    return future


def _run_here(job: Job, patience: float, version: str) -> PeppaError | None:
    if version != package_version():
        return PeppaError("A Ray node has another version of peppa-data. Install the same on all.")
    return _process(os.environ.get("CUDA_VISIBLE_DEVICES")).run(job, patience)


@cache
def _process(_gpus: str | None) -> Process:
    return Process()
