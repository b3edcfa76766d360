"""Rows of cells under a header, as in delimited text and workbooks."""

from collections.abc import Sequence
from typing import Any

import polars as pl

from geoloc_rs.io.headers import column_names, filled
from geoloc_rs.io.source import Frames, Source

TOP = 100  # rows searched for the header


def data_rows(source: Source, top: Sequence[Sequence[Any]], frames: Frames) -> Frames:
    """Leave out empty rows, and the header and titles that a report repeats for each section.

    `top` holds the title rows and then the header; `frames` hold the rest as strings.
    """
    *titles, header = top
    source.skipped["title row"] += len(titles)
    names = column_names(header)
    cells = [pl.nth(at) for at in range(len(names))]
    count = pl.sum_horizontal(cell.str.contains(r"\S") for cell in cells)
    empty = count == 0
    repeated = pl.all_horizontal(
        cell.fill_null("").str.strip_prefix("\ufeff").str.strip_chars() == str(name).strip()
        for cell, name in zip(cells, header, strict=True)
    ) & (len(names) > 1)
    # A title is a lone cell between an empty row and a repeated header.
    title = (
        (count == 1)
        & pl.when(count != 1).then(empty).forward_fill().fill_null(False)
        & pl.when(count > 1).then(repeated).backward_fill().fill_null(False)
        & bool(titles)
    )
    kinds = {"empty row": empty, "repeated header": repeated, "section title": title & ~repeated}
    # An unnamed column counts once it holds a value; a trailing separator makes none.
    source.blank = {name for name, cell in zip(names, header, strict=True) if not filled([cell])}
    for frame in _whole_sections(frames, count) if titles else frames:
        skip = frame.lazy().select(**kinds).collect()
        source.skipped.update(skip.sum().row(0, named=True))
        kept = frame.filter(~skip.max_horizontal())
        source.blank = {name for name in source.blank if kept[name].null_count() == len(kept)}
        yield kept


def _whole_sections(frames: Frames, count: pl.Expr) -> Frames:
    """Cut the frames anew, so that no title is parted from the header below it."""
    rest = next(frames)
    for frame in frames:
        full = rest.select(count > 1).to_series().arg_true()
        cut = max(len(rest) - TOP, full[-1] + 1 if len(full) else 0)
        yield rest[:cut]
        rest = pl.concat([rest[cut:], frame])
    yield rest
