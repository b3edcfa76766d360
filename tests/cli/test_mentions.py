import json
from pathlib import Path

import polars as pl
import pytest

import geoloc_rs as gl
from geoloc_rs import tables
from geoloc_rs.io import tables as reader
from geoloc_rs.io.tables import read_table


@pytest.fixture
def trips(write, monkeypatch):
    monkeypatch.setattr(reader, "_BATCH", 2)
    lines = "001,ねむい", "002,", "003,札幌駅から小樽駅へ", "004,パリから金沢駅に着いた"
    return write("trips.csv", "id,text", *lines)


def test_the_rows_are_those_of_python(run, trips):
    result = run("mentions", trips, "-o", "out.parquet")
    frame = read_table(trips)
    assert pl.read_parquet("out.parquet").equals(gl.locate(frame["text"]).mentions_frame(frame))
    assert result.err.endswith("the input's id became id_input\n4 mentions in 4 rows\n")


def test_long_texts_are_written_in_runs_with_the_same_rows(run, trips, monkeypatch):
    whole = run("mentions", trips).rows
    monkeypatch.setattr(tables, "_COPIED_AT_ONCE", 1)
    assert run("mentions", trips).rows == whole


def test_a_text_whose_copies_would_fill_the_disk_is_refused(run, write):
    result = run("mentions", write("in.csv", "text", "札幌駅に着いた。" * 20_000), "-o", "out.csv")
    assert result.status == 1
    assert "row 1 names so many places" in result.err
    assert not Path("out.csv").exists()


def test_within_keeps_every_mention_of_a_kept_text(run, trips):
    result = run("mentions", trips, "--within", "石川県")
    found = [(row["id_input"], row["row"], row["surface"], row["role"]) for row in result.rows]
    assert found == [("004", "3", "パリ", "from"), ("004", "3", "金沢駅", "here")]
    assert "left out 3 of 4 rows, not about 石川県" in result.err


def test_points_keep_their_codes_as_text(run, trips):
    assert run("mentions", trips, "-o", "out.geojson").status == 0
    first, *others = json.loads(Path("out.geojson").read_bytes())["features"]
    assert len(others) == 3
    assert first["properties"]["municipality_code"] == "01100"
    assert first["geometry"]["coordinates"] == pytest.approx([141.35, 43.07], abs=0.01)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_no_mention_gives_a_header(run, write, suffix):
    assert run("mentions", write("in.csv", "text", "ねむい"), "-o", f"out.{suffix}").status == 0
    assert read_table(f"out.{suffix}").columns[:3] == ["text", "row", "start"]


def test_the_spots_are_mapped_and_a_wrong_suffix_is_refused_before_the_work(run, trips):
    assert len(run("mentions", trips, "--map", "a.pdf", "--map", "a.svg").rows) == 4
    assert Path("a.pdf").read_bytes().startswith(b"%PDF")
    assert "金沢駅" in Path("a.svg").read_text("utf-8")
    assert ".png, .svg, .pdf" in run("mentions", trips, "--map", "a.jpg").error
