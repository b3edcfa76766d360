"""Rows of cells under a header, as in delimited text and workbooks."""

import warnings
from collections.abc import Iterator
from itertools import chain, islice

from geoloc_rs.io.headers import TOP, Row, column_names, filled, header_index
from geoloc_rs.io.source import Source
from geoloc_rs.support.checks import counted

Rows = Iterator[tuple[int, Row]]  # each with its line


def split_header(source: Source, rows: Rows) -> tuple[list[str], Rows]:
    """The names of the columns, and the rows of data, each with a cell for every column."""
    top = list(islice(rows, TOP + (source.options.header_row or 0)))
    cells = [row for _, row in top]
    at = header_index(cells, source.options)
    if at >= len(top):
        raise ValueError(f"{source.name} ends before row {at + 1}; lower `header_row`")
    header = cells[at] if at >= 0 else [""] * max(map(len, cells))
    names = column_names(header)
    # An unnamed column counts once it holds a value; a trailing separator makes none.
    source.blank = {name for name, cell in zip(names, header, strict=True) if not filled([cell])}
    source.skipped["title row"] = max(at, 0)
    titled = any(map(filled, cells[: max(at, 0)]))
    if titled and source.options.header_row is None:
        warnings.warn(
            f"{source.name}: skipped {counted(at, 'title row')}, since row {at + 1} looks like "
            "the header; if it is not, name the right one with `header_row`",
            stacklevel=2,
        )
    return names, _data(source, header, chain(top[at + 1 :], rows), titled)


def _data(source: Source, header: Row, rows: Rows, titled: bool) -> Rows:
    """Leave out empty rows, and the header and titles that a report repeats for each section."""
    width, skipped = len(header), source.skipped
    # Lone cells below an empty row wait here. They are titles if the header comes next.
    waiting: list[tuple[int, Row]] | None = None
    for line, row in rows:
        if len(row) != width:
            if filled(row[width:]):
                raise ValueError(
                    f"{source.place(line)}: the header has {width} cells but this row has "
                    f"{len(row)}; put a text that holds a separator in quotes, or set `header_row`"
                )
            row = [*row, *[""] * width][:width]
        if not any(map(str.strip, map(str, row))):
            skipped["empty row"] += 1
            waiting = waiting or ([] if titled else None)
        elif width > 1 and row[-1] == header[-1] and _plain(row) == _plain(header):
            skipped.update({"repeated header": 1, "section title": len(waiting or ())})
            waiting = None
        elif waiting is not None and len(waiting) < TOP and filled(row) == 1:
            waiting.append((line, row))
        else:
            yield from waiting or ()
            yield line, row
            waiting = None
    yield from waiting or ()
    if repeats := skipped["repeated header"]:
        titles = counted(skipped["section title"], "section title")
        message = f"{source.name}: skipped {counted(repeats, 'repeated header')} and {titles}"
        warnings.warn(message, stacklevel=2)


def _plain(row: Row) -> list[str]:
    # Joining files with `cat` leaves a byte-order mark before each header.
    return [str(cell).strip().removeprefix("\ufeff") for cell in row]
