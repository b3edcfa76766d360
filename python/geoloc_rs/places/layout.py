"""A set of regions as the core's linker takes it."""

from typing import NamedTuple

import numpy as np

from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.near import Expected
from geoloc_rs.regions import RegionSet, prefectures
from geoloc_rs.support.arrays import Doubles, Indices


class Layout(NamedTuple):
    """`rust/places/src/regions.rs` describes the fields."""

    regions: list[tuple[str, float, float, float, float]]
    of_prefecture: list[list[tuple[int, float]]]
    of_entity: Indices | None
    near_municipalities: list[int]


def layout(gazetteer: Gazetteer, regions: RegionSet, prior: Doubles, near: Expected) -> Layout:
    """Where the regions are, and which of them the prefectures and the entities lie in."""
    columns = prior, regions.lat, regions.lon, near.closeness(regions)
    rows = list(zip(regions.names, *(column.tolist() for column in columns), strict=True))
    if regions.of_prefecture is not None:
        whole = [[(region, 1.0)] * (region >= 0) for region in regions.of_prefecture.tolist()]
        return Layout(rows, whole, None, near.municipalities)
    _, lat, lon = gazetteer.points()
    return Layout(rows, _shared_out(regions), regions.at(lat, lon), near.municipalities)


def _shared_out(regions: RegionSet) -> list[list[tuple[int, float]]]:
    """Each prefecture's regions by their people: those centred in it, and the one at its office."""
    japan, shares = prefectures(), []
    homes, holders = japan.at(regions.lat, regions.lon), regions.at(japan.lat, japan.lon)
    for prefecture, holder in enumerate(holders):
        members = np.flatnonzero((homes == prefecture) | (np.arange(len(regions)) == holder))
        people = regions.weights[members] + 1e-9
        shares.append(list(zip(members.tolist(), (people / people.sum()).tolist(), strict=True)))
    return shares
