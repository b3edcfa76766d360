"""Reading a column of times, and choosing the bars that count texts over time."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from typing import TYPE_CHECKING

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from geoloc_rs.io.headers import matching
from geoloc_rs.support.checks import listing
from geoloc_rs.support.columns import as_list, is_missing

if TYPE_CHECKING:
    import polars as pl

Times = NDArray[np.datetime64]

_USUAL_NAMES = (
    "created_at posted_at published_at published timestamp datetime date time "
    "日時 投稿日時 作成日時 回答日時 発生日時 目撃日時 年月日 日付 投稿日 回答日 発生日 目撃日"
)
_JAPAN_TIME = timezone(timedelta(hours=9))
_YEARS = range(1000, 2200)
_YEAR_BEFORE_ERA = {"令和": 2018, "R": 2018, "平成": 1988, "H": 1988, "昭和": 1925, "S": 1925}
_ERA = re.compile(rf"^({'|'.join(_YEAR_BEFORE_ERA)}) ?(\d\d?|元)")
_WEEKDAY_AND_ABOUT = re.compile(r"\(.{1,3}\)|頃|ごろ")
_UNITS = str.maketrans({"年": "/", "月": "/", "日": " ", "時": ":", "分": ":", "秒": ""})
_MOST_BARS = 200
_BAR_WIDTHS = {"minute": "m", "hour": "h", "day": "D", "week": "W", "month": "M", "year": "Y"}
# NumPy's weeks begin on Thursdays, as 1970 did.
_MONDAY_TO_THURSDAY = np.timedelta64(3, "D")


def find_time_column(rows: "pl.DataFrame") -> str | None:
    """The first column that has a usual name for times, and a time among its first cells."""
    for name in matching(rows.columns, *_USUAL_NAMES.split()):
        if any(_read(_as_text(cell)) for cell in rows[name].drop_nulls().head(100)):
            return name
    return None


def read_times(cells: Iterable[object]) -> Times:
    """Each cell as a minute of Japan's time, or NaT if it is empty or is no time."""
    cells = ["" if is_missing(cell) else _as_text(cell) for cell in as_list(cells, "times")]
    read = {cell: _read(cell) for cell in dict.fromkeys(cells)}
    if cells and not any(read.values()):
        raise ValueError(f"expected times such as 2024-05-03 14:00, not {listing(read)}")
    return np.array([read[cell] for cell in cells], "datetime64[m]")


def bar_edges(times: Times) -> tuple[str, Times]:
    """The shortest unit that spans `times` in 200 bars, and the edges of those bars."""
    ends = np.array([np.nanmin(times), np.nanmax(times)])
    for unit, code in _BAR_WIDTHS.items():  # noqa: B007
        shift = _MONDAY_TO_THURSDAY * (code == "W")
        first, last = (ends + shift).astype(f"datetime64[{code}]")
        if (last - first).astype(int) < _MOST_BARS:
            break
    return unit, np.arange(first, last + 2).astype("datetime64[m]") - shift


def _read(cell: str) -> datetime | None:
    try:
        time = _parse(cell)
        if time.tzinfo is not None:
            time = time.astimezone(_JAPAN_TIME).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
    return time if time.year in _YEARS else None


def _as_text(cell: object) -> str:
    return f"{cell:.0f}" if isinstance(cell, float) else str(cell)


def _parse(text: str) -> datetime:
    text = unicodedata.normalize("NFKC", text).strip()
    if re.fullmatch(r"\d{10}(\d{3}){0,2}", text):  # Unix time, to the second or finer.
        return datetime.fromtimestamp(int(text[:10]), _JAPAN_TIME)
    with suppress(ValueError):  # Many times quicker than the general parser.
        return datetime.fromisoformat(text.replace("/", "-"))
    text = _ERA.sub(_western_year, _WEEKDAY_AND_ABOUT.sub(" ", text))
    text = re.sub(r"^(\d{4})(\d\d)$", r"\1/\2", text)
    text = re.sub(r"時(?!\d)", "時0", text).translate(_UNITS).rstrip("/: ")
    if not re.search(r"\d{4}", text):
        raise ValueError("the order of day, month and year would be a guess")
    return parser.parse(text, default=datetime.min, yearfirst=True)


def _western_year(era: re.Match[str]) -> str:
    return str(_YEAR_BEFORE_ERA[era[1]] + int(era[2].replace("元", "1")))
