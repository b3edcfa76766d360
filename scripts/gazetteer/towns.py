"""Towns (町 and 大字): Japan Post's names and codes, MLIT's points and 丁目, Geolonia's 小字."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import median

from gazetteer import numerals
from gazetteer.sources import Row
from gazetteer.units import Point, Units
from geoloc_rs import _core
from geoloc_rs.places.entity import Entity, Form, Part, Precision, Spelling

CHOME = re.compile("(.+?)([二三四五六七八九]?十[一二三四五六七八九]?|[一二三四五六七八九])丁目")
GRID = re.compile(r"[東西南北]\d+条[東西南北]")
SAKAI = 27140
NOT_A_TOWN = re.compile("[、〜～]|場合|一円")
# About 7 m. A power of two leaves the low bits of each float zero, which compresses well.
GRID_DEGREES = 2.0**-14
# A town that Japan Post does not list needs a name this long to count outside an address.
SHORTEST_UNLISTED = 4
# In degrees, about 2 km: the widest that points may spread and still stand for a neighbourhood.
NEIGHBORHOOD = 0.02


class Towns:
    """Every town of every municipality and ward."""

    def __init__(self, units: Units, former: Iterable[Entity]) -> None:
        self.units = units
        self._towns: dict[int, dict[str, Entity]] = defaultdict(dict)
        self._listed: set[int] = set()
        self._add_points()
        self._add_koaza()
        self._add_japan_post()
        old_names = defaultdict(set)
        for entity in former:
            old_names[min(entity.sites)].add(entity.name[:-1])
        offices = Counter(id(self.of_office(row)) for row in units.sources.offices)
        for code, towns in self._towns.items():
            unit = units.by_code[code]
            placed = {key: town for key, town in towns.items() if not math.isnan(town.lat)}
            for key, town in towns.items():
                if key not in placed:
                    _place_by_name(town, key, placed, unit)
                fame = 0.15 * unit.prominence + 0.45 * math.log1p(offices[id(town)])
                town.prominence = round(fame, 1)
                is_listed = id(town) in self._listed
                spellings = _spellings(town.name, is_listed, old_names[units.site(code)])
                # Where there is a 錦町, nobody shortens 忠類錦町 to that.
                town.spellings = [s for s in spellings if towns.get(_key(s.text), town) is town]

    def __iter__(self) -> Iterator[Entity]:
        for _, towns in sorted(self._towns.items()):
            yield from sorted(towns.values(), key=lambda town: town.name)

    def of_office(self, office: Row) -> Entity | None:
        """The town in the address of one of Japan Post's offices."""
        return self._towns.get(int(office["jis"]), {}).get(_key(office["neighborhood"]))

    def _town(self, code: int, name: str) -> Entity:
        """The town of this name, which is added if it is new."""
        towns, unit = self._towns[code], self.units.by_code[code]
        if (key := _key(name)) not in towns:
            towns[key] = Entity(_plain(name), "town", unit.sites, ward=unit.ward)
        return towns[key]

    def _add_points(self) -> None:
        for code, name, lat, lon in self.units.sources.town_points:
            if self.units.site(code) == SAKAI:  # It writes 丁 for 丁目.
                name = re.sub("丁$", "丁目", name)
            if chome := CHOME.fullmatch(name):
                part = Part(chome[2] + "丁目", *_on_grid((lat, lon)))
                self._town(code, chome[1]).parts.append(part)
            elif _plain(name) and not name.startswith("（"):
                _put(self._town(code, name), (lat, lon))
        for town in self:
            if math.isnan(town.lat):
                _put(town, _middle([part[1:3] for part in town.parts]))

    def _add_koaza(self) -> None:
        rows = self.units.sources.addresses
        known = {_key(row["prefecture"] + row["city"]): int(row["jisx0402"]) for row in rows}
        for prefecture, city, places in self.units.sources.geolonia_towns():
            towns = self._towns.get(known.get(_key(prefecture + city), 0), {})
            for row in places:
                town, text = towns.get(_key(row["town"])), numerals.in_kanji(_plain(row["koaza"]))
                if town and text and row["lat"] and all(text != old.text for old in town.parts):
                    town.parts.append(Part(text, *_on_grid((row["lat"], row["lng"]))))

    def _add_japan_post(self) -> None:
        for row in self.units.sources.addresses:
            code, name = int(row["jisx0402"]), row["neighborhood"]
            is_town = name and "階" not in (row["note"] or "") and not NOT_A_TOWN.search(name)
            holder = self.units.by_code[code]
            if is_town:
                holder = self._town(code, name)
                holder.name = numerals.in_kanji(_plain(name))
                self._listed.add(id(holder))
            if (postal_code := int(row["postal_code"])) not in holder.postal_codes:
                holder.postal_codes.append(postal_code)
        for row in self.units.sources.offices:
            if holder := self.of_office(row) or self.units.by_code.get(int(row["jis"])):
                holder.postal_codes.append(int(row["postal_code"]))


def _place_by_name(town: Entity, key: str, placed: dict[str, Entity], unit: Entity) -> None:
    """Find the point of a town that MLIT lists under another name, or else use its town hall."""
    wider = next((placed[key[:n]] for n in range(len(key) - 1, 1, -1) if key[:n] in placed), None)
    pieces = [(other.lat, other.lon) for name, other in placed.items() if name.startswith(key)]
    if wider:
        koaza = [part[1:3] for part in wider.parts if _key(wider.name + part.text) == key]
        pieces = koaza or pieces or [(wider.lat, wider.lon), *(part[1:3] for part in wider.parts)]
    if same := placed.get(key.removesuffix("町")) or placed.get(key + "町"):
        pieces = [(same.lat, same.lon)]
    if not pieces:
        town.lat, town.lon, town.precision = unit.lat, unit.lon, unit.precision
        return
    _put(town, middle := _middle(pieces))
    if median(math.dist(middle, piece) for piece in pieces) > NEIGHBORHOOD:
        town.precision = Precision.MUNICIPALITY


def _spellings(name: str, is_listed: bool, old_municipalities: set[str]) -> list[Spelling]:
    # 財田町財田上 is also just 財田上, and 千束町 is 千束.
    shorts = {re.sub("^.{2,}?町(?=..)", "", name), re.sub("(?<=..)町$", "", name)}
    # Neighbours shorten further: 山中温泉菅谷町 to 菅谷町, 末町 to 末, and 木ノ窪 to 木窪.
    bare = {name.removeprefix(old) for old in old_municipalities if len(old) > 1}
    bare = {re.sub("^(温泉|町)(?=..)", "", text) for text in bare | shorts if len(text) > 1}
    local = bare | {text.removesuffix("町") for text in bare | {name}}
    local.add(re.sub("(?<=[一-鿿])[ノの之ケヶが](?=[一-鿿])", "", name))
    variants = numerals.in_digits(name) | {re.sub("(?<=[一-鿿])[ツッ](?=[一-鿿])", "つ", name)}
    # Hokkaido's 南三条西 is 南3西 before its 丁目.
    local |= {text.replace("条", "") for text in variants if GRID.fullmatch(text)}
    forms = dict.fromkeys(local, Form.LOCAL)
    if is_listed or len(name) >= SHORTEST_UNLISTED:
        forms |= dict.fromkeys(shorts, Form.SHORT) | dict.fromkeys(variants, Form.NAME)
        forms.pop(name, None)
    else:
        forms |= dict.fromkeys([name, *variants], Form.LOCAL)
    # 中野之町 without its 町 would match 中野の.
    kept = (text for text in sorted(forms) if text == name or re.search("[^ノの之ケヶが]$", text))
    return [Spelling(text, forms[text]) for text in kept]


def _put(town: Entity, point: Point) -> None:
    town.lat, town.lon = _on_grid(point)
    town.precision = Precision.NEIGHBORHOOD


def _middle(points: list[Point]) -> Point:
    return median(lat for lat, _ in points), median(lon for _, lon in points)


def _on_grid(point: Point) -> Point:
    lat, lon = (round(degrees / GRID_DEGREES) * GRID_DEGREES for degrees in point)
    return lat, lon


def _plain(name: str) -> str:
    """A name without 大字, or 字 at its start."""
    return re.sub("大字(?=.)|^字(?=.)", "", unicodedata.normalize("NFKC", name))


def _key(name: str) -> str:
    """What the sources' spellings of one town have in common."""
    return _core.fold(re.sub("(?<=[^文十])字(?=.)", "", numerals.in_kanji(_plain(name))))
