"""Places abroad: our own table, and what CLDR, GeoNames and Natural Earth add to it."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator

from babel import Locale

from gazetteer.sources import Sources
from gazetteer.tables import own_rows
from geoloc_rs.places.entity import PRECISIONS, SEVERAL_COUNTRIES, Entity, Form, Precision, Spelling

KATAKANA = re.compile("[ァ-ヴ][ァ-ヴー・]{2,}")
# The ending says that these are places, whatever the name before it.
STATE = re.compile(
    "(?P<stem>[ァ-ヴー・＝]{2,})(州|準州|県|省|地方|共和国|地域圏)|.{2,}(省|広域市|自治区)"
)
NATURAL = re.compile(
    "[東西南北]?[ァ-ヴー・]{3,}(海|湾|海峡|島|諸島|列島|半島|山脈|高原|砂漠|平原|湖|川)"
)
NATURAL_LAYERS = {
    "geography_marine_polys": "sea",
    "geography_regions_polys": "area",
    "lakes": "lake",
    "rivers_lake_centerlines": "river",
}
SMALLEST_CITY = 50_000
# The name of a smaller city needs four characters, since a shorter one is mostly something else.
LARGE_CITY = 500_000


def abroad(sources: Sources, at_home: set[str]) -> Iterator[Entity]:
    """Every place abroad, and Japan itself. `at_home` has the names of places in Japan."""
    own = [_own(row) for row in own_rows("abroad/*.csv")]
    own.append(Entity("日本", "country", {}, 5, _aliases("日本国|にっぽん|Japan"), country="JP"))
    yield from own
    taken = {spelling.text for entity in own for spelling in entity.all_spellings()}
    features = (entity for entity in _natural_features(sources) if entity.name not in at_home)
    countries_of_states = defaultdict(set)
    for entity in [*_countries(sources), *_cities(sources), *_states(sources), *features]:
        texts = {spelling.text for spelling in entity.all_spellings()}
        # Several countries have a state of one name, and each is kept.
        countries = countries_of_states[entity.name] if STATE.fullmatch(entity.name) else set()
        if not texts & taken or (countries and entity.country not in countries):
            taken |= texts
            countries.add(entity.country)
            yield entity


def _own(row: dict[str, str]) -> Entity:
    entity = Entity(row["name"], row["kind"], {}, float(row["prominence"]))
    entity.spellings = _aliases(row["aliases"])
    entity.country = row["country"] or SEVERAL_COUNTRIES
    if row["lat"]:
        entity.lat, entity.lon = float(row["lat"]), float(row["lon"])
        entity.precision = min(PRECISIONS[entity.kind], Precision.NEIGHBORHOOD)
    return entity


def _aliases(cell: str) -> list[Spelling]:
    return [Spelling(text) for text in cell.split("|") if text]


def _countries(sources: Sources) -> Iterator[Entity]:
    """Each at its largest city."""
    names = Locale("ja").territories
    cities = sorted(sources.geonames("cities15000"), key=lambda row: row["population"])
    points = {row["countrycode"]: (row["latitude"], row["longitude"]) for row in cities}
    for row in sources.geonames("countries"):
        if name := re.sub(
            r"\s*\(.*\)|^中華人民共和国(?=.)|特別行政区", "", names.get(row["iso"], "")
        ):
            prominence, point = 2 + (row["population"] > 1e6), points.get(row["iso"], ())
            yield Entity(name, "country", {}, prominence, [], *point, country=row["iso"])


def _cities(sources: Sources) -> Iterator[Entity]:
    """Those with a name in katakana, the largest first. A name in kanji may be Chinese."""
    for row in sorted(sources.geonames("cities15000"), key=lambda row: -row["population"]):
        people, country = row["population"], row["countrycode"]
        shortest = 3 if people >= LARGE_CITY else 4
        names = [n for n in row["alternatenames"] if KATAKANA.fullmatch(n) and len(n) >= shortest]
        if names and country != "JP" and people >= SMALLEST_CITY:
            # Many a smaller city has the name of a person.
            prominence = round(min(math.log10(people) - 4, 2.5 if people > 1e6 else 1), 1)
            point = row["latitude"], row["longitude"], Precision.MUNICIPALITY
            aliases = [Spelling(name) for name in names[1:]]
            yield Entity(names[0], "city", {}, prominence, aliases, *point, country)


def _states(sources: Sources) -> Iterator[Entity]:
    """The more people its country has, the more prominent a state is."""
    people = {row["iso"]: row["population"] for row in sources.geonames("countries")}
    for row in sources.natural_earth("admin_1_states_provinces_lakes"):
        name, country = row["name_ja"], row["iso_a2"]
        if (state := STATE.fullmatch(name)) and country.isalpha() and country != "JP":
            short = [Spelling(state["stem"], Form.SHORT)] if country == "US" else []
            point = row["latitude"], row["longitude"], Precision.REGION
            prominence = round(2.5 + 0.8 * math.log10(max(people.get(country, 0), 1e6) / 1e8), 1)
            yield Entity(name, "area", {}, prominence, short, *point, country)


def _natural_features(sources: Sources) -> Iterator[Entity]:
    for layer, kind in NATURAL_LAYERS.items():
        for row in sources.natural_earth(layer):
            if NATURAL.fullmatch(row["name_ja"]):
                yield Entity(row["name_ja"], kind, {}, 2, country=SEVERAL_COUNTRIES)
