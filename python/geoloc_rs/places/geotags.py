"""The points that texts were sent from. They settle an answer, whatever the text says."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from geoloc_rs.regions import RegionSet, prefectures
from geoloc_rs.support.arrays import Doubles, Indices, Mask

# As for coordinates that are written in a text.
_RADIUS_KM = 0.05


@dataclass(eq=False)
class Geotags:
    """A latitude and longitude for each text, or NaN, and the regions to answer with."""

    points: Doubles
    regions: RegionSet

    @cached_property
    def is_given(self) -> Mask:
        """Which texts have a point."""
        return np.asarray(~np.isnan(self.points).any(axis=1))

    @cached_property
    def positions(self) -> Indices:
        """The region at each point, or -1."""
        return self.regions.at(*self.points.T)

    @property
    def is_abroad(self) -> Mask:
        """Which points lie neither in a region nor in Japan."""
        outside = self.is_given & (self.positions < 0)
        outside[outside] = prefectures().at(*self.points[outside].T) < 0
        return outside

    @cached_property
    def places(self) -> dict[int, dict[str, Any]]:
        """By the position of each text with a point, the fields of `Location` that it settles."""
        from geoloc_rs.regions import municipalities  # Shapely is slow to import.

        rows = np.flatnonzero(self.is_given)
        holders = municipalities.at(*self.points[rows].T) if len(rows) else []
        return {
            row: {
                "municipality": holder and holder.name,
                "municipality_code": holder and holder.code,
                **dict.fromkeys(("ward", "town", "country")),
                "lat": self.points.item(row, 0),
                "lon": self.points.item(row, 1),
                "precision": "point",
                "radius_km": _RADIUS_KM,
                "on_site": 1.0,
                "geotagged": True,
            }
            for row, holder in zip(rows.tolist(), holders, strict=True)
        }
