import numpy as np
import pandas as pd
import pytest

import geoloc_rs as gl

PROFILES = {
    "横浜": "神奈川県",
    "神奈川の端っこ": "神奈川県",
    "Tokyo, Japan": "東京都",
    "ちば": "千葉県",
    "大阪府大阪市": "大阪府",
    "広島の府中": "広島県",
    "札幌⇔小樽": "北海道",
    "東京⇔大阪": None,
    "東京/横浜": None,
    "北海道 / 沖縄": None,
    "府中": None,
    "関東": None,
    "日本": None,
    "布団の中": None,
    "ニューヨーク": None,
    "13": None,
    # Where somebody used to live is not their label.
    "大阪出身": None,
    "大阪出身 東京在住": "東京都",
    "福岡→東京": "東京都",
    "福岡(18年)→東京(5年)": "東京都",
    "東京←福岡": "東京都",
    "埼玉県民": "埼玉県",
    "元福岡在住": None,
    "沖縄が好き": None,
}


def test_names_in_any_spelling():
    found = gl.labels_from_names(["東京", " tokyo", 13, "01", "JP-47", "ハワイ", " ", None, np.nan])
    assert found.labels == ["東京都"] * 3 + ["北海道", "沖縄県"] + [None] * 4
    assert found.usable.tolist() == [True] * 5 + [False] * 4
    assert found.problems == {"naming no region": 1, "empty": 3}
    assert str(found).startswith("5 of 9 rows have a label; 1 naming no region ('ハワイ')")


@pytest.mark.parametrize(
    "column", [list, np.array, lambda values: pd.Series(values, dtype="Float64")]
)
def test_points(column):
    found = gl.labels_from_points(column([35.63, 35.10, np.nan]), column([139.88, 129.04, 139.0]))
    assert found.labels == ["千葉県", None, None]
    assert found.problems == {"outside every region": 1, "empty": 1}


def test_swapped_coordinates_are_named_as_the_cause():
    with pytest.raises(ValueError, match="swapped"):
        gl.labels_from_points([139.88], [35.63])


@pytest.mark.parametrize(("profile", "label"), PROFILES.items())
def test_profiles(profile, label):
    assert gl.labels_from_profiles([profile]).labels == [label]


def test_profiles_without_a_label_are_counted_by_cause():
    found = gl.labels_from_profiles(["横浜", "東京⇔大阪", "東京⇔大阪", "布団の中", "", None])
    assert found.problems == {"naming several regions": 2, "naming no region": 1, "empty": 2}
    assert "東京⇔大阪" in str(found)


def test_labels_follow_a_grouping():
    regions = gl.RegionSet.from_grouping({"東京都": "関東", "神奈川県": "関東", "大阪府": "関西"})
    assert gl.labels_from_names(["Tokyo", "関西"], regions).labels == ["関東", "関西"]
    assert gl.labels_from_points([35.45], [139.64], regions).labels == ["関東"]
    profiles = ["東京/横浜", "東京⇔大阪", "東京⇔札幌"]
    assert gl.labels_from_profiles(profiles, regions).labels == ["関東", None, None]
