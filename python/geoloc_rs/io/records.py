"""JSON Lines, and JSON documents that hold a list of records."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice

from geoloc_rs.io.exports import features, from_latin_1
from geoloc_rs.io.nested import unnested, wanted_paths
from geoloc_rs.io.posts import FROM_X, flattened, is_from_x
from geoloc_rs.io.source import CHUNK, MAX_ROW, Record, Source

Records = Iterator[tuple[int, Record]]  # each with its line

_OPENING = re.compile(r"\s*(window\.YTD\.[\w.]+\s*=)?\s*(\[)?\s*")
# JSON under a code fence or a comment is to be refused as such, not read as plain lines.
JSON_START = re.compile(r"(?:(?:```|//).*\n)?" + _OPENING.pattern + r'{\s*"')
_NEXT = re.compile(r"[^\s,\ufeff]")


def record_rows(source: Source) -> Records:
    """A row for each record, for each post from X, or for each nested record that holds a text."""
    sample, records = _sampled(json_records(source))
    if source.complete_post or any(map(is_from_x, sample)):
        source.facts.append(FROM_X)
        return _posts(source, records)
    source.facts.append("JSON")
    if any(from_latin_1(record) != record for record in sample):
        source.facts.append("Meta's escapes undone")
        sample, records = _sampled((line, from_latin_1(record)) for line, record in records)
    if any(features(record) != [record] for record in sample):
        sample, records = _sampled((line, row) for line, each in records for row in features(each))
    if paths := [path for path in wanted_paths(sample, source.options) if "." in path]:
        return ((line, row) for line, record in records for row in unnested(record, paths))
    if len(sample) == 1 and all(isinstance(value, dict | list) for value in sample[0].values()):
        raise ValueError(
            f"{source.name} is one nested document; give the path to its texts as `text_column`, "
            'such as items.body, or save a list of records (in pandas, orient="records")'
        )
    return records


def _sampled(records: Records) -> tuple[list[Record], Records]:
    """The first records, and all of them again."""
    first = list(islice(records, 100))
    return [record for _, record in first], chain(first, records)


def _posts(source: Source, records: Records) -> Records:
    for line, record in records:
        try:
            posts = list(map(source.complete_post or dict, flattened(record)))
        except ValueError as error:
            raise ValueError(f"{source.place(line)}: {error}") from None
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


def json_records(source: Source) -> Records:
    """Each object with its first line, whether they stand one to a line, indented or in a list."""
    decode = json.JSONDecoder(strict=False).raw_decode
    with source.text() as text:
        chunk = text.read(CHUNK) + text.readline(CHUNK)
        opening = _OPENING.match(chunk)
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
                # A chunk may also end inside a number or an escape.
                may_go_on = cut or error.pos > len(chunk) - 16
                if may_go_on and len(chunk) - start >= MAX_ROW:
                    limit = f"a record must be under {MAX_ROW:,} characters"
                    raise ValueError(f"{source.place(line)}: {limit}") from None
                if may_go_on and (more := text.read(max(CHUNK, len(chunk) - start))):
                    chunk, start, end = chunk[start:] + more + text.readline(CHUNK), 0, 0
                    source.characters += len(more)
                    continue
                if start == len(chunk) and not in_list:
                    return
                fault = "it is cut short" if cut else error.msg.lower().removesuffix(" at")
                raise ValueError(f"{source.place(line)}: not valid JSON ({fault})") from None
            if not isinstance(record, dict):
                raise ValueError(f'{source.place(line)}: expected a record like {{"text": "..."}}')
            yield line, record
