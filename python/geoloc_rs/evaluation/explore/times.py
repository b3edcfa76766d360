"""Reading a column of times, and choosing the bars that count texts over time."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from itertools import chain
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
    "timestamp_ms time_us タイムスタンプ "
    "日時 投稿日時 作成日時 回答日時 発生日時 目撃日時 年月日 日付 投稿日 回答日 発生日 目撃日"
)
_JAPAN_TIME = timezone(timedelta(hours=9))
_YEARS = range(1000, 2200)
_YEAR_BEFORE_ERA = {"令和": 2018, "R": 2018, "平成": 1988, "H": 1988, "昭和": 1925, "S": 1925}
_ERA = re.compile(rf"^({'|'.join(_YEAR_BEFORE_ERA)}) ?(\d\d?|元)")
_ASIDES = re.compile(r"\([^()]*\)|.曜日|頃|ごろ")  # Such as (金) and (日本標準時).
# Hours ahead of UTC. Other abbreviations, such as CST, stand for several zones.
_ZONES = {
    "UTC": 0,
    "GMT": 0,
    "Z": 0,
    "JST": 9,
    "KST": 9,
    "EST": -5,
    "EDT": -4,
    "PST": -8,
    "PDT": -7,
}
# People mean GMT+9 as Japan's time. POSIX, and so dateutil, reverses its sign.
_NAMED_OFFSET = re.compile(r"(?:GMT|UTC) ?([+-])(\d\d?):?(\d\d)?\b")
_HALF_OF_DAY = re.compile(r"午([前後]) ?(\d+:[\d:]+)|(\d+:[\d:]+) ?午([前後])")
# After a bare 14:05 a hyphen starts the end of a range, so this asks for seconds, a T or a space.
_ZONE_AT_END = re.compile(
    r"( ?\+[\d:]+| [A-Z]{3}|((?<=:\d\d:\d\d)|(?<=T\d\d:\d\d)| )-(0\d|1[0-2]):?\d\d)$"
)
_UNTIL = re.compile(r"[~〜–—]|から| to |(?<=:\d\d)/")
_HYPHEN_BETWEEN_TIMES = re.compile(r"([ :]\d\d?|[AP]M) ?- ?(?=\d\d?[:/]|\d{4}[/-])")
_HYPHEN_BETWEEN_DAYS = re.compile(r"(/\d\d?|-\d\d-\d\d) ?- ?(?=\d+([/-]|$))")
_YEAR_LAST = re.compile(r"(?<![\d/.-])(\d\d?)([/.-])(\d\d?)\2\d{4}")
_LONGEST_TIME = 100  # characters
_UNITS = str.maketrans({"年": "/", "月": "/", "日": " ", "時": ":", "分": ":", "秒": ""})
_MOST_BARS = 200
_BAR_WIDTHS = {"minute": "m", "hour": "h", "day": "D", "week": "W", "month": "M", "year": "Y"}
# NumPy's weeks begin on Thursdays, as 1970 did.
_MONDAY_TO_THURSDAY = np.timedelta64(3, "D")


def find_time_column(rows: "pl.DataFrame", text_columns: Sequence[str] = ()) -> str | None:
    """The column that has a usual name for times; of several, one that starts with a time.

    In nested records the one nearest to the text comes first: a comment's, and not its video's.
    """
    parents = text_columns[0].split(".")[:-1] if text_columns else []
    named = []
    for depth in range(len(parents), -1, -1):
        prefix = "".join(f"{parent}." for parent in parents[:depth])
        beside = [name.removeprefix(prefix) for name in rows.columns if name.startswith(prefix)]
        named += [prefix + name for name in matching(beside, *_USUAL_NAMES.split())]
    cells = {name: rows[name].drop_nulls().head(100) for name in named if rows[name].count()}
    readable = (name for name in cells if any(_read(_as_text(cell)) for cell in cells[name]))
    return next(chain(readable, cells), None)


def read_times(cells: Iterable[object]) -> Times:
    """Each cell as a minute of Japan's time, or NaT if it is empty or is no time."""
    texts = ["" if is_missing(cell) else _as_text(cell) for cell in as_list(cells, "times")]
    distinct = list(dict.fromkeys(texts))
    day_first = _is_day_first(distinct)
    read = {text: _read(text, day_first) for text in distinct}
    if texts and not any(read.values()):
        raise ValueError(f"expected times such as 2024-05-03 14:00, not {listing(read)}")
    return np.array([read[text] for text in texts], "datetime64[m]")


def bar_edges(times: Times) -> tuple[str, Times]:
    """The shortest unit that spans `times` in 200 bars, and the edges of those bars."""
    ends = np.array([np.nanmin(times), np.nanmax(times)])
    for unit, code in _BAR_WIDTHS.items():  # noqa: B007
        shift = _MONDAY_TO_THURSDAY * (code == "W")
        first, last = (ends + shift).astype(f"datetime64[{code}]")
        if (last - first).astype(int) < _MOST_BARS:
            break
    return unit, np.arange(first, last + 2).astype("datetime64[m]") - shift


def _is_day_first(texts: list[str]) -> bool:
    """Whether a column's 3/5/2024 is in May. Its days past the 12th must all tell the same."""
    dates = {
        date[0]: (int(date[1]), int(date[3])) for date in map(_YEAR_LAST.search, texts) if date
    }
    day_first = [date for date, (first, second) in dates.items() if second <= 12 < first]
    month_first = [date for date, (first, second) in dates.items() if first <= 12 < second]
    unclear = [date for date, pair in dates.items() if max(pair) <= 12 and pair[0] != pair[1]]
    if day_first and month_first:
        problem = f"{day_first[0]} has the day first, and {month_first[0]} the month"
    elif unclear and not (day_first or month_first):
        problem = f"{unclear[0]} may have the day first, or the month"
    else:
        return bool(day_first)
    raise ValueError(f"{problem}; write the year first, as in 2024-05-03")


def _read(cell: str, day_first: bool = False) -> datetime | None:
    try:
        time = _parse(cell, day_first)
        if time.tzinfo is not None:
            time = time.astimezone(_JAPAN_TIME).replace(tzinfo=None)
    except (ValueError, OverflowError):
        return None
    return time if time.year in _YEARS else None


def _as_text(cell: object) -> str:
    text = f"{cell:.0f}" if isinstance(cell, float) else str(cell)
    return unicodedata.normalize("NFKC", text[:_LONGEST_TIME]).strip()


def _parse(text: str, day_first: bool) -> datetime:
    if re.fullmatch(r"\d{10}((\d{3}){0,3}|\.\d+)", text):  # Unix time, to the second or finer.
        return datetime.fromtimestamp(int(text[:10]), _JAPAN_TIME)
    text = _start_of_range(_in_western_spelling(text))
    with suppress(ValueError):  # Many times quicker than the general parser.
        return datetime.fromisoformat(text.replace("/", "-"))
    if not re.search(r"\d{4}", text):
        raise ValueError("the order of day, month and year would be a guess")
    day_first = day_first and bool(_YEAR_LAST.search(text))
    return parser.parse(text, default=datetime.min, dayfirst=day_first, tzinfos=_zone)


def _in_western_spelling(text: str) -> str:
    """Such as 2024/5/3 2:05 PM +0900 for 令和6年5月3日(金) 午後2時5分 GMT+9."""
    text = re.sub(r"(:\d\d) ?\(((?:GMT|UTC)[^()]*|[A-Z]{3})\)", r"\1 \2", text)  # 5:05 (UTC)
    text = _ERA.sub(_western_year, _ASIDES.sub(" ", text))
    text = re.sub(r"^(\d{4})(\d\d)$", r"\1/\2", text)
    text = re.sub(r"時(?!\d)", "時00", text.replace("時半", "時30"))
    text = re.sub(r"[/:](?![\dA-Za-z])", "", text.translate(_UNITS))
    text = _HALF_OF_DAY.sub(
        lambda half: f" {half[2] or half[3]} {'PM' if '後' in half[0] else 'AM'}", text
    )
    text = _NAMED_OFFSET.sub(lambda zone: f" {zone[1]}{zone[2]:0>2}{zone[3] or '00'}", text)
    return " ".join(text.split())


def _start_of_range(text: str) -> str:
    """The start of 14:05-15:00 or 5/3〜5/5, with the zone, or the PM, that ends the range."""
    zone = found[0] if (found := _ZONE_AT_END.search(text)) else ""
    span = text.removesuffix(zone)
    for hyphen in _HYPHEN_BETWEEN_TIMES, _HYPHEN_BETWEEN_DAYS:
        span = hyphen.sub(r"\1~", span)
    start = _UNTIL.split(span)[0].rstrip()
    hours = re.search(r"(\d+):[\d:]+ ?[~〜–—] ?(\d+):[\d:]+ ?PM", span)
    shares_pm = hours and int(hours[1]) <= 12 and int(hours[1]) % 12 <= int(hours[2]) % 12
    return start + (" PM" if shares_pm else "") + zone


def _zone(name: str | None, seconds: int | None) -> int | None:
    """A zone's offset. Left to itself, dateutil would take an unknown zone for local time."""
    if seconds is not None or name is None:
        return seconds
    if name not in _ZONES:
        raise ValueError(f"unknown zone {name}")
    return 3600 * _ZONES[name]


def _western_year(era: re.Match[str]) -> str:
    return str(_YEAR_BEFORE_ERA[era[1]] + int(era[2].replace("元", "1")))
