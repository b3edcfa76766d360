import json
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import geoloc_rs as gl
from geoloc_rs import tables
from geoloc_rs.io import tables as reader
from geoloc_rs.io.tables import read_table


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


def test_an_author_gets_one_answer_and_counts_once(run, write, small_batches):
    write("in.csv", "text,user", "ねむい,a", "那覇なう,b", "ねむい,", "札幌なう, a", "那覇なう,")
    rows = run("predict", "in.csv", "--by", "user", "--map", "map.geojson").rows
    assert [row["region"] for row in rows] == ["北海道", "沖縄県", "", "北海道", "沖縄県"]
    assert mapped("map.geojson") == ({"北海道": 1, "沖縄県": 2}, 1)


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
    write("europe.csv", "name,lat,lon", "Paris,48.9,2.4", "Rome,41.9,12.5")
    assert "train a model" in run("predict", "in.txt", "--regions", "europe.csv").error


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
