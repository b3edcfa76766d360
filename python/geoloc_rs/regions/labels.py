"""Matching labels however they were typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from numbers import Real
from typing import Any, TypeVar

import numpy as np

Key = str | int
T = TypeVar("T")

_WHOLE_NUMBER = re.compile(r"(\d{1,18})(\.0*)?")
# Separators, Latin accents, zero-width characters and variation selectors.
_IGNORED = re.compile(
    "[\\s_.\\-\u2010-\u2015\u0300-\u036f\u200b-\u200d\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_VARIANTS = _KATAKANA_TO_HIRAGANA | str.maketrans("⻑⻘﨑縣", "長青崎県")
_LISTED = 8
_LONGEST_SHOWN = 40


def key(label: object) -> Key | None:
    """What is left of a label without its width, case, script, accents and padding."""
    if isinstance(label, bool) or not isinstance(label, str | Real):
        return None
    text = unicodedata.normalize("NFKD", str(label)).casefold().strip()
    if number := _WHOLE_NUMBER.fullmatch(text):
        return int(number[1])
    return _IGNORED.sub("", text).translate(_VARIANTS) if isinstance(label, str) else None


def is_missing(value: object) -> bool:
    """Whether a cell is None, NaN or pandas' NA, which is neither equal nor unequal to itself."""
    same = value == value
    return value is None or not (isinstance(same, bool | np.bool_) and same)


def as_list(column: Iterable[Any], what: str = "labels") -> list[Any]:
    """Plain Python values from a list, an array or a data frame's column."""
    if isinstance(column, str | bytes):
        raise TypeError(f"expected a list of {what}, not the single string {listing([column])}")
    if len(shape := getattr(column, "shape", (0,))) != 1:
        raise ValueError(f"expected one column of {what}, not a table of shape {shape}")
    for method in ("tolist", "to_list"):
        if hasattr(column, method):
            return list(getattr(column, method)())
    return list(column)


def listing(values: Iterable[object]) -> str:
    """The first few distinct values, quoted, for an error message."""
    quoted = list(dict.fromkeys(map(repr, values)))
    shown = [q if len(q) <= _LONGEST_SHOWN else q[:_LONGEST_SHOWN] + "…" for q in quoted[:_LISTED]]
    more = len(quoted) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def repeated(values: Iterable[T]) -> list[T]:
    """The values that occur more than once."""
    return [value for value, count in Counter(values).items() if count > 1]
