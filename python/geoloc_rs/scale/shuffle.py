"""The labelled rows of all the shards, shuffled on disk so that their order no longer matters."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
import polars as pl

from geoloc_rs import _core
from geoloc_rs.evidence.documents import Documents
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.tables import open_tables
from geoloc_rs.labelled import Columns, NoLabelsError, read_labelled
from geoloc_rs.places.linker import Linker
from geoloc_rs.regions import RegionSet
from geoloc_rs.scale.cluster import each
from geoloc_rs.scale.partitions import KEY, KeyedFiles, Partition, keys_of, write_keyed
from geoloc_rs.support import progress
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.folds import originals

if TYPE_CHECKING:
    from distributed import Client


class _Summary(NamedTuple):
    """What one shard held."""

    rows: int = 0
    characters: int = 0
    unlabelled: int = 0
    columns: Columns | None = None
    problem: str = ""


@dataclass(frozen=True)
class Shuffled:
    """Every labelled row under a random key, which copies of a text share, or an author's texts.

    Attributes:
        files: The rows.
        regions: What their labels name.
        by_author: Whether an author's texts make one document.
        rows: How many there are.
        characters: The length of all the texts.
    """

    files: KeyedFiles
    regions: RegionSet
    by_author: bool
    rows: int
    characters: int

    @classmethod
    def of(
        cls,
        client: Client | None,
        shards: list[Path],
        folder: Path,
        linker: Linker,
        columns: Columns | None,
        reading: ReadOptions,
        seed: int,
    ) -> Self:
        """Read each shard once, and write its labelled rows into `folder`."""
        work = [(shard, folder / f"rows-{at}.parquet") for at, shard in enumerate(shards)]
        summaries = dict.fromkeys(work, _Summary())
        with progress.task("Reading shards", len(shards)) as advance:
            for paths, summary in each(client, _rewrite, work, linker, columns, reading, seed):
                summaries[paths] = summary
                advance(1)
        used = {paths: summary for paths, summary in summaries.items() if summary.rows}
        if not used:
            raise ValueError(f"no shard has a labelled row; {summaries[work[0]].problem}")
        first = next(iter(used))
        for paths, summary in used.items():
            if summary.columns != used[first].columns:
                raise ValueError(
                    f"{first[0]} and {paths[0]} have different columns for the text, the label "
                    "or the group; name them alike in every shard"
                )
        rows = sum(summary.rows for summary in used.values())
        if unlabelled := sum(summary.unlabelled for summary in summaries.values()):
            message = f"{unlabelled:,} of {rows + unlabelled:,} rows have no label and are left out"
            warnings.warn(message, stacklevel=3)
        files, by_author = KeyedFiles([path for _, path in used]), bool(columns and columns.by)
        characters = sum(summary.characters for summary in used.values())
        return cls(files, linker.regions, by_author, rows, characters)

    def read(self, partition: Partition) -> Examples:
        """The documents of one partition. Their groups are hashes, the same in every partition."""
        rows = self.files.read(partition)
        if rows.is_empty():
            nothing = np.zeros(0, np.intp)
            bounds = np.zeros(1, np.intp) if self.by_author else None
            return Examples(Documents([], bounds), nothing, nothing)
        authors = rows[KEY] if self.by_author else None
        examples = Examples.of(rows["text"], rows["label"], self.regions, by=authors)
        groups = rows["group"].filter(rows[KEY].is_first_distinct() | (not self.by_author))
        return replace(examples, groups=groups.to_numpy()[originals(examples.texts)])


def _rewrite(
    paths: tuple[Path, Path],
    linker: Linker,
    columns: Columns | None,
    reading: ReadOptions,
    seed: int,
) -> _Summary:
    """Write one shard's labelled rows with their keys and groups."""
    shard, target = paths
    with open_tables(shard, reading) as table:
        try:
            found = read_labelled(table, columns, linker)
        except NoLabelsError as error:
            return _Summary(unlabelled=table.count(), problem=f"{shard}: {error}")
    wordings = keys_of(pl.Series(_core.wording_hashes(found.texts, 1)), seed)
    keys = _keys_or(found.by, seed, wordings)
    groups = (_keys_or(found.groups, seed, keys).hash(seed + 1) // 4).cast(pl.Int64)
    rows = pl.DataFrame({KEY: keys, "group": groups, "text": found.texts, "label": found.labels})
    write_keyed(rows, target)
    return _Summary(len(rows), sum(map(len, found.texts)), table.count() - len(rows), found.columns)


def _keys_or(names: list[str] | None, seed: int, otherwise: pl.Series) -> pl.Series:
    if names is None:
        return otherwise
    column = pl.Series(names, dtype=pl.String).fill_null("")
    return keys_of(column, seed).zip_with(column != "", otherwise)
