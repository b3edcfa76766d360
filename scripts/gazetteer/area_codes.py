"""Telephone area codes, from libphonenumber. An area is known only by its prefecture.

Its English labels are guesses from the Japanese ones, and some are far off: 新宮 is not in 福岡県.
So a label is believed only if another area with similar numbers lies in that prefecture. Any other
area goes to the one of those areas' prefectures that has a municipality of its Japanese name.
"""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator

import phonenumbers
from phonenumbers.geodata import GEOCODE_DATA

from gazetteer.units import common_start
from geoloc_rs.places.entity import Entity, Form, Spelling
from geoloc_rs.regions import codes, japan

JAPAN = "81"
# Areas whose numbers share so many digits lie in one part of Japan.
ZONE = 3


def area_codes(places: Iterable[Entity]) -> Iterator[Entity]:
    """Each area code in each prefecture, spelled as the first digits of its numbers."""
    areas = {"0" + p.removeprefix(JAPAN): a for p, a in GEOCODE_DATA.items() if p.startswith(JAPAN)}
    by_romaji = {_ascii(row["romaji"]): index for index, row in enumerate(japan.facts())}
    labelled = {p: by_romaji[a["en"].split(", ")[-1]] for p, a in areas.items() if "en" in a}
    names = defaultdict(set)
    for prefix, prefecture in labelled.items():
        names[prefix[:ZONE], prefecture].add(areas[prefix].get("ja"))
    believed = {p: at for p, at in labelled.items() if len(names[p[:ZONE], at]) > 1}
    stems = defaultdict(set)
    for place in places:
        stems[place.name[:-1]].add(codes.prefecture_index(min(place.sites)))
    prefixes = defaultdict(list)
    for prefix, area in sorted(areas.items()):
        prefecture = believed.get(prefix)
        if prefecture is None:
            prefecture = _by_its_neighbours(prefix, area, stems, believed, labelled.get(prefix))
        prefixes[_area_code(prefix), codes.of_prefecture(prefecture)].append(prefix)
    for (name, prefecture), texts in prefixes.items():
        spellings = [Spelling(text, Form.LOCAL) for text in dict.fromkeys([name, *texts])]
        # Of the prefectures that share a code, the one with most of its numbers comes first.
        share = sum(10.0 ** (len(name) - len(text)) for text in texts)
        prominence = round(3 * min(share, 1), 1)
        yield Entity(name, "area_code", {prefecture: 1}, prominence, spellings)


def _by_its_neighbours(
    prefix: str,
    area: dict[str, str],
    stems: dict[str, set[int]],
    believed: dict[str, int],
    label: int | None,
) -> int:
    """The prefecture of its zone that has a municipality of its name, else its label or theirs."""

    def unlikeness(other: str) -> tuple[int, int]:
        gap = abs(int(prefix.ljust(8, "0")) - int(other.ljust(8, "0")))
        return -len(common_start([prefix, other])), gap

    similar = sorted(believed, key=unlikeness)
    if label is None and len(common_start([prefix, similar[0]])) > ZONE:
        return believed[similar[0]]
    # An island has no label, and its numbers are unlike the rest of its prefecture's.
    digits = ZONE - (label is None)
    zone = (believed[other] for other in similar if other[:digits] == prefix[:digits])
    name = area.get("ja", "")
    parts = (part for at in range(2, len(name)) for part in (name[:at], name[at:]) if part[1:])
    named = stems.get(name) or {at for part in parts for at in stems.get(part, ())}
    return next(
        (at for at in zone if at in named), believed[similar[0]] if label is None else label
    )


def _ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _area_code(prefix: str) -> str:
    number = phonenumbers.parse(prefix.ljust(10, "2"), "JP")
    written = phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.NATIONAL)
    return written.split("-")[0] if "-" in written else prefix
