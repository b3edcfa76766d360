"""Abroad, each mention's own answer, look-alikes and `near`."""

import os
import pickle

import numpy as np
import pytest
from corpora import POSTS, records
from faults import is_right
from hypothesis import given
from hypothesis import strategies as st

import geoloc_rs as gl
from geoloc_rs.places.linker import Linker, linker_for
from geoloc_rs.results.mention import Mention
from geoloc_rs.results.schema import names_of

PIECES = [
    "パリ",
    "札幌",
    "府中",
    "台湾",
    "日本",
    "金沢市広坂1丁目",
    "山口",
    "の",
    "で",
    "から",
    "さん",
    "。",
]
posts = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def only_mention(text, **options):
    [mention] = gl.locate(text, **options).mentions
    return mention


@pytest.mark.parametrize(
    ("text", "country"),
    [
        ("ニューヨークに到着", "US"),
        ("香港のディズニーランドで一日遊んだ", "HK"),
        ("台湾の岡山駅に着いた", "TW"),
        ("羽田から飛んで、いまロンドンにいる", "GB"),
        ("ヨーロッパを旅行中", None),
    ],
)
def test_a_text_set_abroad_gets_its_country_and_no_region(text, country):
    where = gl.locate(text)
    assert (where.status, where.country, where.region) == ("abroad", country, None)


@pytest.mark.parametrize("text", ["パリとロンドンを回った", "ソウル、台北、バンコクを旅した"])
def test_a_tour_abroad_has_the_point_of_a_stop_in_its_country(text):
    where = gl.locate(text)
    stops = [(stop.country, stop.lat, stop.lon) for stop in where.mentions]
    assert where.status == "abroad"
    assert (where.country, where.lat, where.lon) in stops


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("梅田でベトナム料理", "大阪府"),
        ("パリから帰って札幌に着いた", "北海道"),
        ("ドイツ人の友だちと鎌倉を歩いた", "神奈川県"),
        ("イタリア製の靴を買った", None),
        ("日本に住んでいます", None),
        ("いつかローマに行ってみたい", None),
        ("ロンドンには行ったことがない", None),
    ],
)
def test_a_foreign_word_does_not_make_a_text_foreign(text, region):
    where = gl.locate(text)
    assert where.status != "abroad"
    assert where.region == region


def test_each_mention_has_its_own_place():
    start, end = gl.locate("金沢駅から那覇市に来た").mentions
    assert (start.prefecture, start.municipality, start.role) == ("石川県", "金沢市", "from")
    assert (start.lat, start.lon) == pytest.approx((36.578, 136.648), abs=0.01)
    assert (end.municipality_code, end.precision, end.country) == ("47201", "municipality", "JP")
    assert min(start.confidence, end.confidence) > 0.9 > start.probability


def test_a_place_has_one_id_under_all_its_names():
    ids = {only_mention(f"{name}に来た").id for name in ("札幌", "札幌市", "さっぽろ", "Sapporo")}
    assert ids == {"municipality:01100:札幌市"}


def test_confidence_falls_with_a_rival_meaning():
    shared, settled = only_mention("伊達市に来た"), gl.locate("福島の伊達市に来た").mentions[-1]
    assert shared.confidence < 0.7 < 0.95 < settled.confidence


@pytest.mark.parametrize("name", ["福井", "京都", "広島"])
def test_a_bare_prefecture_is_not_its_capital(name):
    where = gl.locate(f"{name}に来た")
    assert (where.municipality, where.mentions[0].kind) == (None, "prefecture")


@pytest.mark.parametrize("name", ["金沢", "水戸", "大分", "千葉", "日光"])
def test_a_name_alone_is_a_place_even_if_it_is_a_surname_or_a_word(name):
    assert gl.locate(name).status == "located"


@pytest.mark.parametrize(
    ("text", "region"), [("松本の蕎麦屋", "長野県"), ("長岡の花火大会", "新潟県")]
)
def test_a_surname_that_has_a_shop_or_an_event_is_a_place(text, region):
    assert gl.locate(text).region == region


@pytest.mark.parametrize("thing", ["北海道新聞", "博多ラーメン", "阪神タイガース", "讃岐うどん"])
def test_a_thing_says_less_than_where_something_happens(thing):
    assert (gl.locate(f"今日は{thing}").probability or 0) < 0.5
    assert gl.locate(f"{thing}の話を金沢でした。金沢駅は雨").region == "石川県"


def test_names_that_repeat_each_other_count_for_less_than_others():
    repeated, independent = gl.locate(["福井と福井県と福井駅", "敦賀と永平寺と東尋坊"]).confidence
    assert 1 - repeated > 10 * (1 - independent)


@pytest.mark.parametrize(
    "text",
    [
        "2泊して最上階の風呂に入った",
        "一番楽しかったのは二日目",
        "傷は大分治ってきた",
        "宮崎ちゃんと出かけた",
        "日立の掃除機を買った",
        "札幌ラーメンの袋麺を作った",
        "ジョージ・ワシントンの伝記",
        "慶応3年に建った蔵",
        "メインで使っているカメラ",
        "市役所に避難した",
        "総合運動公園に来た",
        "医療センターで診てもらった",
        "近所の諏訪神社に来た",
    ],
)
def test_words_people_and_brands_are_not_places(text):
    where = gl.locate(text)
    assert where.status != "abroad"
    assert (where.probability or 0) < 0.5


@pytest.mark.parametrize(
    ("text", "near", "region"),
    [
        ("品川で乗り換え", "宮城県", "東京都"),
        ("横浜で買い物", "青森県", "神奈川県"),
        ("東京の府中に来た", "広島県", "東京都"),
        ("草津で買い物", "滋賀県", "滋賀県"),
        ("池田町で買い物", "北陸", "福井県"),
        ("品川で乗り換え", "仙台市", "東京都"),
    ],
)
def test_near_favours_only_what_people_there_would_mean(text, near, region):
    assert gl.locate(text, near=near).region == region


@pytest.mark.parametrize("near", ["小松市", "石川県小松市", "17203", "172031"])
def test_near_takes_a_municipality(near):
    linker = Linker(near=near)
    assert linker.near == Linker.from_state(linker.to_state()).near == ["石川県小松市"]
    assert gl.locate("本折町で火事", near=near).municipality == "小松市"


def test_near_asks_which_of_two_municipalities():
    with pytest.raises(ValueError, match=r"東京都府中市.*広島県府中市"):
        Linker(near="府中市")


def test_a_table_of_names_is_read_again_only_when_it_changes(tmp_path):
    path = tmp_path / "names.csv"
    path.write_text("name,location\nぽんぽこ荘,長野県\n", encoding="utf-8")
    assert linker_for(path) is linker_for(str(path))
    path.write_text("name,location\nぽんぽこ荘,山形県\n", encoding="utf-8")
    os.utime(path, (1, 1))
    assert gl.locate("ぽんぽこ荘に来た", gazetteer=path).region == "山形県"


@given(st.lists(posts, max_size=4))
def test_the_columns_agree_with_the_objects(texts):
    links = linker_for().link(texts)
    posterior = np.exp(links.log_lifts) * links.prior
    np.testing.assert_allclose(posterior.sum(axis=1), 1, rtol=1e-4)
    assert ((links.abroad >= 0) & (links.abroad <= 1)).all()

    found = [(row, m) for row in range(len(texts)) for m in links.mentions(row)]
    columns = links.columns(["row", *names_of(Mention)])
    assert columns.pop("row") == [row for row, _ in found]
    del columns["candidates"], columns["alternatives"]  # Objects have these as tuples.
    assert columns == {name: [getattr(m, name) for _, m in found] for name in columns}
    assert all(0 <= m.confidence <= 1 for _, m in found)

    answers = gl.locate(texts)
    for name, column in answers.columns().items():
        if name in ("municipality", "town", "lat", "lon", "precision", "radius_km", "on_site"):
            assert column == [getattr(where, name) for where in answers]


def test_an_unlisted_province_in_katakana_is_abroad():
    where = gl.locate("ンゴロンベ州で列車事故があった")
    assert (where.status, where.country, where.mentions[0].id) == ("abroad", None, None)


@pytest.mark.parametrize("facility", ["霞ヶ丘小学校", "本山ふれあいセンター", "伊豆味公民館"])
def test_a_municipality_holds_the_facility_after_it(facility):
    assert gl.locate(f"兵庫県神戸市 {facility}").municipality == "神戸市"


def test_an_operator_leaves_a_line_its_id():
    with_operator, alone = (gl.locate(f"{jr}常磐線が止まった").mentions[0] for jr in ("ＪＲ", ""))
    assert (with_operator.surface, with_operator.id) == ("ＪＲ常磐線", alone.id)


def test_near_leaves_room_for_an_unlisted_namesake():
    assert gl.locate("かずら橋を渡った", near="福井県").probability < 0.7
    assert gl.locate("本町の信号が消えている", near="宮城県").municipality is None


def test_links_can_be_pickled():
    links = linker_for().link(["パリから札幌へ"])
    assert pickle.loads(pickle.dumps(links)).mentions(0) == links.mentions(0)


def test_the_known_faults(shared):
    rows = records(shared / "faults" / "texts.jsonl")
    assert [row["kind"] for row in rows if not is_right(row)] == []


def test_the_open_faults(shared):
    rows = records(shared / "faults" / "open.jsonl")
    # In one of them, `near` favours a real namesake over a street that no table lists.
    assert [row["kind"] for row in rows if not is_right(row)] in ([], ["near"])


@pytest.mark.parametrize("name", ["valid", "fresh-valid", "kinds-valid"])
def test_model_written_posts(name):
    assert np.mean([is_right(row) for row in records(POSTS / f"{name}.jsonl")]) >= 0.95
