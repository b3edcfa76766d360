"""Doing jobs on other threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from threading import Thread
from typing import TypeVar

S = TypeVar("S")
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
    pending, errors = enumerate(jobs), list[BaseException]()
    results: dict[int, T] = {}

    def report(done: int) -> None:
        if errors:
            raise InterruptedError
        advance(done)

    def work() -> None:
        try:
            while not errors and (next_job := next(pending, None)):
                results[next_job[0]] = next_job[1](report)
        except BaseException as error:
            errors.append(error)

    # This thread works too: waking it after the others would take as long as a small job.
    others = []
    try:
        with suppress(RuntimeError):  # No thread can start once the main thread has ended.
            for _ in range(min(threads, len(jobs)) - 1):
                (thread := Thread(target=work)).start()
                others.append(thread)
        work()
        for thread in others:
            thread.join()
    except BaseException as error:
        errors.append(error)
        for thread in others:
            thread.join()
    if errors:
        raise errors[0]
    return [results[at] for at in range(len(jobs))]


def shared_out(job: Callable[[S], T], items: Sequence[S], threads: int) -> list[T]:
    """`side_by_side`, for one job on each of some items, with no progress."""
    jobs = [partial(lambda item, _: job(item), item) for item in items]
    return side_by_side(jobs, threads, lambda _: None)
