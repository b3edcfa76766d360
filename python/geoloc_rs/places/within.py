"""Which texts concern a prefecture or a municipality."""

from typing import Any

import numpy as np

from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.near import Near, expected, labels_of
from geoloc_rs.regions import codes, prefectures
from geoloc_rs.results.locations import Locations
from geoloc_rs.support.arrays import Mask

_CONFIDENT = 0.5
# 富士山 and 中部 concern each of their prefectures, but 西日本 is too wide to concern any.
_MOST_PREFECTURES = 12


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
        kept = np.array(inside, bool) & (found.confidence >= _CONFIDENT)
        if on_site:
            kept &= is_on_site(answers)
        mentions = found.fields_of_mentions(["row", "confidence", "on_site", "site_codes"])
        for row, confidence, there, sites in zip(*mentions.values(), strict=True):
            if on_site:  # A geotag has settled where the writer is.
                confidence *= 0 if answers["geotagged"][row] else there
            kept[row] |= confidence >= _CONFIDENT and self._concerns(sites)
        return kept

    def __str__(self) -> str:
        return " or ".join(self._names)

    def _concerns(self, sites: list[int]) -> bool:
        """Whether something that lies in these prefectures and municipalities lies partly here."""
        wholes = set(map(codes.whole_prefecture, sites))
        return len(wholes) <= _MOST_PREFECTURES and not self._sites.isdisjoint([*sites, *wholes])
