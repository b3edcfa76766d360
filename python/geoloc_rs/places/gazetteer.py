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
from geoloc_rs.places.entity import Entity, Form, Part, Precision, Spelling, Strike
from geoloc_rs.regions import japan
from geoloc_rs.support.arrays import Floats


class Points(NamedTuple):
    """Some entities' names and coordinates, which are NaN for one that has none."""

    names: list[str]
    lat: Floats
    lon: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Gazetteer:
    """A sequence of `Entity`. Get one from `builtin`, `load` or `from_entities`.

    Example:
        >>> [(entity.name, entity.kind) for entity, _ in gl.Gazetteer.builtin().lookup("那覇市")]
        [('那覇市', 'municipality')]
    """

    core: _core.Gazetteer
    additions: Gazetteer | None = None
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
        return Gazetteer(_core.Gazetteer.shipped(japan.DATA), Gazetteer.from_entities([]))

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
            if "tables" in state:
                return cls(_core.Gazetteer.from_bytes(state["tables"]))
            return cls.from_entities(migration.entities(state))

    @classmethod
    def from_entities(
        cls,
        entities: Iterable[Entity],
        *,
        credits: Iterable[str] = (),
        strikes: Iterable[Strike] = (),
    ) -> Gazetteer:
        """Make a gazetteer.

        Args:
            entities: Its places.
            credits: Whom to credit for them.
            strikes: The meanings that it takes away from a gazetteer that it is merged onto.

        Returns:
            A gazetteer of these alone.

        Example:
            >>> from geoloc_rs.places.entity import Entity
            >>> gl.Gazetteer.from_entities([Entity("ぽんぽこ荘", "hotel", {20202: 1})])
            Gazetteer(1 entities, 1 spellings)
        """
        spelled = (replace(entity, spellings=entity.all_spellings()) for entity in entities)
        return cls(_core.Gazetteer(spelled, list(credits), list(strikes)))

    def save(self, path: StrPath) -> None:
        """Write every entity to a gazetteer file, atomically.

        Args:
            path: The file, for `load` or for any `gazetteer` argument.

        Example:
            >>> gl.Gazetteer.from_entities([]).save("empty.gazetteer")
        """
        archive.save(path, "gazetteer", {"tables": self.core.to_bytes()})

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
        if not len(other):
            return self
        added = Gazetteer(other.core.overriding()) if override else other
        additions = None if self.additions is None else self.additions.merged(added)
        return Gazetteer(self.core.merged(added.core), additions)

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
        return [(self[entity], _spelling(*row)) for entity, row in self.core.lookup(text)]

    def points(self, *kinds: str) -> Points:
        """The entities of some kinds, or of all, in their order.

        Example:
            >>> "羽田空港" in gl.Gazetteer.builtin().points("airport").names
            True
        """
        names, lat, lon = self.core.points(list(kinds))
        return Points(names, np.array(lat, np.float32), np.array(lon, np.float32))

    @property
    def credits(self) -> list[str]:
        """Whom the imported lists in it ask to be credited."""
        return self.core.credits()

    @cached_property
    def units(self) -> dict[int, Entity]:
        """Each prefecture, municipality and ward, by its code."""
        return {code: self[entity] for code, entity in sorted(self.core.units().items())}

    @cached_property
    def municipalities(self) -> dict[int, Entity]:
        """Each municipality, by its code."""
        return {code: unit for code, unit in self.units.items() if unit.kind == "municipality"}

    def to_state(self) -> dict[str, Any]:
        """What a model file stores. The built-in entities are left out."""
        own = self if self.additions is None else self.additions
        return {"tables": own.core.to_bytes(), "alone": self.additions is None}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Gazetteer:
        """The inverse of `to_state`, as any release wrote it."""
        if "tables" in state:
            own, alone = cls(_core.Gazetteer.from_bytes(state["tables"])), state["alone"]
        else:
            entities, strikes, alone = migration.of_model(state)
            own = cls.from_entities(entities, strikes=strikes)
        return own if alone else cls.builtin().merged(own)

    def __len__(self) -> int:
        return len(self.core)

    def __getitem__(self, index: int) -> Entity:
        entity = Entity(**self.core.entity(range(len(self))[index]))
        entity.precision = Precision(entity.precision)
        entity.spellings = [_spelling(*row) for row in entity.spellings]
        entity.parts = list(map(Part._make, entity.parts))
        return entity

    def __repr__(self) -> str:
        return f"Gazetteer({len(self):,} entities, {self.core.spelling_count():,} spellings)"

    def __reduce__(self) -> tuple[Any, ...]:
        return self.from_state, (self.to_state(),)

    def __deepcopy__(self, memo: object) -> Gazetteer:
        return self


def _spelling(text: str, form: int, links: int) -> Spelling:
    return Spelling(text, Form(form), links)
