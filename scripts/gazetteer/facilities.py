"""Town halls, and the universities, schools, hospitals and public offices in Japan Post's list."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace

from gazetteer import numerals
from gazetteer.outlines import Outlines
from gazetteer.sources import Row
from gazetteer.towns import NEIGHBORHOOD, Towns
from gazetteer.units import Units
from geoloc_rs.places.entity import Entity, Precision, Spelling
from geoloc_rs.regions import japan

UNIVERSITY = re.compile(r"(?:^|\s|法人)([^\s()]{2,12}?大学)(?!法人|生|前|校)")
KINDS = {
    "school": "高等学校|高等専門学校|中等教育学校|中学校|支援学校",
    "hospital": "病院|医療センター",
    "office": "警察署|税務署|消防署|裁判所|保健所|年金事務所|運輸支局|支所|庁舎|振興局|駐屯地",
    "museum": "図書館|美術館|博物館",
}
# The body that runs a facility, which nobody says: 医療法人 明和会, 独立行政法人 国立病院機構.
OPERATOR = re.compile(
    r"\(.*\)|\S*(法人|会社|組合|機構|連合会|赤十字社|財団|社団)|\S+(会|学園)(?=\s)"
)
OWNER = re.compile("^.{0,6}?[都道府県市区町村国私]立")
# Other facilities share a short name such as 中央病院 or 田中病院, unless it says where it is.
SHORTEST_UNIQUE = 7
PROMINENCE = 2.0


def town_halls(units: Units, outlines: Outlines) -> Iterator[Entity]:
    """The office of each prefecture, municipality and ward."""
    for row in japan.facts():
        lat, lon = float(row["lat"]), float(row["lon"])
        city = outlines.municipality_at(lat, lon)
        hall = Entity(row["name"] + "庁", "office", {city: 1}, 3.5, [], lat, lon, Precision.POINT)
        yield replace(hall, ward=outlines.ward_at(city, lat, lon))
    for unit in units.by_code.values():
        if unit.ward and unit.precision != Precision.WARD:
            continue  # Its office is newer than our coordinates.
        name = unit.name + ("役所" if unit.name[-1] in "市区" else "役場")
        point = unit.lat, unit.lon, Precision.POINT
        yield Entity(name, "office", unit.sites, unit.prominence, [], *point, ward=unit.ward)


def universities(towns: Towns) -> Iterator[Entity]:
    """Each university, spread over the municipalities of its offices."""
    campuses = defaultdict(list)
    for row, name in _offices(towns):
        if found := UNIVERSITY.search(re.sub("^.*法人", "", name)):
            campuses[found[1]].append(row)
    for name, rows in sorted(campuses.items()):
        yield _facility(Entity(name, "university", {}, 2.5), rows, towns)


def facilities(towns: Towns) -> Iterator[Entity]:
    """Each school, hospital, museum and public office, at its town or 丁目."""
    found = defaultdict(list)
    for row, listed_name in _offices(towns):
        words = "".join(OPERATOR.sub("", listed_name).split())
        for kind, endings in KINDS.items():
            name = re.match(f".{{2,}}?({endings})", words)
            if name and _is_distinctive(name[0], kind, row):
                found[name[0], kind, towns.units.site(int(row["jis"]))].append(row)
                break
    for (name, kind, _), rows in sorted(found.items()):
        names = {name}
        if _is_distinctive(without_owner := OWNER.sub("", name), kind, rows[0]):
            names.add(without_owner)
        names |= {n.replace("高等学校", "高校").replace("工業高等専門学校", "高専") for n in names}
        spellings = [Spelling(text) for text in sorted(names - {name})]
        yield _facility(Entity(name, kind, {}, PROMINENCE, spellings), rows, towns)


def _offices(towns: Towns) -> Iterator[tuple[Row, str]]:
    for row in towns.units.sources.offices:
        if int(row["jis"]) in towns.units.by_code:
            yield row, unicodedata.normalize("NFKC", row["name"])


def _is_distinctive(name: str, kind: str, office: Row) -> bool:
    stem = re.sub(f"({KINDS[kind]})$", "", name)
    address = office["prefecture"] + office["city"] + office["neighborhood"]
    if re.match("[都道府県市区町村国私]立|[附付]属|総合|中央|市民|第", stem) or len(stem) < 2:
        return len(stem) > 4 and any(stem[at : at + 2] in address for at in range(2, len(stem) - 1))
    return len(name) >= SHORTEST_UNIQUE or stem[:2] in address or name.endswith("高等学校")


def _facility(entity: Entity, offices: list[Row], towns: Towns) -> Entity:
    """The entity at the address of its offices, or at their town hall if they lie apart."""
    sites = Counter(towns.units.site(int(row["jis"])) for row in offices)
    entity.sites = dict(sites)
    if len(sites) > 1:
        return entity
    city = towns.units.by_code[min(sites)]
    first, *others = (_address(row, towns) or city for row in offices)
    together = all(math.dist((first.lat, first.lon), (o.lat, o.lon)) < NEIGHBORHOOD for o in others)
    at = first if together else city
    entity.lat, entity.lon, entity.precision, entity.ward = at.lat, at.lon, at.precision, at.ward
    entity.town = at.name if at.kind == "town" else ""
    return entity


def _address(office: Row, towns: Towns) -> Entity | None:
    """An office's town, moved to its 丁目 or 小字."""
    if not (town := towns.of_office(office)):
        return None
    rest = unicodedata.normalize("NFKC", office["banchi"]).removeprefix("字")
    rest = numerals.in_kanji(re.sub(r"^(\d+)[-−丁]目?", r"\1丁目", rest))
    parts = [part for part in town.parts if rest.startswith(part.text)]
    part = max(parts, key=lambda part: len(part.text), default=town)
    return replace(town, lat=part.lat, lon=part.lon)
