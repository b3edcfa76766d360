"""Doing one job while the caller does another."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")


@contextmanager
def in_background(job: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Run `job` on a thread that ends with the block. Yields a function that gives its result."""
    with ThreadPoolExecutor(1) as pool:
        try:
            result: Callable[[], T] = pool.submit(job).result
        except RuntimeError:  # Pools take no work once the main thread has ended.
            result = job
        yield result
