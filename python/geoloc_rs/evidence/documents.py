"""What gets one answer: a text, or all the texts of one author."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from geoloc_rs.support.arrays import Doubles, Indices, bounds_of, runs_of
from geoloc_rs.support.checks import check_length
from geoloc_rs.support.columns import Column, Texts, as_texts, number


@dataclass(eq=False)
class Documents:
    """Texts, each alone or grouped by author.

    Attributes:
        texts: The single texts. Those of one author are consecutive.
        bounds: Where each author's texts start, and where the last one's end. None if each text
            is a document of its own.
        geotags: For single texts, the latitude and longitude that each was sent from, or NaN.
        profiles: For authors, each one's profile.
    """

    texts: list[str]
    bounds: Indices | None = None
    geotags: Doubles | None = None
    profiles: list[str] | None = None

    @classmethod
    def of(
        cls,
        texts: Texts,
        by: Column | None = None,
        profiles: Texts | None = None,
        geotags: Doubles | None = None,
    ) -> tuple[Self, Indices]:
        """The documents of a user's rows, and the document that each row went into."""
        texts = as_texts(texts)
        if by is None:
            if profiles is not None:
                raise ValueError("`profiles` tell where authors live, so they need `by`")
            return cls(texts, geotags=geotags), np.arange(len(texts))
        authors = number(by, "authors")
        check_length(authors, "authors", len(texts))
        rows, bounds = np.argsort(authors, kind="stable").tolist(), bounds_of(np.bincount(authors))
        documents = cls([texts[row] for row in rows], bounds)
        if profiles is not None:
            cells = as_texts(profiles)
            check_length(cells, "profiles", len(texts))
            rows_of_each = (rows[documents.span(author)] for author in range(len(documents)))
            distinct = (dict.fromkeys(cells[row] for row in own) for own in rows_of_each)
            documents.profiles = list(map("\n".join, distinct))
        return documents, authors

    def __len__(self) -> int:
        return len(self.texts) if self.bounds is None else len(self.bounds) - 1

    def __add__(self, more: Self) -> Self:
        bounds = bounds_of(np.append(self.sizes, more.sizes)) if self.by_author else None
        return type(self)(self.texts + more.texts, bounds)

    @property
    def by_author(self) -> bool:
        """Whether the question is where authors live, and not where texts are from."""
        return self.bounds is not None

    @property
    def sizes(self) -> Indices:
        """The number of texts in each document."""
        return np.ones(len(self), np.intp) if self.bounds is None else np.diff(self.bounds)

    @cached_property
    def owners(self) -> Indices:
        """The document that each text belongs to."""
        return np.arange(len(self)).repeat(self.sizes)

    @property
    def joined(self) -> list[str]:
        """Each document as one string, with a line for each of its texts."""
        return self.texts if self.bounds is None else self._authors_texts

    @cached_property
    def _authors_texts(self) -> list[str]:
        return ["\n".join(self.texts[self.span(author)]) for author in range(len(self))]

    @cached_property
    def _lengths(self) -> Indices:
        return np.fromiter(map(len, self.texts), np.intp, len(self.texts))

    def span(self, document: int) -> slice:
        """Where one document's texts lie among `texts`."""
        if self.bounds is None:
            return slice(document, document + 1)
        return slice(*self.bounds[document : document + 2].tolist())

    def take(self, documents: Indices) -> Self:
        """Some of the documents."""
        chosen = documents.tolist()
        if self.bounds is None:
            geotags = None if self.geotags is None else self.geotags[documents]
            return type(self)([self.texts[document] for document in chosen], geotags=geotags)
        texts = [text for document in chosen for text in self.texts[self.span(document)]]
        profiles = self.profiles and [self.profiles[document] for document in chosen]
        return type(self)(texts, bounds_of(self.sizes[documents]), profiles=profiles)

    def size(self, overhead: int) -> int:
        """The texts' characters, plus `overhead` for each text."""
        return int(self._lengths.sum()) + overhead * len(self.texts)

    def parts(self, size: int, overhead: int) -> Iterator[Self]:
        """At least one run of documents, each of about `size`. No author is split."""
        if self.size(overhead) < size:
            yield self
            return
        bounds = bounds_of(self.sizes)
        starts = bounds_of(self._lengths + overhead)[bounds[:-1]]
        for first, end in runs_of(starts, size):
            yield type(self)(
                self.texts[bounds[first] : bounds[end]],
                bounds[first : end + 1] - bounds[first] if self.by_author else None,
                None if self.geotags is None else self.geotags[first:end],
                self.profiles and self.profiles[first:end],
            )
