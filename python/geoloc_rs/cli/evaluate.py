"""`geoloc-rs evaluate`."""

from collections.abc import Sequence
from pathlib import Path

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.choices import LocatorOptions
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.files import check_output, labelled_rows, opened
from geoloc_rs.cli.terminal import note, show_result
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.labelled import Columns
from geoloc_rs.results.metrics import Metrics
from geoloc_rs.results.outcomes import Outcomes
from geoloc_rs.support import progress
from geoloc_rs.training.examples import Examples


@click.command(cls=Command)
@options.model
@options.json
@click.option("--report", metavar="FILE.html", help="Also write a page of charts and errors.")
@options.by
@options.tables
@options.labels
@options.locator
@options.jobs
def evaluate(
    files: Sequence[str],
    json: bool,
    report: str | None,
    columns: Columns,
    reading: ReadOptions,
    choices: LocatorOptions,
) -> None:
    """Score a model, or the built-in locator, on labelled texts."""
    if report is not None:
        if Path(report).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"{report}: a report's name must end in .html")
        check_output(report, [*files, *choices.files])
    predictor = choices.predictor()
    with opened(files, reading) as table:
        data = labelled_rows(table, columns, predictor.linker)
        unlabelled = table.count() - len(data.rows)

    regions = predictor.linker.regions
    examples = Examples.of(data.texts, data.labels, regions, data.groups, data.by)
    with progress.shown(), progress.task("Locating"):
        found = predictor.locate_documents(examples.documents)
    scores = Metrics.of(Outcomes.of(examples.y, found))
    if report is not None:
        from geoloc_rs.evaluation.report import write_report  # Matplotlib is slow to import.

        who = "The built-in locator" if choices.model is None else Path(choices.model).name
        write_report(
            report,
            regions=regions,
            y_true=[regions.names[region] for region in examples.y.tolist()],
            y_pred=found.labels,
            confidence=found.confidence,
            answered=found.answered,
            abroad=found.abroad,
            texts=examples.texts,
            groups=data.groups and examples.groups,
            spans=found.spans,
            title=f"{who} on {', '.join(Path(path).name for path in files)}",
        )

    if data.by is not None:
        note(f"each of the {len(examples):,} authors counts as one row")
    show_result(scores, scores.to_dict() | {"unlabelled": unlabelled}, json)
