"""A linear model's weights: sparse as they are kept, and laid out for scoring."""

from typing import Self

import numpy as np

from geoloc_rs import _core
from geoloc_rs.linear.rows import Rows
from geoloc_rs.linear.weights import aligned_zeros, room_for
from geoloc_rs.support.arrays import Floats, Indices

# Up to here a feature's classes are a few cache lines, and nothing beats a dense matrix.
_MOST_DENSE_CLASSES = 64
# `a` and `b` in the formula of rust/core/src/linear/bayes.rs, chosen on the corpora's `valid`.
SMOOTHING = (0.1, 2.0)

# A weight for each class, and how much of it each feature has.
Baseline = tuple[Floats, Floats]


class Scorer:
    """Multiplies rows by weights. With many classes, it takes no time or memory for the zeros.

    Args:
        weights: A row for each feature, with a column for each class.
        baseline: What is added to those weights; by default nothing.
    """

    def __init__(self, weights: Rows, baseline: Baseline | None = None) -> None:
        self._n_classes = weights.width
        self._weights: Floats | _core.Compact
        if weights.width <= _MOST_DENSE_CLASSES:
            self._weights = to_dense(weights, baseline)
        else:
            self._weights = _core.Compact(weights, *(baseline or _no_baseline(weights)))

    @classmethod
    def bayes(cls, totals: Rows, smoothing: tuple[float, float] = SMOOTHING) -> Self:
        """Naive Bayes, from each feature's summed values in each class."""
        gains, baseline, strengths = _core.bayes(totals, *smoothing)
        return cls(totals._replace(values=gains), (baseline, strengths))

    def score(self, rows: Rows, threads: int = 1, *, only: Indices | None = None) -> Floats:
        """A score for each class and each of the rows, or `only` some of them."""
        chosen = None if only is None else only.astype(np.uintp)
        if isinstance(self._weights, _core.Compact):
            return self._weights.score(rows, threads, chosen)
        return _core.score(rows, self._weights, self._n_classes, threads, chosen)


def to_dense(weights: Rows, baseline: Baseline | None = None) -> Floats:
    """Sparse weights in the core's layout: a row for each feature, padded with zeros."""
    room_for(weights.height, weights.width, matrices=1)
    dense = aligned_zeros((weights.height, _core.stride(weights.width)))
    _core.to_dense(weights, *(baseline or _no_baseline(weights)), dense)
    return dense


def to_sparse(dense: Floats, n_classes: int) -> Rows:
    """The weights that are not zero, in a matrix of the core's layout."""
    return Rows(*_core.to_sparse(dense, n_classes), n_classes)


def _no_baseline(weights: Rows) -> Baseline:
    return np.zeros(weights.width, np.float32), np.zeros(weights.height, np.float32)
