"""One calibrated probability from several sources. `rust/core/src/fusion.rs` has the formula."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from geoloc_rs import _core
from geoloc_rs.evidence.source import Signals
from geoloc_rs.support.arrays import Floats

# Each source's signals, by its name.
SignalsBySource = Mapping[str, Signals]


@dataclass(frozen=True, eq=False)
class Fusion:
    """A softmax over a weighted sum of signals.

    Attributes:
        weights: For each source that counts, a row for each signal with its weight in each region.
            Signals beyond those rows have no weight.
        bias: Each region's score when every signal is zero.
    """

    weights: dict[str, Floats]
    bias: Floats

    @classmethod
    def uniform(cls, weights: Mapping[str, float], regions: int) -> Self:
        """A fusion with one weight for each source's first signal, the same in every region."""
        rows = {name: np.full((1, regions), weight, np.float32) for name, weight in weights.items()}
        return cls(rows, np.zeros(regions, np.float32))

    def probabilities(self, signals: SignalsBySource, documents: int, threads: int = 1) -> Floats:
        """The probability of each document and region."""
        weighed = [x for name, rows in self.weights.items() for x in signals[name][: len(rows)]]
        return _core.fused_probabilities((weighed, self._stacked, self.bias, documents), threads)

    def effect(self, source: str, signals: Signals) -> Floats:
        """What one source's signals add to the score of each of their rows and each region."""
        weights, no_bias = self.weights[source], np.zeros_like(self.bias)
        return _core.fused_scores((signals[: len(weights)], weights, no_bias, len(signals[0])))

    def to_state(self) -> dict[str, Any]:
        """What a model file stores."""
        return {"weights": self.weights, "bias": self.bias}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `to_state`."""
        weights = {name: rows.astype(np.float32) for name, rows in state["weights"].items()}
        bias = state["bias"].astype(np.float32)
        if not all(np.isfinite(array).all() for array in [bias, *weights.values()]):
            raise ValueError("the fusion's weights are not all numbers")
        return cls(weights, bias)

    @cached_property
    def _stacked(self) -> Floats:
        return np.concatenate(list(self.weights.values()))
