"""A vocabulary as a scikit-learn transformer."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from geoloc_rs.linear.matrices import as_matrix
from geoloc_rs.support.columns import Texts, as_texts
from geoloc_rs.support.estimators import TextEstimator
from geoloc_rs.text.vocabulary import Counts, Recipe


class Vectorizer(TransformerMixin, TextEstimator, auto_wrap_output_keys=None):
    """Counts words or character n-grams, after NFKC and lower-casing.

    Args:
        analyzer: "word" for MeCab's words, "char" for characters, "space" for words between spaces.
        ngram_range: The fewest and most of those in a term.
        weighting: "tfidf" (1 + ln count, times smoothed idf, in rows of unit length), "count" or
            "binary".
        min_df: Drops terms in fewer texts than this count or, if a float, this share.
        max_df: Drops terms in more texts than this count or share.
        max_features: Keeps only so many of the commonest terms.
        keep_contacts: Lets URLs, @handles, e-mail addresses and long numbers become terms.
        n_jobs: Threads, and MeCab's processes for large batches. They never change a result.

    Example:
        >>> vectorizer = gl.Vectorizer("char", ngram_range=(2, 2), min_df=2)
        >>> vectorizer.fit_transform(["なまら寒い", "なまら眠い"]).shape
        (2, 2)
        >>> sorted(vectorizer.get_feature_names_out())
        ['なま', 'まら']
    """

    def __init__(
        self,
        analyzer: str = "word",
        *,
        ngram_range: tuple[int, int] = (1, 1),
        weighting: str = "tfidf",
        min_df: float = 1,
        max_df: float = 1.0,
        max_features: int | None = None,
        keep_contacts: bool = False,
        n_jobs: int | None = -1,
    ) -> None:
        self.analyzer = analyzer
        self.ngram_range = ngram_range
        self.weighting = weighting
        self.min_df = min_df
        self.max_df = max_df
        self.max_features = max_features
        self.keep_contacts = keep_contacts
        self.n_jobs = n_jobs

    def fit(self, texts: Texts, y: object = None) -> Self:
        """Learn the terms.

        Example:
            >>> gl.Vectorizer("char").fit(["雪だ", "雪"]).frequencies_.tolist()
            [2, 1]
        """
        self.fit_transform(texts)
        return self

    def fit_transform(self, texts: Texts, y: object = None) -> sparse.csr_matrix:  # type: ignore[override]
        """Learn the terms and return the rows, reading each text once.

        Example:
            >>> gl.Vectorizer("char").fit_transform(["雪だ", "雪", "海"]).shape
            (3, 3)
        """
        recipe = Recipe(**{k: v for k, v in self.get_params().items() if k != "n_jobs"})
        self._vocabulary, rows = recipe.learn(as_texts(texts), self.n_jobs)
        return as_matrix(rows)

    def transform(self, texts: Texts) -> sparse.csr_matrix:
        """The rows of `texts`, without terms that were not learned.

        Example:
            >>> gl.Vectorizer("char").fit(["雪だ"]).transform(["海だ"]).nnz
            1
        """
        check_is_fitted(self)
        return as_matrix(self._vocabulary.rows(as_texts(texts), self.n_jobs))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The term of each column.

        Example:
            >>> gl.Vectorizer("char").fit(["雪だ", "雪"]).get_feature_names_out().tolist()
            ['雪', 'だ']
        """
        check_is_fitted(self)
        return self._vocabulary.terms.copy()

    @property
    def frequencies_(self) -> Counts:
        """The number of texts that held each term; columns go from common to rare."""
        return self._vocabulary.frequencies

    @property
    def n_texts_(self) -> int:
        """The number of texts counted."""
        return self._vocabulary.n_texts

    def __sklearn_is_fitted__(self) -> bool:
        return "_vocabulary" in vars(self)
