"""`geoloc-rs explore`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import click
import numpy as np

from geoloc_rs.cli import options
from geoloc_rs.cli.choices import LocatorOptions
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.files import check_output, describe_columns, opened
from geoloc_rs.cli.rows import copies_of
from geoloc_rs.cli.terminal import note, warn
from geoloc_rs.evaluation.explore.page import check_explorer, write_explorer
from geoloc_rs.evaluation.explore.times import Times, find_time_column, read_times
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.tables import Table
from geoloc_rs.places.within import Within
from geoloc_rs.reposts import REPOST
from geoloc_rs.support import progress
from geoloc_rs.tables import read_texts, text_columns


@click.command(cls=Command)
@options.model
@click.option("--output", "-o", metavar="PAGE.html", required=True, help="The page to write.")
@click.option(
    "--language",
    type=click.Choice(["ja", "en"]),
    help="Of the labels at first; else that of the reader's browser.",
)
@options.time
@options.within
@options.drop_reposts
@options.tables
@options.locator
@options.jobs
def explore(
    files: Sequence[str],
    output: str,
    language: Literal["ja", "en"] | None,
    time: str | None,
    within: Sequence[str],
    drop_reposts: bool,
    reading: ReadOptions,
    choices: LocatorOptions,
) -> None:
    """Write a zoomable map with the texts, as one page for a browser."""
    check_explorer(output)
    check_output(output, [*files, *choices.files])
    predictor = choices.predictor()
    places = Within(within) if within else None
    with opened(files, reading) as table:
        check_explorer(output, table.count())
        text = text_columns(table, reading.text_column)
        times = _times(table, text, time)
        texts = read_texts(table, text)

    copies = copies_of(texts, predictor) if drop_reposts else None
    rows = np.arange(len(texts)) if copies is None else np.flatnonzero(copies != REPOST)
    read = len(rows)
    with progress.shown(), progress.task("Locating and drawing"):
        found = predictor.locate(texts[rows])
        if places is not None:
            rows = rows[places.rows(found)]
            note(f"left out {read - len(rows):,} of {read:,} rows, not about {places}")
            found = predictor.locate(texts[rows])
        quoted = write_explorer(
            output,
            texts[rows],
            found,
            times=None if times is None or np.isnat(times[rows]).all() else times[rows].tolist(),
            left_out=read - len(rows),
            row_numbers=None if len(rows) == len(texts) else (rows + 1).tolist(),
            copies=None if copies is None else copies[rows].tolist(),
            title=", ".join(Path(path).name for path in files),
            language=language,
            expected=predictor.model.is_trained,
        )
    note(f"{found.answered.sum():,} of {len(found):,} rows located, {found.abroad.sum():,} abroad")
    sample = "" if quoted == len(found) else f"a sample of {quoted:,} of "
    note(f"{output} holds {sample}the texts, with contacts masked")


def _times(table: Table, text: Sequence[str], named: str | None) -> Times | None:
    """The rows' times. A column that the user did not name is no reason to refuse the page."""
    column = table.column("time", named, required=False)
    column = column or find_time_column(next(table.batches()), text)
    note(describe_columns(text=text, times=[column]))
    try:
        return None if column is None else read_times(read_texts(table, [column]))
    except ValueError as error:
        if named is not None:
            raise ValueError(f"column {column!r}: {error}") from None
        warn(f"the page gets no times from column {column!r}: {error}")
        return None
