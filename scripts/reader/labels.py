"""Texts with their names marked: ours in data/reading/, and the public sets in `mentions/`."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from geoloc_rs.evidence.profiles import HEADING
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.name_table import BuiltinPlaces
from geoloc_rs.regions import codes

READING = Path(__file__).parents[2] / "data" / "reading"
TYPES = {"p": "place", "o": "organisation", "t": "thing", "n": "person"}
MARKUP = re.compile(r"\[([^|\]]+)\|([^\]]*)\]")
# What the public sets call places and people, and what in them is no name of any sort.
PLACES = {"地名", "施設名", "GPE", "LOC", "FAC", "LOCATION"}
PEOPLE = {"人名", "PERSON"}
BODIES = {"法人名", "政治的組織名", "その他の組織名", "ORG", "ORGANIZATION"}
THINGS = {"イベント名", "EVENT"}
FACILITY = re.compile("(大学|学校|高校|駅|線|病院|館|店)$")
WELL_KNOWN = 3.5
NO_NAMES = {
    "QUANTITY",
    "ORDINAL",
    "MONEY",
    "TIME",
    "PERCENT",
    "CARDINAL",
    "TITLE_AFFIX",
    "LANGUAGE",
}


class Mark(NamedTuple):
    """A name. `place` is a JIS code or a country's; `type` is None for a name of another sort."""

    start: int
    end: int
    type: str | None
    role: str | None = None
    place: str | None = None


@dataclass
class Marked:
    """A text and all its names.

    Attributes:
        genre: The corpus, the public set, or "written".
        setting: The code of the prefecture or country that the text is set in.
        record: Its row of the corpus.
    """

    genre: str
    text: str
    marks: list[Mark]
    setting: str | None = None
    record: dict[str, Any] = field(default_factory=dict)


@cache
def records(path: Path) -> list[dict[str, Any]]:
    """The rows of a file of JSON Lines."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def corpus(data: Path, file: str) -> list[dict[str, Any]]:
    """The rows of a file such as "reports/train"."""
    return records(data / "corpora" / f"{file}.jsonl.gz")


def real(data: Path, part: str) -> Iterator[Marked]:
    """Our labels of the corpora, with their texts. The parts are train, valid and test."""
    for row in records(READING / "labels" / f"{part}.jsonl"):
        record = corpus(data, row["file"])[row["row"]]
        title = record["title"].strip() + "\n" if "title" in record else ""
        text, marks = (title + record["text"])[: row.get("length")], row.get("mentions", [])
        genre = row["file"].split("/")[0]
        yield Marked(genre, text, list(map(Mark._make, marks)), row.get("setting"), record)


def written() -> Iterator[Marked]:
    """The model-written examples."""
    for path in sorted(READING.glob("written/*.txt")):
        for line in path.read_text("utf-8").splitlines():
            setting, markup = line.replace("¶", "\n").split("\t", 1)
            text, marks = HEADING if path.stem == "profiles" else "", []
            for plain, surface, fields in _pieces(markup):
                text += plain + surface
                if surface:
                    letter, role, place = [*fields.split("|"), None, None][:3]
                    start = len(text) - len(surface)
                    marks.append(Mark(start, len(text), TYPES[letter], role, code_of(place)))
            yield Marked("written", text, marks, code_of(setting), {"file": path.stem})


def public(data: Path, *, held_out: bool = False) -> Iterator[Marked]:
    """The sentences of the public sets: their training parts, or half of a set without one."""
    for path in sorted(data.glob("mentions/*.jsonl.gz")):
        for row in records(path):
            by_article = "test" if zlib.crc32(row["id"].split(":")[0].encode()) % 2 else "train"
            if (row.get("split", by_article) != "train") == held_out:
                names = (each for each in row["mentions"] if each["type"] not in NO_NAMES)
                marks = [_public_mark(each) for each in names]
                yield Marked(
                    path.name.split(".")[0], row["text"], sorted(marks, key=lambda m: m[:2])
                )


@cache
def code_of(place: str | None) -> str | None:
    """The JIS code of a prefecture or municipality, or a country's as it is."""
    if place is None or re.fullmatch("[A-Z]{2}", place):
        return place
    try:
        return codes.digits(min(_places().find(place).sites))
    except ValueError:
        return None


_places = cache(BuiltinPlaces)


def _pieces(markup: str) -> Iterator[tuple[str, str, str]]:
    """Each stretch of plain text, with the surface and the fields of the mark after it."""
    pieces = [*MARKUP.split(markup), "", ""]
    return zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)


def _public_mark(name: dict[str, Any]) -> Mark:
    """A name of a public set, typed as our labels would have it."""
    label, surface, start, end = (name[key] for key in ("type", "surface", "start", "end"))
    if label in PLACES:
        return Mark(start, end - bool(re.search("[都道府県市区町村]内$", surface)), "place")
    if label in PEOPLE:
        return Mark(start, end, "person")
    if label in BODIES and FACILITY.search(surface):
        return Mark(start, end, "place")
    has_place = label in BODIES | THINGS and _starts_with_a_place(surface)
    return Mark(start, end, ("organisation" if label in BODIES else "thing") if has_place else None)


def _starts_with_a_place(surface: str) -> bool:
    starts = (surface[:length] for length in range(2, min(len(surface), 9)))
    return any(map(_is_well_known, starts))


@cache
def _is_well_known(name: str) -> bool:
    meanings = Gazetteer.builtin().lookup(name)
    return any(e.prominence >= WELL_KNOWN and (e.sites or e.country) for e, _ in meanings)
