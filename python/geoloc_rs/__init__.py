"""Tells which prefecture a Japanese text, or its author, is from."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from geoloc_rs._core import VERSION as __version__
    from geoloc_rs.evaluation.metrics import evaluate
    from geoloc_rs.linear.dsmpa import DSMPA
    from geoloc_rs.linear.search import search
    from geoloc_rs.locator import Locator, NoEvidenceWarning, load
    from geoloc_rs.model.labelling import (
        labels_from_names,
        labels_from_points,
        labels_from_profiles,
    )
    from geoloc_rs.places.gazetteer import Gazetteer
    from geoloc_rs.predictor import locate
    from geoloc_rs.regions import RegionSet, costs, prefectures, read_regions
    from geoloc_rs.text.vectorizer import Vectorizer

__all__ = [
    "DSMPA",
    "Gazetteer",
    "Locator",
    "NoEvidenceWarning",
    "RegionSet",
    "Vectorizer",
    "__version__",
    "costs",
    "evaluate",
    "labels_from_names",
    "labels_from_points",
    "labels_from_profiles",
    "load",
    "locate",
    "prefectures",
    "read_regions",
    "search",
]

# Each name is imported when first used, so that `locate` never waits for scikit-learn.
_HOMES = {
    "predictor": ["locate"],
    "evaluation.metrics": ["evaluate"],
    "linear.dsmpa": ["DSMPA"],
    "linear.search": ["search"],
    "locator": ["Locator", "NoEvidenceWarning", "load"],
    "model.labelling": ["labels_from_names", "labels_from_points", "labels_from_profiles"],
    "places.gazetteer": ["Gazetteer"],
    "regions": ["RegionSet", "prefectures", "read_regions"],
    "text.vectorizer": ["Vectorizer"],
}


def __getattr__(name: str) -> object:
    if name == "costs":
        return import_module("geoloc_rs.regions.costs")
    if name == "__version__":
        return import_module("geoloc_rs._core").VERSION
    for module, names in _HOMES.items():
        if name in names:
            value = globals()[name] = getattr(import_module(f"geoloc_rs.{module}"), name)
            return value
    raise AttributeError(f"module 'geoloc_rs' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
