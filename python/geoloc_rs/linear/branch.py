"""What a `Locator` learns from one kind of term."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from geoloc_rs import _core
from geoloc_rs.linear.rows import Matrix, as_rows, checked
from geoloc_rs.linear.weights import Stream, Weights, aligned_zeros
from geoloc_rs.regions import RegionSet, costs
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles, Floats, Indices
from geoloc_rs.text.vectorizer import Vectorizer

COSTS: dict[str, Callable[[RegionSet], Doubles]] = {
    "distance": lambda regions: costs.distance(regions).matrix,
    "adjacency": lambda regions: costs.adjacency(regions).matrix,
    "uniform": lambda regions: 1 - np.eye(len(regions)),
}
_EPOCHS = 10
_FEWEST_STEPS = 20_000
# Naive Bayes gives every region this share of all the text, as if it had written it too.
_SMOOTHING = 0.4


@dataclass(frozen=True, eq=False)
class Branch:
    """A vectoriser with two linear models over its terms, whose mistakes differ.

    Attributes:
        vectorizer: Makes the rows.
        cost: DSMPA's cost, a key of `COSTS`.
        C: DSMPA's longest step.
        weights: DSMPA's averaged weights, in the core's layout.
        totals: For naive Bayes, each term's summed values in each region.
    """

    vectorizer: Vectorizer
    cost: str
    C: float
    weights: Floats
    totals: Matrix

    @classmethod
    def train(
        cls,
        vectorizer: Vectorizer,
        X: Matrix,
        y: Indices,
        regions: RegionSet,
        cost: str,
        C: float,
        seed: int,
    ) -> Self:
        """Learn from the rows that `vectorizer` made."""
        weights = Weights.zeros(X.shape[1], len(regions))
        _train(weights, X, y, COSTS[cost](regions), C, seed, steps_for(len(y)))
        return cls(vectorizer, cost, C, weights.mean(), totals_of(X, y, len(regions)))

    def updated(self, texts: list[str], y: Indices, regions: RegionSet, seed: int) -> Self:
        """A branch that has also learned from these texts, and their new terms."""
        vectorizer = copy(self.vectorizer).grow(texts)
        X = vectorizer.transform(texts)
        old_totals = self.totals.copy()
        old_totals.resize(X.shape[1], len(regions))
        new_totals = totals_of(X, y, len(regions))

        # Only the batch's own terms can change, so train on those columns alone.
        terms = np.unique(X.indices)
        merged = aligned_zeros((X.shape[1], self.weights.shape[1]))
        merged[: len(self.weights)] = self.weights
        weights = Weights.zeros(len(terms), len(regions))
        weights.last[:] = merged[terms]
        _train(weights, X[:, terms], y, COSTS[self.cost](regions), self.C, seed, _EPOCHS * len(y))
        # Each term moves by the batch's share of all that is known of it, so that a batch from
        # one region teaches its own words without claiming the common ones.
        old, new = old_totals[terms].sum(axis=1), new_totals[terms].sum(axis=1)
        merged[terms] += (new / (old + new))[:, None] * (weights.mean() - merged[terms])
        return replace(self, vectorizer=vectorizer, weights=merged, totals=old_totals + new_totals)

    def signals(self, X: Matrix, threads: int = 1) -> dict[str, Floats]:
        """Both models' scores for each row and region. They are linear in `X`."""
        name = self.vectorizer.analyzer
        rows, models = as_rows(X), {name: self.weights, f"{name}_bayes": self._bayes}
        return {
            key: _core.score(rows, w, self.totals.shape[1], threads) for key, w in models.items()
        }

    @cached_property
    def terms(self) -> NDArray[np.object_]:
        """The term of each column."""
        return self.vectorizer.get_feature_names_out()

    @cached_property
    def _bayes(self) -> Floats:
        return bayes_weights(self.totals)

    def to_state(self) -> dict[str, Any]:
        """What a model file stores. Most weights are zero, and only the others are kept."""
        used = self.weights != 0
        return {
            "vectorizer": self.vectorizer.to_state(),
            "cost": self.cost,
            "C": self.C,
            "used": np.packbits(used),
            "weights": self.weights[used],
            "totals": [self.totals.data, self.totals.indices, self.totals.indptr],
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], regions: int) -> Self:
        """The inverse of `to_state`."""
        vectorizer = Vectorizer.from_state(state["vectorizer"])
        shape = len(vectorizer.frequencies_), _core.stride(regions)
        used = np.unpackbits(state["used"]).view(bool)[: shape[0] * shape[1]].reshape(shape)
        weights = aligned_zeros(shape)
        weights[used] = state["weights"]
        totals = sparse.csr_array(tuple(state["totals"]), (shape[0], regions), copy=True)
        positive = (totals.data > 0) & np.isfinite(totals.data)
        if not (np.isfinite(state["weights"]).all() and positive.all()):
            raise ValueError("the weights are not all usable numbers")
        return cls(vectorizer, state["cost"], state["C"], weights, checked(totals))

    def __getstate__(self) -> dict[str, object]:
        return {
            name: value for name, value in vars(self).items() if name not in ("terms", "_bayes")
        }


def steps_for(rows: int) -> int:
    """The steps that DSMPA takes on so many rows."""
    return max(_EPOCHS * rows, _FEWEST_STEPS)


def stream_of(y: Indices, seed: int) -> Stream:
    """The order of examples. Uniform draws keep what the labels' frequencies have to teach."""
    return Stream(y.astype(np.uint16), "uniform", seed)


def totals_of(X: Matrix, y: Indices, regions: int) -> Matrix:
    """Each term's summed values in each region."""
    members = sparse.csr_array(
        (np.ones(len(y), np.float32), (y, np.arange(len(y)))), (regions, len(y))
    )
    return sparse.csr_array((members @ X).T)


def bayes_weights(totals: Matrix) -> Floats:
    """How much likelier each term is in each region than in all regions together, as logs."""
    entries, sizes = totals.tocoo(), totals.sum(axis=0)
    weights = aligned_zeros((totals.shape[0], _core.stride(len(sizes))))
    weights[:, : len(sizes)] = -np.log1p(sizes / (_SMOOTHING * sizes.sum() or 1))
    weights[entries.coords] += np.log1p(
        entries.data / (_SMOOTHING * totals.sum(axis=1)[entries.row])
    )
    return weights


def _train(
    weights: Weights,
    X: Matrix,
    y: Indices,
    cost: Doubles,
    C: float,
    seed: int,
    steps: int,
) -> None:
    with progress.task("Training", steps) as advance:
        weights.train(as_rows(X, canonical=True), stream_of(y, seed), cost, C, steps, advance)
