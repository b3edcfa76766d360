"""Training one problem under many settings, sharing work between them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Event
from typing import TypeVar

import numpy as np

from geoloc_rs.linear.learner import Learner, Work
from geoloc_rs.linear.rows import Rows
from geoloc_rs.linear.weights import Stream, Weights, room_for
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.support.resources import threads

T = TypeVar("T")
# The position of the cost, C, and the number of steps.
Setting = tuple[int, float, int]


def sweep(
    rows: Rows,
    stream: Stream,
    costs: Sequence[Doubles],
    caps: Sequence[float],
    steps: Sequence[int],
    judge: Callable[[Weights, Setting], T],
    n_jobs: int | None,
) -> dict[Setting, T]:
    """What `judge` makes of the model of each setting, in the order that the settings were given.

    The numbers of steps are checkpoints of one run, and a run whose steps never reached its `C`
    stands for every `C` that they did not reach either. `judge` is called from several threads.
    """
    checkpoints, (*smaller, largest) = sorted(set(steps)), sorted(set(caps))
    classes = len(costs[0])
    verdicts: dict[Setting, T] = {}
    unbound: dict[int, float] = {}
    stop = Event()

    def report(done: int) -> None:
        if stop.is_set():
            raise InterruptedError
        advance(done)

    def run(cost: int, cap: float) -> None:
        if cap >= unbound.get(cost, np.inf):
            verdicts.update({(cost, cap, n): verdicts[cost, largest, n] for n in checkpoints})
            return report(checkpoints[-1])
        fit, longest = learner.start(stream, costs[cost], cap, work, report, threads_each), 0.0
        for start, end in pairwise([0, *checkpoints]):
            longest = max(longest, fit.advance(end - start, report))
            verdicts[cost, cap, end] = judge(fit.weights(), (cost, cap, end))
        if cap == largest:
            unbound[cost] = longest
        return None

    # The largest C goes first and its likeliest twins last, by when its result is in.
    runs = [(cost, cap) for cap in [largest, *smaller] for cost in range(len(costs))]
    work = Work(checkpoints[-1], len(runs), outputs=2 * len(checkpoints))
    learner = Learner(rows, threads(n_jobs))
    fits = room_for(rows.width, classes, threads(n_jobs) + 1)  # A judge may keep one model.
    workers = max(1, min(fits - 1, len(runs)))
    pool, threads_each = ThreadPoolExecutor(workers), threads(n_jobs) // workers
    with progress.task("Searching", len(runs) * checkpoints[-1]) as advance:
        try:
            list(pool.map(run, *zip(*runs, strict=True)))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    order = [(cost, cap, n) for cost in range(len(costs)) for cap in caps for n in steps]
    return {setting: verdicts[setting] for setting in order}
