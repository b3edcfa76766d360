import numpy as np
import pytest
from scipy import sparse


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
