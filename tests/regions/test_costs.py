import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone

from geoloc_rs.regions import RegionSet, costs, prefectures
from geoloc_rs.regions.costs import Cost


def test_prefecture_costs():
    labels = ["東京", "Yamanashi", "群馬県"]
    assert costs.adjacency().select(labels).tolist() == [[0, 0, 2], [0, 0, 2], [2, 2, 0]]
    assert costs.area().select(labels).tolist() == [[0, 2, 0], [2, 0, 2], [0, 2, 0]]
    expected = (0.5 + np.minimum(prefectures().distances(), 600) / 400) * (1 - np.eye(47))
    np.testing.assert_allclose(costs.distance().matrix, expected)


def test_a_small_set_uses_the_whole_range():
    wards = RegionSet.from_points(["a", "b", "c"], [35.0, 35.05, 35.1], [139] * 3)
    assert costs.distance(wards).matrix[0] == pytest.approx([0, 1.25, 2])
    with pytest.raises(ValueError, match="not grouped into areas"):
        costs.area(wards)


@given(st.permutations(range(5)), st.integers(0, 5))
def test_costs_follow_their_labels(order, count):
    matrix = np.arange(25).reshape(5, 5) * (1 - np.eye(5, dtype=int))
    chosen = order[:count]
    selected = Cost(list("abcde"), matrix).select(np.array(list("abcde"))[chosen])
    assert selected.dtype == np.float64
    assert selected.tolist() == [[matrix[i, j] for j in chosen] for i in chosen]


def test_labels_that_do_not_fit_are_named():
    with pytest.raises(ValueError, match="no label '江戸', 0;"):
        costs.adjacency().select(["東京", "江戸", 0])
    with pytest.raises(ValueError, match="'東京', 'Tokyo' all mean 東京都"):
        costs.adjacency().select(["東京", "大阪", "Tokyo"])


@pytest.mark.parametrize(
    ("labels", "matrix", "message"),
    [
        ([1, 2], [[False, True], [True, False]], "from_adjacency"),
        ([1, 2], [[0, -1], [1, 0]], "not negative"),
        ([1, 2], [[0, np.nan], [1, 0]], "finite"),
        ([1, 2], [[1, 0], [0, 1]], "diagonal"),
        ([1, 2, 3], [[0, 1], [1, 0]], "3 × 3"),
        ([1, 1], [[0, 1], [1, 0]], "repeated"),
        (["a", "b"], pd.DataFrame([[0, 1], [2, 0]], ["b", "a"], ["b", "a"]), "order"),
    ],
)
def test_bad_costs(labels, matrix, message):
    with pytest.raises(ValueError, match=message):
        Cost(labels, matrix)


def test_from_adjacency():
    cost = costs.from_adjacency(iter("abc"), [[0, 1, 0], [1, 0, 0], [0, 0, 0]])
    assert cost.matrix.tolist() == [[0, 0, 2], [0, 0, 2], [2, 2, 0]]
    with pytest.raises(ValueError, match="True and False"):
        costs.from_adjacency([1, 2], [[0, 2], [2, 0]])


@pytest.mark.parametrize(
    "duplicate",
    [copy.deepcopy, lambda c: pickle.loads(pickle.dumps(c)), lambda c: clone(c, safe=False)],
)
def test_copies_keep_their_spellings(duplicate):
    twin = duplicate(costs.adjacency())
    assert twin.select(["Tokyo", "大阪"]).tolist() == [[0, 2], [2, 0]]
    assert not twin.matrix.flags.writeable
