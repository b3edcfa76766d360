"""Reading regions from GeoJSON."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from geoloc_rs.io.atomic import StrPath
from geoloc_rs.regions.outlines import centre, dissolve, pack
from geoloc_rs.regions.region_set import RegionSet, check_size
from geoloc_rs.regions.sphere import coordinates
from geoloc_rs.support.checks import listing, repeated

MAX_BYTES = 1 << 30
_NAME_PROPERTIES = ("name", "region", "label", "名称", "名前", "地域")
# Simplified outlines leave slivers between neighbours; this is about 100 m.
_SLIVER_DEGREES = 0.001

Properties = dict[str, Any]


def read_geojson(path: StrPath, name_property: str | None) -> RegionSet:
    """One region for each name among the file's polygons or points."""
    properties, geometries = _features(Path(path))
    name_property = name_property or _name_property(properties)
    if name_property not in (choices := _filled(properties)):
        raise ValueError(
            f"not every feature has the property {name_property!r}; "
            f"the choices are {listing(choices) or 'none'}"
        )
    names = [str(row[name_property]).strip() for row in properties]
    populations = _populations(properties)
    west, south, east, north = shapely.bounds(geometries).T
    coordinates([south, north], [west, east])
    kinds = {geometry.geom_type for geometry in geometries}
    if kinds == {"Point"}:
        return RegionSet.from_points(names, south, west, populations)
    if others := kinds - {"Polygon", "MultiPolygon"}:
        raise ValueError(f"features must be all polygons or all points, not {listing(others)}")

    members = defaultdict(list)
    for row, name in enumerate(names):
        members[name].append(row)
    check_size(len(members))
    shapes = [dissolve(geometries[row] for row in rows) for rows in members.values()]
    if flat := [name for name, outline in zip(members, shapes, strict=True) if outline.is_empty]:
        raise ValueError(f"the polygons of {listing(flat)} enclose nothing")
    lon, lat = shapely.get_coordinates([centre(outline) for outline in shapes]).T
    neighbours = np.zeros((len(shapes), len(shapes)), dtype=bool)
    touching = shapely.STRtree(shapes).query(shapes, "dwithin", distance=_SLIVER_DEGREES)
    neighbours[tuple(touching)] = True
    weights = np.ones(len(shapes))
    if populations is not None:
        # The pieces of one region repeat its properties; the members of a group add up.
        for index, rows in enumerate(members.values()):
            weights[index] = sum({repr(properties[row]): populations[row] for row in rows}.values())
    return RegionSet(tuple(members), lat, lon, weights, neighbours, outlines=pack(shapes))


def _features(path: Path) -> tuple[list[Properties], list[BaseGeometry]]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError("the file is over 1 GiB; simplify its polygons")
    try:
        features = json.loads(path.read_bytes())["features"]
    except (ValueError, RecursionError) as error:
        raise ValueError(f"not GeoJSON, which is JSON saved as UTF-8 ({error})") from error
    except (KeyError, TypeError):
        features = None
    if not features or not isinstance(features, list):
        raise ValueError("expected a GeoJSON FeatureCollection with at least two features")
    properties, geometries = [], []
    for number, feature in enumerate(features, 1):
        try:
            properties.append(dict(feature.get("properties") or {}))
            geometries.append(shape(feature["geometry"]))
        except (AttributeError, LookupError, TypeError, ValueError, ShapelyError) as error:
            raise ValueError(f"feature {number} has no usable geometry; remove it") from error
    return properties, geometries


def _filled(properties: list[Properties]) -> list[str]:
    """The properties that hold a word or a code in every feature."""
    return [
        name
        for name in properties[0]
        if all(isinstance(row.get(name), str | int) and row[name] != "" for row in properties)
    ]


def _name_property(properties: list[Properties]) -> str:
    """The property that tells the features apart. Namesakes are never merged unasked."""
    distinct = list({repr(row): row for row in properties}.values())
    choices = _filled(distinct)
    candidates = [name for name in choices if name.lower() in _NAME_PROPERTIES] or sorted(
        (name for name in choices if name.lower() != "population"),
        key=lambda name: str(distinct[0][name]).isdigit(),
    )
    if not candidates:
        raise ValueError("the features have no names; give each a 'name' property")
    for name in candidates:
        if not (shared := repeated(row[name] for row in distinct)):
            return name
    raise ValueError(
        f"different features share the {name} {listing(shared)}; give each a 'name' of its own, "
        f"or set name_property, which merges equal values, to one of {listing(choices)}"
    )


def _populations(properties: list[Properties]) -> list[float] | None:
    if not any("population" in row for row in properties):
        return None
    try:
        return [float(row["population"]) for row in properties]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError("'population' must be a number in every feature, or in none") from error
