"""`geoloc-rs experiment`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.choices import LocatorOptions
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.files import labelled_rows, opened
from geoloc_rs.cli.terminal import note, show_result
from geoloc_rs.evaluation.authors import compare as compare_on_authors
from geoloc_rs.evaluation.entities import VARIANTS, Variant, compare
from geoloc_rs.evaluation.entity_examples import read_examples, three_parts
from geoloc_rs.io.headers import matching
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.labelled import Columns
from geoloc_rs.linear.search import PAPER_C, PAPER_STEPS
from geoloc_rs.locator import Locator
from geoloc_rs.places.linker import linker_for
from geoloc_rs.places.selection import select_linker
from geoloc_rs.support import progress
from geoloc_rs.transformer import Examples


@dataclass(frozen=True)
class Departures:
    """Arguments of `EntityTransformer`. None keeps the paper's setting."""

    batch_size: int | None
    epochs: int | None
    head_learning_rate: float | None
    layers: int | None
    max_length: int | None
    pooling: str | None
    transformer: str | None
    vectors: str | None

    def arguments(self) -> dict[str, Any]:
        """Those that were given."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return {"model" if name == "transformer" else name: given[name] for name in given}


@click.group(no_args_is_help=False)
def experiment() -> None:
    """Repeat a paper's experiment on your data."""


@experiment.command(cls=Command)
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
    columns: Columns,
    reading: ReadOptions,
    choices: LocatorOptions,
) -> None:
    """Suhara et al.'s Table 2: naive Bayes, MPA and DSMPA over five folds."""
    linker = Locator(choices.region_set()).make_linker()
    with opened(files, reading) as table:
        data = labelled_rows(table, columns, linker)
    with progress.shown():
        comparison = compare_on_authors(
            data.texts,
            data.labels,
            by=data.by,
            groups=data.groups,
            regions=linker.regions,
            min_posts=min_posts,
            C=cap or PAPER_C,
            n_steps=steps or PAPER_STEPS,
            seed=seed,
            n_jobs=choices.n_jobs,
        )
    show_result(comparison, comparison.to_dict(), json)


@experiment.command(cls=Command)
@click.option("--valid", metavar="FILE", multiple=True, help="Rows that choose epoch and rate.")
@click.option(
    "--test", metavar="FILE", multiple=True, help="Rows to report on; else a 3:1:1 split."
)
@click.option("--output", "-o", metavar="FOLDER", help="Keeps each run, and resumes from there.")
@click.option("--variant", metavar="NAME", multiple=True, help="Such as entity-infuse; else all.")
@click.option("--seed", metavar="N", type=options.SEEDS, multiple=True, help="Else 0, 1 and 2.")
@click.option("--learning-rate", metavar="RATE", type=float, multiple=True, help="A rate to try.")
@click.option("--transformer", metavar="NAME", help="A hub model or folder; else the paper's.")
@click.option("--vectors", metavar="FILE", help="Entity vectors; else from the encoder.")
@click.option("--layers", metavar="N", type=int, help="Keep only the encoder's first layers.")
@click.option(
    "--pooling", type=click.Choice(["first", "mean"]), help="The tokens that are classified."
)
@click.option("--epochs", metavar="N", type=int, help="In place of the paper's.")
@click.option("--batch-size", metavar="N", type=int, help="In place of the paper's.")
@click.option("--head-learning-rate", metavar="RATE", type=float, help="The classifier's rate.")
@click.option("--max-length", metavar="N", type=int, help="The most tokens read.")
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
    departures: Departures,
    columns: Columns,
    reading: ReadOptions,
    choices: LocatorOptions,
) -> None:
    """Yamamoto and Inui's Tables 1 to 3: nine transformers, with and without entities."""
    if bool(valid) != bool(test):
        raise ValueError("give both --valid and --test, or neither to have FILE... split")
    variants = list(map(Variant.named, variant)) or VARIANTS
    knowledge = choices.knowledge()
    builtin = (knowledge, rules, finder) == (None, "context", "matcher")
    linker = None if builtin else select_linker(knowledge, rules=rules, finder=finder)

    def read(paths: Sequence[str], *, tested: bool) -> tuple[Examples, list[str] | None]:
        with opened(paths, reading) as table:
            data = labelled_rows(table, columns, linker_for())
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
            **departures.arguments(),
        )
    show_result(comparison, comparison.to_dict(), json)
