import gzip
import io
import json
import os
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.io import feed
from geoloc_rs.io.feed import Feed, is_feed
from geoloc_rs.io.options import ReadOptions


def stream(content):
    return io.BufferedReader(io.BytesIO(content.encode() if isinstance(content, str) else content))


def read(content, **options):
    messages = []
    lines = Feed(stream(content), ReadOptions(**options), messages.append)
    return [text for batch in lines for text in batch.texts], messages, lines


def test_whole_lines_come_while_the_stream_is_open():
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb") as pipe, os.fdopen(writer, "wb", 0) as other_end:
        batches = iter(Feed(pipe))
        other_end.write("札幌\n那覇\r\n京".encode())
        assert is_feed(pipe)
        assert next(batches) == (["札幌", "那覇"], [{"text": "札幌"}, {"text": "那覇"}])
        other_end.write("都\n".encode())
        assert next(batches).texts == ["京都"]


@given(st.lists(st.text("雪a,{ 😀", min_size=1).filter(str.strip)), st.integers(1, 20))
def test_lines_survive_any_cuts(texts, size):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(feed, "_READ", size)
        assert read("\n".join(texts))[0] == texts


def test_bad_lines_are_reported_and_the_feed_goes_on(monkeypatch):
    monkeypatch.setattr(feed, "MAX_LINE", 30_000)
    monkeypatch.setattr(feed, "_READ", 1000)
    bad = [b'{"text": ', b"\xff", b"a" * 99_999, b"[1]", b"[" * 20_000]
    lines = ['{"text": "札幌"}'.encode(), *bad, b"", b'{"text": "\\ud83d"}']
    texts, messages, counts = read(b"\n".join(lines))
    assert texts == ["札幌", "\ufffd"]
    causes = ["not valid JSON", "not UTF-8", "at most 30,000", "expected a record", "too deeply"]
    for number, (message, cause) in enumerate(zip(messages, causes, strict=True), 2):
        assert message.startswith(f"standard input, line {number}: ")
        assert cause in message
    assert counts.describe().endswith("UTF-8, 2 rows, 5 bad lines skipped, 1 empty row skipped")


@pytest.mark.parametrize(
    ("records", "columns", "texts"),
    [
        ([{"本文": "雪"}, {"id": 1}], (), ["雪", ""]),
        ([{"a": "雪", "b": {"c": "海"}}], ("a", "b.c"), ["雪\n海"]),
        ([{"items": [{"content": "雪"}, {"content": "海"}]}], (), ["雪", "海"]),
        ([{"data": {"id": "1", "text": "雪&amp;海"}}, {"errors": []}], (), ["雪&海"]),
        ([{"content": "<p>雪<br>海</p>"}], (), ["雪\n海"]),
        ([{"content": "雪".encode().decode("latin-1")}], (), ["雪"]),
    ],
)
def test_json_is_read_as_in_files(records, columns, texts):
    assert read("\n".join(map(json.dumps, records)), text_column=columns)[:2] == (texts, [])


def test_a_record_without_a_text_lists_its_keys():
    texts, messages, _ = read('{"a": 1, "b": 2}\n{"text": "雪"}')
    assert texts == ["雪"]
    assert messages == ["standard input, line 1: no text; choose with `text_column` from: a, b"]


def test_a_feed_is_utf_8_unless_told_otherwise(monkeypatch):
    monkeypatch.setattr(feed, "_READ", 1)
    texts, _, lines = read("仙台へ\n仙台へ\n東京\n".encode()[1:])
    assert (texts, lines.skipped["bad line"]) == (["仙台へ", "東京"], 1)
    assert read("札幌で雪かき\n".encode("cp932"), encoding="cp932")[0] == ["札幌で雪かき"]


@pytest.mark.parametrize("name", ["event.post.text", "post.text", "text"])
def test_a_named_column_is_there_from_the_first_row(name):
    content = '{"event": {"like": 1}}\n{"event": {"post": {"text": "雪"}}}\n'
    messages = []
    lines = Feed(stream(content), ReadOptions(text_column=name), messages.append)
    [batch] = lines
    assert [row[name] for row in batch.rows] == [None, "雪"]
    assert batch.texts == ["", "雪"]
    assert messages == [f"standard input has no {name!r} so far, only 'event.like'"]
    assert not lines.missing


def test_a_named_column_is_not_passed_over_for_plain_lines():
    texts, messages, _ = read("a,b\n", text_column="c")
    assert not texts
    assert "`header_row`" in messages[0]


@given(st.lists(st.text("雪1 ,\t;|", min_size=1), min_size=1))
def test_separators_never_make_a_table(lines):
    assert is_feed(stream("\n".join(lines) + "\n"))


def test_a_table_can_be_asked_for():
    assert not is_feed(stream("a,b\n1,雪\n"), ReadOptions(header_row=1))
    assert not is_feed(stream("a,b\n1,雪\n"), ReadOptions(text_column="b"))
    assert is_feed(stream("本文\n雪\n"), ReadOptions(header_row=0))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("札幌, 寒い\n", True),
        ('{"text": "雪"}\n{"te', True),
        ('{"text": "雪', True),
        ("id,text\n1,雪\n", False),
        ("id,本文\n1,雪\n".encode("cp932"), False),
        ("調査の結果\n\nid,本文,日付\n1,雪,5/3\n", False),
        ("雪\n本文\n海\n", True),
        ("a,b\n1,雪\n", True),
        ("[LINE] 家族のトーク履歴\n", False),
        ('[{"text": "雪"}]', False),
        ('{\n "text": "雪"\n}', False),
        ("雪\n".encode("utf-16"), False),
        (gzip.compress(b"a\n", mtime=0), False),
    ],
)
def test_tables_and_documents_are_no_feeds(content, expected):
    opened = stream(content)
    assert is_feed(opened) == expected
    assert opened.read() == stream(content).read()


def test_polars_is_not_loaded():
    code = "from geoloc_rs.io.feed import *; import sys; i = sys.stdin.buffer\n"
    code += "print(is_feed(i), len(list(Feed(i))), 'polars' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], input=b"a\n").split() == [
        b"True",
        b"1",
        b"False",
    ]
