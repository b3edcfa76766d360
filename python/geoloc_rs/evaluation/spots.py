"""A map of the spots that texts name."""

from collections import Counter
from itertools import compress
from typing import NamedTuple

import numpy as np
import polars as pl
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from geoloc_rs.evaluation.drawing.basemap import BaseMap
from geoloc_rs.evaluation.drawing.choropleth import draw_land, draw_ranking
from geoloc_rs.evaluation.drawing.style import (
    PICTURES,
    WARM,
    check_suffix,
    headline,
    ranked_sheet,
    render,
    styled,
)
from geoloc_rs.evaluation.explore.places import FINER_THAN_MUNICIPALITY, SHARE_OF_ONE
from geoloc_rs.io.atomic import StrPath, replacing
from geoloc_rs.places.entity import GROUPS
from geoloc_rs.regions import municipalities, prefectures
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.support.checks import counted

_LARGEST_DISC = 500  # square points
_SIGHTS = [kind for kind, group in GROUPS.items() if group in ("sight", "nature")]


class Spot(NamedTuple):
    """A place that is smaller than a municipality, or a sight as wide as one, such as a lake."""

    name: str
    prefecture: str | None
    lon: float
    lat: float


class Spots:
    """How many texts name each spot."""

    def __init__(self) -> None:
        self.texts: Counter[Spot] = Counter()
        self.other_mentions = 0

    def add(self, mentions: pl.DataFrame) -> None:
        """Count a batch's `mentions_frame`. A text counts once for a spot, and a thing never."""
        is_small = pl.col("precision").is_in(FINER_THAN_MUNICIPALITY)
        is_wide_sight = pl.col("kind").is_in(_SIGHTS) & (pl.col("precision") == "municipality")
        is_spot = is_small | (is_wide_sight & pl.col("id").is_not_null())
        mentions = mentions.filter(type="place")
        spots = mentions.filter(is_spot, country="JP")
        self.other_mentions += len(mentions) - len(spots)
        once = spots.select("row", *Spot._fields).unique(maintain_order=True).drop("row")
        self.texts.update(map(Spot._make, once.iter_rows()))

    def write(self, path: StrPath, prefecture: str | None = None) -> None:
        """Draw `prefecture`, else the one that holds most of the counts, else Japan."""
        content = render(self.figure(prefecture), check_suffix(path, PICTURES))
        with replacing(path) as file:
            file.write(content)

    @styled()
    def figure(self, prefecture: str | None = None) -> Figure:
        """The map that `write` saves."""
        prefecture = prefecture or self._main_prefecture()
        base, spots = _base(prefecture), [spot for spot, _ in self.texts.most_common()]
        xy = base.moved(np.reshape([(each.lon, each.lat) for each in spots], (-1, 2)))
        is_shown = shapely.intersects_xy(shapely.box(*base.view), xy)
        if prefecture is not None:  # A peak on a border has no prefecture of its own.
            is_shown &= np.array([each.prefecture in (prefecture, None) for each in spots], bool)
        shown = list(compress(spots, is_shown))
        counts = np.array([self.texts[each] for each in shown], np.float64)

        figure, ax, side = ranked_sheet()
        blank = np.full(len(base.names), np.nan)
        draw_land(ax, base, blank, Normalize(0, 1), named=prefecture is not None)
        _draw_discs(ax, xy[is_shown], counts)
        names, values = [each.name for each in shown], [f"{count:,.0f}" for count in counts]
        draw_ranking(side, names, counts, values, [WARM] * len(shown), "Texts")
        left_out = [f"{counted(self.other_mentions, 'mention')} of larger areas or abroad"]
        if elsewhere := len(self.texts) - len(shown):
            left_out.append(f"{counted(elsewhere, 'spot')} elsewhere")
        summary = f"{counted(len(shown), 'spot')}; a disc's area shows how many texts name it"
        summary += f"\nNot drawn: {', '.join(left_out)}"
        headline(ax, f"Spots that the texts name in {prefecture or 'Japan'}", summary)
        return figure

    def _main_prefecture(self) -> str | None:
        counts: Counter[str | None] = Counter()
        for spot, texts in self.texts.items():
            counts[spot.prefecture] += texts
        return next(
            (name for name in counts if counts[name] >= SHARE_OF_ONE * counts.total()), None
        )


def _base(prefecture: str | None) -> BaseMap:
    japan = prefectures()
    if prefecture is None:
        return BaseMap.of(japan)
    members = municipalities.in_prefecture(japan.names.index(prefecture))
    return BaseMap.of(municipalities.as_regions(members), prefecture)


def _draw_discs(ax: Axes, xy: Doubles, counts: Doubles) -> None:
    """The largest come first, and so lie under the others. No name may hide one."""
    x, y = xy.T
    # With few texts, the discs stay small.
    areas = _LARGEST_DISC * counts / counts.max(initial=20)
    ax.scatter(x, y, areas.clip(3), WARM, alpha=0.6, edgecolors="white", linewidths=0.3, zorder=4)
