"""A user's column, from any library, as plain Python values."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any, TypeGuard

import numpy as np

from geoloc_rs.support.arrays import Indices
from geoloc_rs.support.checks import listing

Column = Iterable[Any]
Texts = Iterable[str | None]


def is_missing(value: object) -> bool:
    """Whether a cell is None, NaN or pandas' NA, which is neither equal nor unequal to itself."""
    same = value == value
    return value is None or not (isinstance(same, bool | np.bool_) and same)


def is_column(value: object) -> TypeGuard[Column]:
    """Whether `as_list` takes a value. Arrow's tables and DuckDB's results are not iterable."""
    is_result = hasattr(value, "fetchall") or hasattr(value, "to_pylist")
    return is_result or (isinstance(value, Iterable) and not isinstance(value, str))


def as_list(column: Column, what: str = "labels") -> list[Any]:
    """The cells of a list, an array, a data frame's column, or a query's only column."""
    if isinstance(column, str | bytes):
        raise TypeError(f"expected a list of {what}, not the single string {listing([column])}")
    if hasattr(column, "fetchall"):  # The result of a query, as in DuckDB.
        rows = column.fetchall()
        if rows and len(rows[0]) != 1:
            raise ValueError(f"expected one column of {what}, but the query gives {len(rows[0])}")
        return [cell for (cell,) in rows]
    if hasattr(column, "read_all"):  # A stream of Arrow batches.
        column = column.read_all()
    if hasattr(column, "to_pylist") and getattr(column, "num_columns", None) == 1:
        column = column.column(0)  # type: ignore[attr-defined]
    if len(shape := getattr(column, "shape", (0,))) != 1:
        raise ValueError(f"expected one column of {what}, not a table of shape {shape}")
    for method in ("tolist", "to_list", "to_pylist"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)


def as_texts(texts: Texts) -> list[str]:
    """Plain strings, with "" for each missing cell."""
    cells = as_list(texts, "texts")
    if set(map(type, cells)) <= {str}:
        return cells
    for row, cell in enumerate(cells):
        if not isinstance(cell, str) and not is_missing(cell):
            raise TypeError(f"text {row} has type {type(cell).__name__}; texts must be strings")
    return [str(cell) if isinstance(cell, str) else "" for cell in cells]


def number(column: Column, what: str) -> Indices:
    """Number a column's values from 0 by first appearance. A row without one stands alone."""
    values = as_list(column, what)
    known: dict[Any, int] = defaultdict(count().__next__)
    numbers = np.fromiter(map(known.__getitem__, values), np.intp, len(values))
    if set(map(type, known)) <= {str, int} and "" not in known:
        return numbers
    if missing := {value for value in known if is_missing(value) or value == ""}:
        return number([object() if value in missing else value for value in values], what)
    return numbers
