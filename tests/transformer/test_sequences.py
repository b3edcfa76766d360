import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.transformer import pretrained
from geoloc_rs.transformer.reader import Reader
from geoloc_rs.transformer.sequences import END, MENTION, START, VECTOR
from geoloc_rs.transformer.vectors import EntityVectors

MARKERS = {MENTION: "<m>", START: "<s>", END: "<e>", VECTOR: "<v>"}


@pytest.fixture(scope="module")
def read(tiny, linker):
    loaded = pretrained.load(tiny, None)

    def read(text, entity="converted_bert", position="concat", location="", **given):
        limit, vectors = given.get("limit", 64), given.get("vectors")
        reader = Reader(*loaded, entity, position, limit, vectors, linker)
        return reader.read([text], [location], given.get("mentions"))[0]

    return read


@pytest.fixture(scope="module")
def spell(tokenizer):
    return lambda sequence: " ".join(
        MARKERS.get(token) or tokenizer.convert_ids_to_tokens(token)
        for token in sequence.ids.tolist()
    )


@pytest.mark.parametrize(
    ("text", "entity", "position", "expected"),
    [
        ("成田で雪", None, "infuse", "成田 で 雪"),
        ("雪だ", "converted_bert", "concat", "雪 だ"),
        ("成田と仙台", "converted_bert", "concat", "成田 と 仙台 <s> 千葉 県 宮城 県"),
        ("蔵王だ", "converted_bert", "concat", "蔵王 だ <s> 宮城 県 山形 県"),
        ("成田と仙台", "entity", "concat", "成田 と 仙台 <s> <v> <v>"),
        ("雪の成田へ", "converted_bert", "infuse", "雪 の <m> 成田 <s> 千葉 県 <e> へ"),
        ("成田成田", "mention", "infuse", "<m> 成田 <s> <v> <e> <m> 成田 <s> <v> <e>"),
        ("鬱と舞浜へ", "entity", "infuse", "[UNK] と <m> [UNK] <s> <v> <e> へ"),
        ("雪\0成田\ud83d", "converted_bert", "concat", "雪 成田 <s> 千葉 県"),
        ("[SEP][START]", None, "concat", None),
    ],
)
def test_layout(read, spell, text, entity, position, expected):
    opening, *body, closing = spell(read(text, entity, position)).split()
    assert (opening, closing) == ("[CLS]", "[SEP]")
    assert body == expected.split() if expected else not {"[SEP]", "<s>"} & set(body)


def test_the_location_is_the_tokenizers_own_second_sentence(read, tokenizer):
    sequence = read("成田で雪", None, location="仙台市")
    theirs = tokenizer("成田で雪", "仙台市", return_token_type_ids=True)
    assert sequence.ids.tolist() == theirs["input_ids"]
    assert sequence.second == theirs["token_type_ids"].index(1)


def test_entities_beyond_the_cut_still_count(read, spell):
    assert spell(read("雪だ" * 500_000 + "成田", limit=16)).endswith("<s> 千葉 県 [SEP]")


@given(
    words=st.lists(st.sampled_from(["雪だ", "と", "成田", "蔵王", "舞浜", " ", "😀"]), max_size=30),
    entity=st.sampled_from(["converted_bert", "entity"]),
    position=st.sampled_from(["concat", "infuse"]),
    limit=st.integers(16, 40),
    location=st.sampled_from(["", "仙台市" * 20]),
)
def test_truncation_keeps_entities_whole(read, spell, words, entity, position, limit, location):
    sequence = read("".join(words), entity, position, location, limit=limit)
    plain, added = "(?: [^< ]+)*", "(?: <v>| 千葉 県| 宮城 県 山形 県)"
    shape = {
        "concat": rf"{plain}(?: <s>{added}+)?",
        "infuse": rf"{plain}(?: <m> \S+ <s>{added} <e>{plain})*",
    }[position]
    assert re.fullmatch(rf"\[CLS\]{shape}(?: \[SEP\]{plain})? \[SEP\]", spell(sequence))
    assert len(sequence.ids) <= limit
    assert len(sequence.vectors) == np.sum(sequence.ids == VECTOR)


@pytest.mark.parametrize(
    ("entity", "text", "expected"),
    [
        ("entity", "成田と蔵王", [[1, 0]]),
        ("mention", "成田", [[0.5, 1]]),
        ("converted_entity", "蔵王と成田", [[3, 1]]),
    ],
)
def test_vectors_are_averaged_and_mentions_without_one_left_out(read, entity, text, expected):
    table = {"成田国際空港": [1, 0], "成田市": [0, 2], "宮城県": [4, 0], "山形県": [0, 4]}
    vectors = EntityVectors(list(table), np.array(list(table.values())))
    np.testing.assert_array_equal(read(text, entity, vectors=vectors).vectors, expected)


def test_given_mentions_are_sorted_but_may_not_overlap(read, spell, linker):
    [[first, second]] = linker.mentions(["成田と仙台"])
    backwards = read("成田と仙台", position="infuse", mentions=[[second, first]])
    assert spell(backwards) == spell(read("成田と仙台", position="infuse"))
    with pytest.raises(ValueError, match="overlap"):
        read("成田と仙台", position="infuse", mentions=[[first, first]])
