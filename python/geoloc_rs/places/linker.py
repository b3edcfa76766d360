"""Finds place names and links them in context. `rust/core/src/places/linker.rs` has the model."""

import json
from collections.abc import Mapping
from functools import cached_property, lru_cache, partial
from typing import Any, Self

import numpy as np

from geoloc_rs import _core
from geoloc_rs.io import archive
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.places import odds, sites
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.links import Links
from geoloc_rs.places.mention import Mention
from geoloc_rs.places.near import Near, expected, pulled
from geoloc_rs.regions import RegionSet, japan, prefectures
from geoloc_rs.support.arrays import Doubles, bounds_of
from geoloc_rs.support.columns import Texts, as_texts
from geoloc_rs.support.resources import threads
from geoloc_rs.text import mecab

MODEL = japan.DATA / "linker.json"

Knowledge = Gazetteer | StrPath | None


class Linker:
    """Tells where texts point, from the place names in them.

    Args:
        gazetteer: A `Gazetteer` to use alone, or the path of a gazetteer file or a table of names
            to add to the built-in one. A table's names override built-in ones.
        regions: The regions to answer with; by default the prefectures.
        near: The regions, or areas such as 関東, that the user expects. They settle shared names.
        model: Cues and weights; by default the built-in ones.
    """

    def __init__(
        self,
        gazetteer: Knowledge = None,
        regions: RegionSet | None = None,
        near: Near = None,
        model: Mapping[str, Any] | None = None,
    ) -> None:
        self.gazetteer = as_gazetteer(gazetteer)
        self.regions = regions or prefectures()
        self.near = expected(near, self.regions)
        self.model = model or json.loads(MODEL.read_bytes())

    def link(self, texts: Texts, n_jobs: int | None = None) -> Links:
        """Link a batch. A large one is shared among `n_jobs` cores, which never change a result."""
        texts = as_texts(texts)
        columns = self._core.link(texts, partial(mecab.tag, n_jobs=n_jobs), threads(n_jobs))
        return Links(texts, self.gazetteer, self.regions, self.prior, columns)

    def mentions(self, texts: Texts) -> list[list[Mention]]:
        """Each text's mentions, in order."""
        links = self.link(texts)
        return [links.mentions(text) for text in range(len(links.texts))]

    def with_places(self, gazetteer: Knowledge = None, near: Near = None) -> Self:
        """This linker with more names, or another expected area."""
        if gazetteer is None and near is None:
            return self
        known = as_gazetteer(gazetteer, self.gazetteer)
        return type(self)(known, self.regions, self.near if near is None else near, self.model)

    @cached_property
    def prior(self) -> Doubles:
        """Each region's probability before a text is read: its share of the people."""
        weights = np.maximum(self.regions.weights, 1e-6 * self.regions.weights.max())
        return np.asarray(weights / weights.sum())

    @cached_property
    def sites(self) -> sites.Sites:
        """Where the entities lie among the regions."""
        return sites.place(self.gazetteer, self.regions)

    def to_state(self) -> dict[str, Any]:
        """What a model file stores: everything that the answers depend on."""
        return {
            "gazetteer": self.gazetteer.to_state(),
            "regions": self.regions.to_state(),
            "near": self.near,
            "model": self.model,
            "dictionary": mecab.DICTIONARY,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `to_state`."""
        mecab.check_dictionary(state["dictionary"])
        gazetteer = Gazetteer.from_state(state["gazetteer"])
        return cls(gazetteer, RegionSet.from_state(state["regions"]), state["near"], state["model"])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.gazetteer, self.regions, self.near, self.model)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @cached_property
    def _core(self) -> _core.Linker:
        gazetteer, weights = self.gazetteer, self.model["weights"]
        entity_bounds = bounds_of(np.bincount(self.sites.entities, minlength=len(gazetteer)))
        order, names = gazetteer.by_name[0], gazetteer.index.of_line()
        order = order[np.diff(entity_bounds)[gazetteer.owners[order]] > 0]
        surnames = odds.also(gazetteer, "surname")
        counts = np.bincount(names[order], minlength=len(surnames))
        spelling_odds, shares = odds.odds(gazetteer, weights), self.sites.shares
        if self.near:
            spelling_odds, shares = pulled(
                spelling_odds, gazetteer, self.sites, self.regions, self.near
            )
        tables = {
            "places": counts > 0,
            "surnames": surnames,
            "name_bounds": bounds_of(counts).astype(np.uint32),
            "entities": gazetteer.owners[order],
            "odds": spelling_odds[order],
            "entity_bounds": entity_bounds.astype(np.uint32),
            "regions": self.sites.regions.astype(np.uint16),
            "municipalities": self.sites.municipalities,
            "shares": shares,
            "precisions": gazetteer.precisions,
            "prior": self.prior,
            "weights": np.array([weights.get(name, 0) for name in _core.FEATURES], np.float32),
            "repetition": self.model["repetition"],
            "crowded": weights["crowded"],
        }
        cues = [_cues(self.model["before"], -1), _cues(self.model["after"], 1)]
        return _core.Linker(gazetteer.index, cues, mecab.tags_by_context(), tables)


@lru_cache(maxsize=8)
def _builtin(near: tuple[str, ...]) -> Linker:
    return Linker(near=near)


def linker_for(
    gazetteer: Knowledge = None, regions: RegionSet | None = None, near: Near = None
) -> Linker:
    """A `Linker`, shared between callers if it is the built-in one."""
    if gazetteer is None and regions in (None, prefectures()):
        return _builtin(tuple(expected(near, prefectures())))
    return Linker(gazetteer, regions, near)


def as_gazetteer(knowledge: Knowledge, base: Gazetteer | None = None) -> Gazetteer:
    """A gazetteer as it is, or a file added to `base`, by default the built-in one."""
    if isinstance(knowledge, Gazetteer):
        return knowledge
    base = Gazetteer.builtin() if base is None else base
    if knowledge is None:
        return base
    if archive.is_archive(knowledge):
        return base.merged(Gazetteer.load(knowledge))
    from geoloc_rs.places.name_table import read_places

    return base.merged(read_places(knowledge), override=True)


def _cues(words_by_feature: Mapping[str, list[str]], direction: int) -> tuple[str, list[int]]:
    pairs = [(word, feature) for feature, words in words_by_feature.items() for word in words]
    lines = "".join(word[::direction] + "\n" for word, _ in pairs)
    return lines, [_core.FEATURES.index(feature) for _, feature in pairs]
