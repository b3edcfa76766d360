"""Training one problem under many settings, sharing work between them."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from threading import Event
from typing import TypeVar

import numpy as np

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
        weights, longest = Weights.zeros(rows.width, classes), 0.0
        for start, end in pairwise([0, *checkpoints]):
            resumed = stream._replace(position=start)
            wanted = weights.train(rows, resumed, costs[cost], cap, end - start, report)
            longest = max(longest, wanted)
            verdicts[cost, cap, end] = judge(weights, (cost, cap, end))
        if cap == largest:
            unbound[cost] = longest
        return None

    # The largest C goes first and its likeliest twins last, by when its result is in.
    runs = [(cost, cap) for cap in [largest, *smaller] for cost in range(len(costs))]
    fits = room_for(rows.width, classes, threads(n_jobs) + 1)  # A judge may keep one model.
    pool = ThreadPoolExecutor(max(1, fits - 1))
    with progress.task("Searching", len(runs) * checkpoints[-1]) as advance:
        try:
            list(pool.map(run, *zip(*runs, strict=True)))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    order = [(cost, cap, n) for cost in range(len(costs)) for cap in caps for n in steps]
    return {setting: verdicts[setting] for setting in order}
