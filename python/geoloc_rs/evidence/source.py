"""What a source of evidence is given, and what it gives back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from geoloc_rs.evidence.documents import Documents
from geoloc_rs.evidence.profiles import Profiles
from geoloc_rs.places.linker import Linker, Links
from geoloc_rs.results.mention import Mention
from geoloc_rs.results.reason import Reason as Reason
from geoloc_rs.support.arrays import Floats, Indices, Mask

# A signal scores each region (columns) for each document (rows), in float32. Only the differences
# within a row count. A signal with a single row says the same of every document.
Signals = list[Floats]
# Gives, for each row of a source's signals, the log odds that it adds to the answer.
Weigh = Callable[[Signals], Floats]
# Reasons, each after the position of its document.
Reasons = Iterable[tuple[int, Reason]]


@dataclass(eq=False)
class Batch:
    """Documents, with what the linker found in each of their texts.

    Attributes:
        documents: The texts, each alone or grouped by author.
        links: A row for each of `documents.texts`.
        n_jobs: The cores to use.
    """

    documents: Documents
    links: Links
    n_jobs: int | None = None

    @classmethod
    def of(cls, documents: Documents, linker: Linker, n_jobs: int | None = None) -> Self:
        """Link the texts, once for all the sources."""
        return cls(documents, linker.link(documents.texts, n_jobs, documents.geotags), n_jobs)

    @cached_property
    def profiles(self) -> Profiles | None:
        """What the authors' profiles say, if they were given."""
        profiles = self.documents.profiles
        return Profiles.read(profiles, self.links.linker) if profiles else None

    def alone(self, document: int) -> "Batch":
        """A batch of one of the documents."""
        if len(self.documents) == 1:
            return self
        return Batch.of(self.documents.take(np.array([document])), self.links.linker)

    def mentions(self, document: int) -> list[Mention]:
        """One document's mentions. Their spans lie in its joined text."""
        if not self.documents.by_author:
            return self.links.mentions(document)
        span, offset, mentions = self.documents.span(document), 0, []
        for text in range(span.start, span.stop):
            own = self.links.mentions(text)
            mentions += [replace(m, start=m.start + offset, end=m.end + offset) for m in own]
            offset += len(self.documents.texts[text]) + 1
        return mentions


class Evidence(NamedTuple):
    """What one source makes of a batch.

    Attributes:
        signals: Always the same number of them, in the same order.
        found: The documents in which the source found something; None if it never does.
        abroad: The probability that each document is set abroad, if the source can tell.
    """

    signals: Signals
    found: Mask | None = None
    abroad: Floats | None = None


class _Reader(Protocol):
    @property
    def name(self) -> str:
        """What the fusion calls it. No two sources of a model share a name."""

    def read(self, batch: Batch) -> Evidence:
        """Score each region for each document."""

    def to_state(self) -> dict[str, Any] | None:
        """What a model file stores; None for a source that ships with the package."""


class Source(_Reader, Protocol):
    """A source of evidence."""

    def reasons(self, batch: Batch, region: int, weigh: Weigh) -> Iterable[Reason]:
        """What spoke for or against `region`, in a batch of one document."""


class BulkSource(_Reader, Protocol):
    """A source that explains a whole batch at once, which is many times faster."""

    def all_reasons(self, batch: Batch, regions: Indices, weigh: Weigh) -> Reasons:
        """What spoke for or against each document's one of `regions`."""


AnySource = Source | BulkSource
