"""Public lists as gazetteers, on small files in each publisher's layout."""

import gzip
import io
import json
import zipfile
from pathlib import Path

import polars as pl
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

import geoloc_rs as gl
from geoloc_rs.places.importers import spellings
from geoloc_rs.places.importers.build import build

HEADER = "NO,共通ID,都道府県名及び市町村名,施設・場所名,住所,緯度,経度,備考"
SHELTERS = [
    "1,E1,石川県金沢市,中央公民館,石川県金沢市,36.51,136.61,",
    "2,E2,石川県小松市,中央公民館,石川県小松市,36.41,136.45,",
    "3,E3,石川県金沢市,金沢市立鷹ノ羽台小学校体育館（2階）,,36.52,136.62,",
    "4,E4,石川県金沢市,高台,,36.53,136.63,",
    "5,E5,石川県金沢市,セブンイレブン,,36.54,136.64,",
    "6,E6,石川県金沢市,吉祥寺,,36.55,136.65,",
    "7,E7,石川県金沢市,兼六園,,36.5625,136.6625,",
    "8,E8,北海道札幌市,ぽんぽこ交流会館,北海道札幌市厚別区,43.03,141.48,",
    "9,E9,福岡県福岡市,天神,,33.5,130.3,",
]
REGISTRY = {
    "town": [
        "lg_code,machiaza_id,oaza_cho,chome,koaza,ablt_date",
        "131041,0023002,西新宿,２丁目,,",
        "131041,0099000,大字架空台,,,",
        "172014,0001000,鞍月,,,",
    ],
    "town_pos": [
        "lg_code,machiaza_id,rep_lon,rep_lat",
        "131041,0023002,139.69,35.69",
        "131041,0099000,139.71,35.71",
        "172014,0001000,136.62,36.59",
    ],
    "rsdt": [
        "lg_code,machiaza_id,blk_id,rsdt_id,rsdt2_id,oaza_cho,chome,koaza,blk_num,rsdt_num,rsdt_num2",
        "131041,0023002,008,001,,西新宿,２丁目,,8,1,",
        "131041,0023002,008,001,00002,西新宿,２丁目,,8,1,2",
        "131041,0099000,003,300,,大字架空台,,,3,300,",
        "131041,0099000,004,001,,大字架空台,,,A,1,",
        "131041,0099000,005,001,,大字架空台,,,5,1,",
        'x,"y',
    ],
    "rsdt_pos": [
        "lg_code,machiaza_id,blk_id,rsdt_id,rsdt2_id,rep_lon,rep_lat",
        "131041,0099000,003,300,,139.7125,35.7125",
        "131041,0023002,008,001,00002,139.6925,35.6875",
        "131041,0023002,008,001,,139.6917,35.6895",
    ],
}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, *lines, encoding="utf-8-sig"):
    Path(name).write_text("\n".join(lines) + "\n", encoding)
    return name


def feature(shape, **properties):
    shape = shapely.Point(*shape) if isinstance(shape, tuple) else shape
    return {"type": "Feature", "properties": properties, "geometry": shape.__geo_interface__}


def geojson(name, *features, **members):
    return write(name, json.dumps({"type": "FeatureCollection", **members, "features": features}))


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def registry(*tables):
    for table in tables:
        Path(f"{table}.zip").write_bytes(zipped({f"{table}.csv": "\n".join(REGISTRY[table])}))
    return [f"{table}.zip" for table in tables]


def locating(*files):
    build(files).gazetteer.save("built")
    gazetteer = gl.Gazetteer.builtin().merged(gl.Gazetteer.load("built"))
    return lambda text: gl.locate(text, gazetteer=gazetteer)


def point(where):
    return round(where.lat, 4), round(where.lon, 4)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp932"])
def test_a_shelter_is_found_after_its_municipality(encoding):
    locate = locating(write("list.csv", HEADER, *SHELTERS, encoding=encoding))
    assert point(locate("金沢市の中央公民館に避難")) == (36.51, 136.61)
    assert point(locate("石川県小松市 中央公民館")) == (36.41, 136.45)
    for text in "金沢市立鷹ノ羽台小学校", "金沢市 鷹ノ羽台小学校", "鷹ノ羽台小学校体育館にいます":
        assert point(locate(text)) == (36.52, 136.62)
    where = locate("札幌市のぽんぽこ交流会館")
    assert (where.ward, where.mentions[-1].external_ids) == ("厚別区", {"gsi": "E8"})


def test_a_common_name_is_found_once_its_municipality_is_known():
    locate = locating(write("list.csv", HEADER, *SHELTERS))
    for text in "中央公民館（小松市）", "小松市で断水。中央公民館に避難した":
        assert point(locate(text)) == (36.41, 136.45)
    for text in (
        "中央公民館に避難",
        "輪島市で断水。中央公民館に避難",
        "金沢市と小松市。中央公民館へ",
    ):
        assert not any(mention.external_ids for mention in locate(text).mentions)
    expected = gl.locate("中央公民館に避難", near="金沢市", gazetteer="built")
    assert point(expected) == (36.51, 136.61)


def test_a_table_of_mentions_joins_back_to_the_list():
    locate = locating(write("list.csv", HEADER, *SHELTERS))
    found = locate(["小松市の中央公民館", "兼六園にいます"]).mentions_frame()
    assert found["external_ids"].to_list() == [None, "gsi=E2", "gsi=E7"]


def test_a_list_replaces_nothing_and_makes_no_place_of_a_word():
    locate = locating(write("list.csv", HEADER, *SHELTERS))
    for text in (
        "高台に逃げた",
        "セブンイレブンに寄る",
        "吉祥寺で飲む",
        "金沢市の高台",
        "福岡市の天神",
    ):
        before, after = gl.locate(text), locate(text)
        assert (after.region, after.lat) == (before.region, before.lat)
        assert [m.id for m in after.mentions] == [m.id for m in before.mentions]
    where = locate("金沢市の兼六園")
    assert where.mentions[-1].id == gl.locate("兼六園").mentions[0].id
    assert point(where) == (36.5625, 136.6625)


def test_bad_rows_are_counted_and_named():
    rows = [
        "1,E1,石川県金沢市,,,36.5,136.6,",
        "2,E2,石川県金沢市,南交流会館,,北,136.6,",
        "3,E3,石川県金沢市,北交流会館,,136.6,36.5,",
        "4,E4,石川県金沢市,東,交流会館,,36.5,136.6,",
        '5,E5,石川県金沢市,"西交流会館,,36.5,136.6,',
        '6,E6,石川県無い市,中交流会館,,36.56,136.65,"二行の\n備考"',
    ]
    gazetteer, notes = build(write("list.csv", HEADER, *rows))
    assert [(entity.name, entity.sites) for entity in gazetteer] == [("中交流会館", {17201: 1})]
    assert notes == [
        "list.csv: 国土地理院's shelters, 6 rows",
        "  2 rows skipped, with too few or too many cells: line 5, 6",
        "  1 row skipped, with no name: line 2",
        "  2 rows skipped, with no point in Japan: line 3, 4",
    ]


@pytest.mark.parametrize("delimiter", ",\t;")
def test_shelters_that_went_through_a_spreadsheet(delimiter):
    rows = "避難所の一覧", "", HEADER, SHELTERS[0].replace("36.51", "３６．５１"), SHELTERS[1]
    gazetteer, _ = build(write("list.csv", *(row.replace(",", delimiter) for row in rows)))
    assert sorted(map(point, gazetteer)) == [(36.41, 136.45), (36.51, 136.61)]


@pytest.mark.parametrize("encoding", ["utf-8", "cp932"])
def test_a_damaged_character_costs_only_its_row(encoding):
    data, name = "\n".join([HEADER, *SHELTERS]).encode(encoding), "兼六園".encode(encoding)
    Path("list.csv").write_bytes(data.replace(name, name[:-1]))
    gazetteer, notes = build("list.csv")
    assert "  1 row skipped, with a damaged name: line 8" in notes
    assert gazetteer.lookup("ぽんぽこ交流会館")


def test_the_registry_as_a_spreadsheet_saves_it():
    rows = (row.replace(",00", ",") for row in REGISTRY["town"])
    gazetteer, _ = build([write("town.csv", *rows, encoding="cp932"), *registry("town_pos")])
    assert [entity.name for entity in gazetteer] == ["西新宿", "架空台", "鞍月"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("delimiter", ",\t;")
def test_the_registry_with_other_separators_and_a_title(delimiter, line_end):
    for table, rows in REGISTRY.items():
        text = line_end.join(["住所の一覧", *rows]).replace(",", delimiter)
        text = text.replace(f"{delimiter}00002", f"{delimiter}2.0")
        Path(table).write_bytes(
            text.replace("139.", "139." if delimiter == "," else "139,").encode()
        )
    gazetteer, notes = build(REGISTRY)
    assert list(gazetteer) == list(build(registry(*REGISTRY)).gazetteer)
    assert "  1 row skipped, in no known municipality: line 8" in notes


def test_shelters_with_other_headers_and_decimal_commas():
    rows = "共通id;施設・場所名;緯度（度）;経度（度）", "E1;ぽんぽこ交流会館;36,51;136,61"
    [hall] = build(write("list.csv", *rows)).gazetteer
    assert (hall.external_ids, point(hall)) == ("gsi=E1", (36.51, 136.61))


def test_several_lists_join_and_keep_their_credits():
    same = feature((136.61, 36.51), **{"施設・場所名": "中央公民館"})
    inn = feature((136.66, 36.57), name="ぽんぽこ旅館")
    files = [
        write("a.csv", HEADER, SHELTERS[0]),
        geojson("b", same),
        geojson("c", inn, attribution="甲"),
    ]
    gazetteer, _ = build(files, credits=["乙"])
    assert [entity.name for entity in gazetteer] == ["中央公民館", "ぽんぽこ旅館"]
    assert [credit[:5] for credit in gazetteer.credits] == ["国土地理院", "甲", "乙"]


def test_a_chain_is_left_out_and_namesakes_get_their_own_ids():
    shops = [feature((136.65 + at / 50, 36.55), name="ぽんぽこ書房") for at in range(4)]
    shrines = [feature((136.65 + at / 50, 36.55), name="八幡神社") for at in range(2)]
    gazetteer, notes = build(geojson("list", *shops, *shrines))
    assert len({entity.id for entity in gazetteer}) == len(gazetteer) == 2
    assert notes[-1].startswith("4 places skipped")
    assert "ぽんぽこ書房" in notes[-1]


def test_features_of_any_shape_even_one_to_a_line():
    park = feature(shapely.box(136.65, 36.55, 136.652, 36.552), 名称="鷹ノ羽台公園", wikidata="Q1")
    lines = json.dumps(park), '{"type": "Feature", "prop', json.dumps(park | {"geometry": None})
    Path("list.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    assert len(build("list.gz").notes) == 3
    where = locating("list.gz")("鷹ノ羽台公園で花見")
    assert (where.municipality, point(where)) == ("金沢市", (36.551, 136.651))
    assert where.mentions[0].external_ids == {"wikidata": "Q1"}


@pytest.mark.parametrize(
    ("cells", "name"),
    [
        ({"P29_003": "16001", "P29_004": "鷹ノ羽台小学校", "P29_005": "本町1-1"}, "鷹ノ羽台小学校"),
        ({"P29_004": "16001", "P29_005": "鷹ノ羽台小学校", "P29_006": "本町1"}, "鷹ノ羽台小学校"),
        ({"P35_003": "石川県", "P35_004": "金沢市", "P35_006": "鷹ノ羽台"}, "道の駅鷹ノ羽台"),
    ],
)
def test_the_name_is_found_among_numbered_columns(cells, name):
    gazetteer, _ = build(geojson("list", feature((136.65, 36.55), **cells)))
    assert gazetteer[0].name == name
    assert "国土数値情報" in gazetteer.credits[0]


def test_overtures_geoparquet():
    rows = {
        "id": ["a1", "a2"],
        "geometry": [shapely.Point(136.65, 36.55).wkb, b"broken"],
        "names": [{"primary": "鷹ノ羽台ホテル", "rules": [1]}, {"primary": "別館", "rules": []}],
        "categories": [{"primary": "hotel"}] * 2,
    }
    pl.DataFrame(rows).write_parquet("places", metadata={"geo": '{"primary_column": "geometry"}'})
    (hotel,), notes = build("places")
    assert (hotel.name, hotel.kind, hotel.external_ids) == (
        "鷹ノ羽台ホテル",
        "hotel",
        "overture=a1",
    )
    assert notes[1] == "  1 row skipped, with no point in Japan: row 2"


def test_openstreetmap():
    osmium = pytest.importorskip("osmium")
    mutable = osmium.osm.mutable
    crossing = {"name": "鷹ノ羽台北", "highway": "traffic_signals"}
    hotel = {"name": "Takanoha", "name:ja": "鷹ノ羽台ホテル", "tourism": "hotel", "wikidata": "Q7"}
    road = {"name": "鷹ノ羽台通り", "highway": "tertiary"}
    park = {"name": "鷹ノ羽台公園", "leisure": "park", "type": "multipolygon"}
    nodes = {(136.65, 36.55): crossing, (136.652, 36.55): hotel, (136.652, 36.552): {}}
    with osmium.SimpleWriter("area.osm.pbf") as file:
        for number, (location, tags) in enumerate(nodes.items(), 1):
            file.add_node(mutable.Node(id=number, location=location, tags=tags))
        file.add_way(mutable.Way(id=1, nodes=[1, 2], tags=road))
        file.add_way(mutable.Way(id=2, nodes=[2, 3, 99], tags=road))
        file.add_way(mutable.Way(id=3, nodes=[1, 2, 3, 1]))
        file.add_relation(mutable.Relation(id=1, members=[("w", 3, "outer")], tags=park))
    gazetteer, _ = build("area.osm.pbf")
    assert sorted(entity.kind for entity in gazetteer) == ["crossing", "hotel", "park", "street"]
    assert "OpenStreetMap" in gazetteer.credits[0]
    locate = locating("area.osm.pbf")
    assert locate("鷹ノ羽台ホテルに泊まる").mentions[0].external_ids == {
        "osm": "node/2",
        "wikidata": "Q7",
    }
    assert point(locate("金沢市の鷹ノ羽台北交差点で事故")) == (36.55, 136.65)
    assert locate("鷹ノ羽台通りが渋滞").municipality == "金沢市"
    Path("cut.pbf").write_bytes(Path("area.osm.pbf").read_bytes()[:-20])
    with pytest.raises(ValueError, match=r"cut\.pbf is cut off"):
        build("cut.pbf")


def test_openstreetmap_takes_nothing_from_towns_roads_or_brands():
    osmium = pytest.importorskip("osmium")
    mutable = osmium.osm.mutable
    nodes = [
        {"name": "もりの里三丁目", "highway": "traffic_signals"},
        {"name": "もりの里二丁目", "highway": "bus_stop"},
        {"name": "もりの里一丁目", "place": "neighbourhood"},
        {"name": "セブン-イレブン", "shop": "convenience"},
        {"name": "ぽんぽこ珈琲", "amenity": "cafe", "brand": "ぽんぽこ珈琲"},
        {
            "name": "ぽんぽこ珈琲",
            "amenity": "cafe",
            "brand": "ぽんぽこ珈琲",
            "branch": "鷹ノ羽台店",
        },
    ]
    with osmium.SimpleWriter("area.osm.pbf") as file:
        for number, tags in enumerate(nodes, 1):
            file.add_node(
                mutable.Node(id=number, location=(136.65, 36.5 + number / 100), tags=tags)
            )
        file.add_way(mutable.Way(id=1, nodes=[1, 2], tags={"name": "国道8号", "highway": "trunk"}))
    locate = locating("area.osm.pbf")
    towns = [f"もりの里{number}丁目" for number in "一二三"]
    for name in *towns, "のセブンイレブン", "のぽんぽこ珈琲", "の国道8号":
        before, after = gl.locate(f"金沢市{name}"), locate(f"金沢市{name}")
        assert [m.id for m in after.mentions] == [m.id for m in before.mentions]
        assert point(after) == point(before)
    names = "もりの里三丁目交差点", "もりの里二丁目バス停", "ぽんぽこ珈琲鷹ノ羽台店"
    assert [point(locate(f"金沢市の{name}で"))[0] for name in names] == [36.51, 36.52, 36.56]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("東京都新宿区西新宿2丁目8番1号", (35.6895, 139.6917)),
        ("西新宿２－８－１で火事", (35.6895, 139.6917)),
        ("新宿区西新宿二丁目8-1-2", (35.6875, 139.6925)),
        ("新宿区架空台3-300", (35.7125, 139.7125)),
    ],
)
def test_a_house_gets_its_own_point(text, expected):
    where = locating(*registry(*REGISTRY))(text)
    assert (point(where), where.precision) == (expected, "point")


def test_a_registered_town_gains_an_id_and_loses_nothing():
    locate = locating(*registry(*REGISTRY))
    for text in "新宿区西新宿2丁目", "西新宿6丁目", "西新宿で飲む", "金沢市鞍月", "〒160-0023":
        before, after = gl.locate(text).mentions[0], locate(text).mentions[0]
        assert (after.id, after.lat, after.confidence) == (before.id, before.lat, before.confidence)
    assert locate("新宿区西新宿2-8-1").mentions[0].external_ids == {"abr": "1310410023002"}
    assert locate("金沢市鞍月").mentions[0].external_ids == {"abr": "1720140001000"}


def test_the_registry_as_a_zip_of_zips_with_bad_rows():
    inner = {name: Path(name).read_bytes() for name in registry("rsdt_pos", "rsdt")}
    Path("all.zip").write_bytes(zipped(inner))
    gazetteer, notes = build("all.zip")
    assert len(gazetteer) == 2
    assert notes[2:] == [
        "  1 row skipped, in no known municipality: line 7",
        "  1 row skipped, with a block or house that is no number: line 5",
        "  1 row skipped, with no point in the other file: line 6",
    ]


def test_a_file_that_gives_nothing_is_refused_with_the_cause():
    for files, cause in [
        (registry("rsdt"), "give the file of their points"),
        (write("own.csv", "name,location", "甲,石川県"), "own.csv is not"),
        (write("empty.csv", HEADER), "no place in Japan"),
        (geojson("paris", feature((2.3, 48.8), name="Louvre")), "no point in Japan"),
        (geojson("none"), "no property called name"),
    ]:
        with pytest.raises(ValueError, match=cause):
            build(files)


def test_a_car_park_stands_for_its_hall():
    row = "1,E1,石川県金沢市,鷹ノ羽台会館駐車場,,36.51,136.61,"
    assert point(locating(write("list.csv", HEADER, row))("金沢市の鷹ノ羽台会館")) == (
        36.51,
        136.61,
    )


@given(st.text("金沢市立小学校 （）ア1", max_size=14))
def test_a_shortened_name_is_a_part_of_the_name(name):
    assert all(text in name and text != name for text in spellings.shortened(name))


def test_the_real_lists(shared):
    lists = shared / "lists"
    shelters = lists / "gsi-shelters-17201.geojson"
    locate = locating(shelters, lists / "osm-2014.geojson.gz", *lists.glob("mt_*.zip"))
    rows = json.loads(shelters.read_text("utf-8"))["features"]
    found = [locate("金沢市 " + row["properties"]["施設・場所名"]).lat for row in rows]
    errors = [
        abs(lat - row["geometry"]["coordinates"][1]) for lat, row in zip(found, rows, strict=True)
    ]
    assert sum(error < 0.004 for error in errors) >= 0.95 * len(rows)
    assert locate("和歌山市今福1-7-8").precision == "point"
