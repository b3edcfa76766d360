"""What a `Locator` knows of one kind of term."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from geoloc_rs import _core
from geoloc_rs.linear.rows import Rows
from geoloc_rs.linear.weights import aligned_zeros
from geoloc_rs.support.arrays import Floats
from geoloc_rs.text.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Branch:
    """A vocabulary with two linear models over its terms, whose mistakes differ.

    Attributes:
        vocabulary: Makes the rows.
        cost: The name of DSMPA's cost.
        C: DSMPA's longest step.
        weights: DSMPA's averaged weights, in the core's layout.
        totals: For naive Bayes, each term's summed values in each region.
    """

    vocabulary: Vocabulary
    cost: str
    C: float
    weights: Floats
    totals: Rows

    @property
    def analyzer(self) -> str:
        """The kind of term, which also names the branch's signals."""
        return self.vocabulary.recipe.analyzer

    def signals(self, rows: Rows, threads: int = 1) -> dict[str, Floats]:
        """Both models' scores for each row and region. They are linear in the rows."""
        models = zip(signal_names(self.analyzer), (self.weights, self._bayes), strict=True)
        return {name: _core.score(rows, w, self.totals.width, threads) for name, w in models}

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
    def from_state(cls, state: Mapping[str, Any], regions: int) -> Self:
        """The inverse of `to_state`."""
        vocabulary = Vocabulary.from_state(state["vectorizer"])
        shape = len(vocabulary), _core.stride(regions)
        used = np.unpackbits(state["used"]).view(bool)[: shape[0] * shape[1]].reshape(shape)
        weights = aligned_zeros(shape)
        weights[used] = state["weights"]
        values, columns, bounds = state["totals"]
        if not (np.isfinite(state["weights"]).all() and (values > 0).all()):
            raise ValueError("the weights are not all usable numbers")
        totals = Rows(bounds.astype(np.uintp), columns.astype(np.uint32), values, regions)
        return cls(vocabulary, state["cost"], state["C"], weights, totals)

    def __getstate__(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _bayes(self) -> Floats:
        return bayes_weights(self.totals)


def signal_names(analyzer: str) -> tuple[str, str]:
    """The names of DSMPA's signal and of naive Bayes's."""
    return analyzer, f"{analyzer}_bayes"


def bayes_weights(totals: Rows) -> Floats:
    """How much likelier each term is in each region than in all regions together, as logs."""
    weights = aligned_zeros((totals.height, _core.stride(totals.width)))
    _core.bayes(totals, weights)
    return weights
