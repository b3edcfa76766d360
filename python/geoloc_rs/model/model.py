"""A model: a linker, sources of evidence, and their fusion. Trained or not, it answers this way."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial, reduce
from typing import NamedTuple, Self

import numpy as np

from geoloc_rs import _core
from geoloc_rs.evidence.documents import Documents
from geoloc_rs.evidence.priors import Priors
from geoloc_rs.evidence.source import AnySource, Batch, Evidence, Reason, Signals
from geoloc_rs.model.builtin import shipped_fusion, shipped_sources
from geoloc_rs.model.fusion import Fusion
from geoloc_rs.places.linker import Linker
from geoloc_rs.support.arrays import Doubles, Floats, Indices, Mask
from geoloc_rs.support.resources import threads

_MOST_REASONS = 8
_SHARED_BY_THREADS = {"priors", "places", "dialect", "residence", "char", "space"}


class Reading(NamedTuple):
    """What a model makes of a batch, before any decision.

    Attributes:
        batch: The documents and their links.
        probabilities: For each document, each region's probability if it is not set abroad.
        found: The documents in which some source found something. No other gets an answer.
        abroad: The probability that each is set abroad.
        prior_odds: Each region's odds without a document's own evidence.
    """

    batch: Batch
    probabilities: Floats
    found: Mask
    abroad: Floats
    prior_odds: Doubles


@dataclass(frozen=True, eq=False)
class Model:
    """Everything that a locator knows.

    Attributes:
        linker: Finds the names, and holds the regions.
        sources: Each source of evidence, by its name.
        for_texts: Weighs the sources when asked where a text is from.
        for_authors: Weighs them when asked where an author lives.
        trust: How far to follow the shipped weights to a region that had no examples, or abroad.
    """

    linker: Linker
    sources: dict[str, AnySource]
    for_texts: Fusion
    for_authors: Fusion
    trust: float = 1.0

    @classmethod
    def builtin(cls, linker: Linker) -> Self:
        """The model that needs no training."""
        sources = {source.name: source for source in shipped_sources(linker, trained=False)}
        for_texts = shipped_fusion(len(linker.regions), by_author=False)
        return cls(linker, sources, for_texts, shipped_fusion(len(linker.regions), by_author=True))

    @classmethod
    def trained(
        cls,
        linker: Linker,
        learned: Iterable[AnySource],
        for_texts: Fusion,
        for_authors: Fusion | None,
        trust: float,
    ) -> Self:
        """A model of `learned` sources beside the shipped ones.

        Without `for_authors`, learned sources weigh for an author as they do for a text, and the
        others as they were shipped.
        """
        own = {source.name: source for source in learned}
        if for_authors is None:
            shipped = shipped_fusion(len(linker.regions), by_author=True).weights
            kept = {name: rows for name, rows in for_texts.weights.items() if name in own}
            for_authors = Fusion(shipped | kept, for_texts.bias)
        sources = {source.name: source for source in shipped_sources(linker, trained=True)} | own
        return cls(linker, sources, for_texts, for_authors, trust)

    @cached_property
    def priors(self) -> Priors:
        """The source that knows the population and the label counts."""
        priors = self.sources[Priors.name]
        assert isinstance(priors, Priors)
        return priors

    @property
    def is_trained(self) -> bool:
        """Whether it has learned from a user's examples."""
        return self.priors.label_counts is not None

    @property
    def reads_in_core(self) -> bool:
        """Whether threads can read side by side, as they cannot with MeCab or a transformer."""
        return self.sources.keys() <= _SHARED_BY_THREADS

    def read(self, documents: Documents, n_jobs: int | None = None) -> Reading:
        """Link the texts, ask each source, and fuse what they say."""
        batch, fusion = Batch.of(documents, self.linker, n_jobs), self._fusion(documents)
        evidence = {name: self.sources[name].read(batch) for name in fusion.weights}
        signals = {name: each.signals for name, each in evidence.items()}
        probabilities = fusion.probabilities(signals, len(documents), threads(n_jobs))
        found = found_by_any(evidence, len(documents))
        abroad = chance_abroad(evidence, len(documents))
        if (label_counts := self.priors.label_counts) is not None:
            probabilities[~found] = self.priors.typical
            abroad = abroad * np.float32(self.trust)
            # Training scores a region without examples low only because it knows nothing of it.
            if (unseen := label_counts == 0).any():
                rows, shipped = shipped_answers(evidence, documents, self.linker)
                due = self.trust * np.where(unseen & (shipped > self.linker.prior), shipped, 0)
                lent = (due - probabilities[rows]).clip(0)
                rest = (1 - lent.sum(axis=1, keepdims=True)).clip(0)
                probabilities[rows] = rest * probabilities[rows] + lent
        if (profiles := batch.profiles) is not None:
            probabilities *= profiles.lifts
            probabilities /= probabilities.sum(axis=1, keepdims=True)
            found, abroad = found | profiles.found, abroad.clip(profiles.abroad)
        if (geotags := batch.links.geotags) is not None:
            inside = geotags.positions >= 0
            probabilities[inside] = 0
            probabilities[inside, geotags.positions[inside]] = 1
            found = np.where(geotags.is_given, inside | geotags.is_abroad, found)
            abroad = np.where(geotags.is_given, geotags.is_abroad, abroad)
        return Reading(batch, probabilities, found, abroad, self._prior_odds[fusion])

    def shortcut(self) -> _core.Shortcut | None:
        """What answers single texts in the core, if no source but dialect needs Python."""
        fusion = self.for_texts
        if self.is_trained or set(fusion.weights) != {"priors", "places", "dialect"}:
            return None
        weights = np.concatenate([fusion.weights["priors"], fusion.weights["places"]])
        arrays = self.priors.signals[0], weights, fusion.bias, self._prior_odds[fusion]
        return _core.Shortcut(self.linker.core, *(array.ravel().tolist() for array in arrays))

    def reasons(self, batch: Batch, regions: Indices, wanted: Mask) -> list[list[Reason]]:
        """What did most for or against each `wanted` document's region, strongest first."""
        fusion, alone = self._fusion(batch.documents), cache(batch.alone)
        if batch.links.geotags is not None:
            wanted = wanted & ~batch.links.geotags.is_given
        reasons: dict[int, list[Reason]] = {at: [] for at in np.flatnonzero(wanted).tolist()}

        def weigh(name: str, regions: Indices, signals: Signals) -> Floats:
            log_odds = self.log_odds(fusion, name, signals)
            return np.asarray(log_odds[np.arange(len(log_odds)), regions])

        if batch.documents.profiles:
            for at, own in reasons.items():
                if (profiles := alone(at).profiles) is not None:
                    own += profiles.reasons(self.linker.regions.names[regions[at]], regions[at])
        for name in fusion.weights:
            if hasattr(source := self.sources[name], "all_reasons"):
                for at, reason in source.all_reasons(batch, regions, partial(weigh, name, regions)):
                    reasons.get(at, []).append(reason)
                continue
            for at, own in reasons.items():
                weigh_one = partial(weigh, name, regions[at])
                own += source.reasons(alone(at), regions.item(at), weigh_one)
        for own in reasons.values():
            own.sort(key=lambda reason: -abs(reason.weight))
        return [reasons.get(at, [])[:_MOST_REASONS] for at in range(len(regions))]

    def log_odds(self, fusion: Fusion, source: str, signals: Signals) -> Floats:
        """What a source's signals add to each region, beyond what they add to a typical one."""
        effect = fusion.effect(source, signals)
        # Unlike a matrix product, this gives a row the same bits in any batch.
        usual = np.einsum("dr,r->d", effect, self.priors.typical.astype(np.float32))
        return np.asarray(effect - usual[:, None])

    @cached_property
    def _prior_odds(self) -> dict[Fusion, Doubles]:
        """For each fusion, the greater of a typical text's odds and an empty one's."""
        priors, odds = self.priors, {}
        for fusion in self.for_texts, self.for_authors:
            alone = Fusion({priors.name: fusion.weights[priors.name]}, fusion.bias)
            empty = alone.probabilities({priors.name: priors.signals}, 1)[0]
            chance = np.maximum(priors.typical, empty).clip(max=1 - 1e-6)
            odds[fusion] = chance / (1 - chance)
        return odds

    def _fusion(self, documents: Documents) -> Fusion:
        return self.for_authors if documents.by_author else self.for_texts


def found_by_any(evidence: Mapping[str, Evidence], documents: int) -> Mask:
    """The documents in which some source found something."""
    masks = [each.found for each in evidence.values() if each.found is not None]
    return reduce(np.logical_or, masks) if masks else np.zeros(documents, bool)


def shipped_answers(
    evidence: Mapping[str, Evidence], documents: Documents, linker: Linker
) -> tuple[Mask, Floats]:
    """The documents that the built-in model has evidence for, and its probabilities for those."""
    fusion = shipped_fusion(len(linker.regions), by_author=documents.by_author)
    shipped = {name: evidence[name] for name in fusion.weights}
    rows = found_by_any(shipped, len(documents))
    signals = {name: each.signals for name, each in shipped.items()}
    return rows, fusion.probabilities(signals, len(documents))[rows]


def chance_abroad(evidence: Mapping[str, Evidence], documents: int) -> Floats:
    """For each document, the greatest chance that a source gives it of being set abroad."""
    chances = [each.abroad for each in evidence.values() if each.abroad is not None]
    return reduce(np.maximum, chances) if chances else np.zeros(documents, np.float32)
