"""Shards of labelled rows, dealt out again so that their order no longer matters."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
import polars as pl

from geoloc_rs.io.tables import open_tables
from geoloc_rs.labelled import Columns, NoLabelsError, read_labelled
from geoloc_rs.places.linker import Linker
from geoloc_rs.regions import RegionSet
from geoloc_rs.scale.cluster import each
from geoloc_rs.scale.deck import KEY, Deck, Span, keys_of, write_cards
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.training.examples import FOLDS, Examples

if TYPE_CHECKING:
    from distributed import Client

# Groups with a lower key are held out: one fold, as on one machine.
HELD = 1 / FOLDS


class _Receipt(NamedTuple):
    rows: int = 0
    characters: int = 0
    unlabelled: int = 0
    columns: Columns | None = None
    problem: str = ""


@dataclass(frozen=True)
class Dealt:
    """Every labelled row, under a random key that an author's rows share with `by`.

    Attributes:
        deck: The rows.
        regions: What their labels name.
        rows: How many there are.
        characters: The length of all texts.
    """

    deck: Deck
    regions: RegionSet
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
        reading: dict[str, Any],
        seed: int,
    ) -> Self:
        """Read each shard once, and write its labelled rows into `folder`."""
        found, numbered = {}, list(enumerate(shards))
        with progress.task("Reading shards", len(shards)) as advance:
            for shard, receipt in each(
                client, _deal, numbered, folder, linker, columns, reading, seed
            ):
                found[shard] = receipt
                advance(1)
        used = [shard for shard in numbered if found[shard].rows]
        if not used:
            raise ValueError(f"no shard has a labelled row; {found[numbered[0]].problem}")
        for shard in used:
            if found[shard].columns != found[used[0]].columns:
                raise ValueError(
                    f"{used[0][1]} and {shard[1]} have different columns for the text, the label "
                    "or the group; name them alike in every shard"
                )
        rows, characters, unlabelled = map(
            sum, zip(*(receipt[:3] for receipt in found.values()), strict=True)
        )
        if unlabelled:
            message = f"{unlabelled:,} of {rows + unlabelled:,} rows have no label and are left out"
            warnings.warn(message, stacklevel=3)
        deck = Deck([_cards(folder, number) for number, _ in used])
        return cls(deck, linker.regions, rows, characters)

    def read(self, span: Span) -> tuple[Examples, Doubles]:
        """The documents in `span`, and the key of each one's group."""
        rows = self.deck.read(span)
        if rows.is_empty():
            nothing = np.zeros(0, np.intp)
            return Examples([], nothing, nothing, nothing), np.zeros(0)
        authors = None if rows[KEY].is_unique().all() else rows[KEY]
        examples = Examples.of(rows["text"], rows["label"], self.regions, rows["group"], authors)
        return examples, rows["group"].filter(rows[KEY].is_first_distinct()).to_numpy()


def _deal(
    shard: tuple[int, Path],
    folder: Path,
    linker: Linker,
    columns: Columns | None,
    reading: dict[str, Any],
    seed: int,
) -> _Receipt:
    number, path = shard
    with open_tables(path, **reading) as table:
        try:
            found = read_labelled(table, columns, linker)
        except NoLabelsError as error:
            return _Receipt(unlabelled=table.count(), problem=f"{path}: {error}")
    texts = pl.Series(found.texts, dtype=pl.String)
    keys = pl.Series(np.random.default_rng([seed, number]).random(len(texts)))
    keys = _keys_or(found.by, seed, keys)
    # Without groups an author, or else a repeated text, still lies on one side.
    alone = keys_of(texts if found.by is None else keys, seed + 1)
    groups = _keys_or(found.groups, seed + 1, alone)
    rows = pl.DataFrame({KEY: keys, "group": groups, "text": texts, "label": found.labels})
    write_cards(rows, _cards(folder, number))
    characters = int(texts.str.len_chars().cast(pl.Int64).sum())
    return _Receipt(len(rows), characters, table.count() - len(rows), found.columns)


def _keys_or(names: list[str] | None, seed: int, otherwise: pl.Series) -> pl.Series:
    if names is None:
        return otherwise
    column = pl.Series(names, dtype=pl.String).fill_null("")
    return keys_of(column, seed).zip_with(column != "", otherwise)


def _cards(folder: Path, shard: int) -> Path:
    return folder / f"rows-{shard}.parquet"
