"""Labelled documents."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from geoloc_rs.evidence.documents import Documents
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Indices
from geoloc_rs.support.checks import check_length
from geoloc_rs.support.columns import Column, Texts, number


@dataclass(frozen=True, eq=False)
class Examples:
    """Texts or authors, with their regions.

    Attributes:
        documents: The texts, each alone or grouped by author.
        y: The position of each document's region.
        groups: The number of each document's group. A group is never split between folds.
    """

    documents: Documents
    y: Indices
    groups: Indices

    @classmethod
    def of(
        cls,
        texts: Texts,
        labels: Column,
        regions: RegionSet,
        groups: Column | None = None,
        by: Column | None = None,
    ) -> Self:
        """Check a user's columns. An author gets their commonest label and their first group."""
        documents, owners = Documents.of(texts, by)
        y = regions.indices(labels)
        check_length(y, "labels", len(owners))
        if not len(y):
            raise ValueError("there are no labelled texts")
        numbers = owners if groups is None else number(groups, "groups")
        check_length(numbers, "groups", len(owners))
        if by is None:
            return cls(documents, y, numbers)
        first_rows = np.unique(owners, return_index=True)[1]
        return cls(documents, _commonest(y, owners, len(regions)), numbers[first_rows])

    def __len__(self) -> int:
        return len(self.y)

    def __add__(self, more: Self) -> Self:
        y, groups = np.append(self.y, more.y), np.append(self.groups, more.groups)
        return type(self)(self.documents + more.documents, y, groups)

    @property
    def texts(self) -> list[str]:
        """Each document as one string."""
        return self.documents.joined

    def take(self, rows: Indices) -> Self:
        """Some of the documents."""
        return type(self)(self.documents.take(rows), self.y[rows], self.groups[rows])


def _commonest(y: Indices, authors: Indices, regions: int) -> Indices:
    """Each author's commonest label; on a tie, the one that came first."""
    pairs, firsts, counts = np.unique(authors * regions + y, return_index=True, return_counts=True)
    best_first = pairs[np.lexsort((firsts, -counts, pairs // regions))]
    return np.asarray(best_first[np.unique(best_first // regions, return_index=True)[1]] % regions)
