"""Runs jobs side by side, the urgent ones first, and tries again when a worker dies."""

import os
from abc import ABC, abstractmethod
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from itertools import count
from queue import LifoQueue, PriorityQueue
from typing import Any

import psutil

from peppa_data.devices import find_device_quickly
from peppa_data.errors import PeppaError, SourceError
from peppa_data.runner.cache import Job
from peppa_data.runner.process import Process

_WORKER_MEMORY = int(2.5 * 2**30)
PATIENCE = 60.0
_ATTEMPTS = 3


def default_jobs() -> int:
    """One worker a core, as far as memory allows."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(cores or 1, psutil.virtual_memory().total // _WORKER_MEMORY))


class Executor(ABC):
    """Nothing is started until it is needed."""

    def __init__(self, jobs: int | None, device: str = "cpu", patience: float = PATIENCE) -> None:
        self._jobs, self._wanted, self._patience = jobs, device, patience
        self._threads: dict[bool, ThreadPoolExecutor] = {}
        self._waiting: dict[bool, PriorityQueue[Any]] = defaultdict(PriorityQueue)
        self._numbers = count()

    @cached_property
    def device(self) -> str:
        """Where the networks run: `cpu` or `cuda`."""
        return self._find_device()

    def submit(self, job: Job, gpu: bool, urgent: bool) -> Future[PeppaError | None]:
        """Jobs for a GPU have their own queue, which the other workers fill as they decode."""
        if gpu not in self._threads:
            self._threads[gpu] = ThreadPoolExecutor(self._places(gpu))
        answer: Future[PeppaError | None] = Future()
        self._waiting[gpu].put((not urgent, next(self._numbers), job, answer))
        self._threads[gpu].submit(self._do_next, gpu)
        return answer

    def close(self) -> None:
        for threads in self._threads.values():
            threads.shutdown(wait=False, cancel_futures=True)

    def _do_next(self, gpu: bool) -> None:
        *_, job, answer = self._waiting[gpu].get()
        if not answer.set_running_or_notify_cancel():
            return
        try:
            for _ in range(_ATTEMPTS):
                error = self._run(job, gpu)
                if not (isinstance(error, SourceError) and error.reason == "crashed"):
                    break
            answer.set_result(error)
        except BaseException as fault:
            answer.set_exception(fault)

    @abstractmethod
    def _find_device(self) -> str: ...

    @abstractmethod
    def _places(self, gpu: bool) -> int:
        """How many jobs may run at once."""

    @abstractmethod
    def _run(self, job: Job, gpu: bool) -> PeppaError | None: ...


class Local(Executor):
    """Processes on this machine. One of them holds the only copy of each network on the GPU."""

    @cached_property
    def _processes(self) -> dict[bool, list[Process]]:
        return {False: [Process() for _ in range(self._jobs or default_jobs())], True: [Process()]}

    @cached_property
    def _idle(self) -> dict[bool, LifoQueue[Process]]:
        return {False: LifoQueue(), True: LifoQueue()}

    def _find_device(self) -> str:
        return find_device_quickly(self._wanted)

    def _places(self, gpu: bool) -> int:
        for process in self._processes[gpu]:
            self._idle[gpu].put(process)
        return len(self._processes[gpu])

    def _run(self, job: Job, gpu: bool) -> PeppaError | None:
        process = self._idle[gpu].get()
        try:
            return process.run(job, self._patience)
        finally:
            self._idle[gpu].put(process)

    def close(self) -> None:
        super().close()
        for process in self._processes[False] + self._processes[True]:
            process.close()
