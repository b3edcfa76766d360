"""Yamamoto and Inui's linking: the most linked candidate, in the first prefecture it names."""

from collections.abc import Mapping
from functools import cache
from typing import Any, Self

from geoloc_rs.places.entity import LOOK_ALIKES, Entity
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.linker import Knowledge, Linker
from geoloc_rs.places.paper import ginza
from geoloc_rs.regions import codes, prefectures
from geoloc_rs.results.mention import Mention
from geoloc_rs.support.checks import check_choice
from geoloc_rs.support.columns import Texts, as_texts

FINDERS = ("matcher", "ginza")


class PaperLinker:
    """Links each mention by itself, whatever its context.

    Args:
        gazetteer: As for `Linker`. The paper's is one built from Wikipedia.
        finder: What finds the mentions: "matcher" is `Linker`'s way, and "ginza" the paper's.
    """

    def __init__(self, gazetteer: Knowledge = None, finder: str = "matcher") -> None:
        check_choice("finder", finder, FINDERS)
        self.finder = finder
        self._matcher = Linker(gazetteer)

    @property
    def gazetteer(self) -> Gazetteer:
        """The entities that mentions are linked to."""
        return self._matcher.gazetteer

    def mentions(self, texts: Texts) -> list[list[Mention]]:
        """Each text's mentions, in order. One that is unknown, or is linked abroad, is left out."""
        texts = as_texts(texts)
        if self.finder == "ginza":
            spans = ginza.spans(texts)
        else:
            spans = [[(m.start, m.end) for m in row] for row in self._matcher.mentions(texts)]
        ranked = cache(lambda surface: candidates(self.gazetteer, surface))
        return [
            [
                _mention(text, start, end, entities)
                for start, end in row
                if (entities := ranked(text[start:end])) and entities[0].sites
            ]
            for text, row in zip(texts, spans, strict=True)
        ]

    def to_state(self) -> dict[str, Any]:
        """What a model file stores. GiNZA itself is not in it."""
        return {"rules": "paper", "finder": self.finder, "linker": self._matcher.to_state()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `to_state`."""
        matcher = Linker.from_state(state["linker"])
        restored = cls(matcher.gazetteer, state["finder"])
        restored._matcher = matcher
        return restored

    def __deepcopy__(self, memo: object) -> Self:
        return self


def candidates(gazetteer: Gazetteer, surface: str) -> list[Entity]:
    """The entities that `surface` links to as anchor text, the most linked first.

    If it links to none, as in the built-in gazetteer, all that it spells, the most prominent first.
    """
    entities: dict[tuple[Any, ...], Entity] = {}
    links: dict[tuple[Any, ...], int] = {}
    for entity, spelling in gazetteer.lookup(surface):
        if entity.kind not in LOOK_ALIKES:
            key = entity.name, *entity.sites
            entities[key] = entity
            links[key] = links.get(key, 0) + spelling.links
    linked = [key for key in entities if links[key]] or list(entities)
    linked.sort(key=lambda key: (-links[key], -entities[key].prominence))
    return [entities[key] for key in linked]


def _mention(text: str, start: int, end: int, entities: list[Entity]) -> Mention:
    best = entities[0]
    first_named = prefectures().names[codes.prefecture_index(next(iter(best.sites)))]
    names = tuple(dict.fromkeys(entity.name for entity in entities))
    return Mention(text[start:end], start, end, best.name, {first_named: 1.0}, names, best.kind)
