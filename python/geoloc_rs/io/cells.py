"""Column types for loosely typed values: a value's own type where all agree, else text."""

import json
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from itertools import chain
from types import NoneType
from typing import Any

import polars as pl

from geoloc_rs.io.source import Record, mended

EXACT = 2**53  # a float holds no larger whole number exactly
MAX_FIELDS = 200  # an object with more keys is a lookup table, not a record

# What a spreadsheet would run, and the numbers that merely start the same way.
FORMULA = r"^'*\s*[=+\-@＝＋－＠]\s*\S"
_NUMBER = r"^'*\s*[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?\s*$"

_SCALARS: dict[type, pl.DataType] = {
    str: pl.String(),
    bool: pl.Boolean(),
    float: pl.Float64(),
    date: pl.Date(),
    datetime: pl.Datetime("us"),
    time: pl.Time(),
    timedelta: pl.Duration("us"),
}


def _dtype(values: Sequence[Any]) -> pl.DataType | None:
    """The type that holds every value exactly, if there is one."""
    kinds = set(map(type, values)) - {NoneType}
    if not kinds:
        return pl.Null()
    if kinds in ({int}, {int, float}):
        largest = max(map(abs, filter(None, values)), default=0)
        if float in kinds:
            return pl.Float64() if largest < EXACT else None
        return pl.Int64() if largest < 2**63 else None
    if kinds == {date, datetime}:  # a workbook gives a bare date for midnight
        return _SCALARS[datetime]
    if kinds == {list}:
        inner = _dtype(list(chain.from_iterable(filter(None, values))))
        return None if inner is None else pl.List(inner)
    if kinds == {dict}:
        records = list(filter(None, values))
        keys = dict.fromkeys(chain.from_iterable(records))
        if not 0 < len(keys) <= MAX_FIELDS:
            return None
        fields = {key: _dtype([record.get(key) for record in records]) for key in keys}
        known = {key: dtype for key, dtype in fields.items() if dtype is not None}
        return pl.Struct(known) if len(known) == len(fields) else None
    return _SCALARS.get(kinds.pop()) if len(kinds) == 1 else None


def _text(value: object) -> str | None:
    if isinstance(value, list | dict | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)


def series(name: str, values: Sequence[Any]) -> pl.Series:
    """A column of Python values; those that share no type are spelled out as text."""
    dtype = _dtype(values)
    if dtype is None:
        return pl.Series(name, list(map(_text, values)), pl.String)
    # Strict Polars would not widen a whole number or a date, which `_dtype` found to be exact.
    try:
        return pl.Series(name, values, dtype, strict=False)
    except TypeError:  # Polars up to 2.0 is always strict about a list inside a record.
        return pl.Series(name, [_widened(value, dtype) for value in values], dtype, strict=False)


def _widened(value: Any, dtype: object) -> Any:
    """A nested value with a float for each whole number that `dtype` holds as one."""
    if value is None:
        return None
    if isinstance(dtype, pl.List):
        return [_widened(each, dtype.inner) for each in value]
    if isinstance(dtype, pl.Struct):
        return {field.name: _widened(value.get(field.name), field.dtype) for field in dtype.fields}
    return float(value) if dtype == pl.Float64 else value


def record_columns(records: Sequence[Record]) -> list[pl.Series]:
    """A column for each key of JSON records."""
    keys = dict.fromkeys(chain.from_iterable(records))
    try:
        return [series(key, [record.get(key) for record in records]) for key in keys]
    except UnicodeEncodeError:
        return record_columns(mended(records))


def guarded(column: pl.Series) -> pl.Series:
    """Strings with an apostrophe before each one that a spreadsheet would run as a formula."""
    return _where_formula(column, "^", "'")


def unguarded(column: pl.Series) -> pl.Series:
    """The inverse of `guarded`, so that a file that we wrote gives the same texts again."""
    return (
        _where_formula(column, "^'", "")
        if column.alias("text").str.starts_with("'").any()
        else column
    )


def _where_formula(column: pl.Series, old: str, new: str) -> pl.Series:
    text = column.alias("text")  # Polars takes a name like ^a$ for a pattern
    risky = text.str.contains(FORMULA) & ~text.str.contains(_NUMBER)
    return text.str.replace(old, new).zip_with(risky, text).alias(column.name)


def as_text(column: pl.Series) -> pl.Series:
    """Any column as strings; nested values become JSON."""
    if column.dtype.is_nested() or column.dtype in (pl.Duration, pl.Binary):
        return pl.Series(column.name, list(map(_text, column.to_list())), pl.String)
    return column.cast(pl.String)


def agree(one: object, other: object) -> bool:
    """Whether two column types join without turning a value into another kind of value."""
    if isinstance(one, pl.List) and isinstance(other, pl.List):
        return agree(one.inner, other.inner)
    if isinstance(one, pl.Struct) and isinstance(other, pl.Struct):
        ours, theirs = one.to_schema(), other.to_schema()
        return len({*ours, *theirs}) <= MAX_FIELDS and all(
            agree(dtype, theirs.get(key, dtype)) for key, dtype in ours.items()
        )
    numbers = all(isinstance(d, pl.DataType) and d.is_numeric() for d in (one, other))
    return numbers or one == other or pl.Null in (one, other)
