import bz2
import gzip
import json
import math
import os
import random
import signal
import threading
import time
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

import geoloc_rs as gl
from geoloc_rs.places.entity import Form, Precision
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.linker import Linker
from geoloc_rs.places.wikipedia import build

PAGES = {
    "蔵王連峰": "'''蔵王連峰'''（ざ）は、[[宮城県]]と[[山形県]]の県境に位置する[[連峰]]である。",
    "東京ディズニーランド": "'''東京ディズニーランド'''は、千葉県浦安市にあるテーマパーク。",
    "青葉高等学校": "'''青葉高等学校'''は、[[宮城県]]にある[[高等学校]]。",
    "旅": "[[蔵王連峰|蔵王]]" * 3
    + "[[蔵王山|蔵王]][[蔵王連峰#地形|お釜]]<!-- [[蔵王連峰|蔵王]] -->"
    + "[[東京ディズニーランド]]" * 196
    + "[[東京ディズニーランド|'''ディズニーランド''']]" * 2
    + "[[TDL|東京ディズニー]][[東京ディズニーランド|TDL]]"
    + "[[青葉高等学校|高等学校]][[高等学校]][[高等学校]]",
}
REDIRECTS = {"蔵王山": "蔵王連峰", "TDL": "東京ディズニーランド"}


def xml(pages=PAGES, redirects=REDIRECTS):
    entries = [(title, "", text) for title, text in pages.items()]
    entries += [
        (a, f"<redirect title={quoteattr(b)} />", f"#転送 [[{b}]]") for a, b in redirects.items()
    ]
    body = "".join(
        f"<page><title>{escape(title)}</title><ns>0</ns><id>{number}</id>{redirect}"
        f'<revision><id>7</id><text xml:space="preserve">{escape(text)}</text></revision></page>\n'
        for number, (title, redirect, text) in enumerate(entries, 1)
    )
    return f"<mediawiki>\n{body}</mediawiki>\n".encode()


def cirrus(pages=PAGES, **more):
    records = []
    for number, (title, text) in enumerate(pages.items(), 1):
        redirect = [{"namespace": 0, "title": a} for a, b in REDIRECTS.items() if b == title]
        page = {"title": title, "namespace": 0, "source_text": text, "redirect": redirect, **more}
        action = {"index": {"_id": number if number % 2 else str(number)}}
        records.append(f"{json.dumps(action)}\n{json.dumps(page)}\n".encode())
    return records


def streams(data, size, level=9):
    return b"".join(bz2.compress(data[at : at + size], level) for at in range(0, len(data), size))


def contents(gazetteer):
    return [(e.name, e.kind, e.sites, e.prominence, e.spellings) for e in gazetteer]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    def built(*files, **options):
        folder = tmp_path_factory.mktemp("ダンプ 1")
        paths = [folder / f"shard-{number}" for number in range(len(files))]
        for path, content in zip(paths, files, strict=True):
            path.write_bytes(content)
        return build(paths, **options)

    return built


@pytest.fixture(scope="module")
def described(built):
    def described(title, text):
        gazetteer = built(xml({**PAGES, title: text}))
        return next((entity for entity in gazetteer if entity.name == title), None)

    return described


def test_anchors_are_counted_through_redirects_and_filtered(built):
    found = {e.name: {s.text: s.links for s in e.spellings} for e in built(xml())}
    assert found == {
        "蔵王連峰": {"蔵王連峰": 0, "蔵王": 4},
        "東京ディズニーランド": {"東京ディズニーランド": 196, "ディズニーランド": 2},
        "青葉高等学校": {"青葉高等学校": 0},
    }


def test_prominence_and_forms_come_from_the_links(built):
    gazetteer = built(xml())
    [(park, alias)], [(_, short)] = gazetteer.lookup("ディズニーランド"), gazetteer.lookup("蔵王")
    assert park.prominence == pytest.approx(math.log10(201))
    assert (alias.form, short.form) == (Form.ALIAS, Form.SHORT)


@pytest.mark.parametrize("n_jobs", [1, 3])
@pytest.mark.parametrize(
    "files",
    [
        [gzip.compress(xml())],
        [bz2.compress(xml())],
        [streams(xml(), 1000)],
        [xml(), xml()],
        [b"".join(cirrus())],
        [gzip.compress(b"".join(cirrus()))],
        list(map(bz2.compress, cirrus())),
    ],
    ids=["gzip", "bzip2", "multistream", "twice", "cirrus", "cirrus-gzip", "shards"],
)
def test_every_layout_gives_the_same_gazetteer(built, files, n_jobs):
    assert contents(built(*files, n_jobs=n_jobs)) == contents(built(xml()))


def test_a_dump_of_many_chunks_loses_no_link(built):
    noise = random.Random(0)
    pages = {f"頁{n}": f"[[蔵王連峰|蔵王]]{noise.randbytes(2000).hex()}" for n in range(700)}
    data = xml(PAGES | pages)
    for content in data, streams(data, 200_001, 1), b"".join(cirrus(PAGES | pages)):
        assert built(content, n_jobs=3).lookup("蔵王")[0][1].links == 704


@pytest.mark.parametrize(
    ("title", "text", "kind", "sites"),
    [
        (
            "甲山",
            "'''甲山'''は、[[山形県]]と[[宮城県]]にまたがる[[山]]。",
            "mountain",
            [6000, 4000],
        ),
        (
            "甲駅",
            "'''甲駅'''は、青森県東津軽郡今別町にある、北海道旅客鉄道の駅。",
            "station",
            [2303],
        ),
        ("甲園", "'''甲園'''は、東京都府中市にある公園。京都府の乙園と並ぶ。", "place", [13206]),
        ("甲園", "'''甲園'''は、広島県府中市にある公園。", "place", [34208]),
        ("甲寺", "'''甲寺'''は、[[京都市]][[東山区]]にある寺院である。", "temple", [26100]),
        ("甲城", "'''甲城'''は、武蔵国（現在の東京都北区）にあった日本の城。", "place", [13117]),
        ("北海道物産館", "'''北海道物産館'''は、千葉県鎌ヶ谷市にある店。", "place", [12224]),
        ("甲館", "{{箱\n|所在地 = [[長野県]][[松本市]]\n}}'''甲館'''は、宿。", "place", [20202]),
        ("甲湖", "'''甲湖'''は、日本の湖。[[Category:滋賀県の湖]]", "lake", [25000]),
        ("甲碑", "'''甲碑'''は、碑。{{Coord|43.06|141.35|display=title}}", "place", [1000]),
        (
            "府中市 (広島県)",
            "'''府中市'''は、広島県の南東部に位置する市。",
            "municipality",
            [34208],
        ),
        ("浦和市", "'''浦和市'''は、埼玉県に存在した市。", "former_municipality", [11000]),
        ("甲湾", "'''甲湾'''は、高知県にある湾。{{Coord|33.2|133.6}}", "sea", [39000]),
        (
            "甲線",
            "'''甲線'''は、東京都から群馬県を結ぶ鉄道路線。[[Category:埼玉県の交通]]",
            "railway",
            [13000, 10000, 11000],
        ),
    ],
)
def test_places_are_told_by_their_own_signs(described, title, text, kind, sites):
    entity = described(title, text)
    assert (entity.kind, list(entity.sites)) == (kind, sites)


def test_prefectures_share_a_place_equally(described):
    peak = described("甲山", "'''甲山'''は、静岡県（富士宮市、裾野市）と山梨県に跨る活火山。")
    assert list(peak.sites.items()) == [(22207, 0.25), (22220, 0.25), (19000, 0.5)]


def test_coordinates_are_kept(described, built):
    hall = described("甲館", "'''甲館'''は、東京都にある施設。{{ウィキ座標|35|42|0|N|139|48|0|E}}")
    assert (hall.lat, hall.lon) == pytest.approx((35.7, 139.8))
    assert hall.precision == Precision.POINT
    points = [{"coord": {"lat": 38.14, "lon": 140.44}, "globe": "earth", "primary": True}]
    assert built(*cirrus(coordinates=points)).lookup("蔵王")[0][0].lat == pytest.approx(38.14)


@pytest.mark.parametrize(
    "text",
    [
        "'''甲'''は、[[フランス]]の[[都市]]。\n== 姉妹都市 ==\n[[東京都]]",
        "'''甲'''は、フランスの都市。[[Category:東京都の姉妹都市]]",
        "'''甲'''は、大韓民国京畿道安城市にある大学。",
        "'''甲'''は、長崎県対馬の北50kmに位置する韓国の都市。{{Coord|35.18|129.08}}",
        "{{市|緯度度=35|緯度分=0|南北=S\n|経度度=138|経度分=15}}'''甲'''は、豪州の都市。",
        "'''甲'''は、[[東京都]]出身の漫画家。",
        "'''甲'''は、東京都で行われた大会の優勝者。[[Category:1961年生]]",
        "'''甲'''は、[[北海道]]を舞台とした映画。",
        "'''甲'''は、東京都や大阪府にある地名。{{Aimai}}",
    ],
)
def test_what_is_abroad_or_no_place_is_in_no_prefecture(described, text):
    entity = described("甲", text)
    assert entity is None or (entity.kind, entity.sites) == ("abroad", {})


@pytest.mark.parametrize(
    "more", [{"template": ["Template:Dmbox"]}, {"page_type": "redirect"}, {"namespace": 4}]
)
def test_cirrus_records_that_are_not_articles_are_skipped(built, more):
    with pytest.raises(ValueError, match=r"no place in Japan was found in .*shard-0"):
        built(b"".join(cirrus(**more)))


@pytest.mark.parametrize(
    "row",
    [
        lambda n, code: {"pageid": n, "ENEs": {"AUTO.TOHOKU.201906": [{"ENE_id": code}]}},
        lambda n, code: {"pageid": 2, "ja_pageid": n, "ENEs": [{"ENE_id": code}]},
        lambda n, code: {
            "page_id": str(n),
            "ENEs": {
                "AUTO.TOHOKU.202301": [{"ENE": "0"}],
                "HAND.ZZZ.201910": [{"ENE": "1.5.1"}],
                "HAND.AIP.202204": [{"ENE": code}],
            },
        },
    ],
)
def test_shinra_labels_select_the_pages_that_they_cover(built, tmp_path, row):
    pages = PAGES | {"甲組": "'''甲組'''は、日本の一座。\n== 沿革 ==\n愛知県で結成し、東京都へ。"}
    labels = tmp_path / "labels.jsonl"
    rows = row(1, "1.5.3.1"), row(3, "1.7.13"), row(5, "1.4.2")
    labels.write_text("".join(json.dumps(row) + "\n" for row in rows))
    found = {entity.name: list(entity.sites) for entity in built(xml(pages), shinra=labels)}
    assert found == {"蔵王連峰": [4000, 6000], "東京ディズニーランド": [12227], "甲組": [23000]}


@pytest.mark.parametrize(
    ("label", "is_event"),
    [
        ({"ENE_id": "1.9.1.1"}, True),
        ({"ENE_id": "1.8.1"}, False),
        ({"ENE": "1.8.4.3"}, True),
        ({"ENE": "1.9.4.1"}, False),
    ],
)
def test_each_version_of_the_labels_numbers_its_events(built, tmp_path, label, is_event):
    (tmp_path / "labels").write_text(json.dumps({"pageid": 1, "ENEs": {"HAND.AIP.1": [label]}}))
    assert bool(built(xml(), shinra=tmp_path / "labels").lookup("蔵王連峰")) == is_event


def test_bad_labels_are_named(built, tmp_path):
    (tmp_path / "labels").write_text('{"pageid": 1, "ENEs": []}\n{"title": "甲"}\n')
    with pytest.raises(ValueError, match="labels line 2 is not JSON with a page id"):
        built(xml(), shinra=tmp_path / "labels")


@given(
    st.sampled_from([gzip.compress, bz2.compress, lambda data: streams(data, 900), bytes]),
    st.sampled_from([xml(), cirrus()[3]]),
    st.floats(0.1, 0.95),
    st.sampled_from([1, 4]),
)
def test_a_cut_off_shard_is_named(built, compress, data, share, n_jobs):
    whole = compress(data)
    with pytest.raises(ValueError, match="shard-1 is cut off"):
        built(xml(), whole[: int(share * len(whole))], n_jobs=n_jobs)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (bz2.compress(xml().removesuffix(b"</mediawiki>\n")), "is cut off"),
        (bz2.compress(b"".join(cirrus()) + b'{"index":{"_id":9}}\n'), "is cut off"),
        (gzip.compress(xml())[:-8] + bytes(8), "is damaged"),
        (xml().replace("蔵".encode(), b"\xff"), "is damaged"),
        (b"", "is neither"),
        (b"<html>404 Not Found</html>", "is neither"),
    ],
    ids=["xml", "cirrus", "checksum", "encoding", "empty", "html"],
)
def test_a_bad_file_is_named(built, content, message):
    with pytest.raises(ValueError, match=f"shard-0 {message}"):
        built(content)


def test_a_page_over_the_limit_is_refused(built):
    with pytest.raises(ValueError, match="over the limit of 64 MB"):
        built(gzip.compress(b"<mediawiki><page>") + gzip.compress(b"a" * 2**20) * 200)


def test_missing_files_are_named(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        build(tmp_path / "absent")
    with pytest.raises(OSError, match=tmp_path.name):
        build(tmp_path)
    with pytest.raises(ValueError, match="no dump"):
        build([])


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_stops_within_a_second(built, tmp_path):
    built(xml())
    pages = bz2.compress(xml().removeprefix(b"<mediawiki>").removesuffix(b"</mediawiki>\n") * 50)
    (tmp_path / "dump").write_bytes(bz2.compress(b"<mediawiki>") + pages * 5000)
    timer = threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT))
    # A shell starts its background jobs with SIGINT ignored.
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer.start()
    start = time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            build(tmp_path / "dump")
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, inherited)
    assert time.monotonic() - start < 1.3


def test_the_gazetteer_works_alone_merged_and_from_a_file(built, tmp_path):
    gazetteer = built(xml())
    gazetteer.save(tmp_path / "wikipedia.gazetteer")
    for knowledge in gazetteer, tmp_path / "wikipedia.gazetteer":
        [[mention]] = Linker(knowledge).mentions(["蔵王連峰に来た"])
        assert mention.regions.keys() == {"宮城県", "山形県"}


@pytest.fixture(scope="module")
def excerpt(shared):
    return build(shared / "wikipedia" / "jawiki-2022-excerpt.xml.gz")


def test_the_real_excerpt(excerpt):
    prefectures = [entity for entity in excerpt if entity.kind == "prefecture"]
    assert len(prefectures) == 30
    for entity in prefectures:
        assert entity.sites == Gazetteer.builtin().lookup(entity.name)[0][0].sites
    others = {e.name: list(e.sites) for e in excerpt if e.sites and e.kind != "prefecture"}
    assert others == {"台東区": [13106], "両国国技館": [13107]}
    assert excerpt.lookup("パリ")[0][0].kind == "abroad"


def test_merging_the_real_excerpt_changes_no_answer(excerpt):
    lines = (Path(__file__).parents[2] / "benches/posts/valid.jsonl").read_bytes().splitlines()
    texts = [json.loads(line)["text"] for line in lines]
    before, after = (
        gl.locate(texts),
        gl.locate(texts, gazetteer=Gazetteer.builtin().merged(excerpt)),
    )
    assert before.columns()["region"] == after.columns()["region"]


def test_the_real_samples_of_each_format_are_read(shared, excerpt):
    folder = shared / "wikipedia"
    dumps = [*folder.glob("jawiki-*"), folder / "cirrus-2018-abridged.json"]
    labels = list(folder.glob("shinra*.jsonl"))
    assert len(dumps) == len(labels) == 3
    for shinra in labels:
        assert build(dumps, shinra=shinra).points().names == excerpt.points().names
