"""What it costs to mistake one region for another."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geoloc_rs.regions.region_set import RegionSet, prefectures
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.support.checks import listing, repeated
from geoloc_rs.support.columns import as_list

__all__ = ["Cost", "adjacency", "area", "distance", "from_adjacency"]

_FAR = 2.0
_NEAREST = 0.5
_FAR_KM = 600.0


class Cost:
    """A labelled matrix: `matrix[i, j]` is the cost of answering `labels[j]` for `labels[i]`.

    Given a `RegionSet` as its labels, it also knows their other spellings.
    """

    def __init__(self, labels: Iterable[Hashable] | RegionSet, matrix: ArrayLike) -> None:
        self._regions = labels if isinstance(labels, RegionSet) else None
        self._labels = tuple(labels.names if isinstance(labels, RegionSet) else as_list(labels))
        if twice := repeated(self._labels):
            raise ValueError(f"a cost's labels must differ, but {listing(twice)} is repeated")
        values = _square(self._labels, matrix)
        if values.dtype == bool:
            raise ValueError(
                "a Boolean matrix marks neighbours, the opposite of a cost; "
                "convert it with costs.from_adjacency(labels, matrix)"
            )
        self._matrix = values.astype(np.float64)
        self._matrix.flags.writeable = False
        if not (np.isfinite(self._matrix) & (self._matrix >= 0)).all():
            raise ValueError("costs must be finite and not negative")
        if self._matrix.diagonal().any():
            raise ValueError("a right answer costs nothing, so a cost's diagonal must be 0")

    @property
    def labels(self) -> tuple[Any, ...]:
        """The labels of the rows and columns."""
        return self._labels

    @property
    def matrix(self) -> Doubles:
        """The costs, read-only: truths in rows, answers in columns."""
        return self._matrix

    def select(self, labels: Iterable[Hashable]) -> Doubles:
        """The costs among `labels`, in their order."""
        labels = as_list(labels)
        positions = {label: index for index, label in enumerate(self.labels)}
        find = positions.get if self._regions is None else self._regions.find
        found = {label: index for label in labels if (index := find(label)) is not None}
        if missing := [label for label in labels if label not in found]:
            raise ValueError(
                f"the cost has no label {listing(missing)}; its labels are {listing(self.labels)}"
            )
        if shared := repeated(found.values()):
            alike = [label for label, index in found.items() if index == shared[0]]
            raise ValueError(
                f"the labels {listing(alike)} all mean {self.labels[shared[0]]}; spell them alike"
            )
        rows = np.array([found[label] for label in labels], dtype=np.intp)
        return self.matrix[np.ix_(rows, rows)]

    def __repr__(self) -> str:
        return f"Cost({listing(self.labels)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Cost, (self._regions or self.labels, self.matrix)


def from_adjacency(labels: Iterable[Hashable] | RegionSet, matrix: ArrayLike) -> Cost:
    """A cost of 0 where `matrix` marks two labels as neighbours, and 2 elsewhere."""
    labels = labels if isinstance(labels, RegionSet) else as_list(labels)
    marks = _square(labels.names if isinstance(labels, RegionSet) else tuple(labels), matrix)
    if marks.dtype != bool and not np.isin(marks, (0, 1)).all():
        raise ValueError("an adjacency matrix holds only True and False, or 1 and 0")
    return Cost(labels, np.where(marks.astype(bool) | np.eye(len(marks), dtype=bool), 0.0, _FAR))


def adjacency(regions: RegionSet | None = None) -> Cost:
    """A cost of 0 between neighbours and 2 otherwise; by default for the prefectures."""
    regions = regions or prefectures()
    return from_adjacency(regions, regions.neighbours)


def area(regions: RegionSet | None = None) -> Cost:
    """A cost of 0 inside an area such as 関東 and 2 otherwise; by default for the prefectures."""
    regions = regions or prefectures()
    if regions.areas is None:
        raise ValueError("these regions are not grouped into areas; use adjacency or distance")
    areas = np.array(regions.areas)
    return from_adjacency(regions, areas[:, None] == areas)


def distance(regions: RegionSet | None = None) -> Cost:
    """A cost that grows from 0.5 next door to 2 at 600 km, or across a smaller set's width."""
    regions = regions or prefectures()
    km = regions.distances()
    matrix = _NEAREST + (_FAR - _NEAREST) * np.minimum(km / (min(km.max(), _FAR_KM) or 1), 1)
    np.fill_diagonal(matrix, 0)
    return Cost(regions, matrix)


def _square(labels: tuple[Any, ...], matrix: ArrayLike) -> np.ndarray[Any, Any]:
    values = np.asarray(matrix)
    if values.shape != (len(labels), len(labels)):
        raise ValueError(
            f"{len(labels)} labels need a {len(labels)} × {len(labels)} matrix, "
            f"not one of shape {values.shape}"
        )
    # A data frame brings labels of its own, which must not be overruled in silence.
    for axis in getattr(matrix, "axes", ()):
        if set(axis) == set(labels) and tuple(axis) != labels:
            raise ValueError("the data frame's rows or columns are not in the order of the labels")
    return values
