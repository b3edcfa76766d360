"""How many cores and how much memory a job may use."""

from functools import cache
from pathlib import Path

from geoloc_rs import _core

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_cores = cache(_core.cores)


def threads(n_jobs: int | None) -> int:
    """Read `n_jobs` as scikit-learn does: None is one, -1 is every core, -2 all but one."""
    if n_jobs == 0:
        raise ValueError("n_jobs cannot be 0; use 1 for one core, or -1 for all")
    n_jobs = int(n_jobs or 1)
    return n_jobs if n_jobs > 0 else max(1, _cores() + 1 + n_jobs)


def free_memory() -> int:
    """The bytes that this process can still take."""
    import psutil

    free, process = psutil.virtual_memory().available, psutil.Process()
    if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdigit():
        free = min(free, int(limit) - process.memory_info().rss)
    if hasattr(psutil, "RLIMIT_AS") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free = min(free, cap - process.memory_info().vms)
    return max(free, 0)
