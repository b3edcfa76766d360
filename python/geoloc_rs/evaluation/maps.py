"""Maps of accuracy and of counts, as Matplotlib figures or as files."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from geoloc_rs.evaluation.choropleth import inline_svg, paint, short
from geoloc_rs.evaluation.outcomes import Outcomes
from geoloc_rs.evaluation.page import render_page
from geoloc_rs.evaluation.style import MUTED, SCALE, Picture, canvas, render, styled
from geoloc_rs.io.atomic import StrPath, replacing
from geoloc_rs.regions import RegionSet, prefectures

SUFFIXES = (".png", ".svg", ".html", ".geojson")
_INCHES = (6.4, 6.2)
_PEOPLE = 100_000
_RANKED = 20


class _Tally:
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
        _check_population(regions, per_head)
        self.rates = _PEOPLE * self.counts / np.where(regions.weights, regions.weights, np.nan)
        self.values = self.rates if per_head else self.counts
        self.unit = f"Count per {_PEOPLE:,} people" if per_head else "Count"
        self.order = np.argsort(-self.values, kind="stable")
        # A square-root scale keeps the capital from washing out everywhere else.
        self.norm = PowerNorm(0.5, 0, float(np.nanmax(self.values)) or 1)
        self.located = float(self.counts.sum())
        share = unlocated / ((self.located + unlocated) or 1)
        self.summary = f"{_number(self.located)} located, {unlocated:,} unlocated ({share:.1%})"


@styled()
def accuracy_map(
    y_true: Iterable[object],
    y_pred: Iterable[object],
    *,
    regions: RegionSet | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Each region coloured by the accuracy on its own rows, and grey if it has none."""
    outcomes = Outcomes(y_true, y_pred, regions=regions)
    figure, ax = canvas(ax, _INCHES)
    rows, accuracy = outcomes.by_region()
    legend = "Accuracy" if rows.all() else "Accuracy (grey: no rows)"
    paint(ax, outcomes.regions, accuracy, Normalize(0, 1), legend, PercentFormatter(1, 0))
    return figure


@styled()
def count_map(
    counts: ArrayLike,
    *,
    regions: RegionSet | None = None,
    unlocated: int = 0,
    per_head: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """Each region coloured by its count, under a title that gives the unlocated share.

    `counts` follows the order of `regions.names`. A new figure also ranks the leading regions.
    """
    tally = _Tally(counts, regions or prefectures(), unlocated, per_head)
    if ax is None:
        figure = Picture(figsize=(_INCHES[0] + 3, _INCHES[1]), layout="constrained")
        ax, side = figure.subplots(1, 2, width_ratios=(3, 1))
        _rank(side, tally)
    picture, ax = canvas(ax, _INCHES)
    _paint_counts(ax, tally)
    ax.set_title(tally.summary, loc="left", fontsize=12)
    return picture


def check_map(path: StrPath, *, regions: RegionSet, per_head: bool = False) -> None:
    """Refuse a map that `write_map` would refuse, before the work of counting."""
    if Path(path).suffix.lower() not in SUFFIXES:
        raise ValueError(f"{path}: a map's name must end in one of {', '.join(SUFFIXES)}")
    _check_population(regions, per_head)


def write_map(
    path: StrPath, counts: ArrayLike, *, regions: RegionSet, unlocated: int, per_head: bool = False
) -> None:
    """Write a map of `counts`, in the order of `regions.names`, as PNG, SVG, HTML or GeoJSON."""
    check_map(path, regions=regions, per_head=per_head)
    match form := Path(path).suffix.lower().removeprefix("."):
        case "html":
            content = _html(_Tally(counts, regions, unlocated, per_head))
        case "geojson":
            content = _geojson(_Tally(counts, regions, unlocated, per_head))
        case _:
            figure = count_map(counts, regions=regions, unlocated=unlocated, per_head=per_head)
            content = render(figure, form)
    with replacing(path) as file:
        file.write(content)


def _has_population(regions: RegionSet) -> bool:
    return bool((regions.weights != 1).any())


def _check_population(regions: RegionSet, per_head: bool) -> None:
    if per_head and not _has_population(regions):
        raise ValueError("a map per head needs populations; add 'population' to the regions' file")


def _number(value: float) -> str:
    if np.isnan(value):
        return "–"
    if value >= 100 or value == int(value):
        return f"{value:,.0f}"
    return np.format_float_positional(value, 3, fractional=False, trim="-")


def _paint_counts(ax: Axes, tally: _Tally) -> None:
    values = np.where(tally.values > 0, tally.values, np.nan)
    legend = tally.unit + (" (grey: none)" if np.isnan(values).any() else "")
    paint(ax, tally.regions, values, tally.norm, legend, StrMethodFormatter("{x:,.10g}"))


def _rank(ax: Axes, tally: _Tally) -> None:
    leaders = tally.order[tally.values[tally.order] > 0][:_RANKED]
    values = tally.values[leaders]
    colours = SCALE(tally.norm(values))
    bars = ax.barh(range(len(values)), values, 0.62, color=colours, edgecolor=MUTED, linewidth=0.2)
    ax.bar_label(bars, [_number(value) for value in values], padding=4, color=MUTED, fontsize=9)
    for place, index in enumerate(leaders):
        name = short(tally.regions.names[index])
        ax.annotate(name, (0, place), (-6, 0), textcoords="offset points", ha="right", va="center")
    ax.set_title(tally.unit, loc="right", fontsize=9, color=MUTED)
    ax.set(xlim=(0, 1.3 * values.max(initial=1e-9)), ylim=(_RANKED - 0.5, -1))
    ax.set_axis_off()


@styled()
def _html(tally: _Tally) -> bytes:
    figure, ax = canvas(None, _INCHES)
    _paint_counts(ax, tally)
    names = tally.regions.names
    tooltips = [
        f"{name}: {_number(count)}"
        + (f" ({_number(rate)} per {_PEOPLE:,})" if tally.per_head else "")
        for name, count, rate in zip(names, tally.counts, tally.rates, strict=True)
    ]
    rows = [
        {
            "name": names[index],
            "count": _number(tally.counts[index]),
            "share": tally.counts[index] / (tally.located or 1),
            "rate": _number(tally.rates[index]),
        }
        for index in tally.order
    ]
    return render_page(
        "map.html",
        title=f"{tally.unit} by region",
        summary=tally.summary,
        map=inline_svg(figure, tooltips),
        rows=rows,
        people=_PEOPLE if _has_population(tally.regions) else None,
    )


def _geojson(tally: _Tally) -> bytes:
    regions = tally.regions
    shapes = regions.shapes()
    if shapes is None:
        shapes = np.asarray(shapely.points(regions.lon, regions.lat))
    # GeoJSON asks for anticlockwise shells, and six decimals are a tenth of a metre.
    shapes = shapely.transform(shapely.orient_polygons(shapes), lambda xy: xy.round(6))
    features = []
    for index, shape in enumerate(shapes):
        properties = {"name": regions.names[index], "count": _plain(tally.counts[index])}
        if _has_population(regions):
            properties["population"] = _plain(regions.weights[index])
            properties[f"per_{_PEOPLE}"] = _plain(tally.rates[index])
        geometry = shape.__geo_interface__
        features.append({"type": "Feature", "properties": properties, "geometry": geometry})
    collection = {"type": "FeatureCollection", "unlocated": tally.unlocated, "features": features}
    return json.dumps(collection, ensure_ascii=False, separators=(",", ":")).encode()


def _plain(value: float) -> float | None:
    return None if np.isnan(value) else int(value) if value == int(value) else float(value)
