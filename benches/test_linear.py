"""DSMPA against scikit-learn's averaged PA-I and Vowpal Wabbit."""

from functools import cache

import numpy as np
import pytest
from matrices import documents
from peers import passive_aggressive
from sklearn.preprocessing import normalize

import geoloc_rs as gl
from geoloc_rs.linear.learner import Learner

STEPS = 10**6
large = cache(documents)


def learner(steps=STEPS, n_jobs=1):
    return gl.DSMPA(n_steps=steps, random_state=0, n_jobs=n_jobs)


def vowpal_wabbit(X, y, folder):
    """A call that makes one pass from a cache that is already written."""
    vw = pytest.importorskip("vowpalwabbit")
    classes, data = np.unique(y), folder / "rows.vw"
    with data.open("w") as file:
        for row, label in zip(X, y, strict=True):
            costs = " ".join(f"{k + 1}:{int(k != label)}" for k in classes)
            print(costs, "|", *map("{}:{:g}".format, row.indices, row.data), file=file)
    arguments = [
        "--csoaa",
        str(len(classes)),
        "-b",
        "24",
        "--quiet",
        "--cache_file",
        f"{data}.cache",
    ]

    def one_pass():
        vw.Workspace(arg_list=[*arguments, "-d", str(data)]).finish()

    one_pass()
    return one_pass


def test_fit(race, tmp_path):
    X, y = large()
    epochs, part = 3, 30_000
    ours, peers = race(
        "fit, 1e6 steps",
        lambda: learner().fit(X, y),
        sklearn=(lambda: passive_aggressive(epochs).fit(X, y), STEPS / (epochs * len(y))),
        vw=(vowpal_wabbit(X[:part], y[:part], tmp_path), STEPS / part),
    )
    assert min(ours.score(X, y), peers["sklearn"].score(X, y)) > 0.5


def test_fit_on_two_cores(race):
    X, y = large()
    ours, peers = race(
        "fit, two cores", lambda: learner(n_jobs=2).fit(X, y), one_core=lambda: learner().fit(X, y)
    )
    assert np.array_equal(ours.coef_, peers["one_core"].coef_)


def test_predict(race):
    X, y = large()
    ours, peer = learner(10**5).fit(X, y), passive_aggressive(1).fit(X[:2000], y[:2000])
    peer.coef_ = np.ascontiguousarray(ours.coef_, np.float64)
    peer.intercept_[:] = 0
    labels, peers = race(
        "predict", lambda: ours.predict(X), peer_rounds=3, sklearn=lambda: peer.predict(X)
    )
    assert np.mean(labels == peers["sklearn"]) > 0.999


def test_search(race):
    X, y = large()
    X, held = normalize(X), 10_000
    parts = X[held:], y[held:], X[:held], y[:held]
    found, _ = race(
        "search of 21 settings",
        lambda: gl.search(*parts, random_state=0),
        rounds=1,
        one_fit=lambda: learner().fit(*parts[:2]),
    )
    assert len(found.trials) == 21


@pytest.mark.parametrize(
    ("name", "shape", "epochs"),
    [
        ("12 classes", {"height": 20_000, "classes": 12}, 3),
        ("1,741 classes", {"height": 5000, "width": 30_000, "entries": 100, "classes": 1741}, 2),
        ("20 entries a row", {"entries": 20}, 5),
        ("100 rows", {"height": 100, "width": 5000, "entries": 100}, 20),
    ],
)
def test_shapes(race, name, shape, epochs):
    X, y = documents(**shape)
    race(
        f"fit, {name}, {epochs * len(y):,} steps",
        lambda: learner(epochs * len(y)).fit(X, y),
        sklearn=lambda: passive_aggressive(epochs).fit(X, y),
    )


@pytest.mark.parametrize(
    ("name", "shape", "epochs"),
    [
        ("186 long rows", {"height": 186, "entries": 20_000, "classes": 30}, 100),
        ("500 short rows", {"height": 500, "width": 4000, "entries": 60}, 400),
        ("800 classes", {"height": 3000, "width": 20_000, "entries": 250, "classes": 800}, 10),
    ],
)
def test_dual_form(race, monkeypatch, name, shape, epochs):
    X, y = documents(**shape)
    X, steps, peer_epochs = normalize(X), epochs * len(y), epochs // 10

    def primal():
        monkeypatch.setattr(Learner, "prefers_dual", lambda *_: False)
        return learner(steps).fit(X, y)

    ours, peers = race(
        f"dual form, {name}, {steps:,} steps",
        lambda: learner(steps).fit(X, y),
        primal=primal,
        sklearn=(lambda: passive_aggressive(peer_epochs).fit(X, y), epochs / peer_epochs),
    )
    # Once rounding settles a near tie between rivals differently, the forms take different steps.
    assert ours.score(X, y) == pytest.approx(peers["primal"].score(X, y), abs=0.02)
