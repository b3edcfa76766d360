"""Suhara, Toda and Susaki's experiment: whether a geographic cost helps to locate authors."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from geoloc_rs.evaluation.author_methods import FEWEST_USERS, Fold, Grid, Trial, split
from geoloc_rs.evaluation.markdown import markdown_table
from geoloc_rs.linear.dsmpa import check_settings
from geoloc_rs.linear.search import PAPER_C, PAPER_STEPS
from geoloc_rs.locator import Locator
from geoloc_rs.model.model import Model
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.regions import RegionSet, costs, prefectures
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.support.columns import Column, Texts
from geoloc_rs.text.vectorizer import Vectorizer
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.folds import FOLDS

PAPER_MIN_POSTS = 50


class Choice(NamedTuple):
    """The setting that did best on one validation fold, and its score on the test fold."""

    setting: dict[str, float]
    score: float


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
        """One cell of the table. `compare` has an example.

        Args:
            method: Its row, such as "DSMPA-Adj".
            metric: Its column, such as "Acc".

        Returns:
            The mean of the test folds' scores, and their standard deviation.
        """
        scores = [choice.score for choice in self.choices[method][metric]]
        return float(np.mean(scores)), float(np.std(scores, ddof=1))

    def to_dict(self) -> dict[str, Any]:
        """Everything as JSON values."""
        table: dict[str, dict[str, Any]] = {method: {} for method in self.choices}
        for method, metric in product(self.choices, self.choices["MNB"]):
            mean, spread = self.summary(method, metric)
            folds = [choice._asdict() for choice in self.choices[method][metric]]
            table[method][metric] = {"mean": mean, "sd": spread, "folds": folds}
        notes = {"skipped": self.skipped, "differences": self.differences}
        return {"table": table, "documents": self.documents, **notes}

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
        groups: Rows of one group lie in one fold, but a copy of a text goes with the first.
        regions: The regions that the labels name; by default the prefectures.
        min_posts: Authors with fewer posts are left out.
        C: The values to try for MPA and DSMPA.
        n_steps: The numbers of steps to try.
        seed: Seeds the folds and the learners.
        n_jobs: The cores to use. They never change a result.

    Returns:
        The scores of the paper's four methods, of a trained `Locator` and of the built-in one.

    Example:
        >>> from geoloc_rs.evaluation.authors import compare
        >>> texts = [f"{word} {n}" for word in ("なまら", "泡盛") for n in range(15)]
        >>> labels = ["北海道"] * 15 + ["沖縄県"] * 15
        >>> compare(texts, labels, C=[1], n_steps=[100]).summary("DSMPA-Adj", "Acc")
        (1.0, 0.0)
    """
    if not (len(C) and len(n_steps)):
        raise ValueError("`C` and `n_steps` each need at least one value")
    for setting in product(C, n_steps):
        check_settings(*setting)
    linker = Locator(regions).make_linker()
    everyone = Examples.of(texts, labels, linker.regions, groups, by)
    examples = everyone if by is None else _active_authors(everyone, min_posts)
    folds = split(examples, linker.regions, seed)
    usable_costs, skipped = _costs(linker.regions, folds)
    grid = Grid(usable_costs, C, n_steps)
    with progress.task("Counting words"):
        counter = Vectorizer("word", weighting="count", min_df=FEWEST_USERS, n_jobs=n_jobs)
        counts = counter.fit_transform(examples.texts)
    builtin = Predictor(Model.builtin(linker), n_jobs=n_jobs).locate_documents(examples.documents)

    trials: dict[str, list[list[Trial]]] = {}
    with progress.task("Folds", FOLDS) as advance:
        for fold in folds:
            X_train, X_held = fold.bags(counts)
            by_method = {
                "MNB": fold.naive_bayes(X_train, X_held),
                **fold.passive_aggressive(X_train, X_held, grid, seed, n_jobs),
                "Locator": fold.trained(linker, seed, n_jobs),
                "Built-in": [fold.trial({}, builtin.guesses[fold.held])],
            }
            for method, tried in by_method.items():
                trials.setdefault(method, []).append(tried)
            advance(1)
    choices = {method: _choices(by_fold) for method, by_fold in trials.items()}
    data = f"{len(examples):,} single texts"
    if by is not None:
        fewer = len(everyone) - len(examples)
        data = f"{len(examples):,} authors with {min_posts:,} posts or more ({fewer:,} have fewer)"
    return Comparison(choices, len(examples), skipped, _differences(data, linker.regions, grid))


def _active_authors(authors: Examples, min_posts: int) -> Examples:
    active = authors.take(np.flatnonzero(authors.documents.sizes >= min_posts))
    if len(active) < min(len(authors), 2 * FOLDS):
        raise ValueError(
            f"only {len(active)} of {len(authors):,} authors have {min_posts:,} posts or more; "
            "lower `min_posts`"
        )
    return active


def _costs(regions: RegionSet, folds: list[Fold]) -> tuple[dict[str, Doubles], dict[str, str]]:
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


def _choices(trials_by_fold: list[list[Trial]]) -> dict[str, list[Choice]]:
    """For each metric and fold, the trial that the validation rows prefer; the first on a tie."""

    def choose(trials: list[Trial], metric: str) -> Choice:
        best = max(trials, key=lambda trial: trial.valid[metric])
        return Choice(best.setting, best.test[metric])

    metrics = trials_by_fold[0][0].valid
    return {metric: [choose(trials, metric) for trials in trials_by_fold] for metric in metrics}


def _differences(data: str, regions: RegionSet, grid: Grid) -> list[str]:
    differences = [
        f"Data: {data}, not its 114,522 Twitter users with {PAPER_MIN_POSTS} posts or more.",
        "Words: counts of MeCab's, not JTAG's, cut by their use in the training folds.",
        "The update is the max-loss PA-I that it intends, since its printed formulas do not learn.",
        "MPA's cost is 1 for every mistake; with the printed 0 it never updates.",
    ]
    if regions.names != prefectures().names:
        differences.append(f"Regions: {len(regions):,}, not the prefectures.")
    if set(grid.C) != set(PAPER_C):
        differences.append(f"C: {list(grid.C)}, not 1e-5 to 10 by decades.")
    if set(grid.n_steps) != set(PAPER_STEPS):
        differences.append(f"T: {list(grid.n_steps)}, not {list(PAPER_STEPS)}.")
    return [
        *differences,
        "Locator is not in the paper. It has its own features, and one setting for all metrics.",
        "Built-in is not in the paper, and learns nothing here. For authors, both start from "
        "weights that were fitted on RealPersonaChat, which is therefore no fair test of them.",
    ]
