"""A late signal, such as the transformer's, counts for what it adds."""

import numpy as np
import pytest
from scipy.special import log_softmax

import geoloc_rs as gl
from geoloc_rs.training.calibration import admit, fit_fusion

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
    before = fit_fusion({"old": old[:2000]}, y[:2000], REGIONS)
    after = admit(before, {"old": old[:400]}, "new", new[:400], y[:400])

    plain, fused = before.probabilities({"old": old}), after.probabilities({"old": old, "new": new})
    right = [np.mean(p[2000:].argmax(axis=1) == y[2000:]) for p in (plain, fused)]
    assert right[1] > right[0] + gain - 0.01
    assert fused[2000:].max(axis=1).mean() == pytest.approx(right[1], abs=0.06)
