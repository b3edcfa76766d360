"""Fits on subsets of shared rows, against fits on copies of those subsets."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import geoloc_rs as gl
from geoloc_rs import _core
from geoloc_rs.linear.matrices import as_matrix, as_rows
from geoloc_rs.linear.problem import Problem
from geoloc_rs.linear.scorer import SMOOTHING
from geoloc_rs.support.seeds import draw_seed

pytestmark = pytest.mark.usefixtures("form")

CLASSES = 40
COST = np.random.default_rng(0).uniform(0.1, 4, (CLASSES, CLASSES)) * (1 - np.eye(CLASSES))
SETTINGS = COST, 0.01, 900, draw_seed(0)
TRAIN, HELD = np.split(np.random.default_rng(0).permutation(150), [110])


@pytest.fixture(params=[2, 12, CLASSES])
def labelled(problem, request):
    """Rows of some of the classes. Class 0 has no training row, unless all have."""
    X, y = problem(150, 70, request.param)
    if request.param < CLASSES:
        y = 3 * y + 1
        y[HELD[0]] = 0
    else:
        y[TRAIN[:CLASSES]] = np.arange(CLASSES)
    return abs(X), y


def test_dsmpa_on_a_subset_equals_dsmpa_on_its_copy(labelled):
    X, y = labelled
    copy = gl.DSMPA(COST, C=0.01, n_steps=900, sampling="uniform", random_state=0)
    copy.fit(X[TRAIN], y[TRAIN])
    expected = np.zeros((X.shape[1], CLASSES))
    expected[:, copy.classes_] = copy.coef_.T
    shared = Problem(as_rows(X), y, CLASSES)
    weights = as_matrix(shared.weights(TRAIN, *SETTINGS))
    np.testing.assert_allclose(weights.toarray(), expected, atol=1e-6)
    scores = shared.held_out_scores(TRAIN, HELD, *SETTINGS)
    np.testing.assert_allclose(scores, X[HELD] @ expected, atol=1e-5)


def test_naive_bayes_follows_its_formula(labelled):
    X, y = labelled
    shared = Problem(as_rows(X), y, CLASSES)
    totals = X[TRAIN].T @ np.eye(CLASSES)[y[TRAIN]]
    np.testing.assert_allclose(as_matrix(shared.totals(TRAIN)).toarray(), totals, rtol=1e-5)
    assert _core.is_canonical(shared.totals(TRAIN))

    (a, b), used = SMOOTHING, totals.sum(axis=1, keepdims=True)
    expected = np.log1p(totals / (a * used)) - np.log1p(totals.sum(axis=0) / (a * totals.sum()))
    expected *= used / (used + b)
    np.testing.assert_allclose(shared.bayes_scores(TRAIN, HELD), X[HELD] @ expected, atol=1e-4)


def test_threads_share_one_gram_matrix_and_change_nothing(labelled, monkeypatch, form):
    X, y = labelled
    expected = Problem(as_rows(X), y, CLASSES).held_out_scores(TRAIN, HELD, *SETTINGS)
    calls, gram = [], _core.gram
    monkeypatch.setattr(_core, "gram", lambda *args: calls.append(gram(*args)))
    shared = Problem(as_rows(X), y, CLASSES, threads=2)
    with ThreadPoolExecutor(4) as pool:
        for scores in pool.map(lambda _: shared.held_out_scores(TRAIN, HELD, *SETTINGS), range(8)):
            np.testing.assert_array_equal(scores, expected)
    assert len(calls) == (form == "dual")


def test_one_class_has_no_rival_to_learn_from(problem):
    X, _ = problem(150)
    shared = Problem(as_rows(X), np.full(150, 7), CLASSES)
    assert not as_matrix(shared.weights(TRAIN, *SETTINGS)).nnz
    assert not shared.held_out_scores(TRAIN, HELD, *SETTINGS).any()


def test_nothing_need_be_held_out(labelled):
    X, y = labelled
    shared = Problem(as_rows(X), y, CLASSES)
    assert shared.held_out_scores(TRAIN, HELD[:0], *SETTINGS).shape == (0, CLASSES)
    assert shared.bayes_scores(TRAIN, HELD[:0]).shape == (0, CLASSES)


def test_rows_and_labels_that_do_not_exist_are_refused(problem):
    X, y = problem(150)
    with pytest.raises(ValueError, match="a class from 0 to 2"):
        Problem(as_rows(X), y, 3)
    shared = Problem(as_rows(abs(X)), y, CLASSES)
    for held in np.array([150]), np.array([-1]):
        with pytest.raises(ValueError, match="no such row"):
            shared.held_out_scores(TRAIN, held, *SETTINGS)
        with pytest.raises(ValueError, match="no such row"):
            shared.bayes_scores(TRAIN, held)
