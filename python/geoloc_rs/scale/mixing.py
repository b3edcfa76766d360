"""Training a source of terms on many partitions, by iterative parameter mixing."""

from __future__ import annotations

from dataclasses import dataclass, replace
from operator import add
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import joblib
import numpy as np

from geoloc_rs.evidence.terms import Terms
from geoloc_rs.io.atomic import replacing
from geoloc_rs.linear.matrices import Matrix, as_matrix, as_rows
from geoloc_rs.linear.problem import Problem
from geoloc_rs.linear.scorer import to_sparse
from geoloc_rs.linear.weights import Stream, Weights, aligned_zeros
from geoloc_rs.regions import RegionSet
from geoloc_rs.scale.cluster import reduce_all
from geoloc_rs.scale.partitions import Partition
from geoloc_rs.scale.shuffle import Shuffled
from geoloc_rs.scale.vocabulary import count_terms
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Floats, Indices
from geoloc_rs.text.vocabulary import Vocabulary
from geoloc_rs.training.folds import in_first_fold
from geoloc_rs.training.terms import EPOCHS, cost_matrix, recipe_for

if TYPE_CHECKING:
    from distributed import Client

# Each learner sends its weights after every round, so beyond this many they share the partitions.
_MOST_LEARNERS = 64


class Trained(NamedTuple):
    """A source of terms, and how many of its documents each region had."""

    source: Terms
    label_counts: Indices


class _Totals(NamedTuple):
    """What naive Bayes and the priors learn from some documents."""

    terms: Matrix
    labels: Indices


@dataclass(frozen=True)
class _Round:
    """What every learner is told. A round is one pass over the rows."""

    folder: Path
    with_held_out: bool
    regions: RegionSet
    cost: str
    C: float
    seed: int
    number: int = 0

    @property
    def start(self) -> Path:
        """The weights to start from. A network file system could cache a name used twice."""
        return self.folder / f"weights-{self.with_held_out}-{self.number}"


def mix_terms(
    client: Client | None,
    like: Terms,
    rows: Shuffled,
    parts: list[Partition],
    held_texts: list[str],
    folder: Path,
    seed: int,
    n_jobs: int | None,
) -> tuple[Trained, Trained]:
    """Two sources with the cost of `like`: one without the first fold, and one with all."""
    recipe = recipe_for(like.name, rows.rows, rows.characters, rows.regions)
    vocabulary = count_terms(client, recipe, rows, parts, folder, n_jobs)
    paths = [folder / f"partition-{at}" for at in range(len(parts))]
    with progress.task(f"Reading {like.name} terms"):
        work, shared = list(zip(parts, paths, strict=True)), (vocabulary, rows, held_texts, n_jobs)
        without_fold, with_fold = reduce_all(client, _vectorize, work, *shared, merge=_add_totals)
    if not without_fold.labels.any():
        raise ValueError("there are too few groups to hold out a fifth of them; choose finer ones")
    learners = [paths[at::_MOST_LEARNERS] for at in range(min(len(paths), _MOST_LEARNERS))]

    def train(totals: _Totals, *, with_held_out: bool) -> Trained:
        # Averaging divides each step by the number of learners, and a longer step makes up for it.
        plan = _Round(folder, with_held_out, rows.regions, like.cost, like.C * len(learners), seed)
        weights = to_sparse(_mix(client, learners, plan, len(vocabulary)), len(rows.regions))
        source = replace(like, vocabulary=vocabulary, weights=weights, totals=as_rows(totals.terms))
        return Trained(source, totals.labels)

    return train(without_fold, with_held_out=False), train(with_fold, with_held_out=True)


def _mix(client: Client | None, learners: list[list[Path]], plan: _Round, width: int) -> Floats:
    """The mean weights over all steps, when each round starts from the learners' mean."""
    last = Weights.zeros(width, len(plan.regions)).last
    mean = aligned_zeros(last.shape)
    with progress.task("Training", EPOCHS) as advance:
        for number in range(EPOCHS):
            this = replace(plan, number=number)
            _store(last, this.start)
            lasts, means = reduce_all(client, _learn, list(enumerate(learners)), this, merge=add)
            last = lasts / len(learners)
            mean += means / (len(learners) * EPOCHS)
            this.start.unlink()
            advance(1)
    return mean


def _vectorize(
    work: tuple[Partition, Path],
    vocabulary: Vocabulary,
    rows: Shuffled,
    held_texts: list[str],
    n_jobs: int | None,
) -> list[_Totals]:
    """Store a partition's rows of terms, and sum them without the first fold and with it."""
    part, path = work
    examples, regions = rows.read(part), len(rows.regions)
    terms, y = vocabulary.rows(examples.texts, n_jobs), examples.y
    subsets = np.flatnonzero(~in_first_fold(examples, held_texts)), np.arange(len(y))
    _store((terms, y, subsets), path)
    problem = Problem(terms, y, regions)
    return [
        _Totals(as_matrix(problem.totals(subset)), np.bincount(y[subset], minlength=regions))
        for subset in subsets
    ]


def _learn(learner: tuple[int, list[Path]], plan: _Round) -> Floats:
    """One learner's last and mean weights after one round, stacked."""
    number, paths = learner
    start = joblib.load(plan.start, "r")
    weights = Weights.zeros(len(start), len(plan.regions))
    weights.last[:] = start
    rng = np.random.default_rng([plan.seed, plan.number, number])
    for path in paths:
        terms, y, subsets = joblib.load(path, "r")
        if len(subset := subsets[plan.with_held_out]):
            seed = int(rng.integers(2**31))
            stream = Stream(y.astype(np.uint16), "uniform", seed, rows=subset.astype(np.uintp))
            weights.train(terms, stream, cost_matrix(plan.cost, plan.regions), plan.C, len(subset))
    return np.stack([weights.last, weights.mean()])


def _add_totals(first: list[_Totals], second: list[_Totals]) -> list[_Totals]:
    pairs = zip(first, second, strict=True)
    return [_Totals(a.terms + b.terms, a.labels + b.labels) for a, b in pairs]


def _store(value: object, path: Path) -> None:
    with replacing(path) as file:
        joblib.dump(value, file)
