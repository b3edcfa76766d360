"""What the linker found in a batch of texts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoloc_rs import _core
from geoloc_rs.places.dialect import FOUND
from geoloc_rs.places.directory import Directory, Entry, Place
from geoloc_rs.places.entity import Precision
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.mention import Mention
from geoloc_rs.places.roles import ROLES
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Doubles, Floats, Indices, Mask

Columns = dict[str, list[Any]]

_TEXT = np.dtype([(name, np.int64) for name in _core.TEXT_FIELDS])
_MATCH = np.dtype([(name, np.int64) for name in _core.MATCH_FIELDS])
_TEXT_WIDTH, _MATCH_WIDTH = len(_core.TEXT_FIELDS), len(_core.MATCH_FIELDS)
_MENTION_COLUMNS = """
    row start end surface id name kind role confidence
    prefecture municipality municipality_code country lat lon precision
""".split()  # noqa: SIM905
_DECIMALS = 4
# The features of a mention that is more than a name, and so has no other candidates.
_PATTERNS = sum(1 << _core.FEATURES.index(name) for name in ("address", "code", "facility"))
_PRECISIONS = [precision.name.lower() for precision in Precision]


@dataclass(eq=False, slots=True)
class Links:
    """The linker's results in columns; `Mention` objects are made only when asked for.

    `rust/core/src/places/links.rs` describes the columns.
    """

    texts: list[str]
    directory: Directory
    columns: dict[str, NDArray[Any]]

    @property
    def gazetteer(self) -> Gazetteer:
        """The entities that `matches` refers to."""
        return self.directory.gazetteer

    @property
    def regions(self) -> RegionSet:
        """The regions that `posterior` is over."""
        return self.directory.regions

    @property
    def prior(self) -> Doubles:
        """Each region's probability before a text is read."""
        return self.directory.prior

    @property
    def posterior(self) -> Floats:
        """Each text's probability for each region, given that it is not abroad."""
        return self.columns["posterior"].reshape(-1, len(self.directory.prior))

    @property
    def abroad(self) -> Floats:
        """For each text, the probability that it is set abroad."""
        return self.columns["abroad"]

    @property
    def answered(self) -> Mask:
        """Which texts have names that support their likeliest region, or abroad."""
        return self.columns["answered"]

    @property
    def matches(self) -> NDArray[Any]:
        """A record for each name that was weighed, in order; also those too weak to report."""
        return self.columns["matches"].view(_MATCH)

    @property
    def has_dialect(self) -> bool:
        """Whether any text has a dialect form."""
        return self.columns["dialect"].size > 0

    @property
    def dialect(self) -> NDArray[Any]:
        """A record for each dialect form, in order: its `text`, `start`, `end` and `form`."""
        return self.columns["dialect"].view(FOUND)

    def country(self, text: int) -> str | None:
        """The ISO 3166 code of the likeliest foreign country, if a text names a place in one."""
        _, _, outcome, *_ = self._of_text(text)
        return self.directory.country(outcome)

    def mentions(self, text: int) -> list[Mention]:
        """The mentions of one text, in order."""
        first, last, *_ = self._of_text(text)
        found = map(self._mention, range(first, last))
        return [mention for mention in found if mention is not None]

    def place(self, text: int, region: int) -> Place:
        """The most exact place in `region` that one text's mentions settle."""
        *_, likeliest, municipality, anchor = self._of_text(text)
        # What the mentions settle holds only in the region that they point to.
        if region != likeliest:
            return self.directory.place(region, 0, -1)
        place = self.directory.place(region, municipality, anchor)
        point = _closer_point(self.columns["text_points"], text)
        return Place(*place[:-3], *point) if point else place

    def places(self, regions: Indices) -> Columns:
        """`place` for every text, each in its own region, as a column for each field."""
        texts = self.columns["texts"].view(_TEXT)
        holds = texts["region"] == regions
        municipalities = np.where(holds, texts["municipality"], 0)
        anchors = np.where(holds, texts["anchor"], -1)
        keys = ((anchors + 1) << 32) + (municipalities << 16) + regions
        _, firsts, positions = np.unique(keys, return_index=True, return_inverse=True)
        distinct = (column[firsts].tolist() for column in (regions, municipalities, anchors))
        columns = _columns(list(map(self.directory.place, *distinct)), positions, Place._fields)
        points = self.columns["text_points"].reshape(-1, 3)
        return _moved(columns, np.where(holds[:, None], points, np.nan))

    def mention_columns(self) -> Columns:
        """One row for each mention, as columns. `row` is the position of its text."""
        rows = self.matches["reported"].nonzero()[0]
        found = self.matches[rows]
        entities, positions = np.unique(found["entity"], return_inverse=True)
        entries = list(map(self.directory.entry, entities.tolist()))
        texts, starts, ends = (found[field].tolist() for field in ("text", "start", "end"))
        spans = zip(texts, starts, ends, strict=True)
        columns = _columns(entries, positions, Entry._fields) | {
            "row": texts,
            "start": starts,
            "end": ends,
            "surface": [self.texts[text][start:end] for text, start, end in spans],
            "role": np.array(ROLES, object)[found["role"]].tolist(),
            "confidence": self.columns["confidence"][rows].astype(float).round(_DECIMALS).tolist(),
        }
        columns = _moved(columns, self.columns["match_points"].reshape(-1, 3)[rows])
        return {name: columns[name] for name in _MENTION_COLUMNS}

    def surfaces(self) -> list[list[str]]:
        """The distinct mentions of each text, as they were written."""
        found: list[list[str]] = [[] for _ in self.texts]
        reported = self.matches[self.matches["reported"] > 0]
        spans = reported[["text", "start", "end"]].tolist()
        for text, surface in dict.fromkeys((at, self.texts[at][a:b]) for at, a, b in spans):
            found[text].append(surface)
        return found

    def _of_text(self, text: int) -> list[int]:
        start = text * _TEXT_WIDTH
        row: list[int] = self.columns["texts"][start : start + _TEXT_WIDTH].tolist()
        return row

    def _mention(self, row: int) -> Mention | None:
        columns, directory = self.columns, self.directory
        record = columns["matches"][row * _MATCH_WIDTH : (row + 1) * _MATCH_WIDTH].tolist()
        first, last, text, start, end, name, entity, role, reported, features, *_ = record
        if not reported:
            return None
        entry = directory.entry(entity)
        if point := _closer_point(columns["match_points"], row):
            entry = Entry(*entry[:-3], *point)
        called = (entry.name,) if features & _PATTERNS else directory.gazetteer.places_called(name)
        names = map(
            directory.regions.names.__getitem__, columns["share_regions"][first:last].tolist()
        )
        return Mention(
            self.texts[text][start:end],
            start,
            end,
            entry.name,
            dict(zip(names, columns["shares"][first:last].tolist(), strict=False)),
            called,
            entry.kind,
            columns["relevance"].item(row),
            round(columns["confidence"].item(row), _DECIMALS),
            ROLES[role],
            *entry[2:],
        )


def _closer_point(points: Doubles, row: int) -> tuple[float, float, str] | None:
    """The point to give in place of an entity's own, such as that of a 丁目, if there is one."""
    if math.isnan(points.item(3 * row)):
        return None
    lat, lon, precision = points[3 * row : 3 * row + 3].tolist()
    return lat, lon, _PRECISIONS[int(precision)]


def _moved(columns: Columns, points: Doubles) -> Columns:
    """Put each row's closer point, where it is not NaN, into the columns."""
    rows = np.flatnonzero(~np.isnan(points[:, 0]))
    for row, (lat, lon, precision) in zip(rows.tolist(), points[rows].tolist(), strict=True):
        columns["lat"][row], columns["lon"][row] = lat, lon
        columns["precision"][row] = _PRECISIONS[int(precision)]
    return columns


def _columns(records: Sequence[tuple[Any, ...]], rows: Indices, fields: Sequence[str]) -> Columns:
    """The records at `rows`, as a column for each field."""
    table = np.array(records, object).reshape(-1, len(fields))
    return {field: table[rows, at].tolist() for at, field in enumerate(fields)}
