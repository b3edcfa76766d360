"""Reading plain lines or JSON Lines from a stream that stays open. Polars is never loaded."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import NamedTuple

from geoloc_rs.io.delimited import find_dialect
from geoloc_rs.io.exports import LINE_TALK, features, from_latin_1, without_html
from geoloc_rs.io.headers import find_columns
from geoloc_rs.io.nested import field_paths, unnested
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.posts import FROM_X, flattened, is_from_x
from geoloc_rs.io.records import JSON_START
from geoloc_rs.io.source import Record, mended
from geoloc_rs.support.checks import counted, listing

MAX_LINE = 1 << 24  # bytes
_READ = 1 << 18  # bytes taken from the stream at a time
# gzip, zip, Parquet, .xls and UTF-16
_WHOLE_FILES = (b"\x1f\x8b", b"PK\x03\x04", b"PAR1", b"\xd0\xcf\x11\xe0", b"\xff\xfe", b"\xfe\xff")
_from_json = json.JSONDecoder(strict=False).decode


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

    It is a feed unless the options ask for a table, or its start declares a whole file, as a
    header that names the text column does. This waits for the first bytes, and leaves them in the
    stream for either kind of reader.
    """
    options = options or ReadOptions()
    encoding = options.encoding or "UTF-8"
    if options.sheet is not None or options.header_row or b"\0" in "\n".encode(encoding):
        return False
    head = stream.peek(1)
    text = head.decode(encoding, "replace").lstrip("\ufeff \r\n")
    if head.startswith(_WHOLE_FILES) or LINE_TALK.match(text):
        return False
    first, line_end, _ = text.partition("\n")
    if JSON_START.match(text) or first.strip() in ("{", "["):
        goes_on = line_end and first.rstrip().endswith(("{", "[", ","))
        return first.startswith("{") and not goes_on
    if not first or options.header_row == 0:
        return True
    # Spreadsheets save tables in CP932.
    readings = text, head.decode(options.encoding or "CP932", "replace")
    dialects = (find_dialect(each, options) for each in readings)
    return not any(dialect.names_text and dialect.is_table for dialect in dialects)


class Feed:
    r"""Iterates over a `Batch` of whatever whole lines have arrived, without waiting for more.

    Lines are JSON if the first one is, or if a text column is named. A bad line is reported,
    counted and passed over.

    Args:
        stream: Such as `sys.stdin.buffer`.
        options: The encoding, by default UTF-8, and for JSON the text's columns. Records are read
            as they are in files.
        report: Is called with a message about each bad line.
        name: What the messages call the stream.

    Attributes:
        rows: The number of rows so far.
        skipped: The number of lines left out so far, by cause.
        is_json: Whether the lines are JSON, or None before the first one.
        from_x: Whether they are posts from X.
        missing: The named text columns that no record has had so far.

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
        self._stream, self._report, self._name = stream, report, name
        options = options or ReadOptions()
        self._named, self._encoding = options.text_column, options.encoding or "UTF-8"
        self.is_json = True if set(self._named) - {"text"} else None
        self.missing: list[str] = []
        self.from_x = False
        self._text_paths: list[str] = []
        self._text_columns: list[str] = []  # what the first row called them

    def __iter__(self) -> Iterator[Batch]:
        number = 0
        for lines in _arrivals(self._stream):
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
        kind = FROM_X if self.from_x else "JSON" if self.is_json else "plain lines"
        facts = [kind, self._encoding, counted(self.rows, "row")]
        skipped = [f"{counted(n, what)} skipped" for what, n in self.skipped.items() if n]
        return f"{self._name}: {', '.join(facts + skipped)}"

    def _add(self, line: bytes, batch: Batch) -> None:
        if len(line) > MAX_LINE:
            raise ValueError(f"a line must be at most {MAX_LINE:,} bytes")
        try:
            text = line.decode(self._encoding).removeprefix("\ufeff").rstrip("\r")
        except UnicodeDecodeError:
            raise ValueError(f"not {self._encoding} text; name the `encoding`") from None
        if not text or text.isspace():
            self.skipped["empty row"] += 1
            return
        if self.is_json is None:
            self.is_json = bool(JSON_START.match(text))
        try:
            rows = self._json_rows(text) if self.is_json else [{"text": text}]
        except RecursionError:
            raise ValueError("its values are nested too deeply") from None
        paths = self._text_paths or ["text"]
        for row in rows:
            cells = [without_html(c) if isinstance(c, str) else c for c in map(row.get, paths)]
            batch.texts.append("\n".join(str(cell) for cell in cells if cell is not None))
            batch.rows.append(row | dict(zip(self._text_columns or paths, cells, strict=True)))

    def _json_rows(self, text: str) -> list[Record]:
        record = _record(text)
        is_flat = {dict, list}.isdisjoint(map(type, record.values()))
        self.from_x = self.from_x or (not is_flat and is_from_x(record))
        records = flattened(record) if self.from_x else features(record)
        self.skipped["API notice"] += not records
        if records and (self.missing or not self._text_paths):
            self._find_text(field_paths(records))
        if is_flat and not self.from_x:
            return records
        return [row for each in records for row in unnested(each, self._text_paths)]

    def _find_text(self, fields: list[str]) -> None:
        """Find the text among a record's fields. A named column may come in a later record."""
        paths, missing = [], []
        for nth, name in enumerate(self._named or [""]):
            known = self._text_paths and name not in self.missing
            found = [self._text_paths[nth]] if known else find_columns(fields, "text", name or None)
            if len(found) > 1 or not (found or name):
                problem = "more than one text" if found else "no text"
                choices = ", ".join(found or fields)
                raise ValueError(f"{problem}; choose with `text_column` from: {choices}")
            paths += found or [name]
            missing += [] if found else [name]
        if missing and not self._text_paths:
            self._report(f"{self._name} has no {listing(missing)} so far, only {listing(fields)}")
        self._text_paths, self.missing = paths, missing
        self._text_columns = self._text_columns or paths


def _record(text: str) -> Record:
    if not text.lstrip().startswith(("{", "[")):
        raise ValueError("not a JSON record; to read a table, give its `header_row`")
    try:
        record = _from_json(text)
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON ({error.msg.lower().removesuffix(' at')})") from None
    if not isinstance(record, dict):
        raise ValueError('expected a record like {"text": "..."}')
    record = from_latin_1(record) if "\\u00e" in text else record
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
