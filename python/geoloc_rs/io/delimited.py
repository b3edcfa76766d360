"""CSV, TSV and plain lines."""

import csv
import io
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, TextIO

import polars as pl

from geoloc_rs.io.grids import TOP, data_rows
from geoloc_rs.io.headers import column_names, filled, header_index, names_text
from geoloc_rs.io.source import CHUNK, LINE, MAX_ROW, Frames, Source

_FORMATS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}
_NO_SEPARATOR = "\x1f"  # in a table of one column, a comma is part of the text


@dataclass
class Layout:
    """How the first rows look when split at one separator."""

    separator: str
    top: list[list[str]]  # the title rows, then the header
    fit: float  # the share of the rows below that are as wide as the header

    @classmethod
    def of(cls, head: str) -> "Layout":
        """The layout that best explains the start of a file."""
        csv.field_size_limit(MAX_ROW)
        return max((cls._split(head, separator) for separator in _FORMATS), key=cls._merit)

    @classmethod
    def _split(cls, head: str, separator: str) -> "Layout":
        lines = io.StringIO(head, newline="")
        rows = list(islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), TOP))
        start = header_index(rows) + 1
        fits = [len(row) == len(rows[start - 1]) for row in rows[start:] if filled(row)]
        return cls(separator, rows[:start], sum(fits) / max(len(fits), 1))

    def _merit(self) -> tuple[bool, float, int, int]:
        header = self.top[-1]
        return names_text(header), (len(header) > 1) * self.fit, -len(self.top), len(header)

    def is_table(self) -> bool:
        """Whether a file whose name does not tell holds a table and not plain lines."""
        *titles, header = self.top
        if names_text(header):
            return not titles or (len(header) > 1 and self.fit > 0.5)
        framed = all(len(title) == len(header) for title in titles) or not filled(titles[-1])
        return framed and len(header) > 1 and self.fit > 0.9


def read_lines(source: Source) -> Frames:
    """Read each line as one text."""
    source.facts.append("plain lines")
    line = 1
    with source.text() as text:
        while lines := text.readlines(CHUNK):
            cells = pl.Series("text", lines).str.strip_chars_end("\r\n")
            frame = pl.DataFrame([cells, pl.int_range(len(lines), eager=True).alias(LINE) + line])
            line += len(lines)
            kept = frame.filter(cells.str.contains(r"\S"))
            source.skipped["empty row"] += len(frame) - len(kept)
            yield kept


def read_delimited(source: Source, layout: Layout) -> Frames:
    """Read every cell as a string, and an empty one as null."""
    separator = layout.separator if len(layout.top[-1]) > 1 else _NO_SEPARATOR
    source.facts.append(_FORMATS.get(separator, "one column"))
    with source.text() as text:
        *_, header = islice(text, len(layout.top))
    spaced = 0 < header.count(f"{separator} ") >= len(layout.top[-1]) - 1
    dialect: dict[str, Any] = {"delimiter": separator, "skipinitialspace": spaced}
    if separator == "\t" and not _is_quoted(source):
        dialect["quoting"] = csv.QUOTE_NONE
    with source.text() as text:
        reader = csv.reader(text, **dialect)
        top = list(islice(reader, len(layout.top)))
        frames = _frames(source, text, reader.line_num + 1, column_names(top[-1]), dialect)
        yield from data_rows(source, top, frames)


def _is_quoted(source: Source) -> bool:
    """Spreadsheets quote the cells of a TSV file; databases and scripts leave quotes bare."""
    with source.text() as text:
        try:
            deque(csv.reader(text, delimiter="\t", strict=True), maxlen=0)
        except csv.Error:
            return False
    return True


def _frames(
    source: Source, text: TextIO, line: int, names: list[str], dialect: dict[str, Any]
) -> Frames:
    """Polars parses the chunks that are flawless; `csv` is slower, but can say what is wrong."""
    separator = dialect["delimiter"]
    cell = rf'(?:"(?:[^"\r]|""|\r\n)*"|[^"\r\n{separator}]*)'
    flawless = rf"\A(?:{cell}(?:[{separator}]{cell}){{{len(names) - 1}}}\r?\n)+\z"
    usual = 1 < len(names) <= 200 and not dialect["skipinitialspace"] and "quoting" not in dialect
    schema = dict.fromkeys(names, pl.String)
    yield pl.DataFrame(schema={**schema, LINE: pl.Int64})
    while chunk := text.read(CHUNK) + text.readline():
        if usual and pl.Series([chunk]).str.contains(flawless).item():
            # The dummy header keeps Polars from taking a first cell for a compression's magic.
            data = f"{separator * (len(names) - 1)}\n{chunk}".encode()
            frame = pl.read_csv(
                data, has_header=False, skip_lines=1, separator=separator, schema=schema
            )
        else:
            rows = list(_rows(source, chunk, text, line, len(names), dialect))
            frame = pl.DataFrame(list(zip(*rows, strict=True)), schema, orient="col")
        breaks = pl.sum_horizontal(pl.all().str.count_matches(r"\r\n?|\n")).cast(pl.Int64)
        heights = frame.select(breaks + 1).to_series()
        yield frame.with_columns(
            pl.when(pl.all() != "").then(pl.all()), (heights.cum_sum() - heights + line).alias(LINE)
        )
        line += int(heights.sum())


def _rows(
    source: Source, chunk: str, rest: TextIO, line: int, width: int, dialect: dict[str, Any]
) -> Iterator[list[str]]:
    """The rows that start in `chunk`; the last may run on into `rest`."""
    lines = io.StringIO(chunk, newline="").readlines()
    reader = csv.reader(chain(lines, rest), strict=True, **dialect)
    while (done := reader.line_num) < len(lines):
        try:
            row = next(reader)
        except csv.Error:
            raise ValueError(
                f"{source.place(line + done)}: a quoted cell is not closed properly; "
                'end it with a quote, and write a quote inside it as ""'
            ) from None
        if len(row) != width:
            if filled(row[width:] if len(row) > width else row):
                raise ValueError(
                    f"{source.place(line + done)}: the header has {width} cells but this row has "
                    f"{len(row)}; put a text that holds a separator or a line break in quotes"
                )
            row = (row + [""] * width)[:width]
        yield row
