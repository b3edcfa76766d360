"""Any matrix as the sparse rows that the core reads, copying only what must change."""

from copy import copy
from typing import Any

import numpy as np
from scipy import sparse

from geoloc_rs import _core
from geoloc_rs.linear.rows import Rows

# Anything that scikit-learn takes as X: sparse, dense, a data frame, nested lists.
Matrix = Any

MAX_WIDTH = 2**31 - 1


def as_rows(X: Matrix, *, canonical: bool = False) -> Rows:
    """Convert a two-dimensional matrix; `canonical` also sorts rows and sums repeated columns."""
    if _format(X) != "csr":
        X = _to_csr(X)
    if len(X.indptr) != X.shape[0] + 1:
        raise ValueError("X has an index pointer that does not fit its shape")
    width, used = X.shape[1], slice(X.indptr[-1])
    if width > MAX_WIDTH:
        raise ValueError(f"X has {width:,} columns, and the limit is {MAX_WIDTH:,}")
    columns = X.indices[used]
    if columns.dtype != np.int32:
        # Clipping keeps a wild index out of range, where a plain cast could wrap it back in.
        columns = columns.clip(-1, width, out=np.empty(len(columns), np.int32), casting="unsafe")
    with np.errstate(over="ignore"):
        values = np.ascontiguousarray(X.data[used], np.float32)
    rows = Rows(
        X.indptr.astype(np.uintp), np.ascontiguousarray(columns).view(np.uint32), values, width
    )
    if not canonical or _core.is_canonical(rows):
        return rows
    columns = np.require(rows.columns, requirements=["OWNDATA"])
    values = np.require(values, requirements=["OWNDATA"])
    _core.canonicalize(rows.bounds, columns, values)
    return Rows(rows.bounds, columns[: rows.bounds[-1]], values[: rows.bounds[-1]], width)


def as_matrix(rows: Rows) -> sparse.csr_matrix:
    """Canonical rows as SciPy's matrix."""
    arrays = rows.values, rows.columns.view(np.int32), rows.bounds.view(np.intp)
    matrix = sparse.csr_matrix(arrays, (rows.height, rows.width))
    matrix.has_canonical_format = True
    return matrix


def _checked(X: Matrix) -> Matrix:
    """A compressed matrix that SciPy's own loops can safely be given."""
    X.check_format()
    if (np.diff(X.indptr) < 0).any():  # SciPy skips this check on a matrix with no entries.
        raise ValueError("X has an index pointer that does not fit its entries")
    return X


def _format(X: Matrix) -> str:
    return str(X.format) if isinstance(X, sparse.sparray | sparse.spmatrix) else "dense"  # type: ignore[union-attr]


def _to_csr(X: Matrix) -> Matrix:
    # SciPy's converters trust their input, and write out of bounds on a bad index.
    if _format(X) in ("csc", "bsr"):
        X = _checked(copy(X))
    elif _format(X) == "coo":
        X = sparse.coo_array((X.data, X.coords), shape=X.shape)
    return sparse.csr_array(X, dtype=np.float32)
