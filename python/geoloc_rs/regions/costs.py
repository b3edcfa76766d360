"""What it costs to mistake one region for another."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geoloc_rs.regions.region_set import RegionSet, prefectures
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.support.checks import check_choice, listing, repeated
from geoloc_rs.support.columns import as_list

__all__ = ["Cost", "adjacency", "area", "as_cost", "distance", "from_adjacency"]

_FAR = 2.0
_NEAREST = 0.5
_FAR_KM = 600.0


class Cost:
    """A labelled matrix: `matrix[i, j]` is the cost of answering `labels[j]` for `labels[i]`.

    Args:
        labels: The classes. Given a `RegionSet`, the cost also knows their other spellings.
        matrix: Truths in rows and answers in columns: finite, not negative, 0 on the diagonal.

    Example:
        >>> cost = gl.costs.Cost(["北", "中", "南"], [[0, 1, 2], [1, 0, 1], [2, 1, 0]])
        >>> cost.select(["南", "北"]).tolist()
        [[0.0, 2.0], [2.0, 0.0]]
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
        """The costs among some labels.

        Args:
            labels: Labels of this cost, each at most once.

        Returns:
            A square matrix in the order of `labels`.

        Example:
            >>> gl.costs.adjacency().select(["東京", "Chiba", "沖縄県"])[0].tolist()
            [0.0, 0.0, 2.0]
        """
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


# A data frame counts as array-like.
CostLike = Cost | str | Mapping[Any, Iterable[Any]] | ArrayLike


def from_adjacency(labels: Iterable[Hashable] | RegionSet, matrix: ArrayLike) -> Cost:
    """Make a cost from a matrix that marks neighbours.

    Args:
        labels: The classes, in the order of the matrix's rows and columns.
        matrix: True or 1 where two classes are neighbours.

    Returns:
        A cost of 0 between neighbours, and 2 elsewhere.

    Example:
        >>> chain = [[0, 1, 0], [1, 0, 1], [0, 1, 0]]
        >>> gl.costs.from_adjacency(["北", "中", "南"], chain).matrix[0].tolist()
        [0.0, 0.0, 2.0]
    """
    labels = labels if isinstance(labels, RegionSet) else as_list(labels)
    marks = _square(labels.names if isinstance(labels, RegionSet) else tuple(labels), matrix)
    if marks.dtype != bool and not np.isin(marks, (0, 1)).all():
        raise ValueError("an adjacency matrix holds only True and False, or 1 and 0")
    return Cost(labels, np.where(marks.astype(bool) | np.eye(len(marks), dtype=bool), 0.0, _FAR))


def adjacency(regions: RegionSet | None = None) -> Cost:
    """The paper's best cost, under which mistaking a region for its neighbour is free.

    Args:
        regions: By default the prefectures.

    Returns:
        A cost of 0 between neighbours, and 2 otherwise.

    Example:
        >>> gl.costs.adjacency().select(["東京都", "山梨県", "群馬県"])[0].tolist()
        [0.0, 0.0, 2.0]
    """
    regions = regions or prefectures()
    return from_adjacency(regions, regions.neighbours)


def area(regions: RegionSet | None = None) -> Cost:
    """The cost under which mistakes inside an area such as 関東 are free.

    Args:
        regions: By default the prefectures.

    Returns:
        A cost of 0 inside an area, and 2 otherwise.

    Example:
        >>> gl.costs.area().select(["東京都", "山梨県", "群馬県"])[0].tolist()
        [0.0, 2.0, 0.0]
    """
    regions = regions or prefectures()
    if regions.areas is None:
        raise ValueError("these regions are not grouped into areas; use adjacency or distance")
    areas = np.array(regions.areas)
    return from_adjacency(regions, areas[:, None] == areas)


def distance(regions: RegionSet | None = None) -> Cost:
    """The cost that grows with the distance between two regions.

    Args:
        regions: By default the prefectures.

    Returns:
        A cost that rises evenly from 0.5 to 2 at 600 km, or at a smaller set's greatest distance.

    Example:
        >>> gl.costs.distance().select(["東京都", "大阪府", "沖縄県"])[0].round(1).tolist()
        [0.0, 1.5, 2.0]
    """
    regions = regions or prefectures()
    km = regions.distances()
    matrix = _NEAREST + (_FAR - _NEAREST) * np.minimum(km / (min(km.max(), _FAR_KM) or 1), 1)
    np.fill_diagonal(matrix, 0)
    return Cost(regions, matrix)


_NAMED = {"adjacency": adjacency, "area": area, "distance": distance}


def as_cost(cost: CostLike) -> Cost:
    """Read any of the forms in which `DSMPA` takes a cost.

    Args:
        cost: A `Cost`; "adjacency", "area" or "distance", for the prefectures; a dict of each
            label's neighbours; a data frame of costs, or of Booleans that mark neighbours; or a
            square array of costs, whose labels are 0, 1, 2 and so on.

    Returns:
        The labelled matrix.

    Example:
        >>> cost = gl.costs.as_cost({"中": ["北", "南"]})
        >>> cost.select(["北", "中", "南"]).tolist()
        [[0.0, 0.0, 2.0], [0.0, 0.0, 0.0], [2.0, 0.0, 0.0]]
    """
    if isinstance(cost, Cost):
        return cost
    if isinstance(cost, str):
        check_choice("cost", cost, list(_NAMED))
        return _NAMED[cost]()
    if isinstance(cost, Mapping):
        return _from_neighbours(cost)
    if hasattr(cost, "columns"):
        return _from_frame(cost)
    return Cost(range(len(np.atleast_1d(cost))), cost)


def _from_neighbours(neighbours: Mapping[Any, Iterable[Any]]) -> Cost:
    """Two labels are neighbours if either lists the other."""
    if any(isinstance(others, Mapping) for others in neighbours.values()):
        raise TypeError(
            "a dict as `cost` gives each label a list of its neighbours; "
            "for numbers, pass a data frame or costs.Cost(labels, matrix)"
        )
    lists = {label: as_list(others, "neighbours") for label, others in neighbours.items()}
    labels = list(dict.fromkeys(chain(lists, *lists.values())))
    positions = {label: index for index, label in enumerate(labels)}
    marks = np.zeros((len(labels), len(labels)), bool)
    for label, others in lists.items():
        marks[positions[label], [positions[other] for other in others]] = True
    return from_adjacency(labels, marks | marks.T)


def _from_frame(frame: Any) -> Cost:
    """The columns are named for the answers, and the rows for the truths or not at all."""
    answers = list(frame.columns)
    truths = list(getattr(frame, "index", range(len(frame))))
    if len(answers) == len(truths) + 1:  # As in Polars, a first column holds the rows' labels.
        truths, answers = as_list(frame[answers[0]]), answers[1:]
    elif truths == list(range(len(truths))) and set(truths) != set(answers):
        truths = answers
    if unmatched := set(truths) ^ set(answers):
        raise ValueError(
            "a data frame as `cost` needs the same labels on its rows and columns, "
            f"but only one side has {listing(sorted(unmatched, key=str))}"
        )
    matrix = np.column_stack([as_list(frame[label]) for label in truths])
    if matrix.dtype == bool:
        return from_adjacency(truths, matrix)
    # Read as costs, marks of neighbours would silently teach the opposite of what was meant.
    wrong_answers = matrix[np.eye(len(matrix), matrix.shape[1]) == 0]
    if set(np.unique(wrong_answers).tolist()) == {0, 1}:
        raise ValueError(
            "a data frame of 0 and 1 could mark neighbours or hold costs: for neighbours make it "
            "Boolean, and for costs pass costs.Cost(labels, matrix)"
        )
    return Cost(truths, matrix)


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
