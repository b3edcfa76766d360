"""`geoloc-rs gazetteer`."""

from collections.abc import Sequence

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.files import check_archive
from geoloc_rs.cli.terminal import show
from geoloc_rs.places import wikipedia
from geoloc_rs.support import progress


@click.group(no_args_is_help=False)
def gazetteer() -> None:
    """Make a file of place names, for --gazetteer."""


@gazetteer.command(cls=Command)
@click.argument("dumps", metavar="DUMP...", nargs=-1, required=True)
@click.option("--output", "-o", metavar="FILE", required=True, help="The file to write.")
@click.option("--shinra", metavar="FILE", help="SHINRA's labels, to say which pages are places.")
@options.jobs
def build(dumps: Sequence[str], output: str, shinra: str | None, n_jobs: int) -> None:
    """Build a gazetteer from dumps of Japanese Wikipedia: CirrusSearch or pages-articles XML."""
    check_archive(output, "gazetteer", dumps)
    with progress.shown():
        places = wikipedia.build(dumps, shinra=shinra, n_jobs=n_jobs)
    places.save(output)
    show(f"saved {len(places):,} entities in {output}")
