"""Random seeds."""

import numpy as np

RandomState = int | np.random.RandomState | None


def draw_seed(random_state: RandomState) -> int:
    """One seed for everything in a fit."""
    if isinstance(random_state, int):
        return int(np.random.RandomState(random_state).randint(2**31))
    # Importing scikit-learn takes longer than a small update of a model.
    from sklearn.utils import check_random_state

    return int(check_random_state(random_state).randint(2**31))
