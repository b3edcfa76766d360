import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import bootstrap

from geoloc_rs.evaluation.significance import interval, sign_test


def test_sign_test_ignores_ties():
    a, b = [True] * 5 + [True, False] * 9, [False] * 5 + [True, False] * 9
    assert sign_test(a, b) == sign_test(b, a) == pytest.approx(2 / 2**5)
    assert sign_test(a, a) == 1


@pytest.mark.parametrize("decimals", [0, 6])
def test_interval_agrees_with_scipy(decimals):
    values = np.random.default_rng(0).exponential(size=300).round(decimals)
    random = np.random.default_rng(0)
    expected = bootstrap(
        [values], np.mean, method="percentile", random_state=random
    ).confidence_interval
    assert interval(values) == pytest.approx(expected, abs=0.01)


def test_copies_inside_a_group_add_no_certainty():
    values = np.arange(40) % 2
    copies = np.repeat(values, 25)
    assert interval(copies, np.repeat(np.arange(40), 25)) == pytest.approx(interval(values))
    assert np.ptp(interval(copies)) < np.ptp(interval(values)) / 4


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_rows_without_a_group_stand_alone(missing):
    assert interval(range(9), [missing] * 9) == interval(range(9))


def test_one_group_gives_no_interval():
    assert np.isnan(interval([0, 1], ["a", "a"])).all()


@given(st.lists(st.tuples(st.integers(-9, 9), st.integers(0, 5)), min_size=2))
def test_interval_stays_among_the_values_and_repeats(rows):
    values, groups = zip(*rows, (0, "other"), strict=True)
    low, high = interval(values, groups)
    assert min(values) <= low <= high <= max(values)
    assert interval(values, groups) == (low, high)


def test_bad_arguments():
    with pytest.raises(ValueError, match="same rows"):
        sign_test([True], [True, False])
    with pytest.raises(ValueError, match="True or False"):
        sign_test([13], [27])
    with pytest.raises(ValueError, match="finite"):
        interval([1, np.nan])
    with pytest.raises(ValueError, match="2 values but 1 groups"):
        interval([1, 2], ["a"])


def test_rows_with_a_blank_group_stand_alone():
    values = np.random.default_rng(0).random(60)
    assert interval(values, ["", None] * 30) == interval(values)
