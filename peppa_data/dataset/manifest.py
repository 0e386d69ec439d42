"""`manifest.json`: what a dataset holds and how it was made."""

from dataclasses import dataclass, field
from typing import Annotated, Any

import msgspec

from peppa_data.dataset.rows import Kind, Split, View
from peppa_data.errors import PeppaError
from peppa_data.storage import Place, reading

FORMAT_VERSION = 1
MANIFEST = "manifest.json"

# A build deletes the files that the last manifest names, so a name must not lead anywhere else.
OwnPath = Annotated[
    str, msgspec.Meta(pattern=r"^(README\.md|tables/\w+\.parquet|shards/\w+/[\w-]+\.tar)$")
]


@dataclass(frozen=True, slots=True)
class File:
    path: OwnPath
    bytes: int
    sha256: str


@dataclass(frozen=True, slots=True)
class Shard(File):
    view: View
    kind: Kind
    split: Split
    samples: int


@dataclass(frozen=True, slots=True)
class Manifest:
    """What a dataset holds and how it was made."""

    format_version: int
    peppa_version: str
    source: str
    settings: dict[str, Any]
    stages: dict[str, str]
    """Each stage that has run, in order, with a fingerprint of all results up to it."""
    models: dict[str, str] = field(default_factory=dict)
    """The revision or checksum of each model."""
    features: tuple[str, ...] = ()
    features_left_out: dict[str, str] = field(default_factory=dict)
    speech_removed: bool = False
    """Whether the audio features were computed without the speech."""
    tables: dict[str, File] = field(default_factory=dict)
    shards: tuple[Shard, ...] = ()
    card: File | None = None
    updating: tuple[OwnPath, ...] = ()
    """Set only while a build replaces files, to every file that is or will be the dataset's."""
    features_in_int8: tuple[str, ...] = ()
    """Those computed with 8-bit integers, which is faster and less exact."""

    @property
    def files(self) -> tuple[File, ...]:
        return (*self.tables.values(), *self.shards, *([self.card] if self.card else []))


@dataclass(frozen=True, slots=True)
class _Version:
    format_version: int


def encode_manifest(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest)) + b"\n"


def read_manifest(dataset: Place) -> Manifest:
    path = dataset / MANIFEST
    with reading():
        if not path.is_file():
            raise PeppaError(
                f"{dataset} is not a dataset: it has no {MANIFEST}. "
                "Make one with `peppa build SOURCE -o DATASET`."
            )
        data = path.read_bytes()
    try:
        version = msgspec.json.decode(data, type=_Version).format_version
        if version > FORMAT_VERSION:
            raise PeppaError(
                f"{path} has format version {version}, and this peppa-data reads up to "
                f"{FORMAT_VERSION}. Upgrade peppa-data."
            )
        return msgspec.json.decode(data, type=Manifest)
    except msgspec.MsgspecError as error:
        raise PeppaError(f"{path} is damaged, or is not a peppa-data manifest: {error}.") from error
