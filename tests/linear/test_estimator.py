"""DSMPA as its users meet it: inputs, labels, costs and refusals."""

import pickle
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from unittest.mock import Mock

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.utils.estimator_checks import parametrize_with_checks

import geoloc_rs as gl
from geoloc_rs.support import progress

PLACES = np.array(["北海道", "東京都", "神奈川県", "沖縄県"])


def learner(cost=None, **settings):
    return gl.DSMPA(cost, **{"n_steps": 500, "random_state": 0, **settings})


@parametrize_with_checks([gl.DSMPA(n_steps=2000)])
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


def wide_indices(X):
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def unsorted(X):
    order = np.lexsort((-X.indices, X.tocoo().row))
    return sparse.csr_matrix((X.data[order], X.indices[order], X.indptr), X.shape)


def duplicated(X):
    return sparse.csr_matrix((X.data.repeat(2) / 2, X.indices.repeat(2), X.indptr * 2), X.shape)


def read_only(X):
    X = unsorted(X)
    for array in X.data, X.indices, X.indptr:
        array.flags.writeable = False
    return X


def strided(X):
    X.data, X.indices = X.data.repeat(2)[::2], X.indices.repeat(2)[::2]
    return X


FORMS = {
    "int64": wide_indices,
    "unsorted": unsorted,
    "duplicated": duplicated,
    "duplicated float64 int64": lambda X: wide_indices(duplicated(X.astype(np.float64))),
    "read-only": read_only,
    "strided": strided,
    "csr_array": sparse.csr_array,
    "csc": sparse.csc_matrix,
    "duplicated coo": lambda X: duplicated(X).tocoo(),
    "lil": sparse.lil_array,
    "dense": lambda X: X.toarray(),
    "fortran": lambda X: X.toarray(order="F"),
    "lists": lambda X: X.toarray().tolist(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_matrix_gives_the_same_model_and_is_left_alone(problem, form):
    X, y = problem()
    expected, given = learner().fit(X, y), FORMS[form](X.copy())
    before = pickle.dumps(given)
    model = learner().fit(given, y)
    np.testing.assert_array_equal(model.coef_, expected.coef_)
    np.testing.assert_allclose(
        model.decision_function(given), expected.decision_function(X), atol=1e-5
    )
    assert pickle.dumps(given) == before


@pytest.mark.parametrize(
    ("part", "value", "cause"),
    [
        ("indices", 40, "out of range"),
        ("indices", -1, "out of range"),
        ("indices", 2**32 + 1, "out of range"),
        ("indptr", 10**6, "index pointer"),
        ("data", np.nan, "NaN"),
        ("data", np.inf, "infinity"),
        ("data", 1e300, "beyond"),
    ],
)
def test_a_bad_matrix_is_refused_and_leaves_the_model_unchanged(problem, part, value, cause):
    X, y = problem()
    model, bad = learner().fit(X, y), wide_indices(X.astype(np.float64))
    getattr(bad, part)[-2] = value
    for call in learner().fit, model.partial_fit, lambda X, _: model.predict(X):
        with pytest.raises(ValueError, match=cause):
            call(bad, y)
    untouched = learner().fit(X, y)
    np.testing.assert_array_equal(model.partial_fit(X, y).coef_, untouched.partial_fit(X, y).coef_)


@pytest.mark.parametrize("C", [1, 1e10, 1e300, np.inf])
@pytest.mark.parametrize("value", [1e-44, 1e-25, 1e15])
def test_extreme_numbers_never_poison_the_model(C, value):
    X = np.array([[value, 0], [value, 1], [1e15, 0]])
    try:
        model = learner(C=C).fit(X, [0, 1, 1])
    except ValueError:
        assert C > 1
    else:
        assert np.isfinite(model.decision_function(X)).all()


@pytest.mark.parametrize(
    ("settings", "y", "cause"),
    [
        ({"C": 0}, [0, 1, 2], "C must be"),
        ({"C": np.nan}, [0, 1, 2], "C must be"),
        ({"n_steps": 0}, [0, 1, 2], "n_steps"),
        ({"sampling": "random"}, [0, 1, 2], "'balanced', 'uniform' or 'sequential'"),
        ({}, [1, 1, 1], "two classes"),
        ({}, [0.5, 1.5, 2], "whole numbers"),
        ({}, ["a", "b", None], "missing"),
        ({}, ["a", "b", float("nan")], "missing"),
        ({}, [0, 1], "3.*2|2.*3"),
        ({"cost": 1 - np.eye(3)}, ["a", "b", "c"], "name its rows"),
        ({"cost": 1 - np.eye(3)}, [1, 2, 3], "no label 3"),
        ({"cost": ~np.eye(3, dtype=bool)}, [0, 1, 2], "from_adjacency"),
        ({"cost": gl.costs.area()}, ["東京都", "千葉県", "埼玉県"], "nothing would be learned"),
        ({"cost": gl.costs.area()}, ["東京都", "北海道", "ハワイ"], "ハワイ"),
        ({"cost": gl.costs.area()}, ["東京都", "北海道", "Tokyo"], "spell them alike"),
    ],
)
def test_refusals_name_the_cause(settings, y, cause):
    with pytest.raises(ValueError, match=cause):
        learner(**settings).fit(np.eye(3), y)


def test_costs_are_matched_by_label_not_by_position(problem):
    X, y = problem()
    cost, places = gl.costs.distance(), np.sort(PLACES)  # Not the order of the cost.
    positions = gl.prefectures().indices(places)
    expected = learner(cost.matrix[np.ix_(positions, positions)]).fit(X, y).coef_
    backwards = gl.costs.Cost(cost.labels[::-1], cost.matrix[::-1, ::-1])
    for labelled in cost, backwards:
        np.testing.assert_array_equal(learner(labelled).fit(X, places[y]).coef_, expected)


CHAIN = ["北", "中", "南"]
NEIGHBOURS = np.array([[0, 1, 0], [1, 0, 1], [0, 1, 0]])
LOPSIDED = np.array([[0, 1, 4], [0.5, 0, 1], [2, 3, 0]])
FRAME = pd.DataFrame(LOPSIDED, CHAIN, CHAIN)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        ({"北": ["中"], "南": {"中"}}, gl.costs.from_adjacency(CHAIN, NEIGHBOURS)),
        (pd.DataFrame(NEIGHBOURS == 1, CHAIN, CHAIN), gl.costs.from_adjacency(CHAIN, NEIGHBOURS)),
        (FRAME, gl.costs.Cost(CHAIN, LOPSIDED)),
        (FRAME.iloc[[2, 0, 1], ::-1], gl.costs.Cost(CHAIN, LOPSIDED)),
        (FRAME.reset_index(drop=True), gl.costs.Cost(CHAIN, LOPSIDED)),
        (FRAME[::-1].reset_index(), gl.costs.Cost(CHAIN, LOPSIDED)),
        (pl.DataFrame(LOPSIDED, CHAIN, orient="row"), gl.costs.Cost(CHAIN, LOPSIDED)),
        (
            pl.DataFrame({"truth": CHAIN, **dict(zip(CHAIN, LOPSIDED.T, strict=True))}).reverse(),
            gl.costs.Cost(CHAIN, LOPSIDED),
        ),
        ("adjacency", gl.costs.adjacency()),
        ("area", gl.costs.area()),
        ("distance", gl.costs.distance()),
    ],
)
def test_every_form_of_a_cost_gives_the_same_model(problem, given, meant):
    X, y = problem(classes=3)
    labels = np.array(["東京", "山梨", "群馬"] if isinstance(given, str) else CHAIN)[y]
    model, expected = clone(learner(given)).fit(X, labels), learner(meant).fit(X, labels)
    np.testing.assert_array_equal(model.coef_, expected.coef_)


@pytest.mark.parametrize(
    ("cost", "error", "cause"),
    [
        ("neighbours", ValueError, "'adjacency', 'area', 'distance'"),
        ({"北": ["中"]}, ValueError, "no label '南'"),
        ({"北": "中", "南": "中"}, TypeError, "list of neighbours"),
        (FRAME.to_dict(), TypeError, "for numbers"),
        (FRAME.rename(columns={"南": "西"}), ValueError, "only one side has '南', '西'"),
        (pd.DataFrame(NEIGHBOURS, CHAIN, CHAIN), ValueError, "make it Boolean"),
    ],
)
def test_a_cost_that_is_unclear_is_refused(cost, error, cause):
    with pytest.raises(error, match=cause):
        learner(cost).fit(np.eye(3), CHAIN)


def test_integer_labels_index_a_bare_cost(problem):
    X, y = problem()
    cost, used = gl.costs.distance().matrix, np.array([0, 12, 13, 46])
    expected = learner(cost[np.ix_(used, used)]).fit(X, y).coef_
    np.testing.assert_array_equal(learner(cost).fit(X, used[y]).coef_, expected)


def test_a_class_without_examples_is_never_predicted(problem):
    X, y = problem()
    model = learner(gl.costs.adjacency()).fit(X, PLACES[y])
    assert set(model.predict(sparse.vstack([X, -X, 0 * X]))) == set(PLACES)


@pytest.mark.parametrize("cost", [None, gl.costs.distance()])
def test_an_unknown_label_or_width_is_named_and_changes_nothing(problem, cost):
    X, y = problem()
    model = learner(cost).partial_fit(X, PLACES[y])
    before = pickle.dumps(model)
    with pytest.raises(ValueError, match="ハワイ"):
        model.partial_fit(X[:2], ["東京都", "ハワイ"])
    with pytest.raises(ValueError, match="39 features"):
        model.partial_fit(X[:, 1:], PLACES[y])
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(("cost", "classes"), [(gl.costs.distance(), None), (None, PLACES)])
def test_declared_labels_may_arrive_late(cost, classes):
    model = learner(cost, sampling="sequential")
    model.partial_fit(np.eye(4)[:1], PLACES[:1], classes)
    for count in 2, 3, 4, 4, 4:
        model.partial_fit(np.eye(4)[:count], PLACES[:count])
        assert model.predict(np.eye(4)[1:2]) == PLACES[1]
    assert model.predict(np.eye(4)).tolist() == PLACES.tolist()


def test_pickling_between_batches_changes_nothing(problem, tmp_path):
    X, y = problem()
    model = learner().partial_fit(X[:70], y[:70])
    joblib.dump(model, tmp_path / "model")
    copies = [pickle.loads(pickle.dumps(model)), joblib.load(tmp_path / "model", mmap_mode="r")]
    model.partial_fit(X[70:], y[70:])
    for copy in copies:
        np.testing.assert_array_equal(copy.partial_fit(X[70:], y[70:]).coef_, model.coef_)


def test_fitting_again_starts_afresh(problem):
    model, (X, y) = learner().fit(*problem(width=10, classes=3)), problem()
    np.testing.assert_array_equal(model.fit(X, y).coef_, learner().fit(X, y).coef_)


@pytest.mark.parametrize("failure", [KeyboardInterrupt, MemoryError])
def test_a_refit_that_fails_keeps_the_earlier_fit(problem, monkeypatch, failure):
    X, y = problem()
    model = learner().fit(X, y)
    before = pickle.dumps(model)

    @contextmanager
    def failing_task(*_):
        yield Mock(side_effect=failure)

    with pytest.raises(ValueError, match="two classes"):
        model.fit(np.eye(3), [1, 1, 1])
    monkeypatch.setattr(progress, "task", failing_task)
    with pytest.raises(failure):
        model.fit(*problem(width=10, classes=3))
    assert pickle.dumps(model) == before


def test_four_threads_share_one_model(problem):
    X, y = problem(2000)
    model, expected = learner().fit(X, y), learner().fit(X, y).decision_function(X)
    with ThreadPoolExecutor(4) as pool:
        for scores in pool.map(model.decision_function, [X] * 12):
            np.testing.assert_array_equal(scores, expected)


def test_a_fit_too_large_for_memory_is_refused_with_the_remedy():
    with pytest.raises(MemoryError, match=r"GB is free.*min_df"):
        learner().fit(sparse.eye_array(2000, 2**30, format="csr"), np.arange(2000))
    with pytest.raises(ValueError, match=r"70,000 classes.*limit"):
        learner().fit(np.ones((70_000, 1)), np.arange(70_000))
