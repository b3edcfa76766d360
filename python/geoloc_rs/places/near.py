"""The regions that a user expects, which settle shared names."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.sites import Sites
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Floats

Near = str | Iterable[str] | None

# How much likelier a candidate becomes in a region that the user expects, and next door to one.
_NEAR, _NEXT_DOOR = 300.0, 10.0
_AREA_NAMES = {"関西": "近畿", "首都圏": "関東"}


def expected(near: Near, regions: RegionSet) -> list[str]:
    """The names of the regions that `near` stands for."""
    names: list[str] = []
    areas = regions.areas or (None,) * len(regions)
    for label in [] if near is None else [near] if isinstance(near, str | int) else near:
        area = _AREA_NAMES.get(label, str(label).removesuffix("地方"))
        members = [name for name, own in zip(regions.names, areas, strict=True) if own == area]
        names += members or [regions.names[regions.indices([label])[0]]]
    return names


def pulled(
    odds: Floats, gazetteer: Gazetteer, sites: Sites, regions: RegionSet, near: list[str]
) -> tuple[Floats, Floats]:
    """Move the spellings' odds and the sites' shares toward `near`, making no name likelier."""
    inside = np.isin(regions.names, near)
    next_door = regions.neighbours[inside].any(axis=0)
    pull = np.select([inside, next_door], [_NEAR, _NEXT_DOOR], 1)[sites.regions]
    by_entity = 1 + np.bincount(sites.entities, sites.shares * (pull - 1), len(gazetteer))
    by_spelling, names = by_entity[gazetteer.owners], gazetteer.index.of_line()
    return _moved(odds, by_spelling, names), _moved(sites.shares, pull, sites.entities)


def _moved(values: Floats, pull: NDArray[Any], groups: NDArray[Any]) -> Floats:
    """The values times their pull, scaled so that each group keeps its sum."""
    scale = np.bincount(groups, values) / np.bincount(groups, values * pull).clip(1e-30)
    return np.asarray(values * pull * scale[groups], np.float32)
