"""Former municipalities and stations, from GeoNLP's dictionaries."""

import math
from collections import defaultdict
from collections.abc import Iterator

from gazetteer.outlines import Outlines
from gazetteer.units import Units
from geoloc_rs.places.entity import Entity, Form, Precision, Spelling
from geoloc_rs.regions import codes

# Stations of one name within this many degrees are one station on several lines.
SAME_STATION = 0.02

Stop = tuple[float, float, str]


def former_municipalities(units: Units, outlines: Outlines) -> list[Entity]:
    """Each at its last town hall, in the municipality that holds that point today."""
    current = {(codes.prefecture_index(code), unit.name) for code, unit in units.by_code.items()}
    found = {}
    for row in sorted(units.sources.municipal_history, key=lambda row: row["valid_to"] or "9"):
        name = row["body"] + row["suffix"].split("/")[0]
        if not row["latitude"] or name[-1] not in "市町村区":
            continue
        lat, lon = float(row["latitude"]), float(row["longitude"])
        code = outlines.municipality_at(lat, lon)
        if code and (codes.prefecture_index(code), name) not in current:
            recent = (row["valid_to"] or "9") >= "1999"
            prominence = 0.5 + recent + (name[-1] in "市区")
            short = [Spelling(name[:-1], Form.SHORT)]
            point = lat, lon, Precision.MUNICIPALITY
            found[code, name] = Entity(
                name, "former_municipality", {code: 1}, prominence, short, *point
            )
    return list(found.values())


def stations(units: Units, outlines: Outlines) -> Iterator[Entity]:
    """A station is as prominent as its city is, and the more so the more lines call there."""
    for name, stops in _grouped_stops(units):
        lat, lon, _ = stops[0]
        if code := outlines.municipality_at(lat, lon):
            city = units.by_code[code].prominence if code in units.by_code else 2
            lines = len({line for *_, line in stops})
            prominence = min(round(0.4 + 0.35 * city + 0.8 * math.log(lines), 1), 5)
            yield Entity(
                name + "駅",
                "station",
                {code: 1},
                prominence,
                [Spelling(name, Form.SHORT)],
                *(lat, lon, Precision.POINT),
                ward=outlines.ward_at(code, lat, lon),
            )


def _grouped_stops(units: Units) -> list[tuple[str, list[Stop]]]:
    groups: dict[str, list[list[Stop]]] = defaultdict(list)
    for row in units.sources.stops:
        point = float(row["latitude"]), float(row["longitude"])
        namesakes = groups[row["body"].removesuffix("駅")]
        group = next((g for g in namesakes if math.dist(g[0][:2], point) < SAME_STATION), None)
        if group is None:
            namesakes.append(group := [])
        group.append((*point, row["hypernym"]))
    return [(name, group) for name, namesakes in groups.items() for group in namesakes]
