"""`geoloc-rs mentions`."""

from collections.abc import Sequence
from dataclasses import replace

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.choices import LocatorOptions
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.files import check_output
from geoloc_rs.cli.rows import RowOptions, write_rows
from geoloc_rs.cli.terminal import note
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.support.checks import counted


@click.command(cls=Command)
@options.output
@options.rows
@click.option(
    "--map", "maps", metavar="FILE", multiple=True, help="Of the spots: .png, .svg or .pdf."
)
@options.tables
@options.model
@options.near
@options.gazetteer
@options.jobs
def mentions(
    files: Sequence[str],
    output: str | None,
    rows: RowOptions,
    maps: Sequence[str],
    reading: ReadOptions,
    choices: LocatorOptions,
) -> None:
    """Write one row for each place that a text names, after the columns of the text's own row."""
    for path in filter(None, [output, *maps]):
        check_output(path, [*files, *choices.files])
    request = replace(rows.request(), mentions=True)
    if maps:
        # Matplotlib is slow to import.
        from geoloc_rs.evaluation.drawing.style import PICTURES, check_suffix
        from geoloc_rs.evaluation.spots import Spots

        for path in maps:
            check_suffix(path, PICTURES)
        spots = Spots()
        request = replace(request, on_mentions=spots.add)
    predictor = choices.predictor()
    tally = write_rows(predictor, files, reading, output, request, None, rows.drop_reposts)
    for path in maps:
        spots.write(path, request.within.prefecture if request.within else None)
    if tally.renamed:
        note(f"the input's {', '.join(tally.renamed)} became {', '.join(tally.renamed.values())}")
    note(f"{counted(tally.mentions, 'mention')} in {counted(tally.rows, 'row')}")
