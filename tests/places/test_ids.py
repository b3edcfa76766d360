"""An id stands for one place, and never changes."""

from dataclasses import replace

import pytest
from gazetteer import ids

import geoloc_rs as gl
from geoloc_rs.places.entity import LOOK_ALIKES, Entity, Precision


def ids_in(gazetteer):
    return [gazetteer.core.id(entity) for entity in range(len(gazetteer))]


def id_of(text):
    return gl.locate(text).mentions[-1].id


def test_each_id_that_was_given_out_stands_for_one_place():
    found = [each for each in ids_in(gl.Gazetteer.builtin()) if not each.startswith(LOOK_ALIKES)]
    assert sorted(found) == sorted(ids.given_out())


@pytest.mark.parametrize(
    ("text", "id_in_0_3"),
    [
        ("石川県", "prefecture:17000:石川県"),
        ("金沢市", "municipality:17201:金沢市"),
        ("横浜市中区", "ward:14104:中区"),
        ("金沢市田上本町", "town:17201:田上本町"),
        ("帯広駅", "station:01207:帯広駅"),
        ("吉祥寺に来た", "neighborhood:13203:吉祥寺"),
        ("フランス", "country:FR:フランス"),
    ],
)
def test_a_mention_has_the_id_that_it_had(text, id_in_0_3):
    assert id_of(text) == id_in_0_3


def test_an_id_does_not_depend_on_position():
    builtin = gl.Gazetteer.builtin()
    few = gl.Gazetteer.from_entities(builtin[at] for at in range(len(builtin))[::-500])
    assert ids_in(few) == ids_in(builtin)[::-500]


def test_two_stations_of_one_name_in_one_city_have_an_id_each():
    core = gl.Gazetteer.builtin().core
    assert sorted(core.id(entity) for entity, _ in core.lookup("春日井駅")) == [
        "station:23206:春日井駅@35.24,136.98",
        "station:23206:春日井駅@35.25,136.94",
    ]


def test_each_chome_has_one_id_however_it_is_written():
    town = "town:13104:西新宿"
    assert id_of("新宿区西新宿") == town
    assert id_of("新宿区西新宿1丁目") == f"{town}/一丁目"
    for text in "新宿区西新宿2丁目", "新宿区西新宿二丁目", "新宿区西新宿2-8-1":
        assert id_of(text) == f"{town}/二丁目"


INN = Entity("ぽんぽこ荘", "hotel", {20202: 1}, lat=36.2, lon=137.9, precision=Precision.POINT)
TWIN = replace(INN, lat=36.3)


@pytest.fixture
def rebuilt(tmp_path, monkeypatch):
    """The ids in a build of some places, with a register that starts empty."""
    monkeypatch.setattr(ids, "REGISTER", tmp_path / "ids.txt.gz")
    ids.REGISTER.touch()

    def rebuilt(*places):
        ids.assign_ids(copies := [replace(place) for place in places])
        return ids_in(gl.Gazetteer.from_entities(copies))

    return rebuilt


@pytest.mark.parametrize("edit", [{"kind": "onsen"}, {"sites": {20201: 1}}, {"lat": 36.22}])
def test_editing_a_row_keeps_its_id(rebuilt, edit):
    assert rebuilt(INN) == rebuilt(replace(INN, **edit)) == ["hotel:20202:ぽんぽこ荘"]


def test_edited_namesakes_keep_their_ids_in_any_order(rebuilt):
    first, second = rebuilt(INN, TWIN)
    assert first != second
    assert rebuilt(replace(TWIN, kind="onsen"), replace(INN, lat=36.22)) == [second, first]


def test_a_build_that_would_lose_an_id_stops(rebuilt):
    rebuilt(INN)
    with pytest.raises(SystemExit, match="hotel:20202:ぽんぽこ荘"):
        rebuilt(replace(INN, name="ぽんぽこ館"))
