"""What every set of regions must satisfy."""

import numpy as np

from geoloc_rs.support.arrays import Doubles
from geoloc_rs.support.checks import listing, repeated

MAX_REGIONS = 10_000


def check_size(count: int) -> None:
    """Refuse a number of regions before their matrices are allocated."""
    if not 2 <= count <= MAX_REGIONS:
        raise ValueError(f"a region set needs 2 to {MAX_REGIONS:,} regions, not {count:,}")


def check_regions(names: tuple[str, ...], lat: Doubles, lon: Doubles, weights: Doubles) -> None:
    """Refuse regions unless each has a name of its own, a point and a population."""
    check_size(len(names))
    for number, name in enumerate(names, 1):
        if not (isinstance(name, str) and name):
            raise ValueError(f"region {number} has no name")
    if twice := repeated(names):
        raise ValueError(f"more than one region is called {listing(twice)}; give each its own name")
    if not lat.shape == lon.shape == weights.shape == (len(names),):
        raise ValueError(f"each of the {len(names):,} regions needs one point and one weight")
    if (missing := np.isnan(lat + lon)).any():
        raise ValueError(f"no coordinates for {listing(names[i] for i in np.flatnonzero(missing))}")
    if (bad := ~np.isfinite(weights) | (weights < 0)).any() or not weights.any():
        culprits = listing(names[i] for i in np.flatnonzero(bad)) or "every region"
        raise ValueError(f"populations must be 0 or more, and not all 0; check {culprits}")
