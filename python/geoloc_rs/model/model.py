"""A trained model: branches, and the fusion of what they say."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from geoloc_rs.linear.branch import Branch
from geoloc_rs.model.examples import Examples
from geoloc_rs.model.fusion import LABELS, PLACES, POPULATION, Fusion
from geoloc_rs.places.linker import Linker
from geoloc_rs.places.links import Links
from geoloc_rs.regions import RegionSet
from geoloc_rs.results import Reading, Reason
from geoloc_rs.support.arrays import Doubles, Floats, Indices, Mask
from geoloc_rs.support.resources import threads
from geoloc_rs.text.batches import batches

if TYPE_CHECKING:
    from geoloc_rs.transformer import EntityTransformer

TRANSFORMER = "transformer"
# The label counts start from this many rows spread like the population.
_IMAGINED_ROWS = 20
_REASONS = 8
_BATCH_CHARACTERS = 2**22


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
        regions, height = self.fusion.regions, len(links.texts)
        signals, answered = read_signals(links, self.branches, self.label_counts, n_jobs)
        if self.transformer is not None:
            mentions = [links.mentions(text) for text in range(height)]
            scores = self.transformer.predict_log_proba(links.texts, mentions=mentions)
            signals[TRANSFORMER] = transformer_signal(self.transformer, scores, regions)
        probabilities = self.fusion.probabilities(signals)
        probabilities[~answered] = label_prior(self.label_counts, links.prior)
        if not self.label_counts.all():
            # The learners score such regions low only because they know nothing of them.
            named = self.trust * named_among(links, self.label_counts == 0)
            probabilities = probabilities * (1 - named.sum(axis=1, keepdims=True)).clip(0) + named
        return Reading(links, probabilities, answered, self.explain)

    def explain(self, links: Links, text: int, region: int) -> list[Reason]:
        """The mentions and terms that did most for or against one answer, in log odds."""
        mentions = links.mentions(text)
        name = links.regions.names[region]
        pulls = {m.surface: m.probability * m.regions.get(name, 0) for m in mentions}
        total = self._lead({PLACES: place_signal(links, [text])}, links.prior)[0, region]
        reasons = [
            Reason(surface, "mention", float(total * pull / sum(pulls.values())))
            for surface, pull in pulls.items()
            if pull
        ]
        for branch in self.branches:
            row = branch.vectorizer.rows([links.texts[text]], None)
            # One row for each term, which the signals' linearity allows.
            apart = row._replace(bounds=np.arange(len(row.columns) + 1, dtype=np.uintp))
            leads = self._lead(branch.signals(apart), links.prior)[:, region]
            kind = "characters" if branch.vectorizer.analyzer == "char" else "word"
            top = np.argsort(-np.abs(leads))[:_REASONS]
            reasons += [Reason(branch.terms[row.columns[i]], kind, float(leads[i])) for i in top]
        return sorted(reasons, key=lambda reason: -abs(reason.weight))[:_REASONS]

    def top_words(self, count: int, prior: Doubles) -> dict[str, list[str]]:
        """The terms that speak most for each region: words if a branch has them."""
        names = self.fusion.regions.names
        if not self.branches:
            return {name: [] for name in names}
        branch = self.branches[-1]
        each = sparse.eye_array(len(branch.terms), dtype=np.float32, format="csr")
        # A term must both tell the region apart and be used there.
        telling = self._lead(branch.signals(each), prior) * np.log1p(branch.totals.toarray())
        words = {}
        for name, scores in zip(names, telling.T, strict=True):
            used = np.flatnonzero(scores > 0)
            words[name] = branch.terms[used[np.argsort(-scores[used])[:count]]].tolist()
        return words

    def updated(self, examples: Examples, seed: int) -> Self:
        """A model that has also learned from `examples`. The fusion and the transformer stay."""
        regions = self.fusion.regions
        return replace(
            self,
            branches=[b.updated(examples.texts, examples.y, regions, seed) for b in self.branches],
            label_counts=self.label_counts + np.bincount(examples.y, minlength=len(regions)),
        )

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
    def from_state(cls, state: Mapping[str, Any], linker: Linker) -> Self:
        """The inverse of `to_state`."""
        counts, transformer = state["label_counts"], None
        if counts.shape != (len(linker.regions),) or not (counts >= 0).all():
            raise ValueError("the label counts do not fit the regions")
        if state["transformer"]:
            from geoloc_rs.transformer import EntityTransformer

            transformer = EntityTransformer.from_state(state["transformer"])
        branches = [Branch.from_state(branch, len(linker.regions)) for branch in state["branches"]]
        return cls(
            branches,
            Fusion(linker.regions, **state["fusion"]),
            counts,
            float(state["trust"]),
            transformer,
        )

    def _lead(self, signals: dict[str, Floats], prior: Doubles) -> Floats:
        """The signals' effect on each region, beyond that on the region of a typical text."""
        effect = self.fusion.effect(signals)
        typical = label_prior(self.label_counts, prior).astype(np.float32)
        return np.asarray(effect - (effect @ typical)[:, None])


def read_signals(
    links: Links, branches: Iterable[Branch], counts: Indices, n_jobs: int | None
) -> tuple[dict[str, Floats], Mask]:
    """Every signal but the transformer's, and which texts have a place or a known term."""
    signals = {**prior_signals(counts, links.prior, len(links.texts)), PLACES: place_signal(links)}
    known = links.answered.copy()
    for branch in branches:
        parts, has_terms = [], []
        # The rows take far more memory than their scores, so only a batch of them is held.
        for batch in batches(links.texts, _BATCH_CHARACTERS):
            rows = branch.vectorizer.rows(batch, n_jobs)
            parts.append(branch.signals(rows, threads(n_jobs)))
            has_terms.append(rows.bounds[1:] > rows.bounds[:-1])
        signals |= joined(parts)
        known |= np.concatenate(has_terms)
    return signals, known


def joined(parts: Sequence[Mapping[Any, Floats]]) -> dict[Any, Floats]:
    """The signals of several batches of rows, end to end."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def label_prior(counts: Indices, population: Doubles) -> Doubles:
    """The probability of each region for a text that tells nothing."""
    return np.asarray((counts + _IMAGINED_ROWS * population) / (counts.sum() + _IMAGINED_ROWS))


def prior_signals(counts: Indices, population: Doubles, rows: int) -> dict[str, Floats]:
    """The two signals that are the same for every text."""
    priors = {POPULATION: population, LABELS: label_prior(counts, population)}
    return {
        name: np.log(prior[None], dtype=np.float32).repeat(rows, 0)
        for name, prior in priors.items()
    }


def place_signal(links: Links, rows: Any = slice(None)) -> Floats:
    """How much likelier the place names make each region, as logs."""
    return np.asarray(np.log(links.posterior[rows] / links.prior.astype(np.float32) + 1e-9))


def named_among(links: Links, regions: Mask) -> Floats:
    """The probability that each text's names give to those of `regions` that they point to."""
    pointed = links.answered[:, None] & regions & (links.posterior > links.prior)
    return np.where(pointed, links.posterior, 0)


def transformer_signal(
    transformer: EntityTransformer, log_probabilities: NDArray[Any], regions: RegionSet
) -> Floats:
    """The transformer's scores for all regions; those it never saw get the row's lowest."""
    signal = log_probabilities.min(axis=1, keepdims=True).repeat(len(regions), axis=1)
    signal[:, regions.indices(transformer.classes_)] = log_probabilities
    return np.asarray(signal, np.float32)
