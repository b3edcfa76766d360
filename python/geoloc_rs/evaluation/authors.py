"""Suhara, Toda and Susaki's experiment: whether a geographic cost helps to locate authors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.naive_bayes import MultinomialNB

from geoloc_rs.evaluation.markdown import markdown_table
from geoloc_rs.linear.dsmpa import check_settings
from geoloc_rs.linear.matrices import Matrix, as_rows
from geoloc_rs.linear.search import PAPER_C, PAPER_STEPS
from geoloc_rs.linear.sweep import sweep
from geoloc_rs.linear.weights import Stream
from geoloc_rs.locator import Locator
from geoloc_rs.model.metrics import evaluate
from geoloc_rs.regions import RegionSet, costs, prefectures
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles, Indices
from geoloc_rs.support.columns import Column, Texts
from geoloc_rs.text.vectorizer import Vectorizer
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.folds import FOLDS, folds_of, independent_groups

PAPER_ALPHAS = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0)
PAPER_MIN_POSTS = 50
_FEWEST_USERS, _MOST_USERS = 5, 0.95

Scores = dict[str, float]


class Choice(NamedTuple):
    """The setting that did best on one validation fold, and its score on the test fold."""

    setting: dict[str, float]
    score: float


class Trial(NamedTuple):
    """One setting's scores on one fold."""

    setting: dict[str, float]
    valid: Scores
    test: Scores


@dataclass(frozen=True)
class Comparison:
    """The results; `str` gives the paper's Table 2 in Markdown.

    Attributes:
        choices: For each method and metric, the choice on each fold.
        documents: The number of authors, or texts.
        skipped: The methods whose cost these regions cannot give, and why.
        differences: How this experiment differs from the paper's.
    """

    choices: dict[str, dict[str, list[Choice]]]
    documents: int
    skipped: dict[str, str]
    differences: list[str]

    def summary(self, method: str, metric: str) -> tuple[float, float]:
        """The mean of the test folds' scores, and their standard deviation."""
        scores = [choice.score for choice in self.choices[method][metric]]
        return float(np.mean(scores)), float(np.std(scores, ddof=1))

    def to_dict(self) -> dict[str, Any]:
        """Everything as JSON values."""
        table: dict[str, dict[str, Any]] = {method: {} for method in self.choices}
        for method, metric in product(self.choices, self.choices["MNB"]):
            mean, spread = self.summary(method, metric)
            folds = [choice._asdict() for choice in self.choices[method][metric]]
            table[method][metric] = {"mean": mean, "sd": spread, "folds": folds}
        return {"table": table} | {k: v for k, v in vars(self).items() if k != "choices"}

    def __str__(self) -> str:
        def cell(method: str, metric: str) -> str:
            form = ".1f" if metric == "Dist Loss" else ".3f"
            return " ± ".join(format(value, form) for value in self.summary(method, metric))

        metrics = list(self.choices["MNB"])
        rows = [[method, *(cell(method, metric) for metric in metrics)] for method in self.choices]
        return "\n\n".join(
            [
                f"Table 2. Mean ± standard deviation over {FOLDS} folds of {self.documents:,} "
                "documents. Dist Loss is the mean error in km, negated.",
                markdown_table([["Method", *metrics], *rows]),
                *(f"{method} is skipped: {why}." for method, why in self.skipped.items()),
                "Differences from the paper",
                "\n".join(f"- {difference}" for difference in self.differences),
            ]
        )


def compare(
    texts: Texts,
    labels: Column,
    *,
    by: Column | None = None,
    groups: Column | None = None,
    regions: RegionSet | None = None,
    min_posts: int = PAPER_MIN_POSTS,
    C: Sequence[float] = PAPER_C,
    n_steps: Sequence[int] = PAPER_STEPS,
    seed: int = 0,
    n_jobs: int | None = -1,
) -> Comparison:
    """Test each method on five folds: three train, one chooses the settings, one tests.

    Args:
        texts: The posts.
        labels: Each one's region, in any spelling.
        by: Each one's author. Without authors, each text is a document.
        groups: Rows of one group lie in one fold.
        regions: The regions that the labels name; by default the prefectures.
        min_posts: Authors with fewer posts are left out.
        C: The values to try for MPA and DSMPA.
        n_steps: The numbers of steps to try.
        seed: Seeds the folds and the learners.
        n_jobs: The cores to use. They never change a result.
    """
    if not (len(C) and len(n_steps)):
        raise ValueError("C and n_steps each need at least one value")
    for setting in product(C, n_steps):
        check_settings(*setting)
    regions = regions or prefectures()
    everyone = Examples.of(texts, labels, regions, groups, by)
    examples = (
        everyone
        if by is None
        else everyone.take(np.flatnonzero(everyone.documents.sizes >= min_posts))
    )
    if len(examples) < len(everyone) and len(examples) < 2 * FOLDS:
        raise ValueError(
            f"only {len(examples)} of {len(everyone):,} authors have {min_posts:,} posts or more; "
            "lower --min-posts"
        )
    folds = _folds(examples, regions, seed)
    matrices, skipped = _costs(regions, folds)
    with progress.task("Counting words"):
        counter = Vectorizer("word", weighting="count", min_df=_FEWEST_USERS, n_jobs=n_jobs)
        counts = counter.fit_transform(examples.texts)

    choices: dict[str, dict[str, list[Choice]]] = {}
    with progress.task("Folds", FOLDS) as advance:
        for fold in folds:
            X_train, X_held = fold.bags(counts)
            trials = {
                "MNB": fold.naive_bayes(X_train, X_held),
                **fold.passive_aggressive(X_train, X_held, matrices, C, n_steps, seed, n_jobs),
                "Locator": fold.locator(seed, n_jobs),
            }
            for method, tried in trials.items():
                for metric in tried[0].valid:
                    best = tried[np.argmax([trial.valid[metric] for trial in tried])]
                    chosen = choices.setdefault(method, {}).setdefault(metric, [])
                    chosen.append(Choice(best.setting, best.test[metric]))
            advance(1)
    left_out = None if by is None else len(everyone) - len(examples)
    differences = _differences(len(examples), left_out, min_posts, regions, C, n_steps)
    return Comparison(choices, len(examples), skipped, differences)


@dataclass(frozen=True)
class _Fold:
    """One split. Each method answers the rows of `valid` followed by those of `test`."""

    examples: Examples
    regions: RegionSet
    train: Indices
    valid: Indices
    test: Indices

    @property
    def classes(self) -> Indices:
        return np.unique(self.examples.y[self.train])

    @property
    def held(self) -> Indices:
        return np.concatenate([self.valid, self.test])

    def bags(self, counts: Matrix) -> tuple[Matrix, Matrix]:
        """The training and held-out rows, cut to the words that the training rows alone allow."""
        users = np.bincount(counts[self.train].indices, minlength=counts.shape[1])
        kept = (users >= _FEWEST_USERS) & (users < _MOST_USERS * len(self.train))
        if not kept.any():
            raise ValueError(
                f"no word is used by {_FEWEST_USERS} or more, yet under {_MOST_USERS:.0%}, of a "
                f"fold's {len(self.train):,} training documents; the experiment needs more texts"
            )
        return counts[self.train][:, kept], counts[self.held][:, kept]

    def naive_bayes(self, X_train: Matrix, X_held: Matrix) -> list[Trial]:
        y, trials = self.examples.y[self.train], []
        for alpha in reversed(PAPER_ALPHAS):
            guesses = MultinomialNB(alpha=alpha).fit(X_train, y).predict(X_held)
            trials.append(self._trial({"alpha": alpha}, guesses))
        return trials

    def passive_aggressive(
        self,
        X_train: Matrix,
        X_held: Matrix,
        matrices: dict[str, Doubles],
        C: Sequence[float],
        n_steps: Sequence[int],
        seed: int,
        n_jobs: int | None,
    ) -> dict[str, list[Trial]]:
        classes, held = self.classes, as_rows(X_held)
        codes = classes.searchsorted(self.examples.y[self.train]).astype(np.uint16)
        answers = sweep(
            as_rows(X_train, canonical=True),
            Stream(codes, "balanced", seed),
            [matrix[np.ix_(classes, classes)] for matrix in matrices.values()],
            sorted(C, reverse=True),
            sorted(map(int, n_steps)),
            lambda weights, _: classes[weights.score(held).argmax(axis=1)],
            n_jobs,
        )
        trials: dict[str, list[Trial]] = {method: [] for method in matrices}
        for (cost, cap, steps), guesses in answers.items():
            trials[list(matrices)[cost]].append(self._trial({"C": cap, "T": steps}, guesses))
        return trials

    def locator(self, seed: int, n_jobs: int | None) -> list[Trial]:
        train, valid = self.examples.take(self.train), self.examples.take(self.valid)
        locator = Locator(self.regions, random_state=seed, n_jobs=n_jobs).fit(
            train.texts,
            self._names(train.y),
            groups=train.groups,
            valid=(valid.texts, self._names(valid.y)),
        )
        return [self._trial({}, locator.locate(self.examples.take(self.held).texts).guesses)]

    def _trial(self, setting: dict[str, float], guesses: Indices) -> Trial:
        valid, test = np.split(guesses, [len(self.valid)])
        return Trial(setting, self._scores(self.valid, valid), self._scores(self.test, test))

    def _scores(self, rows: Indices, guesses: Indices) -> Scores:
        """The paper's metrics, each higher for better."""
        truth = self._names(self.examples.y[rows])
        metrics = evaluate(truth, self._names(guesses), regions=self.regions)
        scores = {
            "Acc": metrics.accuracy,
            "AdjAcc": metrics.adjacent_accuracy,
            "AreaAcc": metrics.area_accuracy,
            **{f"Acc@{km:g}": share for km, share in metrics.within_km.items()},
            "Dist Loss": 0 - metrics.mean_km,
        }
        return {name: score for name, score in scores.items() if score is not None}

    def _names(self, codes: Indices) -> Column:
        return np.array(self.regions.names, object)[codes]


def _folds(examples: Examples, regions: RegionSet, seed: int) -> list[_Fold]:
    numbers, folds = folds_of(independent_groups(examples), seed), []
    if len(np.unique(numbers)) < FOLDS:
        raise ValueError(f"{FOLDS} folds need at least {FOLDS} different authors, groups or texts")
    for fold in range(FOLDS):
        part = (numbers - fold) % FOLDS
        folds.append(
            _Fold(examples, regions, *map(np.flatnonzero, (part > 1, part == 1, part == 0)))
        )
    if any(len(fold.classes) < 2 for fold in folds):
        raise ValueError("a fold has one region to learn from; the experiment needs more regions")
    return folds


def _costs(regions: RegionSet, folds: list[_Fold]) -> tuple[dict[str, Doubles], dict[str, str]]:
    """Each method's cost, and why a method has none that could learn."""
    matrices = {"MPA": 1 - np.eye(len(regions)), "DSMPA-Adj": costs.adjacency(regions).matrix}
    skipped = {}
    if regions.areas is None:
        skipped["DSMPA-Area"] = "these regions are not grouped into areas"
    else:
        matrices["DSMPA-Area"] = costs.area(regions).matrix
    for method, matrix in matrices.items():
        if not all(matrix[np.ix_(fold.classes, fold.classes)].any() for fold in folds):
            skipped[method] = "its cost is zero between all the regions that have texts"
    return {method: cost for method, cost in matrices.items() if method not in skipped}, skipped


def _differences(
    documents: int,
    left_out: int | None,
    min_posts: int,
    regions: RegionSet,
    C: Sequence[float],
    n_steps: Sequence[int],
) -> list[str]:
    data = f"{documents:,} single texts"
    if left_out is not None:
        data = f"{documents:,} authors with {min_posts:,} posts or more ({left_out:,} have fewer)"
    found = [
        f"Data: {data}, not its 114,522 Twitter users with {PAPER_MIN_POSTS} posts or more.",
        regions.names != prefectures().names and f"Regions: {len(regions):,}, not the prefectures.",
        "Words: counts of MeCab's, not JTAG's, cut by their use in the training folds.",
        "The update is the max-loss PA-I that it intends, since its printed formulas do not learn.",
        "MPA's cost is 1 for every mistake; with the printed 0 it never updates.",
        set(C) != set(PAPER_C) and f"C: {list(C)}, not 1e-5 to 10 by decades.",
        set(n_steps) != set(PAPER_STEPS) and f"T: {list(n_steps)}, not {list(PAPER_STEPS)}.",
        "Locator is not in the paper. It has its own features, and one setting for all metrics.",
    ]
    return [difference for difference in found if isinstance(difference, str)]
