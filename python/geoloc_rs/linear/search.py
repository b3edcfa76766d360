"""Choosing DSMPA's settings on a validation set."""

from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from threading import Lock

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import accuracy_score

from geoloc_rs.linear.dsmpa import (
    DSMPA,
    Costs,
    Labels,
    check_settings,
    cost_matrix,
    refuse_free_mistakes,
)
from geoloc_rs.linear.matrices import Matrix, as_rows
from geoloc_rs.linear.sweep import Setting, sweep
from geoloc_rs.linear.weights import Stream, Weights
from geoloc_rs.support.seeds import RandomState, draw_seed

PAPER_C = (1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0)
PAPER_STEPS = (10**5, 5 * 10**5, 10**6)


@dataclass(frozen=True)
class Trial:
    """One setting, and its score on the validation set."""

    cost: Costs
    C: float
    n_steps: int
    score: float


@dataclass(frozen=True)
class SearchResult:
    """The fitted model of the best setting, its score, and every trial."""

    best: DSMPA
    score: float
    trials: list[Trial]


def search(
    X: Matrix,
    y: ArrayLike,
    X_valid: Matrix,
    y_valid: ArrayLike,
    *,
    costs: Sequence[Costs] = (None,),
    C: Sequence[float] = PAPER_C,
    n_steps: Sequence[int] = PAPER_STEPS,
    scoring: Callable[[ArrayLike, Labels], float] = accuracy_score,
    sampling: str = "balanced",
    random_state: RandomState = None,
    n_jobs: int | None = -1,
) -> SearchResult:
    """Try every combination of `costs`, `C` and `n_steps`; by default the paper's 21.

    Ties go to the earlier cost, the larger `C` and the fewer steps.

    Args:
        X: The rows to train on.
        y: Their labels.
        X_valid: The rows on which settings are compared.
        y_valid: Their labels.
        costs: Costs in any form that `DSMPA` takes. One that is zero between all the classes is
            skipped.
        C: The longest steps to try.
        n_steps: The numbers of steps to try.
        scoring: Called as `scoring(y_valid, predicted)`; higher is better.
        sampling: As in `DSMPA`.
        random_state: Seeds the draws, which are the same for every setting.
        n_jobs: The most fits to run at once; -1 is one for each core.

    Returns:
        The fitted `best` model, its `score`, and all `trials`.

    Example:
        >>> X, y = np.eye(3), ["北海道", "東京都", "沖縄県"]
        >>> found = gl.search(X, y, X, y, costs=["distance", None], C=[0.1, 1], n_steps=[100])
        >>> found.best.cost, found.score, len(found.trials)
        ('distance', 1.0, 4)
    """
    if isinstance(costs, str | Mapping):
        raise TypeError("`costs` is a list of costs; put a single one in brackets")
    if not (len(costs) and len(C) and len(n_steps)):
        raise ValueError("costs, C and n_steps each need at least one value")
    for setting in product(C, n_steps):
        check_settings(*setting)
    best = DSMPA(sampling=sampling, random_state=random_state)
    rows, classes, codes = best._examples(X, y)
    valid = as_rows(best._checked(X_valid, reset=False))
    matrices = [(cost, cost_matrix(cost, classes)) for cost in costs]
    refuse_free_mistakes(max((matrix for _, matrix in matrices), key=np.max))
    usable, usable_matrices = zip(*(pair for pair in matrices if pair[1].any()), strict=True)
    seed = draw_seed(random_state)
    lock, leader = Lock(), (-np.inf, 0, 0.0, 0)

    def judge(weights: Weights, setting: Setting) -> float:
        nonlocal leader
        score = float(scoring(y_valid, classes[weights.score(valid).argmax(axis=1)]))
        if not np.isfinite(score):
            raise ValueError(f"scoring must give a finite number, not {score}")
        cost, cap, steps = setting
        with lock:
            if (rank := (score, -cost, cap, -steps)) > leader:
                leader = rank
                best.set_params(cost=usable[cost], C=cap, n_steps=steps)
                best._adopt(classes, deepcopy(weights), usable_matrices[cost], seed)
        return score

    stream = Stream(codes, sampling, seed)
    scores = sweep(rows, stream, usable_matrices, C, [int(n) for n in n_steps], judge, n_jobs)
    trials = [Trial(usable[cost], cap, n, score) for (cost, cap, n), score in scores.items()]
    return SearchResult(best, leader[0], trials)
