"""What the linker found in a batch of texts."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.mention import Mention
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Floats, Indices, Mask

_MATCH = np.dtype(
    [
        (name, np.uint32)
        for name in ("text", "start", "end", "name", "entity", "features", "reported")
    ]
)


@dataclass(frozen=True, eq=False)
class Links:
    """The linker's results in columns; `Mention` objects are made only when asked for."""

    texts: list[str]
    gazetteer: Gazetteer
    regions: RegionSet
    prior: Doubles
    columns: dict[str, NDArray[Any]]

    @property
    def posterior(self) -> Floats:
        """For each text, the probability of each region: the prior, if it names no place."""
        return self.columns["posterior"].reshape(len(self.texts), len(self.regions))

    @property
    def answered(self) -> Mask:
        """Which texts have mentions that support their likeliest region."""
        return self.columns["answered"]

    @cached_property
    def matches(self) -> NDArray[Any]:
        """A record for each name that was weighed, also those too weak to report."""
        return self.columns["mentions"].view(_MATCH)

    def mentions(self, text: int) -> list[Mention]:
        """The mentions of one text, in order."""
        if not len(self.matches):
            return []
        rows, bounds = self._reported
        return [self._mention(row) for row in rows[bounds[text] : bounds[text + 1]].tolist()]

    def surfaces(self) -> list[list[str]]:
        """The distinct mentions of each text, as they were written."""
        found: list[dict[str, None]] = [{} for _ in self.texts]
        for text, start, end in self.matches[self._reported[0]][["text", "start", "end"]].tolist():
            found[text][self.texts[text][start:end]] = None
        return list(map(list, found))

    @cached_property
    def _reported(self) -> tuple[Indices, Indices]:
        rows = self.matches["reported"].nonzero()[0]
        texts, starts = self.matches["text"][rows], self.matches["start"][rows]
        return rows[np.lexsort((starts, texts))], texts.searchsorted(np.arange(len(self.texts) + 1))

    def _mention(self, row: int) -> Mention:
        gazetteer, columns = self.gazetteer, self.columns
        text, start, end, name, entity, *_ = self.matches[row].item()
        span = slice(*columns["share_ranges"][2 * row : 2 * row + 2].tolist())
        shares, regions = columns["shares"][span].tolist(), columns["share_regions"][span].tolist()
        total = sum(shares)
        ranked = sorted(zip(shares, regions, strict=True), key=lambda pair: -pair[0])
        owners = gazetteer.owners.take(gazetteer.rows_of(name))
        places = owners.compress(gazetteer.site_counts.take(owners)).tolist()
        return Mention(
            self.texts[text][start:end],
            start,
            end,
            gazetteer.names[entity],
            {self.regions.names[region]: share / total for share, region in ranked},
            tuple(dict.fromkeys(gazetteer.names[place] for place in places)),
            gazetteer.kind_names[gazetteer.kinds[entity]],
            float(columns["relevance"][row]),
        )
