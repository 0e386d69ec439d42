"""Files that may be on a disk or in an S3 bucket."""

import errno
import hashlib
import io
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any, TypeVar

from peppa_data.errors import PeppaError

T = TypeVar("T")
R = TypeVar("R")

DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_BLOCK = 2 * 2**20
_REQUESTS = 32


@dataclass(frozen=True, slots=True)
class Remote:
    """An object or a prefix in S3, with the methods of `Path` that the package uses.

    It holds no connection, so it can go to a forked loader or another machine. Every failure is
    an OSError that names the address.
    """

    address: str

    def __str__(self) -> str:
        return self.address

    def __truediv__(self, name: str) -> "Remote":
        return Remote(f"{self.address}/{name}")

    @property
    def name(self) -> str:
        return self.address.rpartition("/")[2]

    @property
    def parent(self) -> "Remote":
        return Remote(self.address.rpartition("/")[0])

    def absolute(self) -> "Remote":
        return self

    resolve = absolute

    @contextmanager
    def client(self) -> Iterator[Any]:
        """The file system. It keeps no listings, because other processes write too."""
        import fsspec
        from botocore.exceptions import BotoCoreError, ClientError

        try:
            yield fsspec.filesystem("s3", use_listings_cache=False)
        except FileNotFoundError as error:
            raise FileNotFoundError(errno.ENOENT, "No such object or bucket", str(self)) from error
        except (OSError, BotoCoreError, ClientError) as error:
            if isinstance(error, OSError) and (error.filename or error.errno in DISK_FULL):
                raise
            kind = type(error) if isinstance(error, OSError) else OSError
            raise kind(errno.EIO, str(error).rstrip("."), str(self)) from error

    def _type(self) -> str | None:
        with suppress(FileNotFoundError), self.client() as s3:
            return str(s3.info(self.address)["type"])
        return None

    def exists(self) -> bool:
        return self._type() is not None

    def is_file(self) -> bool:
        return self._type() == "file"

    def is_dir(self) -> bool:
        return self._type() == "directory"

    @contextmanager
    def open(self, mode: str) -> Iterator[IO[bytes]]:
        with (
            self.client() as s3,
            s3.open(self.address, mode, block_size=_BLOCK, cache_type="blockcache") as file,
        ):
            yield file

    def read_bytes(self) -> bytes:
        with self.client() as s3:
            return bytes(s3.cat_file(self.address, max_concurrency=1))  # one request, not two

    def write_bytes(self, data: bytes) -> None:
        with self.client() as s3:
            s3.pipe_file(self.address, data)

    def unlink(self, missing_ok: bool = True) -> None:
        with self.client() as s3:
            s3.rm_file(self.address)


Place = Path | Remote
PlaceLike = str | os.PathLike[str] | Remote


def locate(given: PlaceLike) -> Place:
    if isinstance(given, Remote):
        return given
    # A `Path` made from an address has lost one of its two slashes.
    address = re.fullmatch(r"(?is)(s3(?=:/)|[a-z]\w+(?=://)):/+(.*?)/*", os.fspath(given))
    if not address:
        return Path(given)
    if address[1].lower() != "s3" or not address[2]:
        raise PeppaError(f"{given} is neither a path nor an address like s3://BUCKET/FOLDER.")
    if not find_spec("s3fs"):
        raise PeppaError(f'{given} needs the s3 extra. In the clone, run `pip install ".[s3]"`.')
    return Remote(f"s3://{address[2]}")


@contextmanager
def reading() -> Iterator[None]:
    """Turn a failure to read into a message for the user."""
    try:
        yield
    except OSError as error:
        raise PeppaError(f"Cannot read {error.filename}: {error.strerror}.") from error


def sha256(path: Place) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]


def read_range(path: Place, offset: int, size: int) -> bytes:
    if isinstance(path, Remote):
        with path.client() as s3:
            return bytes(s3.cat_file(path.address, start=offset, end=offset + size))
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(size)


@dataclass(frozen=True, slots=True)
class Stamp:
    """It changes when its file does."""

    size: int
    version: str
    """The time of the last write, or in S3 the checksum that the server keeps."""


def stamp(path: Place) -> Stamp | None:
    """None if there is no such file."""
    with suppress(FileNotFoundError):
        if isinstance(path, Path):
            stat = path.stat()
            return Stamp(stat.st_size, str(stat.st_mtime_ns))
        with path.client() as s3:
            return _stamp_of(s3.info(path.address))
    return None


def objects(folder: Remote, deep: bool = True) -> dict[str, Stamp]:
    """Everything under a prefix, by its name from there."""
    prefix = f"{folder.address.removeprefix('s3://')}/"
    with folder.client() as s3:
        found = s3.find(folder.address, maxdepth=None if deep else 2, detail=True)
    stamps = {name: _stamp_of(info) for name, info in found.items() if not name.endswith("/")}
    return {name[len(prefix) :]: s for name, s in stamps.items() if s and name.startswith(prefix)}


def _stamp_of(info: dict[str, Any]) -> Stamp | None:
    return Stamp(info["size"], info["ETag"]) if info["type"] == "file" else None


def children(folder: Place) -> list[str]:
    with suppress(FileNotFoundError):
        if isinstance(folder, Path):
            return [child.name for child in folder.iterdir()]
        with folder.client() as s3:
            return [name.rstrip("/").rpartition("/")[2] for name in s3.ls(folder.address)]
    return []


def move(source: Place, target: Place) -> None:
    """The target is at every moment either the old file or the whole new one."""
    if isinstance(source, Path) and isinstance(target, Path):
        target.parent.mkdir(parents=True, exist_ok=True)
        with source.open("r+b") as file:  # on the disk before it gets its name, if the power fails
            os.fsync(file.fileno())
        shutil.move(source, target)
        return
    assert isinstance(target, Remote)
    with target.client() as s3:
        (s3.put_file if isinstance(source, Path) else s3.cp_file)(str(source), str(target))
    source.unlink()


def remove_tree(folder: Place) -> None:
    if isinstance(folder, Path):
        shutil.rmtree(folder)
    else:
        for name in objects(folder):
            (folder / name).unlink()


def each(function: Callable[[T], R], items: Iterable[T], where: Place) -> list[R]:
    """`map`, with many requests in flight where each one waits for a server."""
    if isinstance(where, Path):
        return list(map(function, items))
    threads = ThreadPoolExecutor(_REQUESTS)
    try:
        return list(threads.map(function, items))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


@contextmanager
def open_range(path: Place, offset: int, size: int) -> Iterator[IO[bytes]]:
    """A seekable file that stands at `offset`. On a disk, only what is asked for is read.

    Raises EOFError if the file ends before the range does.
    """
    remote = isinstance(path, Remote)
    with io.BytesIO(read_range(path, offset, size)) if remote else path.open("rb") as file:
        start = 0 if remote else offset
        if file.seek(0, os.SEEK_END) < start + size:
            raise EOFError
        file.seek(start)
        yield file
