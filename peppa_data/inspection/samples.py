"""Reads single samples, from the dataset's own shards only."""

import io
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePath
from typing import Any

import pandas as pd
from PIL import Image, ImageDraw, ImageOps

from peppa_data.dataset.reader import Dataset
from peppa_data.errors import PeppaError
from peppa_data.inspection.tables import table
from peppa_data.storage import sha256

MOST_ON_SHEET = 240
_SHEET_COLUMNS = 8
_TILE_HEIGHT = 128
_CAPTION_HEIGHT = 20


class Samples:
    def __init__(self, dataset: Dataset) -> None:
        self._dataset = dataset
        self._own: dict[str, bool] = {}

    @property
    def have_media(self) -> bool:
        manifest = self._dataset.manifest
        return bool(manifest.shards) and "frames" in manifest.stages

    def shard(self, key: str) -> str:
        if key not in self._shards.index:
            raise PeppaError(
                f"{self._dataset.path} has no sample '{key}'. "
                "Keys are in the `key` column of the `tokens` and `segments` tables."
            )
        return str(self._shards[key])

    def fields(self, key: str, names: Sequence[str] | None = None) -> dict[str, bytes]:
        shard = self.shard(key)
        if shard not in self._own:
            self._own[shard] = self._is_own(shard)
        if not self._own[shard]:
            raise PeppaError(f"{shard} is not one of the shards of {self._dataset.path}.")
        sample = self._dataset.sample(key, fields=names, decode=False)
        return {name: data for name, data in sample.items() if name != "__key__"}

    def describe(self, key: str) -> dict[str, Any]:
        """A sample's `json`, and the size and shape of each other field."""
        from peppa_data.dataset.fields import decode_field  # the decoders are slow to import

        fields = self.fields(key)
        content = json.loads(fields.pop("json"))
        arrays = {name: decode_field(name, data) for name, data in fields.items()}
        about = [
            {"name": name, "bytes": len(fields[name]), "type": str(a.dtype), "shape": a.shape}
            for name, a in arrays.items()
        ]
        return {"key": key, "shard": self.shard(key), "json": content, "fields": about}

    def contact_sheet(self, hits: Sequence[dict[str, Any]], captions: Sequence[str]) -> Image.Image:
        """The middle frame of each hit."""
        if not self.have_media:
            raise PeppaError(f"{self._dataset.path} has no frames to put on a contact sheet.")
        width, height = _TILE_HEIGHT * 16 // 9, _TILE_HEIGHT + _CAPTION_HEIGHT
        columns = min(len(hits), _SHEET_COLUMNS)
        sheet = Image.new("RGB", (columns * width, -(-len(hits) // columns) * height), "white")
        for number, (hit, caption) in enumerate(zip(hits, captions, strict=True)):
            left, top = number % columns * width, number // columns * height
            frame = Image.open(io.BytesIO(self.fields(hit["key"], ["mid.jpg"])["mid.jpg"]))
            tile = ImageOps.pad(frame, (width - 4, _TILE_HEIGHT - 2), color="white")
            sheet.paste(tile, (left + 2, top + 2))
            ImageDraw.Draw(sheet).text(
                (left + 4, top + _TILE_HEIGHT + 2), caption, "black", font_size=13
            )
        return sheet

    @cached_property
    def _shards(self) -> pd.Series:
        # Of rows that repeat a key, the reader takes the last.
        rows = table(self._dataset, "samples").drop_duplicates("key", keep="last")
        return rows.set_index("key")["shard"]

    def _is_own(self, name: str) -> bool:
        """A link out of the folder, as in a download cache, must have the shard's checksum."""
        listed = next((s for s in self._dataset.manifest.shards if s.path == name), None)
        root, path = self._dataset.path.resolve(), (self._dataset.path / name).resolve()
        if listed is None or PurePath(str(path)).is_relative_to(str(root)):
            return listed is not None
        if not path.is_file():
            return False
        return sha256(path) == listed.sha256
