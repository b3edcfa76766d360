"""Gazetteers of format 1, as release 0.2 saved them.

They lack the columns for countries, wards, towns, parts and postal codes. One inside a model holds
that release's whole built-in gazetteer too, with the user's entities after it. Only the user's are
kept, and today's built-in entities stand in for the rest.
"""

import zlib
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from geoloc_rs import _core
from geoloc_rs.places.columns import Columns, join_lines, split_lines

State = Mapping[str, Any]


class Fingerprint(NamedTuple):
    """Recognises a gazetteer by the size and CRC-32 of its column of names."""

    size: int
    crc: int


OLD_BUILTIN = Fingerprint(1_724_749, 0x03AA9898)


def current_columns(state: State) -> State:
    """A gazetteer's columns, with empty ones for those that format 1 lacks."""
    if not _is_format_1(state):
        return state
    entities = len(state["kinds"])
    numbers = dict.fromkeys(("countries", "wards", "part_counts"), np.zeros(entities, np.uint16))
    return {**Columns.packed([]).by_column(), **state, **numbers, "town_lines": b"\n" * entities}


def current_state(state: State) -> State:
    """What `Gazetteer.to_state` would give today for a state of any format."""
    if not _is_format_1(state):
        return state
    old = Columns(**current_columns(state))
    built_in = old.name_lines[: OLD_BUILTIN.size]
    if (len(built_in), zlib.crc32(built_in)) != OLD_BUILTIN:
        return old.by_column()
    first_own = built_in.count(b"\n")
    own = current_columns(_entities_from(old, first_own))
    return {"own": own, "overridden": _overridden(old, first_own)}


def _is_format_1(state: State) -> bool:
    return "kinds" in state and "countries" not in state


def _overridden(old: Columns, first_own: int) -> list[str]:
    """The user's spellings that no built-in entity had, or had any longer.

    Entities with links came from Wikipedia, and those were only ever added.
    """
    spellings = np.array(split_lines(old.spelling_lines), dtype=object)
    is_own = old.owners >= first_own
    from_table = is_own & ~np.isin(old.owners, old.owners[old.links > 0])
    built_in = _core.Names(join_lines(spellings[~is_own]).decode())
    return [text for text in spellings[from_table] if built_in.find(text) is None]


def _entities_from(old: Columns, first: int) -> State:
    """The format 1 columns of the entities from `first` on."""
    first_site = int(old.site_counts[:first].sum())
    spelled = np.flatnonzero(old.owners >= first)
    spellings = split_lines(old.spelling_lines)
    per_entity = ("kinds", "prominence", "lat", "lon", "precisions", "site_counts")
    return {
        "kind_names": old.kind_names,
        "name_lines": old.name_lines[OLD_BUILTIN.size :],
        **{name: getattr(old, name)[first:] for name in per_entity},
        "site_codes": old.site_codes[first_site:],
        "site_shares": old.site_shares[first_site:],
        "spelling_lines": join_lines(spellings[row] for row in spelled.tolist()),
        "owners": old.owners[spelled] - first,
        "forms": old.forms[spelled],
        "links": old.links[spelled],
    }
