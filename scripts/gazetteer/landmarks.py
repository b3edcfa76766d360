"""Our own tables of landmarks. Their points are model-labelled, and so are checked."""

from collections import defaultdict
from collections.abc import Iterator

from gazetteer.outlines import Outlines
from gazetteer.sources import own_rows
from geoloc_rs.places.entity import Entity, Form, Precision, Spelling
from geoloc_rs.places.name_table import PlaceTable
from geoloc_rs.regions import codes

KYOTO = 26100
# One point says little about where on these kinds of thing a writer is.
WIDE = ("area", "island", "lake", "river", "sea", "road", "railway", "province")
NOT_A_SPOT = ("dish", "product", "team", "company", "media", "event")


def add_landmarks(entities: list[Entity], outlines: Outlines) -> list[str]:
    """Add our tables, and list the points that lie outside their municipalities.

    A row for a place that is already there adds its aliases, its fame and any closer point.
    """
    table = PlaceTable(entity for entity in entities if entity.kind in ("municipality", "ward"))
    known = defaultdict(list)
    for entity in entities:
        if entity.kind not in ("town", "former_municipality"):
            aliases = entity.spellings if entity.kind == "school" else []
            for name in [entity.name, *(alias.text for alias in aliases)]:
                known[name].append(entity)
    misplaced = []
    for row in own_rows("places/*.csv"):
        new = table.entity({**row, "lat": None, "lon": None})
        if row.get("lat") and not _move(new, float(row["lat"]), float(row["lon"]), outlines):
            misplaced.append(f"{new.name} ({row['lat']}, {row['lon']}) is not in {row['location']}")
        if new.kind == "school":
            new.spellings += _school_spellings(new)
        if old := next((old for old in known[new.name] if _same_place(old, new)), None):
            _merge(old, new)
            continue
        if new.kind == "station" and new.precision == Precision.NEIGHBORHOOD:
            new.spellings.append(Spelling(new.name.removesuffix("駅"), Form.SHORT))
        elif new.kind in ("municipality", "station"):
            new.kind = "place"
        for station in known[new.name + "駅"]:
            if new.kind == "neighborhood" and station.sites.keys() == new.sites.keys():
                new.lat, new.lon, new.ward = station.lat, station.lon, station.ward
                new.precision = Precision.NEIGHBORHOOD
        known[new.name].append(new)
        entities.append(new)
    return misplaced


def kyoto_streets() -> Iterator[Entity]:
    """The streets of Kyoto's grid. Each has only the coordinate that is the same all along it."""
    for row in own_rows("kyoto-streets.csv"):
        spellings = [Spelling(row["name"] + ending, Form.LOCAL) for ending in ("", "通", "通り")]
        lat, lon = float(row["lat"] or "nan"), float(row["lon"] or "nan")
        yield Entity(row["name"] + "通", "grid_street", {KYOTO: 1}, 2, spellings, lat, lon)


def _move(entity: Entity, lat: float, lon: float, outlines: Outlines) -> bool:
    """Give an entity its own point, unless that fails the check."""
    if not outlines.hold(entity.sites, lat, lon):
        return False
    entity.lat, entity.lon = lat, lon
    if entity.kind in WIDE + NOT_A_SPOT:
        is_local = len(entity.sites) == 1 and codes.is_municipality(min(entity.sites))
        is_compact = is_local or entity.kind in ("island", "lake")
        entity.precision = Precision.MUNICIPALITY if is_compact else Precision.REGION
    else:
        entity.precision = Precision.NEIGHBORHOOD
        if len(entity.sites) == 1:
            entity.ward = entity.ward or outlines.ward_at(min(entity.sites), lat, lon)
    return True


def _school_spellings(school: Entity) -> list[Spelling]:
    texts = [spelling.text for spelling in school.all_spellings()]
    return [Spelling(text.replace("高校", "高等学校")) for text in texts if "高校" in text]


def _merge(old: Entity, new: Entity) -> None:
    old.spellings += new.spellings
    old.prominence = max(old.prominence, new.prominence)
    if new.precision > old.precision and old.kind not in ("prefecture", "municipality", "ward"):
        old.lat, old.lon, old.precision = new.lat, new.lon, new.precision
        old.sites, old.ward, old.town = new.sites, new.ward, ""


def _same_place(old: Entity, new: Entity) -> bool:
    """Whether two entities of one name are one thing."""
    return any(
        a in (b, codes.whole_prefecture(b)) or b == codes.whole_prefecture(a)
        for a in old.sites
        for b in new.sites
    )
