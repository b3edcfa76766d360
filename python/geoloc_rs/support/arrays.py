"""The kinds of array that pass between modules."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


def bounds_of(counts: NDArray[Any]) -> Indices:
    """Where runs of these lengths start, and where the last one ends."""
    bounds = np.zeros(len(counts) + 1, np.intp)
    counts.cumsum(out=bounds[1:])
    return bounds


def runs_of(offsets: NDArray[Any], size: int) -> Iterator[tuple[int, int]]:
    """The start and end of each run of items whose rising offsets span about `size`."""
    cuts = np.flatnonzero(np.diff(offsets // size)) + 1
    return pairwise([0, *cuts.tolist(), len(offsets)])
