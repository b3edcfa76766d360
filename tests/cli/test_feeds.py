import io
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from geoloc_rs.io import feed

TEXTS = ["札幌駅に着いた", "ねむい", "=パリから那覇へ", '彼は"金沢駅"にいる']


@pytest.fixture
def pipe(monkeypatch):
    """`pipe(*lines)` makes them standard input, where they arrive a few bytes at a time."""

    def pipe(*lines, at_once=40):
        monkeypatch.setattr(feed, "_READ", at_once)
        data = "\n".join([*lines, ""]).encode()
        Path("copy.txt").write_bytes(data)
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))

    return pipe


def records(*texts):
    return [json.dumps({"id": n, "text": text, "tags": [n]}) for n, text in enumerate(texts)]


@pytest.mark.parametrize("lines", [TEXTS, records(*TEXTS)])
@pytest.mark.parametrize("command", ["predict", "predict --details --within 石川県", "mentions"])
def test_a_feed_gives_what_a_file_does(run, pipe, lines, command):
    pipe(*lines)
    live = run(*command.split(), "-")
    assert live.rows
    assert live.out == run(*command.split(), "copy.txt").out


def test_locate_gives_what_it_does_for_arguments(run, pipe):
    pipe(*records(*TEXTS))
    assert run("locate", "-", "--json").out == run("locate", *TEXTS, "--json").out


def test_a_bad_line_is_reported_and_counted(run, pipe):
    first, last = records("札幌なう", "那覇なう")
    pipe(first, '{"text": ', last)
    result = run("predict", "-")
    assert [row["region"] for row in result.rows] == ["北海道", "沖縄県"]
    assert "warning: standard input, line 2: not valid JSON" in result.err
    assert "2 rows, 1 bad line skipped" in result.err


def test_a_feed_of_only_bad_lines_fails(run, pipe):
    pipe('{"a": "札幌"}')
    result = run("predict", "-")
    assert "choose with --text-column" in result.err
    assert result.error == "no line of standard input could be read"


def test_a_field_that_comes_after_the_header_is_named_once(run, pipe):
    late = '{"geo": 1, "text": "那覇なう"}'
    pipe('{"id": 1, "text": "札幌なう"}', late, late, at_once=1)
    result = run("predict", "-")
    assert [row["id"] for row in result.rows] == ["1", "", ""]
    assert result.err.count("'geo' gets no column") == 1


def test_a_piped_table_is_still_a_table(run, pipe):
    pipe("id,text", "1,札幌なう")
    result = run("predict", "-")
    assert result.rows[0]["region"] == "北海道"
    assert result.err.startswith("standard input is read as a whole file")


def test_a_misspelt_column_fails(run, pipe):
    pipe('{"post": {"text": "札幌なう"}}')
    result = run("predict", "-", "--text-column", "post.txet")
    assert "only 'post.text'" in result.err
    assert result.status == 1
    assert result.err.endswith("error: no line had 'post.txet'; check --text-column\n")


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
@pytest.mark.parametrize(
    ("command", "line"), [("predict", "札幌"), ("mentions", "札幌"), ("predict", "id,text")]
)
def test_ctrl_c_ends_the_wait_for_input(start, command, line):
    process = start(
        command,
        "-",
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process.stdin.write(f"{line}\n".encode())
    process.stdin.flush()
    (process.stderr if "text" in line else process.stdout).readline()
    time.sleep(0.3)  # Until it waits.
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130


@pytest.mark.parametrize(("command", "header"), [("locate --json", 0), ("predict", 1)])
def test_each_line_is_answered_while_the_input_stays_open(start, command, header):
    process = start(*command.split(), "-", stdin=subprocess.PIPE)
    for text, region, skipped in [("札幌なう", "北海道", header), ("那覇なう", "沖縄県", 0)]:
        process.stdin.write(f"{text}\n".encode())
        process.stdin.flush()
        *_, answer = (process.stdout.readline() for _ in range(skipped + 1))
        assert region in answer.decode()
    process.stdin.close()
    assert process.wait() == 0
