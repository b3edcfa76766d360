"""The fusion: its formula, and that a late source counts only for what it adds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import log_softmax

import geoloc_rs as gl
from geoloc_rs import _core
from geoloc_rs.model.fusion import Fusion
from geoloc_rs.training.fusion import add_source, fit_fusion

REGIONS = gl.prefectures()


def hints(y, strength, rng):
    scores = rng.normal(size=(len(y), len(REGIONS))) + strength * np.eye(len(REGIONS))[y]
    return log_softmax(strength * scores, axis=1).astype(np.float32)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("kind", "gain"), [("news", 0.2), ("echo", 0), ("noise", 0)])
def test_a_newcomer_counts_only_for_what_it_adds(kind, gain, seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(len(REGIONS), size=4000)
    old = hints(y, 2, rng)
    new = {"news": hints(y, 2, rng), "echo": old, "noise": hints(rng.permutation(y), 4, rng)}[kind]
    blank = Fusion.uniform({}, len(REGIONS))
    before = fit_fusion({"old": [old[:2000]]}, y[:2000], blank, (), np.arange(2000))
    after = add_source(before, {"old": [old[:400]], "new": [new[:400]]}, "new", y[:400])

    signals = {"old": [old], "new": [new]}
    plain, fused = before.probabilities(signals, len(y)), after.probabilities(signals, len(y))
    right = [np.mean(p[2000:].argmax(axis=1) == y[2000:]) for p in (plain, fused)]
    assert right[1] > right[0] + gain - 0.01
    assert fused[2000:].max(axis=1).mean() == pytest.approx(right[1], abs=0.06)


@given(st.integers(2, 70), st.integers(2, 9), st.integers(0, 99))
def test_the_core_computes_the_formula_and_its_gradient(regions, rows, seed):
    rng = np.random.default_rng(seed)
    signals = [rng.normal(3, 2, (height, regions)).astype("f4") for height in (rows, 1, rows)]
    weights, y = rng.normal(size=(4, regions)).astype("f4"), rng.integers(regions, size=rows)
    centred = [np.broadcast_to(x - x.mean(axis=1)[:, None], (rows, regions)) for x in signals]
    design = np.stack([*centred, np.ones((rows, regions))])
    log_p = log_softmax((design * weights[:, None]).sum(axis=0), axis=1)

    weighted_sum = signals, weights[:3], weights[3], rows
    loss, gradient = _core.Likelihood(signals, y.astype(np.uint16), regions).loss(weights, 2)
    np.testing.assert_allclose(_core.fused_probabilities(weighted_sum, 2), np.exp(log_p), atol=1e-5)
    assert loss == pytest.approx(-log_p[range(rows), y].sum(), abs=1e-3)
    excess = np.exp(log_p) - np.eye(regions)[y]
    np.testing.assert_allclose(gradient, (design * excess).sum(axis=1), atol=1e-3)


@given(st.integers(1, 40), st.integers(0, 99))
def test_spreading_is_a_matrix_product(regions, seed):
    rng = np.random.default_rng(seed)
    shares = (rng.random((regions, regions)) * (rng.random((regions, regions)) < 0.2)).astype("f4")
    scores = rng.normal(size=(5, regions)).astype("f4")
    spread = _core.Neighbourhoods(shares).spread(scores, 2)
    np.testing.assert_allclose(spread, scores @ shares, atol=1e-5)


def test_a_learner_that_is_nearly_always_right_is_believed_after_few_rows():
    rng = np.random.default_rng(0)
    y = rng.integers(len(REGIONS), size=300)
    scores = rng.normal(size=(300, len(REGIONS))).astype(np.float32)
    scores[np.arange(300), y] += 4
    signals = {"learner": [scores]}
    fusion = fit_fusion(signals, y, Fusion.uniform({}, len(REGIONS)), {"learner"}, np.arange(300))
    probabilities = fusion.probabilities(signals, len(y))
    accuracy = np.mean(probabilities.argmax(axis=1) == y)
    assert abs(probabilities.max(axis=1).mean() - accuracy) < 0.06
