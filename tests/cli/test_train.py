import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import geoloc_rs as gl
from geoloc_rs.io.tables import open_tables, read_table
from geoloc_rs.labelled import read_labelled


def test_it_says_what_it_read_and_chose_and_equals_python(run, posts):
    status, out, err = run("train", posts, "-o", "m", "--seed", 3, "--threshold", 0.2, "--jobs", 1)
    assert status == 0
    assert "75 rows" in err
    assert "columns: text from text, labels from label, groups from author" in err
    assert out.startswith("learned from 75 texts in 3 of 47 regions")
    assert "cost, C = " in out
    frame = read_table(posts)
    locator = gl.Locator(threshold=0.2, random_state=3, n_jobs=1)
    locator.fit(frame["text"], frame["label"], groups=frame["author"]).save("python")
    assert Path("m").read_bytes() == Path("python").read_bytes()


def test_authors_with_validation_rows_and_other_regions(run, posts, write):
    write("regions.csv", "prefecture,region", "北海道,北", "大阪府,西", "沖縄県,南")
    options = "--by", "author", "--valid", posts, "--regions", "regions.csv"
    assert "15 authors in 3 of 3 regions" in run("train", posts, "-o", "m", *options).out
    assert run("locate", "でーじ、はいさい", "-m", "m", "--json").json["region"] == "南"


def test_an_update_learns_new_words_in_place(run, model, write):
    shutil.copy(model, "m")
    write("more.csv", "text,label", *(f"じゃけえのう{n},広島" for n in range(20)))
    assert "95 texts in 4 of 47" in run("train", "more.csv", "--update", "m", "-o", "m").out
    assert run("words", "m", "--json").json["広島県"]
    assert not run("words", model, "--json").json["広島県"]


def test_an_update_does_not_wait_for_scikit_learn(model, write):
    write("more.csv", "text,label", "雪かき,北海道")
    code = "from geoloc_rs.cli import main; sys.exit(main() or 'sklearn' in sys.modules)"
    arguments = "train", "more.csv", "--update", model, "-o", "m"
    subprocess.run([sys.executable, "-c", f"import sys; {code}", *arguments], check=True)


def test_words_lists_the_regions_that_have_any(run, model):
    lines = run("words", model, "--count", 2).out.splitlines()
    assert [line.split(": ")[0] for line in lines] == ["北海道", "大阪府", "沖縄県"]
    assert all(line.count(", ") == 1 for line in lines)


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("a.csv", "also an input"),
        ("b.csv", "not a model file"),
        (".", "is a folder"),
        ("nowhere/m", "no folder nowhere"),
    ],
)
def test_the_output_is_checked_before_anything_is_read(run, posts, output, cause):
    for name in "a.csv", "b.csv":
        shutil.copy(posts, name)
    result = run("train", "a.csv", "-o", output)
    assert cause in result.error
    assert result.err.count("\n") == 1
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes() == posts.read_bytes()


@pytest.mark.parametrize("name", ["user_id", "Screen Name", "ユーザーID", "投稿者", "user.id"])
def test_usual_author_columns_are_groups(run, write, name):
    write("in.csv", f"text,label,{name}", "札幌,北海道,a")
    assert f"groups from {name}\n" in run("evaluate", "in.csv").err


def test_a_nested_author_is_known_by_its_id(write):
    posts = [{"text": "雪", "label": "北海道", "account": {"id": 7, "posts": n}} for n in (1, 2)]
    with open_tables(write("in.jsonl", *map(json.dumps, posts))) as table:
        assert read_labelled(table).groups == ["7", "7"]


@pytest.mark.parametrize("way", ["new", "update", "shards"])
def test_no_word_of_a_single_author_is_stored(run, posts, model, write, way):
    _, *rows = posts.read_text("utf-8").splitlines()
    secrets = [f"ヌプリポ{n},北海道,loner,,," for n in "あいうえおかきくけこ"]
    write("in.csv", "text,label,user_id,lat,lon,location", *rows, *secrets)
    options = {"new": [], "update": ["--update", model], "shards": ["--shards"]}[way]
    assert run("train", "in.csv", "-o", "m", *options).status == 0
    assert run("locate", "なまら", "-m", "m", "--json").json["ranking"]
    assert not run("locate", "ヌプリポ", "-m", "m", "--json").json["ranking"]
