"""Choosing the terms of some texts, and turning texts into rows of them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from geoloc_rs import _core
from geoloc_rs.linear.rows import Rows
from geoloc_rs.support.arrays import Floats, Indices, bounds_of
from geoloc_rs.support.checks import check_choice
from geoloc_rs.support.pickling import fields_only
from geoloc_rs.support.resources import threads
from geoloc_rs.text import mecab

Counts = NDArray[np.int64]
_Numbers = NDArray[np.uint32]

# Ends the term of a whole run that is as short as an n-gram.
WHOLE = "\t"
_LONGEST_NGRAM = 16
# A row is damped if it is shorter than this share of a typical one.
_SHORT = 0.7


class NoTermsError(ValueError):
    """The texts have no term that passes the cuts."""


@dataclass(frozen=True)
class Recipe:
    """What counts as a term, and which terms are kept. `Vectorizer` describes most settings.

    Attributes:
        whole_runs: Whether each whole run of one script is a term of its own.
        damp_short: Whether a text with few or common terms gets a short row. At unit length, a
            lone full stop would weigh as much as a whole post.
        keep_numbers: Whether a term may hold a number that is no year, and so could be a house's.
    """

    analyzer: str = "word"
    ngram_range: tuple[int, int] = (1, 1)
    weighting: str = "tfidf"
    min_df: float = 1
    max_df: float = 1.0
    max_features: int | None = None
    keep_contacts: bool = False
    whole_runs: bool = False
    damp_short: bool = False
    keep_numbers: bool = True

    def __post_init__(self) -> None:
        check_choice("analyzer", self.analyzer, ("word", "char", "space"))
        check_choice("weighting", self.weighting, ("tfidf", "count", "binary"))
        shortest, longest = self.ngram_range
        if not 1 <= shortest <= longest <= _LONGEST_NGRAM:
            raise ValueError(
                f"ngram_range must ascend within 1 to {_LONGEST_NGRAM}, not {self.ngram_range}"
            )
        if self.max_features is not None and self.max_features < 1:
            raise ValueError(f"max_features must be at least 1, not {self.max_features}")

    def learn(
        self, texts: list[str], n_jobs: int | None, groups: Indices | None = None
    ) -> tuple[Vocabulary, Rows]:
        """The vocabulary of `texts` and their rows, reading each text once.

        Given each text's group, a term that only one group has is left out.
        """
        counts = self.counts(texts, n_jobs, groups)
        frequencies = counts.frequencies().astype(np.int64)
        shared = groups is None or counts.owners() == _core.SHARED
        kept = self._cut(frequencies * shared, len(texts))
        vocabulary = Vocabulary(self, counts.spell(kept), frequencies[kept], len(texts))
        return vocabulary, _stacked(counts.matrix(kept, vocabulary.weights), len(kept))

    def learn_counts(self, terms: list[str], frequencies: Counts, n_texts: int) -> Vocabulary:
        """The vocabulary of terms that were counted in several batches."""
        kept = self._cut(frequencies, n_texts)
        lines = _lines([terms[term] for term in kept.tolist()])
        return Vocabulary(self, lines, frequencies[kept], n_texts)

    def read(
        self, texts: list[str], n_jobs: int | None
    ) -> tuple[list[str], tuple[bool, int, int, bool, bool, bool]]:
        """The texts and the settings as the core takes them: words come between spaces."""
        words, contacts = self.analyzer != "char", bool(self.keep_contacts)
        if words:
            texts = _core.normalize(texts, contacts, threads(n_jobs))
        if self.analyzer == "word":
            texts = mecab.words(texts, n_jobs)
        return texts, (words, *self.ngram_range, contacts, self.whole_runs, self.keep_numbers)

    def counts(
        self, texts: list[str], n_jobs: int | None, groups: Indices | None
    ) -> _core.TermCounts:
        """Every term of `texts`, with the number of texts and the group that hold it."""
        numbers = np.zeros(len(texts), np.uint32) if groups is None else groups.astype(np.uint32)
        return _core.TermCounts(*self.read(texts, n_jobs), numbers, threads(n_jobs))

    def _cut(self, frequencies: Counts, n_texts: int) -> _Numbers:
        least, most = _texts(self.min_df, n_texts), _texts(self.max_df, n_texts)
        kept = _commonest(frequencies * ((frequencies >= least) & (frequencies <= most)))
        if not len(kept):
            raise NoTermsError(
                f"no term is left of {n_texts:,} texts: they are empty, or min_df={self.min_df} "
                f"and max_df={self.max_df} cut too much"
            )
        return kept[: self.max_features]


@dataclass(frozen=True, eq=False, repr=False)
class Vocabulary:
    """The terms that a recipe kept, from common to rare.

    Attributes:
        recipe: How texts are read.
        lines: The terms, one a line.
        frequencies: The number of texts that held each.
        n_texts: The number of texts counted.
    """

    recipe: Recipe
    lines: str
    frequencies: Counts
    n_texts: int

    def __len__(self) -> int:
        return len(self.frequencies)

    def rows(self, texts: list[str], n_jobs: int | None, *, sort: bool = True) -> Rows:
        """A row for each text, without the terms that are not listed. Scoring needs no `sort`."""
        read = self.recipe.read(texts, n_jobs)
        return _stacked(self._index.matrix(*read, self.weights, sort, threads(n_jobs)), len(self))

    def grown(self, texts: list[str], n_jobs: int | None, groups: Indices) -> Self:
        """With the new terms that several groups of `texts` share: at most `max_features`."""
        # The recipe of an old model may keep numbers, but it learns no more of them.
        counts = replace(self.recipe, keep_numbers=False).counts(texts, n_jobs, groups)
        frequencies = counts.frequencies().astype(np.int64) * (counts.owners() == _core.SHARED)
        frequencies[frequencies < _texts(self.recipe.min_df, len(texts))] = 0
        candidates = _commonest(frequencies)
        is_known = self._index.contains(counts.spell(candidates))
        new = candidates[~is_known][: self.recipe.max_features]
        if not len(new):
            return self
        # Their frequency among the texts counted before is unknown but low.
        rare = np.minimum(frequencies[new], self.n_texts)
        lines = self.lines + counts.spell(new)
        return replace(self, lines=lines, frequencies=np.concatenate([self.frequencies, rare]))

    @cached_property
    def terms(self) -> NDArray[np.object_]:
        """The term of each column."""
        return np.array(_terms(self.lines), dtype=object)

    @cached_property
    def weights(self) -> tuple[Floats, float] | bool:
        """Each term's inverse document frequency and a row's least length, or else if binary."""
        if self.recipe.weighting != "tfidf":
            return self.recipe.weighting == "binary"
        idf = 1 + np.log((1 + self.n_texts) / (1 + self.frequencies))
        typical_length = np.sqrt(np.sum(self.frequencies * idf**2) / self.n_texts)
        return idf.astype(np.float32), float(_SHORT * typical_length * self.recipe.damp_short)

    def to_state(self) -> dict[str, Any]:
        """What a model file stores."""
        return {
            "settings": asdict(self.recipe),
            "dictionary": mecab.DICTIONARY if self.recipe.analyzer == "word" else None,
            "terms": self.lines.encode(),
            "frequencies": self.frequencies,
            "n_texts": self.n_texts,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `to_state`."""
        if state["dictionary"]:
            mecab.check_dictionary(state["dictionary"])
        lines = state["terms"].decode()
        frequencies, n_texts = state["frequencies"], state["n_texts"]
        are_counts = ((frequencies >= 1) & (frequencies <= n_texts) & (n_texts < 2**63)).all()
        if frequencies.shape != (lines.count("\n"),) or not are_counts:
            raise ValueError("the terms do not match their frequencies")
        return cls(Recipe(**state["settings"]), lines, frequencies, n_texts)

    __getstate__ = fields_only

    @cached_property
    def _index(self) -> _core.Vocabulary:
        return _core.Vocabulary(self.lines)


def _stacked(blocks: list[tuple[Any, Any, Any]], width: int) -> Rows:
    lengths, columns, values = (
        blocks[0] if len(blocks) == 1 else map(np.concatenate, zip(*blocks, strict=True))
    )
    return Rows(bounds_of(lengths).view(np.uintp), columns, values, width)


def _texts(df: float, n_texts: int) -> float:
    return df if isinstance(df, Integral) else df * n_texts


def _commonest(frequencies: Counts) -> _Numbers:
    """The terms that occur, commonest first: side by side, the common ones stay in the cache."""
    present = np.flatnonzero(frequencies)
    # Sorting distinct integers is several times quicker than a stable argsort.
    return np.sort(-frequencies[present] << 32 | present).astype(np.uint32)


def _lines(terms: list[str]) -> str:
    return "\n".join([*terms, ""])


def _terms(lines: str) -> list[str]:
    return lines.split("\n")[:-1]
