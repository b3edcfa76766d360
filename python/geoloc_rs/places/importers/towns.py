"""The registry's towns as entities. A built-in town is restated, with all that it had."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from geoloc_rs import _core
from geoloc_rs.places.entity import Entity, Form, Part, Precision, Spelling
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.importers.registry import Area
from geoloc_rs.places.name_table import BuiltinPlaces

_PROMINENCE = 0.5
_MARK = re.compile("^(大字|小字|字)(?=.)")
_ONES = ["", *"一二三四五六七八九"]
_TENS = ["", "十", *(f"{digit}十" for digit in _ONES[2:])]


def entities(areas: Iterable[Area]) -> Iterator[Entity]:
    """Each town that has a point, with its 丁目, its 小字 and their houses."""
    named: defaultdict[tuple[int, str], list[tuple[str, Area]]] = defaultdict(list)
    for area in areas:
        oaza, koaza = _MARK.sub("", area.oaza), _MARK.sub("", area.koaza)
        # Where there is no 大字, a 小字 stands right under the municipality.
        if name := oaza or koaza:
            named[area.code, name].append((_in_kanji(area.chome) + (koaza if oaza else ""), area))
    table, units = BuiltinPlaces(), Gazetteer.builtin().units
    towns: dict[tuple[int, str], Entity] = {}
    for (code, name), parts in named.items():
        town = _town(name, units[code], table)
        # 霞ヶ丘 and 霞ケ丘 are one town.
        _add_parts(towns.setdefault((code, _core.fold(town.name)), town), parts)
    return (town for town in towns.values() if town.precision > Precision.REGION)


def _town(name: str, unit: Entity, table: BuiltinPlaces) -> Entity:
    """A copy of the built-in town of this name in a municipality or ward, or else a new one."""
    for town in table.towns_called(name, min(unit.sites)):
        names = [town.name, *(text for text, form, _ in town.spellings if form == Form.NAME)]
        if town.ward == unit.ward and _core.fold(name) in map(_core.fold, names):
            return replace(town, postal_codes=[])  # They go on meaning the built-in one.
    spellings = [Spelling(name, Form.LOCAL)]
    return Entity(name, "town", unit.sites, _PROMINENCE, spellings, ward=unit.ward)


def _add_parts(town: Entity, areas: list[tuple[str, Area]]) -> None:
    """Each area comes with the text of its part, which is empty for the town as a whole."""
    parts = {_core.fold(part.text): part for part in town.parts}
    for text, area in areas:
        ids, part = f"abr={area.id:013}", parts.get(_core.fold(text))
        if not text:
            town.external_ids = town.external_ids or ids
        if area.point:
            part = part or Part(text, *area.point)
            if town.precision < Precision.NEIGHBORHOOD:
                (town.lat, town.lon), town.precision = area.point, Precision.NEIGHBORHOOD
        if part and (text or area.houses):
            houses = part.houses or area.houses
            parts[_core.fold(text)] = part._replace(external_ids=ids, houses=houses)
    town.parts = list(parts.values())


def _in_kanji(chome: str) -> str:
    """１２丁目 as 十二丁目, and 堺's ３丁 as 三丁目, as the built-in parts are spelled."""

    def numeral(number: re.Match[str]) -> str:
        tens, ones = divmod(int(number[0]), 10)
        return _TENS[tens] + _ONES[ones]

    text = re.sub("[0-9]{1,2}", numeral, unicodedata.normalize("NFKC", chome))
    return text + "目" * text.endswith("丁")
