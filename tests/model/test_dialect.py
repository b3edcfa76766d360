import importlib
import json
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geoloc_rs as gl
from geoloc_rs.places.dialect import HINT_ODDS, TABLE, builtin_forms
from geoloc_rs.places.linker import Linker
from geoloc_rs.regions import RegionSet

ROOT = Path(__file__).parents[2]
sys.path.append(str(ROOT / "scripts"))
build_dialect = importlib.import_module("build_dialect")

KINKI = ["大阪府", "兵庫県", "京都府", "奈良県", "滋賀県", "和歌山県", "三重県"]
NORTH_KYUSHU = ["福岡県", "佐賀県", "長崎県", "熊本県", "大分県"]


@pytest.mark.parametrize(
    ("text", "accepted"),
    [
        ("今朝はなまらしばれるね", ["北海道"]),
        ("放課にケッタで帰る", ["愛知県"]),
        ("ゴミ投げてくる", ["北海道", "青森県", "岩手県", "秋田県", "宮城県", "山形県", "福島県"]),
        ("雨降ってらはんで家さいる", ["青森県"]),
        ("そうだっぺよ", ["茨城県", "栃木県"]),
        ("はよ来まっし", ["石川県"]),
        ("掃除の前に机をつってね", ["愛知県", "岐阜県", "三重県"]),
        ("全然わからへん", KINKI),
        ("それ、棚になおしといて", [*KINKI, *NORTH_KYUSHU]),
        ("ぶちたいぎいけえ寝る", ["広島県", "山口県"]),
        ("雨が降りゆうき、傘がいる", ["高知県"]),
        ("そげんこと知らんばい", NORTH_KYUSHU),
        ("今日でーじ暑い", ["沖縄県"]),
        ("ﾎﾝﾏに寒いねん〜〜w", KINKI),
    ],
)
def test_dialect_answers_a_text_that_names_no_place(text, accepted):
    where = gl.locate(text)
    assert where.region in accepted
    assert (where.precision, where.municipality, where.mentions) == ("region", None, [])
    assert {reason.kind for reason in where.reasons} == {"dialect"}
    assert all(reason.text in text and reason.weight > 0 for reason in where.reasons)


@pytest.mark.parametrize(
    "text",
    [
        "めっちゃ眠いじゃん",
        "知らんけど",
        "たいへんでしたね",
        "じゃんけんで決めよう",
        "売上は横ばい。",
        "お茶やお菓子、果物や、パンなど",
        "ほとんどないと思います",
        "とりあえず在庫を増やして、様子を見る",
        "一日ゆっくり過ごしたい",
        "放課後に会おう",
        "宿題やった？",
        "いいんじゃね？",
        "https://example.com/なんでやねん",
    ],
)
def test_standard_and_nationwide_speech_gets_no_answer(text):
    assert gl.locate(text).status == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        "寒くないので手袋はいらない",
        "出口はそっちよ",
        "この肉は上等だね",
        "司会はエレナです",
        "放課後に友達とだべった",
        "答案にばってんがついた",
        "ヤマザワさんに聞いた",
        "やっと雨がやんだ。",
        "荷物を受けとった",
        "今日はあったかいね",
        "昨日読んだはず",
        "もうやってらんない",
        "説明書を先に読んでね。",
        "いちごとりんごと、みかん",
        "縦横無尽に走る",
        "ここにシールをはってください",
        "これは上等だね。箱も上等さ。ゴミを投げないで、手袋はいらない",
    ],
)
def test_a_standard_reading_gets_no_answer(text):
    assert gl.locate(text).status == "unknown"
    assert gl.locate(text, near="北海道").status == "unknown"
    assert gl.locate([text] * 3, by=["a"] * 3)[0].status == "unknown"


@given(
    st.lists(st.sampled_from(sorted(build_dialect.standard_spellings())), min_size=1, max_size=4)
)
def test_no_spelling_with_a_standard_reading_tells_more_than_a_hint(spellings):
    text, forms = "。".join(spellings), builtin_forms()
    for _, start, end, form in forms.find([text]).tolist():
        assert text[start:end] not in spellings or forms.odds[form] <= HINT_ODDS


def test_dialect_answers_none_of_the_tables_standard_readings():
    rows = build_dialect.rows(build_dialect.SOURCE / "standard.csv")
    texts = [row["reading"].partition("(")[0] for row in rows]
    by_dialect = gl.locate(texts).answered & ~Linker().link(texts).has_evidence
    assert np.array(texts)[by_dialect].tolist() == []


def test_a_hint_supports_a_telling_form():
    alone, helped = gl.locate("でーじ暑い"), gl.locate("でーじ暑いけど、日陰は上等だね")
    assert alone.region == helped.region == "沖縄県"
    assert helped.probability > alone.probability


def test_probability_spreads_over_the_whole_area():
    ranking, japan = dict(gl.locate("ほんまに知らへんねん").ranking), gl.prefectures()
    # People elsewhere imitate Kansai speech, so it makes the area likely, and never sure.
    assert 0.7 < sum(ranking[name] for name in KINKI) < 0.9
    assert max(ranking.values()) < 0.5
    assert set(list(ranking)[:6]) < set(KINKI)
    # Tokyo has 15 times the people of 和歌山県, so compare the chances of one person in each.
    per_person = {
        name: ranking[name] / n for name, n in zip(japan.names, japan.weights, strict=True)
    }
    assert min(per_person[name] for name in KINKI) > 10 * per_person["東京都"]


@pytest.mark.parametrize(
    ("text", "region"),
    [
        ("札幌に来たで。ほんまに寒いねん、あかん", "北海道"),
        ("浅草、でーじ混んでるやっさ", "東京都"),
        ("パリなう。ほんまにきれいやで", None),
    ],
)
def test_a_named_place_outweighs_dialect_for_a_text(text, region):
    assert gl.locate(text).region == region


def test_dialect_settles_a_shared_name():
    assert gl.locate("府中におるけえ、はよ来んさい").region == "広島県"


def test_dialect_outweighs_a_trip_for_an_author():
    texts = ["札幌に旅行に行ってきた", "ほんまに疲れたわ", "もう歩かれへん", "明日は休みやねん"]
    assert gl.locate(texts, by=["a"] * len(texts))[0].region in KINKI


def test_an_authors_repeats_saturate():
    texts = ["こじゃんと暑い"] * 300 + [
        "知らへん",
        "せやねん",
        "ほんまや",
        "あかんわ",
        "ええやん",
    ] * 4
    assert gl.locate(texts, by=["a"] * len(texts))[0].region in KINKI


@pytest.mark.parametrize(
    "regions",
    [
        RegionSet.from_grouping({"東京都": "東", "北海道": "東", "大阪府": "西", "福岡県": "西"}),
        RegionSet.from_points(["東", "西"], [35.69, 34.69], [139.69, 135.50]),
    ],
)
def test_any_set_of_regions(regions):
    found = gl.Locator.builtin(regions=regions).locate(["ほんまに知らへんねん", "眠い"])
    assert [where.region for where in found] == ["西", None]


def test_a_trained_model_knows_dialect_that_its_examples_lack(trained):
    where = trained.locate(["でーじ暑いやっさ"])[0]
    assert where.region == "沖縄県"
    assert "dialect" in {reason.kind for reason in where.reasons}


def test_a_book_of_forms_keeps_probabilities_finite():
    table = json.loads(TABLE.read_bytes())
    ranking = gl.locate("。".join(group[0] for group in table["spellings"])).ranking
    assert sum(probability for _, probability in ranking) == pytest.approx(1, abs=1e-4)


PIECES = ["やねん", "ばい", "けん", "る", "雨", "ー", "。", "札幌", "ｱｶﾝ", "へん", "か", "\u200b"]


@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), min_size=1, max_size=5))
def test_a_batch_finds_and_answers_as_single_texts_do(texts):
    assert np.array_equal(Linker().link(texts).dialect, builtin_forms().find(texts))
    for together, text in zip(gl.locate(texts), texts, strict=True):
        alone = gl.locate(text)
        assert (together.region, together.probability) == (alone.region, alone.probability)


def test_the_table_is_large_and_covers_every_prefecture():
    forms = builtin_forms()
    telling = forms.usage[forms.areas][forms.odds >= 1]
    narrow = telling[telling.sum(axis=1) <= 4]
    assert len(forms.odds) >= 1500
    assert (narrow == 1).sum(axis=0).min() >= 10


def test_the_shipped_table_is_compiled_from_its_sources():
    shipped, fresh = json.loads(TABLE.read_bytes()), build_dialect.compiled()
    assert set(map(tuple, shipped["spellings"])) <= set(fresh["spellings"])
    assert np.all(np.array(shipped["odds"]) <= fresh["odds"])
    assert np.array_equal(
        builtin_forms().usage[shipped["areas"]] * 10, np.array(fresh["usage"])[fresh["areas"]]
    )


@pytest.mark.parametrize(
    ("pattern", "spellings"),
    [("せや(な|で|)", ["せやな", "せやで", "せや"]), ("じゃけ:", ["じゃけー", "じゃけえ"])],
)
def test_patterns_are_written_out(pattern, spellings):
    assert [spelling.text for spelling in build_dialect.spellings(pattern, {})] == spellings


@pytest.mark.parametrize("pattern", ["や$ん", "[plain]けん", "けん[雨]"])
def test_a_malformed_pattern_is_refused(pattern):
    with pytest.raises(ValueError, match="which is no"):
        list(build_dialect.spellings(pattern, {}))


def test_fresh_posts_land_where_their_dialect_is_spoken():
    lines = (ROOT / "benches" / "posts" / "dialect-valid.jsonl").read_text("utf-8").splitlines()
    rows = list(map(json.loads, lines))
    found = gl.locate([row["text"] for row in rows])
    assert np.mean([w.region in r["accept"] for w, r in zip(found, rows, strict=True)]) >= 0.85


@pytest.mark.parametrize("name", ["visitors", "watchers"])
def test_dialect_alone_hardly_ever_answers_real_standard_text(corpus, name):
    texts = corpus(name, "valid")["text"][:8000]
    assert np.mean(gl.locate(texts).answered & ~Linker().link(texts).has_evidence) < 0.002
