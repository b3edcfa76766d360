"""One calibrated probability from several signals.

A signal is a score for each text and region. The fusion is a softmax over a weighted sum of the
signals, and of each signal spread to nearby regions. It is fitted on held-out rows, starting from
"believe the place names", and moves away from that as far as the rows justify.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax

from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Floats, Indices

Signals = Mapping[str, Floats]

PLACES, POPULATION, LABELS = "places", "population", "labels"
# Spreading reaches this many times the usual distance between neighbouring regions.
_REACH = 1.5
_FAINTEST = 0.05
# The pull toward the start, in rows' worth: on each signal's weight, on each region's own
# adjustment of it, and on each region's bias.
_SHARED_PULL, _OWN_PULL, _BIAS_PULL = 25.0, 250.0, 100.0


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

    @classmethod
    def fit(
        cls, signals: Signals, y: Indices, regions: RegionSet, groups: Indices | None = None
    ) -> Self:
        """Fit on held-out rows.

        Given their `groups`, each region also adjusts the weights for itself. Without, the fit is
        quick enough to compare settings.
        """
        design = _design(signals, regions)
        # Each signal has two columns, itself and its spread form, and the last is for the bias.
        names = np.append(np.repeat(list(signals), 2), "")
        believed = np.isin(names, [PLACES, POPULATION])
        # A signal that these rows hardly show must keep its start, not be blown up to unit size.
        sizes = np.sqrt(np.einsum("rfn,rfn->f", design, design) / design[:, 0].size)
        scales = np.maximum(sizes, np.where(believed, 1, _FAINTEST))
        design /= scales[:, None]
        start = scales * (believed & (np.arange(len(names)) % 2 == 0))

        # The moves from the start: one row that all regions share, then one for each region.
        pull = np.full((1, len(names)), _SHARED_PULL)
        if groups is not None:
            # Rows come in groups that are much alike, and tell less than their number says.
            own = np.bincount(groups)[groups].mean() * np.where(names == "", _BIAS_PULL, _OWN_PULL)
            pull = np.vstack([pull, np.tile(own, (len(regions), 1))])
        # Steps in units of the expected curvature, which makes the search converge quickly.
        rows = np.append(len(y), np.full(len(pull) - 1, len(y) / len(regions)))
        unit = 1 / np.sqrt(pull + rows[:, None])
        truth = y, np.arange(len(y))

        def weigh(moves: Doubles) -> Floats:
            own = moves[1:] if len(moves) > 1 else np.zeros((len(regions), 1))
            return np.asarray(start + moves[0] + own, np.float32)

        def likelihood(moves: Doubles) -> tuple[float, Floats]:
            log_p = log_softmax((weigh(moves)[:, None] @ design)[:, 0], axis=0)
            excess = np.exp(log_p.clip(-30))  # Denormal numbers would be slow.
            excess[truth] -= 1
            return -log_p[truth].sum(dtype=np.float64), (design @ excess[:, :, None])[:, :, 0]

        def objective(flat: Doubles) -> tuple[float, Doubles]:
            moves = flat.reshape(pull.shape) * unit
            loss, by_region = likelihood(moves)
            gradient = np.vstack([by_region.sum(axis=0), by_region])[: len(pull)] + pull * moves
            return loss + (pull * moves**2).sum() / 2, (gradient * unit).ravel()

        # A learner's scores can only count for a region. Holding a fold out makes its labels look
        # rarer, and a negative weight would fit that.
        lowest = np.full(pull.shape, -np.inf)
        lowest[0, ~believed & (names != LABELS)] = 0
        found = minimize(
            objective,
            np.zeros(pull.size),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(lowest.ravel()),
            options={"ftol": 1e-6, "maxiter": 100},
        )
        moves = found.x.reshape(pull.shape) * unit
        *weights, bias = (weigh(moves) / scales).T
        paired = dict(zip(signals, np.reshape(weights, (len(signals), 2, -1)), strict=True))
        return cls(regions, paired, bias, likelihood(moves)[0] / len(y))

    def effect(self, signals: Signals) -> Floats:
        """What these signals add to the log probability of each row and region."""
        # In 64 bits, since BLAS rounds differently for each batch size, and an answer must not.
        effect = np.zeros((1, len(self.regions)))
        for name, signal in signals.items():
            if name == PLACES:
                own, spread = _forms(name, signal.astype(np.float64), self.regions)
                effect = effect + own * self.weights[name][0] + spread * self.weights[name][1]
            else:
                effect = effect + signal @ self._maps[name]
        return effect.astype(np.float32)

    @cached_property
    def _maps(self) -> dict[str, Doubles]:
        """Every other signal's effect is linear in it, and so is one matrix."""
        own, spread = _forms(LABELS, np.eye(len(self.regions)), self.regions)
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


def _design(signals: Signals, regions: RegionSet) -> Floats:
    """Regions by columns by rows, so that each region is one contiguous block for BLAS."""
    forms = [form.T for name, signal in signals.items() for form in _forms(name, signal, regions)]
    design = np.ones((len(regions), len(forms) + 1, forms[0].shape[1]), np.float32)
    np.stack(forms, axis=1, out=design[:, :-1])
    return design


def _forms(name: str, signal: NDArray[Any], regions: RegionSet) -> list[NDArray[Any]]:
    """The signal and its spread form, each centred on zero in every row."""
    kernel = _kernel(regions)
    # The place names' signal is a log ratio, and it is the ratio that lends support to a neighbour.
    spread = np.log(np.exp(signal) @ kernel + 1e-12) if name == PLACES else signal @ kernel
    return [form - form.mean(axis=1, keepdims=True) for form in (signal, spread)]


@lru_cache(maxsize=4)
def _kernel(regions: RegionSet) -> Floats:
    km = regions.distances()
    closeness = np.exp(-km / (_REACH * np.median(np.partition(km, 1)[:, 1]) or 1))
    # Values too small to matter would be denormal in 32 bits, and slow.
    return np.where(closeness < 1e-9, 0, closeness / closeness.sum(axis=0)).astype(np.float32)
