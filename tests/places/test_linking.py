"""The built-in linker on sentences."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geoloc_rs as gl

ANSWERS = {
    "ディズニーランドに到着！": "千葉県",
    "東京ディズニーランド": "千葉県",
    "東京ドイツ村": "千葉県",
    "東京都に住む": "東京都",
    "那覇\ud83d": "沖縄県",
    "浦和市": "埼玉県",
    "浜松市浜北区": "静岡県",
    "hello from Sapporo": "北海道",
    # Names settle each other.
    "北海道の伊達市": "北海道",
    "福島の伊達市": "福島県",
    "広島の府中": "広島県",
    "東京の府中": "東京都",
    "日本橋": "東京都",
    "難波と日本橋を散歩": "大阪府",
    "難波から日本橋へ": "大阪府",
    # Where the writer is counts for more than where they came from.
    "東京から札幌に到着": "北海道",
    "札幌から東京に到着": "東京都",
    "大阪出身、福岡在住": "福岡県",
    "那覇なう。京都に行きたい": "沖縄県",
    "山口さんと山口に来た": "山口県",
    # Words that only start like a title.
    "気仙沼 さんま美味しい": "宮城県",
    "小樽ちゃんと観光した": "北海道",
    "札幌 様子見": "北海道",
    "函館\nさんざん歩いた": "北海道",
    "京都 先生と散歩": "京都府",
}
SURFACES = {
    "東京都に住む": ["東京都"],
    "山口さんと石川選手が千葉へ": ["千葉"],
    "宮崎駿の映画を三鷹で見た": ["三鷹"],
    "東京ドイツ村": ["東京ドイツ村"],
    "@sapporo_taro https://example.com/札幌 那覇なう": ["那覇"],
    "https://t.co/abc札幌なう": ["札幌"],
    "naganoya": [],
}
SILENT = ["", " ", "🍜🍜", "おなかすいた", "山田さん", None, np.nan, pd.NA]
WORDS = [
    "中央に置く",
    "大学前で待ち合わせ",
    "本町で飲む",
    "光が差す",
    "緑が多い",
    "港で釣り",
    "中国の経済",
    "回復にはまだ時間がかかる",
    "大津波で行方不明になった",
    "品揃えが豊富で安い",
]

PIECES = [
    "札幌",
    "ｻｯﾎﾟﾛ",
    "府中",
    "広島",
    "京都",
    "東",
    "駅",
    "さん",
    "の",
    "で",
    "から",
    "㍿",
    "…",
    "\x00",
]
posts = st.lists(st.sampled_from([*PIECES, " ", "\n", "@", "a", "𠮷", "\ud83d"])).map("".join)


@pytest.mark.parametrize(("text", "region"), ANSWERS.items())
def test_answers(text, region):
    assert gl.locate(text).region == region


@pytest.mark.parametrize(("text", "surfaces"), SURFACES.items())
def test_mentions(text, surfaces):
    assert [mention.surface for mention in gl.locate(text).mentions] == surfaces


@pytest.mark.parametrize("text", SILENT)
def test_no_evidence_gives_no_answer(text):
    where = gl.locate(text)
    assert (where.region, where.probability, where.lat, where.precision) == (None,) * 4
    assert where.ranking == where.mentions == []


@pytest.mark.parametrize("text", [*WORDS, "中央", "大学前", "本町", "光", "緑", "港", "中国"])
def test_ordinary_words_give_no_confident_answer(text):
    assert (gl.locate(text).probability or 0) < 0.5


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("今日\x00札幌へ", [(3, 5)]),
        ("…ｻｯﾎﾟﾛ", [(1, 6)]),
        (" 京都\t駅\u3000前 ", [(1, 5)]),
        ("🍜㍿𠮷 葛\U000e0100飾区で", [(4, 8)]),
        ("札幌と札幌", [(0, 2), (3, 5)]),
    ],
)
def test_spans_count_code_points_of_the_original(text, spans):
    assert [(mention.start, mention.end) for mention in gl.locate(text).mentions] == spans


@pytest.mark.parametrize(
    ("entity", "spellings"),
    [
        ("鎌ケ谷市", ["鎌ヶ谷", "鎌ケ谷", "鎌が谷"]),
        ("塩竈市", ["塩釜", "塩竈"]),
        ("川崎市", ["川崎市", "川﨑市"]),
        ("長野市", ["長野市", "⻑野市"]),
        ("葛飾区", ["葛飾区", "葛\U000e0100飾区", "葛\u200b飾区"]),
    ],
)
def test_variant_spellings_are_one_entity(entity, spellings):
    found = gl.locate([f"{spelling}に到着" for spelling in spellings])
    assert {where.mentions[0].entity for where in found} == {entity}
    assert [where.mentions[0].surface for where in found] == spellings


@pytest.mark.parametrize(
    ("text", "regions"),
    [
        ("福島町で釣り", {"北海道"}),
        ("伊達市", {"北海道", "福島県"}),
        ("蔵王", {"山形県", "宮城県"}),
        ("富士山", {"山梨県", "静岡県"}),
    ],
)
def test_a_shared_name_keeps_its_candidates(text, regions):
    where = gl.locate(text)
    assert {region for region, share in where.mentions[0].regions.items() if share > 0.2} >= regions
    assert where.probability < 0.8


def test_the_shared_posts(shared):
    rows = list(map(json.loads, (shared / "posts.jsonl").read_text("utf-8").splitlines()))
    found = zip(rows, gl.locate([row["text"] for row in rows]), strict=True)
    right = [
        where.region in row["accept"] if row["accept"] else (where.probability or 0) < 0.5
        for row, where in found
    ]
    assert np.mean(right) >= 0.9


@given(st.lists(posts, max_size=5))
def test_an_answer_does_not_depend_on_the_rest_of_the_batch(texts):
    found = gl.locate(texts)
    assert list(found) == [gl.locate(text) for text in texts]
    assert found.columns()["region"] == [where.region for where in found]


@given(posts)
def test_an_answer_agrees_with_itself(text):
    where = gl.locate(text + "。広島県")
    assert (where.region, where.probability) == pytest.approx(where.ranking[0], abs=1e-4)
    assert sum(probability for _, probability in where.ranking) == pytest.approx(1, abs=1e-5)
    for mention in (each for each in where.mentions if each.id):
        assert sum(mention.regions.values()) == pytest.approx(1)
        assert mention.entity in mention.candidates


@given(st.permutations(["府中", "広島駅", "厳島神社", "新宿区"]))
def test_in_a_short_text_the_order_of_sentences_hardly_matters(names):
    said, sorted_ = (
        gl.locate("".join(f"今朝、{n}で降りた。" for n in each)) for each in (names, sorted(names))
    )
    assert dict(said.ranking) == pytest.approx(dict(sorted_.ranking), abs=1e-3)


def test_a_huge_text_is_read_in_pieces():
    found = gl.Locator.builtin(n_jobs=1).locate(["札幌\n" * 300_000, "東京" * 9000, "㍿" * 6000])
    assert found.columns()["region"] == ["北海道", "東京都", None]


@pytest.mark.parametrize(("few", "many"), [(1, 23), (23, 1)])
def test_in_a_book_the_region_with_more_names_wins(few, many):
    gazetteer = gl.Gazetteer.builtin()
    towns = [
        each for each in map(gazetteer.__getitem__, range(len(gazetteer))) if each.kind == "town"
    ]

    def names(prefecture, count):
        names = (town.name for town in towns if min(town.sites) // 1000 == prefecture)
        # Names that begin alike repeat each other, and count for less.
        return list({name[:2]: name for name in names if len(name) > 3}.values())[:count]

    book = "に到着。".join(names(few, 500) + names(many, 1100))
    assert gl.locate(book).region == gl.prefectures().names[many - 1]


@pytest.mark.parametrize(
    ("text", "near", "region"),
    [
        ("府中で飲む", "広島県", "広島県"),
        ("府中で飲む", "Tokyo", "東京都"),
        ("府中で飲む", 34, "広島県"),
        ("府中で飲む", "中国", "広島県"),
        ("府中で飲む", "岡山県", "広島県"),
        ("伊達市", ["福島県", "宮城県"], "福島県"),
        ("伊達市", np.array(["福島県", "宮城県"]), "福島県"),
        ("日本橋", "大阪府", "大阪府"),
        ("札幌なう", "沖縄県", "北海道"),
        ("おなかすいた", "沖縄県", None),
    ],
)
def test_near_settles_shared_names_and_nothing_else(text, near, region):
    assert gl.locate(text, near=near).region == region


@pytest.mark.parametrize("near", ["山梨県", "静岡県"])
def test_near_settles_the_side_of_a_border(near):
    assert gl.locate("富士山に登った", near=near).mentions[0].regions[near] > 0.75


def test_an_unknown_near_is_named():
    with pytest.raises(ValueError, match="ハワイ"):
        gl.locate("府中", near="ハワイ")


@pytest.mark.parametrize(
    ("text", "municipality", "code", "precision", "point"),
    [
        ("東京駅に到着", "千代田区", "13101", "point", (35.68, 139.77)),
        ("札幌市中央区", "札幌市", "01100", "ward", (43.06, 141.34)),
        ("広島県府中市", "府中市", "34208", "municipality", (34.57, 133.24)),
        ("浦和市", "さいたま市", "11100", "municipality", (35.86, 139.65)),
        ("沖縄県に来た", None, None, "region", (26.21, 127.68)),
        ("横浜市と川崎市", None, None, "region", (35.45, 139.64)),
    ],
)
def test_municipality_and_coordinates(text, municipality, code, precision, point):
    where = gl.locate(text)
    assert (where.municipality, where.municipality_code) == (municipality, code)
    assert where.precision == precision
    assert (where.lat, where.lon) == pytest.approx(point, abs=0.03)


def test_every_municipality_is_found_by_its_address():
    gazetteer, japan = gl.Gazetteer.builtin(), gl.prefectures()
    addresses = {
        japan.names[code // 1000 - 1] + entity.name: f"{code:05}"
        for code, entity in gazetteer.municipalities.items()
    }
    found = gl.locate(list(addresses)).columns()
    assert len(addresses) > 1700
    assert dict(zip(addresses, found["municipality_code"], strict=True)) == addresses
    assert japan.at(found["lat"], found["lon"]).tolist() == japan.indices(found["region"]).tolist()


@pytest.mark.parametrize(
    "names", [("さくら市", "佐倉市"), ("みよし市", "三次市", "三好市"), ("鹿島市", "鹿嶋市")]
)
def test_municipalities_that_sound_alike_are_told_apart_by_their_spelling(names):
    found = gl.locate([f"{name}で大雨が降っている" for name in names])
    assert found.columns()["municipality"] == list(names)


def test_a_notebook_shows_markup_as_text():
    page = gl.locate(["<script>札幌なう</script>"])._repr_html_()
    assert "<script>" not in page
    assert ">札幌</mark>" in page


@pytest.mark.parametrize("n_jobs", [2, 5])
def test_threads_never_change_an_answer(n_jobs):
    posts = ["広島の府中へ", "", "山口さんと蔵王に登った", "ねむい" * 40, "札幌から伊達市へ"]
    texts = np.random.default_rng(0).choice(posts, 8000)
    one, several = (gl.Locator.builtin(n_jobs=n).locate(texts) for n in (1, n_jobs))
    assert several.columns() == one.columns()
    assert several[-200:] == one[-200:]
