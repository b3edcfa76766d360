"""The kinds of array that pass between modules."""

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
