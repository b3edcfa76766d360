"""Answering with labels spelled as they were given, which is what scikit-learn expects."""

from collections import Counter
from collections.abc import Callable
from functools import lru_cache
from numbers import Real
from typing import Any

from geoloc_rs.regions import RegionSet, prefectures
from geoloc_rs.regions.spelling import key

# Ways to spell a region, given its position and its name.
_STYLES: list[Callable[[int, str], Any]] = [
    lambda _, name: name,
    lambda _, name: name[:-1] if name[-1] in "都府県" else name,
    lambda position, _: position + 1,
    lambda position, _: f"{position + 1:02}",
    lambda position, _: f"JP-{position + 1:02}",
    lambda _, name: key(name),
]


def spellings_of(labels: list[Any], regions: RegionSet) -> list[Any] | None:
    """Each region's label: its commonest spelling in `labels`, or else one in the same style.

    Returns None if that comes to the official names, or would mix numbers with text.
    """
    given: dict[int, Any] = {}
    for label, _ in Counter(labels).most_common():
        position = regions.find(label)
        if position is not None and _names_all_of(label, position, regions):
            given.setdefault(position, label.item() if hasattr(label, "item") else label)
    nearest = max(
        _styled(regions), key=lambda own: sum(own[at] == label for at, label in given.items())
    )
    spellings = [given.get(position, label) for position, label in enumerate(nearest)]
    mixed = len({isinstance(label, Real) for label in spellings}) > 1
    return None if mixed or spellings == list(regions.names) else spellings


@lru_cache(maxsize=4)
def _styled(regions: RegionSet) -> list[list[Any]]:
    """The regions' labels, in each style that tells them all apart."""
    styled = [[style(*each) for each in enumerate(regions.names)] for style in _STYLES]
    return [own for own in styled if [*map(regions.find, own)] == [*range(len(regions))]]


def _names_all_of(label: object, position: int, regions: RegionSet) -> bool:
    """Whether a label is the region's own, and not that of one prefecture or town in it."""
    spelled = key(label)
    if regions.names == prefectures().names:
        return not (isinstance(spelled, int) and spelled > len(regions))
    return spelled == key(regions.names[position])
