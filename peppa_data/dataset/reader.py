"""Reads a built dataset."""

import hashlib
import tarfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from peppa_data import storage
from peppa_data.dataset.manifest import MANIFEST, read_manifest
from peppa_data.dataset.rows import Kind, Split, View, check_choice
from peppa_data.dataset.tar import unpack
from peppa_data.errors import PeppaError

Sample = dict[str, Any]
"""`__key__`, and each field by its name."""

_RUN = 2**23


def _table(name: str) -> property:
    return property(lambda self: self.table(name), doc=f"The `{name}` table.")


class Dataset:
    """A dataset's tables, as DataFrames, and its samples."""

    episodes = _table("episodes")
    cuts = _table("cuts")
    cues = _table("cues")
    tokens = _table("tokens")
    segments = _table("segments")
    clips = _table("clips")
    pairs = _table("pairs")
    problems = _table("problems")

    def __init__(self, path: storage.PlaceLike) -> None:
        self.path = storage.locate(path)
        self.manifest = read_manifest(self.path)
        if self.manifest.updating:
            raise PeppaError(
                f"{self.path} is being updated, or its last build was stopped while it wrote. "
                "Wait for the build, or run it again."
            )
        self._stamp: storage.Stamp | None = None
        self._indexes: dict[View, dict[str, tuple[str, int, int]]] = {}
        self._tables: dict[str, pd.DataFrame] = {}

    @property
    def fingerprint(self) -> str:
        """Equal for datasets with equal tables and shards."""
        files = (*self.manifest.tables.values(), *self.manifest.shards)
        return hashlib.sha256("".join(file.sha256 for file in files).encode()).hexdigest()

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: self.table(name) for name in self.manifest.tables}

    def table(self, name: str) -> pd.DataFrame:
        if name not in self.manifest.tables:
            raise PeppaError(
                f"{self.path} has no table '{name}'. It has {', '.join(self.manifest.tables)}; "
                "`peppa build` writes the rest."
            )
        if name not in self._tables:
            file = self.manifest.tables[name]
            data = self._read(file.path, 0, file.bytes)
            if hashlib.sha256(data).hexdigest() != file.sha256:
                raise self._damaged(file.path)
            self._tables[name] = pq.read_table(pa.BufferReader(data)).to_pandas(
                types_mapper=_nullable if name == "episodes" else None
            )
        return self._tables[name]

    def samples(
        self,
        view: View = "segments",
        *,
        kind: Kind | None = None,
        split: Split | None = None,
        fields: Collection[str] | None = None,
        decode: bool = True,
    ) -> Iterator[Sample]:
        """The samples of a view, in the order of the shards."""
        for value, allowed in (view, View), (kind, Kind), (split, Split):
            check_choice(value, allowed)
        shards = {
            shard.path
            for shard in self.manifest.shards
            if shard.view == view and kind in (None, shard.kind) and split in (None, shard.split)
        }
        keys = [key for key, (shard, _, _) in self._places(view).items() if shard in shards]
        return self.samples_of(keys, fields=fields, decode=decode)

    def samples_of(
        self, keys: Iterable[str], *, fields: Collection[str] | None = None, decode: bool = True
    ) -> Iterator[Sample]:
        """Some samples. Neighbours are read together, which from S3 is many times faster."""
        for (shard, _), group in groupby(map(self._place, keys), lambda p: (p[1], p[2] // _RUN)):
            run = list(group)
            first = min(offset for *_, offset, _ in run)
            data = self._read(shard, first, max(offset + size for *_, offset, size in run) - first)
            for key, _, offset, size in run:
                own = data[offset - first : offset - first + size]
                yield self._unpacked(key, own, fields, decode)

    def sample(
        self, key: str, *, fields: Collection[str] | None = None, decode: bool = True
    ) -> Sample:
        """One token's or segment's sample: all its fields or those named, decoded or as bytes."""
        return next(self.samples_of([key], fields=fields, decode=decode))

    @contextmanager
    def open_fields(self, key: str, names: Sequence[str]) -> Iterator[list[IO[bytes]]]:
        """Some fields as seekable files, so that a clip costs the same in any size of segment."""
        _, shard, offset, size = self._place(key)
        try:
            with (
                self._unchanged(shard),
                storage.open_range(self.path / shard, offset, size) as file,
                tarfile.open(fileobj=file, mode="r:") as tar,
            ):
                found: dict[str, Any] = dict.fromkeys(f"{key}.{name}" for name in names)
                while None in found.values():
                    member = tar.next()
                    if member is None or not member.name.startswith(f"{key}."):
                        raise EOFError
                    if member.name in found:
                        found[member.name] = tar.extractfile(member)
                yield list(found.values())
        except (tarfile.TarError, ValueError, EOFError) as error:
            raise self._damaged(shard) from error

    def _place(self, key: str) -> tuple[str, str, int, int]:
        # Segments first: the loaders read nothing else, and tokens are many times more.
        if (place := self._places("segments").get(key) or self._places("tokens").get(key)) is None:
            raise PeppaError(f"{self.path} has no sample '{key}'.")
        return key, *place

    def _unpacked(
        self, key: str, data: bytes, fields: Collection[str] | None, decode: bool
    ) -> Sample:
        shard = self._place(key)[1]
        try:
            keys, found = unpack(data)
        except tarfile.TarError as error:
            raise self._damaged(shard) from error
        if keys != {key}:
            raise self._damaged(shard)
        if missing := set(fields or ()) - set(found):
            raise PeppaError(
                f"{self.path} has no field {', '.join(sorted(missing))} for '{key}', "
                f"only {', '.join(found)}."
            )
        sample: Sample = {name: found[name] for name in (found if fields is None else fields)}
        if decode:
            from peppa_data.dataset.fields import decode_field  # the decoders are slow to import

            sample = {name: decode_field(name, data) for name, data in sample.items()}
        return {"__key__": key} | sample

    def _places(self, view: View) -> dict[str, tuple[str, int, int]]:
        if view not in self._indexes:
            table = self.table("samples")
            table = table[table["view"] == view]
            keys, *place = (table[name].tolist() for name in ("key", "shard", "offset", "size"))
            self._indexes[view] = dict(zip(keys, zip(*place, strict=True), strict=True))
        return self._indexes[view]

    def _read(self, name: str, offset: int, size: int) -> bytes:
        with self._unchanged(name):
            data = storage.read_range(self.path / name, offset, size)
        if len(data) != size:
            raise self._damaged(name)
        return data

    @contextmanager
    def _unchanged(self, name: str) -> Iterator[None]:
        """A build marks the manifest before it touches any file, so the check follows the read."""
        with storage.reading():
            try:
                yield
            except FileNotFoundError as error:
                raise self._damaged(name) from error
            finally:
                if (stamp := storage.stamp(self.path / MANIFEST)) != self._stamp:
                    if read_manifest(self.path) != self.manifest:
                        raise PeppaError(
                            f"{self.path} was rebuilt after it was opened. Open it again."
                        )
                    self._stamp = stamp

    def _damaged(self, name: str) -> PeppaError:
        return PeppaError(f"{self.path / name} is missing or damaged. Run the build again.")


def _nullable(column: pa.DataType) -> pd.Int64Dtype | None:
    """Keep episode numbers whole where some are missing."""
    return pd.Int64Dtype() if column == pa.int64() else None
