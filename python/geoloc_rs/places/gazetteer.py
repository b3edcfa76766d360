"""Entities and their spellings, in columns that load in milliseconds."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geoloc_rs import _core
from geoloc_rs.io import archive
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.places.entity import Entity, Form, Precision, Spelling
from geoloc_rs.regions import japan
from geoloc_rs.support.arrays import Floats, Indices, Mask, bounds_of

BUILTIN = japan.DATA / "builtin.gazetteer"
MAX_SPELLING = 200

_PER_ENTITY = {
    "kinds": "u2",
    "prominence": "f4",
    "lat": "f4",
    "lon": "f4",
    "precisions": "u1",
    "site_counts": "u2",
}
_PER_SITE = {"site_codes": "u2", "site_shares": "f4"}
_PER_SPELLING = {"owners": "u4", "forms": "u1", "links": "u4"}


@dataclass(frozen=True, eq=False, repr=False)
class Gazetteer:
    """A sequence of `Entity`. Get one from `builtin`, `load` or `from_entities`."""

    kind_names: list[str]
    # For each entity. Text is UTF-8, one item a line.
    name_lines: bytes
    kinds: NDArray[np.uint16]
    prominence: Floats
    lat: Floats
    lon: Floats
    precisions: NDArray[np.uint8]
    site_counts: NDArray[np.uint16]
    # For each site, in the order of the entities.
    site_codes: NDArray[np.uint16]
    site_shares: Floats
    # For each spelling, in the order of the entities.
    spelling_lines: bytes
    owners: NDArray[np.uint32]
    forms: NDArray[np.uint8]
    links: NDArray[np.uint32]

    def __post_init__(self) -> None:
        groups = [
            (_PER_ENTITY, self.name_lines.count(b"\n")),
            (_PER_SITE, self.site_counts.sum()),
            (_PER_SPELLING, self.spelling_lines.count(b"\n")),
        ]
        columns = [
            (getattr(self, name), kind, size)
            for group, size in groups
            for name, kind in group.items()
        ]
        if not (
            all(column.dtype == kind and column.shape == (size,) for column, kind, size in columns)
            and (self.kinds < len(self.kind_names)).all()
            and (self.owners < len(self)).all()
            and (self.precisions < len(Precision)).all()
            and (self.forms < len(Form)).all()
            and ((self.site_codes >= 1000) & (self.site_codes // 1000 <= len(japan.table()))).all()
        ):
            raise ValueError("the gazetteer's columns do not fit together")

    @staticmethod
    @cache
    def builtin() -> Gazetteer:
        """The gazetteer that ships with the package."""
        return Gazetteer.load(BUILTIN)

    @classmethod
    def load(cls, path: StrPath) -> Gazetteer:
        """Open a file that `save` or `geoloc-rs gazetteer build` wrote."""
        state = archive.load(path, "gazetteer")
        with archive.understanding(path, "gazetteer"):
            return cls.from_state(state)

    @classmethod
    def from_entities(cls, entities: Iterable[Entity]) -> Gazetteer:
        """Pack entities into columns."""
        entities = list(entities)
        kinds = {kind: code for code, kind in enumerate(sorted({e.kind for e in entities}))}
        spelled = [(owner, s) for owner, e in enumerate(entities) for s in e.all_spellings()]
        totals = [sum(e.sites.values()) for e in entities]
        shares = [
            w / total for e, total in zip(entities, totals, strict=True) for w in e.sites.values()
        ]
        return cls(
            list(kinds),
            _lines(e.name for e in entities),
            np.array([kinds[e.kind] for e in entities], np.uint16),
            np.array([e.prominence for e in entities], np.float32),
            np.array([e.lat for e in entities], np.float32),
            np.array([e.lon for e in entities], np.float32),
            np.array([e.precision for e in entities], np.uint8),
            np.array([len(e.sites) for e in entities], np.uint16),
            np.array([code for e in entities for code in e.sites], np.uint16),
            np.array(shares, np.float32),
            _lines(s.text for _, s in spelled),
            np.array([owner for owner, _ in spelled], np.uint32),
            np.array([s.form for _, s in spelled], np.uint8),
            np.array([s.links for _, s in spelled], np.uint32),
        )

    def save(self, path: StrPath) -> None:
        """Write a gazetteer file, atomically."""
        archive.save(path, "gazetteer", self.to_state())

    def merged(self, other: Gazetteer, *, override: bool = False) -> Gazetteer:
        """Both gazetteers in one. With `override`, what `other` spells means nothing else."""
        kind_names = list(dict.fromkeys(self.kind_names + other.kind_names))
        kinds = np.array([kind_names.index(kind) for kind in other.kind_names], np.uint16)
        tail = {**other.to_state(), "kinds": kinds[other.kinds], "owners": other.owners + len(self)}
        head = self._without(other.spelling_lines.decode().split("\n")[:-1]) if override else self
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(head, name), tail[name]])
            for name in _PER_ENTITY | _PER_SITE | _PER_SPELLING
        }
        return Gazetteer(
            kind_names=kind_names,
            name_lines=head.name_lines + other.name_lines,
            spelling_lines=head.spelling_lines + other.spelling_lines,
            **columns,
        )

    def lookup(self, text: str) -> list[tuple[Entity, Spelling]]:
        """Each entity that `text` is a spelling of, with that spelling."""
        rows = [] if (number := self.index.find(text)) is None else self.rows_of(number).tolist()
        return [(self[int(self.owners[row])], self._spelling(row)) for row in rows]

    def rows_of(self, number: int) -> Indices:
        """The spellings that fold to name `number` of the index."""
        order, bounds = self.by_name
        return order[bounds[number] : bounds[number + 1]]

    def places_called(self, number: int) -> tuple[str, ...]:
        """The names of the places that name `number` of the index may mean."""
        if number not in self._places_called:
            owners = self.owners[self.rows_of(number)]
            places = owners[self.site_counts[owners] > 0].tolist()
            self._places_called[number] = tuple(dict.fromkeys(self.names[at] for at in places))
        return self._places_called[number]

    @cached_property
    def index(self) -> _core.Names:
        """The spellings, numbered so that those that fold alike share a number."""
        return _core.Names(self.spelling_lines.decode())

    @cached_property
    def by_name(self) -> tuple[Indices, Indices]:
        """The spellings in order of their number in the index, and where each number starts."""
        numbers = self.index.of_line()
        # Sorting distinct integers is several times quicker than a stable argsort.
        keys = np.sort(numbers.astype(np.int64) << 32 | np.arange(len(numbers)))
        return keys & 0xFFFF_FFFF, bounds_of(np.bincount(numbers))

    @cached_property
    def names(self) -> list[str]:
        """Each entity's name."""
        return self.name_lines.decode().split("\n")[:-1]

    @cached_property
    def site_bounds(self) -> Indices:
        """Where each entity's sites start, and where the last one's end."""
        return bounds_of(self.site_counts)

    @cached_property
    def municipalities(self) -> dict[int, int]:
        """The entity of each municipality, by its code."""
        entities = np.flatnonzero(self.is_kind("municipality") & (self.site_counts == 1))[::-1]
        codes = self.site_codes[self.site_bounds[entities]]
        found = dict(zip(codes.tolist(), entities.tolist(), strict=True))
        return {code: entity for code, entity in found.items() if code % 1000}

    def is_kind(self, *kinds: str) -> Mask:
        """Which entities are of one of these kinds."""
        return np.array([name in kinds for name in self.kind_names], dtype=bool)[self.kinds]

    def to_state(self) -> dict[str, Any]:
        """What a model file stores."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Gazetteer:
        """The inverse of `to_state`."""
        return cls(**state)

    def __len__(self) -> int:
        return len(self.kinds)

    def __getitem__(self, index: int) -> Entity:
        index = range(len(self))[index]
        sites = slice(*self.site_bounds[index : index + 2])
        rows = range(*self.owners.searchsorted(np.array([index, index + 1], np.uint32)))
        return Entity(
            self.names[index],
            self.kind_names[self.kinds[index]],
            dict(
                zip(self.site_codes[sites].tolist(), self.site_shares[sites].tolist(), strict=True)
            ),
            float(self.prominence[index]),
            [self._spelling(row) for row in rows],
            float(self.lat[index]),
            float(self.lon[index]),
            Precision(self.precisions[index]),
        )

    def __repr__(self) -> str:
        return f"Gazetteer({len(self):,} entities, {len(self.owners):,} spellings)"

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_state, (self.to_state(),)

    def __deepcopy__(self, memo: object) -> Gazetteer:
        return self

    @cached_property
    def _spellings(self) -> list[str]:
        return self.spelling_lines.decode().split("\n")[:-1]

    @cached_property
    def _places_called(self) -> dict[int, tuple[str, ...]]:
        return {}

    def _spelling(self, row: int) -> Spelling:
        return Spelling(self._spellings[row], Form(self.forms[row]), int(self.links[row]))

    def _without(self, spellings: list[str]) -> Gazetteer:
        numbers = {self.index.find(text) for text in spellings} - {None}
        kept = np.flatnonzero(~np.isin(self.index.of_line(), np.array(list(numbers))))
        return replace(
            self,
            spelling_lines=_lines(self._spellings[row] for row in kept.tolist()),
            **{name: getattr(self, name)[kept] for name in _PER_SPELLING},
        )


def _lines(texts: Iterable[str]) -> bytes:
    lines = [" ".join(text.split()) for text in texts]
    if len(longest := max(lines, key=len, default="")) > MAX_SPELLING:
        raise ValueError(f"a name may have {MAX_SPELLING} characters; {longest[:20]!r}… has more")
    return "\n".join([*lines, ""]).encode(errors="replace")
