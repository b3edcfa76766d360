"""The words or characters of a text, weighed by two linear models whose mistakes differ."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from geoloc_rs import _core
from geoloc_rs.evidence.nearby import nearby
from geoloc_rs.evidence.source import Batch, Evidence, Reason, Signals, Weigh
from geoloc_rs.linear.rows import Rows
from geoloc_rs.linear.weights import aligned_zeros
from geoloc_rs.places.linker import Linker
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Floats
from geoloc_rs.support.resources import threads
from geoloc_rs.text.vocabulary import Vocabulary

_MOST_REASONS = 8


@dataclass(frozen=True, eq=False)
class Terms:
    """Its signals are the scores of DSMPA and of naive Bayes, each with its nearby form.

    Attributes:
        regions: The regions that it scores.
        vocabulary: Turns texts into rows of terms.
        cost: The name of DSMPA's cost.
        C: DSMPA's longest step.
        weights: DSMPA's averaged weights, in the core's layout.
        totals: For naive Bayes, each term's summed values in each region.
    """

    regions: RegionSet
    vocabulary: Vocabulary
    cost: str
    C: float
    weights: Floats
    totals: Rows

    @property
    def name(self) -> str:
        """The kind of term: "char", "word" or "space"."""
        return self.vocabulary.recipe.analyzer

    def read(self, batch: Batch) -> Evidence:
        """Score each region for each document."""
        rows = self.vocabulary.rows(batch.documents.joined, batch.n_jobs)
        return Evidence(self.signals(rows, batch.n_jobs), rows.bounds[1:] > rows.bounds[:-1])

    def signals(self, rows: Rows, n_jobs: int | None = None) -> Signals:
        """The signals of rows of terms. They are linear in the rows."""
        dsmpa, bayes = (
            _core.score(rows, weights, len(self.regions), threads(n_jobs))
            for weights in (self.weights, self._bayes_weights)
        )
        return term_signals(dsmpa, bayes, self.regions, n_jobs)

    def reasons(self, batch: Batch, region: int, weigh: Weigh) -> Iterator[Reason]:
        """The terms that did most for or against `region`."""
        row = self.vocabulary.rows(batch.documents.joined, None)
        weights = weigh(self.signals(row.apart()))
        kind = "characters" if self.name == "char" else "word"
        for entry in np.argsort(-np.abs(weights))[:_MOST_REASONS]:
            yield Reason(self.vocabulary.terms[row.columns[entry]], kind, float(weights[entry]))

    def to_state(self) -> dict[str, Any]:
        """What a model file stores. Only the weights that are not zero are kept."""
        used, (bounds, regions, totals, _) = self.weights != 0, self.totals
        return {
            "vectorizer": self.vocabulary.to_state(),
            "cost": self.cost,
            "C": self.C,
            "used": np.packbits(used),
            "weights": self.weights[used],
            "totals": [totals, regions.astype(np.int16), bounds.astype(np.int32)],
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], linker: Linker) -> Self:
        """The inverse of `to_state`."""
        vocabulary, regions = Vocabulary.from_state(state["vectorizer"]), linker.regions
        shape = len(vocabulary), _core.stride(len(regions))
        used = np.unpackbits(state["used"]).view(bool)[: shape[0] * shape[1]].reshape(shape)
        weights = aligned_zeros(shape)
        weights[used] = state["weights"]
        values, columns, bounds = state["totals"]
        if not (np.isfinite(state["weights"]).all() and (values > 0).all()):
            raise ValueError("the weights are not all usable numbers")
        totals = Rows(bounds.astype(np.uintp), columns.astype(np.uint32), values, len(regions))
        return cls(regions, vocabulary, state["cost"], state["C"], weights, totals)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _bayes_weights(self) -> Floats:
        """How much likelier each term is in each region than in all regions together, as logs."""
        weights = aligned_zeros((self.totals.height, _core.stride(self.totals.width)))
        _core.bayes(self.totals, weights)
        return weights


def term_signals(dsmpa: Floats, bayes: Floats, regions: RegionSet, n_jobs: int | None) -> Signals:
    """The signals of a `Terms` source whose two models gave these scores."""
    return [dsmpa, nearby(dsmpa, regions, n_jobs), bayes, nearby(bayes, regions, n_jobs)]
