"""Where an author lives, from what the places that they name are to them.

Each remark on a place has a weight `w = exp(θ · features)`: large for 札幌に住んでます, small for a
trip or a question. With `s` its share in a region, `π` the region's share of the people, and `ρ`
the attention that the region gets from outsiders, the region's score is the sum of three terms:

    exact    a ln(1 + b Σ w s / ρ)      over all remarks but those on areas
    area     a ln(1 + b Σ w s / π)      over remarks on areas, such as 関西
    around   a ln(1 + b Σ √w s / ρ)     over all remarks, spread to the regions nearby

Each term has its own `a` and `b`. The logarithm makes repeats count for less and less. Dividing by
`ρ` makes 鳥取 say more than 東京, and dividing by `π` makes an area say the same of each of its
regions. Areas have their own term so that they multiply the rest: 関西 and a few words on 奈良
settle 奈良. The last term is for commuters.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from geoloc_rs import _core
from geoloc_rs.evidence.remarks import Remarks
from geoloc_rs.evidence.source import Batch, Evidence, Reason, Weigh
from geoloc_rs.regions import RegionSet, japan, prefectures, sphere
from geoloc_rs.support.arrays import Doubles, Floats
from geoloc_rs.support.columns import number
from geoloc_rs.support.pickling import fields_only

WEIGHTS = japan.DATA / "residence.json"

# What a place says of the regions around it falls by a factor of e over this distance.
_REACH_KM = 80
_NEGLIGIBLE = 1e-3
# The sum of closeness around a typical prefecture, itself included.
_NEIGHBOURS_OF_A_PREFECTURE = 3.6
# The odds of living abroad, for each statement of a home there against none of one in Japan.
_ODDS_ABROAD = 3
# Trips, wishes, questions and news shape a guess. A finding takes this many remarks, in
# expectation, that tie the author to a place.
_LEAST_TIES = 0.5


class Term(NamedTuple):
    """One term of the score: its `slope` is `a`, and its `offset` is `ln b`."""

    slope: float
    offset: float


@dataclass(frozen=True)
class Weights:
    """The fitted author model. `scripts/fit_residence.py` writes it.

    Attributes:
        features: `θ`, by the names of `Remarks.features`.
        terms: The terms "exact", "area" and "around".
        fame: For each prefecture, how often outsiders name it, for each of its residents.
        fusion: The weights of other sources, beside 1 for this one and for the population.
    """

    features: dict[str, float]
    terms: dict[str, Term]
    fame: dict[str, float]
    fusion: dict[str, float]


@cache
def shipped_weights() -> Weights:
    """The weights that ship with the package."""
    weights = Weights(**json.loads(WEIGHTS.read_bytes()))
    return replace(weights, terms={name: Term(*term) for name, term in weights.terms.items()})


@dataclass(frozen=True, eq=False)
class Residence:
    """Its signal is the score above.

    Attributes:
        regions: The regions.
        population: Each one's share of the people.
        weights: What was fitted.
    """

    regions: RegionSet
    population: Doubles
    weights: Weights
    name = "residence"

    def read(self, batch: Batch) -> Evidence:
        """Score each region for each author."""
        remarks = Remarks.of(batch)
        scores = self.scores(self.lifts(remarks, self.weigh(remarks)))
        return Evidence([scores], remarks.count(remarks.ties) > _LEAST_TIES, _abroad(remarks))

    def reasons(self, batch: Batch, region: int, weigh: Weigh) -> Iterator[Reason]:
        """The texts that speak for `region`, each with what it would say alone."""
        remarks = Remarks.of(batch)
        texts = list(dict.fromkeys(remarks.texts))
        apart = replace(remarks, authors=number(remarks.texts, "texts"), n_authors=len(texts))
        log_odds = weigh([self.scores(self.lifts(apart, self.weigh(remarks)))])
        for text, weight in zip(texts, log_odds.tolist(), strict=True):
            if weight > 0:
                yield Reason(text, "text", weight)

    def to_state(self) -> None:
        """Nothing: the weights ship with the package."""

    def weigh(self, remarks: Remarks) -> Doubles:
        """Each remark's weight `w`."""
        log_weights = np.zeros(len(remarks.authors))
        for name, column in remarks.features.items():
            log_weights += self.weights.features[name] * column
        return np.exp(log_weights)

    def lifts(self, remarks: Remarks, weights: Doubles) -> dict[str, Floats]:
        """The sum inside each term, for each author and region."""
        is_area = remarks.features["area"]
        exact = remarks.totals(weights * ~is_area) / self.attention
        area = remarks.totals(weights * is_area)
        area /= self.population.astype(np.float32)
        around = self._neighbourhoods.spread(remarks.totals(np.sqrt(weights)) / self.attention, 1)
        return {"exact": exact, "area": area, "around": around}

    def scores(self, lifts: dict[str, Floats]) -> Floats:
        """The sum of the terms."""
        scores = np.zeros_like(lifts["exact"])
        for name, (slope, offset) in self.weights.terms.items():
            scores += slope * np.log(1 + float(np.exp(offset)) * lifts[name])
        return scores

    @cached_property
    def attention(self) -> Floats:
        """`ρ`: each region's fame times the root of its population.

        With the population itself, one visit to a small region would outweigh a home in Tokyo.
        """
        return np.asarray(self._fame() * np.sqrt(self.population), np.float32)

    def _fame(self) -> Doubles:
        """Each region's fame: the mean of its prefectures', or that of the nearest one."""
        base, regions = prefectures(), self.regions
        fame = np.array([self.weights.fame[name] for name in base.names])
        if regions.of_prefecture is None:
            lat, lon = regions.lat[:, None], regions.lon[:, None]
            nearest = sphere.great_circle_km(lat, lon, base.lat, base.lon).argmin(axis=1)
            return np.asarray(fame[nearest])
        people = (regions.of_prefecture == np.arange(len(regions))[:, None]) * base.weights
        return np.asarray(people @ fame / people.sum(axis=1))

    __getstate__ = fields_only

    @cached_property
    def _neighbourhoods(self) -> _core.Neighbourhoods:
        return _core.Neighbourhoods(commuting(self.regions, self.population))


def _abroad(remarks: Remarks) -> Floats:
    """The probability that each author lives abroad. Only a statement of home there says so."""
    foreign, home = remarks.is_foreign, remarks.confidence * remarks.features["home"]
    there = remarks.count(foreign * home * (home > 0.5))
    in_japan = remarks.count(~foreign * (home + remarks.confidence * remarks.features["here"]))
    odds = _ODDS_ABROAD * there / (1 + _ODDS_ABROAD * in_japan)
    return np.asarray(odds / (1 + odds), np.float32)


def commuting(regions: RegionSet, population: Doubles) -> Floats:
    """How much a remark on each region (rows) speaks for living in each (columns).

    People go to larger places more than to smaller ones, so 東京 speaks for 埼玉 more than the
    reverse. Regions that are finer than prefectures have more neighbours, and give each less.
    """
    closeness = np.exp(regions.distances().astype(np.float32) / -_REACH_KM)
    closeness[closeness < _NEGLIGIBLE] = 0
    size = np.sqrt(population, dtype=np.float32)
    neighbours = max(closeness.sum(axis=1).mean(), _NEIGHBOURS_OF_A_PREFECTURE)
    return np.asarray(closeness * size[:, None] / size / neighbours)
