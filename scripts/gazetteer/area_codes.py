"""Telephone area codes, from libphonenumber. An area is known only by its prefecture."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

import phonenumbers
from phonenumbers.geodata import GEOCODE_DATA

from gazetteer.units import common_start
from geoloc_rs.places.entity import Entity, Form, Spelling
from geoloc_rs.regions import codes, japan

JAPAN = "81"


def area_codes(municipalities: Iterable[Entity]) -> Iterator[Entity]:
    """Each area code in each prefecture, spelled as the first digits of its numbers."""
    areas = {"0" + p.removeprefix(JAPAN): a for p, a in GEOCODE_DATA.items() if p.startswith(JAPAN)}
    by_romaji = {_ascii(row["romaji"]): index for index, row in enumerate(japan.facts())}
    labelled = {p: by_romaji[a["en"].split(", ")[-1]] for p, a in areas.items() if "en" in a}
    stems = defaultdict(set)
    for entity in municipalities:
        stems[entity.name[:-1]].add(codes.prefecture_index(min(entity.sites)))
    prefixes = defaultdict(list)
    for prefix, area in sorted(areas.items()):
        prefecture = labelled.get(prefix)
        if prefecture is None:
            prefecture = _by_name(prefix, area["ja"], labelled, stems)
        prefixes[_area_code(prefix), prefecture].append(prefix)
    for (name, prefecture), texts in prefixes.items():
        spellings = [Spelling(text, Form.LOCAL) for text in dict.fromkeys([name, *texts])]
        # Of the prefectures that share a code, the one with most of its numbers comes first.
        share = sum(10.0 ** (len(name) - len(text)) for text in texts)
        prominence = round(3 * min(share, 1), 1)
        yield Entity(name, "area_code", {codes.of_prefecture(prefecture): 1}, prominence, spellings)


def _by_name(prefix: str, name: str, labelled: dict[str, int], stems: dict[str, set[int]]) -> int:
    """The prefecture of an area that has only a Japanese name, such as 鰍沢青柳.

    It is that of the most similar prefix, among those of the same zone that have a municipality
    of that name if any does.
    """
    words = {
        name[start:end] for start in range(len(name)) for end in range(start + 2, len(name) + 1)
    }
    named = set().union(*(stems.get(word, ()) for word in words | {name}))

    def likeness(other: str) -> tuple[bool, int]:
        shared = len(common_start([prefix, other]))
        return shared >= 2 and labelled[other] in named, shared

    return labelled[max(labelled, key=likeness)]


def _area_code(prefix: str) -> str:
    number = phonenumbers.parse(prefix.ljust(10, "2"), "JP")
    written = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
    return written.split("-")[0] if "-" in written else prefix


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
