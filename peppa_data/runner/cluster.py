"""Runs jobs on a Ray cluster.

Each Ray worker keeps one process of the kind that a local build uses, and hands its jobs to that.
So the threads, the bytes and the handling of a crashed or hung decoder are the same.
"""

import logging
import os
from concurrent.futures import FIRST_COMPLETED, Future, wait
from functools import cache, cached_property
from importlib.util import find_spec
from typing import Any

from peppa_data.errors import PeppaError, SourceError
from peppa_data.runner.cache import Job
from peppa_data.runner.executor import PATIENCE, Executor, default_jobs
from peppa_data.runner.process import Process
from peppa_data.runner.versions import package_version


class Cluster(Executor):
    """The cluster that this process has joined or RAY_ADDRESS names, or else one of its own."""

    def __init__(self, jobs: int | None, device: str = "cpu", patience: float = PATIENCE) -> None:
        if not find_spec("ray"):
            raise PeppaError('--executor ray needs Ray. In the clone, run `pip install ".[ray]"`.')
        super().__init__(jobs, device, patience)
        self._version = package_version()
        self._stopped: Future[None] = Future()
        self._joined = False

    @cached_property
    def _ray(self) -> Any:
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        if not (address := os.environ.get("RAY_ADDRESS")):
            # Whoever reaches Ray's ports can run code, so a cluster of our own is on loopback.
            os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        import ray

        if not ray.is_initialized():
            self._joined = True
            own = {"address": "local", "num_cpus": self._jobs or default_jobs()}
            own |= {"include_dashboard": False, "object_store_memory": 2**28}
            where = {"address": address} if address else own
            try:
                ray.init(**where, logging_level=logging.ERROR, log_to_driver=False)
            except (OSError, RuntimeError, ValueError) as error:
                raise PeppaError(f"Cannot reach Ray at {where['address']}: {error}") from error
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
        resources = self._task and self._ray.cluster_resources()
        fitting = max(1, int(resources.get("GPU" if gpu else "CPU", 0)))
        return 2 * fitting if gpu else self._jobs or 2 * fitting

    def _run(self, job: Job, gpu: bool) -> PeppaError | None:
        if self._stopped.done():
            return PeppaError("The build has stopped.")
        needs = {"num_cpus": 0, "num_gpus": 1} if gpu else {"num_cpus": 1}
        reference = self._task.options(**needs).remote(job, self._patience, self._version)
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
        if self._joined:
            import ray

            ray.shutdown()


def _run_here(job: Job, patience: float, version: str) -> PeppaError | None:
    if version != _version_here():
        return PeppaError("A Ray node has another version of peppa-data. Install the same on all.")
    return _process(os.environ.get("CUDA_VISIBLE_DEVICES")).run(job, patience)


_version_here = cache(package_version)


@cache
def _process(_gpus: str | None) -> Process:
    return Process()
