"""Optional dependencies."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Turn a failed import inside the block into the command that installs `extra`."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"this needs the '{extra}' extra, since {error.name} is not installed: "
            f'run `pip install ".[{extra}]"` in the geoloc_rs source folder',
            name=error.name,
        ) from error
