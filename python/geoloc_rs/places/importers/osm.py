"""OpenStreetMap's .osm.pbf files."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

import polars as pl

from geoloc_rs.io.source import LINE
from geoloc_rs.places.importers.rows import PLACES, Report, as_places
from geoloc_rs.places.importers.tags import KEYS, kind_of
from geoloc_rs.regions.sphere import KM_PER_DEGREE
from geoloc_rs.support.extras import needs

CREDIT = "© OpenStreetMap contributors (ODbL)"
NAMES = ("name:ja", "name")
ALIASES = ("alt_name", "short_name", "official_name")
# The map leaves these words off its names, which would then take the place of a town's.
_ENDINGS = {
    "station": ("駅", "停留場"),
    "crossing": ("交差点", "ロータリー"),
    "bus_stop": ("バス停", "停留所", "ターミナル"),
}
_COLUMNS = (LINE, "name", "aliases", "kind", "lat", "lon", "width_km", "external_ids")
_BATCH = 1 << 16


def read(report: Report) -> pl.DataFrame:
    """The named nodes, ways and areas of a file."""
    with needs("osm"):
        import osmium

    report.source.facts.append("OpenStreetMap")
    report.source.unit, report.credit = "object", CREDIT
    # Its format is named, since osmium would go by the suffix.
    objects = osmium.FileProcessor(osmium.io.File(report.source.name, "pbf"))
    named = osmium.filter.KeyFilter(*NAMES)
    rows = _rows(objects.with_locations().with_areas(named).with_filter(named))
    schema = {name: PLACES[name] for name in _COLUMNS}
    frames = [pl.DataFrame(schema=schema)]
    try:
        while batch := list(islice(rows, _BATCH)):
            frames.append(pl.DataFrame(batch, schema, orient="row"))
    except RuntimeError as error:
        raise ValueError(f"{report.source.name} is cut off or damaged ({error})") from error
    return as_places(pl.concat(frames))


def _rows(objects: Iterable[Any]) -> Iterator[tuple[Any, ...]]:
    for each in objects:
        if each.is_relation() or (each.is_area() and each.from_way()):
            continue  # A multipolygon comes again as an area, and a way has come already.
        tags = dict(each.tags)
        if tags.keys().isdisjoint(KEYS) or "boundary" in tags:
            continue
        if each.is_area():
            type_, number = "relation", each.orig_id()
            nodes = [node for ring in each.outer_rings() for node in ring]
        else:
            type_, number = "node" if each.is_node() else "way", each.id
            nodes = [each] if each.is_node() else list(each.nodes)
        name, *aliases = [tags[key] for key in (*NAMES, *ALIASES) if key in tags]
        if (kind := kind_of(tags)) == "place" and "place" in tags:
            continue  # A town, which addresses know already.
        if name in (tags.get("brand"), tags.get("brand:ja")):
            name, aliases = f"{name} {tags['branch']}" if "branch" in tags else "", []
        elif endings := _ENDINGS.get(tags.get("highway", "")) or _ENDINGS.get(kind):
            name, *aliases = (
                t if t.endswith(endings) else t + endings[0] for t in (name, *aliases)
            )
        ids = f"osm={type_}/{number}"
        if "wikidata" in tags:
            ids += f"|wikidata={tags['wikidata']}"
        yield number, name, ";".join(aliases), kind, *_place(nodes), ids


def _place(nodes: list[Any]) -> tuple[float | None, ...]:
    """The middle of some nodes and their width. An extract may lack those beyond its edge."""
    points = [(node.lat, node.lon) for node in nodes if node.location.valid()]
    if not points:
        return None, None, None
    lats, lons = zip(*points, strict=True)
    width = max(max(lats) - min(lats), max(lons) - min(lons)) * KM_PER_DEGREE
    if points[0] != points[-1] and len(points) > 2:
        return *points[len(points) // 2], width
    return (min(lats) + max(lats)) / 2, (min(lons) + max(lons)) / 2, width
