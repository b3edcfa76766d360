"""A row's own coordinates, and picking rows by where they were written."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geoloc_rs as gl
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.entity import Entity

SENDAI, NAHA, PARIS = (38.26, 140.88), (26.21, 127.68), (48.86, 2.35)
FLAGS = "--lat-column", "lat", "--lon-column", "lon"


def post(text, point=None):
    geo = point and {"coordinates": point}
    return json.dumps({"id_str": "1", "text": text, "user": {"id_str": "7"}, "geo": geo})


@pytest.fixture
def table(write):
    rows = "ゆれた,38.26,140.88", "札幌が心配,26.21,127.68", "札幌なう,,", "札幌なう,0,0"
    return write("in.csv", "text,lat,lon", *rows, "札幌に帰りたい,48.86,2.35")


def test_a_tables_points_settle_its_answers_on_request(run, table):
    rows = run("predict", table, "--details", *FLAGS).rows
    assert [row["region"] for row in rows] == ["宮城県", "沖縄県", "北海道", "北海道", ""]
    assert [row["geotagged"] for row in rows] == ["true", "true", "false", "false", "true"]
    first = [rows[0][name] for name in ("probability", "municipality", "lat_2", "precision")]
    assert first == ["1.0", "仙台市", "38.26", "point"]
    assert rows[-1]["status"] == "abroad"
    assert run("predict", table, *FLAGS).rows[0]["geotagged"] == "true"


def test_otherwise_they_are_only_pointed_out(run, table):
    result = run("predict", table)
    assert [row["region"] for row in result.rows[:2]] == ["", "北海道"]
    assert "--lat-column lat --lon-column lon" in result.err


def test_evaluate_never_reads_the_point(run, write):
    posts = write("x.jsonl", post("札幌なう", NAHA))
    assert run("evaluate", posts, "--json").json["accuracy"] == 0


def test_posts_geotags_count_by_default_and_guide_their_names(run, write):
    posts = write("x.jsonl", post("ゆれた", SENDAI), post("伊達市へ", (42.4, 140.9)), post("雨"))
    assert [row["text"] for row in run("predict", posts, "--within", "宮城県").rows] == ["ゆれた"]
    posts = write("x.jsonl", post("伊達市へ", (37.8, 140.5)), post("伊達市へ", (42.5, 140.9)))
    assert [row["prefecture"] for row in run("mentions", posts).rows] == ["福島県", "北海道"]


def test_mentions_tell_which_rows_had_a_geotag(run, write):
    posts = write("x.jsonl", post("雨", NAHA), post("札幌と小樽"), post("金沢駅", SENDAI))
    assert [row["geotagged"] for row in run("mentions", posts).rows] == ["false", "false", "true"]


def test_a_geotag_settles_where_the_writer_is_and_leaves_no_runner_up():
    texts, points = ["仙台駅なう", "仙台が心配", "仙台駅なう"], np.array([NAHA, SENDAI, PARIS])
    found = Predictor.builtin().locate(texts, geotags=points)
    assert found.mention_columns()["on_site"] == [0, 1, 0]
    assert found.columns()["runner_up"] == [where.runner_up for where in found] == [None] * 3


def test_a_feed_keeps_its_columns_when_posts_with_geotags_come_later(start):
    process = start("predict", "-", stdin=-1)
    process.stdin.write('{"text": "札幌なう"}\n'.encode())
    process.stdin.flush()
    lines = [process.stdout.readline(), process.stdout.readline()]
    lines.append(process.communicate(post("ゆれた", SENDAI).encode())[0])
    rows = list(csv.DictReader(map(bytes.decode, lines)))
    assert [row["region"] for row in rows] == ["北海道", "宮城県"]
    assert list(rows[0]) == list(rows[1])


def test_a_feed_uses_geotags_and_outlives_a_bad_one(start):
    lines = post("札幌なう", (140.88, 38.26)), post("ゆれた", SENDAI)
    process = start("predict", "-", stdin=-1)
    out, err = process.communicate("\n".join(lines).encode())
    assert [row["region"] for row in csv.DictReader(out.decode().splitlines())] == [
        "北海道",
        "宮城県",
    ]
    assert "look swapped" in err.decode()


def test_the_same_words_from_elsewhere_are_no_repost(run, write):
    lines = [post("停電した", point) for point in (SENDAI, NAHA, SENDAI)] + [
        post("RT @a: 停電した")
    ]
    rows = run("predict", write("x.jsonl", *lines), "--drop-reposts").rows
    assert [(row["region"], row["copies"]) for row in rows] == [("宮城県", "2"), ("沖縄県", "0")]


def test_on_site_keeps_what_was_written_there(run, write):
    lines = post("ゆれた", SENDAI), post("仙台駅にいます"), post("仙台の友達が心配"), post("ねむい")
    posts = write("x.jsonl", *lines, post("仙台駅なう", NAHA), post("那覇にいます。仙台が心配"))
    within = run("predict", posts, "--within", "宮城県", "--on-site")
    assert [row["text"] for row in within.rows] == ["ゆれた", "仙台駅にいます"]
    assert "left out 4 of 6 rows, not written in 宮城県" in within.err
    anywhere = run("predict", posts, "--on-site").rows
    assert [row["region"] for row in anywhere] == ["宮城県", "宮城県", "沖縄県", "沖縄県"]
    assert "left out 2 of 6" in run("explore", posts, "--on-site", "-o", "page.html").err


@pytest.mark.parametrize(
    ("cells", "flags", "message"),
    [
        ("35,139", FLAGS[:2], "go together"),
        ("139,35", FLAGS, "line 3: latitude and longitude look swapped"),
        ("north,139", FLAGS, "line 3: in column 'lat'"),
        ("35,139", [*FLAGS, "--by", "text"], "leave out --by"),
    ],
)
def test_refusals(run, write, cells, flags, message):
    path = write("in.csv", "text,lat,lon", "雨,35,139", f"雪,{cells}")
    assert message in run("predict", path, "-o", "out.csv", *flags).error


@given(st.lists(st.sampled_from([SENDAI, NAHA, PARIS, (np.nan, np.nan)]), min_size=1, max_size=5))
def test_a_geotag_changes_its_own_row_alone(points):
    texts = ["金沢駅に着いた"] * len(points)
    found = Predictor.builtin().locate(texts, geotags=np.array(points))
    regions = {SENDAI: "宮城県", NAHA: "沖縄県", PARIS: None}
    assert found.columns()["region"] == [regions.get(point, "石川県") for point in points]
    for point, where in zip(points, found, strict=True):
        assert where.geotagged == (point in regions)
        assert (where.lat, where.lon) == point if where.geotagged else where == gl.locate(texts[0])


def test_geotags_and_profiles_stay_with_their_rows_in_a_large_batch(monkeypatch):
    monkeypatch.setattr("geoloc_rs.model.predictor._SIZE_FOR_A_THREAD", (20, 60))
    found = Predictor.builtin().locate(["雨"] * 4, geotags=np.array([SENDAI, NAHA] * 2))
    assert found.columns()["region"] == ["宮城県", "沖縄県"] * 2
    found = gl.locate(["雨"] * 4, by=[1, 2, 3, 1], profiles=[None, "那覇", None, "仙台"])
    assert found.columns()["region"] == ["宮城県", "沖縄県", None, "宮城県"]


@pytest.mark.parametrize("command", ["predict", "mentions"])
def test_geojson_has_no_pin_for_a_whole_region(run, write, command):
    places = write("in.csv", "text", "金沢駅に着いた", "石川県で大雪")
    assert run(command, places, "-o", "out.geojson").status == 0
    station, region = json.loads(Path("out.geojson").read_text("utf-8"))["features"]
    assert (station["geometry"]["type"], region["geometry"]) == ("Point", None)
    assert station["properties"]["radius_km"] < 2 < region["properties"]["radius_km"]


def test_geojson_credits_an_imported_list(run, write):
    inn = Entity("ぽんぽこ荘", "hotel", {20202: 1})
    gl.Gazetteer.from_entities([inn], credits=['© "宿" の会']).save("inns")
    regions = write("regions.csv", "name,lat,lon", "北,43,141", "南,36,138")
    flags = "--gazetteer", "inns", "--regions", regions, "-o", "a.geojson", "--map", "b.geojson"
    assert run("predict", write("in.csv", "text", "ぽんぽこ荘"), *flags).status == 0
    for name in "a.geojson", "b.geojson":
        collection = json.loads(Path(name).read_text("utf-8"))
        assert collection["attribution"] == '© "宿" の会'
    assert all(each["properties"]["radius_km"] > 10 for each in collection["features"])
