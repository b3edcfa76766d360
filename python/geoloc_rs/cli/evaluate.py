"""`geoloc-rs evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from geoloc_rs.cli import options
from geoloc_rs.cli.terminal import note, show, show_json
from geoloc_rs.support import progress


def evaluate(
    files: options.Files,
    model: options.Model = None,
    json: options.Json = False,
    report: Annotated[
        str | None, Option(metavar="FILE.html", help="Also write a page of charts and errors.")
    ] = None,
    by: options.By = None,
    group_column: options.GroupColumn = None,
    text_column: options.TextColumns = None,
    label_column: options.LabelColumn = None,
    lat_column: options.LatColumn = None,
    lon_column: options.LonColumn = None,
    profile_column: options.ProfileColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    near: options.Near = None,
    gazetteer: options.Gazetteer = None,
    gazetteer_only: options.GazetteerOnly = False,
    regions: options.Regions = None,
    name_property: options.NameProperty = None,
    decision: options.Decision = None,
    threshold: options.Threshold = None,
    jobs: options.Jobs = -1,
) -> None:
    """Score a model, or the built-in locator, on labelled texts."""
    from geoloc_rs.cli.files import check_output, labelled, opened
    from geoloc_rs.cli.locators import CAVEAT, Choices
    from geoloc_rs.evaluation import metrics
    from geoloc_rs.labelled import Columns
    from geoloc_rs.model.examples import Examples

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
    if report is not None:
        if Path(report).suffix.lower() not in (".html", ".htm"):
            raise ValueError(f"{report}: a report's name must end in .html")
        check_output(report, [*files, *choices.files])
    locator = choices.fitted()
    columns = Columns(
        text_column or (), label_column, lat_column, lon_column, profile_column, by, group_column
    )
    with opened(files, sheet, encoding) as table:
        data = labelled(table, columns, locator.linker_)
        unlabelled = table.count() - len(data.rows)

    region_set = locator.linker_.regions
    examples = Examples.of(data.texts, data.labels, region_set, data.groups, data.by)
    with progress.shown(), progress.task("Locating"):
        found = locator.locate(examples.texts)
    truth = [region_set.names[region] for region in examples.y.tolist()]
    scores = metrics.evaluate(
        truth,
        found.labels,
        regions=region_set,
        answered=found.answered,
        confidence=found.confidence,
    )
    if report is not None:
        from geoloc_rs.evaluation.report import write_report

        who = "The built-in locator" if model is None else Path(model).name
        write_report(
            report,
            regions=region_set,
            y_true=truth,
            y_pred=found.labels,
            confidence=found.confidence,
            answered=found.answered,
            texts=examples.texts,
            groups=data.groups and examples.groups,
            spans=found.spans,
            title=f"{who} on {', '.join(Path(path).name for path in files)}",
        )

    if by is not None:
        note(f"each of the {len(examples):,} authors counts as one row")
    if json:
        show_json(scores.to_dict() | {"unlabelled": unlabelled})
    else:
        show(*str(scores).split("\n"))
    if model is None:
        note(CAVEAT)
