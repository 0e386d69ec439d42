"""Stored results, each keyed by its step's code and the content of what the step reads.

A step is a function whose first argument is a folder for any files that it makes.
"""

import hashlib
import io
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeVar, get_type_hints

import msgspec
import numpy as np
from pydantic import BaseModel

from peppa_data import storage
from peppa_data.runner.versions import version
from peppa_data.storage import Place, Remote

T = TypeVar("T")

_ENTRY = re.compile(r"[0-9a-f]{32}")
_UNFINISHED = re.compile(r"[0-9a-f]{32}\.\w+\.tmp")
_DIGEST, _VALUE = "digest", "value"


class Input:
    """A file that a step reads, known to the cache by its content and not by its name."""

    def __init__(self, path: Place, digest: str) -> None:
        self.path = path
        self.digest = digest


class Result(Input, Generic[T]):
    """A step's folder: its return value and the files that it made."""

    def __init__(self, path: Place, digest: str, function: Callable[..., T]) -> None:
        super().__init__(path, digest)
        self._function = function

    def load(self) -> T:
        return _decoder(self._function).decode((self.path / _VALUE).read_bytes())


class Unkeyed(Generic[T]):
    """An argument that does not change the result, such as the device."""

    def __init__(self, value: T) -> None:
        self.value = value


@dataclass(frozen=True, slots=True)
class Job:
    """A call that a worker makes, and the folder that its result goes to."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    path: Place

    def result(self) -> Result[Any] | None:
        try:
            digest = (self.path / _DIGEST).read_bytes().decode()
        except FileNotFoundError:
            return None
        return Result(self.path, digest, self.function) if digest else None

    def forget(self) -> None:
        (self.path / _DIGEST).unlink()

    def run(self) -> None:
        """Work in a temporary folder, so that an entry is either whole or absent."""
        shelf = self.path.parent if isinstance(self.path, Path) else None
        if shelf:
            shelf.mkdir(exist_ok=True)
        folder = Path(tempfile.mkdtemp(".tmp", f"{self.path.name}.", shelf))
        try:
            value = self.function(folder, *self.arguments)
            (folder / _VALUE).write_bytes(msgspec.msgpack.encode(value, enc_hook=_to_plain))
            files = sorted(folder.iterdir())
            digest = hashlib.sha256("".join(map(storage.sha256, files)).encode())
            (folder / _DIGEST).write_text(digest.hexdigest())
            if isinstance(self.path, Remote):
                for file in *files, folder / _DIGEST:
                    storage.move(file, self.path / file.name)
            else:
                folder.chmod(self.path.parent.stat().st_mode)
                shutil.rmtree(self.path, ignore_errors=True)
                folder.rename(self.path)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


class Cache:
    def __init__(self, folder: Place) -> None:
        self.folder = folder
        self._used: dict[str, set[str]] = defaultdict(set)

    def job(self, function: Callable[..., Any], arguments: tuple[Any, ...], shelf: str = "") -> Job:
        """`shelf` keeps one use of a step apart from the others when the cache is pruned."""
        key = fingerprint(version(function), arguments)
        name = "-".join(filter(None, (function.__name__, shelf)))
        self._used[name].add(key)
        return Job(function, arguments, self.folder / f"{name}/{key}")

    def sweep(self) -> None:
        """Delete what a killed build left unfinished, which may be what fills the disk."""
        for entry in self.folder.glob("*/*.tmp") if isinstance(self.folder, Path) else ():
            if _UNFINISHED.fullmatch(entry.name):
                shutil.rmtree(entry, ignore_errors=True)

    def prune(self) -> None:
        """Delete what this run's steps made for other inputs."""
        entries = [
            self.folder / f"{shelf}/{name}"
            for shelf, keys in self._used.items()
            for name in storage.children(self.folder / shelf)
            if name not in keys and _ENTRY.fullmatch(name)
        ]
        storage.each(_delete, entries, self.folder)


def _delete(entry: Place) -> None:
    if (entry / _VALUE).is_file():  # or it only has the name of one of ours
        (entry / _DIGEST).unlink(missing_ok=True)  # first, in case we are stopped
        storage.remove_tree(entry)


def fingerprint(*values: Any) -> str:
    return hashlib.sha256(msgspec.msgpack.encode(values, enc_hook=_to_key)).hexdigest()[:32]


@cache
def _decoder(function: Callable[..., Any]) -> msgspec.msgpack.Decoder:
    return msgspec.msgpack.Decoder(get_type_hints(function)["return"], dec_hook=_from_plain)


def _to_key(value: Any) -> Any:
    if isinstance(value, Input):
        return value.digest
    if isinstance(value, BaseModel):
        return dict(value)
    if isinstance(value, Unkeyed | Path):  # where a file lies says nothing of what it holds
        return None
    return _to_plain(value)


def _to_plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, np.ndarray):
        buffer = io.BytesIO()
        np.save(buffer, value, allow_pickle=False)
        return buffer.getvalue()
    raise NotImplementedError(f"{type(value)} cannot be cached")


def _from_plain(_: type, value: bytes) -> np.ndarray:
    return np.load(io.BytesIO(value), allow_pickle=False)
