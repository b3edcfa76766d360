"""The times of the page that `explore` writes."""

from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.evaluation.explore.times import bar_edges, read_times

FIVE_PAST_TWO = [
    "Fri May 03 2024 14:05:00 GMT+0900 (日本標準時)",
    "2024/05/03 2:05:09 午後 GMT+9",
    "2024-05-03 14:05 UTC+09:00",
    "2024-05-03 10:35 GMT+5:30",
    "2024-05-03 00:05 GMT-5",
    "2024-05-03T00:05-05:00",
    "2024-05-03 00:05:00-05:00",
    "2024-05-03 00:05:00.123456-05:00",
    "2024-05-03 00:05 -05:00",
    "Fri May 03 00:05:00 -0500 2024",
    "Thu, 02 May 2024 22:05:00 PDT",
    "2024-05-03 14:05 JST",
    "2024/5/3 14:05-15:00",
    "2024-05-03 14:05:00-15:00:00",
    "2024-05-03 14:05 - 2024-05-04 09:00",
    "2024/5/3 5:05-6:00 UTC",
    "2024/5/3 14:05～",
    "2024/5/3-14:05",
    "2024/5/3 5:05 (UTC)",
    "2024-05-03T14:05/2024-05-03T15:00",
    "May 3, 2024 2:05-3:00 PM",
    "2024年5月3日 金曜日 午後2時5分から3時まで",
    "2024/05/03(金) 午後2:05",
    "1714712700.000200",
]


@pytest.mark.parametrize(
    ("cell", "time"),
    [
        ("2024/5/3 14:05", "2024-05-03T14:05"),
        ("２０２４年５月３日（金）14時頃", "2024-05-03T14:00"),
        ("令和6年5月3日 14時5分", "2024-05-03T14:05"),
        *((cell, "2024-05-03T14:05") for cell in FIVE_PAST_TWO),
        ("2024年5月3日 午後0時半", "2024-05-03T12:30"),
        ("2024年5月3日 午前9時～午後3時", "2024-05-03T09:00"),
        ("2024/5/3 11:00-1:00 PM", "2024-05-03T11:00"),
        ("2024-05-03 09:00-10:00", "2024-05-03T09:00"),
        ("2024年5月3日14〜15時", "2024-05-03T14:00"),
        ("2024年5月3日14-15時", "2024-05-03T14:00"),
        ("2024/5/3-5/5", "2024-05-03"),
        ("2024年5月3日～5日", "2024-05-03"),
        ("2024-05-03 - 2024-05-05", "2024-05-03"),
        ("2024-05-03 14:05 CST", "NaT"),
        ("R6.5.3", "2024-05-03"),
        ("令和元年5月", "2019-05-01"),
        ("2024-05-03T20:00:00.000Z", "2024-05-04T05:00"),
        ("Fri May 03 20:00:00 +0000 2024", "2024-05-04T05:00"),
        (datetime(2024, 5, 3, 20, tzinfo=UTC), "2024-05-04T05:00"),
        (pd.Timestamp("2024-05-03 14:05"), "2024-05-03T14:05"),
        (date(2024, 5, 3), "2024-05-03"),
        (20240503, "2024-05-03"),
        (202405, "2024-05-01"),
        (2024, "2024-01-01"),
        (1714766400000, "2024-05-04T05:00"),
        *((cell, "NaT") for cell in (None, pd.NaT, np.inf, "", "不明", "5/3", "14:05", 12345, [1])),
    ],
)
def test_times(cell, time):
    np.testing.assert_equal(read_times([cell, "2000-01-01"])[0], np.datetime64(time, "m"))


@given(st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1)), st.integers(-12, 14))
def test_any_time_in_any_zone(time, hours):
    half = "午後" if time.hour >= 12 else "午前"
    cell = f"{time:%Y/%m/%d %I:%M:%S} {half} GMT{hours:+}"
    assert read_times([cell])[0] == np.datetime64(time, "m") + np.timedelta64(9 - hours, "h")


def test_a_column_has_one_order_of_day_and_month():
    for cells in ["3/5/2024", "13/5/2024"], ["5/3/2024", "5/13/2024"]:
        days = read_times([*cells, "2024/5/4 9:00"]).astype("datetime64[D]").astype(str)
        assert days.tolist() == ["2024-05-03", "2024-05-13", "2024-05-04"]
    with pytest.raises(ValueError, match="13/5/2024 has the day first, and 5/14/2024 the month"):
        read_times(["13/5/2024", "5/14/2024"])
    with pytest.raises(ValueError, match="3/5/2024 may have the day first"):
        read_times(["3/5/2024"])


@given(st.integers(-(10**7), 10**8), st.integers(0, 10**8))
def test_bars_hold_every_time(start, span):
    times = np.array([start, start + span], "datetime64[m]")
    unit, edges = bar_edges(times)
    assert edges[0] <= times[0] < edges[1]
    assert edges[-2] <= times[1] < edges[-1]
    assert len(edges) <= 201
    assert unit != "week" or edges[0].item().weekday() == 0
