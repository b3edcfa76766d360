"""Refusing bad input in words that name it."""

from collections import Counter
from collections.abc import Iterable, Sequence, Sized
from typing import TypeVar

T = TypeVar("T")

_LISTED = 8
_LONGEST_SHOWN = 40


def listing(values: Iterable[object]) -> str:
    """The first few distinct values, quoted, for an error message."""
    quoted = list(dict.fromkeys(map(repr, values)))
    shown = [q if len(q) <= _LONGEST_SHOWN else q[:_LONGEST_SHOWN] + "…" for q in quoted[:_LISTED]]
    more = len(quoted) - len(shown)
    return ", ".join(shown) + (f" and {more:,} more" if more else "")


def counted(number: int, what: str) -> str:
    """Such as "1 row" and "1,200 rows"."""
    return f"{number:,} {what}{'s' * (number != 1)}"


def repeated(values: Iterable[T]) -> list[T]:
    """The values that occur more than once."""
    return [value for value, count in Counter(values).items() if count > 1]


def check_choice(name: str, value: object, choices: Sequence[object]) -> None:
    """Refuse a setting that is not one of its choices."""
    if value not in choices:
        raise ValueError(f"{name} must be one of {listing(choices)}, not {value!r}")


def check_length(column: Sized, what: str, rows: int, of: str = "texts") -> None:
    """Refuse a column that does not have a value for each row."""
    if len(column) != rows:
        raise ValueError(f"got {rows:,} {of} but {len(column):,} {what}")
