"""`geoloc-rs words`."""

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.choices import LocatorOptions
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.terminal import show, show_json
from geoloc_rs.training.words import top_words


@click.command(cls=Command)
@click.argument("model")
@click.option("--count", metavar="N", type=click.IntRange(1), default=10, help="For each region.")
@options.json
def words(model: str, count: int, json: bool) -> None:
    """Print each region's most telling words in a trained MODEL."""
    telling = top_words(LocatorOptions(model=model).predictor().model, count)
    if json:
        show_json(telling)
    else:
        show(*(f"{region}: {', '.join(found)}" for region, found in telling.items() if found))
