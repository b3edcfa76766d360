"""The built-in locator against pygeonlp and GiNZA, and its start-up against scikit-learn's."""

import subprocess
import sys
from pathlib import Path

import pytest
from corpora import POSTS, read, records

import geoloc_rs as gl

PEER_ROWS, GINZA_ROWS = 2000, 300


@pytest.fixture(scope="module")
def geoparse(tmp_path_factory):
    api = pytest.importorskip("pygeonlp.api")
    from pygeonlp.api.dict_manager import DictManager

    folder = tmp_path_factory.mktemp("geonlp")
    DictManager(db_dir=folder).setupBasicDatabase()
    api.init(db_dir=folder)
    return api.geoparse


@pytest.mark.parametrize("kind", ["watchers", "reports", "posts"])
@pytest.mark.parametrize("cores", [1, 2])
def test_throughput(race, geoparse, kind, cores):
    posts = [post["text"] for post in records(POSTS / "test.jsonl")] * 100
    texts = posts if kind == "posts" else read(kind, "train").texts[:45_000]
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
        lambda: [gl.locate(text).region for text in texts],
        rounds=7,
        peer_rounds=3,
        pygeonlp=lambda: list(map(geoparse, texts)),
    )


def test_against_ginza(race):
    pytest.importorskip("ginza")
    from geoloc_rs.places.paper import ginza

    texts, model = read("reports", "train").texts, ginza.model()
    locator = gl.Locator.builtin(n_jobs=1)
    race(
        f"the names in {len(texts):,} reports, one core",
        lambda: locator.locate(texts).mentions_frame(),
        rounds=7,
        ginza=(
            lambda: [doc.ents for doc in model.pipe(texts[:GINZA_ROWS])],
            len(texts) / GINZA_ROWS,
        ),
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
