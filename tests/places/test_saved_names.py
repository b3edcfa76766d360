"""What a saved linker holds, and how one of format 1 opens."""

import pickle
from pathlib import Path

import pytest

import geoloc_rs as gl
from geoloc_rs.io import archive
from geoloc_rs.places import migration
from geoloc_rs.places.entity import Entity
from geoloc_rs.places.linker import Linker
from geoloc_rs.places.selection import restore_linker

# Release 0.2.0 wrote this, with six municipalities in place of its built-in gazetteer. The user's
# table has ぽんぽこ荘, moves 府中 and blocks 札幌; a gazetteer file then adds ships called 那覇市
# and 金沢駅, the second with links.
FORMAT_1 = Path(__file__).parents[1] / "io" / "released" / "version-1.linker"
SIX_MUNICIPALITIES = 60, 0xF1FF259F


def kinds(gazetteer, text):
    return [entity.kind for entity, _ in gazetteer.lookup(text)]


@pytest.fixture
def old_state(monkeypatch):
    monkeypatch.setattr(migration, "OLD_BUILTIN", SIX_MUNICIPALITIES)
    return archive.load(FORMAT_1, "linker")


def test_format_1_keeps_the_users_names_and_takes_todays_for_the_rest(old_state):
    linker = restore_linker(old_state)
    gazetteer = linker.gazetteer
    assert gazetteer.additions.points().names == ["ぽんぽこ荘", "府中", "札幌", "那覇市", "金沢駅"]
    assert (kinds(gazetteer, "府中"), kinds(gazetteer, "札幌")) == (["place"], ["not_place"])
    assert kinds(gazetteer, "那覇市") == ["municipality", "ship"]
    assert kinds(gazetteer, "金沢駅") == ["station", "ship"]
    assert (list(linker.near), len(linker.regions)) == (["西"], 4)
    (inn,), (address,) = linker.mentions(["ぽん荘に泊まる", "金沢市田上本町"])
    assert (inn.entity, inn.lat, address.entity) == ("ぽんぽこ荘", pytest.approx(36.2), "田上本町")


@pytest.mark.parametrize("rules", [{"rules": "paper", "finder": "matcher"}, {"finder": "ginza"}])
def test_format_1_opens_inside_the_other_linkers(old_state, rules):
    state = restore_linker(rules | {"linker": old_state}).to_state()
    gazetteer = gl.Gazetteer.from_state(state["linker"]["gazetteer"])
    assert [kinds(gazetteer, text) for text in ("ぽん荘", "府中", "札幌", "那覇市")] == [
        ["place"],
        ["place"],
        ["not_place"],
        ["municipality", "ship"],
    ]


def test_a_format_1_gazetteer_that_was_used_alone_stays_alone():
    gazetteer = restore_linker(archive.load(FORMAT_1, "linker")).gazetteer
    assert (len(gazetteer), gazetteer.additions) == (11, None)


def test_a_state_holds_only_the_users_names(tmp_path):
    def own(name, code):
        return gl.Gazetteer.from_entities([Entity(name, "inn", {code: 1})])

    gazetteer = gl.Gazetteer.builtin().merged(own("府中", 1100)).merged(own("札幌", 20202))
    gazetteer = gazetteer.merged(own("府中", 36201), override=True)
    archive.save(tmp_path / "saved", "gazetteer", gazetteer.to_state())
    assert (tmp_path / "saved").stat().st_size < 10_000
    assert len(pickle.dumps(gazetteer)) < 10_000
    restored = gl.Gazetteer.from_state(archive.load(tmp_path / "saved", "gazetteer"))
    for text in "府中", "札幌":
        assert repr(restored.lookup(text)) == repr(gazetteer.lookup(text))
    assert [entity.sites for entity, _ in restored.lookup("府中")] == [{36201: 1}]
    assert Linker.from_state(Linker().to_state()).gazetteer is gl.Gazetteer.builtin()
