"""The built-in outlines of Japan's cities, towns and villages, and of Tokyo's 23 wards."""

import csv
from functools import cache
from typing import NamedTuple

import numpy as np
import shapely

from geoloc_rs.regions import codes, japan
from geoloc_rs.regions.outlines import Outlines, centre, pack
from geoloc_rs.regions.region_set import SEA_DEGREES, RegionSet
from geoloc_rs.support.arrays import Doubles

TABLE = japan.DATA / "municipalities.csv"
OUTLINES = japan.DATA / "municipalities.wkb.gz"


class Municipality(NamedTuple):
    """A municipality's five-digit government code, name and outline in degrees."""

    code: str
    name: str
    outline: shapely.MultiPolygon


@cache
def municipalities() -> tuple[Municipality, ...]:
    """Every municipality, in the order of their codes."""
    with TABLE.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    return tuple(
        Municipality(row["code"], row["name"], outline)
        for row, outline in zip(rows, _outlines().shapes, strict=True)
    )


@cache
def _outlines() -> Outlines:
    return Outlines(OUTLINES.read_bytes())


def at(lat: Doubles, lon: Doubles) -> list[Municipality | None]:
    """The municipality at each point, or None abroad and far at sea."""
    positions = _outlines().at(lat, lon, SEA_DEGREES).tolist()
    return [municipalities()[position] if position >= 0 else None for position in positions]


def around(lat: float, lon: float, degrees: float) -> list[Municipality]:
    """The municipalities that come this close to a point."""
    tree = shapely.STRtree(_outlines().shapes)
    positions = tree.query(shapely.Point(lon, lat), "dwithin", degrees)
    return [municipalities()[position] for position in positions]


def in_prefecture(index: int) -> list[Municipality]:
    """The municipalities of the prefecture at `index`, from 0 in JIS order."""
    return [each for each in municipalities() if codes.prefecture_index(int(each.code)) == index]


def as_regions(members: list[Municipality]) -> RegionSet:
    """Some municipalities as a set of regions. Their names must differ."""
    outlines = np.array([member.outline for member in members])
    lon, lat = shapely.get_coordinates([centre(outline) for outline in outlines]).T
    return RegionSet(
        tuple(member.name for member in members),
        lat,
        lon,
        weights=np.ones(len(members)),
        neighbours=shapely.intersects(outlines[:, None], outlines[None, :]),
        outlines=pack(outlines),
    )
