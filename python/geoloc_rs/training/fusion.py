"""Fitting the fusion to held-out rows, which also calibrates it.

The weight of signal `s` in region `r` is

    w[s, r] = start[s] + (shared[s] + own[s, r]) / size[s]

where `start` is the shipped weight, or 0, and `size` is the signal's usual magnitude. The bias
counts as one more signal, of size 1. The fit minimises

    −log likelihood + (shared penalty · Σ shared² + own penalty · Σ own²) / 2

so the weights leave their start only as far as the rows justify. A penalty is measured in rows:
with 25, it takes about 25 rows to move a weight half of the way.
"""

from collections.abc import Collection
from functools import cache

import numpy as np
from scipy.optimize import Bounds, minimize
from scipy.special import log_softmax
from threadpoolctl import ThreadpoolController

from geoloc_rs import _core
from geoloc_rs.model.fusion import Fusion, SignalsBySource
from geoloc_rs.support.arrays import Doubles, Floats, Indices

_SHARED_PENALTY, _OWN_PENALTY, _BIAS_PENALTY = 25.0, 250.0, 100.0
# A learner's start of 0 is no knowledge. Held firmly there, an accurate one would seem unsure.
_LEARNER_PENALTY = 3.0
_ADDED_SOURCE_PENALTY = 100.0
# A signal that these rows hardly show must not be blown up to unit size.
_LEAST_SIZE, _LEAST_SHIPPED_SIZE = 0.05, 1.0
_ROWS_FOR_SIZE = 500
_FIRST_ROOT = 0.3
# The search ends when a step gains less than about this part of one row's loss.
_TOLERANCE = 0.1

_thread_pools = cache(ThreadpoolController)


def fit_fusion(
    signals: SignalsBySource,
    y: Indices,
    shipped: Fusion,
    learners: Collection[str],
    groups: Indices,
    threads: int = 1,
) -> Fusion:
    """Fit the weights of every signal.

    Args:
        signals: Each source's signals for the held-out rows.
        y: The true region of each row.
        shipped: The weights to start from.
        learners: The sources that were trained on the other rows. Their weights cannot be
            negative: holding a fold out makes its labels look rarer, and that is not to be fitted.
        groups: Each row's group.
        threads: They never change the result.
    """
    sources = [name for name, own in signals.items() for _ in own]
    flat, regions = [signal for own in signals.values() for signal in own], len(shipped.bias)
    start = np.append(_starts(signals, shipped), 0)
    least_size = np.where(start > 0, _LEAST_SHIPPED_SIZE, _LEAST_SIZE)
    size = np.maximum([*map(_size, flat), 1], least_size)

    # The unknowns have a row for each signal: `shared` in the first column, then `own`.
    is_learned = np.append(np.isin(sources, list(learners)), False)
    shared_penalty = np.where(is_learned, _LEARNER_PENALTY, _SHARED_PENALTY)
    # Rows of one group are much alike, and so tell less than their number says.
    group_size = np.bincount(groups)[groups].mean()
    own_penalty = group_size * np.append([_OWN_PENALTY] * len(flat), _BIAS_PENALTY)
    penalty = np.column_stack([shared_penalty, np.tile(own_penalty[:, None], regions)])
    rows_behind = np.append(len(y), [len(y) / regions] * regions)
    # The search converges quickly if its steps are in units of the expected curvature.
    unit = 1 / np.sqrt(penalty + rows_behind)
    likelihood = _core.Likelihood(flat, y.astype(np.uint16), regions)

    def weights_of(moves: Doubles) -> Floats:
        shared, own = moves[:, :1], moves[:, 1:]
        return np.asarray(start[:, None] + (shared + own) / size[:, None], np.float32)

    # A learner's shared move is the square of its unknown. Bounds would slow the search by half.
    is_squared = np.zeros(unit.shape, bool)
    is_squared[is_learned, 0] = True

    def moves_of(steps: Doubles) -> tuple[Doubles, Doubles]:
        """The moves, and how fast each changes with its step."""
        plain = steps.reshape(unit.shape) * unit
        root = np.where(is_squared, plain + _FIRST_ROOT, 0.5)
        return np.where(is_squared, root**2, plain), 2 * root * unit

    def objective(steps: Doubles) -> tuple[float, Doubles]:
        moves, slopes = moves_of(steps)
        loss, by_weight = likelihood.loss(weights_of(moves), threads)
        by_own = by_weight / size[:, None]
        by_move = np.column_stack([by_own.sum(axis=1), by_own])
        return loss + (penalty * moves**2).sum() / 2, ((by_move + penalty * moves) * slopes).ravel()

    # BLAS threads would only spin on problems this small, and could change the order of sums.
    with _thread_pools().limit(limits=1, user_api="blas"):
        best = minimize(
            objective,
            np.zeros(unit.size),
            jac=True,
            method="L-BFGS-B",
            options={"ftol": _TOLERANCE / max(len(y), 100), "maxiter": 100},
        )
    weights = weights_of(moves_of(best.x)[0])
    by_source = {name: weights[:-1][np.equal(sources, name)] for name in signals}
    return Fusion(by_source, weights[-1])


def add_source(fusion: Fusion, signals: SignalsBySource, name: str, y: Indices) -> Fusion:
    """The fusion with one more source, whose one signal is known only for these few rows.

    It repeats much of what the others say, so they are turned down together to make room for it.
    """
    known = np.log(fusion.probabilities(signals, len(y)))
    both = np.stack([known, signals[name][0]], axis=-1).astype(np.float64)
    truth, start = (np.arange(len(y)), y), np.array([1.0, 0.0])

    def objective(factors: Doubles) -> float:
        log_likelihood = log_softmax(both @ factors, axis=1)[truth].sum()
        return float(_ADDED_SOURCE_PENALTY * np.sum((factors - start) ** 2) / 2 - log_likelihood)

    old, new = minimize(objective, start, bounds=Bounds(0)).x.astype(np.float32)
    weights = {other: old * rows for other, rows in fusion.weights.items()}
    return Fusion(weights | {name: np.full((1, len(fusion.bias)), new)}, old * fusion.bias)


def _starts(signals: SignalsBySource, shipped: Fusion) -> list[float]:
    """Each signal's shipped weight. Only a source's first signal has one."""
    starts: list[float] = []
    for name, own in signals.items():
        first = shipped.weights[name].item(0) if name in shipped.weights else 0
        starts += [first] + [0] * (len(own) - 1)
    return starts


def _size(signal: Floats) -> float:
    """The root mean square of the scores' distances from their row's mean."""
    sample = signal[:: -(-len(signal) // _ROWS_FOR_SIZE)]
    return float(np.sqrt(sample.var(axis=1).mean()))
