"""Counting terms exactly, though there are too many for one machine to list."""

from __future__ import annotations

import math
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from geoloc_rs.scale.cluster import each, fold
from geoloc_rs.scale.dealing import Dealt
from geoloc_rs.scale.deck import KEY, Deck, Span, keys_of, spans, write_cards
from geoloc_rs.support import progress
from geoloc_rs.text.vocabulary import Recipe, Vocabulary

if TYPE_CHECKING:
    from distributed import Client

_COUNTS_AT_ONCE = 2**22


def count_terms(
    client: Client | None,
    recipe: Recipe,
    dealt: Dealt,
    piles: list[Span],
    folder: Path,
    n_jobs: int | None,
) -> Vocabulary:
    """The commonest terms of all the rows."""
    work = [(pile, folder / f"terms-{at}.parquet") for at, pile in enumerate(piles)]
    texts = counts = 0
    with progress.task(f"Counting {recipe.analyzer} terms", len(piles)) as advance:
        for _, (more_texts, more_counts) in each(client, _count, work, recipe, dealt, n_jobs):
            texts, counts = texts + more_texts, counts + more_counts
            advance(1)
        # All counts of one term share a key, so each slice's sums are final and can be cut.
        common = fold(
            client,
            _sum,
            spans(math.ceil(counts / _COUNTS_AT_ONCE)),
            Deck([path for _, path in work]),
            recipe.max_features,
            merge=partial(_commonest, limit=recipe.max_features),
        )
    return recipe.learn_counts(common["term"].to_list(), common["texts"].to_numpy(), texts)


def _count(
    work: tuple[Span, Path], recipe: Recipe, dealt: Dealt, n_jobs: int | None
) -> tuple[int, int]:
    pile, path = work
    examples, _ = dealt.read(pile)
    terms, frequencies = recipe.count(examples.texts, n_jobs)
    column = pl.Series(terms, dtype=pl.String)
    write_cards(pl.DataFrame({KEY: keys_of(column, 0), "term": column, "texts": frequencies}), path)
    return len(examples), len(terms)


def _sum(span: Span, deck: Deck, limit: int | None) -> pl.DataFrame:
    return _commonest(deck.read(span).group_by("term").agg(pl.sum("texts")), limit=limit)


def _commonest(*parts: pl.DataFrame, limit: int | None) -> pl.DataFrame:
    return pl.concat(parts).sort("texts", "term", descending=[True, False])[:limit]
