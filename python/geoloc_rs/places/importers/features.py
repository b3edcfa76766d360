"""GeoJSON and GeoParquet files of named features, such as 国土数値情報's and Overture's."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

import numpy as np
import polars as pl
import shapely

from geoloc_rs.io.source import LINE, mended
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.importers import osm, tags
from geoloc_rs.places.importers.rows import Report, as_places, external_ids, first_of
from geoloc_rs.places.name_table import COLUMNS
from geoloc_rs.regions import prefectures
from geoloc_rs.regions.sphere import KM_PER_DEGREE

_NAMES = ("name:ja", "names.primary", *COLUMNS["name"], "施設名", "施設名称", "title")
# 国土数値情報 numbers its columns, and each edition numbers them anew.
_NUMBERED = re.compile(r"[a-z]\d\d[a-z]?_\d{3}")
# These of its columns leave out a word that people always write.
_WHOLE_NAMES = {"p35_006": "道の駅{}", "n02_005": "{}駅"}
_OSM_IDS = ("@id", "osm_id")
_SPACE = re.compile(r"[\s\x1e]*")


def from_geojson(report: Report) -> pl.DataFrame:
    """A row of texts for each feature of a collection, or of a file with one on each line."""
    report.source.unit = "feature"
    report.source.facts.append("GeoJSON")
    rows, shapes = [], []
    for feature in _features(report):
        members = feature if isinstance(feature, dict) else {}
        rows.append(
            dict(_cells({"id": members.get("id")})) | dict(_cells(members.get("properties")))
        )
        shapes.append(json.dumps(members.get("geometry")))
    columns = dict.fromkeys((name for row in rows for name in row), pl.String)
    try:
        table = pl.DataFrame(rows, columns)
    except UnicodeEncodeError:
        table = pl.DataFrame(mended(rows), columns)
    return _with_points(table, shapely.from_geojson(np.array(shapes, object), on_invalid="ignore"))


def from_geoparquet(report: Report) -> pl.DataFrame:
    """A row of texts for each feature, whose shape is in WKB."""
    source = report.source
    source.unit = "row"
    source.facts.append("GeoParquet")
    scan = pl.scan_parquet(source.file)
    schema = scan.collect_schema()
    geo = json.loads(pl.read_parquet_metadata(source.file).get("geo", "{}"))
    if (shape := geo.get("primary_column", "geometry")) not in schema:
        raise ValueError(f"{source.name} is not GeoParquet: it has no column {shape!r}")
    cells = []
    for name, dtype in schema.items():
        if isinstance(dtype, pl.Struct):
            plain = [inner.name for inner in dtype.fields if inner.dtype == pl.String]
            cells += [pl.col(name).struct[inner].alias(f"{name}.{inner}") for inner in plain]
        elif dtype in (pl.String, pl.Categorical) or dtype.is_integer():
            cells.append(pl.col(name).cast(pl.String))
    table = scan.select(*cells, shape).collect()
    shapes = shapely.from_wkb(np.array(table[shape].to_list(), object), on_invalid="ignore")
    return _with_points(table.drop(shape), shapes)


def read(rows: pl.DataFrame, report: Report) -> pl.DataFrame:
    """The places in the rows that `from_geojson` or `from_geoparquet` gave."""
    spelled = {name.casefold(): name for name in reversed(rows.columns)}
    rows = rows.select(pl.col(name).alias(plain) for plain, name in spelled.items())
    name, credit = first_of(rows, *_NAMES), PurePath(report.source.name).name
    ids = {"wikidata": first_of(rows, "wikidata"), "osm": first_of(rows, *_OSM_IDS)}
    own_scheme = "own"
    if numbered := sorted(filter(_NUMBERED.fullmatch, rows.columns)):
        column = max(numbered, key=lambda column: _count_names(rows[column]))
        report.source.facts.append(f"names from {spelled[column]}")
        name = pl.coalesce(name, pl.format(_WHOLE_NAMES.get(column, "{}"), column))
        credit = "「国土数値情報」（国土交通省）を加工して作成"
    elif "names.primary" in rows:
        credit, own_scheme = f"Overture Maps Foundation; {osm.CREDIT}", "overture"
    elif spelled.keys() & _OSM_IDS:
        credit = osm.CREDIT
    elif spelled.keys().isdisjoint(_NAMES):
        raise ValueError(f"{report.source.name} has no property called name, 名称 or 施設名")
    report.credit = report.credit or credit
    ids[own_scheme] = first_of(rows, "id")
    categories = rows.select(LINE, *(key for key in tags.KEYS if key in rows))
    places = rows.with_columns(
        name=name,
        aliases=first_of(rows, *osm.ALIASES, *COLUMNS["aliases"]),
        kind=pl.Series(map(tags.kind_of, categories.iter_rows(named=True)), dtype=pl.String),
        external_ids=external_ids(**ids),
    )
    places = places.cast({"lat": pl.Float64, "lon": pl.Float64})
    return as_places(places.drop("municipality", "ward", strict=False))


def _features(report: Report) -> Iterator[Any]:
    # Read whole, since a collection is one record, and may be far longer than any post.
    with report.source.text() as file:
        text = file.read()
    decode, at = json.JSONDecoder(strict=False).raw_decode, 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        try:
            record, at = decode(text, space.end())
        except json.JSONDecodeError as error:
            if not at:
                where = f"{report.source.name}, line {error.lineno}"
                raise ValueError(f"{where}: not valid JSON") from None
            record, at = None, text.find("\n", space.end()) + 1 or len(text)
        if isinstance(record, dict) and isinstance(record.get("features"), list):
            report.credit = str(record.get("attribution") or record.get("copyright") or "")
            yield from record["features"]
        else:
            yield from record if isinstance(record, list) else [record]


def _cells(properties: Any, prefix: str = "") -> Iterator[tuple[str, str | None]]:
    for key, value in properties.items() if isinstance(properties, dict) else ():
        if isinstance(value, dict) and not prefix:
            yield from _cells(value, f"{key}.")
        elif not isinstance(value, dict | list):
            yield prefix + key, None if value is None else str(value)


def _with_points(table: pl.DataFrame, shapes: Any) -> pl.DataFrame:
    """Adds a point on each shape, and its width. One that cannot be read has NaN."""
    west, south, east, north = shapely.bounds(shapes).T
    width = np.maximum(east - west, north - south) * KM_PER_DEGREE
    usable = np.where(np.isfinite(width), shapes, None)
    lon, lat, _, _ = shapely.bounds(shapely.point_on_surface(usable)).T
    points = pl.DataFrame({"lat": lat, "lon": lon, "width_km": width}).with_row_index(LINE, 1)
    others = [column for column in table if column.name.casefold() not in points]
    return points.cast({"lat": pl.String, "lon": pl.String}).with_columns(others)


def _count_names(cells: pl.Series) -> int:
    """How many different names a column holds. Codes, addresses and municipalities are none."""
    cities = [city.name for city in Gazetteer.builtin().municipalities.values()]
    is_address = cells.str.contains(rf"\d|^({'|'.join(prefectures().names)})($|[^立].*[市区町村].)")
    is_japanese = cells.str.contains(r"[\p{Han}\p{Hiragana}\p{Katakana}]")
    return cells.filter(is_japanese & ~is_address & ~cells.is_in(cities)).n_unique()
