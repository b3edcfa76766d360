"""The sources and weights that ship with the package. Training starts from them."""

from functools import lru_cache

from geoloc_rs.evidence.dialect import Dialect
from geoloc_rs.evidence.places import Places
from geoloc_rs.evidence.priors import Priors
from geoloc_rs.evidence.residence import Residence, shipped_weights
from geoloc_rs.evidence.source import AnySource
from geoloc_rs.model.fusion import Fusion
from geoloc_rs.places.linker import Linker

# The weight of each source's first signal, for each of the two questions. A source that is not
# listed is not read. One with the weight 0 is read only by trained models, which may weigh it.
TEXT_WEIGHTS = {"priors": 1.0, "places": 1.0, "dialect": 1.0}
AUTHOR_WEIGHTS = {"priors": 1.0, "places": 0.0, "residence": 1.0, **shipped_weights().fusion}


def shipped_sources(linker: Linker, *, trained: bool) -> list[AnySource]:
    """The sources that need no training."""
    return [
        Priors(linker.regions, linker.prior),
        Places(with_nearby=trained),
        Dialect(linker.regions),
        Residence(linker.regions, linker.prior, shipped_weights()),
    ]


@lru_cache(maxsize=8)
def shipped_fusion(regions: int, *, by_author: bool) -> Fusion:
    """How those sources are weighed without training."""
    weights = AUTHOR_WEIGHTS if by_author else TEXT_WEIGHTS
    return Fusion.uniform({name: weight for name, weight in weights.items() if weight}, regions)
