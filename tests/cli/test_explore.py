import base64
import gzip
import json
import re
from pathlib import Path

import numpy as np
import pytest

import geoloc_rs as gl
from geoloc_rs.places.private import masked


def page_data(path="page.html"):
    packed = re.search(r'<script id="data".*?>(.*?)<', Path(path).read_text("utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


@pytest.fixture
def bears(write):
    return write(
        "bears.csv",
        "本文,日付,日時,seen,reporter",
        "金沢駅でクマ,不明,2024/5/3 14:00,2024年5月,山田花子",
        "札幌駅でクマ,不明,2024/5/4 9:00,2025年5月,佐藤",
        "ねむい,不明,,,鈴木",
    )


def test_a_page_with_the_usual_time_column(run, bears):
    result = run("explore", bears, "-o", "page.html", "--language", "ja")
    assert result.status == 0, result.err
    assert "times from 日時" in result.err
    assert "2 of 3 rows located" in result.err
    data = page_data()
    assert data["texts"] == ["金沢駅でクマ", "札幌駅でクマ", "ねむい"]
    assert (data["language"], data["time"]["unit"], data["shares"]) == ("ja", "hour", None)
    assert "山田花子" not in json.dumps(data, ensure_ascii=False)


def test_another_time_column(run, bears):
    assert run("explore", bears, "-o", "page.html", "--time-column", "seen").status == 0
    assert page_data()["time"]["unit"] == "week"


def test_an_ambiguous_time_column_is_named(run, write):
    form = write("form.csv", "タイムスタンプ,text", "3/5/2024 14:05,金沢駅")
    assert (
        "no times from column 'タイムスタンプ': 3/5/2024"
        in run("explore", form, "-o", "page.html").err
    )
    assert page_data()["time"] is None
    named = run("explore", form, "-o", "page.html", "--time-column", "タイムスタンプ")
    assert named.error.startswith("column 'タイムスタンプ': 3/5/2024 may have the day first")


def test_a_time_column_without_years_is_named(run, write):
    result = run("explore", write("in.csv", "time,text", "05-03 14:05,金沢駅"), "-o", "page.html")
    assert "no times from column 'time': expected times such as 2024-05-03" in result.err
    assert result.status == 0


def test_comments_keep_their_own_times(run, write):
    comments = [{"text": "金沢駅", "timestamp": 1714712700 + 60 * n} for n in range(2)]
    video = write("video.json", json.dumps({"timestamp": 1600000000, "comments": comments}))
    assert "times from comments.timestamp" in run("explore", video, "-o", "page.html").err
    first, second = page_data()["time"]["minutes"]
    assert second - first == 1


def test_a_trained_model_gives_expected_counts(run, posts, model):
    assert run("explore", posts, "-m", model, "-o", "page.html").status == 0
    data = page_data()
    assert data["shares"]
    assert data["time"] is None


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["-o", "page.csv"], "must end in .html"),
        (["-o", "page.html", "--by", "reporter"], "--by"),
        (["-o", "page.html", "--time-column", "when"], "choose with --time-column"),
        (["-o", "page.html", "--time-column", "reporter"], "expected times such as"),
    ],
)
def test_refusals(run, bears, args, message):
    assert message in run("explore", bears, *args).error
    assert not Path(args[1]).exists()


def test_within_leaves_other_texts_off_the_page(run, bears):
    result = run("explore", bears, "-o", "page.html", "--within", "北海道")
    assert "left out 2 of 3 rows" in result.err
    assert page_data()["texts"] == ["札幌駅でクマ"]
    assert page_data()["leftOut"] == 2
    assert "left out 3 of 3" in run("explore", bears, "-o", "page.html", "--within", "高知").err
    assert page_data()["texts"] == []


def test_the_page_opens_on_the_prefecture_of_within(run, write):
    lines = ["渋谷駅にいます。輪島の祖母が心配"] * 3 + ["輪島市で停電"]
    run("explore", write("in.csv", "text", *lines), "-o", "page.html", "--within", "石川")
    data = page_data()
    assert len(data["texts"]) == 4
    assert data["nodes"][data["opening"]["node"]]["name"] == "石川県"


def test_reposts_are_counted_on_their_first_row(run, write):
    lines = "札幌駅でクマ", "札幌駅でクマ", "金沢駅でクマ", "RT @a: 金沢駅でクマ", "金沢駅でクマ"
    flags = "--drop-reposts", "--within", "石川県"
    assert run("explore", write("in.csv", "text", *lines), "-o", "page.html", *flags).status == 0
    data = page_data()
    assert (data["rowNumbers"], data["copies"], data["leftOut"]) == ([3], [2], 1)


HOMES = {
    "金沢市田上本町876番地に住んでいます": "876",
    "輪島市河井町87-65で家が倒壊": "87-65",
    "港区芝三丁目8-7です": "8-7",
    "港区芝3丁目 8-7です": "8-7",
    "港区芝3の8の7です": "8の7",
    "電話は090―8765―4321まで": "8765",
    "電話は090/8765/4321まで": "8765",
    "自宅は36.568765 136.658765です": "568765",
    "https://maps.google.com/?q=36.568765,136.658765 です": "568765",
    "36.568765, 136.658765から北へ500m": "568765",
}


@pytest.fixture
def homes(write):
    return write("homes.csv", "text,label", *(f'"{text}",沖縄県' for text in HOMES))


def test_house_numbers_and_coordinates_are_nowhere_in_a_page_or_report(run, homes):
    assert run("explore", homes, "-o", "page.html").status == 0
    assert run("evaluate", homes, "--report", "report.html").status == 0
    data, report = page_data(), Path("report.html").read_text("utf-8")
    quoted = "".join(re.findall(r">([^<>]*[ぁ-ん][^<>]*)<", report))
    assert "で家が倒壊" in quoted
    assert "三丁目" in data["texts"][2]
    words = json.dumps(
        [data["texts"], [node["name"] for node in data["nodes"]]], ensure_ascii=False
    )
    words += "".join(mark[2] for marks in data["marks"].values() for mark in marks)
    assert [secret for secret in HOMES.values() if secret in words + quoted] == []
    points = [node["point"] for node in data["nodes"] if "rings" not in node and node["point"]]
    assert [36.568, 136.658] in points
    assert all(round(500 * degrees, 6).is_integer() for point in points for degrees in point)
    assert not re.search(r"36\.5687[67]|136\.6587[67]", json.dumps(data))


def test_a_geotag_is_rounded_and_a_station_is_not(run, write):
    path = write("in.csv", "text,y,x", "雨,36.568765,136.658765", "金沢駅に着いた,,")
    run("explore", path, "-o", "page.html", "--lat-column", "y", "--lon-column", "x")
    points = [node["point"] for node in page_data()["nodes"] if node["kind"] == "point"]
    station = gl.locate("金沢駅に着いた")
    assert points == [[36.568, 136.658], [station.lat, station.lon]]
    assert page_data()["geotagged"] == [0]
    assert "36.568, 136.658" in [node["name"] for node in page_data()["nodes"]]


def test_addresses_are_shown_on_request_and_contacts_never(run, homes):
    assert "addresses readable" in run("explore", homes, "-o", "page.html", "--show-addresses").err
    data = page_data()
    assert data["texts"][:5] == list(HOMES)[:5]
    assert "8765" not in data["texts"][5] + data["texts"][6]
    assert any(node["point"] == pytest.approx([36.56876, 136.65876]) for node in data["nodes"][50:])


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("輪島市河井町7-8-9 090-1111-2222", "輪島市河井町7-8-9 ＊＊＊＊＊＊＊＊＊＊＊＊＊"),
        ("輪島市河井町7番地 090 1111 2222", "輪島市河井町7番地 ＊＊＊ ＊＊＊＊ ＊＊＊＊"),
        ("輪島市河井町 090-1111-2222", "輪島市河井町 ＊＊＊＊＊＊＊＊＊＊＊＊＊"),
        ("港区芝 3111-2222", "港区芝 ＊＊＊＊＊＊＊＊＊"),
        ("珠洲市宝立町鵜飼4321-765", "珠洲市宝立町鵜飼4321-765"),
        ("北緯37.39362 東経136.90698", "北緯37.39362 東経136.90698"),
    ],
)
def test_a_shown_address_is_told_from_a_telephone_number(text, shown):
    assert masked([text], show_addresses=True) == [shown]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("87-6 河井町, 輪島市, 石川県", "＊＊＊＊ 河井町, 輪島市, 石川県"),
        ("87 河井町 輪島市", "＊＊ 河井町 輪島市"),
        ("8-7 西新宿2丁目、新宿区", "＊＊＊ 西新宿2丁目、新宿区"),
        ("8-7 Marunouchi, Chiyoda-ku, Tokyo", "＊＊＊ Marunouchi, Chiyoda-ku, Tokyo"),
        ("10:30 河井町、輪島市", "10:30 河井町、輪島市"),
        ("震度5 金沢市、輪島市", "震度5 金沢市、輪島市"),
    ],
)
def test_the_number_that_leads_a_reversed_address_is_masked(text, shown):
    assert masked([text]) == [shown]


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("中部地方は大雪です", "中部"),
        ("関東甲信は大雪です", "関東"),
        ("奥能登の集落が孤立", "珠洲市"),
        ("富士山で滑落", "富士宮市"),
        ("ぽんぽこ峠で事故", "群馬県"),
    ],
)
def test_within_keeps_a_place_that_lies_partly_there(run, write, text, place):
    names = write("names.csv", "name,location", "ぽんぽこ峠,長野県*2|群馬県")
    flags = "--within", place, "--gazetteer", names, "-o", "page.html"
    assert run("explore", write("in.csv", "text", text, "那覇なう"), *flags).status == 0
    assert (page_data()["texts"], page_data()["leftOut"]) == ([text], 1)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("富士山で滑落", "浜松市"),
        ("石川県は大雪です", "珠洲市"),
        ("上野駅で常磐線を待っています", "宮城県"),
    ],
)
def test_within_drops_what_lies_elsewhere_or_is_too_wide(run, write, text, place):
    assert run("predict", write("in.csv", "text", text), "--within", place).rows == []


def test_the_page_and_the_map_expect_the_same_counts(run, posts, model, write):
    path = write("in.csv", "text", *["なまら", "朝から雨だ", "昼は弁当", "パリなう", "ぬ"] * 20)
    flags = "-m", model, "--threshold", "0.99"
    answered = [row["region"] for row in run("predict", path, *flags, "--map", "map.geojson").rows]
    run("explore", path, *flags, "-o", "page.html")
    features = json.loads(Path("map.geojson").read_text("utf-8"))["features"]
    on_map = [each["properties"]["count"] for each in features]
    on_page = np.frombuffer(base64.b64decode(page_data()["shares"]), np.uint8).reshape(-1, 47)
    assert on_page.sum(axis=0) / 255 == pytest.approx(on_map, abs=0.06)
    assert sum(on_map) > sum(map(bool, answered)) + 1


@pytest.mark.parametrize(
    "address",
    ["輪島市河井町{}", "港区芝3丁目{}", "七尾市和倉町{}にいます", "助けて 珠洲市宝立町鵜飼{}"],
)
@pytest.mark.parametrize(
    "number", ["ハ-87-6", "イ-87", "、87-6", "（87）", "：87-6", " No.87", "で、番地は87", "87〜6"]
)
def test_a_house_number_that_is_set_off_from_its_town_is_masked(address, number):
    (shown,) = masked([address.format(number)])
    assert not set("876") & set(shown)


@pytest.mark.parametrize("rest", ["で3人", "、10時から", "で震度6", "は1/3から断水"])
def test_a_count_or_a_time_after_a_town_stays(rest):
    assert masked([f"輪島市河井町{rest}"]) == [f"輪島市河井町{rest}"]
