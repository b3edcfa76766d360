"""Reaching a value inside nested JSON by a dotted name, such as `comments.text`."""

import warnings
from collections.abc import Iterable, Iterator, Sequence

from geoloc_rs.io.headers import find_columns
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.source import Record

_DEEPEST = 8  # levels that a dotted name may have
# Each row of a list gets a copy of an outer field that is short, or whose copies are small in all.
_SHORT, _ALL_COPIES = 300, 30_000  # characters


def field_paths(records: Iterable[Record]) -> list[str]:
    """The full dotted name of every plain value."""
    return list(dict.fromkeys(path for record in records for path in _paths(record)))


def wanted_paths(records: Iterable[Record], options: ReadOptions) -> list[str]:
    """The full dotted names of the text and of the other columns that the user asked for."""
    paths = field_paths(records)
    names: list[str | None] = [*options.text_column] or [None]
    names += options.other_columns
    # A dotted name is taken at its word if only later records have it.
    dotted = [name for name in names if name and "." in name]
    known = paths + [name for name in dotted if not find_columns(paths, "text", name)]
    return [path for name in names for path in find_columns(known, "text", name)]


def _paths(value: object, parents: tuple[str, ...] = ()) -> Iterator[str]:
    if not isinstance(value, dict | list):
        yield ".".join(parents)
    elif isinstance(value, list):
        for item in value:
            yield from _paths(item, parents) if isinstance(item, dict) else ()
    elif len(parents) < _DEEPEST:
        for key, inner in value.items():
            yield from _paths(inner, (*parents, key))


def unnested(record: Record, paths: Sequence[str]) -> list[Record]:
    """Rows in which each path is a key. A list on the way gives a row for each of its records."""
    # Lists come last, so that their rows copy the outer fields one by one.
    for key, value in sorted(record.items(), key=lambda field: isinstance(field[1], list)):
        if not isinstance(value, dict | list) or not any(p.startswith(f"{key}.") for p in paths):
            continue
        outer = {name: other for name, other in record.items() if name != key}
        if isinstance(value, list):
            outer = _copied(outer, key, len(value))
            # Opening a second list would pair each of its records with each of this one's.
            paths = [path for path in paths if path.startswith(f"{key}.")]
        items = value if isinstance(value, list) else [value]
        inner = [item if isinstance(item, dict) else {"value": item} for item in items]
        opened = (outer | {f"{key}.{k}": v for k, v in item.items()} for item in inner or [{}])
        return [row for each in opened for row in unnested(each, paths)]
    return [record]


def _copied(outer: Record, key: str, rows: int) -> Record:
    """The fields that each of the rows of the list `key` gets a copy of."""
    longest = max(_SHORT, _ALL_COPIES // max(rows, 1))
    kept = {name: value for name, value in outer.items() if len(str(value)) <= longest}
    if too_long := [name for name in outer if name not in kept]:
        message = f"left out {', '.join(too_long)} where too long to repeat for each of {key}"
        warnings.warn(message, stacklevel=2)
    return kept
