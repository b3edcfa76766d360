"""Turns a gazetteer, regions and weights into the tables that the core's linker reads."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from geoloc_rs import _core
from geoloc_rs.places import odds, roles
from geoloc_rs.places.dialect import builtin_forms
from geoloc_rs.places.entity import Form
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.near import Expected
from geoloc_rs.places.sites import Sites
from geoloc_rs.places.weights import Register, Weights
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Indices, bounds_of
from geoloc_rs.text import mecab

Tables = dict[str, Any]

_CONTEXT_BITS = 128
# A spelling that has learned log odds this low is not worth MeCab's time.
_NEVER_A_PLACE = -5


def core_linker(
    gazetteer: Gazetteer, regions: RegionSet, at_home: Sites, near: Expected, weights: Weights
) -> _core.Linker:
    """The core's linker. `rust/core/src/places/knowledge.rs` describes each table."""
    placed = outcome_sites(gazetteer, regions, at_home)
    site_counts = np.bincount(placed.entities, minlength=len(gazetteer))
    rows = candidate_rows(gazetteer, site_counts)
    surnames, homographs = odds.also(gazetteer, "surname"), odds.also(gazetteer, "not_place")
    learned = odds.learned_by_name(gazetteer, weights)
    counts = np.bincount(gazetteer.index.of_line()[rows], minlength=len(surnames))
    registers = {"casual": weights.casual, "formal": weights.formal}
    place_odds, setting_odds = odds.odds(gazetteer, list(registers.values()), learned)
    closeness_abroad = np.ones(len(countries(gazetteer)), np.float32)
    tables = {
        "places": (counts > 0) & (learned > _NEVER_A_PLACE),
        "unmistakable": odds.well_known(gazetteer) & ~surnames & ~homographs & (learned >= 0),
        "surnames": surnames,
        "homographs": homographs,
        "name_bounds": bounds_of(counts).astype(np.uint32),
        "entities": gazetteer.owners[rows],
        "outshone": odds.outshone(gazetteer)[rows],
        "entity_bounds": bounds_of(site_counts).astype(np.uint32),
        "things": odds.is_thing(gazetteer),
        "outcomes": placed.regions.astype(np.uint16),
        "municipalities": placed.municipalities,
        "shares": placed.shares,
        "prior": prior(regions),
        "closeness": np.append(near.closeness(regions), closeness_abroad),
        "has_near": bool(near.names),
        "near_municipalities": np.array(sorted(near.municipalities), np.uint16),
    }
    for name, place, setting in zip(registers, place_odds, setting_odds, strict=True):
        tables[name] = {"odds": place[rows], "setting_odds": setting} | _by_bit(registers[name])
    tables |= _cue_tables(weights)
    dialect = builtin_forms().matcher
    return _core.Linker(gazetteer.atlas, roles.reader(), dialect, mecab.tags_by_context(), tables)


def prior(regions: RegionSet) -> Doubles:
    """Each region's probability before a text is read: its share of the people."""
    people = np.maximum(regions.weights, 1e-6 * regions.weights.max())
    return np.asarray(people / people.sum())


def countries(gazetteer: Gazetteer) -> Indices:
    """The gazetteer's countries, in the order of their outcomes, which follow the regions'."""
    return np.flatnonzero(np.bincount(gazetteer.countries[gazetteer.countries > 0]))


def outcome_sites(gazetteer: Gazetteer, regions: RegionSet, at_home: Sites) -> Sites:
    """The sites among the regions, and one in its country for each other entity abroad."""
    is_abroad = gazetteer.countries > 0
    is_abroad[at_home.entities] = False
    entities = np.flatnonzero(is_abroad)
    outcomes = len(regions) + countries(gazetteer).searchsorted(gazetteer.countries[entities])
    gaps = at_home.entities.searchsorted(entities)
    return Sites(
        np.insert(at_home.entities, gaps, entities),
        np.insert(at_home.regions, gaps, outcomes),
        np.insert(at_home.municipalities, gaps, 0),
        np.insert(at_home.shares, gaps, 1),
    )


def candidate_rows(gazetteer: Gazetteer, site_counts: Indices) -> Indices:
    """The spellings that are candidates, in the order of their names."""
    usable = (site_counts > 0)[gazetteer.owners] & (gazetteer.forms != Form.LOCAL)
    usable &= ~odds.inside_namesake(gazetteer)
    rows = gazetteer.by_name[0]
    return np.asarray(rows[usable[rows]])


def context_bits() -> dict[str, int]:
    """The bit of each feature of a mention's context, with `cue_` before the cues of roles."""
    own = {feature: bit for bit, feature in enumerate(_core.FEATURES)}
    return own | {f"cue_{cue}": bit for bit, cue in enumerate(roles.cues(), _core.ROLE_CUES)}


def _by_bit(register: Register) -> Tables:
    bits = context_bits()

    def of_context(weights: Mapping[str, float]) -> tuple[list[float], float]:
        values = [0.0] * _CONTEXT_BITS
        for feature, bit in bits.items():
            values[bit] = weights.get(feature, 0)
        return values, weights.get("neighbours", 0)

    return {
        "place": of_context(register.place),
        "setting": of_context(register.setting),
        "foreign": of_context(register.foreign),
        "crowded": register.setting["crowded"],
    }


def _cue_tables(weights: Weights) -> Tables:
    bits = context_bits()
    before, after = (
        {word: bits[feature] for feature, words in side.items() for word in words}
        for side in (weights.before, weights.after)
    )
    return {
        "words": _sides(before, after),
        "neighbours": _sides(weights.preceding, weights.following),
        "repetition": weights.repetition,
    }


def _sides(before: Mapping[str, int], after: Mapping[str, int]) -> list[tuple[str, list[int]]]:
    """Phrases spelled outwards from the mention, one a line, with their values."""
    return [
        ("".join(phrase[::-1] + "\n" for phrase in before), list(before.values())),
        ("".join(phrase + "\n" for phrase in after), list(after.values())),
    ]
