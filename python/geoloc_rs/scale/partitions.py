"""Rows on disk under random keys, so that any range of keys is a fair and cheap sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import polars as pl

from geoloc_rs.io.atomic import replacing

KEY = "key"
# A range of keys, which lie between 0 and 1.
Partition = tuple[float, float]

_ROW_GROUP = 2048


@dataclass(frozen=True)
class KeyedFiles:
    """Files that `write_keyed` wrote. Rows with equal keys are always read together."""

    files: Sequence[Path]

    def read(self, partition: Partition) -> pl.DataFrame:
        """The rows of every file whose keys lie in `partition`, in a fixed order."""
        scan = pl.scan_parquet(list(self.files), glob=False, hive_partitioning=False)
        return scan.filter(pl.col(KEY).is_between(*partition, closed="left")).collect()


def write_keyed(rows: pl.DataFrame, path: Path) -> None:
    """Write rows in the order of their keys, in small groups that a reader can skip."""
    with replacing(path) as file:
        ordered = rows.sort(KEY, maintain_order=True)
        ordered.write_parquet(file, compression="lz4", row_group_size=_ROW_GROUP)


def keys_of(values: pl.Series, seed: int) -> pl.Series:
    """A number from 0 to 1 for each value, the same in every process."""
    return (values.hash(seed) // 2**11).cast(pl.Float64) / 2**53


def partitions(count: int, end: float = 1.0) -> list[Partition]:
    """The keys up to `end`, in equal ranges."""
    return list(pairwise(end * edge / count for edge in range(count + 1)))
