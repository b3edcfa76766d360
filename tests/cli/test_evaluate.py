from pathlib import Path

import pytest

import geoloc_rs as gl
from geoloc_rs.io.tables import read_table


def test_coverage_stands_beside_accuracy(run, write):
    write("in.csv", "text,都道府県", "札幌なう,01", "ねむい,Osaka", "那覇なう,", "那覇なう,火星")
    _, out, err = run("evaluate", "in.csv")
    assert [line.split()[-1] for line in out.splitlines() if "Accuracy" in line] == [
        "50.0%",
        "100.0%",
    ]
    assert "2 of 4 rows have a label; 1 empty; 1 naming no region ('火星')" in err
    assert "the first without one is in.csv, line 4" in err
    scores = run("evaluate", "in.csv", "--json").json
    assert (scores["n"], scores["coverage"], scores["unlabelled"]) == (2, 0.5, 2)


def test_authors_count_once_as_in_python(run, posts, model):
    frame = read_table(posts)
    expected = gl.load(model).evaluate(frame["text"], frame["label"], by=frame["author"])
    scores = run("evaluate", posts, "-m", model, "--by", "author", "--json").json
    assert scores == expected.to_dict() | {"unlabelled": 0}
    assert scores["n"] == 15


@pytest.mark.parametrize("source", [("--lat-column", "lat"), ("--profile-column", "location")])
def test_every_source_gives_the_same_labels(run, posts, model, source):
    command = "evaluate", posts, "-m", model, "--json"
    assert run(*command, *source).json == run(*command).json


def test_coordinates_as_people_type_them(run, write):
    rows = (
        "札幌なう,４３．０６, １４１．３５",
        '那覇なう,"26,21","127,68"',
        "a,NA,",
        "b,−33.9,151.2",
    )
    result = run("evaluate", write("in.csv", "本文,緯度,経度", *rows), "--json")
    assert (result.json["n"], result.json["accuracy"]) == (2, 1)
    assert "labels from 緯度 + 経度" in result.err
    assert "1 empty; 1 outside every region" in result.err


@pytest.mark.parametrize(
    ("point", "cause"),
    [
        ("北緯35度70分,139", "not a coordinate"),
        ("139.7,35.7", "swapped"),
        ("35,inf", "not on the globe"),
    ],
)
def test_bad_coordinates_are_named_by_line(run, write, point, cause):
    error = run("evaluate", write("in.csv", "text,lat,lon", "a,35,139", f"b,{point}")).error
    assert error.startswith("in.csv, line 3: ")
    assert cause in error


@pytest.mark.parametrize(
    "options",
    [
        ("--text-column", "label"),
        ("--by", "label"),
        ("--group-column", "label"),
        ("--profile-column", "location", "--text-column", "text", "--text-column", "LOCATION"),
    ],
)
def test_the_source_of_the_labels_is_never_an_input(run, posts, options):
    assert "is the labels' source" in run("evaluate", posts, *options).error


def test_labels_of_other_regions_are_not_dropped_in_bulk(run, write):
    write("in.csv", "text,label", "a,北海道", "b,東北", "c,近畿")
    assert "Most labels are not prefectures" in run("evaluate", "in.csv").error
    write("regions.csv", "prefecture,region", "北海道,北", "沖縄県,南")
    assert run("evaluate", "in.csv", "--regions", "regions.csv", "--json").json["unlabelled"] == 2


def test_a_report_is_written(run, write):
    write("in.csv", "text,label,group", "<b>札幌なう,沖縄,a", "那覇なう,沖縄,b")
    assert run("evaluate", "in.csv", "--report", "report.html").status == 0
    page = Path("report.html").read_text("utf-8")
    assert "The built-in locator on in.csv" in page
    assert "&lt;b&gt;<mark>札幌</mark>" in page
