"""Every layout of the weights against a plain matrix product."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.linear.matrices import as_matrix, as_rows
from geoloc_rs.linear.scorer import Scorer, to_dense, to_sparse


def random_weights(width, classes, used, rng):
    """Features range from dense to empty, and only a share of the classes is `used`."""
    kept = (rng.random((width, classes)) < rng.random((width, 1)) ** 3) & (
        rng.random(classes) < used
    )
    return (rng.normal(size=kept.shape) * kept).astype(np.float32)


@given(
    classes=st.sampled_from([1, 5, 47, 64, 65, 300]),
    used=st.sampled_from([0, 0.05, 0.5, 1]),
    density=st.sampled_from([0.02, 0.5]),
    seed=st.integers(0, 999),
)
def test_scores_are_the_rows_times_the_weights(classes, used, density, seed):
    rng = np.random.default_rng(seed)
    weights, baseline = random_weights(30, classes, used, rng), rng.random(classes, np.float32)
    X = rng.normal(size=(20, 30)) * (rng.random((20, 30)) < density)
    strengths = rng.random(30, np.float32)
    scorer, some = Scorer(as_rows(weights), (baseline, strengths)), rng.integers(20, size=7)
    scores = scorer.score(as_rows(X))
    np.testing.assert_allclose(scores, X @ (weights + np.outer(strengths, baseline)), atol=1e-4)
    np.testing.assert_array_equal(scorer.score(as_rows(X), only=some), scores[some])
    again = to_sparse(to_dense(as_rows(weights)), classes)
    np.testing.assert_array_equal(as_matrix(again).toarray(), weights)
    assert again.values.all()


@pytest.mark.parametrize("classes", [47, 300])
def test_threads_change_nothing_and_a_wrong_width_is_refused(classes):
    rng = np.random.default_rng(0)
    scorer, X = Scorer(as_rows(random_weights(50, classes, 0.5, rng))), rng.random((3000, 50))
    np.testing.assert_array_equal(scorer.score(as_rows(X), 3), scorer.score(as_rows(X)))
    with pytest.raises(ValueError, match="model's shape"):
        scorer.score(as_rows(X[:, 1:]))
