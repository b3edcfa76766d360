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
from geoloc_rs.cli.terminal import note
from geoloc_rs.evaluation.explore.page import check_explorer, write_explorer
from geoloc_rs.evaluation.explore.times import find_time_column
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.model.within import Within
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
@options.tables
@options.locator
@options.jobs
def explore(
    files: Sequence[str],
    output: str,
    language: Literal["ja", "en"] | None,
    time: str | None,
    within: Sequence[str],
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
        time = table.column("time", time, required=False)
        time = time or find_time_column(next(table.batches()))
        note(describe_columns(text=text, times=[time]))
        texts = read_texts(table, text)
        times = None if time is None else read_texts(table, [time])

    with progress.shown(), progress.task("Locating and drawing"):
        found, rows = predictor.locate(texts), np.arange(len(texts))
        if places is not None:
            rows = rows[places.rows(found)]
            note(f"left out {len(texts) - len(rows):,} of {len(texts):,} rows, not about {places}")
            texts, times = texts[rows], None if times is None else times[rows]
            found = predictor.locate(texts)
        quoted = write_explorer(
            output,
            texts,
            found,
            times=times,
            row_numbers=None if places is None else (rows + 1).tolist(),
            title=", ".join(Path(path).name for path in files),
            language=language,
            expected=predictor.model.is_trained,
        )
    note(f"{found.answered.sum():,} of {len(found):,} rows located, {found.abroad.sum():,} abroad")
    sample = "" if quoted == len(found) else f"a sample of {quoted:,} of "
    note(f"{output} holds {sample}the texts, with contacts masked")
