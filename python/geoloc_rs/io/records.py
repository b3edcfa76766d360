"""JSON Lines, and JSON documents that hold a list of records."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice

import polars as pl

from geoloc_rs.io.cells import mended, series
from geoloc_rs.io.posts import Record, flattened, is_from_x
from geoloc_rs.io.source import CHUNK, LINE, MAX_ROW, Frames, Source

OPENING = re.compile(r"\s*(window\.YTD\.[\w.]+\s*=)?\s*(\[)?\s*")
_NEXT = re.compile(r"[^\s,\ufeff]")
_BATCH = 4096
MAX_KEYS = 2000


def read_records(source: Source) -> Frames:
    """Read one row for each record, or for each post if the records come from X."""
    records = _records(source)
    first = list(islice(records, 100))
    records = chain(first, records)
    if any(is_from_x(record) for _, record in first):
        source.facts.append("X posts")
        records = _posts(source, records)
    elif len(first) == 1 and all(isinstance(v, dict | list) for v in first[0][1].values()):
        raise ValueError(
            f"{source.name} is one nested document; save a list of records like "
            '{"text": "..."} (in pandas, orient="records")'
        )
    else:
        source.facts.append("JSON")
    while batch := list(islice(records, _BATCH)):
        lines, rows = zip(*batch, strict=True)
        try:
            columns = _columns(source, rows)
        except UnicodeEncodeError:
            columns = _columns(source, mended(rows))
        yield pl.DataFrame([*columns, pl.Series(LINE, lines)])


def _columns(source: Source, rows: tuple[Record, ...]) -> list[pl.Series]:
    keys = dict.fromkeys(chain.from_iterable(rows))
    if len(source.columns | keys.keys()) > MAX_KEYS:
        raise ValueError(
            f"{source.name} has over {MAX_KEYS:,} different keys; give records the same"
        )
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


def _one_to_a_line(chunk: str) -> list[Record]:
    """The records of flawless JSON Lines, or none; one call is twice as fast as one a record."""
    lines = chunk.rstrip().split("\n")
    try:
        rows = json.loads(f"[{','.join(lines)}]")
    except json.JSONDecodeError:
        return []
    return rows if len(rows) == len(lines) and set(map(type, rows)) == {dict} else []


def _records(source: Source) -> Iterator[tuple[int, Record]]:
    """Each object with its first line, whether they stand one to a line, indented or in a list."""
    decode = json.JSONDecoder(strict=False).raw_decode
    with source.text() as text:
        chunk = text.read(CHUNK) + text.readline()
        opening = OPENING.match(chunk)
        assert opening
        line, start, end, in_list = 1, 0, opening.end(), bool(opening[2])
        while True:
            fresh = end == 0
            at = found.start() if (found := _NEXT.search(chunk, end)) else len(chunk)
            line += chunk.count("\n", start, at)
            start = at
            if fresh and (rows := _one_to_a_line(chunk[start:])):
                yield from enumerate(rows, line)
                end = len(chunk)
                continue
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
