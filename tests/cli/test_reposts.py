import json
from collections import Counter
from pathlib import Path

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.io import tables as reader
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.reposts import REPOST, count_copies

ALERT = "{}で大雨のため川の水があふれそうです。近くの方は早めに高いところへ避難してください"
TEXTS = [
    f"RT @a: {ALERT.format('金沢市')} #拡散希望",
    "ねむい",
    ALERT.format("札幌市"),
    ALERT.format("金沢市"),
    "ねむい",
    f"{ALERT.format('金沢市')} https://example.com/a",
    "小松駅に着いた",
]


@pytest.fixture
def posts(write, monkeypatch):
    monkeypatch.setattr(reader, "_BATCH", 2)
    return write("posts.csv", "n,text", *(f"{n},{text}" for n, text in enumerate(TEXTS)))


def test_the_first_copy_stays_and_an_alert_for_another_city_is_none(run, posts):
    result = run("predict", posts, "--drop-reposts", "--map", "map.geojson")
    kept = [(row["n"], row["copies"]) for row in result.rows]
    assert kept == [("0", "2"), ("1", "1"), ("2", "0"), ("6", "0")]
    assert "dropped 3 of 7 rows as reposts" in result.err
    description = json.loads(Path("map.geojson").read_bytes())["description"]
    assert description.startswith("3 located, 1 unlocated")


REPORT = "輪島市の県道は停電のなか復旧が進み、今朝から大型車も通行できます"


@pytest.mark.parametrize(
    ("other", "is_copy"),
    [
        (f"【拡散希望】{REPORT}！！ #地震", True),
        (f"RT @a: {REPORT[:-5]}…", True),
        (REPORT + "ね", True),
        (REPORT.replace("できます", "できません"), False),
        (REPORT.replace("停電", "断水"), False),
        (f"【解決済み】{REPORT}", False),
        (f"これは誤りです RT @a: {REPORT}", False),
    ],
)
def test_a_repost_says_nothing_new(other, is_copy):
    copies = count_copies(pl.Series([REPORT, other]), Predictor.builtin())
    assert copies.tolist() == ([1, REPOST] if is_copy else [0, 0])


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1-23に一人", "12-3に一人"),
        ("水位は1.5m", "水位は15m"),
        ("気温は3度", "気温は-3度"),
        ("水道○ 電気×", "水道× 電気○"),
        ("給水⭕", "給水❌"),
        ("通れます。", "通れます？"),
        ("通れます", "通れますか"),
        ("まだ中にある", "まだ中にいる"),
    ],
)
def test_one_mark_or_kana_can_make_another_report(one, other):
    texts = pl.Series([f"{REPORT}。{ending}" for ending in (one, other, one, other)])
    assert count_copies(texts, Predictor.builtin()).tolist() == [1, 1, REPOST, REPOST]


def test_mentions_keep_their_rows_and_reposts_are_not_called_elsewhere(run, posts):
    result = run("mentions", posts, "--drop-reposts", "--within", "石川県")
    assert [(row["row"], row["copies"]) for row in result.rows] == [("0", "2"), ("6", "0")]
    assert "left out 2 of 4 rows, not about 石川県" in result.err


def test_standard_input_is_read_whole_and_a_column_of_that_name_stays(start):
    lines = '{"text": "札幌なう", "copies": 9}\n' * 2
    process = start("predict", "-", "--drop-reposts", stdin=-1)
    header, row = process.communicate(lines.encode())[0].decode().splitlines()
    assert header.startswith("text,copies,copies_2,region")
    assert row.startswith("札幌なう,9,1,北海道")


@pytest.mark.parametrize("flags", [["--by", "n"], ["--shards", "-o", "out"]])
def test_authors_and_shards_are_refused(run, posts, flags):
    assert "--drop-reposts" in run("predict", posts, "--drop-reposts", *flags).error


@given(st.lists(st.sampled_from([None, "", " ", *TEXTS[1:4]])))
def test_every_row_is_kept_or_counted_and_blank_rows_are_no_copies(texts):
    counts = Counter(texts)
    expected = [
        0 if text not in TEXTS else REPOST if text in texts[:row] else counts[text] - 1
        for row, text in enumerate(texts)
    ]
    assert count_copies(pl.Series(texts, dtype=pl.String), Predictor.builtin()).tolist() == expected
