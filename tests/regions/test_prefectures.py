import copy
import csv
import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.regions import RegionSet, japan, prefectures
from geoloc_rs.regions.spelling import key

JAPAN = prefectures()


def name_at(lat, lon):
    index = JAPAN.at(lat, lon)
    return JAPAN.names[index] if index >= 0 else None


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        (
            "東京都",
            ["東京", " 東京都\u3000", "Tokyo", "TOKYO", "Ｔｏｋｙｏ", "Tōkyō-to", "Toukyou"],
        ),
        ("東京都", [13, 13.0, np.int8(13), np.float32(13), "13", "１３", "13.0", "JP-13"]),
        ("東京都", ["とうきょう", "トウキョウト", "ﾄｳｷｮｳﾄ", "Tokyo Metropolis", "13_東京都"]),
        ("京都府", ["京都", "きょうと", "Kyoto", "Kyoto-fu", "Kyôto"]),
        ("北海道", ["01", 1, "jp-01", "Hokkaido", "ホッカイドウ", "\ufeff北海道"]),
        ("大阪府", ["Osaka Prefecture", "Ōsaka", "Ohsaka", "Oosaka-fu", "Osaka Pref."]),
        ("岐阜県", ["ぎふ", "ｷﾞﾌ", "Gihu", "Gifu ken"]),
        ("群馬県", ["Gunma", "Gumma"]),
        ("長崎県", ["⻑崎", "長﨑県", "長 崎", "長崎縣"]),
    ],
)
def test_spellings(name, spellings):
    assert [JAPAN.names[i] for i in JAPAN.indices(spellings)] == [name] * len(spellings)


@pytest.mark.parametrize(
    "label",
    [
        None,
        np.nan,
        pd.NA,
        True,
        0,
        48,
        -13,
        13.5,
        "1.3",
        "1-3",
        "",
        "北海",
        "東京県",
        "きふ",
        "9" * 5000,
    ],
    ids=lambda label: repr(label)[:10],
)
def test_other_labels_are_not_prefectures(label):
    assert JAPAN.find(label) is None


def test_no_spelling_is_shared():
    for index, row in enumerate(japan.facts()):
        assert {japan.spellings()[key(name)] for name in japan._spell(row)} == {index}


@given(st.lists(st.integers(0, 46)), st.sampled_from([list, iter, np.array, pd.Series, pl.Series]))
def test_indices_take_any_column(rows, column):
    assert JAPAN.indices(column([JAPAN.names[row] for row in rows])).tolist() == rows


def test_unknown_labels_are_named():
    with pytest.raises(ValueError, match="called '江戸', None;"):
        JAPAN.indices(["東京", "江戸", None, "江戸"])
    with pytest.raises(TypeError, match="single string"):
        JAPAN.indices("東京")
    with pytest.raises(ValueError, match="one column"):
        JAPAN.indices(pd.DataFrame({"label": ["東京"]}))


def test_facts():
    assert len(JAPAN) == 47
    assert JAPAN.weights.sum() == 126_146_099
    assert JAPAN.distances()[12, 26] == pytest.approx(395, abs=1)
    for pair in ("北海道", "青森"), ("山口", "福岡"), ("鹿児島", "沖縄"), ("東京", "山梨"):
        assert JAPAN.neighbours[tuple(JAPAN.indices(pair))]
    assert not JAPAN.neighbours[tuple(JAPAN.indices(["大阪", "滋賀"]))]
    assert not JAPAN.neighbours.diagonal().any()
    mie = JAPAN.find("三重")
    assert (len(set(JAPAN.areas)), JAPAN.areas[mie]) == (9, "東海")
    assert (len(set(prefectures(8).areas)), prefectures(8).areas[mie]) == (8, "近畿")


def test_facts_agree_with_the_reference(shared):
    rows = json.loads((shared / "reference/prefectures.json").read_bytes())["prefectures"]
    for index, row in enumerate(rows):
        assert JAPAN.indices([row["name"], row["kana"], row["romaji"]]).tolist() == [index] * 3
        assert JAPAN.neighbours[index, JAPAN.indices(row["land_adjacent"])].all()


@pytest.mark.parametrize(
    ("lat", "lon", "name"),
    [
        (35.632, 139.881, "千葉県"),  # Reclaimed land at Maihama
        (34.434, 135.233, "大阪府"),  # Kansai airport
        (33.932, 135.969, "和歌山県"),  # The exclave of Kitayama
        (27.094, 142.192, "東京都"),  # Chichijima
        (30.484, 140.303, "東京都"),  # Torishima
        (24.468, 123.004, "沖縄県"),  # Yonaguni
        (34.200, 129.290, "長崎県"),  # Tsushima
        (35.100, 129.040, None),  # Busan
        (45.910, 142.080, None),  # The tip of Sakhalin
        (39.000, 135.000, None),  # The Sea of Japan
        (0, 0, None),
        (np.nan, 139.7, None),
        (None, None, None),
    ],
)
def test_points(lat, lon, name):
    assert name_at(lat, lon) == name


def test_offices_lie_in_their_prefectures():
    assert JAPAN.at(JAPAN.lat, JAPAN.lon).tolist() == list(range(47))
    assert JAPAN.at([], []).tolist() == []


@pytest.mark.parametrize("table", ["stations", "municipal_offices"])
def test_real_points(shared, table):
    with (shared / f"reference/{table}.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    found = JAPAN.at([row["lat"] for row in rows], [row["lon"] for row in rows])
    assert np.mean(found == JAPAN.indices(row["prefecture"] for row in rows)) >= 0.999


def test_bad_coordinates_name_their_cause():
    with pytest.raises(ValueError, match="swapped"):
        JAPAN.at(JAPAN.lon, JAPAN.lat)
    with pytest.raises(ValueError, match="decimal degrees"):
        JAPAN.at([354122], [1394130])
    with pytest.raises(ValueError, match="2 latitudes but 1"):
        JAPAN.at([35, 36], [139])


@pytest.mark.parametrize(
    "clone",
    [
        copy.deepcopy,
        lambda regions: pickle.loads(pickle.dumps(regions)),
        lambda regions: RegionSet.from_state(regions.to_state()),
    ],
)
def test_copies_are_whole_and_immutable(clone):
    twin = clone(JAPAN)
    assert (twin.names, twin.areas, twin.find("Tokyo")) == (JAPAN.names, JAPAN.areas, 12)
    assert (twin.neighbours == JAPAN.neighbours).all()
    assert twin.at(35.69, 139.69) == 12
    with pytest.raises(ValueError, match="read-only"):
        twin.lat[0] = 0
    with pytest.raises(AttributeError):
        twin.names = ()


def test_names_and_scores_need_only_numpy():
    code = """
import sys
from geoloc_rs.results.metrics import evaluate
from geoloc_rs.regions import costs, prefectures
evaluate(["Tokyo"], [13]), costs.distance(), prefectures().to_state()
print({"shapely", "polars", "scipy", "sklearn", "matplotlib"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
