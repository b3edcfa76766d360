"""A set of named regions."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from geoloc_rs.regions import codes, japan, sphere
from geoloc_rs.regions.checks import check_regions, check_size
from geoloc_rs.regions.spelling import Key, government_code, has_check_digit, key
from geoloc_rs.support.arrays import Doubles, Indices, Mask
from geoloc_rs.support.checks import listing, repeated
from geoloc_rs.support.columns import as_list, is_missing

if TYPE_CHECKING:
    from geoloc_rs.io.atomic import StrPath
    from geoloc_rs.regions.outlines import Outlines, Shapes

# How far outside its outline a point still belongs to a region. Japan ends at sea, so it can
# keep its territorial waters; a user's polygons may end on land, so they get about a kilometre.
SEA_DEGREES = 0.2
_MARGIN_DEGREES = 0.01


@dataclass(frozen=True, eq=False, repr=False)
class RegionSet:
    """Regions with their places and neighbours. Get one from `prefectures` or a `from_` method.

    Attributes:
        names: The labels that models answer with.
        lat: Latitude of each region's office or centre, from which distances are measured.
        lon: Its longitude.
        weights: Populations, or ones where they are unknown.
        neighbours: Which regions border each other; false on the diagonal.
        areas: The larger area that each region lies in, if there are any.
        of_prefecture: For the prefectures and their groupings, each prefecture's region in JIS
            order, or -1 if it is left out.
        outlines: Packed polygons: the prefectures' if `of_prefecture` is set, else the regions'.

    Example:
        >>> japan = gl.prefectures()
        >>> len(japan), japan.names[12], japan.areas[12]
        (47, '東京都', '関東')
    """

    names: tuple[str, ...]
    lat: Doubles
    lon: Doubles
    weights: Doubles
    neighbours: Mask
    areas: tuple[str, ...] | None = None
    of_prefecture: Indices | None = None
    outlines: bytes | None = None

    def __post_init__(self) -> None:
        check_regions(self.names, self.lat, self.lon, self.weights)
        neighbours = self.neighbours | self.neighbours.T
        np.fill_diagonal(neighbours, False)
        object.__setattr__(self, "neighbours", neighbours)
        for field in fields(self):
            if isinstance(array := getattr(self, field.name), np.ndarray):
                array = array.copy()
                array.flags.writeable = False
                object.__setattr__(self, field.name, array)

    @classmethod
    def from_grouping(cls, mapping: Mapping[Any, object]) -> RegionSet:
        """Groups of prefectures, each with the office of its most populous member.

        Args:
            mapping: Each prefecture's group. A prefecture that is not listed is in no region.

        Returns:
            The groups, in the order in which they first appear.

        Example:
            >>> gl.RegionSet.from_grouping({"東京": "東", "千葉": "東", "大阪": "西"})
            RegionSet('東', '西')
        """
        base = prefectures()
        members = base.indices(mapping.keys()).tolist()
        groups = [_name(group) for _, group in mapping.items()]
        if torn := repeated(base.names[p] for p, _ in set(zip(members, groups, strict=True))):
            raise ValueError(f"{listing(torn)} cannot belong to two regions; keep one")
        names = tuple(dict.fromkeys(groups))
        check_size(len(names))
        of_prefecture = np.full(len(base), -1, dtype=np.intp)
        of_prefecture[members] = [names.index(group) for group in groups]
        holds = of_prefecture == np.arange(len(names))[:, None]
        seats = (holds * base.weights).argmax(axis=1)
        areas = np.array(base.areas)
        nested = (areas[seats][:, None] == areas)[holds].all()
        return cls(
            names,
            base.lat[seats],
            base.lon[seats],
            holds @ base.weights,
            holds @ base.neighbours @ holds.T,
            tuple(areas[seats].tolist()) if nested else None,
            of_prefecture,
            base.outlines,
        )

    @classmethod
    def from_geojson(cls, path: StrPath, name_property: str | None = None) -> RegionSet:
        """The polygons or points of a GeoJSON file.

        Args:
            path: A FeatureCollection in degrees.
            name_property: The property that names a region. Features that share a value are merged.
                By default it is found from the file.

        Returns:
            One region for each name.

        Example:
            >>> import json
            >>> features = [
            ...     {"id": name, "geometry": {"type": "Point", "coordinates": point}}
            ...     for name, point in {"札幌": [141.35, 43.06], "那覇": [127.68, 26.21]}.items()
            ... ]
            >>> with open("cities.geojson", "w") as file:
            ...     json.dump({"type": "FeatureCollection", "features": features}, file)
            >>> gl.RegionSet.from_geojson("cities.geojson")
            RegionSet('札幌', '那覇')
        """
        from geoloc_rs.regions.geojson import read_geojson  # Shapely is slow to import.

        try:
            names, lat, lon, weights, neighbours, outlines = read_geojson(path, name_property)
            if neighbours is None:
                return cls.from_points(names, lat, lon, weights)
            return cls(names, lat, lon, weights, neighbours, outlines=outlines)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from error

    @classmethod
    def from_points(
        cls,
        names: Iterable[object],
        lat: ArrayLike,
        lon: ArrayLike,
        weights: ArrayLike | None = None,
    ) -> RegionSet:
        """Named points, each standing for the land that is nearest to it.

        Args:
            names: The regions' names.
            lat: Their latitudes in degrees.
            lon: Their longitudes.
            weights: Their populations, if known.

        Returns:
            One region for each point.

        Example:
            >>> gl.RegionSet.from_points(["札幌", "那覇"], [43.06, 26.21], [141.35, 127.68])
            RegionSet('札幌', '那覇')
        """
        labels = tuple(map(_name, as_list(names)))
        lat, lon = sphere.coordinates(lat, lon)
        weights = np.ones(len(labels)) if weights is None else np.asarray(weights, np.float64)
        check_regions(labels, lat, lon, weights)
        return cls(labels, lat, lon, weights, sphere.gabriel_graph(lat, lon))

    def distances(self) -> Doubles:
        """Kilometres between every two regions' offices.

        Example:
            >>> round(gl.prefectures().distances()[12, 26], -2).item()  # 東京都 to 大阪府
            400.0
        """
        return sphere.great_circle_km(self.lat[:, None], self.lon[:, None], self.lat, self.lon)

    def find(self, label: object) -> int | None:
        """The position of the region that `label` spells. A prefecture stands for its group.

        Args:
            label: A name in any spelling, or the code of a prefecture or a municipality.

        Returns:
            The position in `names`, or None.

        Example:
            >>> japan = gl.prefectures()
            >>> japan.find("Tokyo-to"), japan.find("04101"), japan.find("江戸")
            (12, 3, None)
        """
        if isinstance(label, str) and label in self._positions:
            return self._positions[label]
        found = self._spellings.get(key(label), -1)
        if found < 0 and (code := government_code(label)):
            found = self._spellings.get(f"jp{codes.prefecture_index(code) + 1:02}", -1)
        return found if found >= 0 else None

    def find_each(self, labels: Iterable[object]) -> dict[Any, int | None]:
        """`find` for each distinct label of a column.

        Where a spreadsheet has dropped the first zero of six-digit codes, only the rest of the
        column shows that 43214 is 宮城県's 043214, and not a code of 熊本県.
        """
        digits = {label: str(key(label)) for label in dict.fromkeys(labels)}
        if not any(map(has_check_digit, digits.values())):
            return {label: self.find(label) for label in digits}
        return {
            label: self.find(f"0{text}" if has_check_digit(f"0{text}") else label)
            for label, text in digits.items()
        }

    def indices(self, labels: Iterable[object]) -> Indices:
        """The position of each label's region.

        Args:
            labels: As for `find`.

        Returns:
            Positions in `names`.

        Raises:
            ValueError: If a label names no region.

        Example:
            >>> gl.prefectures().indices(["01", "おおさか", 47]).tolist()
            [0, 26, 46]
        """
        labels = as_list(labels)
        found = self.find_each(labels)
        if unknown := [label for label, index in found.items() if index is None]:
            raise ValueError(
                f"no region is called {listing(unknown)}; the regions are {listing(self.names)}"
            )
        return np.fromiter(map(found.__getitem__, labels), np.intp, len(labels))

    def at(self, lat: ArrayLike, lon: ArrayLike) -> Indices:
        """The position of the region at each point.

        Args:
            lat: Latitudes in degrees.
            lon: Longitudes.

        Returns:
            Positions in `names`, with -1 abroad, far at sea, or for NaN.

        Example:
            >>> gl.prefectures().at([35.63, 35.10], [139.88, 129.04]).tolist()  # 浦安 and Busan
            [11, -1]
        """
        lat, lon = sphere.coordinates(lat, lon)
        known = ~(np.isnan(lat) | np.isnan(lon))
        found = np.full(lat.shape, -1, dtype=np.intp)
        lat, lon = lat[known], lon[known]
        found[known] = self._at(lat, lon)
        could_be_swapped = len(lat) > 1 and found.max() < 0 and np.abs(lon).max() <= 90
        if could_be_swapped and np.mean(self._at(lon, lat) >= 0) > 0.5:
            raise ValueError(f"{sphere.SWAPPED}: no point is in a region until you exchange them")
        return found

    def shapes(self) -> Shapes | None:
        """Each region's Shapely geometry in degrees, or None for a table of points.

        Example:
            >>> gl.prefectures().shapes()[0].geom_type
            'MultiPolygon'
        """
        return None if self.outlines is None else self._shapes.copy()

    def to_state(self) -> dict[str, Any]:
        """Everything that a model file needs to bring this set back."""
        state = {field.name: getattr(self, field.name) for field in fields(self)}
        return state | {
            "names": list(self.names),
            "areas": self.areas and list(self.areas),
            "neighbours": np.argwhere(np.triu(self.neighbours)),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> RegionSet:
        """The inverse of `to_state`."""
        names, areas = tuple(state["names"]), state["areas"] and tuple(state["areas"])
        check_size(len(names))
        neighbours = np.zeros((len(names), len(names)), dtype=bool)
        neighbours[tuple(state["neighbours"].T)] = True
        numbers = {name: state[name].astype(np.float64) for name in ("lat", "lon", "weights")}
        return cls(**{**state, **numbers, "names": names, "areas": areas, "neighbours": neighbours})

    def __len__(self) -> int:
        return len(self.names)

    def __repr__(self) -> str:
        return f"RegionSet({listing(self.names)})"

    def __reduce__(self) -> tuple[Any, ...]:
        # Leaves the caches behind, and keeps the copy's arrays read-only.
        return self.from_state, (self.to_state(),)

    def __deepcopy__(self, memo: object) -> RegionSet:
        return self

    def _at(self, lat: Doubles, lon: Doubles) -> Indices:
        if self.outlines is None:
            return sphere.nearest(self.lat, self.lon, lat, lon)
        if self.of_prefecture is None:
            return self._unpacked.at(lat, lon, _MARGIN_DEGREES)
        prefecture = self._unpacked.at(lat, lon, SEA_DEGREES)
        return np.where(prefecture >= 0, self.of_prefecture[prefecture], -1)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def _spellings(self) -> dict[Key | None, int]:
        keys = [key(name) for name in self.names]
        own = dict(zip(keys, range(len(self)), strict=True)) | dict.fromkeys(repeated(keys), -1)
        if self.of_prefecture is None:
            return own
        # Where the groups are numbered, a number must not be read as a prefecture's code.
        numbered = any(isinstance(name, int) for name in keys)
        return {
            spelling: int(self.of_prefecture[prefecture])
            for spelling, prefecture in japan.spellings().items()
            if not (numbered and isinstance(spelling, int))
        } | own

    @cached_property
    def _unpacked(self) -> Outlines:
        from geoloc_rs.regions.outlines import Outlines

        assert self.outlines is not None
        return Outlines(self.outlines)

    @cached_property
    def _shapes(self) -> Shapes:
        from geoloc_rs.regions.outlines import dissolve

        shapes = self._unpacked.shapes
        if self.of_prefecture is None:
            return shapes
        groups = (shapes[self.of_prefecture == index] for index in range(len(self)))
        return np.array([group[0] if len(group) == 1 else dissolve(group) for group in groups])


@cache
def prefectures(areas: int = 9) -> RegionSet:
    """Japan's prefectures in JIS order.

    Args:
        areas: 9 to have 東海 apart from 中部, or 8 for the usual areas.

    Returns:
        The 47 prefectures.

    Example:
        >>> gl.prefectures().areas[22], gl.prefectures(areas=8).areas[22]  # 愛知県
        ('東海', '中部')
    """
    if areas not in (8, 9):
        raise ValueError(f"`areas` must be 8 or 9, not {areas!r}")
    rows = japan.facts()
    neighbours = np.zeros((len(rows), len(rows)), dtype=bool)
    for index, row in enumerate(rows):
        for code in row["land_neighbours"].split() + row["sea_neighbours"].split():
            neighbours[index, int(code) - 1] = True
    lat, lon, population = (
        np.array([float(row[column]) for row in rows]) for column in ("lat", "lon", "population")
    )
    return RegionSet(
        tuple(row["name"] for row in rows),
        lat,
        lon,
        population,
        neighbours,
        tuple(row[f"area_of_{areas}"] for row in rows),
        np.arange(len(rows)),
        japan.outlines(),
    )


def _name(value: object) -> str:
    return "" if is_missing(value) else str(value).strip()
