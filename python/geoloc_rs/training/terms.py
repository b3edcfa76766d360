"""Training a source of terms."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np

from geoloc_rs import _core
from geoloc_rs.evidence.source import Signals
from geoloc_rs.evidence.terms import Terms, term_signals
from geoloc_rs.linear.problem import Problem
from geoloc_rs.linear.rows import Rows, stacked_rows
from geoloc_rs.linear.scorer import Scorer
from geoloc_rs.regions import RegionSet, costs
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles, Indices
from geoloc_rs.support.background import Report, side_by_side
from geoloc_rs.support.resources import threads
from geoloc_rs.text.vocabulary import Recipe
from geoloc_rs.training.holdout import Holdout, Split, stacked

# DSMPA's settings. They are not searched: the fusion rescales the scores, and other values change
# the held-out loss by less than chance does (benches/settings.py).
COST, C, EPOCHS = "adjacency", 0.3, 10
# A vocabulary is cut to this many terms, and to this many weights.
_MOST_TERMS, _MOST_WEIGHTS = 2**19, 2**25
# Runs of three characters, and of up to five, need so many characters to recur, and so many
# documents to be weighed. In less data, pairs and whole words tell as much.
_CHARACTERS_FOR_THREE, _CHARACTERS_FOR_FIVE, _DOCUMENTS_FOR_LONG_RUNS = 500_000, 6_000_000, 500


@lru_cache(maxsize=8)
def cost_matrix(name: str, regions: RegionSet) -> Doubles:
    """The costs that go by this name."""
    if name == "uniform":
        return 1 - np.eye(len(regions))
    return {"distance": costs.distance, "adjacency": costs.adjacency}[name](regions).matrix


def recipe_for(analyzer: str, documents: int, characters: int, regions: RegionSet) -> Recipe:
    """What counts as a term, given the size of the training data."""
    most = min(_MOST_TERMS, _MOST_WEIGHTS // _core.stride(len(regions)))
    recipe = Recipe(analyzer, max_features=most, damp_short=True, keep_numbers=False)
    if analyzer != "char":
        return recipe
    if characters < _CHARACTERS_FOR_THREE or documents < _DOCUMENTS_FOR_LONG_RUNS:
        return replace(recipe, ngram_range=(1, 2), whole_runs=True)
    if characters < _CHARACTERS_FOR_FIVE:
        return replace(recipe, ngram_range=(1, 3), whole_runs=True)
    return replace(recipe, ngram_range=(1, 5), whole_runs=True, min_df=3)


def _cost_name(y: Indices, regions: RegionSet) -> str:
    """Adjacency lets a mistake between neighbours go free, so most mistakes must be others."""
    present = np.unique(y)
    free = cost_matrix(COST, regions)[np.ix_(present, present)] == 0
    return COST if free.mean() <= 0.5 else "distance"


class TermTrainer:
    """Trains one kind of term on every split of a holdout, and at last on all its examples."""

    def __init__(
        self, holdout: Holdout, analyzer: str, regions: RegionSet, seed: int, n_jobs: int | None
    ) -> None:
        """Count the terms; raises `NoTermsError` if no two groups share one."""
        self._holdout, self._regions, self._seed, self._n_jobs = holdout, regions, seed, n_jobs
        examples, learned = holdout.examples, len(holdout.learned)
        texts, valid_texts = examples.texts[:learned], examples.texts[learned:]
        recipe = recipe_for(analyzer, learned, sum(map(len, texts)), regions)
        with progress.task(f"Counting {analyzer} terms"):
            self._vocabulary, rows = recipe.learn(texts, n_jobs, examples.groups[:learned])
            if valid_texts:
                rows = stacked_rows([rows, self._vocabulary.rows(valid_texts, n_jobs)])
        fits = len(holdout.splits) + 1
        self._problem = Problem(rows, examples.y, len(regions), fits=fits, threads=threads(n_jobs))

    def train(self) -> tuple[Terms, Signals]:
        """The source that has learned from every example, and each split's held-out signals."""
        splits, problem, learned = self._holdout.splits, self._problem, self._holdout.learned
        steps = EPOCHS * sum(len(rows) for rows in [learned, *(split.train for split in splits)])
        name = _cost_name(self._holdout.examples.y[learned], self._regions)
        cost = cost_matrix(name, self._regions)

        def final(report: Report) -> Terms:
            weights = problem.weights(learned, cost, C, EPOCHS * len(learned), self._seed, report)
            return Terms(self._regions, self._vocabulary, name, C, weights, problem.totals(learned))

        def held_out(split: Split, report: Report) -> Signals:
            steps = EPOCHS * len(split.train)
            dsmpa = problem.held_out_scores(*split, cost, C, steps, self._seed, report)
            return term_signals(dsmpa, problem.bayes_scores(*split), self._regions, None)

        jobs: list[Callable[[Report], Any]] = [final, *(partial(held_out, s) for s in splits)]
        with progress.task("Training", steps) as advance:
            source, *parts = side_by_side(jobs, threads(self._n_jobs), advance)
        return source, stacked(parts)

    def signals_of_single_texts(self, texts_by_split: Sequence[list[str]]) -> Signals:
        """Held-out signals for texts of each split's held-out authors, from naive Bayes alone."""

        def held_out(split: Split, rows: Rows, _: Report) -> Signals:
            bayes = Scorer.bayes(self._problem.totals(split.train)).score(rows)
            return term_signals(np.zeros_like(bayes), bayes, self._regions, None)

        jobs = [
            partial(held_out, split, self._vocabulary.rows(texts, self._n_jobs))
            for split, texts in zip(self._holdout.splits, texts_by_split, strict=True)
        ]
        with progress.task("Scoring single texts") as advance:
            return stacked(side_by_side(jobs, threads(self._n_jobs), advance))
