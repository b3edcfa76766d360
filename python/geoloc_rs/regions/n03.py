"""The municipalities of N03, the national file of boundaries (国土数値情報 行政区域データ)."""

from collections.abc import Mapping, Sequence
from typing import Any

from geoloc_rs.support.checks import repeated

_PREFECTURE, _COUNTY, _MUNICIPALITY = "N03_001", "N03_003", "N03_004"
_UNASSIGNED = "所属未定地"  # land that no municipality has yet

Properties = Mapping[str, Any]


def has_municipalities(features: Sequence[Properties]) -> bool:
    """Whether features are N03's, and have neither been merged by prefecture nor given names."""
    is_n03 = all(row.get(_PREFECTURE) and "name" not in row for row in features)
    prefectures = {row.get(_PREFECTURE) for row in features} if is_n03 else set()
    return is_n03 and len(set(map(_address, features))) > len(prefectures)


def municipalities(features: Sequence[Properties]) -> list[str]:
    """Each feature's municipality, such as 東京都府中市, or "" for unassigned land."""
    addresses = list(map(_address, features))
    # Only 北海道 has namesakes, two 泊村, which their counties tell apart.
    namesakes = set(repeated((prefecture, name) for prefecture, _, name in set(addresses)))
    return [
        name and prefecture + (county if (prefecture, name) in namesakes else "") + name
        for prefecture, county, name in addresses
    ]


def _address(row: Properties) -> tuple[str, str, str]:
    prefecture, county, name = (
        str(row.get(k) or "") for k in (_PREFECTURE, _COUNTY, _MUNICIPALITY)
    )
    if county.endswith("市"):  # Until 2023, a ward's city stood where a town has its county.
        return prefecture, "", county
    return prefecture, county, "" if name == _UNASSIGNED else name
