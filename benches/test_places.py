"""The built-in locator against pygeonlp, and its start-up against importing scikit-learn."""

import subprocess
import sys
from pathlib import Path

import pytest
from corpora import POSTS, read, records

import geoloc_rs as gl

PEER_ROWS = 2000


@pytest.fixture(scope="module")
def geoparse(tmp_path_factory):
    api = pytest.importorskip("pygeonlp.api")
    from pygeonlp.api.dict_manager import DictManager

    folder = tmp_path_factory.mktemp("geonlp")
    DictManager(db_dir=folder).setupBasicDatabase()
    api.init(db_dir=folder)
    return api.geoparse


@pytest.mark.parametrize("kind", ["watchers", "posts"])
@pytest.mark.parametrize("cores", [1, 2])
def test_throughput(race, geoparse, kind, cores):
    posts = [post["text"] for post in records(POSTS / "test.jsonl")] * 100
    texts = posts if kind == "posts" else read("watchers", "test").texts
    locator = gl.Locator.builtin(n_jobs=cores)
    race(
        f"locate {len(texts):,} {kind}, n_jobs={cores}",
        lambda: locator.locate(texts).labels,
        rounds=7,
        peer_rounds=3,
        pygeonlp=(lambda: list(map(geoparse, texts[:PEER_ROWS])), len(texts) / PEER_ROWS),
    )


def test_one_at_a_time(race, geoparse):
    texts = [post["text"] for post in records(POSTS / "test.jsonl")]
    race(
        f"locate {len(texts)} posts, one call each",
        lambda: list(map(gl.locate, texts)),
        rounds=7,
        peer_rounds=3,
        pygeonlp=lambda: list(map(geoparse, texts)),
    )


def test_start_up(race):
    def run(*command):
        return lambda: subprocess.run(command, check=True, capture_output=True)

    race(
        "geoloc-rs locate, whole process",
        run(Path(sys.executable).with_name("geoloc-rs"), "locate", "ディズニーランドに到着！"),
        rounds=7,
        peer_rounds=7,
        import_sklearn=run(sys.executable, "-c", "import sklearn.linear_model"),
    )
