"""What speaks for a region also speaks, a little, for the regions around it."""

from functools import lru_cache

import numpy as np

from geoloc_rs import _core
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Floats
from geoloc_rs.support.resources import threads

# Closeness falls by a factor of e over this many times the usual distance between neighbours.
_REACH = 1.5
_NEGLIGIBLE = 1e-4


def nearby(scores: Floats, regions: RegionSet, n_jobs: int | None = None) -> Floats:
    """In each row, every region's mean over the regions around it, the closer the more."""
    return _neighbourhoods(regions).spread(scores, threads(n_jobs))


@lru_cache(maxsize=4)
def _neighbourhoods(regions: RegionSet) -> _core.Neighbourhoods:
    km = regions.distances()
    to_nearest_neighbour = np.partition(km, 1)[:, 1]
    closeness = np.exp(-km / (_REACH * np.median(to_nearest_neighbour) or 1))
    closeness[closeness < _NEGLIGIBLE] = 0
    return _core.Neighbourhoods((closeness / closeness.sum(axis=0)).astype(np.float32))
