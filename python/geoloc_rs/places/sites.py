"""Where a gazetteer's entities lie in any set of regions."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.places.entity import Precision
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.regions import RegionSet, codes, prefectures
from geoloc_rs.support.arrays import Floats, Indices


class Sites(NamedTuple):
    """Shares of entities in regions, in the order of the entities."""

    entities: Indices
    regions: Indices
    municipalities: NDArray[np.uint16]
    shares: Floats


def place(gazetteer: Gazetteer, regions: RegionSet) -> Sites:
    """Put each site in its region. What lies in none is left out."""
    entities = np.repeat(np.arange(len(gazetteer)), gazetteer.site_counts)
    municipalities = np.where(codes.is_municipality(gazetteer.site_codes), gazetteer.site_codes, 0)
    if regions.of_prefecture is None:
        sites = _by_coordinates(gazetteer, regions, entities, municipalities)
    else:
        found = regions.of_prefecture[codes.prefecture_index(gazetteer.site_codes)]
        sites = Sites(entities, found, municipalities, gazetteer.site_shares)
    inside = sites.regions >= 0
    return Sites._make(column[inside] for column in sites)


def _by_coordinates(
    gazetteer: Gazetteer, regions: RegionSet, entities: Indices, municipalities: NDArray[np.uint16]
) -> Sites:
    points = np.append(gazetteer.lat + 1j * gazetteer.lon, np.nan)
    offices = np.full(2**16, -1)
    offices[list(gazetteer.municipalities)] = list(gazetteer.municipalities.values())
    own = (gazetteer.precisions > Precision.REGION) & (gazetteer.site_counts <= 1)
    at = np.where(own[entities], entities, offices[municipalities])
    abroad = np.flatnonzero(own & (gazetteer.site_counts == 0))
    distinct, inverse = np.unique(points[np.append(at, abroad)], return_inverse=True)
    found = regions.at(distinct.real, distinct.imag)[inverse]
    parts = [
        Sites(entities, found[: len(at)], municipalities, gazetteer.site_shares),
        Sites(
            abroad,
            found[len(at) :],
            np.zeros(len(abroad), np.uint16),
            np.ones(len(abroad), np.float32),
        ),
    ]

    # A site known only by its prefecture is spread over the regions there.
    japan = prefectures()
    homes = japan.at(regions.lat, regions.lon)
    holders = regions.at(japan.lat, japan.lon)
    site_prefectures = codes.prefecture_index(gazetteer.site_codes)
    for prefecture in range(len(japan)):
        vague = np.flatnonzero((at < 0) & (site_prefectures == prefecture))
        members = np.union1d(np.flatnonzero(homes == prefecture), holders[prefecture])
        members = members[members >= 0]
        weights = regions.weights[members] + 1e-9
        shares = np.outer(gazetteer.site_shares[vague], weights / weights.sum()).ravel()
        parts.append(
            Sites(
                entities[vague].repeat(len(members)),
                np.tile(members, len(vague)),
                np.zeros(len(shares), np.uint16),
                shares.astype(np.float32),
            )
        )
    joined = Sites._make(map(np.concatenate, zip(*parts, strict=True)))
    order = joined.entities.argsort(kind="stable")
    return Sites._make(column[order] for column in joined)
