import json
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geoloc_rs as gl
from geoloc_rs import tables
from geoloc_rs.io import tables as reader
from geoloc_rs.io.tables import read_table
from geoloc_rs.places.within import Within


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(reader, "_BATCH", 2)


def mapped(path):
    collection = json.loads(Path(path).read_bytes())
    found = (feature["properties"] for feature in collection["features"])
    return {p["name"]: p["count"] for p in found if p["count"]}, collection["unlocated"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl", "parquet"])
def test_every_row_and_column_is_kept(run, write, small_batches, suffix):
    lines = "id,本文,region", "001,ねむい,a", "002,,b", "003,札幌なう,c"
    write("in.csv", *lines, encoding="cp932")
    status, out, err = run("predict", "in.csv", "-o", f"out.{suffix}", "--details")
    frame = read_table(f"out.{suffix}")
    assert (status, out) == (0, "")
    assert frame.columns[:5] == ["id", "本文", "region", "region_2", "probability"]
    assert frame.select("id", "region").rows() == [("001", "a"), ("002", "b"), ("003", "c")]
    assert [region or None for region in frame["region_2"]] == [None, None, "北海道"]
    assert (frame["municipality_code"][2], frame["mentions"][2]) == ("01100", "札幌")
    assert "the new one is region_2" in err
    assert err.endswith("1 of 3 rows answered\n")


@given(st.lists(st.sampled_from(["札幌なう", "伊達市", "ねむい", "", None])), st.booleans())
def test_a_frame_gets_the_answers_of_locate(texts, details):
    frame = pl.DataFrame({"^t$": texts}, {"^t$": str})
    added = tables.predict_frame(gl.Locator.builtin(), frame, ["^t$"], details=details)
    found = gl.locate(texts)
    assert added["region"].to_list() == [location.region for location in found]
    assert added["probability"].to_list() == [location.probability for location in found]
    assert added.dtypes[:3] == [pl.String, pl.String, pl.Float64]


def test_a_header_alone_gives_a_header(run, write):
    assert run("predict", write("in.csv", "id,text")).out == "id,text,region,probability\n"


def test_text_columns_are_joined(run, write):
    write("in.csv", "a,b", "福島県の,伊達市", ",那覇市")
    rows = run("predict", "in.csv", "--text-column", "a", "--text-column", "b").rows
    assert [row["region"] for row in rows] == ["福島県", "沖縄県"]


def test_a_pandas_frame_keeps_its_index_and_types():
    frame = pd.DataFrame({"a": ["福島県の", None], "b": ["伊達市", None], "region": [1, 2]}, [7, 7])
    added = tables.predict_frame(gl.Locator.builtin(), frame, ["a", "b"], details=True)
    pd.testing.assert_frame_equal(added[frame.columns], frame)
    assert added["region_2"].fillna("").tolist() == ["福島県", ""]
    assert added["status"].tolist() == ["located", "unknown"]
    with pytest.raises(ValueError, match="not among"):
        tables.predict_frame(gl.Locator.builtin(), frame)


@pytest.mark.parametrize("run_size", [1, 200, 2**22])
def test_an_author_gets_one_answer(run, write, small_batches, monkeypatch, run_size):
    monkeypatch.setattr(tables, "_RUN_SIZE", run_size)
    lines = "ねむい,a", "那覇在住です,b", "ねむい,", "札幌在住です, a", "那覇在住です,"
    result = run("predict", write("in.csv", "text,user", *lines), "--by", "user", "--details")
    assert [row["region"] for row in result.rows] == ["北海道", "沖縄県", "", "北海道", "沖縄県"]
    assert not any(row["lat"] or row["municipality"] for row in result.rows)
    assert result.err.endswith("4 of 5 rows answered\n")


def test_a_map_counts_each_author_once_and_hides_small_counts(run, write):
    texts, authors = ["札幌在住です"] * 30 + ["那覇在住です"] * 2, [*range(10)] * 3 + [10, 11]
    write("in.csv", "text,user", *map("{},{}".format, texts, authors))
    run("predict", "in.csv", "--by", "user", "--map", "map.geojson")
    expected = gl.locate(texts, by=authors).expected_counts()[0]
    assert 5 < expected <= 10
    assert mapped("map.geojson")[0] == {"北海道": pytest.approx(expected, abs=0.5)}


def test_a_trained_models_map_has_expected_counts(run, write, model, small_batches):
    texts = ["なまらあかん"] * 9 + ["なまら"] * 3 + ["★"]
    run("predict", write("in.txt", *texts), "-m", model, "--map", "m.geojson", "--map", "m.html")
    found = gl.load(model).locate(texts)
    counts, unlocated = mapped("m.geojson")
    assert counts["北海道"] == pytest.approx(found.expected_counts()[0], abs=0.1)
    assert unlocated == (~found.has_evidence).sum() == 1
    assert "expected" in Path("m.html").read_text("utf-8").lower()


def test_within_keeps_a_list_of_prefectures_for_each(run, write, small_batches):
    write("in.txt", "札幌なう", "新潟県、富山県、石川県、福井県で大雪", "ねむい", "金沢駅に着いた")
    for place, kept in [("新潟", 1), ("福井県", 1), ("石川県", 2), ("金沢市", 1), ("北陸", 2)]:
        result = run("predict", "in.txt", "--within", place)
        assert len(result.rows) == kept
        assert f"left out {4 - kept} of 4 rows" in result.err
    assert len(run("predict", "in.txt", "--within", "17201", "--within", "札幌市").rows) == 2


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("東京から富士山に登った", ["静岡県", "山梨県"], "長野県"),
        ("三方五湖を一周した", ["福井県美浜町", "若狭町"], "敦賀市"),
        ("西日本と北陸で大雨", ["富山県", "福井県"], "高知県"),
    ],
)
def test_a_place_on_a_border_concerns_both_sides(text, inside, outside):
    found = gl.locate([text])
    assert all(Within(side).rows(found).all() for side in inside)
    assert not Within(outside).rows(found).any()


def test_a_map_within_one_prefecture_shows_its_municipalities(run, write):
    write("in.txt", "金沢市でクマ", "金沢駅に着いた", "加賀市でクマ", "札幌なう", "ねむい")
    assert run("predict", "in.txt", "--within", "石川県", "--map", "m.geojson").status == 0
    assert mapped("m.geojson") == ({"金沢市": 2, "加賀市": 1}, 1)


def test_points_are_the_answers_and_not_the_inputs_own(run, write):
    write("in.csv", "text,lat,lon", "札幌駅に着いた,1,2", "ねむい,1,2")
    assert run("predict", "in.csv", "-o", "out.geojson").status == 0
    located, unknown = json.loads(Path("out.geojson").read_bytes())["features"]
    assert located["geometry"]["coordinates"] == pytest.approx([141.35, 43.07], abs=0.01)
    assert located["properties"]["municipality_code"] == "01100"
    assert unknown["geometry"] is None


def test_repeated_texts_count_once_on_request(run, write, small_batches):
    write("in.txt", *["札幌なう", "ねむい", "那覇なう"] * 3, "札幌に着いた")
    run("predict", "in.txt", "--map", "all.geojson")
    assert len(run("predict", "in.txt", "--map", "once.geojson", "--unique-texts").rows) == 10
    assert mapped("all.geojson") == ({"北海道": 4, "沖縄県": 3}, 3)
    assert mapped("once.geojson") == ({"北海道": 2, "沖縄県": 1}, 1)


def test_several_maps_are_drawn(run, write):
    write("in.txt", "札幌なう")
    assert run("predict", "in.txt", "--map", "a.png", "--map", "a.html", "--per-head").status == 0
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert "per 100,000" in Path("a.html").read_text("utf-8")


def test_the_builtin_locator_takes_other_regions(run, write):
    write("regions.csv", "prefecture,region", "北海道,北", "青森県,北", "沖縄県,南")
    rows = run("predict", write("in.txt", "弘前なう", "那覇なう"), "--regions", "regions.csv").rows
    assert [row["region"] for row in rows] == ["北", "南"]
    write("poles.csv", "name,lat,lon", "A,-80,2.4", "B,-81,12.5")
    for way in [], ["--shards", "-o", "out"]:
        assert "train a model" in run("predict", "in.txt", "--regions", "poles.csv", *way).error


def test_a_model_answers_and_takes_a_threshold(run, posts, model):
    assert all(row["region"] == row["label"] for row in run("predict", posts, "-m", model).rows)
    rows = run("predict", posts, "-m", model, "--threshold", 1).rows
    assert not any(row["region"] for row in rows if row["probability"] != "1.0")


def test_a_file_as_its_publisher_saved_it(run, shared):
    path = shared / "files" / "watchers-cp932-title-rows.csv"
    assert "追加説明及び具体的状況の説明" in run("predict", path).error
    result = run("predict", path, "--text-column", "追加説明及び具体的状況の説明")
    assert len(result.rows) == len(read_table(path))


def test_without_a_model_scikit_learn_is_not_imported(start, write):
    out, err = start("predict", write("in.txt", "札幌"), python=["-X", "importtime"]).communicate()
    assert "札幌,北海道," in out.decode()
    assert b"polars" in err
    assert b"sklearn" not in err
