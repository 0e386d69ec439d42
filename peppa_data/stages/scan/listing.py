"""Reads the episode list of `--episodes FILE`."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from peppa_data.errors import PeppaError
from peppa_data.stages.scan.dates import read_dates
from peppa_data.stages.scan.names import episode_code, fold, read_name
from peppa_data.stages.scan.table import is_number, read_table, whole_number
from peppa_data.text.encoding import decode

MAX_LISTING_BYTES = 10_000_000  # 10,000 episodes, each with a long plot


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    number: int | None = None
    title: str | None = None
    path: str | None = None
    plot: str | None = None
    air_date: date | None = None
    code: str | None = None
    """Season and episode, as in `s01e02`."""


@dataclass(frozen=True)
class Listing:
    name: str
    rows: tuple[Row, ...]

    def titled(self, title: str) -> list[Row]:
        """The rows with this title, however it is spelled."""
        return self._by_title.get(fold(title), [])

    def numbered(self, number: int | None) -> Row | None:
        return self._by_number.get(number)

    @cached_property
    def _by_title(self) -> dict[str, list[Row]]:
        rows = defaultdict(list)
        for row in self.rows:
            if row.title:
                rows[fold(row.title)].append(row)
        return rows

    @cached_property
    def _by_number(self) -> dict[int | None, Row]:
        return {row.number: row for row in reversed(self.rows)}


def read_listing(data: bytes, name: str) -> Listing:
    """Read a CSV with a header, or rows of `number;title;path` without one."""
    if len(data) > MAX_LISTING_BYTES:
        raise PeppaError(f"{name} is over the limit of {MAX_LISTING_BYTES:,} bytes for a list")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise PeppaError(f"{name} is a spreadsheet workbook. Save the episode list as CSV")
    records = dict(read_table(decode(data), name))
    if not records:
        raise PeppaError(f"{name} lists no episodes. Add a row for each below the header")
    _sort_out_numbers(records.values())
    dates = read_dates({line: cells.get("date", "") for line, cells in records.items()}, name)
    rows = tuple(_row(line, cells, dates[line], name) for line, cells in records.items())
    lines: dict[int, int] = {}
    for row in rows:
        if row.number is not None and lines.setdefault(row.number, row.line) != row.line:
            raise PeppaError(
                f"{name}, line {row.line}: the number {row.number} is on line {lines[row.number]} "
                "too. Number the episodes through the whole show, or add a Season column"
            )
    return Listing(name, rows)


def _sort_out_numbers(records: Collection[dict[str, str]]) -> None:
    """Leave the number through the show under `number`, whichever column it was in."""
    has_title = any("title" in cells for cells in records)
    for cells in records:
        for key in ("number", "episode", "in_season", "id"):
            if codes := read_name(cells.get(key, "")).codes:
                cells["code"] = codes[0]
                del cells[key]
        if not (has_title or is_number(cells.get("episode", "0"))):
            cells["title"] = cells.pop("episode")
        # `Series` may hold the show's name, and `ID` anything at all.
        for key in ("season", "id"):
            if not is_number(cells.get(key, "")):
                cells.pop(key, None)

    present = {key for cells in records for key in cells}
    key = next((key for key in ("number", "episode", "id") if key in present), "number")
    numbers = [cells[key] for cells in records if key in cells]
    # With seasons beside it, a number that comes round again counts within its season.
    restarts = "season" in present and len(set(numbers)) < len(numbers)
    for cells in records:
        if "episode" in cells and "season" in cells:
            cells.setdefault("in_season", cells["episode"])
        if key in cells:
            cells.setdefault("in_season" if restarts else "number", cells.pop(key))


def _row(line: int, cells: dict[str, str], air_date: date | None, name: str) -> Row:
    def whole(key: str) -> int | None:
        cell = cells.get(key, "")
        if not any(map(str.isalnum, cell)):
            return None
        if is_number(cell):
            return whole_number(cell)
        raise PeppaError(
            f"{name}, line {line}: '{cell}' is not a whole number. "
            "Write the number in digits, or leave the cell empty"
        )

    season, episode = whole("season"), whole("in_season")
    code = cells.get("code") if season is None or episode is None else episode_code(season, episode)
    path = cells["path"].replace("\\", "/") if "path" in cells else None
    return Row(line, whole("number"), cells.get("title"), path, cells.get("plot"), air_date, code)
