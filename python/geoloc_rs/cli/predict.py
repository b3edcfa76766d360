"""`geoloc-rs predict`."""

from contextlib import nullcontext
from typing import Annotated

from typer import Option

from geoloc_rs import scale
from geoloc_rs.cli import options
from geoloc_rs.cli.terminal import note
from geoloc_rs.support import progress


def predict(
    files: options.Files,
    model: options.Model = None,
    output: Annotated[
        str | None,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help=".csv, .tsv, .xlsx, .jsonl or .parquet; else CSV on standard output.",
        ),
    ] = None,
    details: Annotated[
        bool, Option("--details", help="Also add the municipality, coordinates and mentions.")
    ] = False,
    by: options.By = None,
    maps: Annotated[
        list[str] | None,
        Option("--map", metavar="FILE", help="Map the counts: .png, .svg, .html or .geojson."),
    ] = None,
    per_head: Annotated[bool, Option("--per-head", help="Map counts per 100,000 people.")] = False,
    unique_texts: Annotated[
        bool, Option("--unique-texts", help="Count a repeated text once on the map.")
    ] = False,
    text_column: options.TextColumns = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    near: options.Near = None,
    gazetteer: options.Gazetteer = None,
    gazetteer_only: options.GazetteerOnly = False,
    regions: options.Regions = None,
    name_property: options.NameProperty = None,
    decision: options.Decision = None,
    threshold: options.Threshold = None,
    shards: options.Shards = False,
    scheduler: options.Scheduler = None,
    suffix: Annotated[
        str | None,
        Option(
            "--format", metavar="SUFFIX", help="For shards, whose -o is a folder; else parquet."
        ),
    ] = None,
    jobs: options.Jobs = -1,
) -> None:
    """Add a region and its probability to every row of a table."""
    from geoloc_rs.cli.files import check_output, opened, roles
    from geoloc_rs.cli.locators import CAVEAT, Choices, cluster
    from geoloc_rs.tables import predict_table, text_columns

    if (per_head or unique_texts) and not maps:
        raise ValueError("--per-head and --unique-texts shape a map, so they need --map FILE")
    choices = Choices(
        model=model,
        regions=regions,
        name_property=name_property,
        gazetteer=gazetteer,
        gazetteer_only=gazetteer_only,
        near=near,
        decision=decision,
        threshold=threshold,
        jobs=jobs,
    )
    if shards or scheduler is not None:
        if output is None or by is not None or maps:
            raise ValueError("predicting shards needs -o FOLDER, and takes neither --by nor --map")
        with cluster(scheduler) as client, progress.shown():
            every, written = scale.predict_shards(
                choices.estimator(builtin=True),
                files,
                output,
                client=client,
                format=suffix or "parquet",
                columns=text_column or (),
                details=details,
                sheet=sheet,
                encoding=encoding,
            )
        if model is None:
            note(CAVEAT)
        note(f"{len(written):,} shards written, {len(every) - len(written):,} were already done")
        return

    if suffix is not None:
        raise ValueError("--format is for --shards; otherwise the suffix of -o names the format")
    for path in filter(None, [output, *(maps or ())]):
        check_output(path, [*files, *choices.files])
    locator = choices.fitted()
    region_set = locator.linker_.regions
    for path in maps or ():
        from geoloc_rs.evaluation.maps import check_map, write_map

        check_map(path, regions=region_set, per_head=per_head)

    with opened(files, sheet, encoding) as table:
        columns, by = text_columns(table, text_column or ()), table.column("by", by, required=False)
        note(roles(text=columns, authors=[by]))
        # A bar would be drawn across the rows on standard output.
        with progress.shown() if output else nullcontext():
            tally = predict_table(
                locator, table, output, columns, by=by, details=details, unique_texts=unique_texts
            )
    for path in maps or ():
        write_map(
            path, tally.counts, regions=region_set, unlocated=tally.unlocated, per_head=per_head
        )

    for usual, free in tally.renamed.items():
        note(f"the table has a column {usual}, so the new one is {free}")
    if model is None:
        note(CAVEAT)
    note(f"{tally.answered:,} of {tally.rows:,} rows answered")
