"""The regions that texts are assigned to: Japan's prefectures, or any other set."""

from geoloc_rs.regions import costs
from geoloc_rs.regions.files import read_regions
from geoloc_rs.regions.region_set import RegionSet, prefectures

__all__ = ["RegionSet", "costs", "prefectures", "read_regions"]
