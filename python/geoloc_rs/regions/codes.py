"""Government codes (JIS X 0402): 13101 is 千代田区, and 13000 stands for all of 東京都.

The first two of the five digits number the prefecture from 1. Each function takes one code or an
array of them.
"""

from typing import Any, TypeVar, cast

from numpy.typing import NDArray

Codes = TypeVar("Codes", int, NDArray[Any])

_PER_PREFECTURE = 1000


def of_prefecture(index: Codes) -> Codes:
    """The code that stands for a whole prefecture, given its position from 0 in JIS order."""
    code: Codes = (index + 1) * _PER_PREFECTURE
    return code


def prefecture_index(code: Codes) -> Codes:
    """The position from 0, in JIS order, of the prefecture that a code lies in."""
    index: Codes = code // _PER_PREFECTURE - 1
    return index


def whole_prefecture(code: Codes) -> Codes:
    """The code of the prefecture that a code lies in: 13000 for 13101."""
    return of_prefecture(prefecture_index(code))


def is_municipality(code: Codes) -> Codes:
    """Whether a code names a municipality, and not only its prefecture."""
    return cast("Codes", code % _PER_PREFECTURE > 0)


def digits(code: int) -> str:
    """A code as it is written, with its leading zero."""
    return f"{code:05}"
