"""Moves finished files into the dataset, and touches no file that a build did not write."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

import msgspec

from peppa_data import storage
from peppa_data.dataset.manifest import MANIFEST, File, Manifest, encode_manifest, read_manifest
from peppa_data.errors import PeppaError
from peppa_data.runner.cache import Result
from peppa_data.runner.run import Run
from peppa_data.storage import Place, Stamp

T = TypeVar("T")

WORK = "work"
NOTES = f"{WORK}/.peppa"
CARD = "README.md"

_LEDGER = "published.json"
"""Each file's checksum and its stamp as it was published, so a rerun need not read terabytes."""
_Entry = tuple[str, Stamp | None]


class Publisher:
    def __init__(self, dataset: Place) -> None:
        self.dataset = dataset
        self.previous = read_manifest(dataset) if (dataset / MANIFEST).exists() else None
        self.owned: set[str] = set()
        if self.previous:
            self.owned = {file.path for file in self.previous.files} | set(self.previous.updating)
        self._staged: dict[str, Place] = {}
        self._ledger: dict[str, _Entry] = {}
        with suppress(OSError, msgspec.MsgspecError):
            self._ledger = msgspec.json.decode(self.read_note(_LEDGER), type=dict[str, _Entry])

    def check(self, paths: Iterable[str]) -> None:
        """Refuse to go on if any of these names belongs to someone else's file."""
        new = [self.dataset / path for path in paths if path not in self.owned]
        for path, taken in zip(new, storage.each(_is_taken, new, self.dataset), strict=True):
            if taken:
                raise PeppaError(
                    f"{path} was not written by a build, and would be replaced. "
                    "Move it, or name another folder with -o."
                )

    def is_whole(self) -> bool:
        """Whether the dataset is as the last build left it."""
        if (last := self.previous) is None or last.updating or not (self.dataset / CARD).exists():
            return False
        return not self._changed([*last.tables.values(), *last.shards])

    def stage(
        self,
        run: Run,
        function: Callable[..., T],
        calls: Mapping[str, tuple[Any, ...]],
        files: Callable[[T], Iterable[File]],
    ) -> list[Result[T]]:
        """Run a step whose files leave the cache on publishing; redo it if they are gone since."""

        def staged(result: Result[T]) -> dict[File, Place]:
            return {f: result.path / PurePosixPath(f.path).name for f in files(result.load())}

        def check(job: Any) -> None:
            found = staged(result) if (result := job.result()) else {}
            if not all(self._is_current(file) or path.exists() for file, path in found.items()):
                job.forget()

        storage.each(check, [run.cache.job(function, c) for c in calls.values()], self.dataset)
        results = list(run.all(function, calls).values())
        for found in storage.each(staged, results, self.dataset):
            self._staged |= {file.path: path for file, path in found.items()}
        return results

    def stage_card(self, text: str) -> File:
        """Stage the dataset card, unless its owner has edited the last one."""
        old, path, data = self._card, self.dataset / CARD, text.encode()
        new = File(CARD, len(data), hashlib.sha256(data).hexdigest())
        if old and path.exists() and storage.sha256(path) not in (old.sha256, new.sha256):
            return old
        if not self._is_current(new):
            self._staged[CARD] = self.dataset / NOTES / "card"
            self._staged[CARD].write_bytes(data)
        return new

    def publish(self, manifest: Manifest) -> None:
        """Mark the old manifest as updating, move the files, and write the new manifest last."""
        names = {file.path for file in manifest.files}
        self.check(names)
        staged = [file for file in manifest.files if file.path in self._staged]
        changed = self._changed(staged)
        if changed or manifest != self.previous:
            updating = tuple(sorted(names | self.owned))
            self._write(
                MANIFEST, encode_manifest(replace(manifest, updating=updating, card=self._card))
            )
            storage.each(self._move, changed, self.dataset)
            for stale in self.owned - names:
                (self.dataset / stale).unlink(missing_ok=True)
            entries = storage.each(self._entry, staged, self.dataset)
            self._ledger |= {file.path: entry for file, entry in zip(staged, entries, strict=True)}
            kept = {name: entry for name, entry in self._ledger.items() if name in names}
            self.write_note(_LEDGER, msgspec.json.encode(kept))
            self._write(MANIFEST, encode_manifest(manifest))
            self.previous = manifest
        # Those that came out the same as before.
        storage.each(lambda path: path.unlink(missing_ok=True), self._staged.values(), self.dataset)

    def read_note(self, name: str) -> bytes:
        return (self.dataset / NOTES / name).read_bytes()

    def write_note(self, name: str, data: bytes) -> None:
        self._write(f"{NOTES}/{name}", data)

    @property
    def _card(self) -> File | None:
        return self.previous.card if self.previous else None

    def _move(self, file: File) -> None:
        storage.move(self._staged[file.path], self.dataset / file.path)

    def _entry(self, file: File) -> _Entry:
        return file.sha256, storage.stamp(self.dataset / file.path)

    def _is_current(self, file: File) -> bool:
        return self._ledger.get(file.path) == self._entry(file)

    def _changed(self, files: list[File]) -> list[File]:
        current = storage.each(self._is_current, files, self.dataset)
        return [file for file, same in zip(files, current, strict=True) if not same]

    def _write(self, name: str, data: bytes) -> None:
        temporary = self.dataset / NOTES / "writing"
        temporary.write_bytes(data)
        storage.move(temporary, self.dataset / name)


def _is_taken(path: Place) -> bool:
    return os.path.lexists(path) if isinstance(path, Path) else path.exists()
