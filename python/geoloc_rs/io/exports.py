"""The habits of some exports: Meta's escapes, Mastodon's HTML, GeoJSON's features, LINE's talks."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from geoloc_rs.io.source import Record, Source

# A text that is HTML from end to end. One that merely mentions a tag is not.
HTML = r"(?s)^<(?:p|div|blockquote|pre|[ou]l|h[1-6])(?:\s[^<>]*)?>.*</\w+>\s*$"
_LINE_BREAKS = ("br", "p", "div", "blockquote", "pre", "li")

# Phones write a title. Computers start with the first day, and put no tab after the sender.
LINE_TALK = re.compile(
    r"\[LINE\] .*(?:トーク|Chat )|\d{4}\.\d\d\.\d\d \w+(?:曜日|day)\s+\d\d:\d\d "
)
_DAY = re.compile(r"(?:\w{3}, )?R?\d+[/.]\d+[/.]\d+ ?(?:\(\w+\)|\w+曜日|[A-Z][a-z]+)?")
_CLOCK = re.compile(r"(?:午[前後])?\d\d?:\d\d(?:\s?[AP]M)?\t")


def from_latin_1(value: Any) -> Any:
    """Facebook and Instagram write each byte of UTF-8 as a character. Other JSON values stay."""
    if isinstance(value, dict):
        return {from_latin_1(key): from_latin_1(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(from_latin_1, value))
    try:
        return value.encode("latin-1").decode() if isinstance(value, str) else value
    except UnicodeError:
        return value


def features(record: Record) -> list[Record]:
    """A row for each GeoJSON feature: its properties, and its point. Other records stay."""
    kind, members = record.get("type"), record.get("features")
    if kind == "FeatureCollection" and isinstance(members, list):
        return [row for each in members if isinstance(each, dict) for row in features(each)]
    if kind != "Feature" or not isinstance(record.get("properties", ()), dict | None):
        return [record]
    row = {key: value for key, value in record.items() if key not in ("type", "properties")}
    match row.pop("geometry", None):
        case {"type": "Point", "coordinates": [lon, lat, *_]}:
            row |= {"lat": lat, "lon": lon}
        case dict(shape):
            row["geometry"] = shape
    return [row | (record["properties"] or {})]


def without_html(text: str) -> str:
    """What a reader sees of a text that is HTML, with its links whole. Other texts stay."""
    if not (text.startswith("<") and re.match(HTML, text)):
        return text
    reader = _TextOfHtml()
    reader.feed(text.replace("<![", "&lt;!["))  # Python's parser asserts on unknown sections.
    reader.close()
    return "".join(reader.pieces).strip()


class _TextOfHtml(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in _LINE_BREAKS:
            self.pieces.append("\n")

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)


def line_messages(source: Source) -> Iterator[tuple[int, Record]]:
    """The `time`, `author` and `text` of each message in a talk saved by LINE, with its line."""
    if not next(source.lines()).startswith("[LINE]"):
        raise ValueError(
            f"{source.name} is a talk saved by LINE on a computer, where a sender's name runs "
            "into the message and would be read as a place; save the talk on a phone"
        )
    source.facts.append("LINE talk")
    for number, day, entry in _entries(source):
        clock, *cells = entry.rstrip("\n").split("\t", 2)
        if len(cells) < 2 or not cells[0]:  # Such as who joined.
            source.skipped["notice"] += 1
            continue
        author, text = cells
        if "\n" in text and text[0] == text[-1] == '"':
            text = text[1:-1].replace('""', '"')
        yield number, {"time": f"{day} {clock}", "author": author, "text": text}


def _entries(source: Source) -> Iterator[tuple[int, str, str]]:
    """The line number, day and text of each entry, which runs from one clock time to the next."""
    day, start, previous = "", 0, ""
    entry: list[str] = []
    for number, ended in enumerate(source.lines(), 1):
        line = ended.rstrip("\r\n")
        is_day, is_entry = not previous and _DAY.fullmatch(line), _CLOCK.match(line)
        if entry and (is_day or is_entry):
            yield start, day, "\n".join(entry)
            entry = []
        if is_day:
            day = line
        elif is_entry:
            start, entry = number, [line]
        elif entry:
            entry.append(line)
        previous = line
    if entry:
        yield start, day, "\n".join(entry)
