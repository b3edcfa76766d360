"""`geoloc-rs locate`."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import click

from geoloc_rs.cli import options
from geoloc_rs.cli.choices import LocatorOptions
from geoloc_rs.cli.command import Command
from geoloc_rs.cli.feed import following, warm_up
from geoloc_rs.cli.terminal import json_line, show
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.results.location import RANKED, Location
from geoloc_rs.results.locations import Locations
from geoloc_rs.results.mention import Mention

_SHARES, _SHOWN_CHARACTERS = 3, 200
_WORTH_SHOWING = 0.02


@click.command(cls=Command)
@click.argument("texts", metavar="TEXT...", nargs=-1, required=True)
@options.json
@options.model
@options.locator
@options.lines
def locate(texts: Sequence[str], json: bool, choices: LocatorOptions, reading: ReadOptions) -> None:
    """Tell where each text is from, and why. Quote a TEXT that has spaces.

    With - as the only TEXT, it answers each plain or JSON line of standard input as it arrives.
    """
    if "-" in texts and len(texts) > 1:
        raise ValueError("- stands for standard input, so give no other TEXT with it")
    predictor = choices.predictor()

    def show_all(found: Locations) -> None:
        if json:
            show(*map(json_line, found.to_dicts()))
        else:
            show(*chain.from_iterable(_lines(location, predictor.threshold) for location in found))

    if "-" not in texts:
        show_all(predictor.locate(texts))
        return
    warm_up(predictor)
    with following(reading) as feed:
        for batch in feed:
            show_all(predictor.locate(batch.texts))


def _lines(location: Location, threshold: float) -> Iterator[str]:
    text = " ".join(location.text.split())
    yield text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)
    for name, value in _facts(location, threshold):
        yield f"  {name:<14}{value}"


def _facts(location: Location, threshold: float) -> Iterator[tuple[str, str]]:
    yield "status", _status(location, threshold)
    if location.country is not None:
        yield "country", location.country
    if location.region is not None:
        yield "region", f"{location.region} {location.probability:.1%}"
    others = [
        f"{name} {share:.1%}"
        for name, share in location.ranking[:RANKED]
        if name != location.region and share >= _WORTH_SHOWING
    ]
    if others:
        yield "guesses" if location.status == "unknown" else "or else", ", ".join(others)
    if location.municipality is not None:
        yield "municipality", f"{location.municipality} ({location.municipality_code})"
    if location.ward is not None:
        yield "ward", location.ward
    if location.town is not None:
        yield "town", location.town
    if location.lat is not None:
        point = f"{location.lat:.4f}, {location.lon:.4f}"
        yield "coordinates", f"{point} ({location.precision}, within {location.radius_km:g} km)"
    if location.on_site is not None:
        yield "on site", f"{location.on_site:.0%}"
    for mention in location.mentions:
        yield "mention", _describe(mention)
    if location.reasons:
        yield "reasons", ", ".join(f"「{r.text}」{r.weight:+.2f}" for r in location.reasons)


def _status(location: Location, threshold: float) -> str:
    if location.status != "unknown":
        return location.status
    if not location.ranking:
        return "unknown: no evidence"
    _, best = location.ranking[0]
    return "unknown: " + ("below the threshold" if best < threshold else "the evidence is too weak")


def _describe(mention: Mention) -> str:
    shares = islice(mention.regions.items(), _SHARES)
    regions = ", ".join(f"{name} {share:.0%}" for name, share in shares if share >= 0.005)
    facts = regions or mention.country, f"role {mention.role}, confidence {mention.confidence:.0%}"
    return (
        f"{mention.surface} → {mention.entity} ({mention.kind}): {'; '.join(filter(None, facts))}"
    )
