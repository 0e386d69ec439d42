"""Finds damage in a dataset, and names the file that has it."""

import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from peppa_data import storage
from peppa_data.dataset.fields import decode_field
from peppa_data.dataset.manifest import File, Shard
from peppa_data.dataset.reader import Dataset, Sample
from peppa_data.dataset.tables import schema
from peppa_data.errors import PeppaError
from peppa_data.records import Seconds
from peppa_data.storage import sha256

_MEDIA = {"tokens": ("begin.jpg", "mid.jpg", "end.jpg"), "segments": ("flac", "mp4")}
_SLACK: Seconds = 5.0
"""Imported episodes are placed by their subtitles, whose edges are loose."""


@dataclass(frozen=True, slots=True)
class Fault:
    file: str
    fault: str


@storage.reading()
def verify(dataset: Dataset) -> list[Fault]:
    manifest = dataset.manifest
    faults = [
        Fault(file.path, fault)
        for file in (*manifest.tables.values(), *manifest.shards)
        if (fault := _damage(dataset, file))
    ]
    damaged = {fault.file for fault in faults}
    # Loaders that match shards by a pattern would read these too.
    listed = {shard.path for shard in manifest.shards}
    present = {
        f"shards/{view}/{name}"
        for view in storage.children(dataset.path / "shards")
        if (dataset.path / "shards" / view).is_dir()
        for name in storage.children(dataset.path / "shards" / view)
        if name.endswith(".tar")
    }
    strays = sorted(present - listed)
    faults += [Fault(path, "it is not in the manifest") for path in strays]
    unsound = [
        Fault(file.path, fault)
        for name, file in manifest.tables.items()
        if file.path not in damaged and (fault := _wrong_columns(dataset, name))
    ]
    if unsound or any(file.path in damaged for file in manifest.tables.values()):
        return faults + unsound
    if "segments" in manifest.tables:
        faults += _tables(dataset)
    if "samples" in manifest.tables:
        faults += _shards(dataset, [s for s in manifest.shards if s.path not in damaged])
    return faults


def _damage(dataset: Dataset, file: File) -> str | None:
    path = dataset.path / file.path
    if not (stamp := path.is_file() and storage.stamp(path)):
        return "it is missing"
    if stamp.size != file.bytes:
        return f"it has {stamp.size:,} bytes, and the manifest says {file.bytes:,}"
    return None if sha256(path) == file.sha256 else "its checksum is not the one in the manifest"


def _wrong_columns(dataset: Dataset, name: str) -> str | None:
    try:
        with (dataset.path / dataset.manifest.tables[name].path).open("rb") as file:
            found = pq.read_schema(file)
    except pa.ArrowException:
        return "it is not a Parquet file"
    text = {pa.large_string(): pa.string()}
    types = {field.name: text.get(field.type, field.type) for field in found}
    wrong = [field.name for field in schema(name) if types.get(field.name) != field.type]
    return f"columns are missing or of another type: {', '.join(wrong)}" if wrong else None


def _tables(dataset: Dataset) -> Iterator[Fault]:
    tokens, segments, clips = dataset.tokens, dataset.segments, dataset.clips
    episodes = dataset.episodes["episode"]
    edges = clips[["segment"]].join(segments.drop_duplicates("key").set_index("key"), on="segment")
    splits = segments.groupby(["episode", "kind"])["split"].transform("nunique")
    cues = dataset.cues.drop_duplicates(["episode", "cue"]).set_index(["episode", "cue"])
    flags = tokens[["episode", "cue"]].join(cues["narrator"], on=["episode", "cue"])["narrator"]
    checks = [
        ("episodes", "overlap another in their source", _overlaps(dataset.episodes)),
        (
            "cues",
            "of `tokens` have no cue here with their narrator tag",
            flags != tokens["narrator"],
        ),
        ("episodes", "appear twice, or in two splits", episodes.duplicated()),
        ("tokens", "repeat a key", tokens["key"].duplicated()),
        ("tokens", "have no finite times", ~np.isfinite(tokens["start"] + tokens["end"])),
        ("tokens", "end before they start", tokens["end"] < tokens["start"]),
        ("tokens", "belong to no segment", ~tokens["segment"].isin(segments["key"])),
        ("segments", "repeat a key", segments["key"].duplicated()),
        ("segments", "belong to no episode", ~segments["episode"].isin(episodes)),
        ("segments", "put one episode's dialog or narration in two splits", splits > 1),
        ("clips", "are not in their segment's split", clips["split"] != edges["split"]),
        ("clips", "start before their segment", clips["start"] < edges["start"]),
        ("clips", "end after their segment", clips["end"] > edges["end"]),
    ]
    for table, fault, rows in checks:
        if rows.any():
            detail = f"{rows.sum()} rows {fault}, the first being row {rows.argmax()}"
            yield Fault(dataset.manifest.tables[table].path, detail)


def _overlaps(episodes: pd.DataFrame) -> pd.Series:
    """The same stretch of video in two episodes could be in two splits."""
    ordered = episodes.sort_values("start", kind="stable")
    reached = ordered.groupby("source")["end"].cummax().groupby(ordered["source"]).shift()
    return (ordered["start"] < reached - _SLACK).sort_index()


def _shards(dataset: Dataset, shards: list[Shard]) -> Iterator[Fault]:
    tables, index = dataset.manifest.tables, dataset.table("samples")
    rows = {
        view: {row["key"]: row for row in dataset.table(view).to_dict("records")}
        for view in ("tokens", "segments")
    }
    for view, own in rows.items():
        if odd := set(own) ^ set(index.loc[index["view"] == view, "key"]):
            detail = f"{len(odd)} keys, such as {min(odd)}, are not in both it and the shards"
            yield Fault(tables[view].path, detail)
    keys = index.groupby("shard")["key"].agg(list)
    for shard in shards:
        own_keys = keys.get(shard.path, [])
        if len(own_keys) != shard.samples:
            detail = f"the tables give it {len(own_keys)} samples, the manifest {shard.samples}"
            yield Fault(shard.path, detail)
        try:
            samples = dataset.samples_of(own_keys, decode=False)
            faults = (_sample(dataset, shard, sample, rows) for sample in samples)
            if fault := next(filter(None, faults), None):
                yield fault
        except (PeppaError, ValueError, KeyError, tarfile.TarError) as error:
            yield Fault(shard.path, f"a sample cannot be read: {error}")


def _sample(dataset: Dataset, shard: Shard, sample: Sample, rows: dict[str, Any]) -> Fault | None:
    key = sample["__key__"]
    content = decode_field("json", sample["json"])
    tokens = content.pop("tokens", [])
    for view, row in [(shard.view, content), *(("tokens", token) for token in tokens)]:
        if row != {name: rows[view].get(row["key"], {}).get(name) for name in row}:
            detail = f"the row of {row['key']} disagrees with {shard.path}"
            return Fault(dataset.manifest.tables[view].path, detail)
    segment = rows["segments"].get(content.get("segment", key), {})
    if (segment.get("kind"), segment.get("split")) != (shard.kind, shard.split):
        return Fault(shard.path, f"{key} belongs to another kind or split")
    media = _MEDIA[shard.view] if "frames" in dataset.manifest.stages else ()
    if missing := [name for name in media if not sample.get(name)]:
        return Fault(shard.path, f"{key} has no {missing[0]}")
    for name in dataset.manifest.features if shard.view == "segments" else ():
        values = decode_field("npy", sample[f"{name}.npy"])
        if len(values) != len(tokens) or not np.isfinite(values).all():
            return Fault(shard.path, f"{name} of {key} is not one finite row for each token")
    return None
