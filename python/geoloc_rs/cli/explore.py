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
from geoloc_rs.cli.rows import RowOptions, copies_of, geotags_aloud, note_left_out
from geoloc_rs.cli.terminal import note, warn
from geoloc_rs.evaluation.explore.page import check_explorer, write_explorer
from geoloc_rs.evaluation.explore.times import Times, find_time_column, read_times
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.tables import Table
from geoloc_rs.reposts import REPOST
from geoloc_rs.support import progress
from geoloc_rs.tables import read_points, read_texts, text_columns


@click.command(cls=Command)
@options.model
@click.option("--output", "-o", metavar="PAGE.html", required=True, help="The page to write.")
@click.option(
    "--language",
    type=click.Choice(["ja", "en"]),
    help="Of the labels at first; else that of the reader's browser.",
)
@options.time
@click.option(
    "--show-addresses", is_flag=True, help="Leave house numbers and coordinates readable."
)
@options.rows
@options.tables
@options.locator
@options.jobs
def explore(
    files: Sequence[str],
    output: str,
    language: Literal["ja", "en"] | None,
    time: str | None,
    show_addresses: bool,
    picking: RowOptions,
    reading: ReadOptions,
    choices: LocatorOptions,
) -> None:
    """Write a zoomable map with the texts, as one page for a browser."""
    check_explorer(output)
    check_output(output, [*files, *choices.files])
    predictor = choices.predictor()
    request = picking.request()
    with opened(files, reading) as table:
        check_explorer(output, table.count())
        text = text_columns(table, reading.text_column)
        geotags = geotags_aloud(table, request)
        times = _times(table, text, geotags, time)
        points = read_points(table, geotags) if geotags else None
        texts = read_texts(table, text)

    copies = copies_of(texts, predictor, points) if picking.drop_reposts else None
    rows = np.arange(len(texts)) if copies is None else np.flatnonzero(copies != REPOST)
    read = len(rows)
    with progress.shown(), progress.task("Locating and drawing"):
        found = predictor.locate(texts[rows], geotags=None if points is None else points[rows])
        if request.picks:
            rows = rows[request.keeps(found)]
            note_left_out(request, read - len(rows), len(rows))
            found = predictor.locate(texts[rows], geotags=None if points is None else points[rows])
        quoted = write_explorer(
            output,
            texts[rows],
            found,
            times=None if times is None or np.isnat(times[rows]).all() else times[rows].tolist(),
            left_out=read - len(rows),
            row_numbers=None if len(rows) == len(texts) else (rows + 1).tolist(),
            copies=None if copies is None else copies[rows].tolist(),
            prefecture=request.within.prefecture if request.within else None,
            title=", ".join(Path(path).name for path in files),
            language=language,
            expected=predictor.model.is_trained,
            show_addresses=show_addresses,
        )
    note(f"{found.answered.sum():,} of {len(found):,} rows located, {found.abroad.sum():,} abroad")
    sample = "" if quoted == len(found) else f"a sample of {quoted:,} of "
    addresses = ", and addresses readable" if show_addresses else ""
    note(f"{output} holds {sample}the texts, with contacts masked{addresses}")


def _times(
    table: Table, text: Sequence[str], geotags: Sequence[str], named: str | None
) -> Times | None:
    """The rows' times. A column that the user did not name is no reason to refuse the page."""
    column = table.column("time", named, required=False)
    column = column or find_time_column(next(table.batches()), text)
    note(describe_columns(text=text, times=[column], geotags=geotags))
    try:
        return None if column is None else read_times(read_texts(table, [column]))
    except ValueError as error:
        if named is not None:
            raise ValueError(f"column {column!r}: {error}") from None
        warn(f"the page gets no times from column {column!r}: {error}")
        return None
