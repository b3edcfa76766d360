"""A trained model: branches, and the fusion of what they say."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from geoloc_rs.model.branch import Branch
from geoloc_rs.model.fusion import Fusion
from geoloc_rs.model.reasons import Explainer
from geoloc_rs.model.results import Reading
from geoloc_rs.model.signals import (
    TRANSFORMER,
    label_prior,
    named_among,
    read_signals,
    transformer_signal,
)
from geoloc_rs.places.links import Links
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Indices

if TYPE_CHECKING:
    from geoloc_rs.transformer import EntityTransformer


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that a trained `Locator` knows besides its linker.

    Attributes:
        branches: The linear models.
        fusion: Weighs them against the place names and the priors.
        label_counts: The training examples of each region.
        trust: How far to believe a name that points to a region with no examples, from 0 to 1.
        transformer: One more branch, if the user asked for it.
    """

    branches: list[Branch]
    fusion: Fusion
    label_counts: Indices
    trust: float
    transformer: EntityTransformer | None = None

    def read(self, links: Links, n_jobs: int | None) -> Reading:
        """The probabilities of texts that the linker has read."""
        signals, answered = read_signals(links, self.branches, self.label_counts, n_jobs)
        if self.transformer is not None:
            signals[TRANSFORMER] = transformer_signal(self.transformer, links, range(len(answered)))
        typical = label_prior(self.label_counts, links.prior)
        probabilities = self.fusion.probabilities(signals)
        probabilities[~answered] = typical
        if not self.label_counts.all():
            # The learners score such regions low only because they know nothing of them.
            named = self.trust * named_among(links, self.label_counts == 0)
            probabilities = probabilities * (1 - named.sum(axis=1, keepdims=True)).clip(0) + named
        explainer = Explainer(self.branches, self.fusion, typical, signals.get(TRANSFORMER))
        return Reading(links, probabilities, answered, explainer.reasons)

    def top_words(self, count: int, population: Doubles) -> dict[str, list[str]]:
        """The most telling terms of each region."""
        typical = label_prior(self.label_counts, population)
        return Explainer(self.branches, self.fusion, typical).top_words(count)

    def to_state(self) -> dict[str, Any]:
        """What a model file stores."""
        return {
            "branches": [branch.to_state() for branch in self.branches],
            "fusion": self.fusion.to_state(),
            "label_counts": self.label_counts,
            "trust": self.trust,
            "transformer": self.transformer and self.transformer.to_state(linker=False),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any], regions: RegionSet) -> Self:
        """The inverse of `to_state`."""
        counts, transformer = state["label_counts"], None
        if counts.shape != (len(regions),) or not (counts >= 0).all():
            raise ValueError("the label counts do not fit the regions")
        if state["transformer"]:
            from geoloc_rs.transformer import EntityTransformer

            transformer = EntityTransformer.from_state(state["transformer"])
        branches = [Branch.from_state(branch, len(regions)) for branch in state["branches"]]
        return cls(
            branches,
            Fusion(regions, **state["fusion"]),
            counts,
            float(state["trust"]),
            transformer,
        )
