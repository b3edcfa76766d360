"""Choosing and fitting a `Model` with no settings from the user."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from geoloc_rs import _core
from geoloc_rs.linear.branch import (
    COSTS,
    Branch,
    bayes_weights,
    steps_for,
    stream_of,
    totals_of,
)
from geoloc_rs.linear.rows import Matrix, as_rows
from geoloc_rs.linear.sweep import sweep
from geoloc_rs.model.examples import Examples
from geoloc_rs.model.fusion import LABELS, PLACES, POPULATION, Fusion
from geoloc_rs.model.model import (
    TRANSFORMER,
    Model,
    joined,
    named_among,
    place_signal,
    prior_signals,
    transformer_signal,
)
from geoloc_rs.places.linker import Linker
from geoloc_rs.places.links import Links
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Floats, Indices, Mask
from geoloc_rs.text.vectorizer import NoTermsError, Vectorizer

if TYPE_CHECKING:
    from geoloc_rs.transformer import EntityTransformer

# The rows to train on, and the rows to hold out.
Split = tuple[Indices, Indices]

_ROWS_TO_CHOOSE = 3000
_CAPS = (0.05, 0.3, 3.0)
# Folds are held out until they give this many rows, and the fusion gets at most so many scores.
_ENOUGH_ROWS, _MOST_SCORES = 10_000, 1_500_000
# A vocabulary is cut to this many terms, and to this many weights.
_MOST_TERMS, _MOST_WEIGHTS = 2**19, 2**25
# A run of characters that one text alone has teaches nothing. Long ones need much text to recur.
_WORDS = {"min_df": 1}
_SHORT_RUNS = {"ngram_range": (1, 3), "min_df": 2}
_LONG_RUNS = {"ngram_range": (1, 5), "min_df": 3}
_ENOUGH_FOR_LONG_RUNS = 2_000_000
# Words and long runs take time at every prediction, so they must lower the loss by this much.
_WORTH_THE_TIME = 0.002
# After this many names that point wrongly to regions without examples, such names count half.
_PATIENCE = 100
_KANA = re.compile("[ぁ-ヾ]")


class Choice(NamedTuple):
    """The best setting for one kind of term, and its held-out signals."""

    vectorizer: Vectorizer
    X: Matrix
    cost: str
    C: float
    signals: dict[str, Floats]


@dataclass
class Trainer:
    """One training run. Rows are numbered through `examples` and then `valid`."""

    examples: Examples
    valid: Examples | None
    linker: Linker
    seed: int
    n_jobs: int | None

    def __post_init__(self) -> None:
        self.regions = self.linker.regions
        both = [self.examples, *filter(None, [self.valid])]
        self.texts = [text for part in both for text in part.texts]
        self.y = np.concatenate([part.y for part in both])
        self.groups = np.concatenate([2 * part.groups + side for side, part in enumerate(both)])
        self.splits = self._choose_splits()
        self.held = np.concatenate([held for _, held in self.splits])

    def train(
        self, analyzers: Sequence[str] | None, transformer: EntityTransformer | None
    ) -> Model:
        """Choose each branch's settings, fit the fusion, and train the branches on every row."""
        with progress.task("Finding place names"):
            links = self.linker.link([self.texts[row] for row in self.held], self.n_jobs)
        signals = {**self._priors(), PLACES: place_signal(links)}
        chosen: list[Choice] = []
        # BLAS threads would spin against the learner's, and could change the order of sums.
        with threadpool_limits(1, "blas"):
            for analyzer in analyzers or self._analyzers():
                # The first branch is always kept, and so is any that the user named.
                choice = self._choose(analyzer, signals)
                optional = bool(chosen) and not analyzers
                if choice and (not optional or self._is_better(signals | choice.signals, signals)):
                    chosen.append(choice)
                    signals |= choice.signals
        if transformer is not None:
            transformer, signals[TRANSFORMER] = self._fit_transformer(transformer)
        with progress.task("Fusing"), threadpool_limits(1, "blas"):
            fusion = Fusion.fit(signals, self.y[self.held], self.regions, self.groups[self.held])
        y = self.examples.y
        branches = [
            Branch.train(vectorizer, X[: len(y)], y, self.regions, cost, C, self.seed)
            for vectorizer, X, cost, C, _ in chosen
        ]
        counts = np.bincount(y, minlength=len(self.regions))
        return Model(branches, fusion, counts, self._trust(links, counts == 0), transformer)

    def _trust(self, links: Links, unseen: Mask) -> float:
        """How well the names kept their promise: in general, and outside the seen regions."""
        truth, posterior = self.y[self.held], links.posterior
        right = np.sum((posterior.argmax(axis=1) == truth)[links.answered])
        general = min(1, (right + 1) / (posterior.max(axis=1)[links.answered].sum() + 1))
        strays = named_among(links, unseen)[~unseen[truth]].sum()
        return float(general * _PATIENCE / (_PATIENCE + strays))

    def _choose_splits(self) -> list[Split]:
        """The user's validation rows first, then folds until there are enough held-out rows."""
        rows = np.arange(len(self.y))
        given = [(rows[: len(self.examples)], rows[len(self.examples) :])] if self.valid else []
        room = fusion_rows(len(self.regions))
        rng, splits, count = np.random.default_rng(self.seed), [], 0
        for train, held in [*given, *self.examples.splits(self.seed)]:
            if count < min(_ENOUGH_ROWS, room):
                splits.append((train, np.sort(rng.permutation(held)[: room - count])))
                count += len(splits[-1][1])
        if not splits:
            raise ValueError("training needs at least two different texts, or authors")
        return splits

    def _analyzers(self) -> tuple[str, str]:
        sample = self.texts[:: max(1, len(self.texts) // 1000)]
        japanese = sum(_KANA.search(text) is not None for text in sample) > len(sample) / 10
        return "char", "word" if japanese else "space"

    def _priors(self) -> dict[str, Floats]:
        parts = []
        for train, held in self.splits:
            counts = np.bincount(self.y[train], minlength=len(self.regions))
            parts.append(prior_signals(counts, self.linker.prior, len(held)))
        return joined(parts)

    def _choose(self, analyzer: str, others: dict[str, Floats]) -> Choice | None:
        """The terms and settings that add most to the other signals; None without any terms."""
        first = self._tune(analyzer, _SHORT_RUNS if analyzer == "char" else _WORDS, others)
        if first and analyzer == "char" and sum(map(len, self.texts)) >= _ENOUGH_FOR_LONG_RUNS:
            longer = self._tune(analyzer, _LONG_RUNS, others, like=first)
            if longer and self._is_better(others | longer.signals, others | first.signals):
                return longer
        return first

    def _tune(
        self,
        analyzer: str,
        terms: dict[str, Any],
        others: dict[str, Floats],
        like: Choice | None = None,
    ) -> Choice | None:
        """Choose the cost and `C` for one kind of term, or take those of `like`."""
        most = min(_MOST_TERMS, _MOST_WEIGHTS // _core.stride(len(self.regions)))
        vectorizer = Vectorizer(analyzer, **terms, max_features=most, n_jobs=self.n_jobs)
        with progress.task(f"Counting {analyzer} terms"):
            try:
                X = vectorizer.fit_transform(self.examples.texts)
            except NoTermsError:
                return None
            if self.valid:
                X = sparse.vstack([X, vectorizer.transform(self.valid.texts)], "csr")
        # The first few splits are enough to choose on, and C matters more than the cost.
        sizes = np.cumsum([len(held) for _, held in self.splits])
        trials = self.splits[: 1 + sizes.searchsorted(_ROWS_TO_CHOOSE)]
        usable = [name for name, cost in COSTS.items() if cost(self.regions).any()]
        (first, *costs), caps = ([like.cost], [like.C]) if like else (usable, _CAPS)
        base = {name: others[name] for name in (POPULATION, LABELS, PLACES)}
        scores = self._scores(X, trials, [first], caps)
        loss = cache(lambda setting: self._loss({**base, analyzer: scores[setting]}))
        if costs:
            scores |= self._scores(X, trials, costs, [min(scores, key=loss)[1]])
        cost, C = min(scores, key=loss)
        rest = self._scores(X, self.splits[len(trials) :], [cost], [C])
        signals = {
            analyzer: np.concatenate([scores[cost, C], *rest.values()]),
            f"{analyzer}_bayes": np.concatenate([self._bayes(X, *split) for split in self.splits]),
        }
        return Choice(vectorizer, X, cost, C, signals)

    def _scores(
        self, X: Matrix, splits: list[Split], costs: list[str], caps: Sequence[float]
    ) -> dict[tuple[str, float], Floats]:
        """DSMPA's scores of the held-out rows, for each cost and `C`."""
        matrices = [COSTS[cost](self.regions) for cost in costs]

        def run(train: Indices, held: Indices) -> dict[tuple[str, float], Floats]:
            rows, held_rows = as_rows(X[train], canonical=True), as_rows(X[held])
            stream, steps = stream_of(self.y[train], self.seed), [steps_for(len(train))]
            found = sweep(
                rows,
                stream,
                matrices,
                caps,
                steps,
                lambda weights, _: weights.score(held_rows),
                self.n_jobs,
            )
            return {(costs[cost], C): scores for (cost, C, _), scores in found.items()}

        return joined([run(*split) for split in splits]) if splits else {}

    def _bayes(self, X: Matrix, train: Indices, held: Indices) -> Floats:
        totals = totals_of(X[train], self.y[train], len(self.regions))
        return _core.score(as_rows(X[held]), bayes_weights(totals), len(self.regions), 1)

    def _is_better(self, richer: dict[str, Floats], plain: dict[str, Floats]) -> bool:
        return self._loss(richer) < self._loss(plain) - _WORTH_THE_TIME

    def _loss(self, signals: dict[str, Floats]) -> float:
        rows = slice(min(_ENOUGH_ROWS, *map(len, signals.values())))
        shared = {name: signal[rows] for name, signal in signals.items()}
        return Fusion.fit(shared, self.y[self.held[rows]], self.regions).loss

    def _fit_transformer(self, template: EntityTransformer) -> tuple[EntityTransformer, Floats]:
        """Train once, on the first split. On the other held-out rows its signal is silent."""
        mentions, (train, held) = self.linker.mentions(self.texts), self.splits[0]
        transformer = clone(template).fit(
            [self.texts[row] for row in train],
            [self.regions.names[code] for code in self.y[train]],
            mentions=[mentions[row] for row in train],
        )
        scores = transformer.predict_log_proba(
            [self.texts[row] for row in held], mentions=[mentions[row] for row in held]
        )
        signal = np.zeros((len(self.held), len(self.regions)), np.float32)
        signal[: len(held)] = transformer_signal(transformer, scores, self.regions)
        return transformer, signal


def fusion_rows(regions: int) -> int:
    """The most held-out rows that the fusion is fitted on."""
    return max(_MOST_SCORES // regions, 2000)
