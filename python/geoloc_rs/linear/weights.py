"""The matrices of a model in training, in the layout of the core."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from geoloc_rs import _core
from geoloc_rs.linear.rows import Rows
from geoloc_rs.support.arrays import Doubles, Floats, Indices
from geoloc_rs.support.resources import free_memory

MAX_CLASSES = 2**14
_CACHE_LINE = 64
_NEGLIGIBLE_BYTES = 2**24


class Stream(NamedTuple):
    """The order of examples, which these values fix. With `rows`, only those are drawn."""

    labels: NDArray[np.uint16]
    sampling: str
    seed: int
    position: int = 0
    rows: NDArray[np.uintp] | None = None


class Rule(NamedTuple):
    """The update as the core takes it: the margin that each rival must be beaten by, and `C`."""

    margins: Floats
    C: float

    @classmethod
    def of(cls, costs: Doubles, C: float) -> Self:
        """A margin is the root of a cost. The true class and the padding are never rivals."""
        margins = np.full((len(costs), _core.stride(len(costs))), -np.inf, np.float32)
        margins[:, : len(costs)] = np.sqrt(costs)
        np.fill_diagonal(margins, -np.inf)
        return cls(margins, C)


@dataclass
class Weights:
    """The weights after the last step, and what it takes to get their mean over all steps.

    Both matrices have a row for each feature and a padded column for each class.
    """

    last: Floats
    lag: Floats
    n_classes: int
    steps: int = 0
    _mean: Floats | None = field(default=None, repr=False, compare=False)

    @classmethod
    def zeros(cls, width: int, n_classes: int) -> Self:
        """An untrained model, unless training it would exhaust the memory."""
        room_for(width, n_classes)
        shape = width, _core.stride(n_classes)
        return cls(aligned_zeros(shape), aligned_zeros(shape), n_classes)

    def train(
        self,
        rows: Rows,
        stream: Stream,
        costs: Doubles,
        C: float,
        steps: int,
        report: Callable[[int], None] | None = None,
        threads: int = 1,
    ) -> float:
        """Take steps on canonical rows, and return the least `C` that would not have bound.

        With `report`, Ctrl-C or an exception from it ends the run and spoils these weights.
        """
        if not self.last.flags.writeable:  # joblib maps large pickled arrays read-only
            self.last, self.lag = self.last.copy(), self.lag.copy()
        self._mean = None
        longest = _core.train(self, rows, stream, Rule.of(costs, C), steps, threads, report)
        self.steps += steps
        return longest

    def mean(self) -> Floats:
        """The averaged model, worked out when first asked for so that small updates stay cheap."""
        if self._mean is None:
            mean = aligned_zeros(self.last.shape)
            np.multiply(self.lag, np.float32(-1 / max(self.steps, 1)), out=mean)
            self._mean = np.add(mean, self.last, out=mean)
        return self._mean

    def score(self, rows: Rows, threads: int = 1) -> Floats:
        """The averaged model's score for each row and class."""
        return _core.score(rows, self.mean(), self.n_classes, threads)

    def grown(self, width: int, n_classes: int, positions: Indices) -> Self:
        """A copy with more features at the end, and its classes moved to `positions`."""
        grown = self.zeros(width, n_classes)
        for new, old in (grown.last, self.last), (grown.lag, self.lag):
            new[: len(old), positions] = old[:, : self.n_classes]
        grown.steps = self.steps
        return grown

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_mean": None}


def check_classes(n_classes: int) -> None:
    """Refuse more classes than a matrix of their costs has room for."""
    if n_classes > MAX_CLASSES:
        raise ValueError(f"there are {n_classes:,} classes, and the limit is {MAX_CLASSES:,}")


def room_for(width: int, n_classes: int, fits: int = 1, *, matrices: int = 3) -> int:
    """How many of `fits` models of so many matrices fit in memory; MemoryError if none does."""
    check_classes(n_classes)
    needed = (matrices * width + 5 * n_classes) * _core.stride(n_classes) * 4
    if needed * fits < _NEGLIGIBLE_BYTES:
        return fits
    free = free_memory()
    if needed > free:
        raise MemoryError(
            f"{width:,} features by {n_classes:,} classes need {needed / 1e9:,.1f} GB, and "
            f"{free / 1e9:,.1f} GB is free: keep at most {width * free // needed:,} features "
            "(raise min_df or set max_features), or use fewer classes"
        )
    return min(fits, free // needed)


def aligned_zeros(shape: tuple[int, ...]) -> Floats:
    """A matrix that starts on a cache line; otherwise each feature would straddle one more."""
    size = shape[0] * shape[1] * 4
    raw = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size].view(np.float32).reshape(shape)
