"""From probabilities to one region, or to none. `rust/core/src/decision.rs` has the rule."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from geoloc_rs import _core
from geoloc_rs.model.model import Reading
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Indices
from geoloc_rs.support.checks import check_choice

# What a right answer is worth to each decision, in mean distances between two residents.
# In Japan, 6.5 of those are about 3,000 km.
_HIT_WORTH = {"likeliest": math.inf, "balanced": 6.5, "nearest": 0.0}


def decide(
    reading: Reading, regions: RegionSet, decision: str, threshold: float
) -> tuple[Indices, Doubles, NDArray[np.uint8]]:
    """Each document's best region, the probability of that region, and the document's status."""
    worth, misses = _HIT_WORTH[decision], None if decision == "likeliest" else _misses(regions)
    _, probabilities, found, abroad, prior_odds = reading
    return _core.decide(probabilities, found, abroad, prior_odds, misses, worth, threshold)


def check_decision(decision: str, threshold: float) -> None:
    """Refuse a rule of decision that does not exist."""
    check_choice("`decision`", decision, list(_HIT_WORTH))
    if not 0 <= threshold <= 1:
        raise ValueError(f"`threshold` must be a probability from 0 to 1, not {threshold!r}")


@lru_cache(maxsize=4)
def _misses(regions: RegionSet) -> Doubles:
    """The distances between regions, in units of the mean distance between two residents."""
    km, people = regions.distances(), regions.weights / regions.weights.sum()
    return np.asarray(km / (people @ km @ people or 1))
