"""Standard input as a feed, whose lines are answered as they arrive."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader
from typing import cast

import click

from geoloc_rs.cli.command import with_flags
from geoloc_rs.cli.terminal import allow_ctrl_c, note, warn
from geoloc_rs.io.feed import Feed
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.support.checks import listing


def standard_input() -> BufferedReader:
    """Its bytes."""
    allow_ctrl_c()
    return cast("BufferedReader", sys.stdin.buffer)


def warm_up(predictor: Predictor) -> None:
    """Load the names and the dictionary now, so that the first line does not wait for them."""
    predictor.locate(["山口さんと府中の駅で会った"]).columns()


@contextmanager
def following(reading: ReadOptions) -> Iterator[Feed]:
    """A feed that warns of each bad line, and says what it read when it ends, also by Ctrl-C."""
    command = click.get_current_context().command
    feed = Feed(standard_input(), reading, lambda message: warn(with_flags(message, command)))
    try:
        yield feed
    finally:
        note(feed.describe())
    if feed.skipped["bad line"] and not feed.rows:
        raise ValueError("no line of standard input could be read")
    if feed.missing:
        raise ValueError(f"no line had {listing(feed.missing)}; check `text_column`")
