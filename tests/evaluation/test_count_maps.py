"""Maps of expected counts, of authors, and of one prefecture by municipality."""

import json

import numpy as np
import pytest
import shapely

from geoloc_rs.evaluation import maps
from geoloc_rs.evaluation.drawing.basemap import BaseMap
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.regions import RegionSet, municipalities, prefectures

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")

FOUR = RegionSet.from_points(["甲", "乙", "丙", "丁"], [35, 36, 37, 38], [139] * 4, [1000] * 4)


def written(path, counts, **options):
    maps.write_map(path, counts, **{"regions": FOUR, "unlocated": 0} | options)
    return path.read_bytes()


@pytest.mark.parametrize(
    ("counts", "expected"), [([7.25, 2.75, 0, 0], False), ([7, 3, 0, 0], True)]
)
def test_expected_counts_say_so(tmp_path, counts, expected):
    for suffix in ".svg", ".html", ".geojson":
        assert b"Expected counts: each text" in written(
            tmp_path / f"map{suffix}", counts, expected=expected
        )
    first = json.loads((tmp_path / "map.geojson").read_bytes())["features"][0]["properties"]
    assert (first["count"], first["measure"]) == (counts[0], "expected count")


def test_plain_counts_are_not_called_expected(tmp_path):
    assert b"xpected" not in written(tmp_path / "map.geojson", [7, 3, 0, 0])


def test_abroad_is_a_share_of_its_own():
    title = (
        maps.count_map([7, 0, 0, 0], regions=FOUR, unlocated=2, abroad=1).axes[0].get_title("left")
    )
    assert title == "7 located, 2 unlocated (20.0%), 1 abroad (10.0%)"


@pytest.mark.parametrize("suffix", maps.SUFFIXES)
def test_a_map_of_authors_is_the_same_whatever_it_hides(tmp_path, suffix):
    path, options = tmp_path / f"map{suffix}", {"authors": True, "per_head": True}
    one = written(path, [0, 12, 4.99, 5], unlocated=4, abroad=0, **options)
    other = written(path, [3, 12, 0, 5], unlocated=0, abroad=2, **options)
    assert one == other != written(path, [3, 12, 0, 6], **options)


def test_hidden_counts_are_null_in_geojson(tmp_path):
    content = written(tmp_path / "map.geojson", [4, 12.5, 0, 5], unlocated=9, authors=True)
    collection = json.loads(content)
    properties = [feature["properties"] for feature in collection["features"]]
    assert [each["count"] for each in properties] == [None, 12.5, None, 5]
    assert [each["per_100000"] for each in properties] == [None, 1250, None, 500]
    assert {each["measure"] for each in properties} == {"expected authors"}
    assert collection["description"].startswith("18 authors shown, 9 unlocated, <5 abroad.")


def test_a_map_may_hide_every_author(tmp_path):
    assert b"0 authors shown" in written(tmp_path / "map.svg", [1, 2, 3, 4], authors=True)


def test_one_prefecture_by_municipality(tmp_path):
    counts = {"17201": 5, "17361": 1, "石川": 2, "16201": 3, "福井県": 1}
    maps.write_municipal_map(tmp_path / "map.geojson", counts, prefecture="Ishikawa", unlocated=8)
    collection = json.loads((tmp_path / "map.geojson").read_bytes())
    assert collection["description"] == (
        "6 by municipality, 2 known only to 石川県 (10.0%), 4 in other prefectures (20.0%), "
        "8 unlocated (40.0%)."
    )
    assert "気象庁" in collection["attribution"]
    assert len(collection["features"]) == 19
    kanazawa = collection["features"][0]
    assert kanazawa["properties"] == {"name": "金沢市", "code": "17201", "count": 5}
    assert shapely.geometry.shape(kanazawa["geometry"]).contains(shapely.Point(136.66, 36.56))


def test_an_unknown_code_is_refused(tmp_path):
    with pytest.raises(ValueError, match="99999"):
        maps.write_municipal_map(tmp_path / "map.png", {"99999": 1}, prefecture="石川県")


def test_every_municipality_of_the_gazetteer_has_an_outline():
    known = {f"{code:05}": each.name for code, each in Gazetteer.builtin().municipalities.items()}
    assert {each.code: each.name for each in municipalities.municipalities()} == known
    assert municipalities.OUTLINES.stat().st_size < 2_000_000


@pytest.mark.parametrize(("name", "degrees"), [("東京都", 1.2), ("鹿児島県", 3.6), ("沖縄県", 3)])
def test_far_islands_are_moved_into_view(tmp_path, name, degrees):
    maps.write_municipal_map(tmp_path / "map.svg", {"13421": 1}, prefecture=name)
    members = municipalities.in_prefecture(prefectures().find(name))
    base = BaseMap.of(municipalities.as_regions(members), name)
    shown = shapely.area(shapely.clip_by_rect(base.shapes, *base.view))
    assert (shown > 0).all()
    assert np.max(base.view[2:] - base.view[:2]) < degrees


@pytest.mark.parametrize(
    ("options", "title"),
    [
        ({}, "Texts by prefecture"),
        ({"authors": True, "expected": True}, "Expected authors by prefecture"),
        ({"regions": FOUR, "per_head": True}, "Texts per 100,000 people by region"),
    ],
)
def test_a_map_has_a_plain_title(options, title):
    counts = np.full(len(options.get("regions", prefectures())), 6)
    assert maps.count_map(counts, **options).axes[0].texts[-1].get_text() == title
