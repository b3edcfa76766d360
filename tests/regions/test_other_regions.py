import json
import pickle

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.regions import RegionSet, prefectures, read_regions

CITIES = RegionSet.from_points(
    ["London", "Paris", "Zürich", "Roma"], [51.5, 48.9, 47.4, 41.9], [-0.1, 2.4, 8.5, 12.5]
)


def square(x, **properties):
    geometry = shapely.box(x, 35, x + 1, 36).__geo_interface__
    return {"type": "Feature", "properties": properties, "geometry": geometry}


@pytest.fixture
def write(tmp_path):
    def write(content, name="regions.csv", encoding="utf-8"):
        if isinstance(content, list):
            content = json.dumps({"type": "FeatureCollection", "features": content})
            name = "regions.json"
        (tmp_path / name).write_text(content, encoding=encoding)
        return tmp_path / name

    return write


def test_grouping():
    regions = RegionSet.from_grouping({"千葉": "東", "Tokyo": "東", 19: "山", "大阪府": "西"})
    assert regions.names == ("東", "山", "西")
    assert regions.areas == ("関東", "中部", "近畿")
    assert regions.weights[0] == 14_047_594 + 6_284_480
    assert regions.lat[0] == prefectures().lat[12]
    assert np.argwhere(regions.neighbours).tolist() == [[0, 1], [1, 0]]
    assert [regions.find(label) for label in ("西", "ちば", "埼玉県")] == [2, 0, None]
    assert regions.shapes()[0].contains(shapely.Point(140.12, 35.6))
    # Kawaguchi is a short walk from Tokyo, but its prefecture is left out.
    assert regions.at([35.6, 35.802], [140.12, 139.717]).tolist() == [0, -1]


@given(st.lists(st.sampled_from("abc"), min_size=47, max_size=47).filter(lambda g: len(set(g)) > 1))
def test_a_prefecture_stands_for_its_group(groups):
    base = prefectures()
    regions = RegionSet.from_grouping(dict(zip(base.names, groups, strict=True)))
    assert [regions.names[index] for index in regions.of_prefecture] == groups
    assert (regions.indices(base.names) == regions.of_prefecture).all()
    assert regions.weights.sum() == base.weights.sum()


def test_numbered_groups_are_not_prefecture_codes():
    regions = RegionSet.from_grouping({"東京": 1, "北海道": 2})
    assert [regions.find(label) for label in (1, "2", 13)] == [0, 1, None]


def test_points():
    assert CITIES.find(" zurich") == 2
    assert CITIES.find("東京") is None
    assert (CITIES.shapes(), CITIES.areas, CITIES.of_prefecture) == (None, None, None)
    assert np.argwhere(np.triu(CITIES.neighbours)).tolist() == [[0, 1], [1, 2], [2, 3]]
    assert CITIES.at([51.75, 43.8, 40.7, np.nan], [-1.26, 11.3, -74, 0]).tolist() == [0, 3, -1, -1]
    with pytest.raises(ValueError, match="swapped"):
        CITIES.at(CITIES.lon, CITIES.lat)


def test_names_that_fold_alike_need_their_exact_spelling():
    regions = RegionSet.from_points(["かわ", "カワ"], [35, 36], [139, 139])
    assert [regions.find(label) for label in ("かわ", "カワ", "ｶﾜ")] == [0, 1, None]


@given(st.integers(0, 1000), st.integers(2, 13))
def test_neighbouring_points_have_no_third_between_them(seed, count):
    lat, lon = np.random.default_rng(seed).uniform(35, 35.1, (2, count))
    regions = RegionSet.from_points(range(count), lat, lon)
    squares = regions.distances() ** 2
    blocked = (squares[:, None, :] + squares[None, :, :] < squares[:, :, None] - 1e-6).any(axis=2)
    assert (regions.neighbours == ~blocked & ~np.eye(count, dtype=bool)).all()


def test_too_many_regions_are_refused():
    with pytest.raises(ValueError, match="2 to 10,000"):
        RegionSet.from_points(range(10**5), np.zeros(10**5), np.zeros(10**5))


def test_geojson(write):
    a, b = {"name": "a", "population": 5}, {"name": "b", "population": "7"}
    path = write([square(130, **a), square(131, **b), square(135, **a)])
    regions = pickle.loads(pickle.dumps(read_regions(path)))
    assert (regions.names, regions.weights.tolist()) == (("a", "b"), [5, 7])
    assert [shape.area for shape in regions.shapes()] == [2, 1]
    assert regions.neighbours[0, 1]
    assert regions.at([35.5] * 4, [135.5, 131.5, 132.005, 132.1]).tolist() == [0, 1, 1, -1]
    assert regions.at(regions.lat, regions.lon).tolist() == [0, 1]


def test_namesakes_are_merged_only_on_request(write):
    rows = [(139, "府中市", 1), (133, "府中市", 2), (134, "福山市", 3)]
    path = write([square(x, name=name, population=people) for x, name, people in rows])
    with pytest.raises(ValueError, match="share the name '府中市'"):
        read_regions(path)
    assert RegionSet.from_geojson(path, "name").weights.tolist() == [3, 3]
    with pytest.raises(ValueError, match="choices are 'name'"):
        RegionSet.from_geojson(path, "city")


def test_every_valid_form_of_geojson_is_read(write):
    members = [square(133)["geometry"], {"type": "Point", "coordinates": [140, 40]}]
    collection = {"type": "GeometryCollection", "geometries": members}
    geometries = {"a": square(130)["geometry"], "b": collection, "c": None}
    features = [{"id": id, "properties": None, "geometry": g} for id, g in geometries.items()]
    with pytest.warns(UserWarning, match="left out 1 feature without a geometry"):
        regions = read_regions(write(features))
    assert (regions.names, [shape.area for shape in regions.shapes()]) == (("a", "b"), [1, 1])


def test_the_national_boundaries_give_one_region_for_each_municipality(write):
    rows = [
        ("北海道", "札幌市", "北区", "01102"),
        ("北海道", "札幌市", "東区", "01103"),
        ("北海道", "古宇郡", "泊村", "01403"),
        ("北海道", "国後郡", "泊村", "01696"),
        ("北海道", None, "伊達市", "01233"),
        ("福島県", None, "伊達市", "07213"),
        ("千葉県", None, "所属未定地", None),
    ]
    keys = ["N03_001", "N03_003", "N03_004", "N03_007"]
    path = write([square(x, **dict(zip(keys, row, strict=True))) for x, row in enumerate(rows)])
    with pytest.warns(UserWarning, match="left out 1 feature in no region"):
        names, by_code = read_regions(path).names, read_regions(path, "N03_007")
    expected = "北海道札幌市 北海道古宇郡泊村 北海道国後郡泊村 北海道伊達市 福島県伊達市"
    assert (list(names), len(by_code)) == (expected.split(), 6)
    assert read_regions(path, "N03_001").names == ("北海道", "福島県", "千葉県")


@pytest.mark.parametrize(
    ("labels", "names"),
    [
        (["27100", "01202", 1202, 13101.0, "４７０００"], "大阪府 北海道 北海道 東京都 沖縄県"),
        (["271004", "012025", "011100", 12025], "大阪府 北海道 北海道 北海道"),
        ([43214, 11100], "熊本県 埼玉県"),
        ([43214, 11100, 271004], "宮城県 北海道 大阪府"),
    ],
)
def test_a_government_code_stands_for_its_prefecture(labels, names):
    japan = prefectures()
    assert [japan.names[index] for index in japan.indices(labels)] == names.split()


def test_other_numbers_are_no_codes():
    assert {prefectures().find(n) for n in ("271005", "48100", "13999", "1000001", 2024)} == {None}
    assert CITIES.find("13101") is None


def test_a_polygon_that_crosses_itself_is_repaired(write):
    bow = shapely.Polygon([(130, 35), (131, 36), (131, 35), (130, 36)]).__geo_interface__
    regions = read_regions(write([square(0, name="a") | {"geometry": bow}, square(135, name="b")]))
    assert regions.at([35.5, 35.5, 35.9], [130.1, 130.9, 130.5]).tolist() == [0, 0, -1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
def test_tables_as_people_save_them(write, encoding):
    table = '市区町村,緯度,経度,人口（人）\n札幌市,43.06, 141.35,"1,973,395"\n'
    table += "那覇市,２６.２,127.68,317625\n"
    regions = read_regions(write(table, encoding=encoding))
    assert regions.names == ("札幌市", "那覇市")
    assert (regions.lat.tolist(), regions.weights.tolist()) == ([43.06, 26.2], [1973395, 317625])
    grouping = write("ブロック,都道府県\n東,東京\n西,27\n東,東京\n", encoding=encoding)
    assert read_regions(grouping).indices(["大阪", "東"]).tolist() == [1, 0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n1,2,3\n", "needs the columns .* has 'a', 'b', 'c'"),
        ("prefecture,region\n東京,a\n東京,b\n大阪,c\n", "'東京' cannot belong to two"),
        ("prefecture,region\n東京,a\nTokyo,b\n", "'東京都' cannot belong to two"),
        ("prefecture,region\n江戸,a\n大阪,b\n", "called '江戸'"),
        ("prefecture,region\n東京,a\n大阪,\n", "has no name"),
        ("prefecture,region\n東京,a\n大阪,a\n", "not 1"),
        ("name,lat,lon\na,139,35\nb,135,34\n", "swapped"),
        ("name,lat,lon\na,35,139\na,34,135\n", "more than one region is called 'a'"),
        ("name,lat,lon\na,35,139\nb,,135\n", "no coordinates for 'b'"),
        ("name,lat,lon\na,35,139\nb,north,135\n", "'north' is not a coordinate"),
        ("name,lat,lon,population\na,35,139,1\nb,34,135,\n", "populations .* 'b'"),
        ('{"type": "FeatureCollection", "features": [', "not GeoJSON"),
        ([], "at least two"),
        ([square(130), square(131)], "no names"),
        ([square(130, name="a"), square(131, name="b") | {"geometry": {}}], "feature 2"),
        ([square(13000, name="a"), square(131, name="b")], "decimal degrees"),
    ],
)
def test_bad_files_name_their_cause(write, content, message):
    with pytest.raises(ValueError, match=rf"regions\.\w+: .*{message}"):
        read_regions(write(content))


def test_real_files(shared):
    watchers = read_regions(shared / "corpora/watchers/regions.csv")
    assert (len(watchers), watchers.names[watchers.find("Nagano")]) == (12, "甲信越")
    drawn, base = read_regions(shared / "reference/prefectures.geojson"), prefectures()
    order = drawn.indices(base.names)
    assert (drawn.at(base.lat, base.lon) == order).all()
    assert base.neighbours[drawn.neighbours[np.ix_(order, order)]].all()
