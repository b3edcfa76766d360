"""`geoloc-rs gazetteer`."""

from typing import Annotated

from typer import Argument, Option, Typer

from geoloc_rs.cli import options
from geoloc_rs.cli.terminal import show
from geoloc_rs.support import progress

app = Typer(help="Make a file of place names, for --gazetteer.")


@app.command()
def build(
    dumps: Annotated[
        list[str], Argument(metavar="DUMP", help="CirrusSearch dumps or pages-articles XML.")
    ],
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="The file to write.")],
    shinra: Annotated[
        str | None, Option(metavar="FILE", help="SHINRA's labels, to say which pages are places.")
    ] = None,
    jobs: options.Jobs = -1,
) -> None:
    """Build a gazetteer from dumps of Japanese Wikipedia."""
    from geoloc_rs.cli.files import check_archive
    from geoloc_rs.places import wikipedia

    check_archive(output, "gazetteer", dumps)
    with progress.shown():
        gazetteer = wikipedia.build(dumps, shinra=shinra, n_jobs=jobs)
    gazetteer.save(output)
    show(f"saved {len(gazetteer):,} entities in {output}")
