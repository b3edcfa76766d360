"""`geoloc-rs predict`."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.options import Keywords
from geoloc_rs.cli.terminal import note
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.support import progress

if TYPE_CHECKING:
    from geoloc_rs.cli.choices import Choices


@click.command()
@options.model
@click.option(
    "--output",
    "-o",
    metavar="FILE",
    help=".csv, .tsv, .xlsx, .jsonl or .parquet; else CSV on standard output.",
)
@click.option("--details", is_flag=True, help="Also add municipality, coordinates and mentions.")
@options.by
@click.option(
    "--map", "maps", metavar="FILE", multiple=True, help="Of counts: .png, .svg, .html or .geojson."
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
    maps: Sequence[str],
    per_head: bool,
    unique_texts: bool,
    shards: bool,
    scheduler: str | None,
    format: str | None,
    columns: Keywords,
    reading: ReadOptions,
    choices: Keywords,
) -> None:
    """Add a region and its probability to every row of a table."""
    from geoloc_rs.cli.choices import CAVEAT, Choices

    if (per_head or unique_texts) and not maps:
        raise ValueError("--per-head and --unique-texts shape a map, so they need --map FILE")
    chosen = Choices(**choices)
    if shards or scheduler is not None:
        if output is None or columns["by"] is not None or maps:
            raise ValueError("predicting shards needs -o FOLDER, and takes neither --by nor --map")
        settings = {"format": format or "parquet", "columns": columns["text"], "details": details}
        settings |= {"reading": reading}
        summary = _shards(chosen, files, output, scheduler, **settings)
    elif format is not None:
        raise ValueError("--format is for --shards; otherwise the suffix of -o names the format")
    else:
        settings = {"details": details, "unique_texts": unique_texts}
        summary = _table(chosen, files, output, maps, per_head, columns, reading, **settings)
    if chosen.model is None:
        note(CAVEAT)
    note(summary)


def _shards(
    chosen: "Choices", files: Sequence[str], output: str, scheduler: str | None, **settings: Any
) -> str:
    from geoloc_rs.scale import predict_shards
    from geoloc_rs.scale.cluster import connect_if

    with connect_if(scheduler) as client, progress.shown():
        every, written = predict_shards(
            chosen.predictor(), files, output, client=client, **settings
        )
    return f"{len(written):,} shards written, {len(every) - len(written):,} were already done"


def _table(
    chosen: "Choices",
    files: Sequence[str],
    output: str | None,
    maps: Sequence[str],
    per_head: bool,
    columns: Keywords,
    reading: ReadOptions,
    **settings: Any,
) -> str:
    from geoloc_rs.cli.files import check_output, opened, roles
    from geoloc_rs.tables import predict_table, text_columns

    for path in filter(None, [output, *maps]):
        check_output(path, [*files, *chosen.files])
    predictor = chosen.predictor()
    regions = predictor.linker.regions
    for path in maps:
        from geoloc_rs.evaluation.maps import check_map, write_map

        check_map(path, regions=regions, per_head=per_head)

    with opened(files, reading) as table:
        texts = text_columns(table, columns["text"])
        by = table.column("by", columns["by"], required=False)
        note(roles(text=texts, authors=[by]))
        # A bar would be drawn across the rows on standard output.
        with progress.shown() if output else nullcontext():
            tally = predict_table(predictor, table, output, texts, by=by, **settings)
    for path in maps:
        write_map(path, tally.counts, regions=regions, unlocated=tally.unlocated, per_head=per_head)
    for usual, free in tally.renamed.items():
        note(f"the table has a column {usual}, so the new one is {free}")
    return f"{tally.answered:,} of {tally.rows:,} rows answered"
