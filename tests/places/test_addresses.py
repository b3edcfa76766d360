"""Addresses, codes, coordinates and unlisted facilities, as people write them."""

import math

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import geoloc_rs as gl
from geoloc_rs.places.entity import Entity, Form, Part, Precision, Spelling


def km(where, lat, lon):
    return 111 * math.hypot(where.lat - lat, (where.lon - lon) * math.cos(math.radians(lat)))


def is_unlocated(where):
    return where.region is None or where.probability < 0.5


@pytest.mark.parametrize(
    ("text", "surface", "municipality", "ward", "town"),
    [
        ("金沢市田上本町でクマを目撃", "金沢市田上本町", "金沢市", None, "田上本町"),
        ("東京都港区芝三丁目です", "東京都港区芝三丁目", "港区", None, "芝"),
        ("東京都 港区 芝3-1-1", "東京都 港区 芝", "港区", None, "芝"),
        ("中区栄3丁目で集合", "中区栄3丁目", "名古屋市", "中区", "栄"),
        ("中区山下町の店", "中区山下町", "横浜市", "中区", "山下町"),
        ("堺市北区新金岡町4丁1-8", "堺市北区新金岡町4丁", "堺市", "北区", "新金岡町"),
        ("高山村大字牧で通行止め", "高山村大字牧", "高山村", None, "牧"),
        ("福山市駅家町大字万能倉", "福山市駅家町大字万能倉", "福山市", None, "駅家町万能倉"),
        ("上高井郡小布施町", "上高井郡小布施町", "小布施町", None, None),
        ("北区北１８条西５丁目", "北区北１８条西５丁目", "札幌市", "北区", "北十八条西"),
        ("銀座4丁目で飲む", "銀座4丁目", "中央区", None, "銀座"),
        ("札幌市中央区南3西4で飲む", "札幌市中央区南3西4", "札幌市", "中央区", "南三条西"),
        ("金沢市 広坂 1 丁目", "金沢市 広坂 1 丁目", "金沢市", None, "広坂"),
        ("西区24軒2条4丁目", "西区24軒2条4丁目", "札幌市", "西区", "二十四軒二条"),
        ("西新宿2-8-1", "西新宿", "新宿区", None, "西新宿"),
        (
            "中京区寺町通御池上る上本能寺前町",
            "中京区寺町通御池上る上本能寺前町",
            "京都市",
            "中京区",
            "上本能寺前町",
        ),
        ("室町通三条下ル", "室町通三条下ル", "京都市", None, None),
        ("靜岡縣濱松市", "靜岡縣濱松市", "浜松市", None, None),
        ("讃岐市の海", "讃岐市", "さぬき市", None, None),
        ("ながのけん まつもとし", "ながのけん まつもとし", "松本市", None, None),
        ("ミエケンツシ", "ミエケンツシ", "津市", None, None),
        ("宇 都 宮 市", "宇 都 宮 市", "宇都宮市", None, None),
        ("名古\n屋市で雨", "名古\n屋市", "名古屋市", None, None),
        ("大阪府大東市", "大阪府大東市", "大東市", None, None),
    ],
)
def test_an_address_is_one_mention(text, surface, municipality, ward, town):
    where = gl.locate(text)
    (mention,) = where.mentions
    assert mention.surface == surface
    assert (where.municipality, where.ward, where.town) == (municipality, ward, town)


@pytest.mark.parametrize(
    ("text", "lat", "lon"),
    [
        ("札幌市中央区大通西1丁目", 43.061, 141.356),
        ("札幌市中央区大通西二十八丁目", 43.056, 141.316),
        ("札幌市中央区大通西28-1", 43.056, 141.316),
        ("福島市五十辺字北原", 37.781, 140.477),
        ("烏丸通四条下る", 35.004, 135.760),
        ("河原町通今出川上ル", 35.030, 135.769),
    ],
)
def test_the_last_step_gives_the_point(text, lat, lon):
    where, (row,) = gl.locate(text), gl.locate([text])
    columns = gl.locate([text]).columns()
    assert where.precision == "neighborhood"
    assert km(where, lat, lon) < 0.4
    assert km(where.mentions[0], lat, lon) < 0.4
    assert (row.lat, row.lon) == (columns["lat"][0], columns["lon"][0]) == (where.lat, where.lon)


@pytest.mark.parametrize(
    "text",
    ["福岡市西部で停電", "金沢市内で雪", "横浜市中央図書館", "京都市南部", "松山市長が会見"],
)
def test_a_word_after_a_municipality_is_no_town(text):
    where = gl.locate(text)
    assert where.municipality == text[:3]
    assert where.town is None


@pytest.mark.parametrize(
    ("text", "surfaces"),
    [
        ("京都府京都駅", ["京都府", "京都駅"]),
        ("福島 市川 船橋", ["福島", "市川", "船橋"]),
        ("京都 大学生の暮らし", ["京都"]),
    ],
)
def test_neighbouring_names_stay_apart(text, surfaces):
    assert [mention.surface for mention in gl.locate(text).mentions] == surfaces


@pytest.mark.parametrize(
    ("text", "region", "municipality"),
    [
        ("〒920-0962 に送った", "石川県", "金沢市"),
        ("郵便番号は7600017です", "香川県", "高松市"),
        ("電話 0985-00-0000", "宮崎県", None),
        ("（０１７）７００－００００まで", "青森県", None),
        ("TEL:0762000000", "石川県", None),
        ("FAX 0747-00-0000", "奈良県", None),
        *(
            (f"電話 {code}-20-0000", region, None)
            for code, region in {
                "0735": "和歌山県",
                "0288": "栃木県",
                "0578": "岐阜県",
                "0779": "福井県",
                "0846": "広島県",
                "0884": "徳島県",
                "0241": "福島県",
            }.items()
        ),
        ("N34.99 E135.76", "京都府", "京都市"),
        ("+81 6 6000 0000", "大阪府", None),
        ("市外局番は098です", "沖縄県", None),
        ("34.9858, 135.7588 に着いた", "京都府", "京都市"),
        ("北緯38度15分36秒 東経140度52分56秒", "宮城県", "仙台市"),
        ("33°35'24\"N 130°25'14\"E", "福岡県", "福岡市"),
    ],
)
def test_a_code_is_evidence(text, region, municipality):
    where = gl.locate(text)
    assert (where.region, where.municipality) == (region, municipality)


@pytest.mark.parametrize(
    ("code", "address"),
    [("〒920-0962 ", "金沢市広坂2丁目1-1"), ("〒105-0014 ", "東京都港区芝5丁目1-1")],
)
def test_an_address_gives_the_point_and_not_its_postal_code(code, address):
    coded, alone, town = gl.locate([code + address, address, code])
    assert (coded.lat, coded.lon) == (alone.lat, alone.lon) != (town.lat, town.lon)


@pytest.mark.parametrize(
    "text",
    [
        "整理番号 920-0962",
        "920-0962",
        "予約番号は0985-00-0000",
        "090-0000-0000に電話して",
        "0120-000-000",
        "0570-00-0000",
        "1234-0985-00-0000",
        "平均は35.68, 139.76でした",
        "気温は35度、湿度は80度",
        "庭の柿の木に糞があった",
        "観光地内の山村集落",
        "試合は中央3-1で勝った",
    ],
)
def test_other_numbers_and_words_are_not(text):
    assert not any(mention.kind in ("area_code", "town") for mention in gl.locate(text).mentions)
    assert is_unlocated(gl.locate(text))


def test_a_mention_leaves_out_private_numbers():
    found = gl.locate("世田谷区太子堂4-1-1、電話 03-5432-0000")
    assert [mention.surface for mention in found.mentions] == ["世田谷区太子堂", "03"]


def test_coordinates_come_back_as_they_were_written():
    where = gl.locate("現在地 36.57806, 136.64778")
    assert (where.lat, where.lon) == pytest.approx((36.57806, 136.64778), abs=2e-5)
    assert (where.precision, where.town) == ("point", None)
    assert gl.locate("北緯48.857度 東経2.352度にいます").country == "FR"


@pytest.mark.parametrize(
    ("text", "municipality", "precision"),
    [
        ("金沢市立田上小学校で運動会", "金沢市", "neighborhood"),
        ("東京都立小平西高等学校", "小平市", "municipality"),
        ("京都府立京都すばる高等学校", "京都市", "ward"),
        ("東京都立荻窪高校", "杉並区", "neighborhood"),
        ("鳥取市立病院に入院", "鳥取市", "neighborhood"),
        ("三原市役所に来た", "三原市", "point"),
        ("荻窪駅に着いた", "杉並区", "point"),
        ("荻窪に着いた", "杉並区", "neighborhood"),
    ],
)
def test_precision_claims_no_more_than_is_known(text, municipality, precision):
    where = gl.locate(text)
    assert (where.municipality, where.precision) == (municipality, precision)


@pytest.mark.parametrize(
    ("text", "lat", "lon"), [("仙台空港に着いた", 38.14, 140.92), ("清水寺に来た", 34.995, 135.785)]
)
def test_a_landmark_has_its_own_point(text, lat, lon):
    where = gl.locate(text)
    assert where.precision == "neighborhood"
    assert km(where, lat, lon) < 2


def test_an_address_outranks_a_place_named_in_passing():
    where = gl.locate("小松市林町で小松駅方面へ向かうクマを目撃")
    assert (where.town, where.precision) == ("林町", "neighborhood")


def test_a_facility_may_follow_an_address():
    mentions = gl.locate("金沢市田上本町の田上小学校").mentions
    assert [mention.surface for mention in mentions] == ["金沢市田上本町", "田上小学校"]


def test_a_users_address_gets_its_town(tmp_path):
    (tmp_path / "own.csv").write_text("名称,住所\nぽんぽこ荘,石川県金沢市田上本町1-2", "utf-8")
    where = gl.locate("ぽんぽこ荘に泊まる", gazetteer=tmp_path / "own.csv")
    assert (where.town, where.precision) == ("田上本町", "neighborhood")


def test_a_gazetteer_of_ones_own_has_addresses_too():
    city = Entity("星見市", "municipality", {20202: 1}, 3, [], 36.0, 138.0, Precision.MUNICIPALITY)
    town = Entity("森", "town", {20202: 1}, 0, [Spelling("森", Form.LOCAL)], 36.25, 138.25)
    town.precision, town.postal_codes = Precision.NEIGHBORHOOD, [3900001]
    town.parts = [Part("二丁目", 36.5, 138.5)]
    own = gl.Gazetteer.from_entities([city, town])
    found = gl.locate(["星見市森2丁目", "〒390-0001", "森に来た"], gazetteer=own)
    assert [(where.town, where.lat) for where in found] == [
        ("森", 36.5),
        ("森", 36.25),
        (None, None),
    ]
    assert (own[1].parts, own[1].postal_codes) == (town.parts, town.postal_codes)


PIECES = """東京都 港区 芝 京都市 中京区 寺町通 御池 上る 大字 字 立 丁目 高校 大学 南3西
〒 + 81 03 - ( ) . , 度 北緯 3 35 139 0000"""


@seed(0)
@settings(max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES.split(), " "]), max_size=12).map("".join))
def test_mentions_of_any_jumble_are_apart_and_in_the_text(text):
    end = 0
    for mention in gl.locate(text).mentions:
        assert end <= mention.start < mention.end
        assert text[mention.start : (end := mention.end)] == mention.surface


@pytest.mark.parametrize("text", ["九州に来た", "東北にいます", "国道4号を走っています"])
def test_the_radius_of_a_wide_place_reaches_beyond_one_prefecture(text):
    where = gl.locate(text)
    (mention,) = where.mentions
    assert where.precision == mention.precision == "region"
    assert where.radius_km >= mention.radius_km > 120


@pytest.mark.parametrize("distance", ["20キロ", "二十キロ", "２０ｋｍ", "約20,000m"])
def test_an_offset_moves_the_point(distance):
    station, moved = gl.locate(["帯広駅でクマ", f"帯広駅から北へ{distance}でクマ"])
    assert (moved.lat - station.lat, moved.lon) == pytest.approx((0.18, station.lon), abs=0.005)
    assert moved.radius_km > 5


def test_a_distance_offshore_widens_the_radius():
    assert gl.locate("銚子の沖合40キロで漁船が転覆").mentions[0].radius_km > 40


@pytest.mark.parametrize(
    ("road", "stop"), [("東名", "厚木インター"), ("九州道", "熊本IC"), ("東北道", "蓮田SA")]
)
def test_an_interchange_stays_itself_after_its_road(road, stop):
    alone, after = gl.locate([f"{stop}で事故", f"{road}{stop}で事故"])
    assert after.mentions[-1].id == alone.mentions[0].id is not None
