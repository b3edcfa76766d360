import errno
import json
import os
import signal
import sys
import time
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from geoloc_rs import tables
from geoloc_rs.cli import terminal

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("locate", "Missing argument"),
        ("experiment", "Missing command"),
        ("experiment entities in.csv --variant best", "choose among baseline, mention-concat"),
        ("locat a", "No such command"),
        ("locate a --decision best", "'likeliest'"),
        ("locate a --threshold 50", "from 0 to 1"),
        ("locate a --near 火星", "--near takes regions, areas and municipalities"),
        ("locate a -m none", "none: no such file"),
        ("locate a -m in.csv", "not a geoloc_rs model"),
        ("locate a -m m --regions r", "leave out --regions"),
        ("locate a --gazetteer-only", "needs --gazetteer"),
        ("predict none.csv", "none.csv: no such file"),
        ("predict in.csv -o in.csv", "also an input"),
        ("predict in.csv -o in.csv other.csv", "also an input"),
        ("predict other.csv --gazetteer in.csv -o in.csv", "also an input"),
        ("predict in.csv -o out.doc", "which format"),
        ("predict in.csv -o out.csv --map out.gif", "must end in"),
        ("predict in.csv --per-head", "need --map"),
        ("predict in.csv --by who", "choose with --by from: text, note"),
        ("predict in.csv --by note -o out.geojson", "a region and no point, so --by"),
        ("predict in.csv --by note --within 石川県", "leave out --by"),
        ("predict in.csv --within 火星", "--within takes regions"),
        ("predict in.csv --within 府中市", "--within needs one of"),
        ("predict in.csv --within 石川県 --map m.png --per-head", "leave out --per-head"),
        ("predict in.csv -o m.geojson --map m.geojson", "name two files"),
        ("mentions in.csv -o in.csv", "also an input"),
        ("locate - a", "no other TEXT"),
        ("predict in.csv --jobs 0", "--jobs"),
        ("predict in.csv --shards", "needs -o FOLDER"),
        ("predict in.csv --format csv", "--format is for"),
        ("evaluate in.csv", "text, note; choose --label-column, --lat-column with"),
        ("evaluate in.csv --report in.csv", "must end in .html"),
        ("evaluate in.csv --label-column note --profile-column note", "one source"),
        ("evaluate in.csv --profile-column note", "0 of 1 rows have a label"),
        ("train in.csv -o m --update m --valid in.csv", "--update keeps"),
        ("train in.csv -o m --shards --valid in.csv", "neither --valid"),
        ("experiment entities in.csv --test in.csv", "both --valid and --test"),
        ("gazetteer build dump -o in.csv", "not a gazetteer file"),
    ],
)
def test_a_mistake_takes_one_line_and_changes_no_file(run, write, command, cause):
    write("in.csv", "text,note", "札幌,x")
    assert cause in run(*command.split()).error
    assert [path.name for path in Path().iterdir()] == ["in.csv"]
    assert Path("in.csv").read_text("utf-8") == "text,note\n札幌,x\n"


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "out of memory: use fewer rows"),
        (OSError(errno.ENOSPC, "No space left on device"), "out.csv: no space left on device"),
        (PermissionError(errno.EACCES, "Permission denied"), "out.csv: permission denied; if"),
    ],
)
def test_a_failure_midway_leaves_the_earlier_file(run, write, monkeypatch, error, message):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(tables.Tally, "add", fail)
    write("out.csv", "earlier")
    assert run("predict", write("in.txt", "札幌"), "-o", "out.csv").error.startswith(message)
    assert Path("out.csv").read_text() == "earlier\n"
    assert len(list(Path().iterdir())) == 2


def test_a_full_temporary_folder_is_named(run, write, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tables.Table, "_add", fail)
    assert "set TMPDIR" in run("predict", write("in.txt", "札幌")).error


def test_a_missing_extra_names_its_install_command(run, posts, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    error = run("predict", posts, "-o", "out", "--scheduler", "unused://").error
    assert 'pip install ".[dask]"' in error


def test_text_stays_text_on_a_terminal(run):
    text = "[red]札幌[/red]\x1b[2J\x9b\u202e"
    assert run("locate", text).out.startswith("[red]札幌[/red]\\u001b[2J\\u009b\\u202e\n")
    assert "\x1b" not in run("predict", text).error


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(max_codepoint=0x2100)))
def test_json_survives_the_escaping(capsys, text):
    terminal.show_json(text)
    line = capsys.readouterr().out
    assert json.loads(line) == text
    assert len(line.splitlines()) == 1


def test_a_cp932_console(start):
    env = os.environ | {"PYTHONIOENCODING": "cp932"}
    plain, _ = start("locate", "札幌なう🍜", env=env).communicate()
    line, _ = start("locate", "札幌なう🍜", "--json", env=env).communicate()
    assert plain.decode("cp932").startswith("札幌なう\\U0001f35c")
    assert json.loads(line)["text"] == "札幌なう🍜"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output(start):
    with Path("/dev/full").open("wb") as full:
        process = start("locate", "札幌", stdout=full, env=os.environ | {"PYTHONUNBUFFERED": ""})
    assert process.communicate()[1] == b"error: no space left on device\n"
    assert process.returncode == 1


@posix
def test_a_closed_pipe_is_quiet(start, write):
    write("in.txt", *["札幌なう"] * 20_000)
    process = start("predict", "in.txt", env=os.environ | {"PYTHONUNBUFFERED": ""})
    assert process.stdout.readline() == b"text,region,probability\n"
    process.stdout.close()
    assert process.stderr.read().decode().endswith("columns: text from text\n")
    assert process.wait() == 1


@posix
@pytest.mark.parametrize(
    ("number", "output"),
    [(signal.SIGINT, "out.csv"), (signal.SIGTERM, "out.xlsx"), (signal.SIGTERM, "out.parquet")],
)
def test_stopping_leaves_the_earlier_file_and_no_other(start, write, number, output):
    write("in.txt", *["札幌から伊達市へ"] * 300_000)
    process = start(
        *("predict", "in.txt", "-o", write(output, "earlier"), "--details"),
        env=os.environ | {"TMPDIR": str(Path.cwd())},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while process.poll() is None and not list(Path().glob(".*.part")):
        time.sleep(0.01)
    time.sleep(0.1)
    process.send_signal(number)
    assert process.communicate()[1].decode().rstrip().endswith("columns: text from text")
    assert process.returncode == 128 + number
    assert Path(output).read_text() == "earlier\n"
    assert len(list(Path().iterdir())) == 2
