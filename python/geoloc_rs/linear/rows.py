"""Sparse rows as the core reads them, with no need for SciPy."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.support.arrays import Floats, bounds_of


class Rows(NamedTuple):
    """A CSR matrix in the core's types. The core checks its contents on every call."""

    bounds: NDArray[np.uintp]
    columns: NDArray[np.uint32]
    values: Floats
    width: int

    @classmethod
    def zeros(cls, height: int, width: int) -> Self:
        """A matrix without entries."""
        return cls(np.zeros(height + 1, np.uintp), np.zeros(0, "u4"), np.zeros(0, "f4"), width)

    @property
    def height(self) -> int:
        """The number of rows."""
        return len(self.bounds) - 1

    def head(self, height: int) -> Self:
        """The first rows."""
        used = slice(self.bounds[height])
        return type(self)(
            self.bounds[: height + 1], self.columns[used], self.values[used], self.width
        )

    def apart(self) -> Self:
        """Each entry in a row of its own."""
        return self._replace(bounds=np.arange(len(self.columns) + 1, dtype=np.uintp))


def stacked_rows(parts: Sequence[Rows]) -> Rows:
    """The rows of several matrices of one width, end to end."""
    bounds, columns, values, widths = zip(*parts, strict=True)
    lengths = np.concatenate([np.diff(own) for own in bounds])
    return Rows(
        bounds_of(lengths).view(np.uintp),
        np.concatenate(columns),
        np.concatenate(values),
        widths[0],
    )
