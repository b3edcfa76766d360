"""A fine-tuned transformer's opinion."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from geoloc_rs import transformer
from geoloc_rs.evidence.source import Batch, Evidence, Reason, Weigh
from geoloc_rs.places.linker import Linker


@dataclass(frozen=True, eq=False)
class Transformer:
    """Its one signal is the classifier's log probabilities.

    It has an opinion on any string, so that alone never counts as having found something.
    """

    classifier: "transformer.EntityTransformer"
    name = "transformer"

    def read(self, batch: Batch) -> Evidence:
        """Score each region. One that the classifier never saw gets the row's lowest score."""
        texts, regions = batch.documents.joined, batch.links.regions
        mentions = map(batch.mentions, range(len(texts)))
        scores = self.classifier.predict_log_proba(texts, mentions=mentions).astype(np.float32)
        signal = scores.min(axis=1, keepdims=True).repeat(len(regions), axis=1)
        signal[:, regions.indices(self.classifier.classes_)] = scores
        return Evidence([signal])

    def reasons(self, batch: Batch, region: int, weigh: Weigh) -> Iterator[Reason]:
        """One reason, whose text is the region that the transformer would choose alone."""
        signals = self.read(batch).signals
        favourite = batch.links.regions.names[signals[0].argmax()]
        yield Reason(favourite, "transformer", weigh(signals).item())

    def to_state(self) -> dict[str, Any]:
        """What a model file stores."""
        return self.classifier.to_state(linker=False)

    @classmethod
    def from_state(cls, state: Mapping[str, Any], linker: Linker) -> Self:
        """The inverse of `to_state`."""
        return cls(transformer.EntityTransformer.from_state(state))
