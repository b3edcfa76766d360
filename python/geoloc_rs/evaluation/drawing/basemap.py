"""The shapes that a map colours, on a flat sheet and with Japan's far islands moved into view."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely

from geoloc_rs.regions import RegionSet, prefectures
from geoloc_rs.regions.outlines import Shapes
from geoloc_rs.support.arrays import Doubles, Indices, Mask

Box = tuple[float, float, float, float]
"""West, south, east and north."""

CREDIT = "Outlines: Japan Meteorological Agency (気象庁), edited"

_JAPAN: Box = (122, 20, 155, 46)
# The view holds every piece of land that is this share of its own region, or of all the land.
_SHARE_OF_REGION, _SHARE_OF_MUNICIPALITY, _SHARE_OF_ALL = 0.02, 0.1, 0.001
# Outlines are simplified to one part in this many of the view.
_RESOLUTION = 1500


@dataclass(frozen=True)
class Inset:
    """A box of the globe, scaled and moved so that its south-west corner is at `corner`."""

    title: str
    box: Box
    corner: tuple[float, float]
    zoom: float

    def move(self, xy: Doubles) -> Doubles:
        """Where points of the box are drawn."""
        return np.asarray((xy - self.box[:2]) * self.zoom + self.corner)


_NATIONAL_INSETS = (
    Inset("沖縄・奄美", (122.6, 23.8, 131.6, 28.7), (126.9, 39.1), 1.33),
    Inset("小笠原", (139.5, 24.0, 143.5, 28.2), (143.5, 30.4), 1.0),
)
_PREFECTURAL_INSETS = {
    "東京都": (
        Inset("伊豆諸島", (138.4, 32.2, 140.6, 35.2), (139.03, 35.05), 0.14),
        Inset("小笠原", (140.2, 24.0, 143.2, 28.2), (139.37, 35.05), 0.1),
    ),
    "鹿児島県": (Inset("奄美・トカラ", (128.2, 26.9, 130.2, 30.15), (127.95, 30.2), 0.65),),
    "沖縄県": (
        Inset("先島", (122.8, 23.9, 125.7, 26.05), (125.9, 26.75), 0.6),
        Inset("大東", (131.05, 25.7, 131.45, 26.15), (128.15, 26.0), 1.0),
    ),
}


@dataclass(frozen=True)
class BaseMap:
    """What a map draws, in degrees.

    Attributes:
        names: Each region's name.
        shapes: Each region's outline, or a disc for a point.
        backdrop: Land of Japan to draw under them.
        insets: The parts of the globe that are drawn elsewhere.
        frames: The title and box of each.
        view: The box to show.
        aspect: The height of a degree over its width.
        credit: Who made the outlines, if they are the built-in ones.
    """

    names: tuple[str, ...]
    shapes: Shapes
    backdrop: Shapes
    insets: tuple[Inset, ...]
    frames: dict[str, Doubles]
    view: Doubles
    aspect: float
    credit: str | None

    @classmethod
    def of(cls, regions: RegionSet, prefecture: str | None = None) -> Self:
        """Lay out any regions, or those that are the municipalities of `prefecture`."""
        outlines = regions.shapes()
        offices = np.asarray(shapely.points(regions.lon, regions.lat))
        parts, owners = shapely.get_parts(
            offices if outlines is None else outlines, return_index=True
        )
        in_japan = bool(_inside(offices, _JAPAN).all())
        if prefecture is None:
            in_view = _large(parts, owners, _SHARE_OF_REGION)
            insets = _national_insets(parts[in_view]) if in_japan else ()
        else:
            in_view = _large(parts, owners, _SHARE_OF_MUNICIPALITY)
            insets = _PREFECTURAL_INSETS.get(prefecture, ())
        land = shapely.get_parts(_land_under(regions, prefecture) if in_japan else [])
        land, parts = _move_insets(land, insets), _move_insets(parts, insets)
        parts = _join_date_line(parts, in_view)

        frames = {
            inset.title: inset.move(np.reshape(inset.box, (2, 2))).ravel() for inset in insets
        }
        boxes = np.vstack([shapely.bounds(parts[in_view]), *frames.values()])
        south_west, north_east = boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)
        span = max(float((north_east - south_west).max()), 0.01)
        margin = span * (0.08 if outlines is None else 0.02)
        latitude = (south_west[1] + north_east[1]) / 2
        aspect = 1 / max(float(np.cos(np.radians(latitude))), 0.3)

        if outlines is None:
            parts = _discs(parts, span * min(0.02, 0.2 / len(regions) ** 0.5), aspect)
        else:
            parts = shapely.simplify(parts, span / _RESOLUTION)
        return cls(
            names=regions.names,
            shapes=np.asarray(shapely.multipolygons(parts, indices=owners)),
            backdrop=shapely.simplify(land, span / _RESOLUTION),
            insets=insets,
            frames=frames,
            view=np.concatenate([south_west - margin, north_east + margin]),
            aspect=aspect,
            credit=CREDIT if regions.of_prefecture is not None or len(land) else None,
        )

    def moved(self, xy: Doubles) -> Doubles:
        """Where points, given by longitude and latitude, are drawn."""
        return shapely.get_coordinates(_move_insets(np.asarray(shapely.points(xy)), self.insets))


def _large(parts: Shapes, owners: Indices, share_of_region: float) -> Mask:
    """Which pieces of land are too large to leave out of the view."""
    area = shapely.area(parts)
    region_area = np.bincount(owners, area)[owners]
    return np.asarray(area >= np.minimum(share_of_region * region_area, _SHARE_OF_ALL * area.sum()))


def _national_insets(parts: Shapes) -> tuple[Inset, ...]:
    """The insets that hold any of `parts`, if those reach from Kyushu to northern Tohoku."""
    west, _, _, north = shapely.total_bounds(parts)
    nationwide = west < 132 and north > 39
    return tuple(each for each in _NATIONAL_INSETS if nationwide and _inside(parts, each.box).any())


def _move_insets(parts: Shapes, insets: tuple[Inset, ...]) -> Shapes:
    moved = parts.copy()
    for inset in insets:
        inside = _inside(parts, inset.box)
        moved[inside] = shapely.transform(parts[inside], inset.move)
    return moved


def _join_date_line(parts: Shapes, in_view: Mask) -> Shapes:
    """Count longitudes from 0 to 360, if the view is then much narrower."""
    lon = shapely.bounds(parts[in_view])[:, 0]
    if np.ptp(lon % 360) >= np.ptp(lon) - 90:
        return parts
    return _move_insets(parts, (Inset("", (-180, -90, 0, 90), (180, -90), 1.0),))


def _discs(points: Shapes, radius: float, aspect: float) -> Shapes:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    circle = radius * np.column_stack([np.cos(angles), np.sin(angles) / aspect])
    return np.asarray(shapely.polygons(shapely.get_coordinates(points)[:, None] + circle))


def _inside(parts: Shapes, box: Box) -> Mask:
    corner = shapely.bounds(parts)[:, :2]
    return np.asarray(((corner >= box[:2]) & (corner <= box[2:])).all(axis=1))


def _land_under(regions: RegionSet, prefecture: str | None) -> Shapes:
    """The one prefecture, those that a grouping leaves out, or all under a table of points."""
    japan = prefectures()
    land = japan.shapes()
    assert land is not None
    if prefecture is not None:
        return land[japan.indices([prefecture])]
    if regions.of_prefecture is not None:
        return land[regions.of_prefecture < 0]
    return land if regions.outlines is None else land[:0]
