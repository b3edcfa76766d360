"""Matching labels however they were typed."""

import re
import unicodedata
from numbers import Real

from geoloc_rs.regions import codes

Key = str | int

_WHOLE_NUMBER = re.compile(r"(\d{1,18})(\.0*)?")
# Separators, Latin accents, zero-width characters and variation selectors.
_IGNORED = re.compile(
    "[\\s_.\\-\u2010-\u2015\u0300-\u036f\u200b-\u200d\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_VARIANTS = _KATAKANA_TO_HIRAGANA | str.maketrans("⻑⻘﨑縣", "長青崎県")


def government_code(label: object) -> int | None:
    """The five-digit code that a label gives, with or without its check digit and first zero."""
    number = key(label)
    if not isinstance(number, int):
        return None
    six_digits = len(str(label).strip().partition(".")[0]) == 6
    if not six_digits and _is_code(number):
        return number
    return number // 10 if has_check_digit(f"{number:06}") else None


def has_check_digit(digits: str) -> bool:
    """Whether these are a code's five digits and then its check digit, as in 011002."""
    if len(digits) != 6 or not digits.isdecimal() or not _is_code(int(digits[:5])):
        return False
    total = sum(int(digit) * weight for digit, weight in zip(digits, range(6, 1, -1), strict=False))
    return (11 - total % 11) % 10 == int(digits[5])


def _is_code(number: int) -> bool:
    within_prefecture = number - codes.whole_prefecture(number)
    is_used = within_prefecture == 0 or 100 <= within_prefecture < 800
    return is_used and 0 <= codes.prefecture_index(number) < 47


def key(label: object) -> Key | None:
    """What is left of a label without its width, case, script, accents and padding."""
    if isinstance(label, bool) or not isinstance(label, str | Real):
        return None
    text = unicodedata.normalize("NFKD", str(label)).casefold().strip()
    if number := _WHOLE_NUMBER.fullmatch(text):
        return int(number[1])
    return _IGNORED.sub("", text).translate(_VARIANTS) if isinstance(label, str) else None
