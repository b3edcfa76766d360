"""Training one branch on many piles of rows, by iterative parameter mixing."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import joblib
import numpy as np

from geoloc_rs.io.atomic import replacing
from geoloc_rs.linear.matrices import Matrix, as_matrix, as_rows
from geoloc_rs.linear.weights import Weights, aligned_zeros
from geoloc_rs.model.branch import Branch
from geoloc_rs.regions import RegionSet
from geoloc_rs.scale.cluster import fold
from geoloc_rs.scale.dealing import HELD, Dealt
from geoloc_rs.scale.deck import Span
from geoloc_rs.scale.vocabulary import count_terms
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Floats, Indices
from geoloc_rs.text.vocabulary import Vocabulary
from geoloc_rs.training.learners import COSTS, steps_for, stream_of, totals_of

if TYPE_CHECKING:
    from distributed import Client

_ROUNDS = 10
# Each learner sends its weights after every round, so beyond this many they take several piles.
_MOST_LEARNERS = 64


class Trained(NamedTuple):
    """A branch, and how many of its documents each region had."""

    branch: Branch
    label_counts: Indices


@dataclass(frozen=True)
class _Round:
    """What every learner is told. `part` is 0 without the held-out groups, and 1 for all rows."""

    folder: Path
    part: int
    regions: RegionSet
    cost: str
    C: float
    steps_per_row: float
    seed: int
    number: int = 0

    @property
    def start(self) -> Path:
        """The weights to start from. A network file system could cache a name used twice."""
        return self.folder / f"weights-{self.part}-{self.number}"


def mix_branch(
    client: Client | None,
    like: Branch,
    dealt: Dealt,
    piles: list[Span],
    folder: Path,
    seed: int,
    n_jobs: int | None,
) -> tuple[Trained, Trained]:
    """Two branches with the settings of `like`: one without the held-out groups, one with all."""
    vocabulary = count_terms(client, like.vocabulary.recipe, dealt, piles, folder, n_jobs)
    paths = [folder / f"pile-{at}" for at in range(len(piles))]
    with progress.task(f"Reading {like.analyzer} terms"):
        work = list(zip(piles, paths, strict=True))
        sums = fold(client, _vectorize, work, vocabulary, dealt, n_jobs, merge=_added)
    if not 0 < sums[1].sum() < sums[3].sum():
        raise ValueError(
            "there are too few groups to hold out a fifth of them; choose a finer group column"
        )
    learners = [paths[at::_MOST_LEARNERS] for at in range(min(len(paths), _MOST_LEARNERS))]
    # Averaging divides each step by the number of learners, and a longer step makes up for that.
    C = like.C * len(learners)
    trained = []
    for part, (totals, counts) in enumerate([sums[:2], sums[2:]]):
        rows = int(counts.sum())
        steps_per_row = steps_for(rows) / rows / _ROUNDS
        plan = _Round(folder, part, dealt.regions, like.cost, C, steps_per_row, seed)
        weights = _mix(client, learners, plan, totals.shape[0])
        branch = Branch(vocabulary, like.cost, like.C, weights, as_rows(totals))
        trained.append(Trained(branch, counts))
    return trained[0], trained[1]


def _mix(client: Client | None, learners: list[list[Path]], plan: _Round, width: int) -> Floats:
    """The mean weights over all steps, when each round starts from the learners' mean."""
    last = Weights.zeros(width, len(plan.regions)).last
    mean = aligned_zeros(last.shape)
    with progress.task("Training", _ROUNDS) as advance:
        for number in range(_ROUNDS):
            this = replace(plan, number=number)
            _store(last, this.start)
            lasts, means = fold(client, _learn, list(enumerate(learners)), this, merge=_added)
            last = lasts / len(learners)
            mean += means / (len(learners) * _ROUNDS)
            this.start.unlink()
            advance(1)
    return mean


def _vectorize(
    work: tuple[Span, Path], vocabulary: Vocabulary, dealt: Dealt, n_jobs: int | None
) -> tuple[Any, ...]:
    """Store a pile's rows, held-out ones last, and sum its terms and labels for both parts."""
    pile, path = work
    examples, groups = dealt.read(pile)
    held = groups < HELD
    examples = examples.take(np.argsort(held, kind="stable"))
    rows, y, regions = vocabulary.rows(examples.texts, n_jobs), examples.y, len(dealt.regions)
    heights = np.count_nonzero(~held), len(y)
    _store((rows, y, heights), path)

    def sums(height: int) -> tuple[Matrix, Indices]:
        totals = totals_of(as_matrix(rows.head(height)), y[:height], regions)
        return totals, np.bincount(y[:height], None, regions)

    return *sums(int(heights[0])), *sums(heights[1])


def _learn(learner: tuple[int, list[Path]], plan: _Round) -> tuple[Floats, Floats]:
    """One learner's last and mean weights after one round."""
    number, piles = learner
    start = joblib.load(plan.start, "r")
    weights = Weights.zeros(len(start), len(plan.regions))
    weights.last[:] = start
    costs = COSTS[plan.cost](plan.regions)
    rng = np.random.default_rng([plan.seed, plan.number, number])
    for path in piles:
        rows, y, heights = joblib.load(path, "r")
        if height := heights[plan.part]:
            stream = stream_of(y[:height], int(rng.integers(2**31)))
            steps = math.ceil(plan.steps_per_row * height)
            weights.train(rows.head(height), stream, costs, plan.C, steps)
    return weights.last, weights.mean()


def _added(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(a + b for a, b in zip(first, second, strict=True))


def _store(value: object, path: Path) -> None:
    with replacing(path) as file:
        joblib.dump(value, file)
