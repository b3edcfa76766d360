"""Reading one sheet of a workbook."""

from collections.abc import Sequence
from typing import Any

import polars as pl
from python_calamine import CalamineWorkbook, CellError, SheetVisibleEnum

from geoloc_rs.io.cells import as_text, series
from geoloc_rs.io.grids import TOP, data_rows
from geoloc_rs.io.headers import column_names, filled, header_index, matching, names_text
from geoloc_rs.io.source import LINE, Frames, Source


def read_workbook(source: Source) -> Frames:
    """Read one sheet, whose cells keep their types."""
    with CalamineWorkbook.from_filelike(source.file) as book:
        sheet = _sheet_name(book, source)
        rows = _cells(book, sheet)
    source.unit = "row"
    source.facts += ["Excel", f"sheet {sheet}"]
    if not rows:
        raise ValueError(f"{source.name}: sheet {sheet} is empty; choose another with `sheet`")
    start = header_index(rows[:TOP]) + 1
    top = [["" if cell is None else cell for cell in map(_value, row)] for row in rows[:start]]
    names = column_names(top[-1])
    values = {name: [_value(row[at]) for row in rows[start:]] for at, name in enumerate(names)}
    text = pl.DataFrame([as_text(series(*column)) for column in values.items()])
    numbered = text.with_columns(pl.int_range(pl.len()).alias(LINE))
    for frame in data_rows(source, top, iter([numbered])):
        kept = frame[LINE].to_list()
        typed = [series(name, [values[name][at] for at in kept]) for name in frame.columns[:-1]]
        yield pl.DataFrame([*typed, frame[LINE] + start + 1])


def _cells(book: CalamineWorkbook, name: str, rows: int | None = None) -> Sequence[Sequence[Any]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    return sheet.to_python(skip_empty_area=False, nrows=rows, preserve_errors=True)


def _value(cell: object) -> object:
    if isinstance(cell, CellError):
        return cell.value
    # A sheet stores 13 as 13.0.
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    return None if cell == "" else cell


def _sheet_name(book: CalamineWorkbook, source: Source) -> str:
    """The chosen sheet, else the only one with cells, else the only one with a text column."""
    names = book.sheet_names
    if source.sheet is not None:
        given = str(source.sheet)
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
            found = [name for name in found if names_text(tops[name][header_index(tops[name])])]
        problem = "has several sheets"
    if len(found) != 1:
        raise ValueError(f"{source.name} {problem}; choose with `sheet` from: {', '.join(names)}")
    return found[0]
