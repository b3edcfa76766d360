"""Adding a locator's answers to a table."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np
import polars as pl

from geoloc_rs.io.atomic import StrPath
from geoloc_rs.io.cells import as_text
from geoloc_rs.io.headers import free_name
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.output import writing
from geoloc_rs.io.tables import Table, open_tables
from geoloc_rs.model.results import Locations
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Indices
from geoloc_rs.support.columns import Column, Texts, number


class Fitted(Protocol):
    """The part of a fitted `Locator` that is needed to answer."""

    def locate(self, texts: Texts, *, by: Column | None = None) -> Locations:
        """Each row's answer."""


class Tally:
    """What became of a table's rows.

    Attributes:
        rows: The number of rows.
        answered: The number that were given a region.
        renamed: The added columns whose usual names the table had taken, and their new names.
        counts: The texts, or authors, in each region.
        unlocated: The texts, or authors, with no region.
    """

    def __init__(self) -> None:
        self.rows = self.answered = self.unlocated = 0
        self.renamed: dict[str, str] = {}
        self.counts = np.zeros(1, np.intp)  # The first batch broadcasts it over the regions.
        self._seen = np.zeros(0, np.uint64)

    def add(self, found: Locations, keys: pl.Series | None) -> None:
        """Count a batch. Rows with equal `keys` count once towards `counts` and `unlocated`."""
        self.rows += len(found)
        self.answered += int(found.answered.sum())
        counted = slice(None) if keys is None else self._unseen(keys)
        answered = found.answered[counted]
        regions = found.guesses[counted][answered]
        self.counts = self.counts + np.bincount(regions, minlength=len(found.regions))
        self.unlocated += int((~answered).sum())

    def _unseen(self, keys: pl.Series) -> Indices:
        hashes, rows = np.unique(keys.hash().to_numpy(), return_index=True)
        places = self._seen.searchsorted(hashes)
        new = places == self._seen.searchsorted(hashes, "right")
        self._seen = np.insert(self._seen, places[new], hashes[new])
        return np.extract(new, rows)


def text_columns(table: Table, given: Sequence[str] = ()) -> list[str]:
    """The columns that `given` names, or else the one whose name says that it holds the text."""
    return [table.column("text", name) for name in given] or [table.column("text")]


def texts_of(frame: pl.DataFrame, columns: Sequence[str]) -> pl.Series:
    """Each row's text: its cells in `columns`, one on a line."""
    cells = pl.DataFrame({str(at): as_text(frame[name]) for at, name in enumerate(columns)})
    return cells.select(pl.concat_str(pl.all(), separator="\n", ignore_nulls=True)).to_series()


def read_texts(table: Table, columns: Sequence[str]) -> pl.Series:
    """The text of every row, without holding the other columns."""
    return pl.concat(texts_of(batch, columns) for batch in table.batches())


def read_keys(table: Table, column: str) -> pl.Series:
    """Every row's author or group, without stray spaces."""
    return read_texts(table, [column]).str.strip_chars()


def predict_frame(
    locator: Fitted,
    frame: pl.DataFrame,
    columns: Sequence[str] = ("text",),
    *,
    details: bool = False,
) -> pl.DataFrame:
    """`frame` with `region` and `probability` added, as `region_2` and so on if those are taken.

    Args:
        locator: A fitted `Locator`.
        frame: The rows.
        columns: The columns that hold the text.
        details: Also add the municipality, the coordinates and the mentions.
    """
    answers = _answers(locator.locate(texts_of(frame, columns)), details)
    return frame.hstack(answers.rename(_free_names(answers.columns, frame.columns)))


def predict_table(
    locator: Fitted,
    table: Table,
    output: StrPath | None,
    columns: Sequence[str],
    *,
    by: str | None = None,
    details: bool = False,
    unique_texts: bool = False,
    inputs: Iterable[StrPath] = (),
) -> Tally:
    """Write an open table with the answers added, batch by batch.

    Args:
        locator: A fitted `Locator`.
        table: The rows.
        output: The file to write, or None for CSV on standard output.
        columns: The columns that hold the text.
        by: The column of authors. Each gets one answer, for which all texts are held in memory.
        details: As for `predict_frame`.
        unique_texts: Tally a repeated text once. Every row is still written.
        inputs: Files that must not be replaced.
    """
    if by is not None and unique_texts:
        raise ValueError("--by counts each author once, so leave out --unique-texts")
    tally = Tally()

    def per_text() -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        for batch in table.batches():
            texts = texts_of(batch, columns)
            found = locator.locate(texts)
            tally.add(found, texts if unique_texts else None)
            yield batch, _answers(found, details)

    def per_author(column: str) -> Iterator[tuple[pl.DataFrame, pl.DataFrame]]:
        authors = number(read_keys(table, column), "authors")
        found = locator.locate(read_texts(table, columns), by=authors)
        tally.add(found, pl.Series(authors))
        answers = _answers(found, details)
        for batch in table.batches():
            yield batch, answers[: len(batch)]
            answers = answers[len(batch) :]

    with (
        writing(output, inputs=inputs, rows=table.count) as write,
        progress.task("Locating", table.count()) as advance,
    ):
        for batch, answers in per_text() if by is None else per_author(by):
            tally.renamed = _free_names(answers.columns, batch.columns)
            write(batch.hstack(answers.rename(tally.renamed)))
            advance(len(batch))
    return tally


def predict_file(
    locator: Fitted,
    path: StrPath,
    output: StrPath | None,
    columns: Sequence[str] = (),
    *,
    by: str | None = None,
    details: bool = False,
    sheet: str | int | None = None,
    encoding: str | None = None,
    reading: ReadOptions | None = None,
) -> Tally:
    """Write a file's rows with the answers added, atomically; see `predict_table`.

    Without `columns`, the text column is found by its name. `reading` holds every choice for
    reading the file, in place of `sheet` and `encoding`.
    """
    reading = reading or ReadOptions(sheet, encoding, other_columns=[by] if by else [])
    columns = columns or reading.text_column
    with open_tables(path, reading, text_column=columns) as table:
        texts, authors = text_columns(table, columns), table.column("by", by, required=False)
        return predict_table(
            locator, table, output, texts, by=authors, details=details, inputs=[path]
        )


def _answers(found: Locations, details: bool) -> pl.DataFrame:
    """The same types for every batch, also one without an answer."""
    if details:
        return found.to_polars()
    guesses = pl.DataFrame(
        {
            "region": pl.Series(found.regions.names).gather(found.guesses),
            "probability": found.confidence.round(4),
        }
    )
    return guesses.select(pl.when(pl.Series(found.answered)).then(pl.all()))


def _free_names(wanted: list[str], taken: list[str]) -> dict[str, str]:
    return {name: free for name in wanted if (free := free_name(name, taken)) != name}
