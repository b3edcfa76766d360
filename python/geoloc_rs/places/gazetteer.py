"""A list of places with their spellings: the built-in one, a user's, or both."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from geoloc_rs import _core
from geoloc_rs.io import archive
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.places import migration
from geoloc_rs.places.columns import Columns, Lines, country_code
from geoloc_rs.places.entity import Entity, Form, Part, Precision, Spelling
from geoloc_rs.regions import codes, japan
from geoloc_rs.support.arrays import Indices, Mask, bounds_of

BUILTIN = japan.DATA / "builtin.gazetteer"


class Address(NamedTuple):
    """The units that an entity is, or lies wholly in. What is not known is None."""

    municipality: str | None
    municipality_code: str | None
    ward: str | None
    town: str | None


class Additions(NamedTuple):
    """What a user has changed in the built-in gazetteer."""

    own: Gazetteer
    """The user's entities."""
    overridden: list[str]
    """The spellings that have lost their built-in meanings."""


@dataclass(frozen=True, eq=False, repr=False)
class Gazetteer(Columns):
    """A sequence of `Entity`. Get one from `builtin`, `load` or `from_entities`.

    Example:
        >>> [(entity.name, entity.kind) for entity, _ in gl.Gazetteer.builtin().lookup("那覇市")]
        [('那覇市', 'municipality')]
    """

    additions: Additions | None = None
    """For the built-in gazetteer and those merged onto it, all that a model file must keep."""

    @staticmethod
    @cache
    def builtin() -> Gazetteer:
        """The gazetteer that ships with the package.

        Returns:
            The same object at every call.

        Example:
            >>> len(gl.Gazetteer.builtin()) > 100_000
            True
        """
        nothing = Additions(Gazetteer.from_entities([]), [])
        return Gazetteer(**archive.load(BUILTIN, "gazetteer"), additions=nothing)

    @classmethod
    def load(cls, path: StrPath) -> Gazetteer:
        """Open a file that `save` or `geoloc-rs gazetteer build` wrote, in any release.

        Args:
            path: The file.

        Returns:
            Its entities, without the built-in ones.

        Example:
            >>> gl.Gazetteer.from_entities([]).save("empty.gazetteer")
            >>> gl.Gazetteer.load("empty.gazetteer")
            Gazetteer(0 entities, 0 spellings)
        """
        state = archive.load(path, "gazetteer")
        with archive.understanding(path, "gazetteer"):
            return cls(**migration.current_columns(state))

    @classmethod
    def from_entities(cls, entities: Iterable[Entity]) -> Gazetteer:
        """Make a gazetteer.

        Args:
            entities: Its places.

        Returns:
            A gazetteer of these alone.

        Example:
            >>> from geoloc_rs.places.entity import Entity
            >>> gl.Gazetteer.from_entities([Entity("ぽんぽこ荘", "hotel", {20202: 1})])
            Gazetteer(1 entities, 1 spellings)
        """
        return cls.packed(list(entities))

    def save(self, path: StrPath) -> None:
        """Write every entity to a gazetteer file, atomically.

        Args:
            path: The file, for `load` or for any `gazetteer` argument.

        Example:
            >>> gl.Gazetteer.from_entities([]).save("empty.gazetteer")
        """
        archive.save(path, "gazetteer", self.by_column())

    def merged(self, other: Gazetteer, *, override: bool = False) -> Gazetteer:
        """Join two gazetteers.

        Args:
            other: The entities to add.
            override: Whether what `other` spells stops meaning anything else.

        Returns:
            A new gazetteer with the entities of both.

        Example:
            >>> from geoloc_rs.places.entity import Entity
            >>> own = gl.Gazetteer.from_entities([Entity("府中", "town", {36201: 1})])
            >>> len(gl.Gazetteer.builtin().merged(own, override=True).lookup("府中"))
            1
        """
        return self._with(Additions(other, list(other._spellings) if override else []))

    def lookup(self, text: str) -> list[tuple[Entity, Spelling]]:
        """Find what a name may mean.

        Args:
            text: A whole name. Width, case and variant kanji make no difference.

        Returns:
            Each entity that `text` is a spelling of, with that spelling.

        Example:
            >>> [entity.name for entity, _ in gl.Gazetteer.builtin().lookup("鹿兒島縣")]
            ['鹿児島県']
        """
        rows = [] if (number := self.index.find(text)) is None else self.rows_of(number).tolist()
        return [(self[int(self.owners[row])], self._spelling(row)) for row in rows]

    def towns_called(self, text: str, municipality: int) -> list[Entity]:
        """The towns of one municipality that `text` is a spelling of."""
        if (number := self.index.find(text)) is None:
            return []
        owners = self.owners[self.rows_of(number)]
        owners = owners[self.site_counts[owners] == 1]
        inside = owners[self.site_codes[self.site_bounds[owners]] == municipality].tolist()
        return [entity for at in inside if (entity := self[at]).kind == "town"]

    def name_of(self, entity: int) -> str:
        """An entity's name."""
        return self._names[entity]

    def id_of(self, entity: int) -> str:
        """What identifies an entity in every release: its kind, where it is, and its name."""
        sites = self._site_codes(entity)
        if len(sites) == 1:
            where = codes.digits(self.wards.item(entity) or sites[0])
        elif sites:
            where = codes.digits(codes.whole_prefecture(min(sites)))
        else:
            where = self.country(entity)
        return f"{self.kind_names[self.kinds[entity]]}:{where}:{self._names[entity]}"

    def country(self, entity: int) -> str:
        """The ISO 3166 code of an entity that has no sites, or ""."""
        return country_code(self.countries.item(entity))

    def address(self, entity: int) -> Address:
        """The municipality, ward and town of an entity."""
        sites = self._site_codes(entity)
        if len(sites) != 1 or not codes.is_municipality(sites[0]):
            return Address(None, None, None, None)
        municipality = self.municipalities.get(sites[0])
        is_town = self.kind_names[self.kinds[entity]] == "town"
        return Address(
            None if municipality is None else self._names[municipality],
            codes.digits(sites[0]),
            self._ward_names.get(self.wards.item(entity)),
            self._names[entity] if is_town else self._towns[entity] or None,
        )

    def rows_of(self, number: int) -> Indices:
        """The spellings that fold to name `number` of the index."""
        order, bounds = self.by_name
        return order[bounds[number] : bounds[number + 1]]

    def places_called(self, number: int) -> tuple[str, ...]:
        """The names of the places that name `number` of the index may mean."""
        if number not in self._places_called:
            rows = self.rows_of(number)
            owners = self.owners[rows[self.forms[rows] != Form.LOCAL]]
            places = owners[(self.site_counts[owners] > 0) | (self.countries[owners] > 0)].tolist()
            self._places_called[number] = tuple(dict.fromkeys(self._names[at] for at in places))
        return self._places_called[number]

    @cached_property
    def index(self) -> _core.Names:
        """The spellings, numbered so that those that fold alike share a number."""
        return _core.Names(self.spelling_lines.decode(errors="replace"))

    @cached_property
    def atlas(self) -> _core.Atlas:
        """What the core needs to read addresses. `rust/core/src/places/atlas.rs` has its tables."""
        order, name_bounds = self.by_name
        levels = [[*_core.LEVELS, kind].index(kind) for kind in self.kind_names]
        tables = self.by_column() | {
            "name_bounds": name_bounds.astype(np.uint32),
            "owners": self.owners[order],
            "forms": self.forms[order],
            "levels": np.array(levels, np.uint8)[self.kinds],
            "site_bounds": self.site_bounds.astype(np.uint32),
            "site_prefectures": codes.whole_prefecture(self.site_codes),
            "part_bounds": self._part_bounds.astype(np.uint32),
        }
        return _core.Atlas(self.index, tables)

    @cached_property
    def by_name(self) -> tuple[Indices, Indices]:
        """The spellings in order of their number in the index, and where each number starts."""
        numbers = self.index.of_line()
        # Sorting distinct integers is several times quicker than a stable argsort.
        keys = np.sort(numbers.astype(np.int64) << 32 | np.arange(len(numbers)))
        return keys & 0xFFFF_FFFF, bounds_of(np.bincount(numbers))

    @cached_property
    def names(self) -> list[str]:
        """Each entity's name. `name_of` is quicker for a few."""
        return list(self._names)

    @cached_property
    def site_bounds(self) -> Indices:
        """Where each entity's sites start, and where the last one's end."""
        return bounds_of(self.site_counts)

    @cached_property
    def municipalities(self) -> dict[int, int]:
        """The entity of each municipality, by its code."""
        entities = np.flatnonzero(self.is_kind("municipality") & (self.site_counts == 1))[::-1]
        site_codes = self.site_codes[self.site_bounds[entities]]
        found = dict(zip(site_codes.tolist(), entities.tolist(), strict=True))
        return {code: entity for code, entity in found.items() if codes.is_municipality(code)}

    def is_kind(self, *kinds: str) -> Mask:
        """Which entities are of one of these kinds."""
        return np.array([name in kinds for name in self.kind_names], dtype=bool)[self.kinds]

    def to_state(self) -> dict[str, Any]:
        """What a model file stores. The built-in entities are left out."""
        if self.additions is None:
            return self.by_column()
        return {"own": self.additions.own.by_column(), "overridden": self.additions.overridden}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Gazetteer:
        """The inverse of `to_state`, as any release wrote it."""
        state = migration.current_state(state)
        if "own" not in state:
            return cls(**state)
        return cls.builtin()._with(Additions(cls(**state["own"]), list(state["overridden"])))

    def __getitem__(self, index: int) -> Entity:
        index = range(len(self))[index]
        sites = slice(*self.site_bounds[index : index + 2])
        ends = np.array([index, index + 1], np.uint32)
        parts = range(*self._part_bounds[index : index + 2])
        return Entity(
            self._names[index],
            self.kind_names[self.kinds[index]],
            dict(zip(self._site_codes(index), self.site_shares[sites].tolist(), strict=True)),
            self.prominence.item(index),
            [self._spelling(row) for row in range(*self.owners.searchsorted(ends))],
            self.lat.item(index),
            self.lon.item(index),
            Precision(self.precisions[index]),
            self.country(index),
            self.wards.item(index),
            self._towns[index],
            [Part(self._parts[at], self.part_lat.item(at), self.part_lon.item(at)) for at in parts],
            self.postal_codes[slice(*self.postal_owners.searchsorted(ends))].tolist(),
        )

    def __repr__(self) -> str:
        return f"Gazetteer({len(self):,} entities, {len(self.owners):,} spellings)"

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_state, (self.to_state(),)

    def __deepcopy__(self, memo: object) -> Gazetteer:
        return self

    def _with(self, added: Additions) -> Gazetteer:
        if not len(added.own) and not added.overridden:
            return self
        kept = self.without_spellings(added.overridden, self.index) if added.overridden else self
        merged = kept.followed_by(added.own)
        if (before := self.additions) is None:
            return merged
        so_far = Additions(before.own._with(added), before.overridden + added.overridden)
        return replace(merged, additions=so_far)

    def _site_codes(self, entity: int) -> list[int]:
        first, last = self.site_bounds[entity : entity + 2].tolist()
        found: list[int] = self.site_codes[first:last].tolist()
        return found

    def _spelling(self, row: int) -> Spelling:
        return Spelling(self._spellings[row], Form(self.forms[row]), int(self.links[row]))

    @cached_property
    def _names(self) -> Lines:
        return Lines(self.name_lines)

    @cached_property
    def _spellings(self) -> Lines:
        return Lines(self.spelling_lines)

    @cached_property
    def _towns(self) -> Lines:
        return Lines(self.town_lines)

    @cached_property
    def _parts(self) -> Lines:
        return Lines(self.part_lines)

    @cached_property
    def _part_bounds(self) -> Indices:
        return bounds_of(self.part_counts)

    @cached_property
    def _ward_names(self) -> dict[int, str]:
        wards = np.flatnonzero(self.is_kind("ward") & (self.wards > 0)).tolist()
        return {self.wards.item(ward): self._names[ward] for ward in reversed(wards)}

    @cached_property
    def _places_called(self) -> dict[int, tuple[str, ...]]:
        return {}
