"""One calibrated probability from several signals.

The fusion is a softmax over a weighted sum of the signals, and of each signal spread to nearby
regions.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.model.signals import PLACES, Signals
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Floats

# Spreading reaches this many times the usual distance between neighbouring regions.
_REACH = 1.5


@dataclass(frozen=True, eq=False)
class Fusion:
    """The fitted weights.

    Attributes:
        regions: The regions that the signals score.
        weights: For each signal, each region's weight on it and on its spread form.
        bias: Each region's score when all signals are silent.
        loss: The mean negative log likelihood of the rows that it was fitted on.
    """

    regions: RegionSet
    weights: dict[str, Floats]
    bias: Floats
    loss: float

    def effect(self, signals: Signals) -> Floats:
        """What these signals add to the log probability of each row and region."""
        # In 64 bits, since BLAS rounds differently for each batch size, and an answer must not.
        effect = np.zeros((1, len(self.regions)))
        for name, signal in signals.items():
            if name == PLACES:
                own, spread = forms(signal.astype(np.float64), self.regions, log_ratio=True)
                effect = effect + own * self.weights[name][0] + spread * self.weights[name][1]
            else:
                effect = effect + signal @ self._maps[name]
        return effect.astype(np.float32)

    @cached_property
    def _maps(self) -> dict[str, Doubles]:
        """Every other signal's effect is linear in it, and so is one matrix."""
        own, spread = forms(np.eye(len(self.regions)), self.regions, log_ratio=False)
        return {name: own * w[0] + spread * w[1] for name, w in self.weights.items()}

    def probabilities(self, signals: Signals) -> Floats:
        """The probability of each row and region."""
        scores = self.effect(signals) + self.bias
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def __post_init__(self) -> None:
        if not all(np.isfinite(array).all() for array in [self.bias, *self.weights.values()]):
            raise ValueError("the fusion's weights are not all numbers")

    def to_state(self) -> dict[str, Any]:
        """What a model file stores, besides the regions."""
        return {"weights": self.weights, "bias": self.bias, "loss": self.loss}


def forms(signal: NDArray[Any], regions: RegionSet, *, log_ratio: bool) -> list[NDArray[Any]]:
    """The signal and its spread form, each centred on zero in every row."""
    kernel = _kernel(regions)
    # The place names' signal is a log ratio, and it is the ratio that lends support to a neighbour.
    spread = np.log(np.exp(signal) @ kernel + 1e-12) if log_ratio else signal @ kernel
    return [form - form.mean(axis=1, keepdims=True) for form in (signal, spread)]


@lru_cache(maxsize=4)
def _kernel(regions: RegionSet) -> Floats:
    km = regions.distances()
    closeness = np.exp(-km / (_REACH * np.median(np.partition(km, 1)[:, 1]) or 1))
    # Values too small to matter would be denormal in 32 bits, and slow.
    return np.where(closeness < 1e-9, 0, closeness / closeness.sum(axis=0)).astype(np.float32)
