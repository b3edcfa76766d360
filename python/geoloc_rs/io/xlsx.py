"""Writing an Excel workbook in which text stays text."""

import io
import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import date, datetime
from typing import IO, Any

import polars as pl
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from geoloc_rs.io.cells import as_text

MAX_ROWS = 1_048_575  # below the header
MAX_COLUMNS = 16_384
MAX_CELL = 32_767  # UTF-16 units
_LONGEST = 10**15  # Excel keeps 15 digits of a number
_NARROWEST, _WIDEST = 12, 80  # a column, in digits
_REMEDY = "write .csv or .parquet instead"


def check_height(rows: int) -> None:
    """Raise ValueError if a sheet cannot hold that many rows."""
    if rows > MAX_ROWS:
        raise ValueError(f"a sheet holds {MAX_ROWS:,} rows, and there are {rows:,}; {_REMEDY}")


@contextmanager
def workbook(file: IO[bytes]) -> Iterator[Callable[[pl.DataFrame], None]]:
    """Yield a function that appends a frame to the only sheet."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        options = {"constant_memory": True, "tmpdir": folder, "use_zip64": True}
        book = xlsxwriter.Workbook(packed := io.BytesIO(), options)
        sheet = _Sheet(book)
        try:
            yield sheet.append
            sheet.add_filter()
            book.close()
            # Had the disk filled up under XlsxWriter, its zip file would fail again when collected.
            file.write(packed.getbuffer())
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            with suppress(OSError):  # Windows cannot delete the rows while they are open
                sheet.sheet.row_data_fh.close()


class _Sheet:
    def __init__(self, book: Any) -> None:
        self.sheet = book.add_worksheet()
        self.sheet.freeze_panes(1, 0)
        self.height = self.width = 0
        self.header = book.add_format({"bold": True})
        self.wrapped = book.add_format({"text_wrap": True})
        self.whole = book.add_format({"num_format": "0"})
        self.day = book.add_format({"num_format": "yyyy-mm-dd"})
        self.moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

    def append(self, frame: pl.DataFrame) -> None:
        if self.height == 0:
            if frame.width > MAX_COLUMNS:
                raise ValueError(f"a sheet holds {MAX_COLUMNS:,} columns; {_REMEDY}")
            self.width = frame.width
            self.sheet.set_row(0, None, self.header)
            for at, column in enumerate(frame):
                self._fit(at, column)
            self._put(pl.DataFrame([frame.columns], orient="row"))
        check_height(self.height - 1 + len(frame))
        self._put(frame)

    def add_filter(self) -> None:
        if self.width:
            self.sheet.autofilter(0, 0, self.height - 1, self.width - 1)

    def _fit(self, at: int, column: pl.Series) -> None:
        """Make a column as wide as its first cells, and wrap those that are longer than a line."""
        cells = [f"{column.name} ▼", *filter(None, as_text(column[:1000]))]
        # A character outside ASCII is two digits wide.
        width = max(len(cell) * (1 if cell.isascii() else 2) for cell in cells) + 2
        wrapped = self.wrapped if width > _WIDEST else None
        self.sheet.set_column(at, at, min(max(width, _NARROWEST), _WIDEST), wrapped)

    def _put(self, frame: pl.DataFrame) -> None:
        writers, columns = zip(*map(self._cells, frame), strict=True)
        for row, cells in enumerate(zip(*columns, strict=True), self.height):
            for at, cell in enumerate(cells):
                if cell is not None:
                    writers[at](row, at, cell)
        self.height += len(frame)

    def _cells(self, column: pl.Series) -> tuple[Callable[[int, int, Any], object], list[Any]]:
        """How to write a column's cells, and their values."""
        dtype = column.dtype
        if dtype == pl.Boolean:
            return self.sheet.write_boolean, column.to_list()
        if dtype.is_integer():
            return self._integer, column.to_list()
        if dtype.is_float():
            # By way of text, a 32-bit 0.1 does not become 0.100000001.
            return self._float, column.cast(pl.String).cast(pl.Float64).to_list()
        if dtype == pl.Date or (isinstance(dtype, pl.Datetime) and dtype.time_zone is None):
            return self._date, column.to_list()
        text = as_text(column).alias("text")
        units = text.str.len_chars() + text.str.count_matches(r"[^\x00-\uffff]")
        if len(long := (units > MAX_CELL).arg_true()):
            raise ValueError(
                f"row {self.height + long[0]:,} of column {column.name!r} is longer than the "
                f"{MAX_CELL:,} characters that a cell holds; {_REMEDY}"
            )
        return self._text, text.to_list()

    def _text(self, row: int, at: int, text: str) -> None:
        if text.startswith("<r>") and text.endswith("</r>"):
            # XlsxWriter would take this for its own markup and copy it in unescaped.
            self.sheet.write_rich_string(row, at, text[0], text[1], text[2:])
        else:
            self.sheet.write_string(row, at, text)

    def _integer(self, row: int, at: int, number: int) -> None:
        if abs(number) < _LONGEST:
            self.sheet.write_number(row, at, number, self.whole)
        else:
            self.sheet.write_string(row, at, str(number))

    def _float(self, row: int, at: int, number: float) -> None:
        if math.isfinite(number):
            self.sheet.write_number(row, at, number)
        else:
            self.sheet.write_string(row, at, str(number))

    def _date(self, row: int, at: int, day: date) -> None:
        if day.year > 1900:  # where Excel's calendar starts to be right
            style = self.moment if isinstance(day, datetime) else self.day
            self.sheet.write_datetime(row, at, day, style)
        else:
            self.sheet.write_string(row, at, str(day))
