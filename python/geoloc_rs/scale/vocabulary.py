"""Counting terms exactly, though there are too many for one machine to list."""

from __future__ import annotations

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from geoloc_rs import _core
from geoloc_rs.scale.cluster import each, reduce_all
from geoloc_rs.scale.partitions import KEY, KeyedFiles, Partition, keys_of, partitions, write_keyed
from geoloc_rs.scale.shuffle import Shuffled
from geoloc_rs.support import progress
from geoloc_rs.text.vocabulary import Recipe, Vocabulary

if TYPE_CHECKING:
    from distributed import Client

_COUNTS_AT_ONCE = 2**22


def count_terms(
    client: Client | None,
    recipe: Recipe,
    rows: Shuffled,
    parts: list[Partition],
    folder: Path,
    n_jobs: int | None,
) -> Vocabulary:
    """The commonest of the terms that several groups share."""
    work = [(part, folder / f"terms-{at}.parquet") for at, part in enumerate(parts)]
    texts = counts = 0
    with progress.task(f"Counting {recipe.analyzer} terms", len(parts)) as advance:
        for _, (more_texts, more_counts) in each(client, _count, work, recipe, rows, n_jobs):
            texts, counts = texts + more_texts, counts + more_counts
            advance(1)
        # All counts of one term share a key, so each partition's sums are final and can be cut.
        common = reduce_all(
            client,
            _sum,
            partitions(math.ceil(counts / _COUNTS_AT_ONCE)),
            KeyedFiles([path for _, path in work]),
            recipe.max_features,
            merge=partial(_commonest, limit=recipe.max_features),
        )
    return recipe.learn_counts(common["term"].to_list(), common["texts"].to_numpy(), texts)


def _count(
    work: tuple[Partition, Path], recipe: Recipe, rows: Shuffled, n_jobs: int | None
) -> tuple[int, int]:
    """Write each term of a partition with its texts, and its owner: -1 if it is shared here."""
    part, path = work
    examples = rows.read(part)
    groups, numbers = np.unique(examples.groups, return_inverse=True)
    counts = recipe.counts(examples.texts, n_jobs, numbers)
    owners, texts = counts.owners(), counts.frequencies().astype(np.int64)
    owners = np.where(owners == _core.SHARED, -1, groups.take(owners, mode="clip"))
    lines = counts.spell(np.arange(len(texts), dtype=np.uint32))
    terms = pl.Series(lines.split("\n")[:-1], dtype=pl.String)
    columns = {KEY: keys_of(terms, 0), "term": terms, "texts": texts, "owner": owners}
    write_keyed(pl.DataFrame(columns), path)
    return len(examples), len(terms)


def _sum(part: Partition, counts: KeyedFiles, limit: int | None) -> pl.DataFrame:
    shared = (pl.min("owner") < 0) | (pl.min("owner") != pl.max("owner"))
    sums = counts.read(part).group_by("term").agg(pl.sum("texts"), shared=shared)
    return _commonest(sums.filter("shared"), limit=limit)


def _commonest(*parts: pl.DataFrame, limit: int | None) -> pl.DataFrame:
    return pl.concat(parts).sort("texts", "term", descending=[True, False])[:limit]
