"""What a place is to the writer. `data/roles.toml` has the patterns, and `roles.rs` the method."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from typing import Any

from geoloc_rs import _core
from geoloc_rs.regions import japan

ROLES: tuple[str, ...] = tuple(_core.ROLES)

_SIDES = "before", "after", "verb", "ending"
_MOST_CUES = 64
# A pattern that never matches, for a side that does not list a cue.
_NOTHING = "[a&&b]"

Pattern = str | list[str]


@cache
def reader() -> _core.Roles:
    """The compiled patterns, which the linker applies to each mention."""
    table = _table()
    parts = table["parts"]
    sides = [[_regex(table[side].get(cue, _NOTHING), parts) for cue in cues()] for side in _SIDES]
    rules = [(ROLES.index(role), *masks(condition)) for role, condition in table["rules"]]
    joints = [_regex(table[name], parts) for name in ("suffix", "link", "clause_end")]
    return _core.Roles(sides, joints, rules)


@cache
def cues() -> tuple[str, ...]:
    """The names of the cues, in the order of their bits."""
    # Verbs come first, since their order settles which of two stems is found.
    names = tuple(dict.fromkeys(cue for side in ("verb", *_SIDES) for cue in _table()[side]))
    if len(names) > _MOST_CUES:
        raise ValueError(f"there are {len(names)} cues, and room for {_MOST_CUES}")
    return names


@cache
def masks(condition: str) -> tuple[int, int]:
    """The bits of the cues that a condition such as "lives -past" needs, and those it forbids."""
    needed = forbidden = 0
    for word in condition.split():
        cue = word.removeprefix("-")
        if cue not in cues():
            raise ValueError(f"no cue is called {cue!r}")
        if cue == word:
            needed |= 1 << cues().index(cue)
        else:
            forbidden |= 1 << cues().index(cue)
    return needed, forbidden


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((japan.DATA / "roles.toml").read_text(encoding="utf-8"))


def _regex(pattern: Pattern, parts: Mapping[str, Pattern]) -> str:
    """One regular expression, with its parts written out and no group that captures."""
    joined = pattern if isinstance(pattern, str) else "|".join(pattern)
    plain = re.sub(r"(?<!\[)\((?!\?)", "(?:", joined)
    return re.sub(r"\{([a-z_]+)\}", lambda part: f"(?:{_regex(parts[part[1]], parts)})", plain)
