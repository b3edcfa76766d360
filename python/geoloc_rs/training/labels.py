"""Labels from the columns that people have: names, coordinates, or a profile's location."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from geoloc_rs.evidence.profiles import AT_HOME, places_in
from geoloc_rs.places.linker import Linker, linker_for
from geoloc_rs.regions import RegionSet, prefectures
from geoloc_rs.results.mention import Mention
from geoloc_rs.support.arrays import Mask
from geoloc_rs.support.checks import listing
from geoloc_rs.support.columns import Texts, as_list, as_texts, is_missing

EMPTY, UNKNOWN, OUTSIDE, SEVERAL = (
    "empty",
    "naming no region",
    "outside every region",
    "naming several regions",
)
# A profile's place counts as one region if this much of it lies there.
_CLEAR_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Labelling:
    """Each row's label, or why it has none.

    Attributes:
        labels: Each row's region, or None.
        problems: How many rows have no label, by cause.
        examples: A few of the values behind each cause.
    """

    labels: list[str | None]
    problems: dict[str, int]
    examples: dict[str, str]

    @property
    def usable(self) -> Mask:
        """Which rows have a label."""
        return np.array([label is not None for label in self.labels], dtype=bool)

    def __str__(self) -> str:
        causes = (
            f"; {count:,} {cause}" + (f" ({self.examples[cause]})" if cause != EMPTY else "")
            for cause, count in self.problems.items()
        )
        return f"{self.usable.sum():,} of {len(self.labels):,} rows have a label{''.join(causes)}"


def labels_from_names(names: Iterable[object], regions: RegionSet | None = None) -> Labelling:
    """Labels from the regions' names or codes, in any spelling.

    Args:
        names: A name or a code for each row.
        regions: The regions to label with; by default the prefectures.

    Returns:
        Each row's region, and why some rows have none.

    Example:
        >>> gl.labels_from_names(["東京", 27, "火星"]).labels
        ['東京都', '大阪府', None]
    """
    regions, values = regions or prefectures(), as_list(names)
    values = ["" if is_missing(value) else value for value in values]
    found = regions.find_each(values)
    outcomes = {
        value: (UNKNOWN if str(value).strip() else EMPTY) if index is None else index
        for value, index in found.items()
    }
    return _labelling(values, [outcomes[value] for value in values], regions)


def labels_from_points(
    lat: ArrayLike, lon: ArrayLike, regions: RegionSet | None = None
) -> Labelling:
    """Labels from latitude and longitude.

    Args:
        lat: Each row's latitude, in degrees.
        lon: Its longitude.
        regions: The regions to label with; by default the prefectures.

    Returns:
        Each row's region, and why some rows have none.

    Example:
        >>> gl.labels_from_points([43.06, 48.86], [141.35, 2.35]).labels
        ['北海道', None]
    """
    regions = regions or prefectures()
    found = regions.at(lat, lon).tolist()
    points = np.column_stack([np.asarray(lat, np.float64), np.asarray(lon, np.float64)])
    causes = np.where(np.isnan(points).any(axis=1), EMPTY, OUTSIDE).tolist()
    outcomes = [index if index >= 0 else cause for index, cause in zip(found, causes, strict=True)]
    return _labelling(list(map(tuple, points.tolist())), outcomes, regions)


def labels_from_profiles(
    locations: Texts, regions: RegionSet | None = None, linker: Linker | None = None
) -> Labelling:
    """Labels from a profile's location field: 横浜 is 神奈川県, and 東京⇔大阪 is none.

    Args:
        locations: That field for each row.
        regions: The regions to label with; by default the prefectures.
        linker: Reads the names, and then its own regions are used; by default the built-in one.

    Returns:
        Each row's region, and why some rows have none.

    Example:
        >>> gl.labels_from_profiles(["横浜", "東京⇔大阪"]).labels
        ['神奈川県', None]
    """
    linker, values = linker or linker_for(regions=regions), as_texts(locations)
    regions = linker.regions
    if regions.of_prefecture is not None and regions.of_prefecture.min() < 0:
        # Places outside the regions must still be seen, or 東京⇔札幌 would pass for 関東.
        linker = Linker(linker.gazetteer)
    distinct = list(dict.fromkeys(values))
    outcomes: dict[str, int | str] = {}
    for value, mentions in zip(distinct, places_in(distinct, linker), strict=True):
        named = None if value.strip().isdigit() else regions.find(value)
        outcomes[value] = _one_region(value, mentions, regions) if named is None else named
    return _labelling(values, [outcomes[value] for value in values], regions)


def _one_region(value: str, mentions: list[Mention], regions: RegionSet) -> int | str:
    mentions = [each for each in mentions if each.country and each.role in AT_HOME]
    # Japan as a whole narrows nothing, but a place abroad is one more home.
    mentions = [mention for mention in mentions if mention.regions or mention.country != "JP"]
    if not mentions:
        return UNKNOWN if value.strip() else EMPTY
    if not mentions[0].regions:
        return SEVERAL if any(mention.regions for mention in mentions) else OUTSIDE
    region = regions.find(next(iter(mentions[0].regions)))
    for mention in mentions:
        if (
            sum(s for name, s in mention.regions.items() if regions.find(name) == region)
            < _CLEAR_SHARE
        ):
            return SEVERAL
    return OUTSIDE if region is None else region


def _labelling(
    values: Sequence[object], outcomes: list[int | str], regions: RegionSet
) -> Labelling:
    problems = Counter(outcome for outcome in outcomes if isinstance(outcome, str))
    examples = {
        cause: listing(
            value for value, outcome in zip(values, outcomes, strict=True) if outcome == cause
        )
        for cause in problems
    }
    labels = [None if isinstance(outcome, str) else regions.names[outcome] for outcome in outcomes]
    return Labelling(labels, dict(problems), examples)
