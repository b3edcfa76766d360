"""Our own tables."""

import csv
from collections.abc import Iterator
from pathlib import Path

DATA = Path(__file__).parents[2] / "data"


def own_rows(pattern: str) -> Iterator[dict[str, str]]:
    """The rows of those of our tables in data/ that match a pattern."""
    for path in sorted(DATA.glob(pattern)):
        with path.open(encoding="utf-8", newline="") as file:
            yield from csv.DictReader(file)
