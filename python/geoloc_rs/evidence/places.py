"""The place names in a text, as the linker weighs them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from geoloc_rs.evidence.nearby import nearby
from geoloc_rs.evidence.source import Batch, Evidence, Reason, Weigh
from geoloc_rs.support.arrays import Floats

_LEAST_LIFT = np.float32(1e-9)


@dataclass(frozen=True)
class Places:
    """Its signals are how much likelier the names make each region, and the regions around it.

    Attributes:
        with_nearby: Whether to give the second signal, which only a trained model weighs.
    """

    with_nearby: bool = True
    name = "places"

    def read(self, batch: Batch) -> Evidence:
        """Score each region for each document."""
        links, bounds = batch.links, batch.documents.bounds
        lift = np.divide(links.posterior, links.prior, dtype=np.float32)
        if bounds is None:
            return Evidence(self._signals(lift, batch), links.answered, links.abroad)
        # An author's texts vote. Multiplied, the names of one trip would outweigh a home.
        votes = np.add.reduceat(lift * links.answered[:, None], bounds[:-1])
        voters = np.add.reduceat(links.answered, bounds[:-1], dtype=np.float32)
        return Evidence(self._signals((1 + votes) / (1 + voters[:, None]), batch), voters > 0)

    def reasons(self, batch: Batch, region: int, weigh: Weigh) -> Iterator[Reason]:
        """The mentions that point to `region`, which share the names' weight among them."""
        name = batch.links.regions.names[region]
        support = {m.surface: m.probability * m.regions.get(name, 0) for m in batch.mentions(0)}
        weight, whole = weigh(self.read(batch).signals).item(), sum(support.values())
        for surface, part in support.items():
            if part and weight:
                yield Reason(surface, "mention", weight * part / whole)

    def to_state(self) -> None:
        """Nothing: the linker saves its own names."""

    def _signals(self, lift: Floats, batch: Batch) -> list[Floats]:
        lift += _LEAST_LIFT
        around = [nearby(lift, batch.links.regions, batch.n_jobs)] if self.with_nearby else []
        return [np.log(each, out=each) for each in (lift, *around)]
