"""What the linker found in a batch of texts."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.places.entity import Precision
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


class Place(NamedTuple):
    """Where in its region a text points, as `Location` describes it."""

    municipality: str | None
    municipality_code: str | None
    ward: str | None
    town: str | None
    lat: float
    lon: float
    precision: str


@dataclass(frozen=True, eq=False)
class Links:
    """The linker's results in columns; `Mention` objects are made only when asked for."""

    texts: list[str]
    gazetteer: Gazetteer
    regions: RegionSet
    prior: Doubles
    columns: dict[str, NDArray[Any]]
    _places: dict[tuple[int, int, int], Place] = field(default_factory=dict, repr=False)

    @property
    def posterior(self) -> Floats:
        """For each text, the probability of each region: the prior, if it names no place."""
        return self.columns["posterior"].reshape(len(self.texts), len(self.regions))

    @property
    def abroad(self) -> Floats:
        """For each text, the probability that it is set abroad."""
        return np.zeros(len(self.texts), np.float32)

    def country(self, text: int) -> str | None:
        """The ISO 3166 code of the likeliest foreign country, if the text names a place in one."""
        return None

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

    def place(self, text: int, region: int) -> Place:
        """The most exact place in `region` that one text's mentions settle."""
        likeliest, code, anchor = self._settled[text]
        # What the mentions settle holds only in the region that they point to.
        key = (region, code, anchor) if region == likeliest else (region, 0, -1)
        if key not in self._places:
            self._places[key] = self._place(*key)
        return self._places[key]

    def places(self, regions: Indices) -> dict[str, list[Any]]:
        """`place` for every text, each in its own region, as a column for each field."""
        found = list(map(self.place, range(len(self.texts)), regions.tolist()))
        return {name: [place[at] for place in found] for at, name in enumerate(Place._fields)}

    def mention_columns(self) -> dict[str, list[Any]]:
        """One row for each mention."""
        found = [(row, m) for row in range(len(self.texts)) for m in self.mentions(row)]
        fields = (
            "start end surface id name kind role confidence prefecture municipality "
            "municipality_code country lat lon precision"
        )
        return {"row": [row for row, _ in found]} | {
            name: [getattr(m, "entity" if name == "name" else name) for _, m in found]
            for name in fields.split()
        }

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

    @cached_property
    def _settled(self) -> list[tuple[int, int, int]]:
        columns = self.posterior.argmax(1), self.columns["municipalities"], self.columns["anchors"]
        return list(zip(*(column.tolist() for column in columns), strict=True))

    def _place(self, region: int, code: int, anchor: int) -> Place:
        gazetteer = self.gazetteer
        office = gazetteer.municipalities.get(code, -1)
        if (entity := anchor if anchor >= 0 else office) >= 0:
            lat, lon = gazetteer.lat.item(entity), gazetteer.lon.item(entity)
            precision = Precision(gazetteer.precisions.item(entity))
        else:
            lat, lon = self.regions.lat.item(region), self.regions.lon.item(region)
            precision = Precision.REGION
        name = gazetteer.names[office] if office >= 0 else None
        digits = f"{code:05}" if code else None
        return Place(name, digits, None, None, round(lat, 5), round(lon, 5), precision.name.lower())

    def _mention(self, row: int) -> Mention:
        gazetteer, columns = self.gazetteer, self.columns
        text, start, end, name, entity, *_ = self.matches[row].item()
        span = slice(*columns["share_ranges"][2 * row : 2 * row + 2].tolist())
        shares, regions = columns["shares"][span].tolist(), columns["share_regions"][span].tolist()
        total = sum(shares)
        ranked = sorted(zip(shares, regions, strict=True), key=lambda pair: -pair[0])
        return Mention(
            self.texts[text][start:end],
            start,
            end,
            gazetteer.names[entity],
            {self.regions.names[region]: share / total for share, region in ranked},
            gazetteer.places_called(name),
            gazetteer.kind_names[gazetteer.kinds[entity]],
            float(columns["relevance"][row]),
        )
