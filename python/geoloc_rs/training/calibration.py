"""Fitting the fusion to held-out rows, by maximum likelihood.

The fit starts from "believe the place names", and moves away from that as far as the rows justify.
"""

from dataclasses import replace

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax

from geoloc_rs.model.fusion import Fusion, forms
from geoloc_rs.model.signals import LABELS, PLACES, POPULATION, Signals
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Floats, Indices

_FAINTEST = 0.05
# The pull toward the start, in rows' worth: on each signal's weight, on each region's own
# adjustment of it, and on each region's bias.
_SHARED_PULL, _OWN_PULL, _BIAS_PULL = 25.0, 250.0, 100.0
_NEWCOMER_PULL = 100.0


def fit_fusion(
    signals: Signals, y: Indices, regions: RegionSet, groups: Indices | None = None
) -> Fusion:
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
    return Fusion(regions, paired, bias, likelihood(moves)[0] / len(y))


def _design(signals: Signals, regions: RegionSet) -> Floats:
    """Regions by columns by rows, so that each region is one contiguous block for BLAS."""
    columns = [
        form.T
        for name, signal in signals.items()
        for form in forms(signal, regions, log_ratio=name == PLACES)
    ]
    design = np.ones((len(regions), len(columns) + 1, columns[0].shape[1]), np.float32)
    np.stack(columns, axis=1, out=design[:, :-1])
    return design


def admit(fusion: Fusion, signals: Signals, name: str, signal: Floats, y: Indices) -> Fusion:
    """The fusion with one more signal, for which only these few held-out rows are known.

    The newcomer repeats much of what the others say, so they are turned down together to make room.
    """
    parts = np.stack([fusion.effect(signals) + fusion.bias, signal], axis=-1).astype(np.float64)
    truth, start = (np.arange(len(y)), y), np.array([1.0, 0.0])

    def objective(shares: Doubles) -> float:
        likelihood = log_softmax(parts @ shares, axis=1)[truth].sum()
        return float(_NEWCOMER_PULL * np.sum((shares - start) ** 2) / 2 - likelihood)

    old, new = minimize(objective, start, bounds=Bounds(0)).x.astype(np.float32)
    weights = {other: old * weights for other, weights in fusion.weights.items()}
    weights[name] = np.stack([np.full_like(fusion.bias, new), np.zeros_like(fusion.bias)])
    return replace(fusion, weights=weights, bias=old * fusion.bias)
