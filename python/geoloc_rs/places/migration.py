"""Gazetteers of formats 1 and 2, which hold a column for each field.

Format 1 lacks the columns for countries, wards, towns, parts and postal codes. One inside a model
holds that release's whole built-in gazetteer too, with the user's entities after it. Only the
user's are kept, and today's built-in entities stand in for the rest.
"""

import zlib
from collections.abc import Mapping
from itertools import islice
from typing import Any

from geoloc_rs import _core
from geoloc_rs.places.entity import Entity, Form, Part, Precision, Spelling, Strike

State = Mapping[str, Any]

# The size and the CRC-32 of the column of names in format 1's built-in gazetteer.
OLD_BUILTIN = 1_724_749, 0x03AA9898


def entities(state: State) -> list[Entity]:
    """Every entity of an old gazetteer."""

    def rows(*names: str) -> "zip[tuple[Any, ...]]":
        columns = (state[name] for name in names if name in state)
        cells = (_lines(each) if isinstance(each, bytes) else each.tolist() for each in columns)
        return zip(*cells, strict=True)

    found, sites = [], rows("site_codes", "site_shares")
    columns = "name_lines", "kinds", "site_counts", "prominence", "lat", "lon", "precisions"
    for name, kind, count, prominence, lat, lon, precision in rows(*columns):
        point, own_sites = (lat, lon, Precision(precision)), dict(islice(sites, count))
        found.append(Entity(name, state["kind_names"][kind], own_sites, prominence, [], *point))
    for owner, text, form, links in rows("owners", "spelling_lines", "forms", "links"):
        found[owner].spellings.append(Spelling(text, Form(form), links))
    for owner, code in rows("postal_owners", "postal_codes"):
        found[owner].postal_codes.append(code)
    parts = map(Part._make, ((*row, "", b"") for row in rows("part_lines", "part_lat", "part_lon")))
    addresses = rows("countries", "wards", "town_lines", "part_counts")
    for entity, (country, ward, town, count) in zip(found, addresses, strict=False):
        entity.country = country.to_bytes(2).decode() if country else ""
        entity.ward, entity.town, entity.parts = ward, town, list(islice(parts, count))
    if len(found) != len(state["kinds"]) or next(sites, None) or next(parts, None):
        raise ValueError("the gazetteer's columns do not fit together")
    return found


def of_model(state: State) -> tuple[list[Entity], list[Strike], bool]:
    """An old model's own entities, what they override, and whether they stand alone."""
    if "own" in state:
        return entities(state["own"]), list(map(Strike, state["overridden"])), False
    found, names = entities(state), state["name_lines"][: OLD_BUILTIN[0]]
    if (len(names), zlib.crc32(names)) != OLD_BUILTIN:
        return found, [], True
    built_in, own = found[: names.count(b"\n")], found[names.count(b"\n") :]
    # A table's names took the place of built-in ones. Wikipedia's have links, and were only added.
    listed = [entity for entity in own if not any(each.links for each in entity.spellings)]
    kept = {_core.fold(each.text) for entity in built_in for each in entity.spellings}
    texts = (each.text for entity in listed for each in entity.spellings)
    return own, [Strike(text) for text in texts if _core.fold(text) not in kept], False


def _lines(column: bytes) -> list[str]:
    return column.decode(errors="replace").split("\n")[:-1]
