"""Rows on disk in the order of a hash, so that any share of them is a fair and cheap sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import polars as pl

from geoloc_rs.io.atomic import replacing

KEY = "key"
# From where to where a slice runs among all keys, which lie between 0 and 1.
Span = tuple[float, float]

_ROW_GROUP = 2048


@dataclass(frozen=True)
class Deck:
    """Files that `write_cards` wrote. Rows with equal keys are always read together."""

    files: Sequence[Path]

    def read(self, span: Span) -> pl.DataFrame:
        """The rows of every file whose keys lie in `span`, in a fixed order."""
        scan = pl.scan_parquet(list(self.files), glob=False, hive_partitioning=False)
        return scan.filter(pl.col(KEY).is_between(*span, closed="left")).collect()


def write_cards(rows: pl.DataFrame, path: Path) -> None:
    """Write one file of a deck. Sorted small row groups let a reader skip all but its span."""
    with replacing(path) as file:
        ordered = rows.sort(KEY, maintain_order=True)
        ordered.write_parquet(file, compression="lz4", row_group_size=_ROW_GROUP)


def keys_of(values: pl.Series, seed: int) -> pl.Series:
    """A number from 0 to 1 for each value, the same in every process."""
    return (values.hash(seed) // 2**11).cast(pl.Float64) / 2**53


def spans(count: int, end: float = 1.0) -> list[Span]:
    """The keys up to `end`, in equal slices."""
    return list(pairwise(end * edge / count for edge in range(count + 1)))
