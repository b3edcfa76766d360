"""Both forms of DSMPA against the plainest version of the method, weight for weight."""

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import geoloc_rs as gl
from geoloc_rs import _core
from geoloc_rs.linear.weights import Stream
from geoloc_rs.support.seeds import draw_seed

pytestmark = pytest.mark.usefixtures("form")

SAMPLINGS = ["balanced", "uniform", "sequential"]


def draws(y, sampling, random_state, count, position=0):
    stream = Stream(np.asarray(y, np.uint16), sampling, draw_seed(random_state), position)
    return _core.sample(stream, count)


def naive(X, y, cost, C, order):
    """The mean weights in 64 bits, and how close two rivals came without being equal."""
    X = X.toarray().astype(np.float64)
    W = np.zeros((len(cost), X.shape[1]))
    total, closest = W.copy(), np.inf
    for row in order:
        x, truth = X[row], y[row]
        scores = W @ x
        losses = scores - scores[truth] + np.sqrt(cost[truth])
        losses[truth] = -np.inf
        rival = losses.argmax()
        if losses[rival] > 0 and x.any():
            step = min(C, losses[rival] / (2 * x @ x))
            W[truth] += step * x
            W[rival] -= step * x
            closest = min(closest, np.diff(np.sort(losses)[-2:])[0] or np.inf)
        total += W
    return total / len(order), closest


def random_cost(classes, seed):
    return np.random.default_rng(seed).uniform(0.1, 4, (classes, classes)) * (1 - np.eye(classes))


# Class counts on both sides of every change in the padding and tiling of the lanes.
@pytest.mark.parametrize("classes", [2, 3, 5, 9, 16, 17, 47, 64, 65, 300])
@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_weights_match_the_naive_learner(problem, classes, sampling):
    X, y = problem(classes + 60, 90, classes, density=0.5)
    cost = random_cost(classes, 1)
    model = gl.DSMPA(cost, C=0.003, n_steps=600, sampling=sampling, random_state=3).fit(X, y)
    expected, _ = naive(X, y, cost, 0.003, draws(y, sampling, 3, 600))
    np.testing.assert_allclose(model.coef_, expected, atol=2e-5 * np.abs(expected).max())


@given(
    classes=st.integers(2, 70),
    width=st.integers(1, 60),
    density=st.sampled_from([0.05, 0.3, 1]),
    C=st.sampled_from([1e-4, 0.03, 10]),
    steps=st.integers(1, 200),
    sampling=st.sampled_from(SAMPLINGS),
    seed=st.integers(0, 999),
)
def test_weights_match_on_any_problem(problem, classes, width, density, C, steps, sampling, seed):
    X, y = problem(classes + 10, width, classes, seed, density)
    cost = random_cost(classes, seed)
    expected, closest = naive(X, y, cost, C, draws(y, sampling, seed, steps))
    assume(closest > 1e-5)  # Any closer, and rounding picks the rival.
    model = gl.DSMPA(cost, C=C, n_steps=steps, sampling=sampling, random_state=seed).fit(X, y)
    np.testing.assert_allclose(model.coef_, expected, atol=1e-4 * np.abs(expected).max())


def test_two_steps_by_hand():
    # The rivals tie at each step, and the lowest one takes the update.
    model = gl.DSMPA(C=10, n_steps=2, sampling="sequential").fit(np.diag([1, 2, 1]), [0, 1, 2])
    assert model.coef_.tolist() == [[0.5, -0.125, 0], [-0.5, 0.125, 0], [0, 0, 0]]


def test_no_cost_is_a_cost_of_one(problem):
    X, y = problem()
    plain, ones = (gl.DSMPA(c, n_steps=500, random_state=0) for c in (None, 1 - np.eye(4)))
    np.testing.assert_array_equal(plain.fit(X, y).coef_, ones.fit(X, y).coef_)


def test_the_average_stays_precise_for_a_million_steps():
    # With one feature a row and two classes, the method in 64 bits is quick enough in plain Python.
    # Half the features have rows of both classes, so their weights never stop moving.
    rng, steps, C, width = np.random.default_rng(0), 10**6, 0.01, 20
    columns, values = rng.integers(width, size=200), rng.uniform(0.5, 2, 200).astype(np.float32)
    y = np.where(columns < width // 2, rng.integers(2, size=200), columns % 2)
    rows = list(zip(columns.tolist(), (values * (2 * y - 1)).tolist(), strict=True))
    weights, mean = [0.0] * width, [0.0] * width
    for step, row in enumerate(draws(y, "balanced", 0, steps).tolist()):
        column, x = rows[row]
        if (loss := 1 - 2 * weights[column] * x) > 0:
            change = min(C, loss / (2 * x * x)) * x
            weights[column] += change
            mean[column] += change * (steps - step) / steps
    X = np.eye(width)[columns] * values[:, None]
    model = gl.DSMPA(C=C, n_steps=steps, random_state=0).fit(X, y)
    # The error here is 9e-5 of the largest weight.
    np.testing.assert_allclose(model.coef_[1], mean, rtol=0, atol=5e-4 * np.abs(mean).max())


def test_scores_are_the_rows_times_the_weights(problem):
    X, y = problem(2000, 100, 70, density=0.6)
    model = gl.DSMPA(n_steps=2000, random_state=0).fit(X, y)
    scores = model.decision_function(X)
    np.testing.assert_allclose(scores, X @ model.coef_.T, atol=1e-5)
    np.testing.assert_array_equal(model.predict(X), scores.argmax(axis=1))
    for n_jobs in 2, 3:
        np.testing.assert_array_equal(model.set_params(n_jobs=n_jobs).decision_function(X), scores)


@pytest.mark.parametrize(
    ("sampling", "shares"),
    [("balanced", [1 / 6] * 3 + [1 / 2]), ("uniform", [1 / 4] * 4), ("sequential", [1 / 4] * 4)],
)
def test_draws_have_the_stated_shares_and_resume_anywhere(sampling, shares):
    y = [0, 0, 0, 5]
    order = draws(y, sampling, 0, 40_000)
    np.testing.assert_allclose(np.bincount(order.astype(int)) / len(order), shares, atol=0.01)
    np.testing.assert_array_equal(draws(y, sampling, 0, 100, position=777), order[777:877])


def test_a_seed_fixes_the_model(problem):
    X, y = problem()
    first, again, other = (
        gl.DSMPA(n_steps=300, random_state=seed, n_jobs=n_jobs).fit(X, y).coef_
        for seed, n_jobs in [(0, 1), (0, 2), (1, 1)]
    )
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("sampling", SAMPLINGS)
def test_partial_fits_continue_one_run(problem, sampling):
    X, y = problem()
    settings = {"cost": random_cost(4, 0), "C": 0.01, "sampling": sampling, "random_state": 0}
    model = gl.DSMPA(n_steps=len(y), **settings).fit(X, y).partial_fit(X, y).partial_fit(X, y)
    whole = gl.DSMPA(n_steps=3 * len(y), **settings).fit(X, y)
    np.testing.assert_allclose(model.coef_, whole.coef_, atol=1e-6)
