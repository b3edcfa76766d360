"""Why a trained model answers as it does."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from geoloc_rs.linear.rows import Rows
from geoloc_rs.model.branch import Branch
from geoloc_rs.model.fusion import Fusion
from geoloc_rs.model.results import Reason
from geoloc_rs.model.signals import PLACES, TRANSFORMER, Signals, place_signal
from geoloc_rs.places.links import Links
from geoloc_rs.support.arrays import Doubles, Floats

_REASONS = 8


@dataclass(frozen=True, eq=False)
class Explainer:
    """Splits the fusion's sum into its parts, which it can because the sum is linear.

    Attributes:
        branches: The linear models.
        fusion: Their weights.
        typical: Each region's probability for a text that tells nothing.
        transformer: The transformer's signal for the texts to be explained, if there is one.
    """

    branches: list[Branch]
    fusion: Fusion
    typical: Doubles
    transformer: Floats | None = None

    def reasons(self, links: Links, text: int, region: int) -> list[Reason]:
        """What did most for or against one answer, in log odds."""
        reasons = list(self._mentions(links, text, region))
        for branch in self.branches:
            reasons += self._terms(branch, links.texts[text], region)
        if self.transformer is not None:
            signal = self.transformer[[text]]
            lead = self._lead({TRANSFORMER: signal})[0, region]
            reasons.append(Reason(links.regions.names[signal.argmax()], TRANSFORMER, float(lead)))
        return sorted(reasons, key=lambda reason: -abs(reason.weight))[:_REASONS]

    def top_words(self, count: int) -> dict[str, list[str]]:
        """The terms that speak most for each region: words if a branch has them."""
        names = self.fusion.regions.names
        if not self.branches:
            return {name: [] for name in names}
        branch = self.branches[-1]
        terms, (bounds, regions, totals, _) = branch.vocabulary.terms, branch.totals
        columns = np.arange(len(terms), dtype=np.uint32)
        each = Rows(bounds, columns, np.ones(len(terms), np.float32), len(terms)).apart()
        # A term must both tell the region apart and be used there.
        used = columns.repeat(np.diff(bounds).astype(np.intp))
        telling = self._lead(branch.signals(each))[used, regions] * np.log1p(totals)
        words = {}
        for region, name in enumerate(names):
            own = np.flatnonzero((regions == region) & (telling > 0))
            words[name] = terms[used[own[np.argsort(-telling[own])[:count]]]].tolist()
        return words

    def _mentions(self, links: Links, text: int, region: int) -> Iterator[Reason]:
        name = links.regions.names[region]
        pulls = {m.surface: m.probability * m.regions.get(name, 0) for m in links.mentions(text)}
        total = self._lead({PLACES: place_signal(links, [text])})[0, region]
        whole = sum(pulls.values())
        for surface, pull in pulls.items():
            if pull:
                yield Reason(surface, "mention", float(total * pull / whole))

    def _terms(self, branch: Branch, text: str, region: int) -> Iterator[Reason]:
        row = branch.vocabulary.rows([text], None)
        leads = self._lead(branch.signals(row.apart()))[:, region]
        kind = "characters" if branch.analyzer == "char" else "word"
        for entry in np.argsort(-np.abs(leads))[:_REASONS]:
            yield Reason(branch.vocabulary.terms[row.columns[entry]], kind, float(leads[entry]))

    def _lead(self, signals: Signals) -> Floats:
        """The signals' effect on each region, beyond that on the region of a typical text."""
        effect = self.fusion.effect(signals)
        return np.asarray(effect - (effect @ self.typical.astype(np.float32))[:, None])
