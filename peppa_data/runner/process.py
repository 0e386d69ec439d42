"""A worker process, seen from outside. If it crashes or hangs, that costs its job and no other."""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import BinaryIO

import psutil

from peppa_data.errors import PeppaError, SourceError
from peppa_data.runner.cache import Job

BEAT = "beat"
BEAT_SECONDS = 0.5
"""A worker that is getting on with its job says so this often."""

_ENVIRONMENT = {
    # Sums taken on one thread come out the same however many workers there are.
    **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1"),
    # Or glibc gives each large array back to the system, and a tenth of the time goes on faults.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
}


class Process:
    """Starts on first use and stays, along with the networks that it has loaded."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._lock = threading.Lock()
        self._closed = False

    def run(self, job: Job, patience: float) -> PeppaError | None:
        """Give up on the job once it has made no progress for `patience` seconds."""
        messages: SimpleQueue[object] = SimpleQueue()
        process = self._started()
        threading.Thread(target=_converse, args=(process, job, messages), daemon=True).start()
        # Waits are counted, not clocked, so that a suspended build does not wake to a timeout.
        silent = 0.0
        while silent < patience:
            try:
                message = messages.get(timeout=BEAT_SECONDS)
            except Empty:
                silent += BEAT_SECONDS
                continue
            if message is None or isinstance(message, PeppaError):
                return message
            if message != BEAT:
                self._kill()
                return SourceError(
                    "crashed",
                    f"The process that worked on this file died with status {process.returncode}. "
                    "The file may be damaged, or memory ran out: try fewer --jobs.",
                )
            silent = 0.0
        self._kill()
        return SourceError(
            "hung",
            f"Work on this file stood still for {patience:g} s, and was stopped. "
            "The file may be damaged. If its disk is slow, raise --timeout.",
        )

    def close(self) -> None:
        self._closed = True
        self._kill()

    def _started(self) -> subprocess.Popen[bytes]:
        with self._lock:
            if self._closed:
                raise PeppaError("The build has stopped.")
            if self._process is None:
                self._scratch = tempfile.TemporaryDirectory(prefix="peppa-")
                module = "peppa_data.runner.worker"
                self._process = start_module(module, self._scratch.name, _ENVIRONMENT)
            return self._process

    def _kill(self) -> None:
        with self._lock:
            process, self._process = self._process, None
            if process and self._scratch:
                with suppress(OSError), process:
                    kill_family(process.pid)
                self._scratch.cleanup()


def start_module(name: str, argument: str, environment: dict[str, str]) -> subprocess.Popen[bytes]:
    """Run one of our modules as a child that reads from us and answers through `answer_pipe`."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", name, argument],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C reaches the build alone, which stops this
    )


def answer_pipe() -> BinaryIO:
    """Take standard output for answers alone, so that a library's print is none."""
    pipe = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    return pipe


def kill_family(pid: int) -> None:
    """Kill all that a process has started, and then the process."""
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in *parent.children(recursive=True), parent:
            with suppress(psutil.Error):
                process.kill()


def _converse(process: subprocess.Popen[bytes], job: Job, messages: SimpleQueue[object]) -> None:
    """Hand over a job, and pass on each beat and then the answer, or why there is none."""
    assert process.stdin and process.stdout
    try:
        pickle.dump(pickle.dumps(job), process.stdin)
        process.stdin.flush()
        while (message := pickle.load(process.stdout)) == BEAT:
            messages.put(message)
        messages.put(message)
    except Exception as error:
        messages.put(error)
