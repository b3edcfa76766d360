"""A latitude or longitude, as people spell it."""

import math
import re
import unicodedata
from contextlib import suppress

from geoloc_rs.support.checks import listing

# How R, databases and people write a missing number.
MISSING = ("", "NA", "N/A", "NULL", "-")
# Degrees need no thousands' comma, so a comma is a decimal point.
_LOOK_ALIKES = str.maketrans(",，−º˚゜′’″”", "..-°°°''\"\"")
_ANGLE = re.compile(
    r"""(?P<before>[-+NSEW]|[北南]緯|[東西]経)? \s?
    (?P<degrees>[\d.]+)
    (?: (?:\s?[度°:]\s?|\s) (?P<minutes>[\d.]+)
        (?: (?:\s?[分':]\s?|\s) (?P<seconds>[\d.]+) \s?(?:秒|"|'')? | \s?[分'] )?
      | \s?[度°] )?
    \s? (?P<after>[NSEW])?""",
    re.VERBOSE,
)
_NEGATIVE = ("-", "S", "W", "南緯", "西経")


def read_degrees(cell: str | None) -> float:
    """A coordinate in decimal degrees, or NaN for a missing one.

    Example:
        >>> [read_degrees(cell) for cell in ("35,5", "北緯35度30分", "35°30'00″S", "")]
        [35.5, 35.5, -35.5, nan]
    """
    text = unicodedata.normalize("NFKC", (cell or "").translate(_LOOK_ALIKES)).strip().upper()
    if text in MISSING:
        return math.nan
    with suppress(ValueError):
        return _angle(found) if (found := _ANGLE.fullmatch(text)) else float(text)
    raise ValueError(f"{listing([cell])} is not a coordinate; write 35.68 or 35度40分48秒")


def _angle(found: re.Match[str]) -> float:
    parts = [float(part) for part in found.group("degrees", "minutes", "seconds") if part]
    signs = [sign for sign in found.group("before", "after") if sign]
    whole_but_last = all(part.is_integer() for part in parts[:-1])
    if len(signs) > 1 or not whole_but_last or any(part >= 60 for part in parts[1:]):
        raise ValueError("not an angle")
    size = sum(part / 60**place for place, part in enumerate(parts))
    return -size if signs and signs[0] in _NEGATIVE else size
