"""Maps of accuracy and of counts, as Matplotlib figures or as files."""

import textwrap
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from geoloc_rs.evaluation.drawing.basemap import BaseMap
from geoloc_rs.evaluation.drawing.choropleth import draw_ranking, inline_svg, paint
from geoloc_rs.evaluation.drawing.counts import (
    FEWEST_AUTHORS,
    PEOPLE,
    OnePrefecture,
    RegionCounts,
    check_counts,
    check_population,
    has_population,
    spell_rate,
)
from geoloc_rs.evaluation.drawing.page import render_page
from geoloc_rs.evaluation.drawing.style import (
    PICTURES,
    SCALE,
    canvas,
    check_suffix,
    headline,
    ranked_sheet,
    render,
    styled,
)
from geoloc_rs.io.atomic import StrPath, replacing
from geoloc_rs.regions import RegionSet, municipalities, prefectures
from geoloc_rs.results.outcomes import Outcomes

SUFFIXES = (*PICTURES, ".html", ".geojson")
_INCHES = (6.4, 6.2)
_TITLE_LETTERS = 72


@styled()
def accuracy_map(
    y_true: Iterable[object],
    y_pred: Iterable[object],
    *,
    regions: RegionSet | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Colour each region by the accuracy on its own rows, and grey if it has none.

    Args:
        y_true: Each row's true region.
        y_pred: Each row's predicted region.
        regions: The regions that the labels name; by default the prefectures.
        ax: The axes to draw on; by default those of a new figure.

    Returns:
        The figure.

    Example:
        >>> accuracy_map(["東京", "大阪"], ["東京", "京都"]).savefig("accuracy.png")
    """
    outcomes = Outcomes(y_true, y_pred, regions=regions)
    figure, ax = canvas(ax, _INCHES)
    rows, accuracy = outcomes.by_region()
    legend = "Accuracy" if rows.all() else "Accuracy (grey: no rows)"
    base = BaseMap.of(outcomes.regions)
    paint(ax, base, accuracy, Normalize(0, 1), legend, PercentFormatter(1, 0))
    return figure


def count_map(
    counts: ArrayLike,
    *,
    regions: RegionSet | None = None,
    unlocated: float = 0,
    abroad: float = 0,
    per_head: bool = False,
    expected: bool = False,
    authors: bool = False,
    ax: Axes | None = None,
) -> Figure:
    """Colour each region by its count, under a title that says how many are not on the map.

    Args:
        counts: Each region's count, in the order of `regions.names`.
        regions: The regions; by default the prefectures.
        unlocated: How many have no region.
        abroad: How many are abroad.
        per_head: Colour by the count for each 100,000 people.
        expected: Say that the counts are sums of probabilities. Fractional counts imply it.
        authors: Say that authors are counted, and hide every count under five.
        ax: The axes to draw on. Without them, a new figure also ranks the leading regions.

    Returns:
        The figure.

    Example:
        >>> figure = count_map(np.full(47, 2.0), unlocated=6)
        >>> figure.axes[0].get_title("left")
        '94 located, 6 unlocated (6.0%)'
    """
    values = np.asarray(counts, dtype=np.float64)
    regions = regions or prefectures()
    return _figure(
        RegionCounts(values, regions, unlocated, abroad, per_head, expected, authors), ax
    )


def check_map(path: StrPath, *, regions: RegionSet, per_head: bool = False) -> None:
    """Refuse a map that `write_map` would refuse, before the work of counting."""
    check_suffix(path, SUFFIXES)
    check_population(regions, per_head)


def write_map(
    path: StrPath,
    counts: ArrayLike,
    *,
    regions: RegionSet,
    unlocated: float,
    abroad: float = 0,
    per_head: bool = False,
    expected: bool = False,
    authors: bool = False,
    credits: Sequence[str] = (),
) -> None:
    """Write a map of counts by region.

    Args:
        path: Where to write: a name that ends in .png, .svg, .pdf, .html or .geojson.
        counts: Each region's count, in the order of `regions.names`.
        regions: The regions.
        unlocated: How many have no region.
        abroad: How many are abroad.
        per_head: Colour by the count for each 100,000 people.
        expected: Say that the counts are sums of probabilities. Fractional counts imply it.
        authors: Say that authors are counted, and hide every count under five.
        credits: Whom else GeoJSON credits, as in `Locations.credits`.

    Example:
        >>> japan = prefectures()
        >>> counts = np.bincount(japan.indices(["東京", "東京", "沖縄"]), minlength=len(japan))
        >>> write_map("map.geojson", counts, regions=japan, unlocated=1)
    """
    values = np.asarray(counts, dtype=np.float64)
    settings = per_head, expected, authors
    _write(path, RegionCounts(values, regions, unlocated, abroad, *settings, credits=credits))


def write_municipal_map(
    path: StrPath,
    counts: Mapping[str, float],
    *,
    prefecture: str,
    unlocated: float = 0,
    abroad: float = 0,
    credits: Sequence[str] = (),
) -> None:
    """Write a map of one prefecture's texts by municipality.

    The map says how many texts were known only to the prefecture, and how many lie in others.

    Args:
        path: Where to write: a name that ends in .png, .svg, .pdf, .html or .geojson.
        counts: The texts in all of Japan, by five-digit municipality code. Those without a
            municipality go under the name of their prefecture.
        prefecture: The prefecture to draw, in any spelling.
        unlocated: How many texts have no region.
        abroad: How many are abroad.
        credits: As for `write_map`.

    Example:
        >>> from collections import Counter
        >>> found = gl.locate(["金沢市でクマを目撃", "石川県でクマが出た"])
        >>> counts = Counter(where.municipality_code or where.region for where in found)
        >>> write_municipal_map("ishikawa.geojson", counts, prefecture="石川県")
    """
    japan = prefectures()
    index = int(japan.indices([prefecture])[0])
    check_counts(np.array(list(counts.values()), dtype=np.float64))
    every_code = {municipality.code for municipality in municipalities.municipalities()}
    coarse = [key for key in counts if key not in every_code]
    no_municipality = sum(
        counts[key] for key, at in zip(coarse, japan.indices(coarse), strict=True) if at == index
    )
    members = municipalities.in_prefecture(index)
    codes = [member.code for member in members]
    values = np.array([counts.get(code, 0) for code in codes], dtype=np.float64)
    elsewhere = max(sum(counts.values()) - values.sum() - no_municipality, 0)
    scope = OnePrefecture(japan.names[index], codes, no_municipality, elsewhere)
    regions = municipalities.as_regions(members)
    _write(
        path, RegionCounts(values, regions, unlocated, abroad, prefecture=scope, credits=credits)
    )


def _write(path: StrPath, counts: RegionCounts) -> None:
    match form := check_suffix(path, SUFFIXES):
        case "html":
            content = _html(counts)
        case "geojson":
            content = counts.geojson()
        case _:
            content = render(_figure(counts), form)
    with replacing(path) as file:
        file.write(content)


@styled()
def _figure(counts: RegionCounts, ax: Axes | None = None) -> Figure:
    if ax is None:
        _, ax, side = ranked_sheet()
        _rank(side, counts)
    picture, ax = canvas(ax, _INCHES)
    _paint_counts(ax, counts, counts.notes)
    headline(ax, counts.title, textwrap.fill(counts.summary, _TITLE_LETTERS))
    return picture


def _paint_counts(ax: Axes, counts: RegionCounts, notes: Iterable[str] = ()) -> None:
    values = np.where(counts.values > 0, counts.values, np.nan)
    legend = counts.unit
    if np.isnan(values).any():
        legend += f" (grey: under {FEWEST_AUTHORS} authors)" if counts.authors else " (grey: none)"
    prefecture = counts.prefecture.name if counts.prefecture else None
    base = BaseMap.of(counts.regions, prefecture)
    ticks = StrMethodFormatter("{x:,.10g}")
    paint(ax, base, values, counts.norm, "\n".join([legend, *notes]), ticks, named=bool(prefecture))


def _rank(ax: Axes, counts: RegionCounts) -> None:
    """Bars for the leading regions."""
    leaders = [region for region in counts.order if counts.values[region] > 0]
    names, values = [counts.regions.names[each] for each in leaders], counts.values[leaders]
    labels = list(map(counts.spell_value, leaders))
    draw_ranking(ax, names, values, labels, SCALE(counts.norm(values)), counts.unit)


@styled()
def _html(counts: RegionCounts) -> bytes:
    figure, ax = canvas(None, _INCHES)
    _paint_counts(ax, counts)
    total = counts.total or 1
    rows = [
        {
            "name": name,
            "count": counts.spell(count),
            "share": "–" if np.isnan(count) else f"{count / total:.1%}",
            "rate": spell_rate(rate),
        }
        for name, count, rate in zip(counts.regions.names, counts.shown, counts.rates, strict=True)
    ]
    tooltip = "{name}: {count}" + (" expected" if counts.is_expected else "")
    tooltip += f" ({{rate}} per {PEOPLE:,})" if counts.per_head else ""
    return render_page(
        "map.html",
        title=counts.title,
        summary=counts.summary,
        notes=counts.notes,
        measure=counts.measure,
        map=inline_svg(figure, [tooltip.format_map(row) for row in rows]),
        rows=[rows[region] for region in counts.order],
        people=PEOPLE if has_population(counts.regions) else None,
    )
