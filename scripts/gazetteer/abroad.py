"""Places abroad: our own table, and the countries of CLDR and cities of GeoNames that it lacks."""

import math
import re
from collections.abc import Iterator

from babel import Locale

from gazetteer.sources import Sources, own_rows
from geoloc_rs.places.entity import SEVERAL_COUNTRIES, Entity, Precision, Spelling

KATAKANA = re.compile("[ァ-ヴ][ァ-ヴー・]{2,}")
SMALLEST_CITY = 50_000
# The name of a smaller city needs four characters, since a shorter one is mostly something else.
LARGE_CITY = 500_000
PRECISIONS = {
    **dict.fromkeys(("country", "area", "river", "sea", "railway", "road"), Precision.REGION),
    **dict.fromkeys(("city", "island", "lake"), Precision.MUNICIPALITY),
}


def abroad(sources: Sources) -> Iterator[Entity]:
    """Every place abroad, and Japan itself."""
    own = [_own(row) for row in own_rows("abroad/*.csv")]
    own.append(Entity("日本", "country", {}, 5, _aliases("日本国|にっぽん|Japan"), country="JP"))
    yield from own
    taken = {spelling.text for entity in own for spelling in entity.all_spellings()}
    for entity in [*_countries(sources), *_cities(sources)]:
        texts = {spelling.text for spelling in entity.all_spellings()}
        if not texts & taken:
            taken |= texts
            yield entity


def _own(row: dict[str, str]) -> Entity:
    entity = Entity(row["name"], row["kind"], {}, float(row["prominence"]))
    entity.spellings = _aliases(row["aliases"])
    entity.country = row["country"] or SEVERAL_COUNTRIES
    if row["lat"]:
        entity.lat, entity.lon = float(row["lat"]), float(row["lon"])
        entity.precision = PRECISIONS.get(entity.kind, Precision.NEIGHBORHOOD)
    return entity


def _aliases(cell: str) -> list[Spelling]:
    return [Spelling(text) for text in cell.split("|") if text]


def _countries(sources: Sources) -> Iterator[Entity]:
    names = Locale("ja").territories
    for row in sources.geonames("countries"):
        if name := re.sub(
            r"\s*\(.*\)|^中華人民共和国(?=.)|特別行政区", "", names.get(row["iso"], "")
        ):
            yield Entity(name, "country", {}, 2 + (row["population"] > 1e6), country=row["iso"])


def _cities(sources: Sources) -> Iterator[Entity]:
    """Those with a name in katakana, the largest first. A name in kanji may be Chinese."""
    for row in sorted(sources.geonames("cities15000"), key=lambda row: -row["population"]):
        people, country = row["population"], row["countrycode"]
        shortest = 3 if people >= LARGE_CITY else 4
        names = [n for n in row["alternatenames"] if KATAKANA.fullmatch(n) and len(n) >= shortest]
        if names and country != "JP" and people >= SMALLEST_CITY:
            prominence = round(min(math.log10(people) - 4, 2.5), 1)
            point = row["latitude"], row["longitude"], Precision.MUNICIPALITY
            aliases = [Spelling(name) for name in names[1:]]
            yield Entity(names[0], "city", {}, prominence, aliases, *point, country)
