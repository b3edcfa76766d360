import csv
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from geoloc_rs.cli import main

DIALECTS = {
    "北海道": ("なまら", "しばれる", 43.06, 141.35, "札幌市"),
    "大阪府": ("ほんまに", "あかん", 34.69, 135.50, "大阪"),
    "沖縄県": ("でーじ", "はいさい", 26.21, 127.68, "那覇"),
}
TOPICS = ("朝から雨だ", "電車が遅れた", "昼は弁当", "犬と散歩した", "宿題が多い")


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def rows(self):
        assert self.status == 0, self.err
        return list(csv.DictReader(self.out.splitlines(keepends=True)))

    @property
    def error(self):
        """The one line that a failure ends with."""
        assert self.status != 0
        assert self.out == ""
        assert self.err.count("error: ") == 1
        assert "PYTHONDEVMODE" not in self.err
        return self.err.splitlines()[-1].removeprefix("error: ")


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def run(capsys):
    """`run("locate", text)` runs the command line in this process."""

    def run(*args):
        return Result(main(list(map(str, args))), *capsys.readouterr())

    return run


@pytest.fixture
def start():
    """`start("locate", text)` starts it as a process of its own."""
    started = []

    def start(*args, python=(), **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, *python, "-m", "geoloc_rs", *map(str, args)]
        started.append(subprocess.Popen(command, **pipes | options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture(scope="session")
def write():
    def write(path, *lines, encoding="utf-8"):
        Path(path).write_text("\n".join(lines) + "\n", encoding)
        return path

    return write


@pytest.fixture(scope="session")
def posts(tmp_path_factory, write):
    """Five posts by each of fifteen authors, whom only their dialects give away."""
    rows = [
        f"{words[(author + post) % 2]}、{topic}{author},{label},{home}{author},{lat},{lon},{home}"
        for label, (*words, lat, lon, home) in DIALECTS.items()
        for author in range(5)
        for post, topic in enumerate(TOPICS)
    ]
    path = tmp_path_factory.mktemp("posts") / "posts.csv"
    return write(path, "text,label,author,lat,lon,location", *rows)


@pytest.fixture(scope="session")
def model(posts):
    path = posts.with_name("model.geoloc")
    assert main(["train", str(posts), "-o", str(path), "--jobs", "1"]) == 0
    return path
