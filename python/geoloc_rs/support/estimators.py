"""What our scikit-learn estimators share."""

from sklearn.base import BaseEstimator
from sklearn.utils import Tags


class TextEstimator(BaseEstimator):
    """An estimator whose input is a column of texts."""

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags
