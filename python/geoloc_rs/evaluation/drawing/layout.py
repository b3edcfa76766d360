"""Laying regions out on a flat sheet, with Japan's far islands moved into view."""

from dataclasses import dataclass

import numpy as np
import shapely

from geoloc_rs.regions import RegionSet, prefectures
from geoloc_rs.regions.outlines import Shapes
from geoloc_rs.support.arrays import Doubles, Mask

Box = tuple[float, float, float, float]
"""West, south, east and north."""

_JAPAN: Box = (122, 20, 155, 46)
# The view holds every piece that is this share of its own region, or of all the land.
_OF_REGION, _OF_ALL = 0.02, 0.001
_DETAIL = 1500


@dataclass(frozen=True)
class Inset:
    """A box of the globe, enlarged and moved so that its south-west corner is at `corner`."""

    title: str
    box: Box
    corner: tuple[float, float]
    zoom: float

    def move(self, xy: Doubles) -> Doubles:
        """Where points of the box are drawn."""
        return np.asarray((xy - self.box[:2]) * self.zoom + self.corner)


_INSETS = (
    Inset("沖縄・奄美", (122.6, 23.8, 131.6, 28.7), (126.9, 39.1), 1.33),
    Inset("小笠原", (139.5, 24.0, 143.5, 28.2), (143.5, 30.4), 1.0),
)


class Layout:
    """What a map draws, in degrees.

    Attributes:
        shapes: Each region's outline, or a disc for a point.
        backdrop: Land of Japan that no outline covers.
        frames: The title and box of each inset in use.
        view: The box to show.
        aspect: The height of a degree over its width.
    """

    def __init__(self, regions: RegionSet) -> None:
        outlines = regions.shapes()
        offices = np.asarray(shapely.points(regions.lon, regions.lat))
        parts, owner = shapely.get_parts(
            offices if outlines is None else outlines, return_index=True
        )
        area = shapely.area(parts)
        notable = area >= np.minimum(
            _OF_REGION * np.bincount(owner, area)[owner], _OF_ALL * area.sum()
        )
        in_japan = bool(_inside(offices, _JAPAN).all())
        west, _, _, north = shapely.total_bounds(parts[notable])
        nationwide = in_japan and west < 132 and north > 39
        self._insets = [i for i in _INSETS if nationwide and _inside(parts[notable], i.box).any()]
        # A set that straddles the date line is narrower with longitudes from 0 to 360.
        lon = shapely.bounds(parts[notable])[:, 0]
        self._wrapped = bool(np.ptp(lon % 360) < np.ptp(lon) - 90)

        parts = self._place(parts)
        self.frames = {i.title: i.move(np.reshape(i.box, (2, 2))).ravel() for i in self._insets}
        boxes = np.vstack([shapely.bounds(parts[notable]), *self.frames.values()])
        low, high = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        span = max(float((high - low).max()), 0.01)
        margin = span * (0.08 if outlines is None else 0.02)
        self.view: Doubles = np.concatenate([low - margin, high + margin])
        self.aspect = 1 / max(float(np.cos(np.radians((low[1] + high[1]) / 2))), 0.3)

        if outlines is None:
            radius = span * min(0.02, 0.2 / len(regions) ** 0.5)
            turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
            circle = radius * np.column_stack([np.cos(turn), np.sin(turn) / self.aspect])
            parts = np.asarray(shapely.polygons(shapely.get_coordinates(parts)[:, None] + circle))
        else:
            parts = shapely.simplify(parts, span / _DETAIL)
        self.shapes: Shapes = np.asarray(shapely.multipolygons(parts, indices=owner))
        land = self._place(shapely.get_parts(_uncovered(regions) if in_japan else []))
        self.backdrop: Shapes = shapely.simplify(land, span / _DETAIL)

    def _place(self, parts: Shapes) -> Shapes:
        placed = parts.copy()
        for inset in self._insets:
            inside = _inside(parts, inset.box)
            placed[inside] = shapely.transform(parts[inside], inset.move)
        if self._wrapped:
            west = _inside(parts, (-180, -90, 0, 90))
            placed[west] = shapely.transform(parts[west], lambda xy: np.add(xy, (360, 0)))
        return placed


def _inside(parts: Shapes, box: Box) -> Mask:
    corner = shapely.bounds(parts)[:, :2]
    return np.asarray(((corner >= box[:2]) & (corner <= box[2:])).all(axis=1))


def _uncovered(regions: RegionSet) -> Shapes:
    """The prefectures that a grouping leaves out, or all of them under a table of points."""
    land = prefectures().shapes()
    assert land is not None
    if regions.of_prefecture is not None:
        return land[regions.of_prefecture < 0]
    return land if regions.outlines is None else land[:0]
