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
from geoloc_rs.linear.matrices import Matrix, as_matrix
from geoloc_rs.model.branch import signal_names
from geoloc_rs.model.model import Model
from geoloc_rs.model.signals import (
    LABELS,
    PLACES,
    POPULATION,
    TRANSFORMER,
    Signals,
    named_among,
    place_signal,
    transformer_signal,
)
from geoloc_rs.places.linker import Linker
from geoloc_rs.places.links import Links
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Floats, Mask
from geoloc_rs.text.vocabulary import NoTermsError, Recipe, Vocabulary
from geoloc_rs.training.calibration import admit, fit_fusion
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.holdout import Holdout
from geoloc_rs.training.learners import (
    COSTS,
    train_branch,
    update_branch,
)

if TYPE_CHECKING:
    from geoloc_rs.transformer import EntityTransformer

_ROWS_TO_CHOOSE = 3000
_CAPS = (0.05, 0.3, 3.0)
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
    """One training run."""

    examples: Examples
    valid: Examples | None
    linker: Linker
    seed: int
    n_jobs: int | None

    def __post_init__(self) -> None:
        self.regions = self.linker.regions
        self.holdout = Holdout(self.examples, self.valid, self.regions, self.seed)
        self.truth = self.holdout.y[self.holdout.held]

    def train(self, features: Sequence[str] | None, transformer: EntityTransformer | None) -> Model:
        """Choose each branch's settings, fit the fusion, and train the branches on every row."""
        holdout, analyzers = self.holdout, [features] if isinstance(features, str) else features
        with progress.task("Finding place names"):
            links = self.linker.link([holdout.texts[row] for row in holdout.held], self.n_jobs)
        signals = holdout.priors(self.linker.prior) | {PLACES: place_signal(links)}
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
            with progress.task("Fusing"):
                fusion = fit_fusion(signals, self.truth, self.regions, holdout.groups)
        if transformer is not None:
            transformer = self._fit_transformer(transformer)
            # It has not seen the first split's held-out rows, which come first.
            rows = range(len(holdout.splits[0][1]))
            signals = {name: signal[rows] for name, signal in signals.items()}
            signal = transformer_signal(transformer, links, rows)
            fusion = admit(fusion, signals, TRANSFORMER, signal, self.truth[rows])
        y = self.examples.y
        branches = [
            train_branch(vocabulary, X[: len(y)], y, self.regions, cost, C, self.seed)
            for vocabulary, X, cost, C, _ in chosen
        ]
        counts = np.bincount(y, minlength=len(self.regions))
        return Model(branches, fusion, counts, self._trust(links, counts == 0), transformer)

    def _trust(self, links: Links, unseen: Mask) -> float:
        """How well the names kept their promise: in general, and outside the seen regions."""
        truth, posterior = self.truth, links.posterior
        right = np.sum((posterior.argmax(axis=1) == truth)[links.answered])
        general = min(1, (right + 1) / (posterior.max(axis=1)[links.answered].sum() + 1))
        strays = named_among(links, unseen)[~unseen[truth]].sum()
        return float(general * _PATIENCE / (_PATIENCE + strays))

    def _analyzers(self) -> tuple[str, str]:
        sample = self.holdout.texts[:: max(1, len(self.holdout.texts) // 1000)]
        japanese = sum(_KANA.search(text) is not None for text in sample) > len(sample) / 10
        return "char", "word" if japanese else "space"

    def _choose(self, analyzer: str, others: Signals) -> Choice | None:
        """The terms and settings that add most to the other signals; None without any terms."""
        terms = self._count(_SHORT_RUNS if analyzer == "char" else Recipe(analyzer))
        if terms is None:
            return None
        first = self._tune(*terms, others)
        if analyzer != "char" or sum(map(len, self.holdout.texts)) < _ENOUGH_FOR_LONG_RUNS:
            return first
        terms = self._count(_LONG_RUNS)
        longer = terms and self._try(*terms, first.cost, first.C)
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
        sizes = np.cumsum([len(held) for _, held in self.holdout.splits])
        trials = slice(1 + int(sizes.searchsorted(_ROWS_TO_CHOOSE)))
        first, *costs = (name for name, cost in COSTS.items() if cost(self.regions).any())
        base = {name: others[name] for name in (POPULATION, LABELS, PLACES)}
        scores = self.holdout.dsmpa(X, trials, [first], _CAPS, self.n_jobs)
        loss = cache(lambda setting: self.holdout.loss({**base, "trial": scores[setting]}))
        if costs:
            scores |= self.holdout.dsmpa(X, trials, costs, [min(scores, key=loss)[1]], self.n_jobs)
        best = min(scores, key=loss)
        return self._try(vocabulary, X, *best, trials.stop, scores[best])

    def _try(
        self, vocabulary: Vocabulary, X: Matrix, cost: str, C: float, done: int = 0, *known: Floats
    ) -> Choice:
        """One setting's signals, given DSMPA's `known` scores for the first `done` splits."""
        rest = self.holdout.dsmpa(X, slice(done, None), [cost], [C], self.n_jobs)
        scores = np.concatenate([*known, *rest.values()]), self.holdout.bayes(X)
        signals = dict(zip(signal_names(vocabulary.recipe.analyzer), scores, strict=True))
        return Choice(vocabulary, X, cost, C, signals)

    def _is_better(self, richer: Signals, plain: Signals) -> bool:
        return self.holdout.loss(richer) < self.holdout.loss(plain) - _WORTH_THE_TIME

    def _fit_transformer(self, template: EntityTransformer) -> EntityTransformer:
        """It takes too long to train more than once, so it learns from the first split alone."""
        rows = self.holdout.splits[0][0]
        texts = [self.holdout.texts[row] for row in rows]
        labels = [self.regions.names[region] for region in self.holdout.y[rows]]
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
