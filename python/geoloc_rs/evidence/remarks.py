"""The places that authors remark on, and the features that tell how much each remark says."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.evidence.source import Batch
from geoloc_rs.places.linker import Links
from geoloc_rs.results.mention import ROLES
from geoloc_rs.support.arrays import Doubles, Floats, Indices, Mask
from geoloc_rs.support.columns import number

_FIELDS = "row", "entity", "group", "type", "prominence", "roles", "on_site", "confidence"
# The groups of kinds that have a feature, and the feature of each.
_BY_GROUP = {
    **dict.fromkeys(("area", "country"), "area"),
    "prefecture": "prefecture",
    **dict.fromkeys(("station", "neighborhood", "route", "facility", "school"), "everyday"),
    **dict.fromkeys(("sight", "nature"), "sight"),
}
_REPOST = "RT @"
_MOST_PROMINENT, _MOST_OBSCURITY = 5, 2
# An author's mentions in one role start to wear each other down at about this number.
_MANY = 50
_LEAST = 1e-3


@dataclass(frozen=True, eq=False)
class Remarks:
    """A batch's mentions, each with its author.

    Attributes:
        links: What the linker found.
        columns: Some fields of the mentions.
        authors: Who wrote each.
        n_authors: The number of authors, also those who name no place.
    """

    links: Links
    columns: dict[str, list[Any]]
    authors: Indices
    n_authors: int

    @classmethod
    def of(cls, batch: Batch) -> Self:
        """The remarks of each document."""
        columns = batch.links.columns([*_FIELDS, "country", "regions"], weak=True)
        authors = batch.documents.owners[np.array(columns["row"], np.intp)]
        return cls(batch.links, columns, authors, len(batch.documents))

    @cached_property
    def texts(self) -> list[str]:
        """The text that each stands in."""
        return [self.links.texts[row] for row in self.columns["row"]]

    @cached_property
    def confidence(self) -> Doubles:
        """The probability that each is a name, and of the place that the linker chose."""
        return np.array(self.columns["confidence"]).clip(_LEAST)

    @property
    def is_foreign(self) -> Mask:
        """Which remarks are on places abroad."""
        return np.array([code not in (None, "JP") for code in self.columns["country"]], bool)

    @property
    def ties(self) -> Doubles:
        """The probability that each is a place where its writer is, lives or comes from."""
        roles = [self.features[role] for role in ("here", "home", "origin", "from")]
        return np.asarray(self.confidence * np.sum(roles, axis=0))

    @cached_property
    def features(self) -> dict[str, NDArray[Any]]:
        """A column for each feature. `data/residence.toml` explains them."""
        columns = self.columns
        roles = np.array(columns["roles"]).reshape(-1, len(ROLES))
        in_role = self.authors * len(ROLES) + roles.argmax(axis=1)
        wordings, in_text = number(self.texts, "texts"), _equals(np.array(columns["row"]))
        groups = np.array([_BY_GROUP.get(group) for group in columns["group"]], object)
        places, on_site = number(columns["entity"], "places"), np.array(columns["on_site"])
        features: dict[str, NDArray[Any]] = {
            **{role: roles[:, at] for at, role in enumerate(ROLES) if role != "other"},
            **{name: groups == name for name in dict.fromkeys(_BY_GROUP.values())},
            "on_site": np.log(on_site.clip(_LEAST)),
            "thing": np.array([each != "place" for each in columns["type"]], bool),
            "repost": np.array([text.startswith(_REPOST) for text in self.texts], bool),
            "obscurity": (_MOST_PROMINENT - np.array(columns["prominence"])).clip(
                0, _MOST_OBSCURITY
            ),
            "confidence": np.log(self.confidence),
            "in_text": np.log(in_text),
            "copies": np.log(_equals(wordings * self.n_authors + self.authors) / in_text),
            "repeats": np.log(_equals(in_role * len(places) + places)),
            "in_role": np.log1p(_equals(in_role) / _MANY),
        }
        # Residents check in at a station or a town, and visitors at a whole prefecture.
        return features | {"visitor": features["here"] * features["prefecture"]}

    @cached_property
    def shares(self) -> tuple[Indices, Indices, Floats]:
        """For each region that a remark may mean: the remark, the region, and its probability."""
        meant = self.columns["regions"]
        positions = {name: at for at, name in enumerate(self.links.regions.names)}
        remarks = np.arange(len(meant)).repeat(list(map(len, meant)))
        regions = np.array([positions[name] for own in meant for name in own], np.intp)
        return remarks, regions, np.array([p for own in meant for p in own.values()], np.float32)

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


def _equals(keys: NDArray[Any]) -> Indices:
    """For each key, how many of the keys equal it."""
    _, groups, counts = np.unique(keys, return_inverse=True, return_counts=True)
    return counts[groups]
