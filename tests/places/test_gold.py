import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.places.entity import Entity, Spelling
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.gold import read_links
from geoloc_rs.results.mention import Mention

GAZETTEER = Gazetteer.from_entities(
    [
        Entity("成田国際空港", "airport", {12211: 1}, spellings=[Spelling("成田", links=9)]),
        Entity("成田市", "municipality", {12211: 1}, spellings=[Spelling("成田", links=20)]),
        Entity("蔵王連峰", "mountain", {4000: 1, 6201: 1, 6207: 2}),
        Entity("伊達市", "municipality", {1233: 1}),
        Entity("伊達市", "municipality", {7213: 1}),
        Entity("府中市 (東京都)", "municipality", {13206: 1}),
        Entity("パリ", "abroad", {}),
    ]
)
TEXTS = ["🍣成田から蔵王へ", "うちの店", "なし"]
CELLS = [
    [{"start": 1, "end": 3, "entity": "成田国際空港"}, {"surface": "蔵王", "entity": "蔵王連峰"}],
    [{"surface": "店", "entity": "本店", "regions": {"Tokyo": 1, "14": 3}}],
    None,
]
EXPECTED = [
    [
        Mention("成田", 1, 3, "成田国際空港", {"千葉県": 1}, ("成田市", "成田国際空港"), "airport"),
        Mention(
            "蔵王", 5, 7, "蔵王連峰", {"山形県": 0.75, "宮城県": 0.25}, ("蔵王連峰",), "mountain"
        ),
    ],
    [Mention("店", 3, 4, "本店", {"神奈川県": 0.75, "東京都": 0.25}, ("本店",))],
    [],
]


def test_nested_values_and_json_text_are_the_same():
    column = pl.read_ndjson("\n".join(json.dumps({"links": c}) for c in CELLS).encode())["links"]
    for cells in CELLS, column, list(column), [json.dumps(cell) for cell in CELLS]:
        assert read_links(cells, TEXTS, GAZETTEER) == EXPECTED


@pytest.mark.parametrize("cell", [None, float("nan"), "", " ", "[]", []])
def test_an_empty_cell_has_no_links(cell):
    assert read_links([cell], ["成田"], GAZETTEER) == [[]]


@pytest.mark.parametrize(
    ("link", "regions"),
    [
        ({"entity": "府中市_(東京都)"}, {"東京都": 1}),
        ({"entity": "パリ"}, {}),
        ({"entity": "伊達市", "regions": "福島"}, {"福島県": 1}),
        ({"entity": "峠", "regions": ["群馬県", 20]}, {"群馬県": 0.5, "長野県": 0.5}),
    ],
)
def test_regions_come_from_the_link_or_the_gazetteer(link, regions):
    [[mention]] = read_links([[{"surface": "ここ", **link}]], ["ここ"], GAZETTEER)
    assert mention.regions == regions


def test_a_repeated_surface_means_its_next_occurrence():
    [found] = read_links([[{"surface": "札幌", "entity": "札幌市"}] * 2], ["札幌、札幌"])
    assert [(m.start, m.regions) for m in found] == [(0, {"北海道": 1}), (3, {"北海道": 1})]


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("[{", "not JSON"),
        ({"start": 0}, "must be a list"),
        ([{"begin": 0}], "no key 'begin'"),
        ([{"entity": "成田市"}], "needs start and end, or a surface"),
        ([{"start": 1, "end": 99, "entity": "成田市"}], "end <= 8"),
        ([{"start": 2, "end": 4, "surface": "成田", "entity": "成田市"}], "count code points"),
        ([{"surface": "羽田", "entity": "成田市"}], "not in the text"),
        ([{"surface": "成田"}], "needs an entity"),
        ([{"surface": "成田", "entity": "羽田"}], "has no '羽田'"),
        ([{"surface": "成田", "entity": "伊達市"}], "each of '北海道', '福島県'"),
        ([{"surface": "成田", "entity": "甲", "regions": "火星"}], "火星"),
        ([{"surface": "成田", "entity": "甲", "regions": {"千葉": -1}}], "positive"),
        ([{"start": 1, "end": 3, "entity": "成田市"}] * 2, "overlap"),
    ],
)
def test_errors_name_the_row(cell, message):
    with pytest.raises(ValueError, match=f"row 2: .*{message}"):
        read_links([None, cell], ["", TEXTS[0]], GAZETTEER)


def test_the_columns_must_be_as_long():
    with pytest.raises(ValueError, match="3 texts but 1 lists of links"):
        read_links([None], TEXTS, GAZETTEER)


VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, 3, -1, 1.5, "", "成田", "千葉"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("千葉"), inner),
    max_leaves=3,
)


@given(st.dictionaries(st.sampled_from(["start", "end", "surface", "entity", "regions"]), VALUES))
def test_any_link_is_sound_or_refused(changes):
    link = {"surface": "成田", "entity": "成田市"} | changes
    try:
        [[mention]] = read_links([[link]], TEXTS[:1], GAZETTEER)
    except ValueError as error:
        refusal = str(error)
    else:
        assert TEXTS[0][mention.start : mention.end] == mention.surface
        return
    assert refusal.startswith("the links of row 1: ")
