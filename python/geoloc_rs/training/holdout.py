"""The examples that are held out, on which the fusion is fitted."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from geoloc_rs.evidence.priors import Priors
from geoloc_rs.evidence.source import Signals
from geoloc_rs.places.linker import Linker
from geoloc_rs.support.arrays import Indices
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.folds import FOLDS, folds_of, independent_groups

# Folds are held out until they give this many rows, and the fusion gets at most so many scores.
_ENOUGH_ROWS, _MOST_SCORES = 10_000, 1_500_000
_FEWEST_FUSION_ROWS = 2000


class Split(NamedTuple):
    """The documents to train on, and those that are then scored."""

    train: Indices
    held: Indices


class Holdout:
    """The splits of one training run.

    Attributes:
        examples: The examples to learn from and then the user's validation examples. Copies are
            in the groups of their originals.
        learned: The positions of those to learn from.
        splits: The validation examples first, then folds until enough are held out.
        held: The held-out examples of all the splits, end to end.
    """

    def __init__(
        self, train: Examples, valid: Examples | None, linker: Linker, seed: int, n_jobs: int | None
    ) -> None:
        if not np.ptp(train.groups):
            train = replace(train, groups=np.arange(len(train)))
        both = train
        if valid is not None:
            both += replace(valid, groups=valid.groups + train.groups.max() + 1)
        groups = independent_groups(both, n_jobs)
        self.examples, self.learned = replace(both, groups=groups), np.arange(len(train))
        self._linker = linker

        # A validation example that copies a training example would tell nothing.
        unseen = np.flatnonzero(~np.isin(groups, groups[self.learned]))
        folds = folds_of(groups[self.learned], seed)
        candidates = [Split(self.learned, unseen)] + [
            Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold))
            for fold in range(FOLDS)
        ]
        self.splits = _enough(candidates, fusion_rows(len(linker.regions)), seed)
        self.held = self.examples.take(np.concatenate([split.held for split in self.splits]))

    def prior_signals(self, rows_in_splits: Sequence[int]) -> Signals:
        """The priors that each split's training examples give, for so many rows of each."""
        regions, population, parts = self._linker.regions, self._linker.prior, []
        for split in self.splits:
            counts = np.bincount(self.examples.y[split.train], minlength=len(regions))
            parts.append(Priors(regions, population, counts).signals)
        people, by_split = parts[0][:2], stacked([part[2:] for part in parts])
        if len(parts) == 1:
            return people + by_split
        return people + [signal.repeat(rows_in_splits, axis=0) for signal in by_split]


def stacked(parts: Sequence[Signals]) -> Signals:
    """The signals of several batches of documents, end to end."""
    return [np.concatenate(signal) for signal in zip(*parts, strict=True)]


def fusion_rows(regions: int) -> int:
    """The most held-out rows that the fusion is fitted on."""
    return max(_MOST_SCORES // regions, _FEWEST_FUSION_ROWS)


def _enough(candidates: list[Split], room: int, seed: int) -> list[Split]:
    rng, splits, count = np.random.default_rng(seed), [], 0
    for train, held in candidates:
        if len(train) and len(held) and count < min(_ENOUGH_ROWS, room):
            splits.append(Split(train, np.sort(rng.permutation(held)[: room - count])))
            count += len(splits[-1].held)
    if not splits:
        raise ValueError("training needs at least two different texts, or authors")
    return splits
