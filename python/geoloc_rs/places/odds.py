"""What the gazetteer says about a name, before any context is read."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.places.entity import LOOK_ALIKES, Form
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.weights import Register, Weights
from geoloc_rs.regions import codes
from geoloc_rs.support.arrays import Floats, Mask

Features = dict[str, NDArray[Any]]

# Kinds that share a weight. Any other kind, such as a temple or a user's own, is a landmark.
_FAMILIES = {
    "country": ("country",),
    "prefecture": ("prefecture",),
    "municipality": ("municipality", "ward", "county", "city"),
    "former": ("former_municipality",),
    "town": ("town",),
    "station": ("station",),
    "nature": ("mountain", "river", "lake", "sea", "coast", "island"),
    "route": ("railway", "road"),
    "area": ("area", "province"),
    "event": ("event",),
    "goods": ("dish", "product"),
    "company": ("company", "media"),
    "team": ("team",),
}
_HAVE_SHORT_FORMS = ("prefecture", "municipality", "former", "town", "station")
_TYPICAL_PROMINENCE, _KNOWN_IN_ITS_REGION = 3, 2.5
# `near` does not favour a place this many steps of prominence behind a nationally known namesake.
_FAR_BEHIND, _KNOWN_NATIONALLY = 2.8, 3.8


def entity_features(gazetteer: Gazetteer) -> Features:
    """Each feature's value for each entity."""
    return {
        "bias": np.ones(len(gazetteer), dtype=bool),
        "prominence": gazetteer.prominence - _TYPICAL_PROMINENCE,
        "abroad": gazetteer.countries > 0,
    } | {family: gazetteer.is_kind(*kinds) for family, kinds in _FAMILIES.items()}


def spelling_features(gazetteer: Gazetteer, of_entities: Features) -> Features:
    """Each feature's value for each spelling, apart from those of its entity."""
    names, is_short = gazetteer.index.of_line(), gazetteer.forms == Form.SHORT
    is_word = also(gazetteer, "not_place")[names]
    prominence = gazetteer.prominence[gazetteer.owners]
    behind = (_best_known(gazetteer) - prominence).clip(0)
    namesakes = np.log(np.diff(gazetteer.by_name[1]), dtype=np.float32)[names]
    leads = (behind == 0) & (prominence >= _KNOWN_IN_ITS_REGION) & ~is_word
    return {
        "alias": gazetteer.forms == Form.ALIAS,
        "reading": gazetteer.forms == Form.READING,
        "behind": behind,
        "namesakes": namesakes,
        # Hamlets called 高崎 do not make the city any less likely.
        "namesakes_of_leader": namesakes * leads,
        "also_surname": also(gazetteer, "surname")[names],
        "also_word": is_word,
        "word_as_nickname": is_word & (gazetteer.forms == Form.ALIAS),
    } | {
        f"short_{family}": of_entities[family][gazetteer.owners] & is_short
        for family in _HAVE_SHORT_FORMS
    }


def odds(
    gazetteer: Gazetteer, registers: Sequence[Register], learned: Floats
) -> tuple[Floats, Floats]:
    """The odds that each spelling means its entity, and that a text is set at each entity.

    Each has a row for each register.
    """
    of_entities = entity_features(gazetteer)
    place_weights = [register.place for register in registers]
    place = _weighed(of_entities, place_weights).take(gazetteer.owners, axis=1)
    place += _weighed(spelling_features(gazetteer, of_entities), place_weights)
    place += learned[gazetteer.index.of_line()]
    setting = _weighed(of_entities, [register.setting for register in registers])
    return np.exp(place), np.exp(setting) * ~is_japan(gazetteer)


def is_thing(gazetteer: Gazetteer) -> Mask:
    """Which entities point to a place without being one, as a dish or a team does."""
    return gazetteer.is_kind(*_FAMILIES["goods"], *_FAMILIES["company"], *_FAMILIES["team"])


def is_japan(gazetteer: Gazetteer) -> Mask:
    """Which entities are Japan as a whole, whose name does not say where a text is set."""
    return np.asarray(gazetteer.countries == int.from_bytes(b"JP"))


def learned_by_name(gazetteer: Gazetteer, weights: Weights) -> Floats:
    """For each name of the index, the log odds that real text added. A user's names have none."""
    learned = np.zeros(len(gazetteer.by_name[1]) - 1, np.float32)
    if gazetteer.additions is not None:
        for spelling, log_odds in (
            weights.spellings | dict.fromkeys(gazetteer.additions.overridden, 0.0)
        ).items():
            if (name := gazetteer.index.find(spelling)) is not None:
                learned[name] = log_odds
    return learned


def also(gazetteer: Gazetteer, kind: str) -> Mask:
    """Which names of the index belong to an entity of this kind."""
    return _any_by_name(gazetteer, gazetteer.is_kind(kind)[gazetteer.owners])


def well_known(gazetteer: Gazetteer) -> Mask:
    """Which names of the index belong to a place that people far from it know."""
    is_known = (gazetteer.prominence >= _TYPICAL_PROMINENCE) & ~gazetteer.is_kind(*LOOK_ALIKES)
    return _any_by_name(gazetteer, is_known[gazetteer.owners])


def outshone(gazetteer: Gazetteer) -> Mask:
    """Which spellings belong to an obscure place, and also to one that everyone knows."""
    best_known = _best_known(gazetteer)
    behind = best_known - gazetteer.prominence[gazetteer.owners]
    return np.asarray((best_known >= _KNOWN_NATIONALLY) & (behind >= _FAR_BEHIND))


def inside_namesake(gazetteer: Gazetteer) -> Mask:
    """Which spellings name both their entity and the prefecture around it.

    Bare 福井 is the prefecture, and never 福井市 or 福井駅.
    """
    names, owners = gazetteer.index.of_line(), gazetteer.owners
    is_prefecture = gazetteer.is_kind("prefecture")[owners]
    rows = np.flatnonzero(_any_by_name(gazetteer, is_prefecture)[names])
    rows = rows[gazetteer.site_counts[owners[rows]] > 0]
    first_sites = gazetteer.site_codes[gazetteer.site_bounds[owners[rows]]]
    pairs = names[rows].astype(np.int64) << 16 | codes.whole_prefecture(first_sites)
    inside = np.zeros(len(owners), dtype=bool)
    inside[rows] = np.isin(pairs, pairs[is_prefecture[rows]]) & ~is_prefecture[rows]
    return inside


def _best_known(gazetteer: Gazetteer) -> Floats:
    """For each spelling, the highest prominence among the places that are written so."""
    is_place = (gazetteer.site_counts > 0) | (gazetteer.countries > 0)
    is_written_so = (gazetteer.forms != Form.READING) & (gazetteer.forms != Form.LOCAL)
    prominence = (gazetteer.prominence * is_place)[gazetteer.owners] * is_written_so
    names, highest = gazetteer.index.of_line(), np.zeros(len(gazetteer.by_name[1]) - 1, np.float32)
    np.maximum.at(highest, names, prominence)
    return highest[names]


def _any_by_name(gazetteer: Gazetteer, spellings: Mask) -> Mask:
    found = np.zeros(len(gazetteer.by_name[1]) - 1, dtype=bool)
    found[gazetteer.index.of_line()[spellings]] = True
    return found


def _weighed(features: Features, weights: Sequence[Mapping[str, float]]) -> Floats:
    matrix = np.array([[each.get(name, 0) for name in features] for each in weights], np.float32)
    values = np.array(list(features.values()), np.float32)
    return np.asarray(np.einsum("wf,fn->wn", matrix, values))
