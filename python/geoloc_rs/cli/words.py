"""`geoloc-rs words`."""

from typing import Annotated

from typer import Argument, Option

from geoloc_rs.cli import options
from geoloc_rs.cli.terminal import show, show_json


def words(
    model: Annotated[str, Argument(metavar="MODEL", help="A trained model.")],
    count: Annotated[int, Option(metavar="N", min=1, help="Words for each region.")] = 10,
    json: options.Json = False,
) -> None:
    """Print each region's most telling words."""
    from geoloc_rs.locator import Locator

    telling = Locator.load(model).top_words(count)
    if json:
        show_json(telling)
    else:
        show(*(f"{region}: {', '.join(found)}" for region, found in telling.items() if found))
