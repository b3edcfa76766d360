"""Choosing and fitting a `Model` with no settings from the user."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from geoloc_rs import _core
from geoloc_rs.linear.matrices import Matrix, as_matrix, as_rows
from geoloc_rs.linear.sweep import sweep
from geoloc_rs.model.branch import bayes_weights, signal_names
from geoloc_rs.model.calibration import admit, fit_fusion
from geoloc_rs.model.examples import Examples
from geoloc_rs.model.learners import (
    COSTS,
    steps_for,
    stream_of,
    totals_of,
    train_branch,
    update_branch,
)
from geoloc_rs.model.model import Model
from geoloc_rs.model.signals import (
    LABELS,
    PLACES,
    POPULATION,
    TRANSFORMER,
    Signals,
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
from geoloc_rs.text.vocabulary import NoTermsError, Recipe, Vocabulary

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
_SHORT_RUNS = Recipe("char", (1, 3), min_df=2)
_LONG_RUNS = Recipe("char", (1, 5), min_df=3)
_ENOUGH_FOR_LONG_RUNS = 2_000_000
# Words and long runs take time at every prediction, so they must lower the loss by this much.
_WORTH_THE_TIME = 0.002
# After this many names that point wrongly to regions without examples, such names count half.
_PATIENCE = 100
_KANA = re.compile("[ぁ-ヾ]")


class Choice(NamedTuple):
    """The best setting for one kind of term, and its held-out signals."""

    vocabulary: Vocabulary
    X: Matrix
    cost: str
    C: float
    signals: Signals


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

    def train(self, features: Sequence[str] | None, transformer: EntityTransformer | None) -> Model:
        """Choose each branch's settings, fit the fusion, and train the branches on every row."""
        analyzers = [features] if isinstance(features, str) else features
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
        with progress.task("Fusing"), threadpool_limits(1, "blas"):
            fusion = fit_fusion(signals, self.y[self.held], self.regions, self.groups[self.held])
        if transformer is not None:
            transformer = self._fit_transformer(transformer)
            # It has not seen the first split's held-out rows, which come first.
            rows = range(len(self.splits[0][1]))
            signals = {name: signal[rows] for name, signal in signals.items()}
            signal = transformer_signal(transformer, links, rows)
            fusion = admit(fusion, signals, TRANSFORMER, signal, self.y[self.held[rows]])
        y = self.examples.y
        branches = [
            train_branch(vocabulary, X[: len(y)], y, self.regions, cost, C, self.seed)
            for vocabulary, X, cost, C, _ in chosen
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

    def _priors(self) -> Signals:
        parts = []
        for train, held in self.splits:
            counts = np.bincount(self.y[train], minlength=len(self.regions))
            parts.append(prior_signals(counts, self.linker.prior, len(held)))
        return joined(parts)

    def _choose(self, analyzer: str, others: Signals) -> Choice | None:
        """The terms and settings that add most to the other signals; None without any terms."""
        terms = self._count(_SHORT_RUNS if analyzer == "char" else Recipe(analyzer))
        if terms is None:
            return None
        first = self._tune(*terms, others)
        if analyzer != "char" or sum(map(len, self.texts)) < _ENOUGH_FOR_LONG_RUNS:
            return first
        terms = self._count(_LONG_RUNS)
        longer = terms and self._hold_out(*terms, first.cost, first.C)
        better = longer and self._is_better(others | longer.signals, others | first.signals)
        return longer if better else first

    def _count(self, recipe: Recipe) -> tuple[Vocabulary, Matrix] | None:
        """The training texts' terms, and every text's row."""
        most = min(_MOST_TERMS, _MOST_WEIGHTS // _core.stride(len(self.regions)))
        recipe = replace(recipe, max_features=most)
        with progress.task(f"Counting {recipe.analyzer} terms"):
            try:
                vocabulary, rows = recipe.learn(self.examples.texts, self.n_jobs)
            except NoTermsError:
                return None
            if not self.valid:
                return vocabulary, as_matrix(rows)
            more = vocabulary.rows(self.valid.texts, self.n_jobs)
            return vocabulary, sparse.vstack([as_matrix(rows), as_matrix(more)], "csr")

    def _tune(self, vocabulary: Vocabulary, X: Matrix, others: Signals) -> Choice:
        """Choose `C` and then the cost, which matters less. The first few splits are enough."""
        sizes = np.cumsum([len(held) for _, held in self.splits])
        trials = self.splits[: 1 + sizes.searchsorted(_ROWS_TO_CHOOSE)]
        first, *costs = (name for name, cost in COSTS.items() if cost(self.regions).any())
        base = {name: others[name] for name in (POPULATION, LABELS, PLACES)}
        scores = self._scores(X, trials, [first], _CAPS)
        loss = cache(lambda setting: self._loss({**base, "trial": scores[setting]}))
        if costs:
            scores |= self._scores(X, trials, costs, [min(scores, key=loss)[1]])
        best = min(scores, key=loss)
        return self._hold_out(vocabulary, X, *best, len(trials), scores[best])

    def _hold_out(
        self, vocabulary: Vocabulary, X: Matrix, cost: str, C: float, done: int = 0, *known: Floats
    ) -> Choice:
        """One setting's signals, given DSMPA's `known` scores for the first `done` splits."""
        scores = [*known, *self._scores(X, self.splits[done:], [cost], [C]).values()]
        bayes = [self._bayes(X, *split) for split in self.splits]
        names = signal_names(vocabulary.recipe.analyzer)
        signals = dict(zip(names, map(np.concatenate, (scores, bayes)), strict=True))
        return Choice(vocabulary, X, cost, C, signals)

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
        totals = as_rows(totals_of(X[train], self.y[train], len(self.regions)))
        return _core.score(as_rows(X[held]), bayes_weights(totals), len(self.regions), 1)

    def _is_better(self, richer: Signals, plain: Signals) -> bool:
        return self._loss(richer) < self._loss(plain) - _WORTH_THE_TIME

    def _loss(self, signals: Signals) -> float:
        rows = slice(min(_ENOUGH_ROWS, *map(len, signals.values())))
        shared = {name: signal[rows] for name, signal in signals.items()}
        return fit_fusion(shared, self.y[self.held[rows]], self.regions).loss

    def _fit_transformer(self, template: EntityTransformer) -> EntityTransformer:
        """It takes too long to train more than once, so it learns from the first split alone."""
        rows = self.splits[0][0]
        texts = [self.texts[row] for row in rows]
        labels = [self.regions.names[region] for region in self.y[rows]]
        transformer: EntityTransformer = clone(template)
        return transformer.fit(texts, labels, mentions=self.linker.mentions(texts))


def update(model: Model, examples: Examples, seed: int, n_jobs: int | None) -> Model:
    """A model that has also learned from `examples`. The fusion and the transformer stay."""
    regions = model.fusion.regions
    return replace(
        model,
        branches=[update_branch(old, examples, regions, seed, n_jobs) for old in model.branches],
        label_counts=model.label_counts + np.bincount(examples.y, minlength=len(regions)),
    )


def fusion_rows(regions: int) -> int:
    """The most held-out rows that the fusion is fitted on."""
    return max(_MOST_SCORES // regions, 2000)
