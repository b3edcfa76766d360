"""The place names in a text, as the linker weighs them."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from geoloc_rs.evidence.nearby import nearby
from geoloc_rs.evidence.source import Batch, Evidence, Reason, Reasons, Weigh
from geoloc_rs.support.arrays import Floats, Indices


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
        if bounds is None:
            return Evidence(self._signals(links.log_lifts, batch), links.has_evidence, links.abroad)
        # An author's texts vote. Multiplied, the names of one trip would outweigh a home.
        voting = links.has_evidence.nonzero()[0]
        authors, votes = (
            batch.documents.owners[voting],
            np.ones((len(bounds) - 1, len(links.regions)), np.float32),
        )
        np.add.at(votes, authors, np.exp(links.log_lifts[voting]))
        voters = np.bincount(authors, minlength=len(votes)).astype(np.float32)
        return Evidence(self._signals(np.log(votes / (1 + voters[:, None])), batch), voters > 0)

    def all_reasons(self, batch: Batch, regions: Indices, weigh: Weigh) -> Reasons:
        """The mentions that point to the region, which share the names' weight among them."""
        names, owners = batch.links.regions.names, batch.documents.owners.tolist()
        answers = [names[region] for region in regions.tolist()]
        columns = batch.links.columns(["row", "surface", "probability", "regions"])
        supports: defaultdict[int, dict[str, float]] = defaultdict(dict)
        for row, surface, probability, shares in zip(*columns.values(), strict=True):
            supports[owners[row]][surface] = probability * shares.get(answers[owners[row]], 0)
        weights = weigh(self.read(batch).signals).tolist()
        for document, support in supports.items():
            weight, whole = weights[document], sum(support.values())
            for surface, part in support.items():
                if part and weight:
                    yield document, Reason(surface, "mention", weight * part / whole)

    def to_state(self) -> None:
        """Nothing: the linker saves its own names."""

    def _signals(self, log_lifts: Floats, batch: Batch) -> list[Floats]:
        if not self.with_nearby:
            return [log_lifts]
        return [log_lifts, np.log(nearby(np.exp(log_lifts), batch.links.regions, batch.n_jobs))]
