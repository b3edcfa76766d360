"""`geoloc-rs train`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Option

from geoloc_rs import scale
from geoloc_rs.cli import options
from geoloc_rs.cli.terminal import show
from geoloc_rs.support import progress

if TYPE_CHECKING:
    from geoloc_rs.locator import Locator

_TERMS = {"char": "runs of characters", "word": "words", "space": "words between spaces"}


def train(
    files: options.Files,
    output: Annotated[str, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    valid: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Rows to choose the settings on, and never to learn from."),
    ] = None,
    update: Annotated[
        str | None, Option(metavar="MODEL", help="Teach this model more, instead of a new one.")
    ] = None,
    transformer: Annotated[
        str | None, Option(metavar="NAME", help="Also fine-tune this hub model or folder.")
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
    shards: options.Shards = False,
    scheduler: options.Scheduler = None,
    scratch: Annotated[
        str | None, Option(metavar="FOLDER", help="For shards: a folder that every worker sees.")
    ] = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
) -> None:
    """Learn a model from labelled texts, choosing its own settings."""
    from geoloc_rs.cli.files import check_archive, labelled, opened
    from geoloc_rs.cli.locators import Choices, cluster
    from geoloc_rs.labelled import Columns, Labelled

    sharded = shards or scheduler is not None
    if sharded and (valid or update):
        raise ValueError("training from shards takes neither --valid nor --update")
    if scratch is not None and not sharded:
        raise ValueError("--scratch needs --shards or --scheduler")
    if update is not None and (valid or transformer or group_column):
        raise ValueError(
            "--update keeps the model's settings, so leave out --valid, --transformer and "
            "--group-column"
        )
    choices = Choices(
        model=update,
        regions=regions,
        name_property=name_property,
        gazetteer=gazetteer,
        gazetteer_only=gazetteer_only,
        near=near,
        decision=decision,
        threshold=threshold,
        jobs=jobs,
    )
    check_archive(output, "model", [*files, *(valid or ())])
    branch = None
    if transformer is not None:
        from geoloc_rs.transformer import EntityTransformer

        branch = EntityTransformer(transformer, random_state=seed)
    locator = choices.estimator(transformer=branch, random_state=seed)
    columns = Columns(
        text_column or (), label_column, lat_column, lon_column, profile_column, by, group_column
    )

    def read(paths: list[str]) -> Labelled:
        with opened(paths, sheet, encoding) as table:
            return labelled(table, columns, locator.linker_ if update else locator.make_linker())

    if sharded:
        with cluster(scheduler) as client, progress.shown():
            scale.train_shards(
                locator,
                files,
                client=client,
                columns=columns,
                scratch=scratch,
                sheet=sheet,
                encoding=encoding,
            )
    elif update:
        data = read(files)
        with progress.shown():
            locator.partial_fit(data.texts, data.labels, by=data.by)
    else:
        data, held = read(files), read(valid) if valid else None
        held_out = None if held is None else (held.texts, held.labels)
        with_authors = (held.texts, held.labels, held.by) if held and held.by else held_out
        with progress.shown():
            locator.fit(data.texts, data.labels, groups=data.groups, by=data.by, valid=with_authors)
    locator.save(output)
    show(*_chosen(locator, "texts" if by is None else "authors"), f"saved {output}")


def _chosen(locator: "Locator", documents: str) -> Iterator[str]:
    model = locator.model_
    assert model is not None
    counts = model.label_counts
    seen = f"{(counts > 0).sum():,} of {len(counts):,} regions"
    yield f"learned from {counts.sum():,} {documents} in {seen}"
    yield f"  place names: {len(locator.linker_.gazetteer):,} entities"
    for branch in model.branches:
        terms = _TERMS[branch.vectorizer.analyzer]
        yield f"  {terms}: {len(branch.weights):,} terms, {branch.cost} cost, C = {branch.C:g}"
    if model.transformer is not None:
        yield f"  transformer: {model.transformer.model}"
    yield f"  decision: {locator.decision}, threshold {locator.threshold:g}"
