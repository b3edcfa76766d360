"""Training a branch, and teaching it more."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy import sparse

from geoloc_rs.linear.matrices import Matrix, as_matrix, as_rows
from geoloc_rs.linear.weights import Stream, Weights, aligned_zeros
from geoloc_rs.model.branch import Branch
from geoloc_rs.regions import RegionSet, costs
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles, Indices
from geoloc_rs.text.vocabulary import Vocabulary
from geoloc_rs.training.examples import Examples

COSTS: dict[str, Callable[[RegionSet], Doubles]] = {
    "distance": lambda regions: costs.distance(regions).matrix,
    "adjacency": lambda regions: costs.adjacency(regions).matrix,
    "uniform": lambda regions: 1 - np.eye(len(regions)),
}
_EPOCHS = 10
_FEWEST_STEPS = 20_000


def train_branch(
    vocabulary: Vocabulary,
    X: Matrix,
    y: Indices,
    regions: RegionSet,
    cost: str,
    C: float,
    seed: int,
) -> Branch:
    """Learn from the rows that `vocabulary` made."""
    weights = Weights.zeros(X.shape[1], len(regions))
    _train(weights, X, y, COSTS[cost](regions), C, seed, steps_for(len(y)))
    return Branch(vocabulary, cost, C, weights.mean(), as_rows(totals_of(X, y, len(regions))))


def update_branch(
    branch: Branch, examples: Examples, regions: RegionSet, seed: int, n_jobs: int | None
) -> Branch:
    """A branch that has also learned from `examples`, and their new terms."""
    vocabulary, y = branch.vocabulary.grown(examples.texts, n_jobs), examples.y
    X = as_matrix(vocabulary.rows(examples.texts, n_jobs))
    old_totals: Matrix = sparse.csr_array(as_matrix(branch.totals))
    old_totals.resize(X.shape[1], len(regions))
    new_totals = totals_of(X, y, len(regions))

    # Only the batch's own terms can change, so train on those columns alone.
    terms = np.unique(X.indices)
    merged = aligned_zeros((X.shape[1], branch.weights.shape[1]))
    merged[: len(branch.weights)] = branch.weights
    weights = Weights.zeros(len(terms), len(regions))
    weights.last[:] = merged[terms]
    _train(weights, X[:, terms], y, COSTS[branch.cost](regions), branch.C, seed, _EPOCHS * len(y))
    # Each term moves by the batch's share of all that is known of it, so that a batch from
    # one region teaches its own words without claiming the common ones.
    old, new = old_totals[terms].sum(axis=1), new_totals[terms].sum(axis=1)
    merged[terms] += (new / (old + new))[:, None] * (weights.mean() - merged[terms])
    totals = as_rows(old_totals + new_totals)
    return replace(branch, vocabulary=vocabulary, weights=merged, totals=totals)


def steps_for(rows: int) -> int:
    """The steps that DSMPA takes on so many rows."""
    return max(_EPOCHS * rows, _FEWEST_STEPS)


def stream_of(y: Indices, seed: int) -> Stream:
    """The order of examples. Uniform draws keep what the labels' frequencies have to teach."""
    return Stream(y.astype(np.uint16), "uniform", seed)


def totals_of(X: Matrix, y: Indices, regions: int) -> Matrix:
    """Each term's summed values in each region."""
    members = sparse.csr_array(
        (np.ones(len(y), np.float32), (y, np.arange(len(y)))), (regions, len(y))
    )
    return sparse.csr_array((members @ X).T)


def _train(
    weights: Weights,
    X: Matrix,
    y: Indices,
    cost: Doubles,
    C: float,
    seed: int,
    steps: int,
) -> None:
    with progress.task("Training", steps) as advance:
        weights.train(as_rows(X, canonical=True), stream_of(y, seed), cost, C, steps, advance)
