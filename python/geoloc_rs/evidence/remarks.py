"""The places that authors remark on, and the features that tell how much each remark says."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.evidence.source import Batch
from geoloc_rs.places import roles
from geoloc_rs.places.columns import country_code
from geoloc_rs.places.links import Links
from geoloc_rs.support.arrays import Doubles, Floats, Indices, Mask, bounds_of
from geoloc_rs.support.columns import number

# Each holds if the mention's cues meet any of these conditions. `data/roles.toml` has the cues.
_BY_CUES = {
    "bare": ["bare -echo -someone"],
    "answer": ["bare start -echo -someone"],
    "writer": ["writer -someone", "likewise"],
    "lives": ["lives", "named_home"],
    "now": ["now"],
    "welcome": ["welcome"],
    "work": ["workplace", "commutes"],
    "errand": ["errand", "habit"],
    "weather": ["weather"],
    "someone": ["someone", "their_place"],
    "question": ["echo -likewise -myself", "question", "honorific"],
    "reported": ["reported"],
    "negated": ["negated", "denied"],
    "past": ["past", "earlier"],
    "wish": ["wish", "hearsay"],
    "trip": ["travels"],
    "product": ["product"],
    "opinion": ["opinion"],
}
# The same, for mentions whose role is "here".
_BY_CUES_HERE = {
    "doing": ["site errand -topic", "site acts -topic", "site ongoing -topic"],
    "present": ["checked_in", "stays -past"],
    "arrived": ["comes target -hearsay"],
    "today": ["today"],
}
_BY_KIND = {
    "area": "area province country",
    "prefecture": "prefecture",
    "everyday": "station neighborhood ward railway road mall park school hospital",
    "sight": "sight onsen temple shrine castle museum zoo aquarium theme_park island mountain "
    "lake coast",
    "goods": "dish product event company",
}
_REPOST = "RT @"
_MOST_PROMINENT, _MOST_OBSCURITY = 5, 2
# An author's mentions in one role start to wear each other down at about this number.
_MANY = 50
_LEAST_CONFIDENCE = 0.05


@dataclass(frozen=True, eq=False)
class Remarks:
    """A batch's mentions, each with its author.

    Attributes:
        links: What the linker found.
        rows: The mentions, as positions in `links.matches`.
        authors: Who wrote each.
        n_authors: The number of authors, also those who name no place.
    """

    links: Links
    rows: Indices
    authors: Indices
    n_authors: int

    @classmethod
    def of(cls, batch: Batch) -> Self:
        """The remarks of each document."""
        links, documents = batch.links, batch.documents
        rows = np.flatnonzero(links.columns["confidence"] >= _LEAST_CONFIDENCE)
        return cls(links, rows, documents.owners[links.matches["text"][rows]], len(documents))

    @cached_property
    def matches(self) -> NDArray[Any]:
        """The linker's record of each."""
        return self.links.matches[self.rows]

    @cached_property
    def texts(self) -> list[str]:
        """The text that each stands in."""
        return [self.links.texts[text] for text in self.matches["text"].tolist()]

    @property
    def confidence(self) -> Floats:
        """The probability that each is a place, and the one that the linker chose."""
        return self.links.columns["confidence"][self.rows]

    @property
    def is_foreign(self) -> Mask:
        """Which remarks are on places abroad."""
        countries = self.links.gazetteer.countries[self.matches["entity"]]
        foreign = [n for n in np.unique(countries).tolist() if country_code(n) not in ("", "JP")]
        return np.isin(countries, foreign)

    @cached_property
    def features(self) -> dict[str, NDArray[Any]]:
        """A column for each feature. `data/residence.toml` explains them."""
        matches, gazetteer = self.matches, self.links.gazetteer
        entities, here = matches["entity"], self.has_role("here")
        in_role = self.authors * len(roles.ROLES) + matches["role"]
        wordings, in_text = number(self.texts, "texts"), _equals(matches["text"])
        obscurity = _MOST_PROMINENT - gazetteer.prominence[entities]
        features: dict[str, NDArray[Any]] = {
            **{role: self.has_role(role) for role in roles.ROLES if role != "other"},
            **{name: self.meets(*conditions) for name, conditions in _BY_CUES.items()},
            **{name: here & self.meets(*conditions) for name, conditions in _BY_CUES_HERE.items()},
            **{name: self._is_kind(kinds.split()) for name, kinds in _BY_KIND.items()},
            "repost": np.array([text.startswith(_REPOST) for text in self.texts], bool),
            "obscurity": np.minimum(obscurity, _MOST_OBSCURITY),
            "confidence": np.log(self.confidence),
            "in_text": np.log(in_text),
            "copies": np.log(_equals(wordings * self.n_authors + self.authors) / in_text),
            "repeats": np.log(_equals(in_role * len(gazetteer) + entities)),
            "in_role": np.log1p(_equals(in_role) / _MANY),
        }
        # Residents check in at a station or a town, and visitors at a whole prefecture.
        return features | {"visitor": features["present"] & features["prefecture"]}

    @cached_property
    def shares(self) -> tuple[Indices, Indices, Floats]:
        """For each region that a remark may mean: the remark, the region, and its probability."""
        first, counts = self.matches["first"], self.matches["last"] - self.matches["first"]
        remarks = np.arange(len(counts)).repeat(counts)
        at = np.arange(len(remarks)) + (first - bounds_of(counts)[:-1])[remarks]
        columns = self.links.columns
        return remarks, columns["share_regions"][at].astype(np.intp), columns["shares"][at]

    def count(self, weights: NDArray[Any]) -> Doubles:
        """For each author, the sum of the weights of their remarks."""
        return np.asarray(np.bincount(self.authors, weights, self.n_authors), np.float64)

    def totals(self, weights: NDArray[Any]) -> Floats:
        """For each author and region, the sum of the weights of the remarks on it."""
        (remarks, regions, shares), width = self.shares, len(self.links.regions)
        totals = np.zeros(self.n_authors * width, np.float32)
        parts = (weights[remarks] * shares).astype(np.float32)
        np.add.at(totals, self.authors[remarks] * width + regions, parts)
        return totals.reshape(self.n_authors, width)

    def has_role(self, role: str) -> Mask:
        """Which remarks have this role."""
        return np.asarray(self.matches["role"] == roles.ROLES.index(role))

    def meets(self, *conditions: str) -> Mask:
        """Which remarks have cues that meet any of the conditions."""
        met = np.zeros(len(self.rows), bool)
        for needed, forbidden in map(roles.masks, conditions):
            met |= self._cues & np.uint64(needed | forbidden) == np.uint64(needed)
        return met

    @cached_property
    def _cues(self) -> NDArray[np.uint64]:
        return self.matches["cues"].astype(np.uint64)

    def _is_kind(self, kinds: list[str]) -> Mask:
        gazetteer = self.links.gazetteer
        listed = np.array([kind in kinds for kind in gazetteer.kind_names], bool)
        return np.asarray(listed[gazetteer.kinds[self.matches["entity"]]])


def _equals(keys: NDArray[Any]) -> Indices:
    """For each key, how many of the keys equal it."""
    _, groups, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[groups]
