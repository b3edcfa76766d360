"""Dialect: how a text is written tells where its writer is from.

Form `f` has odds `o(f)` that its writer is from its area rather than from anywhere. If people in
region `r` use it to the degree `u(f, r)`, and `U(f)` is the mean of that over Japan's people, it
makes the region likelier by the factor

    1 + o(f) · u(f, r) / U(f)

so the probability spreads over the whole area, in proportion to its people. The factors of
different forms multiply, which finds the place where their areas overlap.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from geoloc_rs.evidence.source import Batch, Evidence, Reason, Reasons, Weigh
from geoloc_rs.places.dialect import HINT_ODDS, builtin_forms
from geoloc_rs.regions import RegionSet, prefectures
from geoloc_rs.support.arrays import Doubles, Indices

# Dialect is a finding if the writer is more likely than not from where the forms are used.
_LEAST_ODDS = 1.0
# The share of texts in dialect that are outsiders' quotes and jokes, however many forms they have.
_IMITATION = 0.3
# A named place that agrees with the dialect becomes at most this many times likelier.
_MOST_AGREEMENT = 4.0
# The more people write, the likelier they are to quote or joke in any dialect. An author of this
# many texts halves each form's odds.
_TEXTS_FOR_A_STRAY = 4
# However often an author repeats a form, it is worth fewer than this many different ones.
_MOST_WORTH = 2
# One dialect shows in many forms, so an author's log factor grows ever more slowly beyond this.
_SATURATION = 4.0


@dataclass(frozen=True, eq=False)
class Dialect:
    """Its signal is how much likelier the dialect forms make each region.

    For a text, dialect shares out only the probability that its place names leave open, and
    settles which of several named places is meant.

    Attributes:
        regions: The regions to score.
    """

    regions: RegionSet
    name = "dialect"

    def read(self, batch: Batch) -> Evidence:
        """Score each region for each document."""
        if not len(batch.links.dialect):
            return self._silence
        documents, forms, repeats = _distinct_forms(batch)
        firsts = _firsts(documents)
        speakers = documents[firsts]
        log_factors = np.add.reduceat(self._log_factors(batch, documents, forms, repeats), firsts)

        # Scaled by the largest, since the product over a book's forms would overflow.
        largest = log_factors.max(axis=1, keepdims=True)
        scaled = np.exp(log_factors - largest)
        mean = (scaled * batch.links.prior).sum(axis=1, keepdims=True)
        found = np.zeros(len(batch.documents), bool)
        likely = (np.log(mean) + largest).ravel() >= np.log1p(_LEAST_ODDS)
        # Hints alone are no finding, since a long standard text gathers several by chance.
        best_odds = np.maximum.reduceat(builtin_forms().odds[forms], firsts)
        found[speakers] = likely & (best_odds > HINT_ODDS)

        signal = np.zeros((len(found), len(self.regions)), np.float32)
        if batch.documents.by_author:
            saturated = _SATURATION * np.log1p(largest / _SATURATION)
            signal[speakers] = log_factors * saturated / largest.clip(1e-9)
        else:
            named = np.exp(batch.links.log_lifts[speakers], dtype=np.float64)
            signal[speakers] = _beside_names(named, scaled / mean, log_factors)
        return Evidence([signal], found)

    def all_reasons(self, batch: Batch, regions: Indices, weigh: Weigh) -> Reasons:
        """The forms, which share the dialect's weight by how far each favours the region."""
        if not len(batch.links.dialect):
            return
        documents, forms, repeats = _distinct_forms(batch)
        log_factors = self._log_factors(batch, documents, forms, repeats)
        weights = weigh(self.read(batch).signals)[documents]
        usual = (log_factors * batch.links.prior).sum(axis=1)
        favour = log_factors[np.arange(len(forms)), regions[documents]] - usual
        parts = (favour * np.sign(weights)).clip(0)
        shares = weights * parts / np.bincount(documents, parts)[documents].clip(1e-300)
        texts, owners = batch.documents.texts, batch.documents.owners
        written = {
            (owners[text], form): texts[text][start:end]
            for text, start, end, form in reversed(batch.links.dialect.tolist())
        }
        for at in np.flatnonzero(parts):
            text = written[documents[at], forms[at]]
            yield documents.item(at), Reason(text, "dialect", shares.item(at))

    def to_state(self) -> None:
        """Nothing: the table ships with the package."""

    def _log_factors(
        self, batch: Batch, documents: Indices, forms: Indices, repeats: Indices
    ) -> Doubles:
        """For each distinct form of each document, the log of its factor in each region."""
        table = builtin_forms()
        odds, relative_usage = table.odds[forms, None], self._relative_usage[table.areas[forms]]
        if not batch.documents.by_author:
            return np.asarray(np.log1p(odds * relative_usage))
        odds = odds / (1 + batch.documents.sizes[documents, None] / _TEXTS_FOR_A_STRAY)
        worth = _MOST_WORTH * repeats / (repeats + _MOST_WORTH - 1)
        return np.asarray(worth[:, None] * np.log1p(odds * relative_usage))

    @cached_property
    def _relative_usage(self) -> Doubles:
        """For each area of the table, `u / U` in each region."""
        usage, people = builtin_forms().usage, prefectures().weights
        national = usage @ people / people.sum()
        # As a matrix product, this would leave BLAS's threads spinning through the next job.
        return np.asarray(np.einsum("ap,rp->ar", usage, _make_up(self.regions)) / national[:, None])

    @cached_property
    def _silence(self) -> Evidence:
        return Evidence([np.zeros((1, len(self.regions)), np.float32)])


def _distinct_forms(batch: Batch) -> tuple[Indices, Indices, Indices]:
    """Each document's distinct forms, in order: the document, the form, and its number of uses."""
    found, documents, count = batch.links.dialect, batch.documents, len(builtin_forms().odds)
    owners = documents.owners[found["text"]] if documents.by_author else found["text"]
    pairs = np.sort(owners * np.intp(count) + found["form"])
    distinct = pairs[_firsts(pairs)]
    repeats = pairs.searchsorted(distinct, "right") - pairs.searchsorted(distinct)
    return distinct // count, distinct % count, repeats


def _firsts(ordered: Indices) -> Indices:
    """Where each run of equal values starts. `np.unique` takes as long as locating a text."""
    return np.flatnonzero(ordered.searchsorted(ordered) == np.arange(len(ordered)))


def _beside_names(named: Doubles, spoken: Doubles, log_factors: Doubles) -> Doubles:
    """What to add to the names' log lift, so that dialect takes only what they leave open.

    A lift is a region's probability over its prior: `named` by the names, `spoken` by dialect.
    Imitators may be from anywhere, so their lift is 1.
    """
    # The least lift is that of an unnamed region: the probability that no name is to the point.
    named = np.maximum(named, 1e-30)
    left_open = named.min(axis=1, keepdims=True)
    agreement = np.exp(np.minimum(log_factors, np.log(_MOST_AGREEMENT)))
    lift = (named - left_open) * agreement + left_open * (_IMITATION + (1 - _IMITATION) * spoken)
    return np.asarray(np.log(lift / named))


def _make_up(regions: RegionSet) -> Doubles:
    """For each region, the share of its people from each prefecture; none for a region abroad."""
    japan, positions = prefectures(), np.arange(len(regions))[:, None]
    if regions.of_prefecture is None:
        # Those whose offices lie in the region, and the one in which the region's centre lies.
        holds = regions.at(japan.lat, japan.lon) == positions
        holds |= japan.at(regions.lat, regions.lon)[:, None] == np.arange(len(japan))
    else:
        holds = regions.of_prefecture == positions
    people = holds * japan.weights
    return np.asarray(people / people.sum(axis=1, keepdims=True).clip(1))
