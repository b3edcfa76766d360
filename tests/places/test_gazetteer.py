"""Gazetteers: the built-in one, a user's names, and other sets of regions."""

import csv
import pickle
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import geoloc_rs as gl
from geoloc_rs.places.entity import Entity, Spelling
from geoloc_rs.regions.japan import DATA

TABLES = Path(__file__).parents[2] / "data" / "places"
NAMES = """name,location,kind,aliases,lat,lon
ぽんぽこ荘,長野県松本市,,ぽん荘|PONPOKO,,
第2工場,Osaka,,,,
星見ヶ丘キャンプ場,,,,43.35,142.38
県境の小屋,山形県|宮城県*3,,,,
府中,徳島県徳島市,,,,
札幌,,not_place,,,
"""


@pytest.fixture(scope="module")
def table_rows():
    tables = (path.read_text("utf-8").splitlines() for path in TABLES.glob("*.csv"))
    return [row for lines in tables for row in csv.DictReader(lines)]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    path = tmp_path_factory.mktemp("names") / "names.csv"
    path.write_text(NAMES, encoding="cp932")
    return gl.Locator.builtin(gazetteer=path)


def test_the_tables_cover_every_prefecture(table_rows):
    added = {
        (row["name"], row["location"])
        for row in table_rows
        if row["kind"] not in ("municipality", "station")
    }
    assert len({name for name, _ in added}) >= 4000
    counts = Counter(
        region
        for _, where in added
        for region in gl.prefectures().names
        if where.startswith(region)
    )
    assert min(counts[region] for region in gl.prefectures().names) >= 40


def test_the_built_in_file_is_small_and_holds_the_tables(table_rows):
    assert (DATA / "builtin.places").stat().st_size < 10**7
    lookup = gl.Gazetteer.builtin().core.lookup
    landmarks = (row["name"] for row in table_rows if row["kind"] != "station")
    assert [name for name in landmarks if not lookup(name)] == []


@pytest.mark.parametrize(
    ("text", "region", "municipality", "precision"),
    [
        ("ぽんぽこ荘に泊まる", "長野県", "松本市", "municipality"),
        ("ｐｏｎｐｏｋｏなう", "長野県", "松本市", "municipality"),
        ("第２工場で会議", "大阪府", None, "region"),
        ("県境の小屋で休む", "宮城県", None, "region"),
        ("府中で飲む", "徳島県", "徳島市", "municipality"),
        ("札幌なう", None, None, None),
        ("那覇市なう", "沖縄県", "那覇市", "municipality"),
    ],
)
def test_a_users_names_add_and_override(own, text, region, municipality, precision):
    (where,) = own.locate([text])
    assert (where.region, where.municipality, where.precision) == (region, municipality, precision)


@pytest.mark.parametrize("text", ["星見が丘キャンプ場なう", "富良野市の星見が丘キャンプ場なう"])
def test_a_users_coordinates_come_back(own, text):
    (where,) = own.locate([text])
    assert (where.region, where.precision) == ("北海道", "point")
    assert (where.lat, where.lon) == pytest.approx((43.35, 142.38), abs=1e-4)


@pytest.mark.usefixtures("own")
def test_a_users_names_do_not_reach_other_callers():
    assert gl.locate(["札幌なう", "ぽんぽこ荘"]).columns()["region"] == ["北海道", None]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("title,location\n本社,東京都", "column called name"),
        ("name,location\n本社,東京都\n支社,", r"3.*支社 needs a location"),
        ("name,location\n本社,横浜市", "start with a prefecture"),
        ("name,location\n本社,東京都横浜市", "no municipality '横浜市'"),
        ("name,lat,lon\n本社,139.7,35.6", "lat must be"),
        ("name,lat,lon\n本社,35.6,", "lon must be"),
        (f"name,location\n{'長' * 999},東京都", "characters"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_table_names_the_cause(tmp_path, table, cause):
    (tmp_path / "names.csv").write_text(table, encoding="utf-8")
    with pytest.raises(ValueError, match=cause):
        gl.locate("本社", gazetteer=tmp_path / "names.csv")


def test_a_file_adds_to_the_built_in_names_and_an_object_stands_alone(tmp_path):
    gazetteer = gl.Gazetteer.from_entities([Entity("ぽんぽこ荘", "hotel", {20202: 1})])
    gazetteer.save(path := tmp_path / "own.gazetteer")
    texts = ["ぽんぽこ荘なう", "札幌なう"]
    assert gl.locate(texts, gazetteer=path).columns()["region"] == ["長野県", "北海道"]
    assert gl.locate(texts, gazetteer=gazetteer).columns()["region"] == ["長野県", None]
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(ValueError, match=r"own\.gazetteer.*cut off"):
        gl.locate(texts, gazetteer=path)


names = st.text("東京都ヶケaA𠮷", min_size=1, max_size=4)
entities = st.builds(
    Entity,
    names,
    st.sampled_from(["temple", "station", "town"]),
    st.sampled_from([{13101: 1.0}, {6000: 0.5, 4000: 0.5}, {}]),
    spellings=st.lists(names.map(Spelling), max_size=2),
)


@given(st.lists(entities, max_size=4), st.lists(entities, max_size=4), st.booleans())
def test_merging_keeps_each_spelling_with_its_entity(first, second, override):
    old, new = gl.Gazetteer.from_entities(first), gl.Gazetteer.from_entities(second)
    merged = pickle.loads(pickle.dumps(old.merged(new, override=override)))

    def meanings(gazetteer, text):
        return [(entity.name, entity.kind, entity.sites) for entity, _ in gazetteer.lookup(text)]

    for entity in first + second:
        for text, *_ in entity.all_spellings():
            kept = [] if override and new.lookup(text) else meanings(old, text)
            assert meanings(merged, text) == kept + meanings(new, text) != []


def test_place_names_follow_a_grouping():
    regions = gl.RegionSet.from_grouping({"山梨県": "甲信", "長野県": "甲信", "東京都": "首都"})
    found = gl.Locator.builtin(regions=regions).locate(["松本城なう", "新宿なう", "那覇なう"])
    assert found.columns()["region"] == ["甲信", "首都", None]


def test_place_names_follow_points():
    regions = gl.RegionSet.from_points(
        ["道央", "道南", "道東", "沖縄"],
        [43.06, 41.77, 42.98, 26.21],
        [141.35, 140.73, 144.38, 127.68],
    )
    texts = ["小樽駅なう", "五稜郭なう", "根室市なう", "沖縄県なう", "おなかすいた"]
    found = gl.Locator.builtin(regions=regions).locate(texts)
    assert found.columns()["region"] == [*regions.names, None]
