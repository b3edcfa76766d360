"""Texts grouped by author, and split so that no group lies on both sides."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Indices
from geoloc_rs.support.checks import check_length
from geoloc_rs.support.columns import Column, Texts, as_texts, number

FOLDS = 5


def documents(texts: Texts, by: Column | None) -> tuple[list[str], Indices]:
    """One text for each author, or each text alone, and the document that each row went into."""
    texts = as_texts(texts)
    if by is None:
        return texts, np.arange(len(texts))
    authors = number(by, "authors")
    check_length(authors, "authors", len(texts))
    posts: list[list[str]] = [[] for _ in range(authors.max(initial=-1) + 1)]
    for author, text in zip(authors.tolist(), texts, strict=True):
        posts[author].append(text)
    return ["\n".join(own) for own in posts], authors


@dataclass(frozen=True, eq=False)
class Examples:
    """Labelled documents.

    Attributes:
        texts: Each document.
        y: The position of its region.
        groups: The number of its group.
        sizes: The number of rows that it was made from.
    """

    texts: list[str]
    y: Indices
    groups: Indices
    sizes: Indices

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
        joined, authors = documents(texts, by)
        y = regions.indices(labels)
        check_length(y, "labels", len(authors))
        if not len(y):
            raise ValueError("there are no labelled texts")
        numbers = authors if groups is None else number(groups, "groups")
        check_length(numbers, "groups", len(authors))
        if by is not None:
            votes = Counter(zip(authors.tolist(), y.tolist(), strict=True)).most_common()
            commonest = dict(pair for pair, _ in reversed(votes))
            y = np.array([commonest[author] for author in range(len(joined))])
            numbers = numbers[np.unique(authors, return_index=True)[1]]
        return cls(joined, y, numbers, np.bincount(authors))

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Indices) -> Self:
        """Some of the documents."""
        texts = [self.texts[row] for row in rows.tolist()]
        return type(self)(texts, self.y[rows], self.groups[rows], self.sizes[rows])

    def folds(self, seed: int) -> Indices:
        """Each document's fold. Equal texts count as a group where the user's groups cannot."""
        groups = self.groups
        if len(np.unique(groups)) in (1, len(self)):
            groups = number(self.texts, "texts")
        distinct, inverse = np.unique(groups, return_inverse=True)
        return np.random.default_rng(seed).permutation(len(distinct))[inverse] % FOLDS

    def splits(self, seed: int) -> Iterator[tuple[Indices, Indices]]:
        """The rows to train on and the rows to hold out, for each fold that has both."""
        folds = self.folds(seed)
        for fold in range(FOLDS):
            if 0 < (held := folds == fold).sum() < len(self):
                yield np.flatnonzero(~held), np.flatnonzero(held)
