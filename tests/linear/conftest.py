import numpy as np
import pytest
from scipy import sparse

from geoloc_rs.linear.learner import Learner


@pytest.fixture(params=["primal", "dual"], scope="module")
def form(request):
    """Makes every fit take one form, and then the other. It lasts for the whole file."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Learner, "prefers_dual", lambda *_: request.param == "dual")
        yield request.param


@pytest.fixture(scope="session")
def problem():
    """`problem(rows, width, classes)` gives noisy sparse rows and labels that use every class."""

    def make(rows=120, width=40, classes=4, seed=0, density=0.2):
        rng = np.random.default_rng(seed)
        skewed = rng.integers(classes, size=(2, rows - classes)).min(axis=0)
        y = rng.permutation(np.concatenate([np.arange(classes), skewed]))
        X = rng.normal(size=(classes, width))[y] + 2 * rng.normal(size=(rows, width))
        X *= rng.random(X.shape) < density
        return sparse.csr_matrix(X, dtype=np.float32), y

    return make
