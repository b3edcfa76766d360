"""Locating with no training, and with no import that would slow the first answer."""

from collections.abc import Iterable
from typing import overload

from geoloc_rs.places.linker import Knowledge, Near, linker_for
from geoloc_rs.results import Location, Locations, Reading
from geoloc_rs.support.columns import Texts


@overload
def locate(text: str | None, *, near: Near = None, gazetteer: Knowledge = None) -> Location: ...  # type: ignore[overload-overlap]
@overload
def locate(text: Texts, *, near: Near = None, gazetteer: Knowledge = None) -> Locations: ...
def locate(
    text: Texts | None, *, near: Near = None, gazetteer: Knowledge = None
) -> Location | Locations:
    """Tell where a text, or each of several, points. That need not be where its author lives.

    Args:
        text: A text, or a column of them.
        near: The regions, or areas such as 関東, that you expect. They settle shared names.
        gazetteer: The path of your own names or gazetteer file, or a `Gazetteer` to use alone.
    """
    if isinstance(text, str) or not isinstance(text, Iterable):
        return locate([text], near=near, gazetteer=gazetteer)[0]
    return Locations(Reading.of_places(linker_for(gazetteer, near=near).link(text, n_jobs=-1)))
