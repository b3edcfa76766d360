"""Files that a release wrote must open, whole, in every later one. Never rewrite them."""

from pathlib import Path

import numpy as np
import pytest

import geoloc_rs as gl
from geoloc_rs.io import archive
from geoloc_rs.places.entity import Entity, Form, Precision, Spelling
from geoloc_rs.places.linker import Linker

RELEASED = Path(__file__).parent / "released"


@pytest.mark.parametrize("version", range(1, archive.VERSION + 1))
def test_a_model_gives_the_answers_that_it_gave(version):
    model = gl.load(RELEASED / f"version-{version}.model")
    found = model.locate(["札幌なう", "海で泳いだ", "牛タン"])
    assert [(w.region, w.municipality) for w in found] == [
        ("北", "札幌市"),
        ("南", None),
        ("東", None),
    ]
    assert found.confidence[1:] == pytest.approx([0.9761, 0.8585], abs=1e-4)
    # The first text has a name, which today's linker weighs. The model's own share is as it was.
    lifts = np.exp(Linker(model.gazetteer, model.regions).link(["札幌なう"]).log_lifts[0])
    own = found.probabilities[0] / lifts
    assert own / own.sum() == pytest.approx([0.333954, 0.334022, 0.332023], abs=1e-5)


@pytest.mark.parametrize("version", range(1, archive.VERSION + 1))
def test_a_gazetteer_keeps_its_entities(version):
    gazetteer = gl.Gazetteer.load(RELEASED / f"version-{version}.gazetteer")
    assert [entity.name for entity in gazetteer] == ["札幌市", "蔵王連峰", "田中"]
    spellings = [Spelling("札幌市", Form.NAME), Spelling("札幌", Form.SHORT)]
    point = np.float32(43.06), np.float32(141.35), Precision.MUNICIPALITY
    assert gazetteer[0] == Entity("札幌市", "municipality", {1100: 1}, 5, spellings, *point)
    ((entity, spelling),) = gazetteer.lookup("蔵王")
    assert (entity.sites, entity.kind, spelling.links) == ({4000: 0.5, 6000: 0.5}, "mountain", 12)


def test_a_gazetteer_keeps_its_houses_ids_credits_and_strikes():
    own = gl.Gazetteer.load(RELEASED / "version-3-lists.gazetteer")
    gazetteer = gl.Gazetteer.builtin().merged(own)
    [house] = gl.locate("新宿区架空台2-3-4", gazetteer=gazetteer).mentions
    assert (house.lat, house.lon) == pytest.approx((35.7125, 139.7125))
    assert (house.id, house.external_ids) == (
        "town:13104:旧架空台/二丁目",
        {"abr": "1310410099002"},
    )
    assert (own[0].postal_codes, own[0].external_ids) == ([1600999], "wikidata=Q1")
    assert own.credits == ["架空の一覧"]
    left = [[e.sites for e, _ in gazetteer.lookup(text)] for text in ("府中市", "伊達市", "松島")]
    assert left == [[{34208: 1}], [{7213: 1}], []]
