"""One row for each author, and what their profiles say."""

import json

import pandas as pd
import pytest

import geoloc_rs as gl
from geoloc_rs.io.tables import open_tables
from geoloc_rs.tables import read_keys


def home(profile, *texts):
    texts = texts or ["おはよう"]
    return gl.locate(texts, by=["a"] * len(texts), profiles=[profile] * len(texts))[0]


@pytest.mark.parametrize(
    ("profile", "region"),
    [
        ("福岡在住", "福岡県"),
        ("横浜", "神奈川県"),
        ("福岡→東京", "東京都"),
        ("札幌→仙台→東京", "東京都"),
        ("大阪 ➡️ 鳥取", "鳥取県"),
        ("鳥取>大阪", "大阪府"),
        ("Sendai, Japan", "宮城県"),
        ("30代/仙台/猫が好き", "宮城県"),
        ("札幌生まれ、今は仙台に住んでいます", "宮城県"),
        ("大阪\n心は沖縄", "大阪府"),
    ],
)
def test_a_stated_home_outweighs_a_check_in(profile, region):
    where = home(profile, "京都なう")
    assert (where.region, where.municipality) == (region, None)
    assert where.probability > 0.8
    assert where.reasons[0].kind == "profile"


def test_a_fondness_says_little_and_no_place_nothing():
    fond = gl.locate(["おはよう"], by=["a"], profiles=["心は沖縄"])
    assert fond.probabilities[0, fond.regions.names.index("沖縄県")] < 0.3
    assert dict(home("心は沖縄", "京都なう").ranking)["沖縄県"] < 0.3
    assert home("心は沖縄").status == home("京都旅行が趣味").status == "unknown"
    assert home("心は沖縄", "札幌に住んでいます").region == "北海道"
    assert home("布団の中").status == "unknown"
    assert home("", "京都なう").probability == gl.locate(["京都なう"], by=["a"])[0].probability


def test_a_home_abroad():
    assert (home("パリ").status, home("パリ").country) == ("abroad", "FR")


def test_a_trained_model_reads_profiles_too(model):
    found = gl.load(model).locate(["おはよう"], by=["a"], profiles=["大阪在住"])
    assert found[0].region == "大阪府"


def test_profiles_need_authors():
    with pytest.raises(ValueError, match="need `by`"):
        gl.locate(["雨"], profiles=["福岡"])
    with pytest.raises(ValueError, match="give `by`"):
        gl.locate(["雨"]).authors_frame()


def test_a_frame_of_authors_follows_pandas():
    posts = pd.DataFrame({"text": ["雨", "札幌に住んでいます", "雪"], "user": [9, 3, 9]})
    authors = gl.locate(posts["text"], by=posts["user"]).authors_frame()
    assert authors[["author", "texts", "status"]].to_numpy().tolist() == [
        [9, 2, "unknown"],
        [3, 1, "located"],
    ]


def test_the_command_writes_one_row_for_each_author(run, write):
    rows = "aki,京都なう,,", "ren,雨,,", "aki,雨,福岡,", "yui,雨,,仙台在住の学生"
    path = write("in.csv", "user,text,place,bio", *rows)
    flags = "--by", "user", "--profile-column", "place", "--profile-column", "bio"
    authors = run("authors", path, *flags).rows
    assert [(row["author"], row["texts"], row["region"]) for row in authors] == [
        ("aki", "2", "福岡県"),
        ("ren", "1", ""),
        ("yui", "1", "宮城県"),
    ]
    assert authors[0]["runner_up"] == home("福岡", "京都なう", "雨").runner_up
    every_row = run("predict", path, *flags).rows
    assert [row["region"] for row in every_row] == ["福岡県", "", "福岡県", "宮城県"]
    assert "choose with --by" in run("authors", path).error
    assert "needs --by" in run("predict", path, *flags[2:]).error


@pytest.mark.parametrize("field", ["location", "description"])
def test_profiles_from_x_are_read_by_default_but_never_beside_labels(run, write, field):
    user = {"id_str": "7", "location": "福岡在住", field: "福岡在住"}
    labelled = write("a.jsonl", json.dumps({"id_str": "1", "text": "京都なう", "user": user}))
    score = run("evaluate", labelled, "--by", "author", "--profile-column", "location", "--json")
    assert score.json["accuracy"] == 0
    user = {"id_str": "7", field: "福岡在住"}
    posts = write("b.jsonl", json.dumps({"id_str": "1", "text": "京都なう", "user": user}))
    assert run("authors", posts).rows[0]["region"] == "福岡県"
    assert run("predict", posts, "--by", "author").rows[0]["region"] == "福岡県"


@pytest.mark.parametrize("command", [["authors"], ["predict", "--details"]])
def test_nothing_finer_than_a_region_is_written_of_an_author(run, write, command):
    texts = (
        "金沢市田上本町77番地に住んでいます",
        "家は北緯36.561234 東経136.656789",
        "〒920-1155です",
    )
    path = write("in.csv", "user,text", *(f"a,{text}" for text in texts), "a,雨")
    last = run(*command, path, "--by", "user").rows[-1]
    assert last["region"] == "石川県"
    written = " ".join(last.values())
    assert not any(detail in written for detail in ("金沢", "田上", "17201", "36.5", "1155"))


def test_an_author_is_the_same_however_their_kana_is_composed(tmp_path):
    (path := tmp_path / "posts.csv").write_text("user,text\nぽん,雨\nほ\u309aん,雪\n", "utf-8")
    with open_tables(path) as table:
        assert read_keys(table, "user").to_list() == ["ぽん", "ぽん"]
