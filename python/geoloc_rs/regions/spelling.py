"""Matching labels however they were typed."""

import re
import unicodedata
from numbers import Real

Key = str | int

_WHOLE_NUMBER = re.compile(r"(\d{1,18})(\.0*)?")
# Separators, Latin accents, zero-width characters and variation selectors.
_IGNORED = re.compile(
    "[\\s_.\\-\u2010-\u2015\u0300-\u036f\u200b-\u200d\ufeff\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
_KATAKANA_TO_HIRAGANA = {code: code - 0x60 for code in range(ord("ァ"), ord("ヶ") + 1)}
_VARIANTS = _KATAKANA_TO_HIRAGANA | str.maketrans("⻑⻘﨑縣", "長青崎県")


def key(label: object) -> Key | None:
    """What is left of a label without its width, case, script, accents and padding."""
    if isinstance(label, bool) or not isinstance(label, str | Real):
        return None
    text = unicodedata.normalize("NFKD", str(label)).casefold().strip()
    if number := _WHOLE_NUMBER.fullmatch(text):
        return int(number[1])
    return _IGNORED.sub("", text).translate(_VARIANTS) if isinstance(label, str) else None
