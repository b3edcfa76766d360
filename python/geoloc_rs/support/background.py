"""Doing jobs on other threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event
from typing import TypeVar

T = TypeVar("T")
# Hears how much work a job has done since the last call.
Report = Callable[[int], None]


@contextmanager
def in_background(job: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Run `job` on a thread that ends with the block. Yields a function that gives its result."""
    with ThreadPoolExecutor(1) as pool:
        try:
            result: Callable[[], T] = pool.submit(job).result
        except RuntimeError:  # Pools take no work once the main thread has ended.
            result = job
        yield result


def side_by_side(jobs: Sequence[Callable[[Report], T]], threads: int, advance: Report) -> list[T]:
    """Run jobs that release the GIL, in order on so many threads, and return their results.

    Each job is given a function to report its progress to. After Ctrl-C or another job's error,
    that function raises, which ends the job.
    """
    stop = Event()

    def report(done: int) -> None:
        if stop.is_set():
            raise InterruptedError
        advance(done)

    pool = ThreadPoolExecutor(threads)
    try:
        return list(pool.map(lambda job: job(report), jobs))
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
