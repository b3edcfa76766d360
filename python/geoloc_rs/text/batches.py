"""Cutting texts into runs of a size that suits the work."""

from collections.abc import Iterator

import numpy as np

from geoloc_rs.support.arrays import runs_of


def batches(texts: list[str], characters: int) -> Iterator[list[str]]:
    """At least one run of texts, each of about so many characters."""
    if sum(map(len, texts)) + len(texts) < characters:
        yield texts
        return
    ends = np.fromiter(map(len, texts), np.int64, len(texts)).cumsum()
    ends += np.arange(len(texts))
    for start, end in runs_of(ends, characters):
        yield texts[start:end]
