"""Which texts concern a prefecture or a municipality."""

import numpy as np

from geoloc_rs.model.results import Locations
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.linker import linker_for
from geoloc_rs.places.near import Expected, Near, expected, labels_of
from geoloc_rs.regions import codes, prefectures
from geoloc_rs.support.arrays import Mask

_CONFIDENT = 0.5
# 富士山 and 関東 concern each of their prefectures, but 西日本 is too wide to concern any.
_MOST_SITES = 8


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
        japan, gazetteer = prefectures(), linker_for().gazetteer
        try:
            each = [expected(label, japan, gazetteer) for label in labels_of(places)]
        except ValueError as error:
            raise ValueError(str(error).replace("`near`", "`within`")) from None
        self._names = [name for place in each for name in place.names]
        self._codes = {codes.digits(code) for place in each for code in place.municipalities}
        self._spanning_ids = _spanning_ids(gazetteer, each)
        holders = {japan.names[region] for place in each for region in place.regions}
        self.prefecture = holders.pop() if len(holders) == 1 else None

    def rows(self, found: Locations) -> Mask:
        """Which rows have a mention, or an answer, that more likely than not lies in the places.

        Args:
            found: The answers for single texts.

        Returns:
            A Boolean for each row. The class's example shows a call.
        """
        if found.by_author:
            raise ValueError("`within` picks texts by their places, so leave out `by`")
        answers, mentions = found.columns(), found.mention_columns()
        answer_inside = self._inside(answers["region"], answers["municipality_code"])
        mention_inside = self._inside(mentions["prefecture"], mentions["municipality_code"])
        mention_inside |= np.array([each in self._spanning_ids for each in mentions["id"]], bool)
        is_confident = np.array(mentions["confidence"]) >= _CONFIDENT
        kept = answer_inside & (found.confidence >= _CONFIDENT)
        kept[np.array(mentions["row"], np.intp)[mention_inside & is_confident]] = True
        return kept

    def __str__(self) -> str:
        return " or ".join(self._names)

    def _inside(self, names: list[str | None], municipalities: list[str | None]) -> Mask:
        places = zip(names, municipalities, strict=True)
        return np.array([name in self._names or code in self._codes for name, code in places], bool)


def _spanning_ids(gazetteer: Gazetteer, places: list[Expected]) -> set[str]:
    """The ids of the entities that straddle a border, and lie partly in one of `places`."""
    whole = [region for place in places if not place.municipalities for region in place.regions]
    municipalities = [code for place in places for code in place.municipalities]
    sites = gazetteer.site_codes
    is_inside = np.isin(codes.prefecture_index(sites), whole) | np.isin(sites, municipalities)
    entities = np.repeat(np.arange(len(gazetteer)), gazetteer.site_counts)[is_inside]
    counts = gazetteer.site_counts[entities]
    return set(map(gazetteer.id_of, entities[(counts > 1) & (counts <= _MOST_SITES)].tolist()))
