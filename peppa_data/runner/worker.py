"""A worker process: reads jobs from standard input and answers each with None or an error."""

import os
import pickle
import shutil
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from queue import SimpleQueue

from peppa_data.errors import PeppaError, SourceError
from peppa_data.media.pulse import PULSE
from peppa_data.runner.cache import Job
from peppa_data.runner.process import BEAT, BEAT_SECONDS, answer_pipe, kill_family
from peppa_data.storage import DISK_FULL


def main(scratch: str) -> None:
    tempfile.tempdir = scratch
    pipe = answer_pipe()
    jobs: SimpleQueue[bytes] = SimpleQueue()
    busy, sending = threading.Event(), threading.Lock()

    def send(message: object) -> None:
        with sending, suppress(BrokenPipeError):
            pickle.dump(message, pipe)
            pipe.flush()

    def beat() -> None:
        while busy.wait():
            if not PULSE.stalled():
                send(BEAT)
            time.sleep(BEAT_SECONDS)

    threading.Thread(target=_listen, args=(jobs, scratch), daemon=True).start()
    threading.Thread(target=beat, daemon=True).start()
    while True:
        job = jobs.get()
        busy.set()
        answer = _attempt(pickle.loads(job))
        busy.clear()
        send(answer)
        del answer  # its traceback may hold a file open


def _listen(jobs: SimpleQueue[bytes], scratch: str) -> None:
    """Keep reading during a job, so that the worker ends at once if the build is killed."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
        kill_family(os.getpid())


def _attempt(job: Job) -> PeppaError | None:
    try:
        job.run()
    except PeppaError as error:
        return error
    except Exception as error:
        # No other file would fare better if the trouble is with the dataset's own storage.
        cache = str(job.path.parent.parent)
        if isinstance(error, OSError) and error.errno in DISK_FULL:
            return PeppaError(
                f"Cannot write to {error.filename or cache}: {error.strerror}. "
                "Make room and run the same command again; finished work is kept."
            )
        if isinstance(error, OSError) and str(error.filename).startswith(f"{cache}/"):
            return PeppaError(
                f"Cannot use {error.filename}: {error.strerror}. Every worker must be able to "
                f"read and write {cache}. If files there were removed, delete it and run again."
            )
        if isinstance(error, OSError) and error.filename:
            return SourceError("unreadable", f"Cannot read {error.filename}: {error.strerror}.")
        return SourceError("internal_error", f"Please report this.\n{traceback.format_exc()}")
    return None


if __name__ == "__main__":
    main(sys.argv[1])
