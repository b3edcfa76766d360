"""Counts by region, as the numbers and words that a map shows."""

import json

import numpy as np
import shapely
from matplotlib.colors import PowerNorm
from numpy.typing import ArrayLike

from geoloc_rs.regions import RegionSet

PEOPLE = 100_000


class RegionCounts:
    """Checked counts, and the values and words that present them."""

    def __init__(
        self, counts: ArrayLike, regions: RegionSet, unlocated: int, per_head: bool
    ) -> None:
        self.regions, self.unlocated, self.per_head = regions, int(unlocated), per_head
        self.counts = np.asarray(counts, dtype=np.float64)
        if self.counts.shape != (len(regions),):
            raise ValueError(
                f"expected one count for each of the {len(regions):,} regions, "
                f"not an array of shape {self.counts.shape}"
            )
        if not (np.isfinite(self.counts) & (self.counts >= 0)).all() or unlocated < 0:
            raise ValueError("counts must be finite and not negative")
        check_population(regions, per_head)
        self.rates = PEOPLE * self.counts / np.where(regions.weights, regions.weights, np.nan)
        self.values = self.rates if per_head else self.counts
        self.unit = f"Count per {PEOPLE:,} people" if per_head else "Count"
        self.order = np.argsort(-self.values, kind="stable")
        # A square-root scale keeps the capital from washing out everywhere else.
        self.norm = PowerNorm(0.5, 0, float(np.nanmax(self.values)) or 1)
        self.located = float(self.counts.sum())
        share = unlocated / ((self.located + unlocated) or 1)
        self.summary = f"{spelled(self.located)} located, {unlocated:,} unlocated ({share:.1%})"


def has_population(regions: RegionSet) -> bool:
    """Whether the regions' weights are people."""
    return bool((regions.weights != 1).any())


def check_population(regions: RegionSet, per_head: bool) -> None:
    """Refuse a rate per head where there are no heads."""
    if per_head and not has_population(regions):
        raise ValueError("a map per head needs populations; add 'population' to the regions' file")


def spelled(value: float) -> str:
    """A count or a rate, with no more digits than it needs."""
    if np.isnan(value):
        return "–"
    if value >= 100 or value == int(value):
        return f"{value:,.0f}"
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def geojson(tally: RegionCounts) -> bytes:
    """The regions' shapes with their counts."""
    regions = tally.regions
    shapes = regions.shapes()
    if shapes is None:
        shapes = np.asarray(shapely.points(regions.lon, regions.lat))
    # GeoJSON asks for anticlockwise shells, and six decimals are a tenth of a metre.
    shapes = shapely.transform(shapely.orient_polygons(shapes), lambda xy: xy.round(6))
    features = []
    for index, shape in enumerate(shapes):
        properties = {"name": regions.names[index], "count": _plain(tally.counts[index])}
        if has_population(regions):
            properties["population"] = _plain(regions.weights[index])
            properties[f"per_{PEOPLE}"] = _plain(tally.rates[index])
        geometry = shape.__geo_interface__
        features.append({"type": "Feature", "properties": properties, "geometry": geometry})
    collection = {"type": "FeatureCollection", "unlocated": tally.unlocated, "features": features}
    return json.dumps(collection, ensure_ascii=False, separators=(",", ":")).encode()


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else int(value) if value == int(value) else float(value)
