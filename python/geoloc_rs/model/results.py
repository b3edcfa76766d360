"""Answers, with what lies behind them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from operator import itemgetter
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.model.decision import check_decision, decide
from geoloc_rs.places.directory import Place
from geoloc_rs.places.links import Links
from geoloc_rs.places.mention import Mention
from geoloc_rs.support.arrays import Floats, Indices, Mask

_COLUMNS = ("region", "probability", *Place._fields)
_NO_ANSWER: tuple[Any, ...] = (None,) * len(_COLUMNS)


@dataclass(frozen=True)
class Reason:
    """A "mention", "word" or run of "characters", and the log odds that it gave the answer.

    For the kind "transformer", `text` is the region that the transformer would choose alone.
    """

    text: str
    kind: str
    weight: float


@dataclass(frozen=True)
class Location:
    """Where one text points.

    Attributes:
        text: The text.
        region: The answer; None without evidence, or below the threshold.
        probability: The chance that `region` is right; None without one.
        municipality: The city, town or village, where the mentions settle one.
        municipality_code: Its five-digit JIS code.
        lat: Latitude of the most exact place that the mentions settle, else of the region's office.
        lon: Its longitude.
        precision: What the coordinates stand for: "point", "neighborhood", "ward", "municipality"
            or "region".
        mentions: The place names in the text.
        reasons: What moved a trained model most, strongest first.
        ranking: Every region with its probability, likeliest first; empty without evidence.
    """

    text: str
    region: str | None
    probability: float | None
    municipality: str | None
    municipality_code: str | None
    ward: str | None
    town: str | None
    lat: float | None
    lon: float | None
    precision: str | None
    mentions: list[Mention]
    reasons: list[Reason]
    ranking: list[tuple[str, float]] = field(repr=False)

    def _repr_html_(self) -> str:
        parts, done = [], 0
        for mention in self.mentions:
            start = max(mention.start, done)
            marked = escape(self.text[start : mention.end])
            parts += [
                escape(self.text[done:start]),
                f'<mark title="{escape(mention.entity)}">{marked}</mark>',
            ]
            done = mention.end
        place = escape(f"{self.region} {self.municipality or ''}")
        answer = f"<b>{place}</b> {self.probability:.0%}" if self.region else "<i>no answer</i>"
        # The class keeps a notebook from reading dollar signs as mathematics.
        return (
            f'<p class="tex2jax_ignore">{"".join(parts)}{escape(self.text[done:])} → {answer}</p>'
        )


class Reading(NamedTuple):
    """What a model makes of some texts, before it decides."""

    links: Links
    probabilities: Floats
    has_evidence: Mask
    explain: Callable[[Links, int, int], list[Reason]] | None = None

    @classmethod
    def of_places(cls, links: Links) -> "Reading":
        """The reading of the place names alone."""
        probabilities = np.where(
            links.answered[:, None], links.posterior, links.prior.astype(np.float32)
        )
        return cls(links, probabilities, links.answered)


class Locations(Sequence[Location]):
    """The answers for a batch: a sequence of `Location`, and the same in columns.

    Attributes:
        guesses: The position of each row's best region, even if it is only the prior's.
        confidence: The probability of that region.
        answered: Which rows have evidence and reach the threshold.
    """

    def __init__(
        self,
        reading: Reading,
        decision: str = "likeliest",
        threshold: float = 0.0,
        documents: Indices | None = None,
    ) -> None:
        """Decide. With `documents`, each row gets the answer of the document that it names."""
        check_decision(decision, threshold)
        self._reading, self._links, probabilities = reading, reading.links, reading.probabilities
        self.regions = reading.links.regions
        self._documents = np.arange(len(probabilities)) if documents is None else documents
        self.guesses = decide(probabilities, self.regions, decision)[self._documents]
        self.confidence = probabilities[self._documents, self.guesses].astype(np.float64)
        self.answered = reading.has_evidence[self._documents] & (self.confidence >= threshold)

    @property
    def probabilities(self) -> Floats:
        """Each row's probability for each of `regions`."""
        return self._reading.probabilities[self._documents]

    @property
    def labels(self) -> NDArray[np.str_]:
        """The names of `guesses`."""
        return np.asarray(np.array(self.regions.names)[self.guesses])

    def columns(self) -> dict[str, list[Any]]:
        """The answers as columns for a data frame, with the mentions joined by `|`."""
        surfaces = np.array(["|".join(found) or None for found in self._links.surfaces()], object)
        answers = [*zip(*map(self._answer, range(len(self))), strict=True)] or [()] * len(_COLUMNS)
        columns = dict(zip(_COLUMNS, map(list, answers), strict=True))
        return columns | {"mentions": surfaces[self._documents].tolist()}

    def spans(self, row: int) -> list[tuple[int, int]]:
        """Where one row's mentions lie in its text, or in its author's joined texts."""
        return [(m.start, m.end) for m in self._links.mentions(self._documents[row])]

    def __iter__(self) -> Iterator[Location]:
        # The inherited one would take any IndexError for the end, and drop the rest in silence.
        return map(self.__getitem__, range(len(self)))

    def __len__(self) -> int:
        return len(self._documents)

    @overload
    def __getitem__(self, row: int) -> Location: ...
    @overload
    def __getitem__(self, row: slice) -> list[Location]: ...
    def __getitem__(self, row: int | slice) -> Location | list[Location]:
        if isinstance(row, slice):
            return [self[each] for each in range(len(self))[row]]
        links, probabilities, has_evidence, explain = self._reading
        document, region, _, answered = self._rows[row]
        reasons = explain(links, document, region) if explain and answered else []
        shares = probabilities[document].tolist() if has_evidence[document] else []
        ranking = sorted(
            zip(self.regions.names, shares, strict=False), key=itemgetter(1), reverse=True
        )
        answer = dict(zip(_COLUMNS, self._answer(row), strict=True))
        mentions = links.mentions(document)
        return Location(
            links.texts[document], **answer, mentions=mentions, reasons=reasons, ranking=ranking
        )

    def __repr__(self) -> str:
        return f"Locations({len(self):,} rows, {self.answered.sum():,} answered)"

    def _repr_html_(self) -> str:
        return "".join(location._repr_html_() for location in self[:10]) + f"<p>{self!r}</p>"

    def _answer(self, row: int) -> tuple[Any, ...]:
        """One row's value for each of `_COLUMNS`."""
        document, region, probability, answered = self._rows[row]
        if not answered:
            return _NO_ANSWER
        return self.regions.names[region], probability, *self._links.place(document, region)

    @cached_property
    def _rows(self) -> list[tuple[int, int, float, bool]]:
        columns = self._documents, self.guesses, self.confidence.round(4), self.answered
        return list(zip(*(column.tolist() for column in columns), strict=True))
