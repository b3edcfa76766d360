"""How a gazetteer stores its entities: in columns, which load in milliseconds."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from geoloc_rs import _core
from geoloc_rs.places.entity import Entity, Form, Precision
from geoloc_rs.regions import codes, japan
from geoloc_rs.support.arrays import Floats

MAX_SPELLING = 200

# The columns of each table, with their types. Text is UTF-8, one item a line.
_TEXT = "text"
_ENTITIES = {
    "name_lines": _TEXT,
    "town_lines": _TEXT,
    "kinds": "u2",
    "prominence": "f4",
    "lat": "f4",
    "lon": "f4",
    "precisions": "u1",
    "countries": "u2",
    "wards": "u2",
    "site_counts": "u2",
    "part_counts": "u2",
}
_SITES = {"site_codes": "u2", "site_shares": "f4"}
_SPELLINGS = {"spelling_lines": _TEXT, "owners": "u4", "forms": "u1", "links": "u4"}
_PARTS = {"part_lines": _TEXT, "part_lat": "f4", "part_lon": "f4"}
_POSTAL_CODES = {"postal_codes": "u4", "postal_owners": "u4"}
_TYPES = _ENTITIES | _SITES | _SPELLINGS | _PARTS | _POSTAL_CODES


@dataclass(frozen=True, eq=False, repr=False)
class Columns:
    """Five tables. Sites, spellings, parts and postal codes are in the order of their entities."""

    kind_names: list[str]
    # Entities
    name_lines: bytes
    town_lines: bytes
    kinds: NDArray[np.uint16]
    prominence: Floats
    lat: Floats
    lon: Floats
    precisions: NDArray[np.uint8]
    countries: NDArray[np.uint16]
    """The two letters of an ISO 3166 code as two bytes, or 0."""
    wards: NDArray[np.uint16]
    site_counts: NDArray[np.uint16]
    part_counts: NDArray[np.uint16]
    # Sites
    site_codes: NDArray[np.uint16]
    site_shares: Floats
    # Spellings
    spelling_lines: bytes
    owners: NDArray[np.uint32]
    forms: NDArray[np.uint8]
    links: NDArray[np.uint32]
    # Parts of towns
    part_lines: bytes
    part_lat: Floats
    part_lon: Floats
    # Postal codes
    postal_codes: NDArray[np.uint32]
    postal_owners: NDArray[np.uint32]

    def __post_init__(self) -> None:
        tables = [
            (_ENTITIES, len(self)),
            (_SITES, self.site_counts.sum()),
            (_SPELLINGS, len(self.owners)),
            (_PARTS, self.part_counts.sum()),
            (_POSTAL_CODES, len(self.postal_codes)),
        ]
        shapes_fit = all(
            _fits(getattr(self, name), kind, rows)
            for table, rows in tables
            for name, kind in table.items()
        )
        if not (
            shapes_fit
            and isinstance(self.kind_names, list)
            and all(isinstance(kind, str) for kind in self.kind_names)
            and (self.kinds < len(self.kind_names)).all()
            and (self.owners < len(self)).all()
            and (self.postal_owners < len(self)).all()
            and (self.precisions < len(Precision)).all()
            and (self.forms < len(Form)).all()
            and (self.site_codes >= codes.of_prefecture(0)).all()
            and (self.site_codes < codes.of_prefecture(len(japan.facts()))).all()
        ):
            raise ValueError("the gazetteer's columns do not fit together")

    def __len__(self) -> int:
        return len(self.kinds)

    @classmethod
    def packed(cls, entities: Sequence[Entity]) -> Self:
        """The columns of these entities."""
        kinds = {kind: code for code, kind in enumerate(sorted({e.kind for e in entities}))}
        spelled = [(owner, s) for owner, e in enumerate(entities) for s in e.all_spellings()]
        parts = [part for e in entities for part in e.parts]
        values: dict[str, Any] = {
            "name_lines": (e.name for e in entities),
            "town_lines": (e.town for e in entities),
            "kinds": (kinds[e.kind] for e in entities),
            "prominence": (e.prominence for e in entities),
            "lat": (e.lat for e in entities),
            "lon": (e.lon for e in entities),
            "precisions": (e.precision for e in entities),
            "countries": (_country_number(e.country) for e in entities),
            "wards": (e.ward for e in entities),
            "site_counts": (len(e.sites) for e in entities),
            "part_counts": (len(e.parts) for e in entities),
            "site_codes": (code for e in entities for code in e.sites),
            "site_shares": (share for e in entities for share in _shares(e)),
            "spelling_lines": (spelling.text for _, spelling in spelled),
            "owners": (owner for owner, _ in spelled),
            "forms": (spelling.form for _, spelling in spelled),
            "links": (spelling.links for _, spelling in spelled),
            "part_lines": (part.text for part in parts),
            "part_lat": (part.lat for part in parts),
            "part_lon": (part.lon for part in parts),
            "postal_codes": (code for e in entities for code in e.postal_codes),
            "postal_owners": (owner for owner, e in enumerate(entities) for _ in e.postal_codes),
        }
        columns: dict[str, Any] = {
            name: join_lines(values[name]) if kind == _TEXT else np.fromiter(values[name], kind)
            for name, kind in _TYPES.items()
        }
        return cls(list(kinds), **columns)

    def by_column(self) -> dict[str, Any]:
        """Each column by its name, as the constructor takes them."""
        return {field.name: getattr(self, field.name) for field in fields(Columns)}

    def followed_by(self, other: "Columns") -> Self:
        """These entities, and then the other's."""
        kind_names = list(dict.fromkeys(self.kind_names + other.kind_names))
        kinds = np.array([kind_names.index(kind) for kind in other.kind_names], np.uint16)
        head = self.by_column()
        tail: dict[str, Any] = other.by_column() | {
            "kinds": kinds[other.kinds],
            "owners": other.owners + len(self),
            "postal_owners": other.postal_owners + len(self),
        }
        columns: dict[str, Any] = {
            name: head[name] + tail[name] if kind == _TEXT else np.append(head[name], tail[name])
            for name, kind in _TYPES.items()
        }
        return replace(self, kind_names=kind_names, **columns)

    def without_spellings(self, texts: Iterable[str], index: _core.Names) -> Self:
        """The same entities, none of them spelled like one of `texts`. `index` is of these."""
        numbers = [number for text in texts if (number := index.find(text)) is not None]
        if not numbers:
            return self
        kept = np.flatnonzero(~np.isin(index.of_line(), numbers))
        lines = self.spelling_lines.splitlines(keepends=True)
        return replace(
            self,
            spelling_lines=b"".join(lines[row] for row in kept.tolist()),
            owners=self.owners[kept],
            forms=self.forms[kept],
            links=self.links[kept],
        )


class Lines:
    """The items of a text column. Each is decoded when it is asked for, since few ever are."""

    def __init__(self, column: bytes) -> None:
        self._column = column
        ends = np.flatnonzero(np.frombuffer(column, np.uint8) == ord("\n"))
        self._starts = np.append(0, ends + 1)

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, row: int) -> str:
        row = range(len(self))[row]
        start, end = self._starts.item(row), self._starts.item(row + 1) - 1
        return self._column[start:end].decode(errors="replace")

    def __iter__(self) -> Iterator[str]:
        return iter(split_lines(self._column))


def join_lines(texts: Iterable[str]) -> bytes:
    """A text column."""
    lines = [" ".join(text.split()) for text in texts]
    if len(longest := max(lines, key=len, default="")) > MAX_SPELLING:
        raise ValueError(f"a name may have {MAX_SPELLING} characters; {longest[:20]!r}… has more")
    return "\n".join([*lines, ""]).encode(errors="replace")


def split_lines(column: bytes) -> list[str]:
    """The items of a text column."""
    return column.decode(errors="replace").split("\n")[:-1]


def country_code(number: int) -> str:
    """The ISO 3166 code that an item of `Columns.countries` stands for, or "" for 0."""
    return number.to_bytes(2).decode() if number else ""


def _country_number(code: str) -> int:
    if not re.fullmatch("([A-Z]{2})?", code):
        raise ValueError(f"a country must be a two-letter ISO 3166 code such as FR, not {code!r}")
    return int.from_bytes(code.encode())


def _shares(entity: Entity) -> list[float]:
    total = sum(entity.sites.values())
    return [weight / total for weight in entity.sites.values()]


def _fits(column: Any, kind: str, rows: int) -> bool:
    if kind == _TEXT:
        return bool(np.count_nonzero(np.frombuffer(column, np.uint8) == ord("\n")) == rows)
    return bool(column.dtype == kind and column.shape == (rows,))
