"""How far a score can be trusted."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geoloc_rs.support.checks import check_length
from geoloc_rs.support.columns import number

_RESAMPLES = 2000


def sign_test(right_a: ArrayLike, right_b: ArrayLike) -> float:
    """The exact two-sided p-value that two models, judged on the same rows, are equally good.

    Args:
        right_a: Whether one model is right, for each row.
        right_b: The same for the other model.

    Returns:
        The p-value, from the rows that only one of them gets right.

    Example:
        >>> sign_test([True] * 6, [False] * 5 + [True])
        0.0625
    """
    from scipy.stats import binomtest  # Slow to load, and a report needs only `interval`.

    a, b = np.asarray(right_a), np.asarray(right_b)
    if a.shape != b.shape:
        raise ValueError(f"both models need the same rows, not {a.size:,} and {b.size:,}")
    if not np.isin([a, b], (0, 1)).all():
        raise ValueError("a sign test takes True or False for each row, such as y_pred == y_true")
    wins, losses = int(np.sum(a > b)), int(np.sum(a < b))
    return float(binomtest(wins, wins + losses).pvalue) if wins + losses else 1.0


def interval(
    values: ArrayLike, groups: Iterable[object] | None = None, seed: int = 0
) -> tuple[float, float]:
    """A 95% bootstrap interval for a mean, resampling whole groups if there are any.

    Args:
        values: A number for each row. For a paired interval, pass two models' differences.
        groups: Each row's group, such as its author.
        seed: Seeds the resampling.

    Returns:
        The low and high ends. Fewer than two rows or groups say nothing about spread, and give NaN.

    Example:
        >>> interval([1, 1, 0, 0], groups=["a", "a", "b", "b"])
        (0.0, 1.0)
    """
    values = np.asarray(values, dtype=np.float64)
    if values.ndim != 1 or not len(values) or not np.isfinite(values).all():
        raise ValueError("an interval needs one column of finite numbers")
    units = np.arange(len(values)) if groups is None else number(groups, "groups")
    check_length(units, "groups", len(values), "values")
    # A complex number carries a unit's sum and its size through one resampling.
    totals = np.bincount(units, values) + 1j * np.bincount(units)
    if len(totals) < 2:
        return np.nan, np.nan
    sums = _resample(totals, np.random.default_rng(seed))
    low, high = np.quantile(sums.real / sums.imag, [0.025, 0.975])
    return float(low), float(high)


def _resample(totals: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    """The sums of bootstrap samples of `totals`."""
    size = len(totals)
    kinds, counts = np.unique(totals, return_counts=True)
    # Scores repeat (most are 0 or 1), and then drawing how often each comes up is far quicker.
    if 10 * len(kinds) < size:
        sums = [(rng.multinomial(size, counts / size) * kinds).sum() for _ in range(_RESAMPLES)]
    else:
        sums = [totals[rng.integers(size, size=size)].sum() for _ in range(_RESAMPLES)]
    return np.array(sums)
