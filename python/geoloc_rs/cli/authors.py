"""`geoloc-rs authors`."""

from collections.abc import Sequence

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.choices import LocatorOptions
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.files import check_output, describe_columns, opened
from geoloc_rs.cli.terminal import note
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.output import writing
from geoloc_rs.tables import (
    Request,
    check_request,
    profile_columns,
    read_keys,
    read_texts,
    text_columns,
)


@click.command(cls=Command)
@options.by
@options.profiles
@options.output
@options.tables
@options.model
@options.locator
@options.jobs
def authors(
    files: Sequence[str],
    by: str | None,
    profiles: Sequence[str],
    output: str | None,
    reading: ReadOptions,
    choices: LocatorOptions,
) -> None:
    """Write one row for each author, with the region where they live."""
    if output is not None:
        check_output(output, [*files, *choices.files])
    predictor = choices.predictor()
    with opened(files, reading) as table:
        by = table.column("by", by or ("author" if table.from_x else None))
        check_request(Request(), output, by)
        texts, profiles = text_columns(table, reading.text_column), profile_columns(table, profiles)
        note(describe_columns(text=texts, authors=[by], profiles=profiles))
        found = predictor.locate(
            read_texts(table, texts),
            by=read_keys(table, by),
            profiles=read_texts(table, profiles) if profiles else None,
        )
    rows = found.authors_frame()
    with writing(output, rows=rows.__len__) as write:
        write(rows)
    note(f"{rows['region'].count():,} of {len(rows):,} authors located")
