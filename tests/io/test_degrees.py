import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.io.degrees import read_degrees
from geoloc_rs.io.tables import open_tables
from geoloc_rs.labelled import read_labelled
from geoloc_rs.places.name_table import read_places


@pytest.mark.parametrize(
    "cell",
    [
        "35.51",
        " ３５．５１ ",
        "35,51",
        "N35.51",
        "35.51°n",
        "北緯35.51度",
        "35度30.6分",
        "+35 30 36",
    ],
)
def test_spellings(cell):
    assert read_degrees(cell) == pytest.approx(35.51)


@given(
    st.sampled_from(["{}度{}分{}秒", "{}°{:02}′{}″", "{}º {}' {}\"", "{}:{}:{}", "{}°{}’{}''"]),
    st.sampled_from([("{}", 1), ("東経{}", 1), ("{} E", 1), ("−{}", -1), ("{}W", -1)]),
    st.tuples(st.integers(0, 179), st.integers(0, 59), st.integers(0, 5999).map(lambda n: n / 100)),
)
def test_degrees_minutes_and_seconds(form, side, parts):
    (wrapper, sign), (degrees, minutes, seconds) = side, parts
    cell = wrapper.format(form.format(*parts))
    assert read_degrees(cell) == pytest.approx(sign * (degrees + minutes / 60 + seconds / 3600))


@pytest.mark.parametrize("cell", [None, "", "NA", "－"])
def test_missing(cell):
    assert math.isnan(read_degrees(cell))


@pytest.mark.parametrize("cell", ["東京", "35度60分", "35.6 139.7", "35.6 39", "-35S", "35.6.1"])
def test_anything_else_is_refused(cell):
    with pytest.raises(ValueError, match="is not a coordinate"):
        read_degrees(cell)


def test_labels_and_names_take_the_same_spellings(tmp_path):
    path = tmp_path / "spots.csv"
    path.write_text("name,text,緯度,経度\n丘の店,雪,43度03分36秒,東経141度21分\n", "utf-8")
    with open_tables(path) as table:
        assert read_labelled(table).labels == ["北海道"]
    place = read_places(path)[0]
    assert (place.lat, place.lon) == pytest.approx((43.06, 141.35))
