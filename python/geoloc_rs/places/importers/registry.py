"""デジタル庁's Address Base Registry: towns, their 丁目 and 小字, and houses.

Names and points come in separate files, which join on the registry's ids.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from geoloc_rs.io.source import LINE
from geoloc_rs.places.entity import HOUSE
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.importers.rows import (
    DAMAGE,
    IS_NEAR_JAPAN,
    Header,
    Report,
    degrees,
    find_header,
    first_of,
)

_CREDIT = "「アドレス・ベース・レジストリ」（デジタル庁）を加工して作成"
_CHUNK = 1 << 23  # characters
_NAMES = ("oaza_cho", "chome", "koaza")
_NUMBERS = {"block": "blk_num", "house": "rsdt_num", "unit": "rsdt_num2"}
_IDS = ("lg_code", "machiaza_id", "blk_id", "rsdt_id", "rsdt2_id")
_USED = (*_IDS, *_NAMES, *_NUMBERS.values(), "rep_lat", "rep_lon", "ablt_date")
# An area's id is `lg_code` and then seven digits.
_AREAS_PER_CITY = 10**7
_LONGEST_NAME = 100
_NO_POINT = "with no point in the other file"


class Area(NamedTuple):
    """A town, or one of its 丁目 or 小字."""

    id: int
    oaza: str
    chome: str
    koaza: str
    point: tuple[float, float] | None
    houses: bytes

    @property
    def code(self) -> int:
        """That of its municipality or ward: `lg_code` without its check digit."""
        return self.id // _AREAS_PER_CITY // 10


def header_in(head: bytes) -> Header | None:
    """The header in the start of a file, if it is that of one of the registry's tables."""
    lines = head.splitlines()
    return find_header((line.decode("utf-8-sig", "replace") for line in lines), "lg_code")


class Registry:
    """The registry's files, in any order."""

    def __init__(self) -> None:
        self._tables: defaultdict[str, list[tuple[pl.DataFrame, Report]]] = defaultdict(list)
        self._names: list[pl.DataFrame] = []

    def add(self, report: Report, header: Header) -> None:
        """Read one file."""
        columns = set(header.columns)
        of_houses = "rsdt_id" in columns
        if not of_houses and ("machiaza_id" not in columns or columns & {"blk_id", "prc_id"}):
            report.source.facts.append("a table of the Address Base Registry that is not used")
            return
        of_points = "rep_lat" in columns
        table = f"{'house' if of_houses else 'town'} {'points' if of_points else 'names'}"
        report.source.facts.append(f"the Address Base Registry's {table}")
        report.credit = _CREDIT
        frames = []
        for chunk in _chunks(report, header):
            rows = _with_ids(chunk, report)
            if of_points:
                frames.append(_points(rows, report))
                continue
            rows = _with_names(rows, report)
            self._names.append(rows.select("area", *_NAMES).unique("area", keep="first"))
            frames.append(_numbers(rows, report) if of_houses else rows.select(LINE, "area"))
        if frames:
            self._tables[table].append((pl.concat(frames), report))

    def areas(self) -> Iterator[Area]:
        """Each area that the files name, in the order of their ids."""
        self._check_pairs()
        if not self._names:
            return
        houses = self._houses()
        points = {area: (own["lat"].mean(), own["lon"].mean()) for area, own in houses.items()}
        for rows, _ in self._tables["town points"]:
            points |= {area: (lat, lon) for area, _, lat, lon in rows.iter_rows()}
        placed = pl.Series(list(points), dtype=pl.Int64).implode()
        for rows, report in self._tables["town names"]:
            report.keep(rows, pl.col("area").is_in(placed), _NO_POINT)
        names = pl.concat(self._names).unique("area", keep="first").sort("area")
        for area, oaza, chome, koaza in names.iter_rows():
            own = houses.pop(area).tobytes() if area in houses else b""
            yield Area(area, oaza, chome, koaza, points.get(area), own)

    def _check_pairs(self) -> None:
        for level in "town", "house":
            for given, other in ("names", "points"), ("points", "names"):
                files = self._tables[f"{level} {given}"]
                if files and not self._tables[f"{level} {other}"]:
                    raise ValueError(
                        f"{files[0][1].source.name} holds only the {level}s' {given}; "
                        f"give the file of their {other} too: one of the two has _pos in its name"
                    )

    def _houses(self) -> dict[int, Any]:
        """The array of `HOUSE` of each area that has any."""
        found: dict[int, Any] = {}
        if not self._tables["house points"]:
            return found
        points = pl.concat(rows for rows, _ in self._tables.pop("house points"))
        for names, report in self._tables.pop("house names"):
            for joined in _by_city(names, points):
                rows = report.keep(joined, pl.col("lat").is_not_null(), _NO_POINT)
                rows = rows.unique(["area", *_NUMBERS], keep="first").sort("area", *_NUMBERS)
                houses = np.zeros(len(rows), HOUSE)
                for name, _ in HOUSE:
                    houses[name] = rows[name].to_numpy()
                areas, starts = np.unique(rows["area"].to_numpy(), return_index=True)
                found.update(zip(areas.tolist(), np.split(houses, starts)[1:], strict=True))
        return found


def _with_ids(rows: pl.DataFrame, report: Report) -> pl.DataFrame:
    """The rows in force, with one number for their `area` and one for their `key` within it."""
    ids = (_digits(rows, name).cast(pl.UInt32, strict=False).cast(pl.Int64) for name in _IDS)
    city, area, *within = ids
    is_known = (city // 10).is_in(list(Gazetteer.builtin().units))
    block, house, unit = (number.fill_null(0) for number in within)
    rows = report.keep(rows, first_of(rows, "ablt_date").is_null(), "abolished")
    rows = report.keep(rows, is_known, "in no known municipality")
    rows = report.keep(rows, area < _AREAS_PER_CITY, "with a bad id")
    # The ids of a block and a house have three digits, and that of a unit five.
    return rows.with_columns(
        area=city * _AREAS_PER_CITY + area, key=block * 10**8 + house * 10**5 + unit
    )


def _digits(rows: pl.DataFrame, column: str) -> pl.Expr:
    """A whole number as text. In a column with gaps, pandas writes 2 as 2.0."""
    return first_of(rows, column).str.strip_suffix(".0")


def _points(rows: pl.DataFrame, report: Report) -> pl.DataFrame:
    lat, lon = (degrees(rows, name).cast(pl.Float32) for name in ("rep_lat", "rep_lon"))
    rows = report.keep(rows.with_columns(lat=lat, lon=lon), IS_NEAR_JAPAN, "with no point in Japan")
    return rows.select("area", "key", "lat", "lon")


def _with_names(rows: pl.DataFrame, report: Report) -> pl.DataFrame:
    rows = rows.with_columns(first_of(rows, name).fill_null("").alias(name) for name in _NAMES)
    name = pl.concat_str(_NAMES)
    is_usable = name.str.len_chars().is_between(1, _LONGEST_NAME) & ~name.str.contains(DAMAGE)
    return report.keep(rows, is_usable, "with no usable name")


def _numbers(rows: pl.DataFrame, report: Report) -> pl.DataFrame:
    texts = {name: _digits(rows, column) for name, column in _NUMBERS.items()}
    texts["unit"] = texts["unit"].fill_null("0")
    numbers = {name: text.cast(pl.UInt16, strict=False) for name, text in texts.items()}
    rows = rows.select(LINE, "area", "key", **numbers)
    is_numbered = pl.all_horizontal(pl.col(*_NUMBERS).is_not_null())
    return report.keep(rows, is_numbered, "with a block or house that is no number")


def _by_city(names: pl.DataFrame, points: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """The houses with their points, city by city: one join of them all takes gigabytes."""
    for (city,), rows in names.group_by(pl.col("area") // _AREAS_PER_CITY, maintain_order=True):
        first = city * _AREAS_PER_CITY
        own = points.filter(pl.col("area").is_between(first, first + _AREAS_PER_CITY, "left"))
        yield rows.join(own, ["area", "key"], "left", maintain_order="left_right")


def _chunks(report: Report, header: Header) -> Iterator[pl.DataFrame]:
    """The rows of a file as texts, with their lines. There are too many for `io`."""
    if "oaza_cho" not in header.columns:
        report.source.encoding = "UTF-8"  # Looking for Japanese in it would read it all.
    names = header.delimiter.join(header.columns)
    with report.source.text() as file:
        list(islice(file, header.line))
        while chunk := file.read(_CHUNK) + file.readline():
            # The registry quotes nothing, so a stray quotation mark must not swallow other rows.
            lines = f"{names}\n{chunk}".encode().replace(b'"', b"")
            rows = pl.read_csv(
                lines.replace(b"\r\n", b"\n").replace(b"\r", b"\n"),
                separator=header.delimiter,
                columns=[name for name in _USED if name in header.columns],
                infer_schema=False,
                truncate_ragged_lines=True,
            )
            yield rows.with_row_index(LINE, header.line + report.rows + 1)
            report.rows += len(rows)
