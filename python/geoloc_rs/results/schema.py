"""What a result's dataclass says of its fields: their types, and who may see them."""

from dataclasses import MISSING, field, fields, is_dataclass
from functools import cache
from itertools import repeat
from typing import Any, get_args

_SCALARS = (bool, int, float, str)


def public(default: Any = MISSING, **options: Any) -> Any:
    """A field that is no finer than a region, and so may be shown for an author.

    Any other field is hidden for authors, so a new one cannot leak.
    """
    return field(default=default, metadata={"public": True}, **options)


@cache
def names_of(result: type, *, for_authors: bool = False) -> tuple[str, ...]:
    """The names of a result's fields."""
    return tuple(each.name for each in fields(result) if each.metadata or not for_authors)


@cache
def column_types(result: type) -> dict[str, type]:
    """The type of each field that fits in a cell of a table."""
    cells = (each for each in fields(result) if not hasattr(each.type, "__origin__"))
    types: dict[str, Any] = {each.name: (get_args(each.type) or [each.type])[0] for each in cells}
    return {name: kind for name, kind in types.items() if kind in _SCALARS}


def as_json(value: Any) -> Any:
    """A result as the values that JSON has. `asdict` would take longer than the answer."""
    if isinstance(value, _SCALARS) or value is None:
        return value
    if isinstance(value, (list, tuple)):
        return list(map(as_json, value))
    if is_dataclass(value):
        result: type = type(value)
        return {name: as_json(getattr(value, name)) for name in names_of(result)}
    return value


def records_of(columns: dict[str, list[Any]]) -> list[dict[str, Any]]:
    """A dict for each row of some columns."""
    rows = zip(*columns.values(), strict=True)
    return list(map(dict, map(zip, repeat(list(columns)), rows)))
