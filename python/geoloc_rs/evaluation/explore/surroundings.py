"""The stations and towns around the texts, which give the offline map its bearings."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.support.arrays import Doubles

# All of Japan would add megabytes to every page. So the land is cut into squares of about 5 km,
# and a page holds those with a text and their neighbours.
_DEGREES = 0.05
_ROW = 10_000  # More than the squares around the globe.


def surroundings(points: Sequence[tuple[float, float]]) -> list[list[Any]]:
    """The name, latitude and longitude of each station and town near any of `points`."""
    names, lat, lon = Gazetteer.builtin().points("station", "town")
    steps = [_ROW * north + east for north, east in product((-1, 0, 1), repeat=2)]
    near = np.add.outer(_squares(*np.reshape(points, (-1, 2)).T), steps)
    chosen = np.flatnonzero(np.isin(_squares(lat, lon), near)).tolist()
    return [[names[at], round(float(lat[at]), 4), round(float(lon[at]), 4)] for at in chosen]


def _squares(lat: ArrayLike, lon: ArrayLike) -> Doubles:
    return np.asarray(_ROW * np.floor_divide(lat, _DEGREES) + np.floor_divide(lon, _DEGREES))
