"""Our own tables of landmarks. Their points are model-labelled, and so are checked."""

import re
from collections import defaultdict
from collections.abc import Iterator

from gazetteer.outlines import Outlines
from gazetteer.tables import own_rows
from gazetteer.words import WELL_KNOWN
from geoloc_rs.places.entity import GROUPS, PRECISIONS, Entity, Form, Precision, Spelling
from geoloc_rs.places.name_table import PlaceTable
from geoloc_rs.regions import codes

KYOTO = 26100
# Other ways to write the start or the end of a name of each kind.
VARIANTS = {
    "school": {"高校$": ["高等学校"], "(?<=...)高校$": ["高"]},
    "interchange": {"IC$": ["インター", "インターチェンジ"], "JCT$": ["ジャンクション"]},
    "service_area": {"SA$": ["サービスエリア"], "PA$": ["パーキングエリア", "パーキング"]},
    "roadside_station": {"^道の駅(.+)": [r"道の駅「\1」", r"道の駅 \1", r"道の駅・\1"]},
    "onsen": {"温泉郷$": ["温泉"]},
}


def add_landmarks(entities: list[Entity], outlines: Outlines) -> list[str]:
    """Add our tables, and list the points that lie outside their municipalities.

    A row for a place that is already there adds its aliases, its fame and any closer point.
    """
    table = PlaceTable(entities)
    known = defaultdict(list)
    for entity in entities:
        if entity.kind not in ("town", "former_municipality"):
            aliases = entity.spellings if entity.kind == "school" else []
            for name in [entity.name, *(alias.text for alias in aliases)]:
                known[name].append(entity)
    towns = {(min(e.sites), e.name.removesuffix("町")): e for e in entities if e.kind == "town"}
    misplaced = []
    for row in own_rows("places/*.csv"):
        new = table.entity({**row, "lat": None, "lon": None})
        if row.get("lat") and not _move(new, float(row["lat"]), float(row["lon"]), outlines):
            misplaced.append(f"{new.name} ({row['lat']}, {row['lon']}) is not in {row['location']}")
        new.spellings += _variants(new)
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
        if new.kind == "neighborhood" and (town := towns.get((min(new.sites), new.name))):
            # 銀座4丁目 is in the town, which is known for the district's sake.
            town.prominence = max(town.prominence, new.prominence - 1)
        if GROUPS[new.kind] == "school" and new.precision <= Precision.WARD:
            _move_to_namesake(new, towns)
        known[new.name].append(new)
        entities.append(new)
    _add_local_aliases(entities)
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
    entity.lat, entity.lon, entity.town = lat, lon, ""
    # One point says little about where on a river, or with a dish, a writer is.
    if (most := PRECISIONS[entity.kind]) <= Precision.MUNICIPALITY:
        is_local = len(entity.sites) == 1 and codes.is_municipality(min(entity.sites))
        is_compact = is_local or most == Precision.MUNICIPALITY
        entity.precision = Precision.MUNICIPALITY if is_compact else Precision.REGION
    else:
        entity.precision = Precision.NEIGHBORHOOD
        if len(entity.sites) == 1:
            entity.ward = entity.ward or outlines.ward_at(min(entity.sites), lat, lon)
    return True


def _move_to_namesake(school: Entity, towns: dict[tuple[int, str], Entity]) -> None:
    """Put a school without a point in the town of its municipality that it is named after."""
    town = towns.get((min(school.sites), school.name.removesuffix("高校")))
    if town and town.precision == Precision.NEIGHBORHOOD and school.ward in (0, town.ward):
        school.lat, school.lon, school.precision = town.lat, town.lon, town.precision
        school.ward, school.town = town.ward, town.name


def _add_local_aliases(entities: list[Entity]) -> None:
    """Let a sight share a famous name that it ends with: 敦賀赤レンガ倉庫 is a 赤レンガ倉庫."""
    sights = [each for each in entities if GROUPS[each.kind] in ("sight", "facility")]
    famous = {s.text for e in sights if e.prominence >= WELL_KNOWN for s in e.all_spellings()}
    for sight in sights:
        own = {spelling.text for spelling in sight.all_spellings()}
        rests = {sight.name[start:] for start in (2, 3) if len(sight.name) >= start + 4}
        sight.spellings += map(Spelling, sorted(rests & famous - own))


def _variants(entity: Entity) -> list[Spelling]:
    return [
        Spelling(re.sub(pattern, other, text))
        for text, *_ in entity.all_spellings()
        for pattern, others in VARIANTS.get(entity.kind, {}).items()
        for other in others
        if re.search(pattern, text)
    ]


def _merge(old: Entity, new: Entity) -> None:
    old.spellings += new.spellings
    old.prominence = max(old.prominence, new.prominence)
    if new.precision > old.precision and old.kind not in ("prefecture", "municipality", "ward"):
        old.lat, old.lon, old.precision = new.lat, new.lon, new.precision
        old.sites, old.ward, old.town = new.sites, new.ward, new.town


def _same_place(old: Entity, new: Entity) -> bool:
    """Whether two entities of one name are one thing."""
    return any(
        a in (b, codes.whole_prefecture(b)) or b == codes.whole_prefecture(a)
        for a in old.sites
        for b in new.sites
    )
