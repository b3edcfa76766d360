"""Polygons: packing them, and finding the one at a point."""

import gzip
import zlib
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import NDArray

from geoloc_rs.support.arrays import Doubles, Indices

Shapes = NDArray[np.object_]

# Bounds the memory that Shapely's point objects take.
_MOST_BYTES = 10**9
_POINTS_AT_ONCE = 200_000


def dissolve(shapes: Iterable[shapely.Geometry]) -> shapely.MultiPolygon:
    """The union of polygons, repaired where they cross themselves."""
    valid = shapely.make_valid(list(shapes), method="structure", keep_collapsed=False)
    parts = shapely.get_parts(valid[0] if len(valid) == 1 else shapely.union_all(valid))
    return shapely.MultiPolygon([part for part in parts if isinstance(part, shapely.Polygon)])


def centre(outline: shapely.MultiPolygon) -> shapely.Point:
    """A point inside the largest piece, so that far islands do not drag it out to sea."""
    mainland = max(outline.geoms, key=lambda part: part.area)
    centroid = mainland.centroid
    return centroid if mainland.contains(centroid) else mainland.representative_point()


def pack(shapes: Iterable[shapely.Geometry]) -> bytes:
    """Shapes as one gzipped WKB collection."""
    wkb = shapely.to_wkb(shapely.GeometryCollection(list(shapes)), byte_order=1, output_dimension=2)
    return gzip.compress(wkb, compresslevel=6, mtime=0)


class Outlines:
    """Unpacked shapes, ready for point queries."""

    def __init__(self, packed: bytes) -> None:
        try:
            wkb = zlib.decompressobj(wbits=31).decompress(packed, _MOST_BYTES)
            self.shapes: Shapes = shapely.get_parts(shapely.from_wkb(wkb))
        except (zlib.error, shapely.errors.GEOSException) as error:
            raise ValueError("the regions' outlines are damaged, or larger than 1 GB") from error
        self._parts, self._owners = shapely.get_parts(self.shapes, return_index=True)

    def at(self, lat: Doubles, lon: Doubles, margin: float) -> Indices:
        """The shape at each point, else the nearest within `margin` degrees, else -1."""
        found = np.full(len(lat), -1, dtype=np.intp)
        for start in range(0, len(lat), _POINTS_AT_ONCE):
            rows = slice(start, start + _POINTS_AT_ONCE)
            points, hits = np.asarray(shapely.points(lon[rows], lat[rows])), found[rows]
            # Shapely prepares the query side, so the points go in the tree.
            part, point = shapely.STRtree(points).query(self._parts, predicate="intersects")
            hits[point] = self._owners[part]
            if len(outside := np.flatnonzero(hits < 0)):
                edges, owners = self._edges
                point, edge = edges.query_nearest(points[outside], margin, all_matches=False)
                hits[outside[point]] = owners[edge]
        return found

    @cached_property
    def _edges(self) -> tuple[shapely.STRtree, Indices]:
        """Every edge with its shape: far quicker to search than whole coastlines."""
        rings, part = shapely.get_rings(self._parts, return_index=True)
        xy, ring = shapely.get_coordinates(rings, return_index=True)
        starts = np.flatnonzero(ring[:-1] == ring[1:])
        edges = shapely.linestrings(np.stack([xy[starts], xy[starts + 1]], axis=1))
        return shapely.STRtree(np.asarray(edges)), self._owners[part[ring[starts]]]
