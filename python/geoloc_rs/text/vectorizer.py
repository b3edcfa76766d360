"""Texts as sparse rows of term weights."""

from collections.abc import Mapping
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from geoloc_rs import _core
from geoloc_rs.linear.rows import Rows
from geoloc_rs.support.arrays import Floats
from geoloc_rs.support.checks import check_choice
from geoloc_rs.support.columns import Texts, as_texts
from geoloc_rs.support.estimators import TextEstimator
from geoloc_rs.support.resources import threads
from geoloc_rs.text import mecab

Counts = NDArray[np.int64]
Sparse = sparse.csr_matrix

_CHOICES = {"analyzer": ("word", "char", "space"), "weighting": ("tfidf", "count", "binary")}
_LONGEST_NGRAM = 16


class NoTermsError(ValueError):
    """The texts have no term that passes the cuts."""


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
        keep_contacts: Lets URLs, @handles and e-mail addresses become terms, and so be saved.
        n_jobs: Threads, and MeCab's processes for large batches. They never change a result.

    Attributes:
        frequencies_: The number of texts that held each term; columns go from common to rare.
        n_texts_: The number of texts counted.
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
        """Learn the terms."""
        self._fit(as_texts(texts))
        return self

    def fit_transform(self, texts: Texts, y: object = None) -> Sparse:  # type: ignore[override]
        """Learn the terms and return the rows, reading each text once."""
        census, kept = self._fit(as_texts(texts))
        return _as_matrix(self._stack(census.matrix(kept, self._weights)))

    def transform(self, texts: Texts) -> Sparse:
        """The rows of `texts`, without terms that were not learned."""
        check_is_fitted(self)
        return _as_matrix(self.rows(as_texts(texts), self.n_jobs))

    def rows(self, texts: list[str], n_jobs: int | None) -> Rows:
        """`transform` for the core, without the checks and wrapping that small batches feel."""
        settings, units = self._settings(), self._units(texts, n_jobs)
        return self._stack(self._vocabulary.matrix(units, settings, self._weights, threads(n_jobs)))

    def count(self, texts: Texts) -> tuple[list[str], Counts]:
        """Every term of `texts`, and the number of them that hold it. Learns nothing."""
        census = self._census(as_texts(texts))
        frequencies = census.frequencies().astype(np.int64)
        terms = census.spell(np.arange(len(frequencies), dtype=np.uint32))
        return terms.split("\n")[:-1], frequencies

    def fit_counts(self, terms: list[str], frequencies: Counts, n_texts: int) -> Self:
        """Learn from what `count` gave, summed over any number of batches."""
        kept = self._cut(frequencies, n_texts)
        self._learn(_lines([terms[term] for term in kept.tolist()]), frequencies[kept], n_texts)
        return self

    def grow(self, texts: Texts) -> Self:
        """Append the new terms of `texts`: at most `max_features`, each in `min_df` of them.

        Known terms keep their columns and weights.
        """
        check_is_fitted(self)
        texts = as_texts(texts)
        terms, frequencies = self.count(texts)
        frequencies[frequencies < _texts(self.min_df, len(texts))] = 0
        known = set(self._terms.split("\n"))
        new = [index for index in _commonest(frequencies).tolist() if terms[index] not in known]
        new = new[: self.max_features]
        # Their frequency among the texts counted before is unknown but low.
        rare = np.minimum(frequencies[new], self.n_texts_)
        lines = self._terms + _lines([terms[index] for index in new])
        self._learn(lines, np.concatenate([self.frequencies_, rare]), self.n_texts_)
        return self

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The term of each column."""
        check_is_fitted(self)
        return np.array(self._terms.split("\n")[:-1], dtype=object)

    def to_state(self) -> dict[str, Any]:
        """What a model file stores."""
        return {
            "settings": {
                name: np.array(value).tolist()
                for name, value in self.get_params().items()
                if name != "n_jobs"
            },
            "dictionary": mecab.DICTIONARY if self.analyzer == "word" else None,
            "terms": self._terms.encode(),
            "frequencies": self.frequencies_,
            "n_texts": self.n_texts_,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `to_state`."""
        if state["dictionary"]:
            mecab.check_dictionary(state["dictionary"])
        if state["frequencies"].shape != (state["terms"].count(b"\n"),):
            raise ValueError("the terms do not match their frequencies")
        vectorizer = cls(**state["settings"])
        vectorizer._learn(state["terms"].decode(), state["frequencies"], state["n_texts"])
        return vectorizer

    def _fit(self, texts: list[str]) -> tuple[_core.Census, NDArray[np.uint32]]:
        census = self._census(texts)
        frequencies = census.frequencies().astype(np.int64)
        kept = self._cut(frequencies, len(texts))
        self._learn(census.spell(kept), frequencies[kept], len(texts))
        return census, kept

    def _census(self, texts: list[str]) -> _core.Census:
        settings = self._settings()
        return _core.Census(self._units(texts, self.n_jobs), settings, threads(self.n_jobs))

    def _cut(self, frequencies: Counts, n_texts: int) -> NDArray[np.uint32]:
        least, most = _texts(self.min_df, n_texts), _texts(self.max_df, n_texts)
        kept = _commonest(frequencies * ((frequencies >= least) & (frequencies <= most)))
        if not len(kept):
            raise NoTermsError(
                f"no term is left of {n_texts:,} texts: they are empty, or min_df={self.min_df} "
                f"and max_df={self.max_df} cut too much"
            )
        return kept[: self.max_features]

    def _learn(self, lines: str, frequencies: Counts, n_texts: int) -> None:
        self._terms, self.frequencies_, self.n_texts_ = lines, frequencies, n_texts
        self._weights: Floats | bool = self.weighting == "binary"
        if self.weighting == "tfidf":
            self._weights = (1 + np.log((1 + n_texts) / (1 + frequencies))).astype(np.float32)
        vars(self).pop("_vocabulary", None)

    @cached_property
    def _vocabulary(self) -> _core.Vocabulary:
        return _core.Vocabulary(self._terms)

    def _settings(self) -> tuple[bool, int, int, bool]:
        for name, choices in _CHOICES.items():
            check_choice(name, getattr(self, name), choices)
        shortest, longest = self.ngram_range
        if not 1 <= shortest <= longest <= _LONGEST_NGRAM:
            raise ValueError(
                f"ngram_range must ascend within 1 to {_LONGEST_NGRAM}, not {self.ngram_range}"
            )
        if self.max_features is not None and self.max_features < 1:
            raise ValueError(f"max_features must be at least 1, not {self.max_features}")
        return self.analyzer != "char", shortest, longest, bool(self.keep_contacts)

    def _units(self, texts: list[str], n_jobs: int | None) -> list[str]:
        if self.analyzer == "char":
            return texts
        texts = _core.normalize(texts, bool(self.keep_contacts), threads(n_jobs))
        return mecab.words(texts, n_jobs) if self.analyzer == "word" else texts

    def _stack(self, blocks: list[tuple[Any, Any, Any]]) -> Rows:
        lengths, columns, values = (np.concatenate(part) for part in zip(*blocks, strict=True))
        bounds = np.zeros(len(lengths) + 1, np.uintp)
        lengths.cumsum(out=bounds[1:])
        return Rows(bounds, columns, values, len(self.frequencies_))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_vocabulary"}


def _as_matrix(rows: Rows) -> Sparse:
    arrays = rows.values, rows.columns.view(np.int32), rows.bounds.view(np.intp)
    matrix = sparse.csr_matrix(arrays, (rows.height, rows.width))
    matrix.has_canonical_format = True
    return matrix


def _texts(df: float, n_texts: int) -> float:
    return df if isinstance(df, Integral) else df * n_texts


def _commonest(frequencies: Counts) -> NDArray[np.uint32]:
    """The terms that occur, commonest first: side by side, the common ones stay in the cache."""
    present = np.flatnonzero(frequencies)
    # Sorting distinct integers is several times quicker than a stable argsort.
    return np.sort(-frequencies[present] << 32 | present).astype(np.uint32)


def _lines(terms: list[str]) -> str:
    return "\n".join([*terms, ""])
