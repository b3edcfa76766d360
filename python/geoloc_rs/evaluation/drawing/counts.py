"""Counts by region, as the numbers and words that a map shows."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import shapely
from matplotlib.colors import PowerNorm

from geoloc_rs.evaluation.drawing.basemap import CREDIT
from geoloc_rs.places.linker import linker_for
from geoloc_rs.regions import RegionSet, prefectures
from geoloc_rs.support.arrays import Doubles, Indices

PEOPLE = 100_000
FEWEST_AUTHORS = 5


@dataclass(frozen=True)
class OnePrefecture:
    """What a map by municipality adds.

    Attributes:
        name: The prefecture.
        codes: The code of each of its municipalities.
        no_municipality: The texts known only to the prefecture.
        elsewhere: The texts in other prefectures.
    """

    name: str
    codes: list[str]
    no_municipality: float
    elsewhere: float


@dataclass(frozen=True)
class RegionCounts:
    """Checked counts, and the values and words that present them.

    Everything that is shown derives from `shown`, so that no total, share, colour or order can
    give a hidden count away.
    """

    counts: Doubles
    regions: RegionSet
    unlocated: float = 0
    abroad: float = 0
    per_head: bool = False
    expected: bool = False
    authors: bool = False
    prefecture: OnePrefecture | None = None
    credits: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.counts.shape != (len(self.regions),):
            raise ValueError(
                f"expected one count for each of the {len(self.regions):,} regions, "
                f"not an array of shape {self.counts.shape}"
            )
        check_counts(np.append(self.counts, [self.unlocated, self.abroad]))
        check_population(self.regions, self.per_head)

    @cached_property
    def shown(self) -> Doubles:
        """Each region's count, or NaN where it is hidden."""
        return np.array([self._hide_small(count) for count in self.counts])

    @cached_property
    def rates(self) -> Doubles:
        """The shown counts for each 100,000 people; NaN where nobody lives."""
        people = self.regions.weights
        return PEOPLE * self.shown / np.where(people, people, np.nan)

    @property
    def values(self) -> Doubles:
        """What the colours stand for."""
        return self.rates if self.per_head else self.shown

    @property
    def order(self) -> Indices:
        """The regions from the highest value down, with hidden ones last."""
        return np.argsort(-self.values, kind="stable")

    @property
    def norm(self) -> PowerNorm:
        """A square-root scale, which keeps the capital from washing out everywhere else."""
        return PowerNorm(0.5, 0, float(np.nanmax(self.values, initial=0)) or 1)

    @property
    def total(self) -> float:
        """The sum of the shown counts."""
        return float(np.nansum(self.shown))

    @cached_property
    def is_expected(self) -> bool:
        """Whether the counts are sums of probabilities, as a fraction among them proves."""
        return self.expected or bool(np.nansum(self.shown % 1))

    @property
    def measure(self) -> str:
        """What is counted."""
        if self.authors:
            return "Expected authors" if self.is_expected else "Authors"
        return "Expected count" if self.is_expected else "Count"

    @property
    def unit(self) -> str:
        """What `values` are."""
        return f"{self.measure} per {PEOPLE:,} people" if self.per_head else self.measure

    @property
    def title(self) -> str:
        """What the map shows, in plain words."""
        what = "authors" if self.authors else "texts"
        what = f"Expected {what}" if self.is_expected else what.capitalize()
        if self.per_head:
            what += f" per {PEOPLE:,} people"
        if self.prefecture is not None:
            return f"{what} by municipality in {self.prefecture.name}"
        return (
            f"{what} by {'prefecture' if self.regions.names == prefectures().names else 'region'}"
        )

    @property
    def summary(self) -> str:
        """One line on how many are on the map, and how many are not."""
        if self.authors:
            # Shares would need the whole, which includes the hidden counts.
            outside = {"unlocated": self.unlocated, "abroad": self.abroad}
            parts = [f"{self.spell(self._hide_small(n))} {what}" for what, n in outside.items()]
            return ", ".join([f"{self.total:,.0f} authors shown", *parts])
        mapped = "located"
        others = {"unlocated": self.unlocated} | ({"abroad": self.abroad} if self.abroad else {})
        if self.prefecture is not None:
            mapped = "by municipality"
            others = {
                f"known only to {self.prefecture.name}": self.prefecture.no_municipality,
                "in other prefectures": self.prefecture.elsewhere,
            } | others
        whole = self.total + sum(others.values()) or 1
        parts = [f"{n:,.0f} {what} ({n / whole:.1%})" for what, n in others.items()]
        return ", ".join([f"{self.total:,.0f} {mapped}", *parts])

    @property
    def notes(self) -> list[str]:
        """What a reader must know about the counts, a sentence each."""
        notes = []
        if self.is_expected:
            each = "author" if self.authors else "text"
            notes.append(
                f"Expected counts: each {each} is shared among regions by its probabilities."
            )
        if self.authors:
            notes.append(f"Counts under {FEWEST_AUTHORS} are hidden, and are in no total.")
        return notes

    def spell(self, count: float) -> str:
        """A shown count in digits."""
        if np.isnan(count):
            return f"<{FEWEST_AUTHORS}"
        return f"{count:,.1f}" if count < 100 and count % 1 else f"{count:,.0f}"

    def spell_value(self, region: int) -> str:
        """One of `values` in digits."""
        return spell_rate(self.rates[region]) if self.per_head else self.spell(self.shown[region])

    def geojson(self) -> bytes:
        """The regions' shapes with their counts."""
        regions = self.regions
        shapes = regions.shapes()
        if shapes is None:
            shapes = np.asarray(shapely.points(regions.lon, regions.lat))
        # GeoJSON asks for anticlockwise shells, and six decimals are a tenth of a metre.
        shapes = shapely.transform(shapely.orient_polygons(shapes), lambda xy: xy.round(6))
        collection: dict[str, Any] = {
            "type": "FeatureCollection",
            "description": " ".join([f"{self.summary}.", *self.notes]),
            "unlocated": _json_number(self._hide_small(self.unlocated)),
            "abroad": _json_number(self._hide_small(self.abroad)),
        }
        if self.prefecture is not None:
            collection["prefecture_only"] = _json_number(self.prefecture.no_municipality)
            collection["other_prefectures"] = _json_number(self.prefecture.elsewhere)
        has_our_outlines = self.prefecture is not None or regions.of_prefecture is not None
        if credits := [CREDIT] * has_our_outlines + list(self.credits):
            collection["attribution"] = "; ".join(credits)
        collection["features"] = [
            {
                "type": "Feature",
                "properties": self._properties(at),
                "geometry": shape.__geo_interface__,
            }
            for at, shape in enumerate(shapes)
        ]
        return json.dumps(collection, ensure_ascii=False, separators=(",", ":")).encode()

    def _properties(self, region: int) -> dict[str, Any]:
        properties: dict[str, Any] = {"name": self.regions.names[region]}
        if self.prefecture is not None:
            properties["code"] = self.prefecture.codes[region]
        if self.regions.outlines is None:
            properties["radius_km"] = self._radii[region]
        properties["count"] = _json_number(self.shown[region])
        # Map programs show only a feature's own properties, so each one says what it counts.
        if self.is_expected or self.authors:
            properties["measure"] = self.measure.lower()
        if has_population(self.regions):
            properties["population"] = _json_number(self.regions.weights[region])
            properties[f"per_{PEOPLE}"] = _json_number(self.rates[region])
        return properties

    @cached_property
    def _radii(self) -> list[float]:
        """The `radius_km` of an answer that is known only to its region."""
        size = len(self.regions)
        links = linker_for(regions=self.regions).link([""] * size)
        return links.core.place_columns(np.arange(size))["radius_km"]

    def _hide_small(self, count: float) -> float:
        return np.nan if self.authors and count < FEWEST_AUTHORS else count


def has_population(regions: RegionSet) -> bool:
    """Whether the regions' weights are people."""
    return bool((regions.weights != 1).any())


def check_population(regions: RegionSet, per_head: bool) -> None:
    """Refuse a rate per head where there are no heads."""
    if per_head and not has_population(regions):
        raise ValueError("a map per head needs populations; add 'population' to the regions' file")


def check_counts(counts: Doubles) -> None:
    """Refuse numbers that cannot be counts."""
    if not (np.isfinite(counts) & (counts >= 0)).all():
        raise ValueError("counts must be finite and not negative")


def spell_rate(rate: float) -> str:
    """A rate, with no more digits than it needs."""
    if np.isnan(rate):
        return "–"
    if rate >= 100:
        return f"{rate:,.0f}"
    return np.format_float_positional(rate, 3, fractional=False, trim="-")


def _json_number(value: float) -> float | None:
    if np.isnan(value):
        return None
    return int(value) if value == int(value) else float(value)
