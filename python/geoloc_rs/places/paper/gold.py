"""Links that the user supplies, in place of a linker's. `docs/wikipedia.md` has the format."""

import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import Any

from geoloc_rs.places.entity import LOOK_ALIKES, Entity
from geoloc_rs.places.linker import Knowledge, as_gazetteer
from geoloc_rs.places.paper.linker import candidates
from geoloc_rs.regions import codes, prefectures
from geoloc_rs.results.mention import Mention
from geoloc_rs.support.checks import check_length, listing
from geoloc_rs.support.columns import Texts, as_list, as_texts, is_missing

_KEYS = ("start", "end", "surface", "entity", "regions")


def read_links(
    cells: Iterable[Any], texts: Texts, gazetteer: Knowledge = None
) -> list[list[Mention]]:
    """Each text's mentions, from a column of lists of links or of their JSON.

    Args:
        cells: A list of links for each text. An empty cell has none.
        texts: The texts that the links index.
        gazetteer: As for `Linker`. It gives the regions of an entity whose link has none.

    Returns:
        A list of mentions for each text, in order.

    Example:
        >>> [[link]] = read_links([[{"surface": "札幌", "entity": "札幌市"}]], ["いま札幌"])
        >>> link.start, link.regions
        (2, {'北海道': 1.0})
    """
    cells, texts = as_list(cells, "links"), as_texts(texts)
    check_length(cells, "lists of links", len(texts))
    reader, rows = _Reader(gazetteer), []
    for number, (cell, text) in enumerate(zip(cells, texts, strict=True), 1):
        try:
            rows.append(reader.mentions(cell, text))
        except ValueError as error:
            raise ValueError(f"the links of row {number}: {error}") from error
    return rows


class _Reader:
    def __init__(self, gazetteer: Knowledge) -> None:
        self.gazetteer = as_gazetteer(gazetteer)

    def mentions(self, cell: Any, text: str) -> list[Mention]:
        mentions: list[Mention] = []
        for link in _links(cell):
            start, end = _span(link, text, mentions[-1].end if mentions else 0)
            mentions.append(self._mention(link, text[start:end], start, end))
        mentions.sort(key=lambda mention: mention.start)
        for one, other in pairwise(mentions):
            if one.end > other.start:
                raise ValueError(f"{listing([one.surface])} and {listing([other.surface])} overlap")
        return mentions

    def _mention(self, link: Mapping[str, Any], surface: str, start: int, end: int) -> Mention:
        name = link.get("entity")
        if not isinstance(name, str) or not name.strip():
            raise ValueError(f"{listing([surface])} needs an entity, the name of what it means")
        name = name.replace("_", " ").strip()
        entities = self._called(name)
        regions = _regions(link["regions"]) if "regions" in link else _whereabouts(name, entities)
        rivals = [entity.name for entity in candidates(self.gazetteer, surface)]
        kind = entities[0].kind if entities else "place"
        names = tuple(dict.fromkeys([*rivals, name]))
        return Mention(surface, start, end, name, regions, names, kind)

    def _called(self, name: str) -> list[Entity]:
        """The entities of this very name, or else those that it is a spelling of."""
        spelled = [e for e, _ in self.gazetteer.lookup(name) if e.kind not in LOOK_ALIKES]
        return [entity for entity in spelled if entity.name == name] or spelled


def _links(cell: Any) -> list[dict[str, Any]]:
    if isinstance(cell, str):
        try:
            cell = json.loads(cell.strip() or "null")
        except (ValueError, RecursionError) as error:
            raise ValueError(f"they are not JSON ({error})") from error
    if _is_list(cell):
        cell = as_list(cell)
    elif is_missing(cell):
        return []
    if not isinstance(cell, list) or not all(isinstance(link, Mapping) for link in cell):
        raise ValueError('they must be a list such as [{"start": 0, "end": 2, "entity": "札幌市"}]')
    if unknown := [key for link in cell for key in link if key not in _KEYS]:
        raise ValueError(f"a link has no key {listing(unknown)}; its keys are {', '.join(_KEYS)}")
    # A table gives every link the keys of all the others, with nulls.
    return [{key: value for key, value in link.items() if value is not None} for link in cell]


def _is_list(value: Any) -> bool:
    """Polars and pandas hand a nested list over as a column of its own."""
    return isinstance(value, list | tuple) or len(getattr(value, "shape", ())) == 1


def _span(link: Mapping[str, Any], text: str, previous: int) -> tuple[int, int]:
    start, end, surface = link.get("start"), link.get("end"), link.get("surface")
    if start is None and end is None:
        if not isinstance(surface, str) or not surface:
            raise ValueError("a link needs start and end, or a surface")
        if (start := text.find(surface, previous)) < 0:
            after = " after the link before it" * (previous > 0)
            raise ValueError(f"{listing([surface])} is not in the text{after}")
        return start, start + len(surface)
    if not (type(start) is int and type(end) is int and 0 <= start < end <= len(text)):
        raise ValueError(
            f"start and end must be whole numbers with 0 <= start < end <= {len(text)}, "
            f"not {start!r} and {end!r}"
        )
    if surface is not None and surface != text[start:end]:
        raise ValueError(
            f"the text from {start} to {end} is {listing([text[start:end]])}, not "
            f"{listing([surface])}; count code points from 0, not bytes or UTF-16 units"
        )
    return start, end


def _regions(given: Any) -> dict[str, float]:
    if isinstance(given, Mapping):
        pairs = [(label, weight) for label, weight in given.items() if weight is not None]
    else:
        pairs = [(label, 1) for label in (as_list(given) if _is_list(given) else [given])]
    if not all(type(weight) in (int, float) and 0 < weight < math.inf for _, weight in pairs):
        raise ValueError("the weights of regions must be positive numbers")
    positions = prefectures().indices([label for label, _ in pairs]).tolist()
    return _shares(zip(positions, (weight for _, weight in pairs), strict=True))


def _whereabouts(name: str, entities: list[Entity]) -> dict[str, float]:
    if not entities:
        raise ValueError(f"the gazetteer has no {listing([name])}; give the link its regions")
    found = [
        _shares((codes.prefecture_index(code), w) for code, w in e.sites.items()) for e in entities
    ]
    widest = max(found, key=len)
    # Merged gazetteers hold one place twice, and may differ on how far it reaches.
    if any(regions.keys() - widest.keys() for regions in found):
        homes = listing(region for regions in found for region in regions)
        raise ValueError(
            f"there is a {listing([name])} in each of {homes}; give the link its regions"
        )
    return widest


def _shares(weights: Iterable[tuple[int, float]]) -> dict[str, float]:
    """From weights by position in JIS order to shares by name, the largest first."""
    totals: dict[int, float] = {}
    for position, weight in weights:
        totals[position] = totals.get(position, 0) + weight
    whole, names = sum(totals.values()), prefectures().names
    return {names[position]: weight / whole for position, weight in Counter(totals).most_common()}
