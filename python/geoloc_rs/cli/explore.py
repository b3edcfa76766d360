"""`geoloc-rs explore`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.options import Keywords
from geoloc_rs.cli.terminal import note
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.support import progress


@click.command()
@options.model
@click.option("--output", "-o", metavar="PAGE.html", required=True, help="The page to write.")
@click.option(
    "--language",
    type=click.Choice(["ja", "en"]),
    help="Of the labels at first; else that of the reader's browser.",
)
@options.time
@options.tables
@options.locator
@options.jobs
def explore(
    files: Sequence[str],
    output: str,
    language: Literal["ja", "en"] | None,
    columns: Keywords,
    reading: ReadOptions,
    choices: Keywords,
) -> None:
    """Write a zoomable map with the texts, as one page for a browser."""
    from geoloc_rs.cli.choices import Choices
    from geoloc_rs.cli.files import check_output, opened, roles
    from geoloc_rs.evaluation.explore.page import check_explorer, write_explorer
    from geoloc_rs.evaluation.explore.times import find_time_column
    from geoloc_rs.tables import read_texts, text_columns

    chosen = Choices(**choices)
    check_explorer(output)
    check_output(output, [*files, *chosen.files])
    predictor = chosen.predictor()
    with opened(files, reading) as table:
        check_explorer(output, table.count())
        text = text_columns(table, columns["text"])
        time = table.column("time-column", columns["time"], required=False)
        time = time or find_time_column(next(table.batches()))
        note(roles(text=text, times=[time]))
        texts = read_texts(table, text)
        times = None if time is None else read_texts(table, [time])

    with progress.shown(), progress.task("Locating and drawing"):
        found = predictor.locate(texts)
        quoted = write_explorer(
            output,
            texts,
            found,
            times=times,
            title=", ".join(Path(path).name for path in files),
            language=language,
            expected=chosen.model is not None,
        )
    note(f"{found.answered.sum():,} of {len(found):,} rows located, {found.abroad.sum():,} abroad")
    sample = "" if quoted == len(found) else f"a sample of {quoted:,} of "
    note(f"{output} holds {sample}the texts, with contacts masked")
