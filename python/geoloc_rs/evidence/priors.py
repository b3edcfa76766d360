"""What is known before a text is read: where people live, and where the examples came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from geoloc_rs.evidence.nearby import nearby
from geoloc_rs.evidence.source import Batch, Evidence, Reasons, Signals, Weigh
from geoloc_rs.places.linker import Linker
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Indices

# The label counts start from this many examples that are spread like the population.
_IMAGINED_EXAMPLES = 20


@dataclass(frozen=True, eq=False)
class Priors:
    """Its signals are the log shares of people and of examples, each with its nearby form.

    Attributes:
        regions: The regions.
        population: Each one's share of the people.
        label_counts: Each one's training examples; None if nothing was trained.
    """

    regions: RegionSet
    population: Doubles
    label_counts: Indices | None = None
    name = "priors"

    @cached_property
    def typical(self) -> Doubles:
        """Each region's probability for a text that tells nothing."""
        if self.label_counts is None:
            return self.population
        counts = self.label_counts + _IMAGINED_EXAMPLES * self.population
        return np.asarray(counts / counts.sum())

    @cached_property
    def signals(self) -> Signals:
        """One row each. Without examples there is only the first."""
        people, examples = (np.log([p], dtype=np.float32) for p in (self.population, self.typical))
        if self.label_counts is None:
            return [people]
        return [people, nearby(people, self.regions), examples, nearby(examples, self.regions)]

    def read(self, batch: Batch) -> Evidence:
        """The same for every document."""
        return Evidence(self.signals)

    def all_reasons(self, batch: Batch, regions: Indices, weigh: Weigh) -> Reasons:
        """None: reasons tell what sets a document apart from the others."""
        return ()

    def to_state(self) -> dict[str, Any] | None:
        """What a model file stores."""
        return None if self.label_counts is None else {"label_counts": self.label_counts}

    @classmethod
    def from_state(cls, state: Mapping[str, Any], linker: Linker) -> Self:
        """The inverse of `to_state`."""
        counts = state["label_counts"]
        if counts.shape != (len(linker.regions),) or not (counts >= 0).all():
            raise ValueError("the label counts do not fit the regions")
        return cls(linker.regions, linker.prior, counts)
