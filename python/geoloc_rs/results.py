"""Answers, with what lies behind them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from html import escape
from operator import itemgetter
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.places.entity import Precision
from geoloc_rs.places.links import Links
from geoloc_rs.places.mention import Mention
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Floats, Indices, Mask
from geoloc_rs.support.checks import check_choice

DECISIONS = ("likeliest", "balanced", "nearest")
# In a balanced decision, missing by this many times the mean distance between two residents is
# as bad as the miss itself: about 3,000 km in Japan.
_MISS_WORTH = 6.5
_COLUMNS = ("region", "probability", "municipality", "municipality_code", "lat", "lon", "precision")
_PRECISIONS = np.array([precision.name.lower() for precision in Precision], object)


@dataclass(frozen=True)
class Reason:
    """A "mention", "word" or run of "characters", and the log odds that it gave the answer."""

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
        gains: NDArray[Any] = probabilities
        if decision != "likeliest":
            misses = probabilities @ _misses(self.regions)
            gains = -misses if decision == "nearest" else probabilities - misses / _MISS_WORTH
        self.guesses = gains.argmax(axis=1)[self._documents]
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
        columns = dict(zip(_COLUMNS, self._table.tolist(), strict=True))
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
        document, (links, probabilities, has_evidence, explain) = (
            self._documents[row],
            self._reading,
        )
        pairs = zip(self.regions.names, probabilities[document].tolist(), strict=True)
        return Location(
            links.texts[document],
            **dict(zip(_COLUMNS, self._table[:, row], strict=True))
            if self.answered[row]
            else dict.fromkeys(_COLUMNS),
            mentions=links.mentions(document),
            reasons=explain(links, document, self.guesses[row])
            if explain and self.answered[row]
            else [],
            ranking=sorted(pairs, key=itemgetter(1), reverse=True)
            if has_evidence[document]
            else [],
        )

    def __repr__(self) -> str:
        return f"Locations({len(self):,} rows, {self.answered.sum():,} answered)"

    def _repr_html_(self) -> str:
        return "".join(location._repr_html_() for location in self[:10]) + f"<p>{self!r}</p>"

    @cached_property
    def _table(self) -> NDArray[np.object_]:
        """A row for each of `_COLUMNS`."""
        links, gazetteer, rows = self._links, self._links.gazetteer, self._documents
        # What the mentions settle holds only if the answer is the region that they point to.
        agrees = self.answered & (links.posterior.argmax(axis=1)[rows] == self.guesses)
        codes = np.where(agrees, links.columns["municipalities"][rows], 0).tolist()
        offices = np.array([gazetteer.municipalities.get(code, -1) for code in codes], np.intp)
        anchors = np.where(agrees, links.columns["anchors"][rows], -1)
        anchors = np.where(anchors >= 0, anchors, offices)
        exact = anchors >= 0
        lat, lon = self.regions.lat[self.guesses], self.regions.lon[self.guesses]
        precisions = np.zeros(len(rows), np.uint8)
        for column, source in (
            (lat, gazetteer.lat),
            (lon, gazetteer.lon),
            (precisions, gazetteer.precisions),
        ):
            column[exact] = source[anchors[exact]]
        table = np.empty((len(_COLUMNS), len(rows)), object)
        table[0] = [self.regions.names[guess] for guess in self.guesses.tolist()]
        table[1] = self.confidence.round(4)
        table[2] = [gazetteer.names[office] if office >= 0 else None for office in offices.tolist()]
        table[3] = [f"{code:05}" if code else None for code in codes]
        table[4:6] = np.round([lat, lon], 5)
        table[6] = _PRECISIONS[precisions]
        table[:, ~self.answered] = None
        return table


@lru_cache(maxsize=4)
def _misses(regions: RegionSet) -> Doubles:
    """The distances between regions, in units of the mean distance between two residents."""
    km, people = regions.distances(), regions.weights / regions.weights.sum()
    return np.asarray(km / (people @ km @ people or 1))


def check_decision(decision: str, threshold: float) -> None:
    """Refuse a rule of decision that does not exist."""
    check_choice("decision", decision, DECISIONS)
    if not 0 <= threshold <= 1:
        raise ValueError(f"threshold must be a probability from 0 to 1, not {threshold!r}")
