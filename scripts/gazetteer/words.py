"""What else a name may be, by MeCab's dictionary: an ordinary word or a person."""

import re
from collections.abc import Iterator

from gazetteer.tables import DATA, own_rows
from geoloc_rs import _core
from geoloc_rs.places.common_names import COMMON_FACILITY
from geoloc_rs.places.entity import Entity, Form, Spelling
from geoloc_rs.text import mecab

# Kinds that are too many to be worth a name that is an ordinary word, unless they are prominent.
OBSCURE = ("town", "former_municipality", "station", "county", "city")
PROMINENT, WELL_KNOWN = 2, 3
JOINT = re.compile("(?<=[一-鿿])[のノ之](?=[一-鿿])")
# MeCab lists 柿の木 and the like as places, but people mostly mean the tree.
PLANT = re.compile("[一-鿿][のノ之][木花]")
LONGEST_SURNAME = 7
PARTS_OF_SPEECH = {
    "名詞,固有名詞,人名,名": "given_name",
    "名詞,固有名詞,人名": "surname",
    "名詞,固有名詞": "proper_noun",
    "名詞,数詞": "number",
    "名詞": "noun",
    "接頭辞": "noun",
    "接尾辞,名詞的": "noun",
}


def parts_of_speech(text: str) -> list[str]:
    """That of each word in normalised text."""
    parse = mecab.parser("-O", "", "-F", r"%H\n", "-U", r"%H\n", "-E", " ")
    return [
        next((tag for start, tag in PARTS_OF_SPEECH.items() if row.startswith(start)), "other")
        for row in parse(text).split("\n")[:-1]
    ]


def demote_words(entities: list[Entity]) -> None:
    """Let an obscure name that is an ordinary word count only in an address, or before 駅."""
    words = ordinary_words({spelling.text for e in entities for spelling in e.all_spellings()})
    for entity in entities:
        obscure = entity.kind in OBSCURE and entity.prominence < PROMINENT
        spellings = [Spelling(entity.name, Form.NAME), *entity.spellings]
        entity.spellings = []
        for text, form, _ in spellings:
            is_word = text in words and _is_doubtful(form, obscure, bool(entity.country))
            is_bare = entity.kind == "town" or (entity.kind == "station" and form == Form.SHORT)
            is_common = (is_bare or entity.prominence < WELL_KNOWN) and COMMON_FACILITY.fullmatch(
                text
            )
            entity.spellings.append(Spelling(text, Form.LOCAL if is_word or is_common else form))


def _is_doubtful(form: Form, obscure: bool, abroad: bool) -> bool:
    is_clipped = form == Form.READING or (abroad and form == Form.SHORT)  # メイン for メイン州
    return is_clipped or (obscure and form != Form.ALIAS)


def ordinary_words(names: set[str]) -> set[str]:
    """The names that MeCab reads as ordinary words, and that so would match everywhere."""
    texts = sorted(names)
    # The town of 山ノ上 also matches 山の上, so it is judged in that spelling.
    plain = _core.normalize([JOINT.sub("の", text) for text in texts], True, 1)
    words = set()
    for text, tags in zip(texts, map(parts_of_speech, plain), strict=True):
        ordinary = set(tags) <= {"noun", "other", "given_name"}
        kana = all("ぁ" <= character <= "ー" for character in text)
        phrase = PLANT.fullmatch(text) or (tags == ["noun", "other", "noun"] and JOINT.search(text))
        if len(text) == 1 or phrase or (ordinary and (len(tags) == 1 or (kana and len(text) < 5))):
            words.add(text)
    return words


def look_alikes(places: list[Entity]) -> Iterator[Entity]:
    """Surnames, and other strings that are not the places they contain.

    A surname's prominence is 3 if our table of the commonest has it, 2 if MeCab takes it for a
    person by itself, and 1 if it does so only before a title.
    """
    spelled = (each for entity in places for each in entity.all_spellings())
    names = {text for text, form, _ in spelled if form != Form.LOCAL}
    grades = dict.fromkeys((DATA / "surnames.txt").read_text(encoding="utf-8").split(), 3)
    for name in sorted(name for name in names - grades.keys() if len(name) <= LONGEST_SURNAME):
        if parts_of_speech(name) in (["surname"], ["given_name"]):
            grades[name] = 2
        elif parts_of_speech(name + "さん") == ["surname", "noun"]:
            grades[name] = 1
    for name, grade in grades.items():
        yield Entity(name, "surname", {}, grade)
    for row in own_rows("not-places.csv"):
        yield Entity(row["name"], "not_place", {})
