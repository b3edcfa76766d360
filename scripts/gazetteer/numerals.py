"""The numbers in the names of towns, which are written in kanji or in digits."""

import re

_DIGITS = "〇一二三四五六七八九"
# A number that counts streets or blocks, as in 北二十四条, 三番町 and 二十四軒.
_COUNTING = re.compile(
    "[一二三四五六七八九十]+(?=条|番[町丁]|線|号|軒|丁目|地割|区$|[のノ之]町|の通)"
)


def in_kanji(name: str) -> str:
    """A name with each number below 100 in kanji."""
    return re.sub(r"(?<!\d)\d{1,2}(?!\d)", lambda number: _kanji(int(number[0])), name)


def in_digits(name: str) -> set[str]:
    """The ways to write a name with digits: 24軒3条 and 二十四軒3条 for 二十四軒三条."""
    spellings = {name}
    for number in reversed(list(_COUNTING.finditer(name))):
        if value := _VALUES.get(number[0]):
            spellings |= {f"{s[: number.start()]}{value}{s[number.end() :]}" for s in spellings}
    return spellings - {name}


def _kanji(number: int) -> str:
    tens, ones = divmod(number, 10)
    return _DIGITS[tens] * (tens > 1) + "十" * (tens > 0) + _DIGITS[ones] * (ones > 0 or not tens)


_VALUES = {_kanji(number): number for number in range(1, 100)}
