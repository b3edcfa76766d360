"""`geoloc-rs mentions`."""

from collections.abc import Sequence

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.choices import LocatorOptions
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.files import check_output
from geoloc_rs.cli.rows import write_rows
from geoloc_rs.cli.terminal import note
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.model.within import Within
from geoloc_rs.support.checks import counted
from geoloc_rs.tables import Request


@click.command(cls=Command)
@options.output
@options.within
@options.tables
@options.model
@options.near
@options.gazetteer
@options.jobs
def mentions(
    files: Sequence[str],
    output: str | None,
    within: Sequence[str],
    reading: ReadOptions,
    choices: LocatorOptions,
) -> None:
    """Write one row for each place that a text names, after the columns of the text's own row."""
    if output is not None:
        check_output(output, [*files, *choices.files])
    request = Request(mentions=True, within=Within(within) if within else None)
    tally = write_rows(choices.predictor(), files, reading, output, request)
    if tally.renamed:
        note(f"the input's {', '.join(tally.renamed)} became {', '.join(tally.renamed.values())}")
    note(f"{counted(tally.mentions, 'mention')} in {counted(tally.rows, 'row')}")
