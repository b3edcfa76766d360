"""One run of DSMPA from zero weights, in the primal or the dual form.

Both forms apply one rule, so they take the same steps unless rounding settles a near tie.
"""

from collections.abc import Callable

import numpy as np

from geoloc_rs import _core
from geoloc_rs.linear.rows import Rows
from geoloc_rs.linear.scorer import to_sparse
from geoloc_rs.linear.weights import Rule, Stream, Weights, aligned_zeros
from geoloc_rs.support.arrays import Doubles, Floats, Indices

# Hears how many more steps are done. An exception from it, or Ctrl-C, ends the run.
Report = Callable[[int], None]


class PrimalFit:
    """Keeps the weights: a step costs the row's entries times the classes."""

    def __init__(self, rows: Rows, stream: Stream, costs: Doubles, C: float, threads: int) -> None:
        self._rows, self._stream, self._threads = rows, stream, threads
        self._weights = Weights.zeros(rows.width, len(costs))
        self._costs, self._C = costs, C

    def advance(self, steps: int, report: Report) -> float:
        """Take more steps, and return the least `C` that would not have shortened any of them."""
        stream = self._stream._replace(position=self._weights.steps)
        return self._weights.train(
            self._rows, stream, self._costs, self._C, steps, report, self._threads
        )

    def weights(self) -> Weights:
        """The state of training so far, which later steps may change."""
        return self._weights

    def mean(self) -> Rows:
        """The averaged weights that are not zero, with a row for each feature."""
        return to_sparse(self._weights.mean(), self._weights.n_classes)

    def scores(self, chosen: Indices) -> Floats:
        """The averaged model's scores for some of the rows, whether it drew them or not."""
        mean, n_classes = self._weights.mean(), self._weights.n_classes
        return _core.score(self._rows, mean, n_classes, 1, chosen.astype(np.uintp))


class DualFit:
    """Keeps every row's scores: a step costs the classes plus twice the rows."""

    def __init__(self, rows: Rows, stream: Stream, costs: Doubles, C: float, gram: Floats) -> None:
        self._rows, self._stream, self._gram = rows, stream, gram
        self._n_classes, self._rule = len(costs), Rule.of(costs, C)
        self._dual = _core.Dual(rows.height, len(costs))
        self._scores = aligned_zeros((len(costs), gram.shape[1]))
        self._steps = 0

    def advance(self, steps: int, report: Report) -> float:
        """See `PrimalFit`."""
        stream = self._stream._replace(position=self._steps)
        self._steps += steps
        return self._dual.train(self._gram, self._scores, stream, self._rule, steps, report)

    def weights(self) -> Weights:
        """See `PrimalFit`."""
        weights = Weights.zeros(self._rows.width, self._n_classes)
        self._dual.expand(self._rows, weights)
        weights.steps = self._steps
        return weights

    def mean(self) -> Rows:
        """See `PrimalFit`."""
        return Rows(*self._dual.mean(self._rows), self._n_classes)

    def scores(self, chosen: Indices) -> Floats:
        """See `PrimalFit`."""
        by_class = aligned_zeros((self._n_classes, len(chosen)))
        self._dual.score(self._gram, chosen.astype(np.uintp), by_class)
        return by_class.T


# A model in training on fixed rows.
Fit = PrimalFit | DualFit
