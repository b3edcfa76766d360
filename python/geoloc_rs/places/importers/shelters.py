"""国土地理院's lists of shelters: 指定緊急避難場所 and 指定避難所."""

import csv
from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from geoloc_rs.io.headers import matching
from geoloc_rs.io.source import LINE
from geoloc_rs.places.importers.rows import (
    Report,
    as_places,
    degrees,
    external_ids,
    find_header,
    first_of,
)
from geoloc_rs.places.name_table import BuiltinPlaces
from geoloc_rs.regions import codes

NAME = "施設・場所名"


def from_csv(report: Report) -> pl.DataFrame:
    """The rows of a CSV file as texts. Unlike `io`, this goes on past a broken one."""
    lines = report.source.lines()
    if (found := find_header(lines, NAME)) is None:
        raise ValueError(f"{report.source.name} has no column called {NAME}")
    top, delimiter, header = found
    rows, broken = [], []
    for line, text in _records(enumerate(lines, top + 1), delimiter, len(header)):
        cells = []
        with suppress(csv.Error):
            cells = next(csv.reader([text], delimiter=delimiter))
        if len(cells) == len(header):
            rows.append((line, *cells))
        elif text.strip():
            broken.append(line)
    report.rows += len(broken)
    report.skip(pl.Series(broken), "with too few or too many cells")
    table = pl.DataFrame(rows, [LINE, *map(str, range(len(header)))], orient="row")
    columns = {name: pl.nth(at).cast(pl.String) for at, name in enumerate(header, 1)}
    return table.select(LINE, **columns)


def _records(
    lines: Iterator[tuple[int, str]], delimiter: str, width: int
) -> Iterator[tuple[int, str]]:
    """Joins the lines of a quoted cell, but lets no stray quotation mark swallow a whole row."""
    start, record = 0, ""
    for number, line in lines:
        if record.count('"') % 2 == 0 or line.count(delimiter) >= width - 1:
            yield start, record
            start, record = number, ""
        record += line
    yield start, record


def read(rows: pl.DataFrame, report: Report) -> pl.DataFrame:
    """The places in the rows of a CSV or GeoJSON file that has the column `NAME`."""
    report.source.facts.append("国土地理院's shelters")
    report.credit = "国土地理院「指定緊急避難場所・指定避難所データ」を加工して作成"
    city = first_of(rows, "都道府県名及び市町村名")
    ward = first_of(rows, "住所").str.extract(r"市(\D{1,4}?区)").fill_null("")
    places = rows.select(
        LINE,
        name=NAME,
        kind=pl.lit("shelter"),
        lat=degrees(rows, *matching(rows.columns, "lat", "緯度")),
        lon=degrees(rows, *matching(rows.columns, "lon", "経度")),
        external_ids=external_ids(gsi=first_of(rows, *matching(rows.columns, "共通ID"))),
        unit=city + ward,
    )
    return as_places(places.join(_units(places["unit"]), "unit", "left", maintain_order="left"))


def _units(addresses: pl.Series) -> pl.DataFrame:
    """The codes of each municipality and ward. For one that is left out, the point decides."""
    table, found = BuiltinPlaces(), []
    for address in addresses.drop_nulls().unique():
        with suppress(ValueError):
            unit = table.find(address)
            if codes.is_municipality(code := min(unit.sites)):
                found.append((address, code, unit.ward or None))
    schema = {"unit": pl.String, "municipality": pl.Int64, "ward": pl.Int64}
    return pl.DataFrame(found, schema, orient="row")
