"""Rows that are held out of training, on which settings are compared and the fusion is fitted."""

from collections.abc import Sequence

import numpy as np

from geoloc_rs import _core
from geoloc_rs.linear.matrices import Matrix, as_rows
from geoloc_rs.linear.sweep import sweep
from geoloc_rs.model.branch import bayes_weights
from geoloc_rs.model.signals import Signals, joined, prior_signals
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Floats, Indices
from geoloc_rs.training.calibration import fit_fusion
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.learners import COSTS, steps_for, stream_of, totals_of

# The rows to train on, and the rows to hold out.
Split = tuple[Indices, Indices]

# Folds are held out until they give this many rows, and the fusion gets at most so many scores.
_ENOUGH_ROWS, _MOST_SCORES = 10_000, 1_500_000


class Holdout:
    """The splits of one training run. Rows are numbered through `examples` and then `valid`.

    Attributes:
        texts: Every row's text.
        y: Every row's region.
        splits: The user's validation rows first, then folds until enough rows are held out.
        held: The held-out rows of all splits, end to end, as every signal has them.
        groups: Their groups.
    """

    def __init__(
        self, examples: Examples, valid: Examples | None, regions: RegionSet, seed: int
    ) -> None:
        self._regions, self._seed = regions, seed
        both = [examples, *filter(None, [valid])]
        self.texts = [text for part in both for text in part.texts]
        self.y = np.concatenate([part.y for part in both])
        rows = np.arange(len(self.y))
        given = [(rows[: len(examples)], rows[len(examples) :])] if valid else []
        self.splits = _enough([*given, *examples.splits(seed)], fusion_rows(len(regions)), seed)
        self.held = np.concatenate([held for _, held in self.splits])
        groups = np.concatenate([2 * part.groups + side for side, part in enumerate(both)])
        self.groups = groups[self.held]

    def priors(self, population: Doubles) -> Signals:
        """The priors, as each split's training rows give them."""
        parts = []
        for train, held in self.splits:
            counts = np.bincount(self.y[train], minlength=len(self._regions))
            parts.append(prior_signals(counts, population, len(held)))
        return joined(parts)

    def dsmpa(
        self, X: Matrix, splits: slice, costs: list[str], caps: Sequence[float], n_jobs: int | None
    ) -> dict[tuple[str, float], Floats]:
        """DSMPA's scores in some of the splits, for each cost and `C`."""
        matrices = [COSTS[cost](self._regions) for cost in costs]

        def run(train: Indices, held: Indices) -> dict[tuple[str, float], Floats]:
            rows, held_rows = as_rows(X[train], canonical=True), as_rows(X[held])
            stream, steps = stream_of(self.y[train], self._seed), [steps_for(len(train))]
            found = sweep(
                rows, stream, matrices, caps, steps, lambda w, _: w.score(held_rows), n_jobs
            )
            return {(costs[cost], C): scores for (cost, C, _), scores in found.items()}

        parts = [run(*split) for split in self.splits[splits]]
        return joined(parts) if parts else {}

    def bayes(self, X: Matrix) -> Floats:
        """The scores of naive Bayes."""
        parts, regions = [], len(self._regions)
        for train, held in self.splits:
            weights = bayes_weights(as_rows(totals_of(X[train], self.y[train], regions)))
            parts.append(_core.score(as_rows(X[held]), weights, regions, 1))
        return np.concatenate(parts)

    def loss(self, signals: Signals) -> float:
        """The loss of a quick fusion, on the rows that all these signals have."""
        rows = slice(min(_ENOUGH_ROWS, *map(len, signals.values())))
        shared = {name: signal[rows] for name, signal in signals.items()}
        return fit_fusion(shared, self.y[self.held[rows]], self._regions).loss


def fusion_rows(regions: int) -> int:
    """The most held-out rows that the fusion is fitted on."""
    return max(_MOST_SCORES // regions, 2000)


def _enough(candidates: list[Split], room: int, seed: int) -> list[Split]:
    rng, splits, count = np.random.default_rng(seed), [], 0
    for train, held in candidates:
        if count < min(_ENOUGH_ROWS, room):
            splits.append((train, np.sort(rng.permutation(held)[: room - count])))
            count += len(splits[-1][1])
    if not splits:
        raise ValueError("training needs at least two different texts, or authors")
    return splits
