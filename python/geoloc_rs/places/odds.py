"""What a spelling says about an entity before any context is read."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.places.entity import Form
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.support.arrays import Floats, Mask

# Kinds that share a weight. Any other kind, such as a temple or a user's own, is a landmark.
_FAMILIES = {
    "prefecture": ("prefecture",),
    "municipality": ("municipality", "ward", "county"),
    "former": ("former_municipality",),
    "town": ("town",),
    "station": ("station",),
    "nature": ("mountain", "river", "lake", "sea", "coast", "island"),
    "route": ("railway", "road"),
    "area": ("area", "province"),
    "event": ("event",),
    "culture": ("dish", "product", "team", "company", "media"),
}
_HAVE_SHORT_FORMS = ("prefecture", "municipality", "former", "town", "station")
# Among the entities of one name, each step of prominence is this much likelier.
_FAME = 4.0


def features(gazetteer: Gazetteer) -> dict[str, NDArray[Any]]:
    """Each feature's value for each spelling."""
    owners, forms, names = gazetteer.owners, gazetteer.forms, gazetteer.index.of_line()
    prominence = gazetteer.prominence[owners]
    fame = np.where(gazetteer.site_counts[owners] > 0, _FAME**prominence, 1e-9)

    characters = np.frombuffer(gazetteer.spelling_lines.decode().encode("utf-32-le"), np.uint32)
    ends = np.flatnonzero(characters == ord("\n"))
    lengths = np.diff(ends, prepend=-1) - 1
    last, first = characters[ends - 1], characters[ends - lengths]
    latin = (first < 0x250) & (last < 0x250)
    kana = (first >= ord("ぁ")) & (first <= ord("ー")) & (last >= ord("ぁ")) & (last <= ord("ー"))
    # A letter or a kana tells less than a kanji does.
    size = lengths / np.where(latin, 2.0, np.where(kana, 1.5, 1.0))

    values: dict[str, NDArray[Any]] = {
        "bias": np.ones(len(owners), dtype=bool),
        "prominence": prominence - 3,
        "share_of_name": np.log(fame / np.bincount(names, fame)[names]),
        "length": np.log(size.clip(1, 6) / 3),
        "alias": forms == Form.ALIAS,
        "reading": forms == Form.READING,
        "also_surname": also(gazetteer, "surname")[names],
        "also_not_place": also(gazetteer, "not_place")[names],
    }
    for family, kinds in _FAMILIES.items():
        values[family] = gazetteer.is_kind(*kinds)[owners]
        if family in _HAVE_SHORT_FORMS:
            values[f"short_{family}"] = values[family] & (forms == Form.SHORT)
    return values


def odds(gazetteer: Gazetteer, weights: Mapping[str, float]) -> Floats:
    """For each spelling, the odds that it points to a text's region through its entity."""
    log_odds = np.zeros(len(gazetteer.owners), np.float32)
    for name, values in features(gazetteer).items():
        log_odds += np.float32(weights[name]) * values
    return np.exp(log_odds)


def also(gazetteer: Gazetteer, kind: str) -> Mask:
    """Which names of the index belong to an entity of this kind."""
    return np.bincount(gazetteer.index.of_line(), gazetteer.is_kind(kind)[gazetteer.owners]) > 0
