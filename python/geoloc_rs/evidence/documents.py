"""What gets one answer: a text, or all the texts of one author."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from geoloc_rs.support.arrays import Indices, bounds_of, runs_of
from geoloc_rs.support.checks import check_length
from geoloc_rs.support.columns import Column, Texts, as_texts, number


@dataclass(eq=False)
class Documents:
    """Texts, each alone or grouped by author.

    Attributes:
        texts: The single texts. Those of one author are consecutive.
        bounds: Where each author's texts start, and where the last one's end. None if each text
            is a document of its own.
    """

    texts: list[str]
    bounds: Indices | None = None

    @classmethod
    def of(cls, texts: Texts, by: Column | None = None) -> tuple[Self, Indices]:
        """The documents of a user's rows, and the document that each row went into."""
        texts = as_texts(texts)
        if by is None:
            return cls(texts), np.arange(len(texts))
        authors = number(by, "authors")
        check_length(authors, "authors", len(texts))
        ordered = [texts[row] for row in np.argsort(authors, kind="stable").tolist()]
        return cls(ordered, bounds_of(np.bincount(authors))), authors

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

    def span(self, document: int) -> slice:
        """Where one document's texts lie among `texts`."""
        if self.bounds is None:
            return slice(document, document + 1)
        return slice(*self.bounds[document : document + 2].tolist())

    def take(self, documents: Indices) -> Self:
        """Some of the documents."""
        if self.bounds is None:
            return type(self)([self.texts[document] for document in documents.tolist()])
        texts = [text for document in documents for text in self.texts[self.span(document)]]
        return type(self)(texts, bounds_of(self.sizes[documents]))

    def parts(self, size: int, overhead: int) -> Iterator[Self]:
        """At least one run of documents, each of about `size`.

        A text's size is its length plus `overhead`. No author is split.
        """
        if sum(map(len, self.texts)) + overhead * len(self.texts) < size:
            yield self
            return
        bounds = bounds_of(self.sizes)
        text_sizes = np.fromiter(map(len, self.texts), np.intp, len(self.texts)) + overhead
        starts = bounds_of(text_sizes)[bounds[:-1]]
        for first, end in runs_of(starts, size):
            own_bounds = bounds[first : end + 1] - bounds[first] if self.by_author else None
            yield type(self)(self.texts[bounds[first] : bounds[end]], own_bounds)
