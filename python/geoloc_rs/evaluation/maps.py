"""Maps of accuracy and of counts, as Matplotlib figures or as files."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from geoloc_rs.evaluation.drawing.choropleth import inline_svg, paint, short
from geoloc_rs.evaluation.drawing.counts import (
    PEOPLE,
    RegionCounts,
    check_population,
    geojson,
    has_population,
    spelled,
)
from geoloc_rs.evaluation.drawing.page import render_page
from geoloc_rs.evaluation.drawing.style import MUTED, SCALE, Picture, canvas, render, styled
from geoloc_rs.io.atomic import StrPath, replacing
from geoloc_rs.model.outcomes import Outcomes
from geoloc_rs.regions import RegionSet, prefectures

SUFFIXES = (".png", ".svg", ".html", ".geojson")
_INCHES = (6.4, 6.2)
_RANKED = 20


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
    tally = RegionCounts(counts, regions or prefectures(), unlocated, per_head)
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
    check_population(regions, per_head)


def write_map(
    path: StrPath, counts: ArrayLike, *, regions: RegionSet, unlocated: int, per_head: bool = False
) -> None:
    """Write a map of `counts`, in the order of `regions.names`, as PNG, SVG, HTML or GeoJSON."""
    check_map(path, regions=regions, per_head=per_head)
    match form := Path(path).suffix.lower().removeprefix("."):
        case "html":
            content = _html(RegionCounts(counts, regions, unlocated, per_head))
        case "geojson":
            content = geojson(RegionCounts(counts, regions, unlocated, per_head))
        case _:
            figure = count_map(counts, regions=regions, unlocated=unlocated, per_head=per_head)
            content = render(figure, form)
    with replacing(path) as file:
        file.write(content)


def _paint_counts(ax: Axes, tally: RegionCounts) -> None:
    values = np.where(tally.values > 0, tally.values, np.nan)
    legend = tally.unit + (" (grey: none)" if np.isnan(values).any() else "")
    paint(ax, tally.regions, values, tally.norm, legend, StrMethodFormatter("{x:,.10g}"))


def _rank(ax: Axes, tally: RegionCounts) -> None:
    leaders = tally.order[tally.values[tally.order] > 0][:_RANKED]
    values = tally.values[leaders]
    colours = SCALE(tally.norm(values))
    bars = ax.barh(range(len(values)), values, 0.62, color=colours, edgecolor=MUTED, linewidth=0.2)
    ax.bar_label(bars, [spelled(value) for value in values], padding=4, color=MUTED, fontsize=9)
    for place, index in enumerate(leaders):
        name = short(tally.regions.names[index])
        ax.annotate(name, (0, place), (-6, 0), textcoords="offset points", ha="right", va="center")
    ax.set_title(tally.unit, loc="right", fontsize=9, color=MUTED)
    ax.set(xlim=(0, 1.3 * values.max(initial=1e-9)), ylim=(_RANKED - 0.5, -1))
    ax.set_axis_off()


@styled()
def _html(tally: RegionCounts) -> bytes:
    figure, ax = canvas(None, _INCHES)
    _paint_counts(ax, tally)
    names = tally.regions.names
    tooltips = [
        f"{name}: {spelled(count)}"
        + (f" ({spelled(rate)} per {PEOPLE:,})" if tally.per_head else "")
        for name, count, rate in zip(names, tally.counts, tally.rates, strict=True)
    ]
    rows = [
        {
            "name": names[index],
            "count": spelled(tally.counts[index]),
            "share": tally.counts[index] / (tally.located or 1),
            "rate": spelled(tally.rates[index]),
        }
        for index in tally.order
    ]
    return render_page(
        "map.html",
        title=f"{tally.unit} by region",
        summary=tally.summary,
        map=inline_svg(figure, tooltips),
        rows=rows,
        people=PEOPLE if has_population(tally.regions) else None,
    )
