"""Reading plain lines or JSON Lines from a stream that stays open. Polars is never loaded."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import NamedTuple

from geoloc_rs.io.delimited import find_dialect
from geoloc_rs.io.nested import unnested, wanted_paths
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.posts import flattened, is_from_x
from geoloc_rs.io.records import JSON_START
from geoloc_rs.io.source import Record, guess_encoding, mended
from geoloc_rs.support.checks import counted

MAX_LINE = 1 << 24  # bytes
_READ = 1 << 18  # bytes taken from the stream at a time
# gzip, zip, Parquet, .xls and UTF-16
_WHOLE_FILES = (b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"\xfe\xff")


class Batch(NamedTuple):
    """The rows that arrived together.

    Attributes:
        texts: Each row's text.
        rows: Each row's fields; a plain line has only `text`.
    """

    texts: list[str]
    rows: list[Record]


def is_feed(stream: BufferedReader, options: ReadOptions | None = None) -> bool:
    """Whether a stream holds plain lines or JSON Lines, and not a table or a JSON document.

    It waits for the first bytes, and leaves them in the stream for either kind of reader.
    """
    options, head = options or ReadOptions(), stream.peek(1)
    if (
        head.startswith(_WHOLE_FILES)
        or b"\n\0" in head
        or (b"\r" in head[:-1] and b"\n" not in head)
    ):
        return False
    encoding = options.encoding or guess_encoding([head]) or "UTF-8"
    if options.sheet is not None or options.header_row or "\n".encode(encoding)[-2:] == b"\n\0":
        return False
    text = head.decode(encoding, "replace").lstrip("\ufeff")
    first, line_end, _ = text.lstrip().partition("\n")
    if JSON_START.match(text) or first.strip() in ("{", "["):
        return first.startswith("{") and (not line_end or first.rstrip().endswith("}"))
    whole_lines = text[: text.rfind("\n") + 1]
    return not whole_lines or not find_dialect(whole_lines, options).is_table


class Feed:
    r"""Iterates over a `Batch` of whatever whole lines have arrived, without waiting for more.

    The first line settles whether all are JSON. A bad line is reported, counted and passed over.

    Args:
        stream: Such as `sys.stdin.buffer`.
        options: The encoding, and for JSON the columns. Posts from X and dotted names are read as
            they are in files.
        report: Is called with a message about each bad line.
        name: What the messages call the stream.

    Attributes:
        rows: The number of rows so far.
        skipped: The number of lines left out so far, by cause.
        is_json: Whether the lines are JSON, or None before the first one.

    Example:
        >>> from io import BytesIO
        >>> lines = '{"post": {"text": "札幌なう"}}\n{"post": \n'.encode()
        >>> [batch.texts for batch in Feed(BufferedReader(BytesIO(lines)), report=print)]
        standard input, line 2: not valid JSON (expecting value)
        [['札幌なう']]
    """

    def __init__(
        self,
        stream: BufferedReader,
        options: ReadOptions | None = None,
        report: Callable[[str], object] = lambda _: None,
        name: str = "standard input",
    ) -> None:
        self.rows = 0
        self.skipped: Counter[str] = Counter()
        self.is_json: bool | None = None
        self._stream, self._report, self._name = stream, report, name
        self._options = options or ReadOptions()
        self._encoding = self._options.encoding
        self._from_x = False
        self._paths: list[str] = []  # of the text and the other columns, once a record has them
        self._text_keys: list[str] = []

    def __iter__(self) -> Iterator[Batch]:
        number = 0
        for lines in _arrivals(self._stream):
            self._encoding = self._encoding or guess_encoding(lines)
            batch = Batch([], [])
            for line in lines:
                number += 1
                try:
                    self._add(line, batch)
                except ValueError as error:
                    self.skipped["bad line"] += 1
                    self._report(f"{self._name}, line {number}: {error}")
            self.rows += len(batch.rows)
            if batch.rows:
                yield batch

    def describe(self) -> str:
        """Say in one line what has been read and skipped."""
        kind = "X posts" if self._from_x else "JSON" if self.is_json else "plain lines"
        facts = [kind, self._encoding or "UTF-8", counted(self.rows, "row")]
        skipped = [f"{counted(n, what)} skipped" for what, n in self.skipped.items() if n]
        return f"{self._name}: {', '.join(facts + skipped)}"

    def _add(self, line: bytes, batch: Batch) -> None:
        if len(line) > MAX_LINE:
            raise ValueError(f"a line must be at most {MAX_LINE:,} bytes")
        try:
            text = line.decode(self._encoding or "UTF-8").removeprefix("\ufeff").rstrip("\r")
        except UnicodeDecodeError:
            raise ValueError(f"not {self._encoding} text; name the `encoding`") from None
        if not text or text.isspace():
            self.skipped["empty row"] += 1
            return
        if self.is_json is None:
            self.is_json = bool(JSON_START.match(text))
        if not self.is_json:
            batch.texts.append(text)
            batch.rows.append({"text": text})
            return
        try:
            rows = self._json_rows(text)
        except RecursionError:
            raise ValueError("its values are nested too deeply") from None
        for row in rows:
            cells = [str(row[key]) for key in self._text_keys if row.get(key) is not None]
            batch.texts.append("\n".join(cells))
            batch.rows.append(row)

    def _json_rows(self, text: str) -> list[Record]:
        record = _record(text)
        self._from_x = self._from_x or is_from_x(record)
        records = flattened(record) if self._from_x else [record]
        self.skipped["API notice"] += not records
        if records and not self._text_keys:
            self._find_text(records)
        if not self._paths:
            return records
        return [row for each in records for row in unnested(each, self._paths)]

    def _find_text(self, records: list[Record]) -> None:
        given = self._options.text_column
        keys = wanted_paths(records, ReadOptions(text_column=given))
        if len(keys) != max(len(given), 1):
            problem = "more than one text" if len(keys) > len(given) else "no text"
            choices = ", ".join(keys or records[0])
            raise ValueError(f"{problem}; choose with `text_column` from: {choices}")
        self._text_keys = keys
        self._paths = [path for path in wanted_paths(records, self._options) if "." in path]


def _record(text: str) -> Record:
    try:
        record = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON ({error.msg.lower().removesuffix(' at')})") from None
    if not isinstance(record, dict):
        raise ValueError('expected a record like {"text": "..."}')
    return dict(mended(record)) if "\\ud" in text or "\\uD" in text else record


def _arrivals(stream: BufferedReader) -> Iterator[list[bytes]]:
    """The lines that each read completes. Of an overlong one, only enough to tell is kept."""
    unfinished = bytearray()
    while block := stream.read1(_READ):
        *lines, rest = block.split(b"\n")
        if lines:
            lines[0] = bytes(unfinished) + lines[0]
            unfinished.clear()
            yield lines
        if len(unfinished) <= MAX_LINE:
            unfinished += rest
    if unfinished:
        yield [bytes(unfinished)]
