"""Reading one sheet of a workbook."""

import io
import re
import zipfile
from collections.abc import Sequence
from typing import IO

import polars as pl
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from geoloc_rs.io.cells import series
from geoloc_rs.io.grids import split_header
from geoloc_rs.io.headers import TOP, Row, filled, header_index, matching, names_text
from geoloc_rs.io.source import LINE, Source

MAX_XML = 1 << 30  # bytes in one unpacked part of a workbook
MAX_EMPTY = 5_000_000  # cells. Calamine lays out the whole rectangle, at 32 bytes a cell.
_STRAY = "far from the other cells; delete its row and column, or save the sheet as CSV"
_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>/]*>')
_FURIGANA = re.compile(rb"<text:ruby-text\b[^>/]*>[^<]*</text:ruby-text>")


def read_workbook(source: Source) -> pl.DataFrame:
    """Read one sheet, whose cells keep their types."""
    try:
        with CalamineWorkbook.from_filelike(_checked(source)) as book:
            sheet = _sheet_name(book, source)
            cells = _cells(book, sheet)
    except CalamineError as error:
        if "limit exceeded" in str(error):
            raise ValueError(f"{source.name} has a stray cell {_STRAY}") from error
        raise
    source.unit = "row"
    source.facts += ["Excel", f"sheet {sheet}"]
    if not cells:
        raise ValueError(f"{source.name}: sheet {sheet} is empty; choose another with `sheet`")
    names, data = split_header(source, enumerate(([*map(_value, row)] for row in cells), 1))
    rows = [[*(None if cell == "" else cell for cell in row), line] for line, row in data]
    columns = enumerate([*names, LINE])
    return pl.DataFrame([series(name, [row[at] for row in rows]) for at, name in columns])


def _checked(source: Source) -> IO[bytes]:
    """The workbook without an ODS file's furigana, unless it would take too much memory."""
    if source.head(2) != b"PK":
        return source.file
    with zipfile.ZipFile(source.file) as book:
        for part in book.infolist():
            if part.file_size > MAX_XML:
                raise ValueError(f"{source.name} unpacks to over 1 GiB; save the sheet as CSV")
            if part.filename.startswith("xl/worksheets/") and part.file_size < 4 * MAX_EMPTY:
                _refuse_stray_cell(source, book.read(part))
        if "content.xml" not in book.namelist():
            return io.BytesIO(source.head(-1))
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as plain:
            for name in {"mimetype", "META-INF/manifest.xml", "content.xml"} & {*book.namelist()}:
                plain.writestr(name, _FURIGANA.sub(b"", book.read(name)))
        return io.BytesIO(copy.getvalue())


def _refuse_stray_cell(source: Source, xml: bytes) -> None:
    if cells := _CELL.findall(xml):
        rightmost = max(cells, key=lambda cell: (len(cell[0]), cell[0]))
        width = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(rightmost[0])))
        height = int(cells[-1][1])
        if width * height - len(cells) > MAX_EMPTY:
            stray = b"".join(cells[-1] if height > len(cells) else rightmost).decode()
            raise ValueError(f"{source.name} has a stray cell at {stray}, {_STRAY}")


def _cells(book: CalamineWorkbook, name: str, rows: int | None = None) -> Sequence[Row]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.to_python(skip_empty_area=False, nrows=rows, preserve_errors=True)


def _value(cell: object) -> object:
    if isinstance(cell, CellError):
        return cell.value
    # A sheet stores 13 as 13.0.
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _sheet_name(book: CalamineWorkbook, source: Source) -> str:
    """The chosen sheet, else the only one with cells, else the only one with a text column."""
    names, options = book.sheet_names, source.options
    if options.sheet is not None:
        given = str(options.sheet)
        numbered = [name for number, name in enumerate(names, 1) if str(number) == given]
        found = [given] if given in names else matching(names, given) or numbered
        problem = f"has no sheet {given!r}"
    else:
        shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
        if len(shown) == 1:
            return shown[0]
        tops = {name: _cells(book, name, TOP) for name in shown}
        found = [name for name, top in tops.items() if any(map(filled, top))] or names[:1]
        if len(found) > 1:
            headers = {name: tops[name][header_index(tops[name], options) :][:1] for name in found}
            found = [name for name in found for row in headers[name] if names_text(row, options)]
        problem = "has several sheets"
    if len(found) != 1:
        raise ValueError(f"{source.name} {problem}; choose with `sheet` from: {', '.join(names)}")
    return found[0]
