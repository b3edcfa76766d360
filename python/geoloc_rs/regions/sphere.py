"""Points on the globe."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geoloc_rs.support.arrays import Doubles, Indices, Mask

KM_PER_DEGREE = 100  # In Japan it is 111 to the north, and about 90 to the east.
EARTH_KM = 6371.0088
SWAPPED = "latitude and longitude look swapped"

# A point of a table claims twice the distance to its nearest neighbour, within these bounds.
_REACH_KM = (50.0, 500.0)
_NEIGHBOUR_CANDIDATES = 12


def coordinates(lat: ArrayLike, lon: ArrayLike) -> tuple[Doubles, Doubles]:
    """Checked degrees as float arrays, with NaN where a value is missing."""
    lat, lon = np.asarray(lat, dtype=np.float64), np.asarray(lon, dtype=np.float64)
    if lat.shape != lon.shape:
        raise ValueError(f"got {lat.size:,} latitudes but {lon.size:,} longitudes")
    impossible = (np.abs(lat) > 90) | (np.abs(lon) > 180)
    if impossible.any():
        y, x = lat[impossible][0], lon[impossible][0]
        if abs(x) <= 90 and abs(y) <= 180:
            raise ValueError(f"{SWAPPED}: got latitude {y:g} and longitude {x:g}; exchange them")
        raise ValueError(
            f"latitude {y:g} and longitude {x:g} are not on the globe; give decimal degrees"
        )
    return lat, lon


def great_circle_km(lat1: Doubles, lon1: Doubles, lat2: Doubles, lon2: Doubles) -> Doubles:
    """Distances between points, broadcast as NumPy does."""
    pairs = zip(_unit_vector(lat1, lon1), _unit_vector(lat2, lon2), strict=True)
    return _arc_km(np.sqrt(sum((a - b) ** 2 for a, b in pairs)))


def nearest(site_lat: Doubles, site_lon: Doubles, lat: Doubles, lon: Doubles) -> Indices:
    """Each point's nearest site, or -1 if it lies beyond that site's reach."""
    tree = _tree(site_lat, site_lon)
    spacing = _arc_km(tree.query(tree.data, k=2)[0][:, 1])
    chords, sites = tree.query(np.column_stack(_unit_vector(lat, lon)))
    return np.where(_arc_km(chords) <= np.clip(2 * spacing, *_REACH_KM)[sites], sites, -1)


def gabriel_graph(lat: Doubles, lon: Doubles) -> Mask:
    """Which points are neighbours: near, with no third in the circle that the two span."""
    tree = _tree(lat, lon)
    chords, near = tree.query(tree.data, k=range(1, min(len(lat), _NEIGHBOUR_CANDIDATES + 1) + 1))
    # A third point inside the circle sees the two at an obtuse angle.
    offsets = tree.data[near] - tree.data[:, None]
    products = offsets @ offsets.transpose(0, 2, 1)
    blocked = (products > chords[:, None, :] ** 2 * (1 + 1e-9)).any(axis=2)
    graph = np.zeros((len(lat), len(lat)), dtype=bool)
    np.put_along_axis(graph, near, ~blocked, axis=1)
    return graph


def _unit_vector(lat: Doubles, lon: Doubles) -> tuple[Doubles, Doubles, Doubles]:
    lat, lon = np.radians(lat), np.radians(lon)
    return np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)


def _arc_km(chord: Doubles) -> Doubles:
    return np.asarray(2 * EARTH_KM * np.arcsin(np.minimum(chord / 2, 1)))


def _tree(lat: Doubles, lon: Doubles) -> Any:
    from scipy.spatial import KDTree

    return KDTree(np.column_stack(_unit_vector(lat, lon)))
