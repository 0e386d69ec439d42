"""Keeps a second build out of a dataset."""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import filelock

from peppa_data.errors import PeppaError
from peppa_data.storage import Place, Remote, stamp

_RENEWAL = 1.0
_EXPIRY = 10.0
"""Seconds without a renewal, after which the holder of a lease counts as dead."""


@contextmanager
def locked(path: Place, dataset: Place) -> Iterator[Callable[[], None]]:
    """Hold the lock, and give a function that raises if it has been lost since."""
    taken = PeppaError(f"Another build is writing to {dataset}. Wait for it to end.")
    if isinstance(path, Path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = filelock.FileLock(path, blocking=False).acquire()
        except filelock.Timeout as error:
            raise taken from error
        with held:
            yield lambda: None
        return
    lease, done = _Lease(path, taken), threading.Event()

    def keep() -> None:
        while not done.wait(_RENEWAL):
            with suppress(OSError, PeppaError):
                lease.renew()

    keeper = threading.Thread(target=keep, daemon=True)
    keeper.start()
    try:
        yield lease.renew
    finally:
        done.set()
        keeper.join()
        with suppress(OSError, PeppaError):
            lease.renew()
            path.unlink()


class _Lease:
    """S3 has no lock that ends with its process, so the holder rewrites an object all the time."""

    def __init__(self, path: Remote, taken: PeppaError) -> None:
        self._path, self._taken = path, taken
        self._name, self._lock = secrets.token_hex(16).encode(), threading.Lock()
        found, deadline = stamp(path), time.monotonic() + _EXPIRY
        while found and time.monotonic() < deadline:
            time.sleep(_RENEWAL / 4)
            if (now := stamp(path)) not in (found, None):
                raise taken
            found = now
        self._write({"IfMatch": found.version} if found else {"IfNoneMatch": "*"})

    def renew(self) -> None:
        with self._lock:
            found = stamp(self._path)
            if not found or not self._path.read_bytes().startswith(self._name):
                raise self._taken
            self._write({"IfMatch": found.version})

    def _write(self, condition: dict[str, str]) -> None:
        with self._path.client() as s3:
            try:
                s3.pipe_file(str(self._path), b"%s %d" % (self._name, time.time_ns()), **condition)
            except OSError as error:
                answer = getattr(error.__cause__, "response", {}).get("ResponseMetadata", {})
                if isinstance(error, FileExistsError) or answer.get("HTTPStatusCode") in (409, 412):
                    raise self._taken from error
                raise
