"""`geoloc-rs gazetteer`."""

from collections.abc import Sequence

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.files import check_archive
from geoloc_rs.cli.terminal import note, show
from geoloc_rs.places.importers import build as importing
from geoloc_rs.support import progress


@click.group(no_args_is_help=False)
def gazetteer() -> None:
    """Make a file of place names, for --gazetteer."""


@gazetteer.command(cls=Command)
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--output", "-o", metavar="FILE", required=True, help="The file to write.")
@click.option("--shinra", metavar="FILE", help="SHINRA's labels, to say which pages are places.")
@click.option("--credit", metavar="TEXT", multiple=True, help="Whom else to credit. Repeatable.")
@options.jobs
def build(
    files: Sequence[str], output: str, shinra: str | None, credit: Sequence[str], n_jobs: int
) -> None:
    """Build a gazetteer from public lists and from dumps of Japanese Wikipedia.

    The lists are 国土地理院's shelters, the Address Base Registry, OpenStreetMap's .osm.pbf, and
    any GeoJSON or GeoParquet of named features.
    """
    check_archive(output, "gazetteer", files)
    with progress.shown():
        places, notes = importing.build(files, credits=credit, shinra=shinra, n_jobs=n_jobs)
    places.save(output)
    for line in notes:
        note(line)
    show(f"saved {len(places):,} entities in {output}")
