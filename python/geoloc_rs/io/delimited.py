"""CSV and TSV: finding the separator, and splitting the rows."""

import csv
import io
import warnings
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from geoloc_rs.io.grids import Rows
from geoloc_rs.io.headers import TOP, filled, header_index, names_text
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.source import MAX_ROW, Source

_FORMATS = {",": "CSV", "\t": "TSV", ";": "CSV with semicolons", "|": "CSV with bars"}
_NO_SEPARATOR = "\x1f"  # in a table of one column, a comma is part of the text


class Dialect(NamedTuple):
    """How the first rows look when split at one separator. The best one is the greatest."""

    names_text: bool
    fit: float  # the share of the rows below that are as wide as the header
    header_height: int  # 0 for the first row, -1 for the second...
    width: int
    separator: str
    spaced: bool  # a space follows each separator
    is_table: bool  # and not plain lines, where the file's name does not tell


def find_dialect(head: str, options: ReadOptions) -> Dialect:
    """The dialect that best explains the start of a file."""
    csv.field_size_limit(MAX_ROW)
    lines = io.StringIO(head, newline="").readlines()
    return max((_split(lines, separator, options) for separator in _FORMATS), key=lambda d: d[:4])


def _split(lines: list[str], separator: str, options: ReadOptions) -> Dialect:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = list(islice(reader, TOP + (options.header_row or 0)))
    at = min(max(header_index(rows, options), 0), len(rows) - 1)
    named, width = names_text(rows[at], options), len(rows[at])
    fits = [len(row) == width for row in rows[at + 1 :] if filled(row)]
    fit = sum(fits) / len(fits) if fits and width > 1 else 0
    framed = at == 0 or not filled(rows[at - 1]) or all(len(row) == width for row in rows[:at])
    is_table = (at == 0 or fit > 0.5) if named else (framed and fit > 0.9)
    spaced = 0 < width - 1 <= lines[at].count(f"{separator} ")
    separator = separator if width > 1 else _NO_SEPARATOR
    return Dialect(named, fit, -at, width, separator, spaced, is_table)


def delimited_rows(source: Source, dialect: Dialect) -> Rows:
    """Every row of the file, titles and header included."""
    source.facts.append(_FORMATS.get(dialect.separator, "one column"))
    quotes = _Quotes(source, dialect)
    # Spreadsheets quote the cells of a TSV file; databases and scripts leave quotes bare.
    if dialect.separator == "\t" and quotes.are_bare():
        source.facts.append("quotes read as text")
        yield from enumerate(csv.reader(source.lines(), "excel-tab", quoting=csv.QUOTE_NONE), 1)
        return
    yield from quotes.rows()
    if quotes.swallowed_line:
        warnings.warn(
            f"{source.place(quotes.swallowed_line)}: a quote joins lines that look like rows of "
            'their own; if they are, put that cell in quotes and write its own quote as ""',
            stacklevel=2,
        )


@dataclass
class _Quotes:
    """Reads quoted cells, and notes if all that span lines seem to have swallowed whole rows."""

    source: Source
    dialect: Dialect
    swallowed_line: int | None = None  # 0 once a cell is seen to hold a real line break

    def rows(self) -> Rows:
        separator, spaced = self.dialect.separator, self.dialect.spaced
        lines = self.source.lines()
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
        line = 1
        try:
            for row in reader:
                if (breaks := reader.line_num - line) and self.swallowed_line != 0:
                    parts = io.StringIO(separator.join(row), newline="").readlines()
                    widths = [part.count(separator) + 1 for part in parts]
                    whole_rows = len(row) > 1 and widths == [self.dialect.width] * (breaks + 1)
                    self.swallowed_line = (self.swallowed_line or line) if whole_rows else 0
                yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            raise ValueError(
                f"{self.source.place(line)}: a quoted cell is not closed properly; "
                'end it with a quote, and write a quote inside it as ""'
            ) from error

    def are_bare(self) -> bool:
        try:
            for _ in self.rows():
                pass
        except ValueError:
            return True
        return bool(self.swallowed_line)
