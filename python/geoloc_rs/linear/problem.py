"""Labelled rows, and every linear model that cross-validation asks of them."""

import numpy as np
from numpy.typing import NDArray

from geoloc_rs import _core
from geoloc_rs.linear.fits import Fit, Report
from geoloc_rs.linear.learner import Learner, Work
from geoloc_rs.linear.rows import Rows
from geoloc_rs.linear.scorer import Scorer
from geoloc_rs.linear.weights import Stream, check_classes
from geoloc_rs.support.arrays import Doubles, Floats, Indices


def _ignore(steps: int) -> None:
    """A report that only lets Ctrl-C through."""


class Problem:
    """Trains DSMPA and naive Bayes on subsets of the same rows, which are never copied.

    The methods release the GIL, and several threads may call them at once. DSMPA draws uniformly
    from the `train` rows. A class with no `train` row takes no part in it and scores 0, which is
    the mean score of the other classes.

    Args:
        rows: Canonical rows: each has ascending columns. For naive Bayes, no value is negative.
        labels: Each row's class, from 0 to `n_classes - 1`.
        n_classes: The number of classes, with or without examples.
        fits: About how many times DSMPA will be trained. The dual form's Gram matrix is made
            once, so it pays sooner when there are more.
        threads: Threads for the Gram matrix, and for a primal fit on long rows in `weights`.
            They never change a result.
    """

    def __init__(
        self, rows: Rows, labels: Indices, n_classes: int, *, fits: int = 10, threads: int = 1
    ) -> None:
        check_classes(n_classes)
        if len(labels) != rows.height or not ((labels >= 0) & (labels < n_classes)).all():
            raise ValueError(f"labels must give each row a class from 0 to {n_classes - 1}")
        if not _core.is_canonical(rows):
            raise ValueError("each row's columns must ascend")
        self.rows, self.n_classes = rows, n_classes
        self._labels = labels.astype(np.uint16)
        self._fits, self._threads = fits, threads
        self._learner = Learner(rows, threads)

    def held_out_scores(
        self,
        train: Indices,
        held: Indices,
        cost: Doubles,
        C: float,
        steps: int,
        seed: int,
        report: Report = _ignore,
    ) -> Floats:
        """DSMPA's scores for each `held` row and class, after `steps` steps on the `train` rows."""
        classes, fit = self._train(train, cost, C, steps, seed, report, threads=1)
        scores = np.zeros((len(held), self.n_classes), np.float32)
        if fit:
            scores[:, classes] = fit.scores(held)
        return scores

    def weights(
        self,
        train: Indices,
        cost: Doubles,
        C: float,
        steps: int,
        seed: int,
        report: Report = _ignore,
    ) -> Rows:
        """DSMPA's averaged weights, for a `Scorer`: a sparse row of classes for each feature."""
        classes, fit = self._train(train, cost, C, steps, seed, report, self._threads)
        if not fit:
            return Rows.zeros(self.rows.width, self.n_classes)
        bounds, places, values, _ = fit.mean()
        if len(classes) < self.n_classes:
            places = classes.astype(np.uint32)[places]
        return Rows(bounds, places, values, self.n_classes)

    def bayes_scores(self, train: Indices, held: Indices) -> Floats:
        """The scores of naive Bayes for each `held` row and class."""
        return Scorer.bayes(self.totals(train)).score(self.rows, only=held)

    def totals(self, train: Indices) -> Rows:
        """What naive Bayes learns: a row for each feature, with its summed values in each class."""
        arrays = _core.totals(self.rows, train.astype(np.uintp), self._labels, self.n_classes)
        return Rows(*arrays, self.n_classes)

    def _train(
        self,
        train: Indices,
        cost: Doubles,
        C: float,
        steps: int,
        seed: int,
        report: Report,
        threads: int,
    ) -> tuple[Indices, Fit | None]:
        """The classes that have `train` rows, and a fit over those, unless there is no rival."""
        if cost.shape != (self.n_classes, self.n_classes):
            raise ValueError(f"cost must be {self.n_classes} × {self.n_classes}, not {cost.shape}")
        classes, labels = self._renumbered(train)
        if len(classes) < 2:
            report(steps)
            return classes, None
        stream = Stream(labels, "uniform", seed, rows=train.astype(np.uintp))
        # Of all the fits, about one is asked for its weights.
        work = Work(steps, self._fits, outputs=1 / self._fits)
        fit = self._learner.start(stream, cost[classes][:, classes], C, work, report, threads)
        fit.advance(steps, report)
        return classes, fit

    def _renumbered(self, train: Indices) -> tuple[Indices, NDArray[np.uint16]]:
        """The classes that have `train` rows, and each row's place among them, or else 0."""
        classes = np.flatnonzero(np.bincount(self._labels[train]))
        places = np.zeros(self.n_classes, np.uint16)
        places[classes] = np.arange(len(classes))
        return classes, places[self._labels]
