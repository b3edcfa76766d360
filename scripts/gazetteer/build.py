"""The built-in gazetteer, from pinned archives and the tables in data/."""

import math
from pathlib import Path

from gazetteer import facilities, geonlp
from gazetteer.abroad import abroad
from gazetteer.area_codes import area_codes
from gazetteer.ids import assign_ids
from gazetteer.landmarks import add_landmarks, kyoto_streets
from gazetteer.outlines import Outlines
from gazetteer.sources import Sources
from gazetteer.tables import own_rows
from gazetteer.towns import Towns
from gazetteer.units import Units
from gazetteer.words import demote_words, look_alikes
from geoloc_rs.places.entity import Entity
from geoloc_rs.places.gazetteer import Gazetteer

# The prominence that a place gains for each unit of ln(1 + the texts that name it), up to the most.
GAIN_BY_USE, MOST_PROMINENT = 0.2, 5


def build(archives: Path) -> Gazetteer:
    """Every place, and the look-alikes. It prints each landmark whose point fails its check."""
    sources = Sources(archives)
    domestic = in_japan(sources)
    foreign = list(abroad(sources, {s.text for e in domestic for s in e.all_spellings()}))
    places = domestic + foreign
    demote_words(places)
    uses = {row["id"]: int(row["texts"]) for row in own_rows("uses.csv")}
    for place, place_id in zip(places, assign_ids(places), strict=True):
        gain = GAIN_BY_USE * math.log1p(uses.get(place_id, 0))
        place.prominence = round(min(place.prominence + gain, MOST_PROMINENT), 1)
    return Gazetteer.from_entities([*places, *look_alikes(places)])


def in_japan(sources: Sources) -> list[Entity]:
    """Every place in Japan."""
    units = Units(sources)
    outlines = Outlines(units)
    former = geonlp.former_municipalities(units, outlines)
    towns = Towns(units, former)
    entities = [
        *units,
        *former,
        *towns,
        *geonlp.stations(units, outlines),
        *facilities.town_halls(units, outlines),
        *facilities.universities(towns),
        *facilities.facilities(towns),
    ]
    for problem in add_landmarks(entities, outlines):
        print(problem)
    return [*entities, *kyoto_streets(), *area_codes([*units.by_code.values(), *former])]
