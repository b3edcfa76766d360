"""A user's column of texts, as the core takes it."""

from collections.abc import Iterable, Iterator
from itertools import pairwise

import numpy as np

from geoloc_rs.regions.labels import as_list, is_missing

Texts = Iterable[str | None]


def as_texts(texts: Texts) -> list[str]:
    """Plain strings, with "" for each missing cell."""
    cells = as_list(texts, "texts")
    if set(map(type, cells)) <= {str}:
        return cells
    for row, cell in enumerate(cells):
        if not isinstance(cell, str) and not is_missing(cell):
            raise TypeError(f"text {row} has type {type(cell).__name__}; texts must be strings")
    return [str(cell) if isinstance(cell, str) else "" for cell in cells]


def batches(texts: list[str], characters: int) -> Iterator[list[str]]:
    """At least one run of texts, each of about so many characters."""
    if sum(map(len, texts)) + len(texts) < characters:
        yield texts
        return
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    ends += np.arange(len(texts))
    cuts = np.flatnonzero(np.diff(ends // characters)) + 1
    for start, end in pairwise([0, *cuts.tolist(), len(texts)]):
        yield texts[start:end]
