"""Colouring regions by a value."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely
from markupsafe import Markup, escape
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.ticker import Formatter

from geoloc_rs.evaluation.drawing.basemap import BaseMap
from geoloc_rs.evaluation.drawing.style import MUTED, RULE, SCALE, render
from geoloc_rs.regions.outlines import centre, dissolve
from geoloc_rs.support.arrays import Doubles

# A map of so few regions always names them.
_ALL_NAMED = 15
_MOST_NAMED = 20
_RANKED = 20
_LETTERS_ACROSS = 42
_LONGEST_NAME = 14


def paint(
    ax: Axes,
    base: BaseMap,
    values: Doubles,
    norm: Normalize,
    legend: str,
    ticks: Formatter,
    *,
    named: bool = False,
) -> None:
    """Draw the regions, grey where the value is NaN, with a colour bar."""
    draw_land(ax, base, values, norm, named=named)
    bar = ax.figure.colorbar(
        ScalarMappable(norm, SCALE), ax=ax, location="bottom", shrink=0.6, aspect=36, pad=0.01
    )
    marks = _round_ticks(norm)
    whole_numbers = not np.nansum(values % 1)
    bar.set_ticks(sorted({round(mark) for mark in marks}) if whole_numbers else marks)
    bar.ax.xaxis.set_major_formatter(ticks)
    bar.ax.tick_params(length=2, color=RULE, labelsize=9, labelcolor=MUTED)
    bar.set_label(legend)


def draw_land(ax: Axes, base: BaseMap, values: Doubles, norm: Normalize, *, named: bool) -> None:
    """`paint` without the colour bar."""
    # add_artist skips the walk over every vertex that add_patch makes to find limits.
    if len(base.backdrop):
        land = _path(shapely.MultiPolygon(list(base.backdrop)))
        ax.add_artist(PathPatch(land, facecolor="#f8f9fa", edgecolor=RULE, linewidth=0.4))
    width = 0.3 if len(base.names) < 200 else 0.1
    colours = SCALE(norm(values))
    # Where discs overlap, the higher value lies on top.
    for index in np.argsort(np.nan_to_num(values, nan=-1), kind="stable"):
        outline = _path(base.shapes[index])
        patch = PathPatch(outline, facecolor=colours[index], edgecolor=MUTED, linewidth=width)
        patch.set(gid=f"region-{index}", in_layout=False, joinstyle="round")
        ax.add_artist(patch)
    for title, (west, south, east, north) in base.frames.items():
        size = east - west, north - south
        ax.add_artist(Rectangle((west, south), *size, fill=False, edgecolor=RULE, linewidth=0.8))
        ax.annotate(
            title,
            (west, north),
            (5, -5),
            textcoords="offset points",
            va="top",
            color=MUTED,
            fontsize=9,
        )
    if named or len(base.names) <= _ALL_NAMED:
        _write_names(ax, base, values)
    ax.set(xlim=base.view[::2], ylim=base.view[1::2], aspect=base.aspect)
    ax.set_axis_off()
    if base.credit:
        ax.text(0.99, 0, base.credit, transform=ax.transAxes, ha="right", color=MUTED, fontsize=6.5)


def draw_ranking(
    ax: Axes, names: Sequence[str], values: Doubles, labels: Sequence[str], colours: Any, unit: str
) -> None:
    """Bars for the first few of `names`, which are in order."""
    top = slice(_RANKED)
    ranks = range(len(values[top]))
    bars = ax.barh(ranks, values[top], 0.62, color=colours[top], edgecolor=MUTED, linewidth=0.2)
    ax.bar_label(bars, labels[top], padding=4, color=MUTED, fontsize=9)
    for rank, name in enumerate(map(short, names[top])):
        ax.annotate(name, (0, rank), (-6, 0), textcoords="offset points", ha="right", va="center")
    ax.set_title(unit, loc="right", fontsize=9, color=MUTED)
    ax.set(xlim=(0, 1.3 * values.max(initial=1e-9)), ylim=(_RANKED - 0.5, -1))
    ax.set_axis_off()


def short(name: str) -> str:
    """A region's name on one line that fits a figure."""
    name = "".join(char if char.isprintable() else " " for char in name)
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"


def inline_svg(figure: Figure, tooltips: Sequence[str]) -> Markup:
    """A painted figure as an element of a page, with a tooltip on each region."""
    svg = render(figure, "svg").decode()
    return Markup(
        re.sub(
            r'<g id="region-(\d+)">',
            lambda match: f'<g class="region"><title>{escape(tooltips[int(match[1])])}</title>',
            svg[svg.index("<svg") :],
        )
    )


def _write_names(ax: Axes, base: BaseMap, values: Doubles) -> None:
    """Name the regions from the highest value down, leaving out a name that would cover another."""
    halo = [withStroke(linewidth=2.2, foreground="white")]
    width, height = base.view[2:] - base.view[:2]
    letter = max(width, height * base.aspect) / _LETTERS_ACROSS
    taken: list[shapely.Polygon] = []
    for index in np.argsort(-values, kind="stable")[:_MOST_NAMED]:
        name = short(base.names[index])
        shape = dissolve([shapely.clip_by_rect(base.shapes[index], *base.view)])
        x, y = centre(shape).coords[0]
        half_width, half_height = letter * len(name) / 2, letter / base.aspect / 2
        would_be_covered = shape.area < 0.003 * width * height
        is_island = shapely.dwithin(shape, base.shapes, letter / 10).sum() == 1
        if would_be_covered and (is_island or len(base.names) <= _ALL_NAMED):
            y = shape.centroid.y - np.sqrt(shape.area) / 2 - 2 * half_height
        box = shapely.box(x - half_width, y - half_height, x + half_width, y + half_height)
        if not shapely.intersects(box, taken).any():
            taken.append(box)
            ax.text(x, y, name, ha="center", va="center", fontsize=8, path_effects=halo)


def _round_ticks(norm: Normalize) -> list[float]:
    """Round values that lie about evenly along the bar, even where its scale is not linear."""
    *steps, top = np.asarray(norm.inverse(np.linspace(0, 1, 6))).tolist()
    digit = 10.0 ** np.floor(np.log10(top) - 1)
    return sorted({*(float(f"{step:.2g}") for step in steps), np.floor(top / digit + 1e-9) * digit})


def _path(shape: shapely.MultiPolygon) -> Path:
    # Matplotlib leaves a hole only if it winds the other way.
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shape)))
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    codes = np.full(len(xy), Path.LINETO)
    starts = np.flatnonzero(np.diff(ring, prepend=-1))
    codes[starts], codes[starts - 1] = Path.MOVETO, Path.CLOSEPOLY
    return Path(xy, codes)
