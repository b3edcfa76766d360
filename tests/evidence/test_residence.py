import re
from pathlib import Path

import numpy as np
import pytest

import geoloc_rs as gl

SMALL_TALK = ["おはようございます", "今日はカレーを作りました", "眠い"]
ERRANDS = ["飲み会", "買い物", "ランチ", "仕事", "散歩"]
TRIP = "札幌、小樽、函館、旭川を旅行した"


def author(texts, locator=None):
    return (locator or gl.Locator.builtin()).locate(texts, by=["a"] * len(texts))[0]


def chance(texts, region):
    found = gl.locate(texts, by=["a"] * len(texts))
    return found.probabilities[0, gl.prefectures().find(region)]


@pytest.mark.parametrize(
    ("texts", "home"),
    [
        (["福岡に住んでます", TRIP, "京都に行きたい", "東京ですか？"], "福岡県"),
        (["出身は青森です", "今は広島に住んでいます", "青森のりんごが届いた"], "広島県"),
        (["姉が東京に住んでいます", "東京は人が多そう", "私は仙台です"], "宮城県"),
        (["金沢なう", "金沢駅で待ち合わせ", "今日の金沢は雨", "明日は大阪に出張"], "石川県"),
        (["こちらは関西です", "奈良で買い物してる", "奈良は今日も暑い"], "奈良県"),
        (["東京に住んでます", "鳥取なう"], "東京都"),
        (["鳥取に住んでます", "東京なう"], "鳥取県"),
        (["大宮在住です", "新宿に通勤してます", "渋谷で飲み会"], "埼玉県"),
    ],
)
def test_a_home_beats_other_places(texts, home):
    assert author(texts + SMALL_TALK).region == home


def test_dialect_outweighs_a_trip():
    texts = [
        "ほんまにあかんわ",
        "何してんねん",
        "そんなん知らへんで",
        "東京に来てんねん",
        "ええんちゃう",
    ]
    where = author(texts)
    assert where.region in ("大阪府", "兵庫県", "京都府")
    assert "dialect" in {reason.kind for reason in where.reasons}


def test_a_trained_model_starts_from_the_built_in_answer():
    homes = {"北海道": "札幌", "沖縄県": "那覇", "愛知県": "名古屋"}
    rows = [
        (f"{city}在住{n}年目", home, f"{home}{n}") for home, city in homes.items() for n in range(5)
    ]
    texts, labels, by = zip(*rows, strict=True)
    trained = gl.Locator().fit(texts, labels, by=by)
    assert author(["高知に住んでます", "札幌に行きたい"], trained).region == "高知県"


def test_one_trip_does_not_outweigh_posts_from_home():
    where = author([f"川崎で{errand}" for errand in ERRANDS] * 4 + [TRIP])
    assert where.region == "神奈川県"
    assert where.probability > 0.5


def test_the_manuals_example_prints_what_it_shows(capsys):
    page = (Path(__file__).parents[2] / "docs" / "authors.md").read_text(encoding="utf-8")
    code = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"  # (.*)", code)


def test_an_author_without_evidence_gets_no_answer():
    for texts in SMALL_TALK, [""], ["いつか沖縄に行きたい"]:
        where = author(texts)
        assert (where.status, where.region) == ("unknown", None)


@pytest.mark.parametrize(
    "text",
    ["熊本在住の人っていますか？", "熊本に住んでるんですか？", "兄は熊本に住んでいます", TRIP],
)
def test_a_question_a_relative_or_a_trip_is_no_home(text):
    assert author([text]).status == "unknown"
    assert author([text, "盛岡に住んでます"]).region == "岩手県"


def test_an_author_may_live_abroad():
    where = author(["ローマに行ってきた", "パリに住んでいます", "京都に行きたい", "ロンドンに出張"])
    assert (where.status, where.country, where.region) == ("abroad", "FR", None)
    for texts in ["パリに行きたい", "パリなう"], ["日本に住んでます"], ["昔パリに住んでました"]:
        assert author(texts).status == "unknown"


def test_an_author_gets_a_region_and_nothing_finer():
    where = author(["金沢市田上本町に住んでいます"])
    assert (where.region, where.municipality, where.precision) == ("石川県", None, "region")


def test_repeats_count_less_and_less_and_copies_least():
    copied = chance(["高松でランチ0"] * 10, "香川県")
    odds = [
        np.log(p / (1 - p))
        for p in (chance([f"高松でランチ{i}" for i in range(n)], "香川県") for n in (10, 20, 30))
    ]
    assert odds[1] - odds[0] > odds[2] - odds[1] > 0
    assert np.log(copied / (1 - copied)) < odds[0]


def test_a_repost_is_not_the_authors_word():
    reposts = [f"RT @user{n}: 那覇に住んでます" for n in range(3)]
    assert author([*reposts, "盛岡に住んでます"]).region == "岩手県"
    assert chance(reposts[:1], "沖縄県") < 0.2


def test_sharing_news_of_everywhere_tells_little():
    regions = gl.prefectures()
    places = np.random.default_rng(0).choice(
        regions.names, 3000, p=regions.weights / regions.weights.sum()
    )
    news = [f"【速報】{place}で火災、{n}棟が焼ける" for n, place in enumerate(places)]
    assert gl.locate(news, by=[0] * len(news)).probabilities.max() < 0.3
    assert author([*news, "私は鳥取に住んでいます"]).region == "鳥取県"


def test_authors_do_not_affect_each_other():
    own = ["福岡に住んでます", TRIP]
    texts, by = [own[0], "札幌在住です", own[1], own[0]], ["a", "b", "a", "c"]
    together = gl.locate(texts, by=by).probabilities[0]
    assert together == pytest.approx(gl.locate(own, by=["a", "a"]).probabilities[0])


def test_the_reasons_are_the_texts_that_decided_it():
    texts = [*SMALL_TALK, "博多でランチ", TRIP, "福岡に住んでます"]
    reasons = author(texts).reasons
    assert [(r.kind, r.text) for r in reasons] == [("text", texts[-1]), ("text", texts[-3])]


@pytest.mark.parametrize(
    ("regions", "home"),
    [
        (gl.RegionSet.from_grouping({"北海道": "北", "東京都": "東", "福岡県": "西"}), "西"),
        (
            gl.RegionSet.from_points(
                ["札", "博", "小"], [43.06, 33.59, 33.88], [141.35, 130.4, 130.88]
            ),
            "博",
        ),
    ],
)
def test_other_regions(regions, home):
    locator = gl.Locator.builtin(regions=regions)
    assert author(["福岡市に住んでます", TRIP], locator).region == home
