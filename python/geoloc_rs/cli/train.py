"""`geoloc-rs train`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import click

import geoloc_rs.transformer
from geoloc_rs import scale
from geoloc_rs.cli import options
from geoloc_rs.cli.choices import LocatorOptions
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.files import check_archive, labelled_rows, opened
from geoloc_rs.cli.terminal import show
from geoloc_rs.evidence.terms import Terms
from geoloc_rs.evidence.transformer import Transformer
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.labelled import Columns, Labelled
from geoloc_rs.model.file import ModelFile
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.linker import Linker
from geoloc_rs.scale.cluster import connect_if
from geoloc_rs.support import progress
from geoloc_rs.support.seeds import draw_seed
from geoloc_rs.training import update as updating
from geoloc_rs.training.examples import Examples

_TERMS = {"char": "runs of characters", "word": "words", "space": "words between spaces"}


@click.command(cls=Command)
@click.option("--output", "-o", metavar="MODEL", required=True, help="The file to write.")
@click.option("--valid", metavar="FILE", multiple=True, help="Rows to calibrate on, not to learn.")
@click.option("--update", metavar="MODEL", help="Teach this model more, instead of a new one.")
@click.option("--transformer", metavar="NAME", help="Also fine-tune this hub model or folder.")
@options.by
@options.tables
@options.labels
@options.locator
@options.shards
@click.option("--scratch", metavar="FOLDER", help="For shards: a folder that every worker sees.")
@options.seed
@options.jobs
def train(
    files: Sequence[str],
    output: str,
    valid: Sequence[str],
    update: str | None,
    transformer: str | None,
    shards: bool,
    scheduler: str | None,
    scratch: str | None,
    seed: int,
    columns: Columns,
    reading: ReadOptions,
    choices: LocatorOptions,
) -> None:
    """Learn a calibrated model from labelled texts."""
    sharded = shards or scheduler is not None
    if sharded and (valid or update):
        raise ValueError("training from shards takes neither --valid nor --update")
    if scratch is not None and not sharded:
        raise ValueError("--scratch needs --shards or --scheduler")
    if update is not None and (valid or transformer):
        raise ValueError(
            "--update keeps the model's settings, so leave out --valid and --transformer"
        )
    choices = replace(choices, model=update)
    check_archive(output, "model", [*files, *valid])
    old = None if update is None else choices.open(update)

    def read(paths: Sequence[str], linker: Linker) -> Labelled:
        with opened(paths, reading) as table:
            return labelled_rows(table, columns, linker)

    if old is not None and old.predictor.model.is_trained:
        new = _updated(old, read(files, old.predictor.linker), seed)
        new.save(output)
        show(*_summary(new.predictor, columns), f"saved {output}")
        return

    locator = _locator(choices) if old is None else geoloc_rs.Locator.of(old)
    locator.random_state = seed
    if transformer is not None:
        locator.transformer = geoloc_rs.transformer.EntityTransformer(transformer)
    if sharded:
        with connect_if(scheduler) as client, progress.shown():
            scale.train_shards(
                locator,
                files,
                client=client,
                columns=columns,
                scratch=scratch,
                reading=reading,
            )
    else:
        linker = locator.make_linker()
        data, held = read(files, linker), read(valid, linker) if valid else None
        held_out = None if held is None else (held.texts, held.labels)
        with_authors = (held.texts, held.labels, held.by) if held and held.by else held_out
        with progress.shown():
            locator.fit(data.texts, data.labels, groups=data.groups, by=data.by, valid=with_authors)
    locator.save(output)
    show(*_summary(locator.predictor(), columns), f"saved {output}")


def _updated(old: ModelFile, data: Labelled, seed: int) -> ModelFile:
    """`Locator.partial_fit`, without the wait for scikit-learn to be imported."""
    predictor = old.predictor
    examples = Examples.of(data.texts, data.labels, predictor.linker.regions, data.groups, data.by)
    with progress.shown():
        model = updating.update(predictor.model, examples, draw_seed(seed), predictor.n_jobs)
    return old._replace(predictor=replace(predictor, model=model), seed=seed)


def _locator(choices: LocatorOptions) -> "geoloc_rs.Locator":
    return geoloc_rs.Locator(
        choices.region_set(),
        gazetteer=choices.knowledge(),
        near=choices.near or None,
        decision=choices.decision or "balanced",
        threshold=choices.threshold or 0.0,
        n_jobs=choices.n_jobs,
    )


def _summary(predictor: Predictor, columns: Columns) -> Iterator[str]:
    counts = predictor.model.priors.label_counts
    documents = "texts" if columns.by is None else "authors"
    assert counts is not None
    seen = f"{(counts > 0).sum():,} of {len(counts):,} regions"
    yield f"learned from {counts.sum():,} {documents} in {seen}"
    yield f"  place names: {len(predictor.linker.gazetteer):,} entities"
    for name, source in predictor.model.sources.items():
        if isinstance(source, Terms):
            settings = f"{source.cost} cost, C = {source.C:g}"
            yield f"  {_TERMS[name]}: {len(source.vocabulary):,} terms, {settings}"
        elif isinstance(source, Transformer):
            yield f"  transformer: {source.classifier.model}"
    yield f"  decision: {predictor.decision}, threshold {predictor.threshold:g}"
