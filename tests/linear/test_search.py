import numpy as np
import pytest

import geoloc_rs as gl
from geoloc_rs.linear.fits import DualFit, PrimalFit

pytestmark = pytest.mark.usefixtures("form")

STEPPED = np.abs(np.subtract.outer(np.arange(4.0), np.arange(4.0)))
GRID = {"C": (1e-4, 1e-2, 1e3, 1e4), "n_steps": (100, 700), "random_state": 0}


@pytest.fixture
def split(problem):
    X, y = problem(400)
    return X[:200], y[:200], X[200:], y[200:]


@pytest.mark.parametrize("sampling", ["balanced", "uniform", "sequential"])
def test_every_trial_equals_a_separate_fit(split, sampling):
    X, y, X_valid, y_valid = split
    found = gl.search(*split, costs=[None, STEPPED], sampling=sampling, **GRID)
    assert len(found.trials) == 16
    for trial in found.trials:
        model = gl.DSMPA(
            trial.cost, C=trial.C, n_steps=trial.n_steps, sampling=sampling, random_state=0
        )
        assert model.fit(X, y).score(X_valid, y_valid) == trial.score
    assert found.best.score(X_valid, y_valid) == found.score == max(t.score for t in found.trials)
    again = gl.DSMPA(**found.best.get_params()).fit(X, y)
    for model in again, found.best:
        model.partial_fit(X, y)
    np.testing.assert_allclose(found.best.coef_, again.coef_, atol=1e-6)


def test_the_result_is_the_same_for_any_n_jobs(split):
    first, *others = (gl.search(*split, n_jobs=n_jobs, **GRID) for n_jobs in (1, 2, 5))
    for other in others:
        assert other.trials == first.trials
        assert other.best.get_params() == first.best.get_params()
        np.testing.assert_array_equal(other.best.coef_, first.best.coef_)


def test_checkpoints_and_caps_that_never_bind_share_a_run(split, monkeypatch, form):
    fit = DualFit if form == "dual" else PrimalFit
    steps, advance = [], fit.advance
    monkeypatch.setattr(fit, "advance", lambda *args: steps.append(args[1]) or advance(*args))
    gl.search(*split, n_jobs=1, **GRID)
    assert sum(steps) == 3 * 700


def test_ties_go_to_the_first_cost_the_larger_c_and_the_fewer_steps(split):
    best = gl.search(*split, costs=[None, STEPPED], scoring=lambda *_: 0.5, **GRID).best
    assert (best.cost, best.C, best.n_steps) == (None, 1e4, 100)


def test_a_cost_that_is_zero_everywhere_is_skipped(split):
    found = gl.search(*split, costs=[np.zeros((4, 4)), None], **GRID)
    assert [trial.cost for trial in found.trials] == [None] * 8


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"costs": [np.zeros((4, 4))]}, "nothing would be learned"),
        ({"C": []}, "at least one value"),
        ({"C": [1, -1]}, "C must be"),
        ({"scoring": lambda *_: np.nan}, "finite"),
    ],
)
def test_refusals_name_the_cause(split, settings, cause):
    with pytest.raises(ValueError, match=cause):
        gl.search(*split, **GRID | settings)
