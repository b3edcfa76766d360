"""`geoloc-rs experiment`."""

from collections.abc import Sequence
from functools import partial

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.options import Keywords
from geoloc_rs.cli.terminal import note, show_result
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.support import progress

# An argument of `EntityTransformer`, in place of the paper's.
_change = partial(options.gathered, "changes")


@click.group(no_args_is_help=False)
def experiment() -> None:
    """Repeat a paper's experiment on your data."""


@experiment.command()
@options.by
@click.option(
    "--min-posts",
    metavar="N",
    type=click.IntRange(1),
    default=50,
    help="With --by, leave out authors with fewer texts; by default 50.",
)
@click.option(
    "--steps", metavar="T", type=int, multiple=True, help="In place of the paper's three."
)
@click.option(
    "--cap", metavar="C", type=float, multiple=True, help="In place of the paper's seven."
)
@options.json
@options.tables
@options.labels
@options.regions
@options.seed
@options.jobs
def authors(
    files: Sequence[str],
    min_posts: int,
    steps: Sequence[int],
    cap: Sequence[float],
    json: bool,
    seed: int,
    columns: Keywords,
    reading: ReadOptions,
    choices: Keywords,
) -> None:
    """Suhara et al.'s Table 2: naive Bayes, MPA and DSMPA over five folds."""
    from geoloc_rs.cli.choices import Choices
    from geoloc_rs.cli.files import labelled, opened
    from geoloc_rs.evaluation.authors import compare
    from geoloc_rs.linear.search import PAPER_C, PAPER_STEPS

    locator = Choices(**choices).estimator()
    linker = locator.make_linker()
    with opened(files, reading) as table:
        data = labelled(table, columns, linker)
    with progress.shown():
        comparison = compare(
            data.texts,
            data.labels,
            by=data.by,
            groups=data.groups,
            regions=linker.regions,
            min_posts=min_posts,
            C=cap or PAPER_C,
            n_steps=steps or PAPER_STEPS,
            seed=seed,
            n_jobs=locator.n_jobs,
        )
    show_result(comparison, comparison.to_dict(), json)


@experiment.command()
@click.option("--valid", metavar="FILE", multiple=True, help="Rows that choose epoch and rate.")
@click.option(
    "--test", metavar="FILE", multiple=True, help="Rows to report on; else a 3:1:1 split."
)
@click.option("--output", "-o", metavar="FOLDER", help="Keeps each run, and resumes from there.")
@click.option("--variant", metavar="NAME", multiple=True, help="Such as entity-infuse; else all.")
@click.option("--seed", metavar="N", type=options.SEEDS, multiple=True, help="Else 0, 1 and 2.")
@click.option("--learning-rate", metavar="RATE", type=float, multiple=True, help="A rate to try.")
@_change("--transformer", "model", metavar="NAME", help="A hub model or folder; else the paper's.")
@_change("--vectors", metavar="FILE", help="Entity vectors; else from the encoder.")
@_change("--layers", metavar="N", type=int, help="Keep only the encoder's first layers.")
@_change("--pooling", type=click.Choice(["first", "mean"]), help="The tokens that are classified.")
@_change("--epochs", metavar="N", type=int, help="In place of the paper's.")
@_change("--batch-size", metavar="N", type=int, help="In place of the paper's.")
@_change("--head-learning-rate", metavar="RATE", type=float, help="The classifier's rate.")
@_change("--max-length", metavar="N", type=int, help="The most tokens read.")
@click.option("--location-column", metavar="COLUMN", help="Profiles' locations: a second sentence.")
@click.option("--links-column", metavar="COLUMN", help="Gold links, in the parts that have them.")
@click.option(
    "--rules",
    type=click.Choice(["context", "paper"]),
    default="context",
    help="Link in context, or to the most linked entity.",
)
@click.option(
    "--finder", type=click.Choice(["matcher", "ginza"]), default="matcher", help="Finds mentions."
)
@options.gazetteer
@options.json
@options.tables
@options.labels
def entities(
    files: Sequence[str],
    valid: Sequence[str],
    test: Sequence[str],
    output: str | None,
    variant: Sequence[str],
    seed: Sequence[int],
    learning_rate: Sequence[float],
    location_column: str | None,
    links_column: str | None,
    rules: str,
    finder: str,
    json: bool,
    changes: Keywords,
    columns: Keywords,
    reading: ReadOptions,
    choices: Keywords,
) -> None:
    """Yamamoto and Inui's Tables 1 to 3: nine transformers, with and without entities."""
    from geoloc_rs.cli.choices import Choices
    from geoloc_rs.cli.files import labelled, opened
    from geoloc_rs.evaluation.entities import VARIANTS, Variant, compare
    from geoloc_rs.evaluation.entity_examples import read_examples, three_parts
    from geoloc_rs.io.headers import matching
    from geoloc_rs.places.linker import linker_for
    from geoloc_rs.places.selection import select_linker
    from geoloc_rs.transformer import Examples

    if bool(valid) != bool(test):
        raise ValueError("give both --valid and --test, or neither to have FILE... split")
    variants = list(map(Variant.named, variant)) or VARIANTS
    knowledge = Choices(**choices).knowledge()
    builtin = (knowledge, rules, finder) == (None, "context", "matcher")
    linker = None if builtin else select_linker(knowledge, rules=rules, finder=finder)

    def read(paths: Sequence[str], *, tested: bool) -> tuple[Examples, list[str] | None]:
        with opened(paths, reading) as table:
            data = labelled(table, columns, linker_for())
            # As in the paper, only the test set need be linked by people.
            linked = links_column and (tested or matching(table.columns, links_column))
            links = links_column if linked else None
            return read_examples(table, data, location_column, links, knowledge), data.groups

    if test:
        parts = [read(paths, tested=paths is test)[0] for paths in (files, valid, test)]
    else:
        parts = three_parts(*read(files, tested=True))
        note("split 3:1:1 into train, valid and test; --valid and --test name your own")
    with progress.shown():
        comparison = compare(
            *parts,
            seeds=seed or (0, 1, 2),
            learning_rates=learning_rate,
            variants=variants,
            linker=linker,
            folder=output,
            **{name: value for name, value in sorted(changes.items()) if value is not None},
        )
    show_result(comparison, comparison.to_dict(), json)
