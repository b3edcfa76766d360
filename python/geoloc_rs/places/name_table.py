"""Place tables: the format of our own lists of names, and of a user's."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

import numpy as np

from geoloc_rs import _core
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.io.degrees import MISSING, read_degrees
from geoloc_rs.io.headers import USUAL, matching
from geoloc_rs.places.entity import LOOK_ALIKES, Entity, Form, Precision, Spelling, Strike
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.regions import codes, prefectures
from geoloc_rs.regions.sphere import great_circle_km
from geoloc_rs.support.checks import listing

COLUMNS = {
    "name": ("name", "名前", "名称", "地名"),
    "location": ("location", "region", "prefecture", "label", "所在地", "住所", "都道府県"),
    "kind": ("kind", "種類"),
    "prominence": ("prominence",),
    "aliases": ("aliases", "alias", "別名"),
    "lat": ("lat", *USUAL["lat"].split()),
    "lon": ("lon", *USUAL["lon"].split()),
    "id": ("id",),
    "replaces": ("replaces",),
}
# A further column of ids is called wikidata, or ends as shelter_id and 施設コード do, but not paid.
_EXTERNAL_ID = re.compile(
    r"(wikidata|abr|osm|gsi|overture)|([^=|]+?)[ _-]?(?:(?<![a-z])(?:id|code)|コード)"
)
_TOTALS = {"合計", "小計", "総計", "計", "total", "subtotal"}
# A user who lists a name means it.
_USERS_PROMINENCE = 5.0
_ADDRESS = re.compile(r"(東京都|北海道|(?:京都|大阪)府|.{2,3}?県)\s*(.*)")
_CONTROL = re.compile(r"[\x00-\x1f]+")
_COUNTY = re.compile(r"^.{1,5}?郡")
_OAZA = re.compile("大字|^字")
_LONGEST_TOWN = 16
_SAME_PLACE_KM = 1


class PlaceTable:
    """Turns rows into entities, checking their locations against the known municipalities."""

    def __init__(self, units: Iterable[Entity]) -> None:
        """Take the municipalities and wards, and any of their towns. Other kinds are ignored."""
        units = list(units)
        cities = {min(e.sites): e.name for e in units if e.kind == "municipality"}
        self._places: dict[tuple[int, str], Entity] = {}
        self._towns: dict[tuple[int, str], list[Entity]] = {}
        for entity in units:
            if entity.kind == "town":
                for text in {_core.fold(each.text) for each in entity.all_spellings()}:
                    self._towns.setdefault((min(entity.sites), text), []).append(entity)
            elif entity.kind in ("municipality", "ward"):
                code = min(entity.sites)
                name = cities[code] + entity.name if entity.kind == "ward" else entity.name
                self._places[codes.prefecture_index(code), _plain(name)] = entity

    def entity(self, row: Mapping[str, str | None]) -> Entity:
        """The entity of one row, whose keys are those of `COLUMNS`."""
        cell = {column: _CONTROL.sub(" ", row.get(column) or "").strip() for column in COLUMNS}
        if not cell["name"]:
            raise ValueError("the name is empty")
        prominence = _number(cell["prominence"] or _USERS_PROMINENCE, "prominence", 0, 5)
        aliases = [Spelling(text, Form.ALIAS) for text in _split(cell["aliases"])]
        entity = Entity(cell["name"], cell["kind"] or "place", {}, prominence, aliases)
        entity.external_ids = _external_ids(row)
        places = []
        for part in _split(cell["location"]):
            address, _, weight = part.partition("*")
            places.append(self.find(address.strip()))
            code = min(places[-1].sites)
            entity.sites[code] = entity.sites.get(code, 0) + _number(
                weight or 1, "weight", 1e-6, 1e9
            )
        if len(places) == 1:
            entity.ward = places[0].ward
            entity.town = places[0].name if places[0].kind == "town" else ""
        if cell["lat"] or cell["lon"]:
            lat = _number(read_degrees(cell["lat"]), "lat", -90, 90)
            lon = _number(read_degrees(cell["lon"]), "lon", -180, 180)
            if not places and (prefecture := int(prefectures().at([lat], [lon])[0])) >= 0:
                entity.sites[codes.of_prefecture(prefecture)] = 1
            return replace(entity, lat=lat, lon=lon, precision=Precision.POINT)
        if not places and entity.kind not in LOOK_ALIKES:
            raise ValueError(
                f"{entity.name} needs a location, or lat and lon; "
                "to stop it being taken for a place, give it the kind not_place"
            )
        if len(places) == 1:
            (place,) = places
            entity.lat, entity.lon, entity.precision = place.lat, place.lon, place.precision
        return entity

    def find(self, address: str) -> Entity:
        """The town, ward, municipality or prefecture that an address starts with."""
        match = _ADDRESS.fullmatch(address)
        name, rest = (match[1], _plain(match[2])) if match else (address, "")
        if (prefecture := prefectures().find(name)) is None:
            raise ValueError(f"the location {address!r} must start with a prefecture")
        if not rest:
            return Entity(name, "prefecture", {codes.of_prefecture(prefecture): 1})
        for text in rest, _COUNTY.sub("", rest):
            for end in range(len(text), 1, -1):
                if place := self._places.get((prefecture, text[:end])):
                    return self._town(place, text[end:]) or place
        raise ValueError(f"{name} has no municipality {rest!r} today")

    def _town(self, unit: Entity, rest: str) -> Entity | None:
        """The town in a municipality or ward that the rest of an address starts with."""
        rest = _OAZA.sub("", rest)[:_LONGEST_TOWN]
        for end in range(len(rest), 0, -1):
            for entity in self.towns_called(rest[:end], min(unit.sites)):
                if unit.ward in (0, entity.ward):
                    return entity
        return None

    def towns_called(self, text: str, municipality: int) -> list[Entity]:
        """The towns of one municipality that `text` is a spelling of."""
        return self._towns.get((municipality, _core.fold(text)), [])


class BuiltinPlaces(PlaceTable):
    """A `PlaceTable` that looks its towns up in the built-in gazetteer."""

    def __init__(self) -> None:
        super().__init__(Gazetteer.builtin().units.values())

    def towns_called(self, text: str, municipality: int) -> list[Entity]:
        """The towns of one municipality that `text` is a spelling of."""
        return [town for town in _builtin_towns(text) if municipality in town.sites]

    def corrections(self, rows: Iterable[Mapping[str, str | None]]) -> Gazetteer:
        """A gazetteer whose names replace built-in meanings, each within its row's limit."""
        entities, strikes = [], []
        for row in rows:
            entities.append(entity := self.entity(row))
            if not row.get("location"):
                _settle_as_namesake(entity)
            limits: list[int | str | None] = [None]
            if replaced := _split(row.get("replaces") or ""):
                limits = [self._limit(entity.name, each) for each in replaced]
            elif entity.kind in LOOK_ALIKES and entity.sites:
                limits = list(entity.sites)
            strikes += [Strike(s.text, limit) for s in entity.all_spellings() for limit in limits]
            if entity.kind in LOOK_ALIKES and replaced:
                entity.kind = "surname"  # The name's other meanings stay, so it is no mere word.
                entity.prominence = 0
        return Gazetteer.from_entities(entities, strikes=strikes)

    def _limit(self, name: str, replaced: str) -> int | str:
        """The code of a location, or the id of one of a name's built-in meanings."""
        if ":" not in replaced:
            return min(self.find(replaced).sites)
        builtin = Gazetteer.builtin().core
        ids = [builtin.id(entity) for entity, _ in builtin.lookup(name)]
        if replaced not in ids:
            raise ValueError(f"{name} never means {replaced!r}; it has {listing(ids) or 'no id'}")
        return replaced


def _settle_as_namesake(entity: Entity) -> None:
    """A row that only gives a known place its point leaves it in its municipality."""
    for known, _ in Gazetteer.builtin().lookup(entity.name):
        km = great_circle_km(*np.array([known.lat, known.lon, entity.lat, entity.lon]))
        if known.name == entity.name and km < _SAME_PLACE_KM:
            entity.sites, entity.ward = known.sites, known.ward


@cache
def _builtin_towns(text: str) -> list[Entity]:
    return [entity for entity, _ in Gazetteer.builtin().lookup(text) if entity.kind == "town"]


def read_places(path: StrPath) -> Gazetteer:
    """The corrections in a table of names, in any format that `geoloc-rs predict` reads."""
    from geoloc_rs.io.tables import open_tables

    with open_tables([path]) as table:
        renamed = {header: header.strip().casefold() for header in table.columns}
        for column, names in COLUMNS.items():
            renamed |= dict.fromkeys(matching(table.columns, *names), column)
        if "name" not in renamed.values():
            raise ValueError(
                f"{path} needs a column called name; it has {', '.join(table.columns)}"
            )
        number: int | None = None  # The row that is being read, if any.

        def rows() -> Iterator[dict[str, str]]:
            nonlocal number
            for number, row in enumerate(table.read().iter_rows(named=True)):
                cells = {
                    renamed[header]: str(cell).strip()
                    for header, cell in reversed(row.items())
                    if cell is not None and str(cell).strip() not in MISSING
                }
                if cells.get("name", "").casefold() in _TOTALS:
                    warnings.warn(f"{table.place(number)}: skipped a row of totals", stacklevel=2)
                else:
                    yield cells
            number = None

        try:
            return BuiltinPlaces().corrections(rows())
        except ValueError as error:
            where = path if number is None else table.place(number)
            raise ValueError(f"{where}: {error}") from error


def _external_ids(row: Mapping[str, str | None]) -> str:
    """A row's own `id`, and its further columns of ids."""
    ids = {"own": row.get("id")}
    for column, cell in row.items():
        if column not in COLUMNS and (scheme := _EXTERNAL_ID.fullmatch(column)):
            ids[scheme[1] or scheme[2]] = cell
    plain = {scheme: (cell or "").replace("|", " ").strip() for scheme, cell in ids.items()}
    return "|".join(f"{scheme}={cell}" for scheme, cell in plain.items() if cell)


def _plain(name: str) -> str:
    return "".join(name.split()).replace("ヶ", "ケ")


def _split(cell: str) -> list[str]:
    return [part.strip() for part in re.split("[|｜]", cell) if part.strip()]


def _number(cell: str | float, what: str, least: float, most: float) -> float:
    try:
        value = float(cell)
    except ValueError:
        value = math.nan
    if not least <= value <= most:
        raise ValueError(f"{what} must be a number from {least:g} to {most:g}, not {cell!r}")
    return value
