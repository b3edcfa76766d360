"""`geoloc-rs locate`."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import islice
from typing import TYPE_CHECKING

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.options import Keywords
from geoloc_rs.cli.terminal import note, show, show_json

if TYPE_CHECKING:
    from geoloc_rs.model.location import Location

_RANKED, _SHARES, _SHOWN_CHARACTERS = 5, 3, 200
_WORTH_SHOWING = 0.02


@click.command()
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@options.json
@options.model
@options.locator
def locate(texts: Sequence[str], json: bool, choices: Keywords) -> None:
    """Tell where each text points, and why. Quote a TEXT that has spaces."""
    from geoloc_rs.cli.choices import CAVEAT, Choices

    chosen = Choices(**choices)
    for location in chosen.predictor().locate(texts):
        if json:
            ranking = {name: round(share, 4) for name, share in location.ranking[:_RANKED]}
            show_json(asdict(location) | {"ranking": ranking})
        else:
            text = " ".join(location.text.split())
            title = text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)
            show(title, *(f"  {name:<14}{value}" for name, value in _facts(location)))
    if chosen.model is None:
        note(CAVEAT)


def _facts(location: "Location") -> Iterator[tuple[str, str]]:
    if location.region is None:
        yield "region", "none: " + ("below the threshold" if location.ranking else "no evidence")
    else:
        yield "region", f"{location.region} {location.probability:.1%}"
    others = [
        (name, share)
        for name, share in location.ranking[:_RANKED]
        if name != location.region and share >= _WORTH_SHOWING
    ]
    if others:
        yield "or else", ", ".join(f"{name} {share:.1%}" for name, share in others)
    if location.municipality is not None:
        yield "municipality", f"{location.municipality} ({location.municipality_code})"
    if location.lat is not None:
        yield "coordinates", f"{location.lat:.4f}, {location.lon:.4f} ({location.precision})"
    for mention in location.mentions:
        shares = islice(mention.regions.items(), _SHARES)
        homes = ", ".join(f"{name} {share:.0%}" for name, share in shares if share >= 0.005)
        yield "mention", f"{mention.surface} → {mention.entity} ({mention.kind}): {homes}"
    if location.reasons:
        yield "reasons", ", ".join(f"「{r.text}」{r.weight:+.2f}" for r in location.reasons)
