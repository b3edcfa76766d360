"""Reading a region set from a user's file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from geoloc_rs.io.degrees import read_degrees
from geoloc_rs.io.headers import USUAL, matching
from geoloc_rs.regions.region_set import RegionSet
from geoloc_rs.support.checks import listing, repeated

if TYPE_CHECKING:
    import polars as pl

    from geoloc_rs.io.atomic import StrPath
    from geoloc_rs.support.arrays import Doubles

_HEAD_BYTES = 1 << 16
_HEADERS = {
    "name": "name region label group area 名称 名前 地域 地域名 地方",
    "prefecture": USUAL["label"],
    "lat": "lat " + USUAL["lat"],
    "lon": "lon " + USUAL["lon"],
    "population": "population weight 人口",
}


def read_regions(path: StrPath, name_property: str | None = None) -> RegionSet:
    """Read a set of regions from a file.

    Args:
        path: GeoJSON, a table of `name`, `lat` and `lon`, or a table of `prefecture` and `region`.
        name_property: For GeoJSON, the property that names a region.

    Returns:
        The regions.

    Example:
        >>> with open("halves.csv", "w", encoding="utf-8") as file:
        ...     for row in ["prefecture,region", "東京,東", "大阪,西"]:
        ...         print(row, file=file)
        >>> gl.read_regions("halves.csv")
        RegionSet('東', '西')
    """
    with Path(path).open("rb") as file:
        declared = b'"FeatureCollection"' in file.read(_HEAD_BYTES)
    if declared or Path(path).suffix.lower() == ".geojson":
        return RegionSet.from_geojson(path, name_property)

    from geoloc_rs.io.tables import read_table  # Polars is slow to import.

    table = read_table(path)
    try:
        return _from_table(table)
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error


def _from_table(table: pl.DataFrame) -> RegionSet:
    found = {
        role: table[matches[0]]
        for role, spellings in _HEADERS.items()
        if (matches := [c for s in spellings.split() for c in matching(table.columns, s)])
    }
    others = table.drop(column.name for column in found.values())
    if "name" not in found and others.width == 1:
        found["name"] = others.to_series()
    if "lat" in found and "lon" in found and ("name" in found or "prefecture" in found):
        return RegionSet.from_points(
            found["name" if "name" in found else "prefecture"],
            list(map(read_degrees, found["lat"].cast(str))),
            list(map(read_degrees, found["lon"].cast(str))),
            _numbers(found["population"]) if "population" in found else None,
        )
    if "prefecture" in found and "name" in found:
        # A dict would keep only the last of a prefecture's rows.
        pairs = dict.fromkeys(zip(found["prefecture"], found["name"], strict=True))
        if torn := repeated(prefecture for prefecture, _ in pairs):
            raise ValueError(f"{listing(torn)} cannot belong to two regions; keep one")
        return RegionSet.from_grouping(dict(pairs.keys()))
    raise ValueError(
        "a table of regions needs the columns 'prefecture' and 'region', or 'name', 'lat' and "
        f"'lon'; this one has {listing(table.columns)}"
    )


def _numbers(column: pl.Series) -> Doubles:
    text = column.cast(str).str.normalize("NFKC").str.strip_chars()
    numbers = text.str.replace_all(",", "", literal=True).cast(float, strict=False)
    if len(bad := column.filter(numbers.is_null() & (text != ""))):
        raise ValueError(f"the column {column.name!r} must hold numbers, not {listing(bad)}")
    return numbers.to_numpy()
