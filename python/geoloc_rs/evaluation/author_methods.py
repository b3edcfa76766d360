"""The methods that the experiment on authors compares, each tried on one fold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.naive_bayes import MultinomialNB

from geoloc_rs.linear.matrices import Matrix, as_rows
from geoloc_rs.linear.sweep import sweep
from geoloc_rs.linear.weights import Stream
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.linker import Linker
from geoloc_rs.regions import RegionSet
from geoloc_rs.results.metrics import evaluate
from geoloc_rs.support.arrays import Doubles, Indices
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.folds import FOLDS, folds_of, independent_groups
from geoloc_rs.training.trainer import Trainer

PAPER_ALPHAS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)
# The paper keeps a word if at least this many authors use it, and less than this share of them.
FEWEST_USERS, MOST_USERS = 5, 0.95

# The paper's metrics by their names, each higher for better.
Scores = dict[str, float]


class Trial(NamedTuple):
    """One setting's scores on one fold."""

    setting: dict[str, float]
    valid: Scores
    test: Scores


class Grid(NamedTuple):
    """What MPA and DSMPA are tried with: each method's cost, and the values of `C` and `T`."""

    costs: dict[str, Doubles]
    C: Sequence[float]
    n_steps: Sequence[int]


@dataclass(frozen=True)
class Fold:
    """One split. Each method learns from `train`, and answers `valid` followed by `test`."""

    examples: Examples
    regions: RegionSet
    train: Indices
    valid: Indices
    test: Indices

    @property
    def classes(self) -> Indices:
        """The regions that have training documents."""
        return np.unique(self.examples.y[self.train])

    @property
    def held(self) -> Indices:
        """The documents to answer."""
        return np.concatenate([self.valid, self.test])

    def bags(self, counts: Matrix) -> tuple[Matrix, Matrix]:
        """The training and held-out rows, cut to the words that the training rows alone allow."""
        users = np.bincount(counts[self.train].indices, minlength=counts.shape[1])
        kept = (users >= FEWEST_USERS) & (users < MOST_USERS * len(self.train))
        if not kept.any():
            raise ValueError(
                f"no word is used by {FEWEST_USERS} or more, yet under {MOST_USERS:.0%}, of a "
                f"fold's {len(self.train):,} training documents; the experiment needs more texts"
            )
        return counts[self.train][:, kept], counts[self.held][:, kept]

    def naive_bayes(self, X_train: Matrix, X_held: Matrix) -> list[Trial]:
        """A trial for each smoothing, the strongest first."""
        y, trials = self.examples.y[self.train], []
        for alpha in reversed(PAPER_ALPHAS):
            guesses = MultinomialNB(alpha=alpha).fit(X_train, y).predict(X_held)
            trials.append(self.trial({"alpha": alpha}, guesses))
        return trials

    def passive_aggressive(
        self, X_train: Matrix, X_held: Matrix, grid: Grid, seed: int, n_jobs: int | None
    ) -> dict[str, list[Trial]]:
        """For each cost, a trial for each `C` and number of steps."""
        classes, held, methods = self.classes, as_rows(X_held), list(grid.costs)
        labels = classes.searchsorted(self.examples.y[self.train]).astype(np.uint16)
        guesses_by_setting = sweep(
            as_rows(X_train, canonical=True),
            Stream(labels, "balanced", seed),
            [cost[np.ix_(classes, classes)] for cost in grid.costs.values()],
            sorted(grid.C, reverse=True),
            sorted(map(int, grid.n_steps)),
            lambda weights, _: classes[weights.score(held).argmax(axis=1)],
            n_jobs,
        )
        trials: dict[str, list[Trial]] = {method: [] for method in methods}
        for (method, C, n_steps), guesses in guesses_by_setting.items():
            trials[methods[method]].append(self.trial({"C": C, "T": n_steps}, guesses))
        return trials

    def trained(self, linker: Linker, seed: int, n_jobs: int | None) -> list[Trial]:
        """The one trial of a default `Locator`."""
        train, valid = self.examples.take(self.train), self.examples.take(self.valid)
        model = Trainer(train, valid, linker, seed, n_jobs).train()
        predictor = Predictor(model, "balanced", n_jobs=n_jobs)
        found = predictor.locate_documents(self.examples.take(self.held).documents)
        return [self.trial({}, found.guesses)]

    def trial(self, setting: dict[str, float], guesses: Indices) -> Trial:
        """Score the regions that were guessed for `held`."""
        valid, test = np.split(guesses, [len(self.valid)])
        return Trial(setting, self._scores(self.valid, valid), self._scores(self.test, test))

    def _scores(self, rows: Indices, guesses: Indices) -> Scores:
        names = np.array(self.regions.names, object)
        metrics = evaluate(names[self.examples.y[rows]], names[guesses], regions=self.regions)
        scores = {
            "Acc": metrics.accuracy,
            "AdjAcc": metrics.adjacent_accuracy,
            "AreaAcc": metrics.area_accuracy,
            **{f"Acc@{km:g}": share for km, share in metrics.within_km.items()},
            "Dist Loss": 0 - metrics.mean_km,  # Unlike a minus sign, this never gives -0.0.
        }
        return {name: score for name, score in scores.items() if score is not None}


def split(examples: Examples, regions: RegionSet, seed: int) -> list[Fold]:
    """Five folds. Each fifth is tested once, with the next fifth to validate."""
    fifths, folds = folds_of(independent_groups(examples), seed), []
    if len(np.unique(fifths)) < FOLDS:
        raise ValueError(f"{FOLDS} folds need at least {FOLDS} different authors, groups or texts")
    for tested in range(FOLDS):
        test, valid = fifths == tested, fifths == (tested + 1) % FOLDS
        folds.append(Fold(examples, regions, *map(np.flatnonzero, (~test & ~valid, valid, test))))
    if any(len(fold.classes) < 2 for fold in folds):
        raise ValueError("a fold has one region to learn from; the experiment needs more regions")
    return folds
