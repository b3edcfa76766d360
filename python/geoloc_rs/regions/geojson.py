"""Reading regions from GeoJSON."""

import json
import warnings
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape
from shapely.geometry.base import BaseGeometry

from geoloc_rs.io.atomic import StrPath
from geoloc_rs.regions import n03
from geoloc_rs.regions.checks import check_size
from geoloc_rs.regions.outlines import centre, dissolve, pack
from geoloc_rs.regions.sphere import coordinates
from geoloc_rs.support.arrays import Doubles, Mask
from geoloc_rs.support.checks import counted, listing, repeated

MAX_BYTES = 1 << 30
_NAME_PROPERTIES = ("name", "region", "label", "名称", "名前", "地域")
# Simplified outlines leave slivers between neighbours; this is about 100 m.
_SLIVER_DEGREES = 0.001

Properties = dict[str, Any]


class _Feature(NamedTuple):
    id: str | int | None
    properties: Properties
    geometry: BaseGeometry


class Regions(NamedTuple):
    """The fields of a `RegionSet`. Points have neither neighbours nor outlines."""

    names: tuple[str, ...]
    lat: Doubles
    lon: Doubles
    weights: Doubles
    neighbours: Mask | None = None
    outlines: bytes | None = None


def read_geojson(path: StrPath, name_property: str | None) -> Regions:
    """One region for each name among the file's polygons or points."""
    features = _features(Path(path))
    all_names = _names(features, name_property)
    kept = [feature for feature, name in zip(features, all_names, strict=True) if name]
    if nameless := len(features) - len(kept):
        warnings.warn(f"{path}: left out {counted(nameless, 'feature')} in no region", stacklevel=3)
    names = tuple(filter(None, all_names))
    properties = [feature.properties for feature in kept]
    geometries = [feature.geometry for feature in kept]
    populations = _populations(properties)
    west, south, east, north = shapely.bounds(geometries).T
    coordinates([south, north], [west, east])
    kinds = {geometry.geom_type for geometry in geometries}
    if kinds == {"Point"}:
        return Regions(names, south, west, np.array(populations or [1.0] * len(names)))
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
    return Regions(tuple(members), lat, lon, weights, neighbours, pack(shapes))


def _features(path: Path) -> list[_Feature]:
    """The features that have a geometry."""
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
    found = []
    for number, feature in enumerate(features, 1):
        try:
            if feature["geometry"] is not None:
                properties = dict(feature.get("properties") or {})
                found.append(
                    _Feature(feature.get("id"), properties, _geometry(feature["geometry"]))
                )
        except (AttributeError, LookupError, TypeError, ValueError, ShapelyError) as error:
            raise ValueError(f"feature {number} has no usable geometry; remove it") from error
    check_size(min(len(found), 2))
    if placeless := len(features) - len(found):
        warnings.warn(
            f"{path}: left out {counted(placeless, 'feature')} without a geometry", stacklevel=4
        )
    return found


def _geometry(member: dict[str, Any]) -> BaseGeometry:
    """A collection stands for its polygons, or else for its only member."""
    if member["type"] != "GeometryCollection":
        return shape(member)
    parts = [_geometry(inner) for inner in member["geometries"]]
    if polygons := [part for part in parts if part.geom_type in ("Polygon", "MultiPolygon")]:
        return dissolve(polygons)
    (only,) = parts
    return only


def _names(features: list[_Feature], name_property: str | None) -> list[str]:
    """The name of each feature's region, or "" if it is in none."""
    properties = [feature.properties for feature in features]
    if name_property is None and n03.has_municipalities(properties):
        return n03.municipalities(properties)
    if name_property == "id" or (name_property is None and not _filled(properties)):
        properties = [{"id": feature.id} | feature.properties for feature in features]
    name_property = name_property or _name_property(properties)
    values = [row.get(name_property) for row in properties]
    names = ["" if value is None else str(value).strip() for value in values]
    if not any(names):
        raise ValueError(
            f"no feature has the property {name_property!r}; "
            f"the choices are {listing(_filled(properties)) or 'none'}"
        )
    return names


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
        f"or set `name_property`, which merges equal values, to one of {listing(choices)}"
    )


def _populations(properties: list[Properties]) -> list[float] | None:
    if not any("population" in row for row in properties):
        return None
    try:
        return [float(row["population"]) for row in properties]
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError("'population' must be a number in every feature, or in none") from error
