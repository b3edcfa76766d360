"""The page to explore, as a reader uses it in Chromium."""

import base64
import csv
import gzip
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from matplotlib.image import imsave
from playwright.sync_api import expect

import geoloc_rs as gl
from geoloc_rs.evaluation.explore import page as explorer
from geoloc_rs.evaluation.explore.page import write_explorer
from geoloc_rs.places.entity import Entity
from geoloc_rs.regions import RegionSet

MARKUP = '</script><img src="x" onerror="document.title=1"><b>{{ 1 + 1 }}</b> & \u2028'
ROWS = [
    ("🐻𠮷金沢駅の前でクマを見た", "2024-05-01 09:00"),
    ("金沢駅に着いた。ＢＥＡＲはいない", "2024-05-02 09:00"),
    ("金沢市でクマを目撃", "2024-05-20 23:30"),
    ("名古屋から小松市に来ました", "2024-06-10 09:00"),
    ("石川県でクマが出た。連絡は 090-0000-1111 か @kuma_taro へ", "2024-06-30 09:00"),
    (f"輪島市にいます{MARKUP}\ud83d", None),
    ("フランスのパリに着いた", "2024-06-01 09:00"),
    ("ねむい", "2024-06-02 09:00"),
]
TEXTS, TIMES = map(list, zip(*ROWS, strict=True))


def write(path, texts=TEXTS, locate=gl.locate, **options):
    write_explorer(path, texts, locate(texts), **options)
    return path


def unpacked(path):
    packed = re.search(r'<script id="data".*?>(.*?)<', path.read_text("utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    return write(tmp_path_factory.mktemp("explore") / "page.html", times=TIMES, title=MARKUP)


@pytest.fixture
def visit(browser):
    """Opens a page offline. At the end, it must have asked for nothing and logged no error."""
    page = browser.new_page(offline=True, viewport={"width": 1200, "height": 800}, locale="en-US")
    complaints, requested = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requested.append(request.url))

    def visit(path):
        page.goto(path.as_uri())
        page.wait_for_selector("#located")
        return page

    yield visit
    page.close()
    assert complaints == []
    assert [url for url in requested if not url.startswith(("data:", "file:"))] == []
    assert sum(url.startswith("file:") for url in requested) == 1


def shares(page):
    return [int(count) for count in page.locator("#shares b").all_inner_texts()]


def children(page):
    rows = page.locator("#children button").all_inner_texts()
    return {name: int(count) for name, count in (row.split("\n") for row in rows)}


def click_map(page, name, above=0):
    """Click the map where a place's name stands, once the map has stopped moving."""
    label = page.locator(".label span", has_text=name)
    expect(label).to_be_visible()
    box = label.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 - above)


def test_it_opens_on_the_data_with_every_share_in_view(visit, written):
    page = visit(written)
    assert shares(page) == [6, 1, 1]
    assert page.inner_text("#place") == "石川県"
    assert children(page) == {"金沢市": 3, "小松市": 1, "輪島市": 1, "Known only to 石川県": 1}
    assert page.inner_text("#coarse") == "Known only to 石川県: 1"
    page.click("#abroad")
    assert children(page) == {"France": 1}
    page.click("#unlocated")
    assert page.locator("#texts .text").all_inner_texts() == ["ねむい"]


def test_clicking_and_zooming_from_japan_to_a_station(visit, written):
    page = visit(written)
    page.click("#located")
    page.hover("#map")
    page.mouse.wheel(0, 1500)
    expect(page.locator("#scale-title")).to_have_text("Texts by prefecture")
    click_map(page, "石川県")
    assert page.inner_text("#count") == "6 texts"
    for _ in range(3):
        scale = page.inner_text(".leaflet-control-scale")
        page.click(".leaflet-control-zoom-in")
        expect(page.locator(".leaflet-control-scale")).not_to_have_text(scale)
    expect(page.locator("#scale-title")).to_have_text("Texts by municipality")
    page.click("#children button:has-text('金沢市')")
    assert children(page) == {"金沢駅": 2, "Known only to 金沢市": 1}
    click_map(page, "金沢駅", above=12)
    assert page.inner_text("#place") == "金沢駅"
    assert page.locator("#texts .text").all_inner_texts() == [TEXTS[1], TEXTS[0]]
    assert page.locator("mark").all_inner_texts() == ["金沢駅", "金沢駅"]


def test_coarse_answers_have_no_point(written):
    nodes = unpacked(written)["nodes"]
    assert {node["point"] for node in nodes if node["kind"] == "coarse"} == {None}
    assert [node["name"] for node in nodes if node["kind"] == "point"] == ["金沢駅"]


def test_filters(visit, written):
    page = visit(written)
    for words, counts in (
        ("クマ", [3, 0, 0]),
        ("ｸﾏ　目撃", [1, 0, 0]),
        ("bear", [1, 0, 0]),
        (".*", [0] * 3),
    ):
        page.fill("#word", words)
        assert shares(page) == counts
    page.click("text=Clear filters")
    expect(page.locator("#matching")).to_have_text("8 of 8 texts")

    found = gl.locate(TEXTS)
    least = int(100 * found.confidence[found.answered].min()) + 1
    sure = int((found.answered & (found.confidence >= least / 100)).sum())
    page.fill("#probability", str(least))
    assert shares(page) == [sure, 1, 7 - sure] != [6, 1, 1]
    page.fill("#probability", "0")

    page.select_option("#role", "from")
    page.click("#located")
    assert children(page) == {"愛知県": 1}
    page.select_option("#role", "mentions")
    assert children(page) == {"石川県": 6, "愛知県": 1}


def test_time(visit, written):
    page = visit(written)
    assert page.locator("#bars div").count() == 61
    assert page.locator("#bars div").nth(19).get_attribute("title") == "2024-05-20: 1"
    assert "1 have no time" in page.inner_text("#bar-note")
    page.fill("#end", "2024-05-20")
    assert shares(page) == [3, 0, 0]
    page.locator("#bars div").nth(31).drag_to(page.locator("#bars div").nth(45))
    assert (page.input_value("#start"), page.input_value("#end")) == ("2024-06-01", "2024-06-15")
    assert shares(page) == [1, 1, 1]


def test_texts_stay_text_and_contacts_are_masked(visit, written):
    page = visit(written)
    assert page.text_content("h1") == MARKUP
    assert f"輪島市にいます{MARKUP}\ufffd" in page.locator("#texts .text").all_text_contents()
    assert page.locator("img, #texts b").count() == 0
    assert not re.search("0000-1111|kuma_taro", json.dumps(unpacked(written)))


def test_the_users_own_regions_are_areas_and_their_names_stay_text(visit, tmp_path):
    name = '<img src="x">'
    regions = RegionSet.from_points([name, "南"], [36.6, 26.2], [136.7, 127.7])
    path = write(
        tmp_path / "own.html", ["石川県にいる"], gl.Locator.builtin(regions=regions).locate
    )
    page = visit(path)
    assert page.inner_text("#place") == name
    page.hover("#map")
    expect(page.locator(".leaflet-tooltip")).to_have_text(f"{name}: 1")
    assert page.locator("img").count() == 0


def test_languages(visit, tmp_path):
    page = visit(write(tmp_path / "page.html", language="ja", row_numbers=range(11, 19)))
    assert page.inner_text("#texts li >> nth=0").endswith("11行目")
    assert page.inner_text("#unlocated span >> nth=0") == "場所不明"
    assert not page.is_visible("#timeline")
    page.click("#language")
    assert page.inner_text("#unlocated span >> nth=0") == "Unlocated"
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_tiles_are_fetched_only_when_asked_for(browser, tmp_path, monkeypatch):
    asked = []

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "image/png")
            self.end_headers()
            imsave(self.wfile, np.zeros((1, 1)), format="png")

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server, browser.new_page() as page:
        Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setattr(explorer, "TILES", f"http://127.0.0.1:{server.server_port}/pale/")
        page.goto(write(tmp_path / "page.html").as_uri())
        page.click("#children button")
        assert asked == []
        with page.expect_response(lambda response: "/pale/" in response.url):
            page.check("#tiles")
        assert re.fullmatch(r"/pale/\d+/\d+/\d+\.png", asked[0])
        assert "地理院タイル" in page.inner_text(".leaflet-control-attribution")
        for _ in range(5):
            page.click(".leaflet-control-zoom-out", force=True)
            page.wait_for_timeout(300)
        expect(page.locator(".leaflet-control-attribution")).to_contain_text("VMAP0")
        server.shutdown()


def test_the_page_carries_leaflets_licence(written):
    assert "Redistributions in binary form must reproduce" in written.read_text("utf-8")


def test_rows_that_were_left_out_are_owned_up_to(visit, tmp_path):
    page = visit(write(tmp_path / "page.html", ["金沢市でクマ"], left_out=3))
    assert "Left out: 3 of 4 rows" in page.inner_text("#notes")
    assert page.inner_text("#located").endswith("25.0%")


def test_past_the_limit_all_are_counted_and_located_texts_are_quoted(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(explorer, "MOST_QUOTED", 3)
    page = visit(write(tmp_path / "page.html", ["ねむい"] * 20 + ["金沢市でクマ"] * 5))
    assert shares(page) == [5, 0, 20]
    assert page.locator("#texts li").count() == 3
    assert "counts all 25 texts, and quotes a sample of 3" in page.inner_text("#notes")
    assert page.inner_text("#rest") == "2 more are counted but not quoted."


def test_expected_counts(visit, tmp_path):
    texts = ["府中市にいます"] * 300 + ["ねむい", "札幌駅に着いた"] * 100
    found = gl.locate(texts)
    page = visit(write(tmp_path / "page.html", texts, expected=True))
    page.click("#located")
    assert "expected counts" in page.inner_text("#notes")
    counts = dict(zip(found.regions.names, found.expected_counts(), strict=True))
    assert children(page)["広島県"] == pytest.approx(counts["広島県"], abs=1)
    page.fill("#word", "札幌")
    matching = gl.locate([text for text in texts if "札幌" in text])
    assert children(page)["北海道"] == pytest.approx(matching.expected_counts()[0], abs=1)


@pytest.mark.parametrize("texts", [[], [None, "ねむい"]])
def test_a_page_with_nothing_to_map_opens(visit, tmp_path, texts):
    assert shares(visit(write(tmp_path / "page.html", texts))) == [0, 0, len(texts)]


def test_refusals(tmp_path):
    with pytest.raises(ValueError, match="leave out `by`"):
        write(tmp_path / "page.html", locate=lambda texts: gl.locate(texts, by=range(len(texts))))
    with pytest.raises(ValueError, match=r"must end in \.html"):
        write(tmp_path / "page.png")
    with pytest.raises(ValueError, match=r"expected times such as .* not .*晴れ"):
        write(tmp_path / "page.html", times=["晴れ"] * len(TEXTS))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("search", "matching"),
    [
        ("パリ OR ねむい", 2),
        ("クマ NOT 金沢", 1),
        ("クマ　－金沢", 1),
        ("金沢駅 ＯＲ 石川県 クマ", 2),
        ("ねむい OR NOT クマ", 5),
        ("-5", 0),
        ("OR クマ NOT", 3),
        ("パリ or ねむい", 0),
        ("クマ AND 金沢", 2),
        ("(クマ 金沢) OR ねむい", 3),
        ("-（パリ OR クマ）", 4),
        ("クマ () (金沢", 2),
    ],
)
def test_search_takes_or_and_not(visit, written, search, matching):
    page = visit(written)
    page.fill("#word", search)
    assert page.inner_text("#matching") == f"{matching} of 8 texts"


def test_the_link_brings_back_the_filters_and_the_place(visit, browser, written):
    page = visit(written)
    page.fill("#word", "クマ NOT &#x")
    page.select_option("#role", "mentions")
    page.fill("#end", "2024-05-31")
    page.click("#children button")
    page.wait_for_url(re.compile("place="))
    other = browser.new_page(offline=True, locale="en-US")
    other.goto(page.url)
    expect(other.locator("#place")).to_have_text("金沢市")
    assert other.inner_text("aside") == page.inner_text("aside")
    assert other.input_value("#word") == "クマ NOT &#x"
    other.goto(f"{written.as_uri()}#role=old&place=length&end=soon")
    expect(other.locator("#place")).to_have_text("石川県")
    assert shares(other) == [6, 1, 1]
    other.close()


def test_the_listed_rows_are_saved_masked_and_as_text(visit, tmp_path):
    texts = [
        '=1+1,"金沢駅"に着いた\n次の行',
        "金沢駅の外",
        "＠ 金沢駅に着いた 090-0000-1111",
        "ねむい",
    ]
    page = visit(write(tmp_path / "page.html", texts, times=TIMES[:4], copies=[3, 0, 0, 1]))
    assert page.inner_text("#notes") == "Reposts that are not counted: 4."

    def saved():
        with page.expect_download() as download:
            page.click("#save")
        content = download.value.path().read_bytes().decode()
        assert content[0] == "\ufeff"
        return list(csv.DictReader(content[1:].splitlines(keepends=True)))

    page.fill("#word", "NOT 外")
    first, second = saved()
    assert first["text"] == f"'{texts[0]}"
    assert (first["row"], first["time"], first["copies"]) == ("1", TIMES[0], "3")
    assert (first["municipality"], first["place"], first["lat"][:4]) == ("金沢市", "金沢駅", "36.5")
    assert second["text"].startswith("'")
    assert "1111" not in second["text"]
    page.click("#unlocated")
    assert [(row["text"], row["place"], row["lat"]) for row in saved()] == [("ねむい", "", "")]


def test_stations_and_towns_around_the_texts_appear_close_up(visit, tmp_path):
    path = write(tmp_path / "page.html", ["金沢駅に着いた", "那覇空港に着いた"])
    names = {name for name, _, _ in unpacked(path)["around"]}
    assert {"東金沢駅", "香林坊"} <= names
    assert "札幌駅" not in names
    page = visit(path)
    assert page.locator(".station, .town").count() == 0
    page.click("#texts button:has-text('金沢駅')")
    expect(page.locator(".station", has_text="東金沢駅")).to_be_visible()
    assert page.locator(".town").count() > 20


def test_texts_too_unsure_for_an_answer_count_as_expected(visit, tmp_path):
    texts = ["伊達市にいます"] * 30 + ["ねむい", "札幌駅に着いた"] * 10
    locate = gl.Locator.builtin(threshold=0.9).locate
    page = visit(write(tmp_path / "page.html", texts, locate, expected=True))
    page.click("#located")
    assert locate(texts).expected_counts().sum() == pytest.approx(40)
    assert page.inner_text("#count") == "40 expected, 10 listed"


def test_only_places_that_lie_somewhere_are_placed(visit, tmp_path):
    texts = ["ほげ山公園に来た", "博多ラーメンを食べた", "パリに着いた", "先週は金沢駅に行った"]
    page = visit(write(tmp_path / "page.html", texts))
    page.select_option("#role", "mentions")
    assert shares(page) == [1, 1, 2]
    page.click("#unlocated")
    assert page.get_attribute("mark:has-text('ラーメン')", "title").endswith("A thing")
    page.select_option("#role", label="Visited earlier")
    assert shares(page) == [1, 0, 3]


def test_the_page_tells_radii_credits_and_readable_addresses(visit, tmp_path):
    own = gl.Gazetteer.from_entities([Entity("ぽんぽこ荘", "hotel", {20202: 1})], credits=[MARKUP])
    locate = gl.Locator.builtin(gazetteer=gl.Gazetteer.builtin().merged(own)).locate
    page = visit(write(tmp_path / "page.html", ["金沢駅に着いた"], locate, show_addresses=True))
    assert page.text_content("#credits") == MARKUP
    assert "House numbers and coordinates are readable" in page.inner_text("#notes")
    page.click("#texts button")
    assert f"within {gl.locate('金沢駅に着いた').radius_km:g} km" in page.inner_text("#radius")
