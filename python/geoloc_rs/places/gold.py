"""Links that the user supplies, under the name that the manual gives them."""

from geoloc_rs.places.paper.gold import read_links

__all__ = ["read_links"]
