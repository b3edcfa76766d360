"""How an imported place may be written, and whether that is enough to know it by."""

import re
import unicodedata
from typing import NamedTuple

from geoloc_rs.places.common_names import COMMON_FACILITY
from geoloc_rs.text import mecab

_REMARK = re.compile(r"\s*[(（【\[※].*")
_OWNER = re.compile(r"^.{0,7}?[都道府県市区町村]立\s*")
# Lists name each building of a school, and people name the school. A branch is another place.
_SCHOOL = re.compile(r"^.+?(?:学校|高校)(?!.*(?:分校|附属|付属))")
# So too they name a hall's car park, and people name the hall.
_GROUNDS = re.compile(
    r"^(.+(?:[館園所院寺]|神社|センター))\s*(?:駐車場|グラウ?ンド|運動場|園?庭|屋上|敷地|境内)$"
)
_KANJI = re.compile("[一-鿿]")
# The fewest letters of a name that counts alone: with a proper noun, without one, without kanji.
_SHORTEST_PROPER, _SHORTEST_COMMON, _SHORTEST_KANA = 5, 6, 9
_LONGEST_WORD = 8
# 体育館 is a bare sort of facility, and 中央公園 is a name.
_LONGEST_BARE_SORT = 3
# Part of speech, its detail, and the word's origin; an unknown word has none of them.
_FORMAT = ("-O", "", "-F", r"%f[0],%f[1],%f[12]\n", "-U", r",,\n", "-E", " ")


class _Word(NamedTuple):
    part_of_speech: str
    detail: str
    origin: str

    @property
    def is_proper(self) -> bool:
        return self.detail == "固有名詞" or not self.part_of_speech

    @property
    def is_official(self) -> bool:
        """Whether it is of the stock that official terms are made of: 保健, センター, 第二."""
        is_function_word = self.part_of_speech in ("助詞", "接頭辞", "接尾辞", "補助記号")
        return is_function_word or self.origin != "和"


def shortened(name: str) -> list[str]:
    """What people write for a name that a list gives with its owner, a remark or a building.

    Example:
        >>> shortened("金沢市立田上小学校体育館（2階）")
        ['金沢市立田上小学校体育館', '金沢市立田上小学校', '田上小学校体育館', '田上小学校']
    """
    texts = [_REMARK.sub("", name)]
    texts += _SCHOOL.findall(texts[0])[:1] or _GROUNDS.findall(texts[0])
    texts += [_OWNER.sub("", text) for text in texts]
    return [text for text in dict.fromkeys(texts) if text != name and len(text) > 2]


def is_ordinary_word(text: str) -> bool:
    """Whether it would mean no one place even after a municipality's name.

    Example:
        >>> [is_ordinary_word(text) for text in ("高台", "体育館", "中央公民館")]
        [True, True, False]
    """
    if len(text) > _LONGEST_WORD:
        return False
    if len(text) == 1 or (len(text) <= _LONGEST_BARE_SORT and COMMON_FACILITY.fullmatch(text)):
        return True
    words = [word for word in _words(text) if word.part_of_speech != "助詞"]
    return len(words) <= 1 and not any(word.is_proper for word in words)


def is_distinctive(text: str) -> bool:
    """Whether, by its make-up, it is the name of one place and not of a sort of place or a brand.

    Example:
        >>> [is_distinctive(text) for text in ("田上公民館", "保健福祉センター", "セブンイレブン")]
        [True, False, False]
    """
    shortest = _SHORTEST_PROPER if _KANJI.search(text) else _SHORTEST_KANA
    if len(text) < shortest or COMMON_FACILITY.fullmatch(text):
        return False
    words = _words(text)
    has_own_word = len(text) >= _SHORTEST_COMMON and not all(word.is_official for word in words)
    return len(words) > 1 and (has_own_word or any(word.is_proper for word in words))


def _words(text: str) -> list[_Word]:
    rows = mecab.parser(*_FORMAT)(unicodedata.normalize("NFKC", text)).split("\n")[:-1]
    return [_Word(*row.split(",")) for row in rows]
