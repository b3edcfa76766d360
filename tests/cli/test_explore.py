import base64
import gzip
import json
import re
from pathlib import Path

import pytest


def page_data(path="page.html"):
    packed = re.search(r'<script id="data".*?>(.*?)<', Path(path).read_text("utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


@pytest.fixture
def bears(write):
    return write(
        "bears.csv",
        "本文,日付,日時,seen,reporter",
        "金沢駅でクマ,不明,2024/5/3 14:00,2024年5月,山田花子",
        "札幌駅でクマ,不明,2024/5/4 9:00,2025年5月,佐藤",
        "ねむい,不明,,,鈴木",
    )


def test_a_page_with_the_usual_time_column(run, bears):
    result = run("explore", bears, "-o", "page.html", "--language", "ja")
    assert result.status == 0, result.err
    assert "times from 日時" in result.err
    assert "2 of 3 rows located" in result.err
    data = page_data()
    assert data["texts"] == ["金沢駅でクマ", "札幌駅でクマ", "ねむい"]
    assert (data["language"], data["time"]["unit"], data["shares"]) == ("ja", "hour", None)
    assert "山田花子" not in json.dumps(data, ensure_ascii=False)


def test_another_time_column(run, bears):
    assert run("explore", bears, "-o", "page.html", "--time-column", "seen").status == 0
    assert page_data()["time"]["unit"] == "week"


def test_an_ambiguous_time_column_is_named(run, write):
    form = write("form.csv", "タイムスタンプ,text", "3/5/2024 14:05,金沢駅")
    assert (
        "no times from column 'タイムスタンプ': 3/5/2024"
        in run("explore", form, "-o", "page.html").err
    )
    assert page_data()["time"] is None
    named = run("explore", form, "-o", "page.html", "--time-column", "タイムスタンプ")
    assert named.error.startswith("column 'タイムスタンプ': 3/5/2024 may have the day first")


def test_comments_keep_their_own_times(run, write):
    comments = [{"text": "金沢駅", "timestamp": 1714712700 + 60 * n} for n in range(2)]
    video = write("video.json", json.dumps({"timestamp": 1600000000, "comments": comments}))
    assert "times from comments.timestamp" in run("explore", video, "-o", "page.html").err
    first, second = page_data()["time"]["minutes"]
    assert second - first == 1


def test_a_trained_model_gives_expected_counts(run, posts, model):
    assert run("explore", posts, "-m", model, "-o", "page.html").status == 0
    data = page_data()
    assert data["shares"]
    assert data["time"] is None


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["-o", "page.csv"], "must end in .html"),
        (["-o", "page.html", "--by", "reporter"], "--by"),
        (["-o", "page.html", "--time-column", "when"], "choose with --time-column"),
        (["-o", "page.html", "--time-column", "reporter"], "expected times such as"),
    ],
)
def test_refusals(run, bears, args, message):
    assert message in run("explore", bears, *args).error
    assert not Path(args[1]).exists()


def test_within_leaves_other_texts_off_the_page(run, bears):
    result = run("explore", bears, "-o", "page.html", "--within", "北海道")
    assert "left out 2 of 3 rows" in result.err
    assert page_data()["texts"] == ["札幌駅でクマ"]
    assert page_data()["leftOut"] == 2
    assert "left out 3 of 3" in run("explore", bears, "-o", "page.html", "--within", "高知").err
    assert page_data()["texts"] == []


def test_reposts_are_counted_on_their_first_row(run, write):
    lines = "札幌駅でクマ", "札幌駅でクマ", "金沢駅でクマ", "RT @a: 金沢駅でクマ", "金沢駅でクマ"
    flags = "--drop-reposts", "--within", "石川県"
    assert run("explore", write("in.csv", "text", *lines), "-o", "page.html", *flags).status == 0
    data = page_data()
    assert (data["rowNumbers"], data["copies"], data["leftOut"]) == ([3], [2], 1)
