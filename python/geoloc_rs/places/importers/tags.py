"""The kind of a place, from OpenStreetMap's tags or another list's categories."""

from collections.abc import Mapping

from geoloc_rs.places.entity import GROUPS

# Where a list says what a thing is, the most telling first.
KEYS = (
    *("kind", "categories.primary", "basic_category", "amenity", "tourism", "leisure", "historic"),
    *("natural", "aeroway", "railway", "waterway", "shop", "junction", "highway", "man_made"),
    *("place", "subtype", "office", "landuse", "building"),
)
# A value that is itself one of our kinds, such as hotel or park, needs no entry.
_TAGS = {
    "airport": "aerodrome",
    "coast": "beach cape",
    "crossing": "traffic_signals junction",
    "hall": "library community_centre cinema theatre arts_centre",
    "hospital": "clinic",
    "hotel": "hostel guest_house motel",
    "interchange": "motorway_junction",
    "lake": "water",
    "mountain": "peak volcano",
    "office": "townhall police fire_station post_office",
    "onsen": "hot_spring public_bath",
    "railway": "rail subway light_rail monorail",
    "river": "stream canal",
    "road": "motorway trunk primary secondary tertiary unclassified residential pedestrian",
    "school": "kindergarten",
    "service_area": "services rest_area",
    "shop": "restaurant cafe fast_food",
    "sight": "attraction viewpoint monument garden place_of_worship",
    "station": "halt tram_stop bus_stop",
    "university": "college",
}
# A list adds no government or town: addresses would then have two readings.
_IMPORTED = ("station", "route", "nature", "sight", "facility", "school")
_KINDS = {kind: kind for kind, group in GROUPS.items() if group in _IMPORTED}
_KINDS |= {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}


def kind_of(tags: Mapping[str, str | None]) -> str:
    """One of the kinds in `data/kinds.csv`.

    Example:
        >>> kind_of({"highway": "traffic_signals"}), kind_of({"shop": "books"}), kind_of({})
        ('crossing', 'shop', 'place')
    """
    for key in KEYS:
        if (value := tags.get(key)) and (kind := _KINDS.get(value)):
            return kind
        if value and key in ("shop", "junction", "office"):
            return _KINDS[key]
    return "place"
