import pickle

import pytest

from geoloc_rs.io import archive
from geoloc_rs.places.entity import Entity, Spelling
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.linker import Linker
from geoloc_rs.places.paper.linker import PaperLinker
from geoloc_rs.places.selection import restore_linker, select_linker


def place(name, sites, anchor, links, prominence=3):
    kind = "place" if sites else "abroad"
    return Entity(name, kind, sites, prominence, [Spelling(anchor, links=links)])


GAZETTEER = Gazetteer.from_entities(
    [
        place("蔵王連峰", {4000: 1, 6000: 3}, "蔵王", 40),
        place("府中市 (広島県)", {34208: 1}, "府中市", 5, prominence=4),
        place("府中市 (東京都)", {13206: 1}, "府中市", 9),
        place("府中市立図書館", {13206: 1}, "府中市", 0, prominence=5),
        place("広島県", {34000: 1}, "広島", 100),
        place("東京ディズニーランド", {12227: 1}, "ディズニーランド", 3),
        place("ディズニーランド", {}, "ディズニーランド", 30),
    ]
)


def test_the_most_linked_candidate_wins_whatever_the_context():
    [[_, paper]] = PaperLinker(GAZETTEER).mentions(["広島の府中市に来た"])
    [[_, ours]] = Linker(GAZETTEER).mentions(["広島の府中市に来た"])
    assert (paper.surface, paper.start, paper.end) == ("府中市", 3, 6)
    assert paper.candidates == ("府中市 (東京都)", "府中市 (広島県)")
    assert (paper.entity, ours.entity) == ("府中市 (東京都)", "府中市 (広島県)")


def test_only_the_first_prefecture_is_passed_on():
    [[mention]] = PaperLinker(GAZETTEER).mentions(["蔵王に来た"])
    assert (mention.entity, mention.regions) == ("蔵王連峰", {"宮城県": 1.0})


def test_a_mention_linked_abroad_or_to_nothing_is_left_out():
    texts = ["ディズニーランドに到着", "札幌に来た", "", None]
    assert PaperLinker(GAZETTEER).mentions(texts) == [[]] * 4


def test_prominence_stands_in_where_there_are_no_links():
    [[mention]] = PaperLinker().mentions(["横浜に来た"])
    assert mention.regions == {"神奈川県": 1.0}


@pytest.mark.parametrize("finder", ["matcher", "ginza"])
@pytest.mark.parametrize("rules", ["context", "paper"])
def test_each_linker_is_saved_and_restored(rules, finder, tmp_path):
    if finder == "ginza":
        pytest.importorskip("ja_ginza")
    linker, texts = select_linker(GAZETTEER, rules=rules, finder=finder), ["広島県の府中市に来た"]
    archive.save(tmp_path / "file", "model", linker.to_state())
    restored = restore_linker(archive.load(tmp_path / "file", "model"))
    for copy in restored, pickle.loads(pickle.dumps(linker)):
        assert type(copy) is type(linker)
        assert copy.mentions(texts) == linker.mentions(texts) != [[]]


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="rules must be one of 'context', 'paper', not 'ours'"):
        select_linker(rules="ours")
    with pytest.raises(ValueError, match="finder must be one of 'matcher', 'ginza'"):
        PaperLinker(finder="spacy")
    with pytest.raises(TypeError, match="single string"):
        PaperLinker(GAZETTEER).mentions("蔵王")
