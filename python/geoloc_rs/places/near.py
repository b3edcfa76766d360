"""The area that a user expects, which settles shared names."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.regions import RegionSet, codes, prefectures
from geoloc_rs.support.arrays import Floats
from geoloc_rs.support.checks import listing

Near = str | Iterable[str] | None

# How much likelier a candidate becomes in a region that the user expects, and next door to one.
_INSIDE, _NEXT_DOOR = 300.0, 5.0
_AREA_NAMES = {"関西": "近畿", "首都圏": "関東"}


class Expected(NamedTuple):
    """What `near` stands for."""

    names: list[str]
    """Its regions, and its municipalities with their prefectures, as `near` takes them again."""
    regions: list[int]
    """The positions of its regions, and of those that hold its municipalities."""
    municipalities: list[int]

    def closeness(self, regions: RegionSet) -> Floats:
        """How many times likelier a candidate is in each region."""
        closeness = np.ones(len(regions), np.float32)
        closeness[regions.neighbours[self.regions].any(axis=0)] = _NEXT_DOOR
        closeness[self.regions] = _INSIDE
        return closeness


def labels_of(near: Near) -> tuple[str, ...]:
    """`near` as a tuple."""
    return () if near is None else (near,) if isinstance(near, str | int) else tuple(near)


def expected(near: Near, regions: RegionSet, gazetteer: Gazetteer) -> Expected:
    """Read each label as an area, else as a region, else as a municipality."""
    found = Expected([], [], [])
    for label in labels_of(near):
        if members := _regions_called(label, regions) or _area_called(label, gazetteer, regions):
            found.names.extend(regions.names[member] for member in members)
            found.regions.extend(members)
            continue
        code = _municipality_called(str(label), gazetteer, regions)
        office = gazetteer.municipalities[code]
        found.names.append(_address(code, gazetteer))
        found.municipalities.append(code)
        if regions.of_prefecture is None:
            holder = regions.at([office.lat], [office.lon]).item()
        else:
            holder = regions.of_prefecture.item(codes.prefecture_index(code))
        if holder >= 0:
            found.regions.append(holder)
    return found


def _regions_called(label: str, regions: RegionSet) -> list[int]:
    area = _AREA_NAMES.get(label, str(label).removesuffix("地方"))
    if members := [at for at, own in enumerate(regions.areas or ()) if own == area]:
        return members
    # A municipality's code would be taken for its prefecture.
    is_municipal = str(label).isdigit() and len(str(label)) > 3 and label not in regions.names
    region = None if is_municipal else regions.find(label)
    return [] if region is None else [region]


def _area_called(label: str, gazetteer: Gazetteer, regions: RegionSet) -> list[int]:
    """The regions of an area that the gazetteer lists by its prefectures, such as 北陸."""
    for entity, _ in gazetteer.lookup(str(label)):
        is_wide = len(entity.sites) > 1 and not any(map(codes.is_municipality, entity.sites))
        if entity.kind == "area" and is_wide and regions.of_prefecture is not None:
            members = regions.of_prefecture[list(map(codes.prefecture_index, entity.sites))]
            return sorted(set(members.tolist()) - {-1})
    return []


def _municipality_called(label: str, gazetteer: Gazetteer, regions: RegionSet) -> int:
    """The code for a name such as 金沢市 or 広島県府中市, or for its five or six digits."""
    if label.isdecimal() and int(label[:5]) in gazetteer.municipalities:
        return int(label[:5])
    prefecture = next((name for name in prefectures().names if label.startswith(name)), "")
    found = {
        code
        for entity, _ in gazetteer.lookup(label.removeprefix(prefecture).strip())
        for code in entity.sites
        if entity.kind == "municipality"
        and code in gazetteer.municipalities
        and _address(code, gazetteer).startswith(prefecture)
    }
    if not found:
        raise ValueError(
            f"`near` takes regions, areas and municipalities, and none is called "
            f"{listing([label])}; the regions are {listing(regions.names)}"
        )
    if len(found) > 1:
        choices = listing(_address(code, gazetteer) for code in sorted(found))
        raise ValueError(f"`near` needs one of {choices} in place of {listing([label])}")
    return found.pop()


def _address(code: int, gazetteer: Gazetteer) -> str:
    name = gazetteer.municipalities[code].name
    return prefectures().names[codes.prefecture_index(code)] + name
