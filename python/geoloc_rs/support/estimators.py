"""What our scikit-learn estimators share."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags, check_random_state

RandomState = int | np.random.RandomState | None


class TextEstimator(BaseEstimator):
    """An estimator whose input is a column of texts."""

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def draw_seed(random_state: RandomState) -> int:
    """One seed for everything in a fit."""
    return int(check_random_state(random_state).randint(2**31))
