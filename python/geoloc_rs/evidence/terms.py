"""The words or characters of a text, weighed by two linear models whose mistakes differ."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.evidence.nearby import nearby
from geoloc_rs.evidence.source import Batch, Evidence, Reason, Signals, Weigh
from geoloc_rs.linear.rows import Rows
from geoloc_rs.linear.scorer import SMOOTHING, Scorer
from geoloc_rs.places.linker import Linker
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Floats
from geoloc_rs.support.pickling import fields_only
from geoloc_rs.support.resources import threads
from geoloc_rs.text.vocabulary import WHOLE, Vocabulary

_MOST_REASONS = 8
_SMOOTHING_BEFORE_FORMAT_3 = (0.4, 0.0)


@dataclass(frozen=True, eq=False)
class Terms:
    """Its signals are the scores of DSMPA and of naive Bayes, each with its nearby form.

    Attributes:
        regions: The regions that it scores.
        vocabulary: Turns texts into rows of terms.
        cost: The name of DSMPA's cost.
        C: DSMPA's longest step.
        weights: DSMPA's averaged weight for each term in each region.
        totals: For naive Bayes, each term's summed values in each region.
        smoothing: How naive Bayes smooths them.
    """

    regions: RegionSet
    vocabulary: Vocabulary
    cost: str
    C: float
    weights: Rows
    totals: Rows
    smoothing: tuple[float, float] = SMOOTHING

    @property
    def name(self) -> str:
        """The kind of term: "char", "word" or "space"."""
        return self.vocabulary.recipe.analyzer

    def read(self, batch: Batch) -> Evidence:
        """Score each region for each document."""
        rows = self.vocabulary.rows(batch.documents.joined, batch.n_jobs, sort=False)
        return Evidence(self.signals(rows, batch.n_jobs), rows.bounds[1:] > rows.bounds[:-1])

    def signals(self, rows: Rows, n_jobs: int | None = None) -> Signals:
        """The signals of rows of terms. They are linear in the rows."""
        dsmpa, bayes = (scorer.score(rows, threads(n_jobs)) for scorer in self._scorers)
        return term_signals(dsmpa, bayes, self.regions, n_jobs)

    def reasons(self, batch: Batch, region: int, weigh: Weigh) -> Iterator[Reason]:
        """The terms that did most for or against `region`."""
        row = self.vocabulary.rows(batch.documents.joined, None)
        weights = weigh(self.signals(row.apart()))
        kind = "characters" if self.name == "char" else "word"
        for entry in np.argsort(-np.abs(weights))[:_MOST_REASONS]:
            term = self.vocabulary.terms[row.columns[entry]]
            yield Reason(term.rstrip(WHOLE), kind, float(weights[entry]))

    def to_state(self) -> dict[str, Any]:
        """What a model file stores."""
        return {
            "vectorizer": self.vocabulary.to_state(),
            "cost": self.cost,
            "C": self.C,
            "weights": _packed(self.weights),
            "totals": _packed(self.totals),
            "smoothing": self.smoothing,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], linker: Linker) -> Self:
        """The inverse of `to_state`."""
        vocabulary, regions = Vocabulary.from_state(state["vectorizer"]), linker.regions
        weights, totals = (_unpacked(state[part], len(regions)) for part in ("weights", "totals"))
        a, b = state.get("smoothing", _SMOOTHING_BEFORE_FORMAT_3)
        are_finite = np.isfinite(weights.values).all() and np.isfinite([a, b]).all()
        if not (are_finite and (totals.values > 0).all() and a > 0 and b >= 0):
            raise ValueError("the weights are not all usable numbers")
        return cls(regions, vocabulary, state["cost"], state["C"], weights, totals, (a, b))

    __getstate__ = fields_only

    @cached_property
    def _scorers(self) -> tuple[Scorer, Scorer]:
        return Scorer(self.weights), Scorer.bayes(self.totals, self.smoothing)


def term_signals(dsmpa: Floats, bayes: Floats, regions: RegionSet, n_jobs: int | None) -> Signals:
    """The signals of a `Terms` source whose two models gave these scores."""
    return [dsmpa, nearby(dsmpa, regions, n_jobs), bayes, nearby(bayes, regions, n_jobs)]


def _packed(rows: Rows) -> list[NDArray[Any]]:
    """A matrix of terms by regions, in the narrowest types that hold it."""
    return [rows.values, rows.columns.astype(np.int16), rows.bounds.astype(np.int32)]


def _unpacked(arrays: list[NDArray[Any]], n_regions: int) -> Rows:
    values, regions, bounds = arrays
    return Rows(bounds.astype(np.uintp), regions.astype(np.uint32), values, n_regions)
