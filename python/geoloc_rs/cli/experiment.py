"""`geoloc-rs experiment`."""

from typing import Annotated, Any, Literal

from typer import Option, Typer

from geoloc_rs.cli import options
from geoloc_rs.cli.terminal import note, show, show_json
from geoloc_rs.support import progress

app = Typer(help="Repeat a paper's experiment on your data.")


@app.command()
def authors(
    files: options.Files,
    by: options.By = None,
    min_posts: Annotated[
        int, Option(metavar="N", min=1, help="With --by, leave out authors with fewer texts.")
    ] = 50,
    steps: Annotated[
        list[int] | None, Option(metavar="T", help="Steps to try, in place of the paper's three.")
    ] = None,
    caps: Annotated[
        list[float] | None,
        Option("--cap", metavar="C", help="A value of C to try, in place of the paper's seven."),
    ] = None,
    json: options.Json = False,
    group_column: options.GroupColumn = None,
    text_column: options.TextColumns = None,
    label_column: options.LabelColumn = None,
    lat_column: options.LatColumn = None,
    lon_column: options.LonColumn = None,
    profile_column: options.ProfileColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
    regions: options.Regions = None,
    name_property: options.NameProperty = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = -1,
) -> None:
    """Suhara et al.'s Table 2: naive Bayes, MPA and DSMPA over five folds."""
    from geoloc_rs.cli.files import labelled, opened
    from geoloc_rs.cli.locators import Choices
    from geoloc_rs.evaluation.authors import compare
    from geoloc_rs.labelled import Columns
    from geoloc_rs.linear.search import PAPER_C, PAPER_STEPS

    choices = Choices(regions=regions, name_property=name_property, jobs=jobs)
    linker = choices.estimator().make_linker()
    columns = Columns(
        text_column or (), label_column, lat_column, lon_column, profile_column, by, group_column
    )
    with opened(files, sheet, encoding) as table:
        data = labelled(table, columns, linker)
    with progress.shown():
        comparison = compare(
            data.texts,
            data.labels,
            by=data.by,
            groups=data.groups,
            regions=linker.regions,
            min_posts=min_posts,
            C=caps or PAPER_C,
            n_steps=steps or PAPER_STEPS,
            seed=seed,
            n_jobs=jobs,
        )
    if json:
        show_json(comparison.to_dict())
    else:
        show(*str(comparison).split("\n"))


@app.command()
def entities(
    files: options.Files,
    valid: Annotated[
        list[str] | None, Option(metavar="FILE", help="Rows that choose the epoch and the rate.")
    ] = None,
    test: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Rows to report on. Without both, FILE... is split 3:1:1."),
    ] = None,
    output: Annotated[
        str | None,
        Option("--output", "-o", metavar="FOLDER", help="Keeps each run, and resumes from there."),
    ] = None,
    transformer: Annotated[
        str | None, Option(metavar="NAME", help="A hub model or folder; else the paper's BERT.")
    ] = None,
    vectors: Annotated[
        str | None, Option(metavar="FILE", help="Entity vectors; else from the encoder.")
    ] = None,
    seeds: Annotated[
        list[int] | None,
        Option("--seed", metavar="N", min=0, help="A seed for every model; by default 0, 1 and 2."),
    ] = None,
    learning_rate: Annotated[
        list[float] | None, Option(metavar="RATE", help="A rate to try, in place of the paper's.")
    ] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="In place of the paper's.")] = None,
    max_length: Annotated[int | None, Option(metavar="N", help="The most tokens read.")] = None,
    batch_size: Annotated[int | None, Option(metavar="N", help="In place of the paper's.")] = None,
    head_learning_rate: Annotated[
        float | None, Option(metavar="RATE", help="The classifier's, in place of the paper's.")
    ] = None,
    pooling: Annotated[
        Literal["first", "mean"] | None, Option(help="Classify by the first token, or by all.")
    ] = None,
    layers: Annotated[
        int | None, Option(metavar="N", help="Keep only the encoder's first layers.")
    ] = None,
    variants: Annotated[
        list[str] | None,
        Option("--variant", metavar="NAME", help="Only this model, such as entity-infuse."),
    ] = None,
    location_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Profiles' locations, as a second sentence.")
    ] = None,
    links_column: Annotated[
        str | None, Option(metavar="COLUMN", help="Gold links, in the parts that have this column.")
    ] = None,
    rules: Annotated[
        Literal["context", "paper"], Option(help="Link in context, or to the most linked entity.")
    ] = "context",
    finder: Annotated[Literal["matcher", "ginza"], Option(help="Finds the mentions.")] = "matcher",
    gazetteer: options.Gazetteer = None,
    gazetteer_only: options.GazetteerOnly = False,
    json: options.Json = False,
    group_column: options.GroupColumn = None,
    text_column: options.TextColumns = None,
    label_column: options.LabelColumn = None,
    lat_column: options.LatColumn = None,
    lon_column: options.LonColumn = None,
    profile_column: options.ProfileColumn = None,
    sheet: options.Sheet = None,
    encoding: options.Encoding = None,
) -> None:
    """Yamamoto and Inui's Tables 1 to 3: nine transformers, with and without entities."""
    from geoloc_rs.cli.files import labelled, opened
    from geoloc_rs.cli.locators import Choices
    from geoloc_rs.evaluation.entities import VARIANTS, Variant, compare
    from geoloc_rs.io.headers import matching
    from geoloc_rs.labelled import Columns, refuse_leak, three_parts
    from geoloc_rs.places.gold import read_links
    from geoloc_rs.places.linker import linker_for
    from geoloc_rs.places.selection import select_linker
    from geoloc_rs.tables import read_texts
    from geoloc_rs.transformer import Examples

    if bool(valid) != bool(test):
        raise ValueError("give both --valid and --test, or neither to have FILE... split")
    chosen = [Variant.named(name) for name in variants] if variants else VARIANTS
    knowledge = Choices(gazetteer=gazetteer, gazetteer_only=gazetteer_only).knowledge()
    builtin = (knowledge, rules, finder) == (None, "context", "matcher")
    linker = None if builtin else select_linker(knowledge, rules=rules, finder=finder)
    columns = Columns(
        text_column or (), label_column, lat_column, lon_column, profile_column, None, group_column
    )

    def read(paths: list[str], *, tested: bool) -> tuple[Examples, list[str] | None]:
        with opened(paths, sheet, encoding) as table:
            data = labelled(table, columns, linker_for())
            location = table.column("location-column", location_column, required=False)
            # As in the paper, only the test set need be linked by people.
            linked = links_column and (tested or matching(table.columns, links_column))
            links = table.column("links-column", links_column) if linked else None
            refuse_leak(data.columns, location, links)
            locations = None if location is None else read_texts(table, [location])[data.rows]
            mentions = None
            if links is not None:
                texts = read_texts(table, data.columns.text)
                every = read_links(read_texts(table, [links]), texts, knowledge)
                mentions = [every[row] for row in data.rows]
        return Examples(data.texts, data.labels, locations, mentions), data.groups

    if valid and test:
        parts = [read(paths, tested=paths is test)[0] for paths in (files, valid, test)]
    else:
        parts = three_parts(*read(files, tested=True))
        note("split 3:1:1 into train, valid and test; --valid and --test name your own")
    given = {
        "model": transformer,
        "vectors": vectors,
        "epochs": epochs,
        "max_length": max_length,
        "batch_size": batch_size,
        "head_learning_rate": head_learning_rate,
        "pooling": pooling,
        "layers": layers,
    }
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    with progress.shown():
        comparison = compare(
            *parts,
            seeds=seeds or (0, 1, 2),
            learning_rates=learning_rate or (),
            variants=chosen,
            linker=linker,
            folder=output,
            **changes,
        )
    if json:
        show_json(comparison.to_dict())
    else:
        show(*str(comparison).split("\n"))
