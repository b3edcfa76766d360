"""Which texts concern a prefecture or a municipality."""

from typing import Any, NamedTuple

import numpy as np

from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.near import Near, expected, labels_of
from geoloc_rs.regions import codes, prefectures
from geoloc_rs.regions.sphere import KM_PER_DEGREE
from geoloc_rs.results.locations import Locations
from geoloc_rs.support.arrays import Mask

_CONFIDENT = 0.5
# 富士山 and 中部 concern each of their prefectures, but 西日本 is too wide to concern any.
_MOST_PREFECTURES = 12


class _Named(NamedTuple):
    """The fields of a mention that tell what it concerns."""

    row: int
    confidence: float
    on_site: float
    group: str
    site_codes: list[int]
    precision: str | None
    lat: float
    lon: float
    radius_km: float


def is_on_site(answers: dict[str, list[Any]]) -> Mask:
    """Which rows of `Locations.columns` were more likely than not written where they are set."""
    return np.array([(chance or 0) >= _CONFIDENT for chance in answers["on_site"]], bool)


class Within:
    """Some prefectures and municipalities, to pick out the texts that concern them.

    Args:
        places: Prefectures, areas such as 東北, or municipalities, spelled as for `near`.

    Attributes:
        prefecture: The prefecture that holds all the places, or None if there are several.

    Example:
        >>> found = gl.locate(["富山県と石川県で大雪", "金沢駅に着いた", "札幌なう"])
        >>> Within("石川県").rows(found).tolist()
        [True, True, False]
        >>> Within("金沢市").rows(found).tolist()
        [False, True, False]
    """

    def __init__(self, places: Near) -> None:
        japan, gazetteer = prefectures(), Gazetteer.builtin()
        try:
            each = [expected(label, japan, gazetteer) for label in labels_of(places)]
        except ValueError as error:
            raise ValueError(str(error).replace("`near`", "`within`")) from None
        self._names = [name for place in each for name in place.names]
        municipalities = {code for place in each for code in place.municipalities}
        self._codes = set(map(codes.digits, municipalities))
        whole = {region for place in each if not place.municipalities for region in place.regions}
        self._sites = municipalities | set(map(codes.of_prefecture, whole))
        holders = {japan.names[region] for place in each for region in place.regions}
        self.prefecture = holders.pop() if len(holders) == 1 else None

    def rows(self, found: Locations, *, on_site: bool = False) -> Mask:
        """Which rows have a mention, or an answer, that more likely than not lies in the places.

        Args:
            found: The answers for single texts.
            on_site: Whether the writer must probably be there, too.

        Returns:
            A Boolean for each row. The class's example shows a call.
        """
        if found.by_author:
            raise ValueError("`within` picks texts by their places, so leave out `by`")
        answers = found.columns()
        places = zip(answers["region"], answers["municipality_code"], strict=True)
        inside = [name in self._names or code in self._codes for name, code in places]
        is_sure = found.answered & (found.confidence >= _CONFIDENT)
        kept: Mask = np.array(inside, bool) & is_sure & (is_on_site(answers) if on_site else True)
        for named in map(_Named, *found.fields_of_mentions(list(_Named._fields)).values()):
            # The rest of a text tells which stretch of a long road or railway is meant.
            is_settled = named.group == "route" and is_sure[named.row]
            if kept[named.row] or is_settled or named.confidence < _CONFIDENT:
                continue
            if not on_site:
                kept[named.row] = self._concerns(named)
            elif named.on_site >= _CONFIDENT and not answers["geotagged"][named.row]:
                kept[named.row] = set(map(self._holds, named.site_codes)) == {True}
        return kept

    def __str__(self) -> str:
        return " or ".join(self._names)

    def _holds(self, site: int) -> bool:
        return site in self._sites or codes.whole_prefecture(site) in self._sites

    def _concerns(self, named: _Named) -> bool:
        """Whether a place lies partly here."""
        wholes = set(map(codes.whole_prefecture, named.site_codes))
        if any(map(self._holds, named.site_codes)):
            return len(wholes) <= _MOST_PREFECTURES
        # What is listed only by its prefectures may still reach one of the municipalities.
        if not any(codes.whole_prefecture(int(code)) in named.site_codes for code in self._codes):
            return False
        if named.precision in (None, "region"):
            return named.group == "area" and len(wholes) == 1
        from geoloc_rs.regions.municipalities import around  # Shapely is slow to import.

        reached = around(named.lat, named.lon, named.radius_km / KM_PER_DEGREE)
        return not self._codes.isdisjoint(each.code for each in reached)
