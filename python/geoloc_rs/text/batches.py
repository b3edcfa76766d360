"""Cutting texts into runs of a size that suits the work."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np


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
