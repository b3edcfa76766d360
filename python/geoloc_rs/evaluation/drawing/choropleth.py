"""Colouring regions by a value."""

import re
from collections.abc import Sequence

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

from geoloc_rs.evaluation.drawing.layout import Layout
from geoloc_rs.evaluation.drawing.style import MUTED, RULE, SCALE, render
from geoloc_rs.regions import RegionSet
from geoloc_rs.regions.outlines import centre
from geoloc_rs.support.arrays import Doubles

_MOST_NAMED = 15
_LONGEST_NAME = 14
_CREDIT = "Outlines: Japan Meteorological Agency (気象庁), edited"


def paint(
    ax: Axes, regions: RegionSet, values: Doubles, norm: Normalize, legend: str, ticks: Formatter
) -> None:
    """Draw the regions, grey where the value is NaN, with a colour bar."""
    layout = Layout(regions)
    # add_artist skips the walk over every vertex that add_patch makes to find limits.
    if len(layout.backdrop):
        land = _path(shapely.MultiPolygon(list(layout.backdrop)))
        ax.add_artist(PathPatch(land, facecolor="#f8f9fa", edgecolor=RULE, linewidth=0.4))
    width = 0.3 if len(regions) < 200 else 0.1
    colours = SCALE(norm(values))
    # Where discs overlap, the higher value lies on top.
    for index in np.argsort(np.nan_to_num(values, nan=-1), kind="stable"):
        outline = _path(layout.shapes[index])
        patch = PathPatch(outline, facecolor=colours[index], edgecolor=MUTED, linewidth=width)
        patch.set(gid=f"region-{index}", in_layout=False, joinstyle="round")
        ax.add_artist(patch)
    for title, (west, south, east, north) in layout.frames.items():
        size = east - west, north - south
        ax.add_artist(Rectangle((west, south), *size, fill=False, edgecolor=RULE, linewidth=0.8))
        ax.text(west + 0.3, north - 0.3, title, va="top", color=MUTED, fontsize=9)
    if len(regions) <= _MOST_NAMED:
        _name(ax, regions.names, layout)
    ax.set(xlim=layout.view[::2], ylim=layout.view[1::2], aspect=layout.aspect)
    ax.set_axis_off()

    bar = ax.figure.colorbar(
        ScalarMappable(norm, SCALE), ax=ax, location="bottom", shrink=0.6, aspect=36, pad=0.01
    )
    marks = _round_ticks(norm)
    bar.set_ticks(marks if np.nansum(values % 1) else sorted({round(mark) for mark in marks}))
    bar.ax.xaxis.set_major_formatter(ticks)
    bar.ax.tick_params(length=2, color=RULE, labelsize=9, labelcolor=MUTED)
    bar.set_label(legend)
    if regions.of_prefecture is not None or len(layout.backdrop):
        ax.text(0.99, 0, _CREDIT, transform=ax.transAxes, ha="right", color=MUTED, fontsize=6.5)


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


def _name(ax: Axes, names: Sequence[str], layout: Layout) -> None:
    halo = [withStroke(linewidth=2.2, foreground="white")]
    sheet = np.prod(layout.view[2:] - layout.view[:2])
    for name, shape in zip(names, layout.shapes, strict=True):
        point = centre(shape)
        hidden_by_name = shape.area < 0.003 * sheet
        ax.annotate(
            short(name),
            (point.x, point.y),
            xytext=(0, -17 if hidden_by_name else -3),
            textcoords="offset points",
            ha="center",
            fontsize=8,
            path_effects=halo,
        )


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
