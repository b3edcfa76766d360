"""A user's table of names: its ids, and rows that are limited to a place or a meaning."""

import pytest

import geoloc_rs as gl


@pytest.fixture
def table(tmp_path):
    def write(*lines):
        (path := tmp_path / "names.csv").write_text("\n".join(lines), "utf-8")
        return path

    return write


def ids(text, gazetteer=None):
    return [mention.id for mention in gl.locate(text, gazetteer=gazetteer).mentions]


def test_striking_a_mayor_in_his_prefecture_leaves_the_town(table):
    names = table("name,kind,location", "門川,not_place,京都府")
    found = gl.locate("京都市の門川が会見した", gazetteer=names)
    assert [mention.surface for mention in found.mentions] == ["京都市"]
    for text in "門川に着いた", "宮崎県の門川で釣り", "門川町に着いた":
        assert gl.locate(text, gazetteer=names).municipality == "門川町"


@pytest.mark.parametrize(
    "row",
    [
        "府中市,not_place,東京都,",
        "府中市,not_place,,東京都",
        "府中市,not_place,,municipality:13206:府中市",
    ],
)
def test_one_meaning_is_struck_and_the_other_stays(table, row):
    names = table("name,kind,location,replaces", row)
    assert ids("府中市に着いた") == ["municipality:13206:府中市"]
    assert ids("府中市に着いた", names) == ["municipality:34208:府中市"]


def test_a_place_replaces_only_the_meanings_named(table):
    names = table("name,location,replaces", "伊達市,北海道札幌市,北海道")
    assert ids("福島県伊達市", names) == ["municipality:07213:伊達市"]
    assert gl.locate("北海道の伊達市", gazetteer=names).municipality == "札幌市"


def test_an_id_that_the_name_does_not_have_is_refused(table):
    with pytest.raises(ValueError, match=r"line 2.*municipality:13206:府中市"):
        ids("府中市", table("name,kind,replaces", "府中市,not_place,municipality:1:府中"))


@pytest.mark.parametrize("kind", ["", "museum", "tower"])
def test_a_place_that_is_given_a_point_or_a_kind_keeps_its_id(table, kind):
    names = table("name,kind,lat,lon", f"東京タワー,{kind},35.6586,139.7454")
    where = gl.locate("東京タワーに登った", gazetteer=names)
    assert (where.lat, where.precision, where.municipality) == (35.6586, "point", "港区")
    assert ids("東京タワーに登った", names) == ids("東京タワーに登った")


def test_a_name_may_be_wrapped_or_padded_in_its_cell(table):
    names = table("name,location", '"ぽんぽこ\n別館\0",長野県松本市')
    assert ids("ぽんぽこ別館に泊まる", names) == ["place:20202:ぽんぽこ 別館"]


def test_further_columns_of_ids_are_kept(table):
    names = table(
        "name,location,id,Wikidata,shelter_id,施設コード,paid,note,osm",
        "ぽんぽこ荘,長野県,007,Q1,S|9,12,yes,x, ",
    )
    [mention] = gl.locate("ぽんぽこ荘", gazetteer=names).mentions
    assert mention.external_ids == {"own": "007", "wikidata": "Q1", "shelter": "S 9", "施設": "12"}


def test_a_row_of_totals_is_no_place(table):
    names = table("name,lat,lon", "ぽんぽこ荘,36.06,136.22", "合計,36.06,136.22")
    with pytest.warns(UserWarning, match="line 3: skipped a row of totals"):
        assert len(ids("ぽんぽこ荘の合計", names)) == 1


def test_headers_are_spelled_as_in_any_table_and_r_writes_na(table):
    header = "名 称,住所,別名,緯度（度）,東経"
    names = table(header, "ぽんぽこ荘,福井県,NA,36.25,136.25", "たぬき亭,福井県福井市,NA,NA,NA")
    inn, diner = gl.locate(["ぽんぽこ荘に泊まる", "たぬき亭で昼"], gazetteer=names)
    assert (inn.lat, inn.lon, diner.municipality) == (36.25, 136.25, "福井市")
    assert ids("NAに来た", names) == []


def test_a_fault_of_the_whole_table_blames_no_other_row(table):
    names = table("name,location", f"{'長' * 300},東京都", "本社,東京都")
    with pytest.raises(ValueError, match=r"names\.csv: a name may have"):
        ids("本社", names)
