"""Every example that the reader learns from, as `rust/places/src/fit/example.rs` takes them.

Only training parts are read: those of the corpora, and the even rows of the reference lists.
"""

import csv
import random
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from geoloc_rs import _core
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.text import mecab
from reader import labels
from reader.labels import Mark, Marked, code_of, corpus
from reader.swaps import Swapper

Example = dict[str, Any]


def known_writer(worth: float) -> dict[str, float]:
    """The worth of a text that tells where its writer is, where others' roles only suggest it."""
    return {"on_site": worth, "whereabouts": worth}


# How much a marked text counts for each model. The places of `visitors` and `sightings` lie in one
# prefecture, as those of `near` do, so in full they would make obscure meanings look likely.
WORTH = {
    "reports": {"spans": 1, "meanings": 1, "roles": 2},
    "chats": {"spans": 1, "meanings": 1, "roles": 1, "setting": 0.5},
    "news": {"spans": 1, "meanings": 1, "roles": 0.2, "setting": 1} | known_writer(0.2),
    "visitors": {"spans": 1, "meanings": 0.3, "roles": 1, "on_site": 0.03, "setting": 0.3},
    "sightings": {"spans": 0.7, "meanings": 0.5, "roles": 0.1, "setting": 0.3},
    "monuments": {"spans": 1, "meanings": 1, "roles": 0.1},
    "buildings": {"spans": 1, "meanings": 1, "roles": 0.1},
    "foundations": {"spans": 1, "meanings": 1, "roles": 0.1},
    "watchers": {"spans": 1, "meanings": 1, "roles": 0.3},
    "written": {"spans": 1, "meanings": 0.7, "roles": 0.6, "on_site": 0.1, "setting": 1},
    "questions": {"spans": 1, "meanings": 0.7, "roles": 1, "on_site": 0.6, "setting": 1},
    "public": {"spans": 0.4},
    "swapped": {"spans": 0.4},
}
# The same for the corpora whose own label is the setting.
SETTING_WORTH = {"reports": 0.5, "monuments": 0.7, "buildings": 0.15, "foundations": 0.3}
# Where nobody knows the writer's position, the chance that they are in the region of each role.
ON_SITE = {
    "here": 0.93,
    "home": 0.87,
    "visited": 0.4,
    "to": 0.35,
    "from": 0.3,
    "origin": 0.2,
    "other": 0.25,
}
ON_SITE_IN_NEWS = 0.05
# A text that only has places in these roles is set at none of them.
ELSEWHERE = ("from", "to", "origin")
# How many unmarked texts of each corpus show what ordinary words look like, and what each is worth.
UNMARKED = {
    "watchers/train": 12_000,
    "chats/all": 60_000,
    "visitors/train": 8000,
    "news/all": 1500,
    "buildings/train": 3000,
    "foundations/train": 2000,
    "monuments/train": 1000,
}
UNMARKED_WORTH = 0.1
# A mention stops before its house number.
HOUSE_NUMBER = re.compile(
    r"(?<=[^\x00-\x7f０-９])[ 　]?[0-9０-９]+([-−ー－の番地]+[0-9０-９]+)*(番地?|号)?$"
)
# It starts after the 旧 of a former municipality.
FORMER = re.compile("旧.+[市区町村]")
# A festival is typed as a thing, but a text can be set there.
EVENT = re.compile("祭|まつり|おどり|踊り|花火|マラソン")
OWNER = re.compile("^.+?[都府県市町]立")
ROAD = re.compile("[道線RＲ]")


def examples(data: Path, gazetteer: Gazetteer, parts: tuple[str, ...]) -> Iterator[Example]:
    """All of them, with these parts of our labels."""
    unseen = {"train", "valid", "test"} - set(parts)
    held_out = {id(each.record) for part in unseen for each in labels.real(data, part)}
    own = [each for part in parts for each in labels.real(data, part)] + list(labels.written())
    public, swapper = list(labels.public(data)), Swapper(gazetteer)
    for each in own:
        is_question = each.record.get("file") == "questions"
        yield _marked(each, WORTH["questions" if is_question else each.genre])
    yield from (_marked(each, WORTH["public"]) for each in public)
    for each in swapper.swapped(own + own + public):
        yield _marked(each, WORTH["swapped"])
    yield from _by_their_labels(data, held_out)
    yield from _unmarked(data, held_out)
    yield from _with_points(data, held_out)


def is_studied(author: str) -> bool:
    """Whether the reader may learn from where an author of `chats` lives. Half are spared."""
    return zlib.crc32(author.encode()) // 5 % 2 == 0


def _marked(marked: Marked, worth: dict[str, float]) -> Example:
    marks = [_mark(mark, marked) for mark in marked.marks if mark.type != "person"]
    places = [mark for mark in marked.marks if mark.type == "place"]
    is_at_event = not places and any(
        EVENT.search(marked.text[m.start : m.end]) for m in marked.marks
    )
    is_there = is_at_event or any(mark.role not in ELSEWHERE for mark in places)
    is_set = marked.setting not in (None, "JP") and is_there
    setting = _setting(marked.setting) if is_set else "nowhere"
    if is_there and _is_in_an_area(marked, places):
        setting = "named"
    return {"text": marked.text, "marks": marks, "setting": setting, "worth": worth}


def _is_in_an_area(marked: Marked, places: list[Mark]) -> bool:
    """Whether a text is set in 東北 or the like, so that its label could name no prefecture."""
    names = {(marked.text[mark.start : mark.end], mark.place) for mark in places}
    is_one_area = len(names) == 1 and all(code == "JP" and name != "日本" for name, code in names)
    is_writer_there = any(mark.role in ("here", "home", "visited") for mark in places)
    return is_one_area and (marked.setting == "JP" or (marked.setting is None and is_writer_there))


def _mark(mark: Mark, marked: Marked) -> dict[str, Any]:
    surface, place = marked.text[mark.start : mark.end], mark.place or ""
    house = HOUSE_NUMBER.search(surface) if mark.type == "place" else None
    end = (
        mark.start + house.start()
        if house and not ROAD.match(surface, house.start() - 1)
        else mark.end
    )
    return {
        "start": mark.start + bool(FORMER.fullmatch(surface)),
        "end": end,
        "type": mark.type,
        "role": mark.role,
        "code": int(place) if place.isdigit() else None,
        "country": place if place.isalpha() and place != "JP" else None,
        "on_site": ON_SITE_IN_NEWS if marked.genre == "news" else ON_SITE.get(mark.role),
    }


def _setting(code: str) -> Any:
    return {"prefecture": int(code) // 1000 * 1000} if code.isdigit() else "abroad"


def _rows(data: Path, file: str, held_out: set[int]) -> list[dict[str, Any]]:
    return [row for row in corpus(data, file) if id(row) not in held_out]


def _by_their_labels(data: Path, held_out: set[int]) -> Iterator[Example]:
    """The free labels: where a text is set, and where its writer is or lives."""
    for name, worth in SETTING_WORTH.items():
        for row in _rows(data, f"{name}/train", held_out):
            code = code_of(row["label"])
            example = {"text": row["text"], "setting": _setting(code), "worth": {"setting": worth}}
            if name == "reports":
                example |= {"writer": int(code), "worth": {"setting": worth} | known_writer(6)}
            yield example
    for row in _rows(data, "chats/all", held_out):
        if is_studied(row["author"]):
            writer = int(code_of(row["label"]))
            yield {"text": row["text"], "writer": writer, "worth": known_writer(0.15)}


def _unmarked(data: Path, held_out: set[int]) -> Iterator[Example]:
    """Texts with MeCab's words, which show where no name starts or ends."""
    parse = mecab.parser("-O", "", "-F", r"%M\t%f[1]\n", "-U", r"%M\t固有名詞\n", "-E", " ")
    for file, count in UNMARKED.items():
        rows = random.Random(0).sample(_rows(data, file, held_out), count)
        for text in _core.normalize([row["text"][:600] for row in rows], True, 1):
            words, end = [], 0
            for line in parse(text).split("\n")[:-1]:
                word, sort = line.split("\t")
                words += [(end + 1, True)] * word.startswith(" ")
                words.append((end := end + len(word), sort != "固有名詞"))
            yield {"text": text, "words": words, "worth": {"spans": UNMARKED_WORTH}}


def _with_points(data: Path, held_out: set[int]) -> Iterator[Example]:
    """Texts whose true points are known, for the radii and for what a facility's name tells."""

    def reference(name: str) -> list[dict[str, str]]:
        with (data / "reference" / f"{name}.csv").open(encoding="utf-8") as file:
            return list(csv.DictReader(file))[::2]

    def at_point(text: str, row: dict[str, Any]) -> Example:
        return {"text": text, "point": [float(row["lat"]), float(row["lon"])]}

    def named(row: dict[str, Any], code: str, worth: dict[str, float], owner: str = "") -> Example:
        text = f"{owner} {row['name']}".strip()
        spans = [(0, len(owner))] * bool(owner) + [(len(text) - len(row["name"]), len(text))]
        marks = [Mark(start, end, "place", None, code) for start, end in spans]
        return _marked(Marked("lists", text, marks, code), worth) | at_point(text, row)

    yield from (at_point(row["text"], row) for row in _rows(data, "sightings/train", held_out))
    yield from (at_point(row["name"], row) for row in reference("landmarks"))
    for row in reference("shelters"):
        yield at_point(row["address"], row)
        yield at_point(f"{row['municipality']} {row['name']}", row)
        if (code := code_of(row["municipality"])) and row["name"].isalpha():
            yield named(row, code, {"meanings": 0.5})
            yield named(row, code, {"spans": 0.2}, owner=row["municipality"])
    for row in reference("high_schools"):
        worth = {"spans": 0.1, "meanings": 0.5, "setting": 0.05}
        yield named(row, code_of(row["prefecture"]), worth)
        for ending in "高校", "高":
            short = OWNER.sub("", row["name"]).replace("高等学校", ending)
            yield named(row | {"name": short}, code_of(row["prefecture"]), {"meanings": 0.3})
