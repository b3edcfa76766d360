"""From probabilities to one region, or to none."""

from functools import lru_cache

import numpy as np

from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Floats, Indices
from geoloc_rs.support.checks import check_choice

DECISIONS = ("likeliest", "balanced", "nearest")
# In a balanced decision, missing by this many times the mean distance between two residents is
# as bad as the miss itself: about 3,000 km in Japan.
_MISS_WORTH = 6.5
# A document's support is the factor by which its evidence multiplies the odds of its likeliest
# region. This much makes that region an answer.
SUPPORT_TO_ANSWER = 2.0
# This much adds the document to expected counts. Counting only the answers would favour the
# regions that are easy to tell.
SUPPORT_TO_COUNT = 1.25


def decide(probabilities: Floats, regions: RegionSet, decision: str) -> Indices:
    """The position of each row's best region."""
    if decision == "likeliest":
        return np.asarray(probabilities.argmax(axis=1))
    misses = probabilities @ _misses(regions)
    losses = misses if decision == "nearest" else misses / _MISS_WORTH - probabilities
    return np.asarray(losses.argmin(axis=1))


def check_decision(decision: str, threshold: float) -> None:
    """Refuse a rule of decision that does not exist."""
    check_choice("`decision`", decision, DECISIONS)
    if not 0 <= threshold <= 1:
        raise ValueError(f"`threshold` must be a probability from 0 to 1, not {threshold!r}")


@lru_cache(maxsize=4)
def _misses(regions: RegionSet) -> Doubles:
    """The distances between regions, in units of the mean distance between two residents."""
    km, people = regions.distances(), regions.weights / regions.weights.sum()
    return np.asarray(km / (people @ km @ people or 1))
