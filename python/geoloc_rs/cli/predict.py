"""`geoloc-rs predict`."""

from collections.abc import Sequence
from dataclasses import replace

import click

from geoloc_rs import scale
from geoloc_rs.cli import options
from geoloc_rs.cli.choices import LocatorOptions
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.files import check_output
from geoloc_rs.cli.rows import RowOptions, write_rows
from geoloc_rs.cli.terminal import note
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.scale.cluster import connect_if
from geoloc_rs.support import progress
from geoloc_rs.tables import check_request


@click.command(cls=Command)
@options.model
@options.output
@click.option("--details", is_flag=True, help="Also add status, municipality, point and mentions.")
@options.by
@options.profiles
@options.rows
@click.option(
    "--map",
    "maps",
    metavar="FILE",
    multiple=True,
    help="Of counts: .png, .svg, .pdf, .html, .geojson.",
)
@click.option("--per-head", is_flag=True, help="Map counts per 100,000 people.")
@click.option("--unique-texts", is_flag=True, help="Count a repeated text once on the map.")
@options.tables
@options.locator
@options.shards
@click.option("--format", metavar="SUFFIX", help="For shards, whose -o is a folder; else parquet.")
@options.jobs
def predict(
    files: Sequence[str],
    output: str | None,
    details: bool,
    by: str | None,
    profiles: Sequence[str],
    rows: RowOptions,
    maps: Sequence[str],
    per_head: bool,
    unique_texts: bool,
    shards: bool,
    scheduler: str | None,
    format: str | None,
    reading: ReadOptions,
    choices: LocatorOptions,
) -> None:
    """Add a region and its probability to every row of a table.

    With - and without -o, it answers each plain or JSON line as it arrives.
    """
    if (per_head or unique_texts) and not maps:
        raise ValueError("--per-head and --unique-texts shape a map, so they need --map FILE")
    request = replace(rows.request(), details=details, profiles=profiles, unique_texts=unique_texts)
    if rows.drop_reposts and (by is not None or shards or scheduler is not None):
        raise ValueError(
            "--drop-reposts compares single texts in one table, so leave out --by and --shards"
        )
    if shards or scheduler is not None:
        if output is None or by is not None or request.picks or request.geotags or profiles or maps:
            raise ValueError(
                "predicting shards needs -o FOLDER, and no --by, --within or --map; "
                "nor --on-site, --lat-column or --profile-column"
            )
        with connect_if(scheduler) as client, progress.shown():
            every, written = scale.predict_shards(
                choices.predictor(),
                files,
                output,
                client=client,
                format=format or "parquet",
                details=details,
                reading=reading,
            )
        note(f"{len(written):,} shards written, {len(every) - len(written):,} were already done")
        return
    if format is not None:
        raise ValueError("--format is for --shards; otherwise the suffix of -o names the format")

    check_request(request, output, by)
    if output in maps:
        raise ValueError(f"{output} cannot hold both the rows and a map; name two files")
    for path in filter(None, [output, *maps]):
        check_output(path, [*files, *choices.files])
    predictor = choices.predictor()
    drawings = None
    if maps:
        from geoloc_rs.cli.maps import Maps  # Matplotlib is slow to import.

        drawings = Maps(maps, predictor.model, per_head, by is not None, request.within)
    tally = write_rows(predictor, files, reading, output, request, by, rows.drop_reposts)
    if drawings is not None:
        drawings.write(tally)
    for usual, free in tally.renamed.items():
        note(f"the table has a column {usual}, so the new one is {free}")
    note(f"{tally.answered:,} of {tally.rows:,} rows answered")
