"""Files that a release wrote must open, whole, in every later one. Never rewrite them."""

from pathlib import Path

import pytest

import geoloc_rs as gl
from geoloc_rs.io import archive

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("version", range(1, archive.VERSION + 1))
def test_a_model_gives_the_answers_that_it_gave(version):
    found = gl.load(RELEASED / f"version-{version}.model").locate(
        ["札幌なう", "海で泳いだ", "牛タン"]
    )
    assert [(w.region, w.municipality) for w in found] == [
        ("北", "札幌市"),
        ("南", None),
        ("東", None),
    ]
    # The first text has a name, and names are weighed by today's linker.
    assert found.confidence[0] == pytest.approx(0.9823, abs=0.015)
    assert found.confidence[1:] == pytest.approx([0.9761, 0.8585], abs=1e-4)


@pytest.mark.parametrize("version", range(1, archive.VERSION + 1))
def test_a_gazetteer_keeps_its_entities(version):
    gazetteer = gl.Gazetteer.load(RELEASED / f"version-{version}.gazetteer")
    assert gazetteer.names == ["札幌市", "蔵王連峰", "田中"]
    ((entity, spelling),) = gazetteer.lookup("蔵王")
    assert (entity.sites, entity.kind, spelling.links) == ({4000: 0.5, 6000: 0.5}, "mountain", 12)
