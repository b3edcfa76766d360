"""JSON Lines, and JSON documents that hold a list of records."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from .cells import mended, series
from .posts import flattened, is_from_x
from .source import CHUNK, LINE, MAX_ROW, Frames, Source

Record = dict[str, Any]

OPENING = re.compile(r"\s*(window\.YTD\.[\w.]+\s*=)?\s*(\[)?\s*")
_GAP = re.compile(r"[\s,]*")
_BATCH = 4096


def read_records(source: Source) -> Frames:
    """Read one row for each record, or for each post if the records come from X."""
    records = _records(source)
    first = list(islice(records, 100))
    records = chain(first, records)
    if any(is_from_x(record) for _, record in first):
        source.facts.append("X posts")
        records = _posts(source, records)
    else:
        source.facts.append("JSON")
    while batch := list(islice(records, _BATCH)):
        lines, rows = zip(*batch, strict=True)
        try:
            columns = _columns(rows)
        except UnicodeEncodeError:
            columns = _columns(mended(rows))
        yield pl.DataFrame([*columns, pl.Series(LINE, lines)])


def _columns(rows: tuple[Record, ...]) -> list[pl.Series]:
    keys = dict.fromkeys(chain.from_iterable(rows))
    return [series(key, [row.get(key) for row in rows]) for key in keys]


def _posts(source: Source, records: Iterator[tuple[int, Record]]) -> Iterator[tuple[int, Record]]:
    for line, record in records:
        try:
            posts = flattened(record)
        except (AttributeError, LookupError, TypeError, ValueError):
            raise ValueError(f"{source.place(line)}: not a post as X writes them") from None
        source.skipped["API notice"] += not posts
        for post in posts:
            yield line, post


def _records(source: Source) -> Iterator[tuple[int, Record]]:
    """Each object with its first line, whether they stand one to a line, indented or in a list."""
    decode = json.JSONDecoder(strict=False).raw_decode
    with source.text() as text:
        chunk = text.read(CHUNK) + text.readline()
        opening = OPENING.match(chunk)
        assert opening
        line, start, end, in_list = 1, 0, opening.end(), bool(opening[2])
        while True:
            at = _GAP.match(chunk, end).end()  # type: ignore[union-attr]
            line += chunk.count("\n", start, at)
            start = at
            try:
                record, end = decode(chunk, start)
            except json.JSONDecodeError as error:
                end = start
                if in_list and chunk.startswith("]", start):
                    in_list, end = False, start + 1
                    continue
                cut = error.pos == len(chunk) or error.msg.startswith("Unterminated")
                if cut and len(chunk) - start < MAX_ROW and (more := text.read(CHUNK)):
                    chunk, start, end = chunk[start:] + more + text.readline(), 0, 0
                    continue
                if start == len(chunk) and not in_list:
                    return
                fault = "it is cut short" if cut else error.msg.lower().removesuffix(" at")
                raise ValueError(f"{source.place(line)}: not valid JSON ({fault})") from None
            if not isinstance(record, dict):
                raise ValueError(f'{source.place(line)}: expected a record like {{"text": "..."}}')
            yield line, record
