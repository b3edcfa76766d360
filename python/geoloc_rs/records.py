"""An answer as plain values, for JSON."""

from dataclasses import fields
from typing import Any

from geoloc_rs.model.location import Location

_RANKED = 5


def to_dict(location: Location) -> dict[str, Any]:
    """Every field of an answer, with the five likeliest regions as its `ranking`."""
    return _fields(location) | {
        "mentions": list(map(_fields, location.mentions)),
        "reasons": list(map(_fields, location.reasons)),
        "ranking": {name: round(share, 4) for name, share in location.ranking[:_RANKED]},
    }


def _fields(result: Any) -> dict[str, Any]:
    """`asdict` without its deep copies, which take longer than the answer."""
    return {each.name: getattr(result, each.name) for each in fields(result)}
