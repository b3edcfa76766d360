"""What answers say about the entities that the core refers to by number."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from geoloc_rs.places import knowledge
from geoloc_rs.places.columns import country_code
from geoloc_rs.places.entity import SEVERAL_COUNTRIES, Precision
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.regions import RegionSet, codes, prefectures
from geoloc_rs.support.arrays import Doubles

_DECIMALS = 5


class Place(NamedTuple):
    """Where in its region a text points, as `Location` describes it."""

    municipality: str | None
    municipality_code: str | None
    ward: str | None
    town: str | None
    lat: float
    lon: float
    precision: str


class Entry(NamedTuple):
    """An entity, as `Mention` describes it."""

    name: str
    kind: str
    id: str
    prefecture: str | None
    municipality: str | None
    municipality_code: str | None
    country: str | None
    lat: float | None
    lon: float | None
    precision: str | None


@dataclass(frozen=True, eq=False)
class Directory:
    """Describes each entity and place once, for all the batches of one linker."""

    gazetteer: Gazetteer
    regions: RegionSet
    _entries: dict[int, Entry] = field(default_factory=dict, repr=False)
    _places: dict[tuple[int, int, int], Place] = field(default_factory=dict, repr=False)

    @cached_property
    def prior(self) -> Doubles:
        """Each region's probability before a text is read."""
        return knowledge.prior(self.regions)

    def country(self, outcome: int) -> str | None:
        """The ISO 3166 code of one of the core's outcomes, if it is a single country."""
        return self._countries.get(outcome)

    def entry(self, entity: int) -> Entry:
        """One entity."""
        if entity not in self._entries:
            self._entries[entity] = self._entry(entity)
        return self._entries[entity]

    def place(self, region: int, municipality: int, anchor: int) -> Place:
        """A region, narrowed by a municipality's code unless 0, and by an entity unless -1."""
        key = region, municipality, anchor
        if key not in self._places:
            self._places[key] = self._place(*key)
        return self._places[key]

    def __reduce__(self) -> tuple[type, tuple[Gazetteer, RegionSet]]:
        return Directory, (self.gazetteer, self.regions)

    @cached_property
    def _countries(self) -> dict[int, str]:
        found = map(country_code, knowledge.countries(self.gazetteer).tolist())
        outcomes = enumerate(found, len(self.regions))
        return {outcome: code for outcome, code in outcomes if code != SEVERAL_COUNTRIES}

    def _entry(self, entity: int) -> Entry:
        gazetteer, japan = self.gazetteer, prefectures()
        sites = gazetteer.site_codes[slice(*gazetteer.site_bounds[entity : entity + 2])].tolist()
        prefecture, *others = set(map(codes.prefecture_index, sites)) or [None]
        prefecture = None if others else prefecture
        address = gazetteer.address(entity)
        point: tuple[float, float, str] | tuple[None, None, None] = None, None, None
        if not math.isnan(gazetteer.lat.item(entity)):
            point = self._point(entity)
        elif address.municipality is not None:
            point = self._point(gazetteer.municipalities[sites[0]])
        elif prefecture is not None:
            point = _office(japan, prefecture)
        country = "JP" if sites else gazetteer.country(entity)
        return Entry(
            gazetteer.name_of(entity),
            gazetteer.kind_names[gazetteer.kinds[entity]],
            gazetteer.id_of(entity),
            None if prefecture is None else japan.names[prefecture],
            address.municipality,
            address.municipality_code,
            None if country in ("", SEVERAL_COUNTRIES) else country,
            *point,
        )

    def _place(self, region: int, municipality: int, anchor: int) -> Place:
        gazetteer = self.gazetteer
        office = gazetteer.municipalities.get(municipality, -1)
        name = gazetteer.name_of(office) if office >= 0 else None
        digits = codes.digits(municipality) if municipality else None
        if anchor >= 0:
            address = gazetteer.address(anchor)
            return Place(name, digits, address.ward, address.town, *self._point(anchor))
        point = self._point(office) if office >= 0 else _office(self.regions, region)
        return Place(name, digits, None, None, *point)

    def _point(self, entity: int) -> tuple[float, float, str]:
        lat, lon = self.gazetteer.lat.item(entity), self.gazetteer.lon.item(entity)
        precision = Precision(self.gazetteer.precisions.item(entity))
        return round(lat, _DECIMALS), round(lon, _DECIMALS), precision.name.lower()


def _office(regions: RegionSet, region: int) -> tuple[float, float, str]:
    lat, lon = regions.lat.item(region), regions.lon.item(region)
    return round(lat, _DECIMALS), round(lon, _DECIMALS), Precision.REGION.name.lower()
