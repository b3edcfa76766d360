"""Totals over batches of answers, for a summary and for maps."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.results.locations import Locations
from geoloc_rs.support.arrays import Indices


class Tally:
    """What became of a table's rows.

    Attributes:
        rows: The number of rows that were kept.
        left_out: The number that were not, because they concern other places.
        answered: The number of kept rows that were given a region.
        mentions: The number of mentions, if those were written.
        renamed: The new name of each column whose usual name was taken.
        counts: The texts, or authors, whose answer is each region.
        unlocated: Those with no region, and not abroad.
        abroad: Those abroad.
        expected_counts: The sum of their probabilities for each region.
        no_evidence: Those that add nothing to that sum, and are not abroad.
        municipalities: If rows were picked by place, the located texts by municipality code, or
            by region if they have none.
    """

    def __init__(self, n_regions: int) -> None:
        self.rows = self.left_out = self.answered = self.mentions = 0
        self.unlocated = self.abroad = self.no_evidence = 0
        self.renamed: dict[str, str] = {}
        self.counts = np.zeros(n_regions, np.intp)
        self.expected_counts = np.zeros(n_regions)
        self.municipalities: Counter[str] = Counter()
        self._seen = np.zeros(0, np.uint64)

    def add(self, found: Locations, rows: Indices, *, by_municipality: bool = False) -> None:
        """Count the texts, or authors, at `rows` for a map."""
        located, abroad = rows[found.answered[rows]], int(found.abroad[rows].sum())
        self.counts += np.bincount(found.guesses[located], minlength=len(self.counts))
        self.expected_counts += found.expected_counts(rows)
        self.abroad += abroad
        self.unlocated += len(rows) - len(located) - abroad
        self.no_evidence += len(rows) - int(found.has_evidence[rows].sum()) - abroad
        if by_municipality:
            answers = found.columns()
            codes, regions = answers["municipality_code"], answers["region"]
            self.municipalities.update(codes[row] or regions[row] for row in located.tolist())

    def first_seen(self, hashes: NDArray[np.uint64]) -> Indices:
        """The positions of the hashes that no earlier row has had, in this call or another."""
        distinct, positions = np.unique(hashes, return_index=True)
        places = self._seen.searchsorted(distinct)
        is_new = places == self._seen.searchsorted(distinct, "right")
        self._seen = np.insert(self._seen, places[is_new], distinct[is_new])
        return np.extract(is_new, positions)
