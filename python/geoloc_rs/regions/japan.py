"""The facts about Japan's prefectures, and the ways their names are spelled."""

import csv
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path

from geoloc_rs.regions.spelling import Key, key

DATA = Path(__file__).parents[1] / "data"
OUTLINES = DATA / "prefectures.wkb.gz"

_SUFFIXES = {
    "都": ("と", "to"),
    "府": ("ふ", "fu"),
    "県": ("けん", "ken"),
    "道": ("", ""),  # Nobody shortens 北海道.
}
_KUNREI = {"shi": "si", "chi": "ti", "fu": "hu"}


@cache
def facts() -> tuple[dict[str, str], ...]:
    """One row for each prefecture, in JIS order."""
    with (DATA / "prefectures.csv").open(encoding="utf-8", newline="") as file:
        return tuple(csv.DictReader(file))


def outlines() -> bytes:
    """The prefectures' shapes, packed."""
    return OUTLINES.read_bytes()


@cache
def spellings() -> dict[Key | None, int]:
    """Each prefecture's position in JIS order, by the key of each of its spellings."""
    return {key(name): index for index, row in enumerate(facts()) for name in _spell(row)}


def _spell(row: dict[str, str]) -> Iterator[str]:
    code, name, kana = row["code"], row["name"], row["kana"]
    kana_suffix, latin_suffix = _SUFFIXES[name[-1]]
    yield from (code, f"JP-{code}", code + name, name, kana, kana.removesuffix(kana_suffix))
    if kana_suffix:
        yield name[:-1]
    for long_o, suffix in product(
        ("o", "ou", "oo", "oh"), ("", latin_suffix, "prefecture", "pref", "metropolis")
    ):
        hepburn = kunrei = row["romaji"].lower().replace("ō", long_o) + suffix
        for old, new in _KUNREI.items():
            kunrei = kunrei.replace(old, new)
        yield from {hepburn, hepburn.replace("nm", "mm"), kunrei}
