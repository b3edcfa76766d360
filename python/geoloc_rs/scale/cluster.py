"""Running the same functions here, one after another, or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

from geoloc_rs.io.atomic import StrPath
from geoloc_rs.support.extras import needs

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")
R = TypeVar("R")


def connect(address: str) -> Client:
    """A client of the Dask scheduler at `address`, to use in a `with` block."""
    with needs("dask"):
        from distributed import Client

    return Client(address, set_as_default=False)


def connect_if(address: str | None) -> AbstractContextManager[Client | None]:
    """As `connect`, but without an address the work stays in this process."""
    return nullcontext() if address is None else connect(address)


def each(
    client: Client | None, function: Callable[..., R], items: Sequence[T], *shared: object
) -> Iterator[tuple[T, R]]:
    """Each item with `function(item, *shared)`, as they finish. An error cancels the rest."""
    if client is None:
        yield from ((item, function(item, *shared)) for item in items)
        return
    from distributed import as_completed

    common = [sent(value) for value in shared]
    futures = _submit(client, [sent(partial(function, item))(*common) for item in items])
    item_of = dict(zip(futures, items, strict=True))
    try:
        for future in as_completed(futures, loop=client.loop):
            yield item_of[future], future.result()
    finally:
        client.cancel(futures)


def reduce_all(
    client: Client | None,
    function: Callable[..., R],
    items: Sequence[T],
    *shared: object,
    merge: Callable[[R, R], R],
) -> R:
    """Merge the results of `function(item, *shared)` in pairs.

    The order is fixed, so a sum has the same bits on any number of workers.
    """
    common = shared if client is None else [sent(value) for value in shared]

    def merged(some: Sequence[T]) -> Any:
        if half := len(some) // 2:
            halves = merged(some[:half]), merged(some[half:])
            return merge(*halves) if client is None else sent(merge)(*halves)
        if client is None:
            return function(some[0], *common)
        return sent(partial(function, some[0]))(*common)

    result: R = merged(items) if client is None else _submit(client, merged(items)).result()
    return result


def sent(value: object) -> Any:
    """A value that the scheduler holds once. Unlike a scattered one, it outlives any worker."""
    from dask.delayed import delayed

    return delayed(value, traverse=False)


@contextmanager
def common_folder(client: Client | None, parent: StrPath | None, prefix: str) -> Iterator[Path]:
    """A private, temporary folder that every worker sees."""
    with TemporaryDirectory(prefix=prefix, dir=parent, ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        if client is not None and not all(client.run(Path.is_dir, folder).values()):
            raise ValueError(
                f"not every worker can see {folder.parent}; the shards, the output and the scratch "
                "folder must have the same paths on every machine"
            )
        yield folder


def _submit(client: Client, tasks: Any) -> Any:
    import dask.config

    # Dask would advise scattering the model, which is then lost with the worker that holds it.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        return client.compute(tasks)
