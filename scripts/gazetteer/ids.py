"""An id stands for one place, and never changes. `data/ids.txt.gz` lists those that were given out.

A new place's id is made of its kind, its code and its name. If a listed place's kind or code is
edited, it is recognised by its name and its prefecture, and keeps its id.
"""

import gzip
import math
from collections import Counter, defaultdict

from gazetteer.tables import DATA
from geoloc_rs.places.entity import Entity
from geoloc_rs.places.gazetteer import Gazetteer

REGISTER = DATA / "ids.txt.gz"


def given_out() -> set[str]:
    """The ids in the register."""
    return set(gzip.decompress(REGISTER.read_bytes()).decode().splitlines())


def assign_ids(places: list[Entity]) -> list[str]:
    """Give each place its id, and add the new ones to the register.

    Raises:
        SystemExit: If an id in the register no longer has a place.
    """
    plain = Gazetteer.from_entities(places).core
    made, known = [plain.id(at) for at in range(len(places))], given_out()
    counts = Counter(made)
    # Namesakes in one municipality are told apart by their points.
    ids = [
        f"{each}@{place.lat:.2f},{place.lon:.2f}" if counts[each] > 1 else each
        for each, place in zip(made, places, strict=True)
    ]
    unclaimed = defaultdict(list)
    for old in sorted(known - set(ids)):
        unclaimed[_identity(old)].append(old)
    for at, place in enumerate(places):
        if ids[at] not in known and (olds := unclaimed[_identity(ids[at])]):
            ids[at] = min(olds, key=lambda old, place=place: _distance(old, place))
            olds.remove(ids[at])
        place.id = ids[at] if ids[at] != made[at] else ""
    if lost := [old for olds in unclaimed.values() for old in olds]:
        raise SystemExit(f"no place has these ids; restore it or take them off {REGISTER}: {lost}")
    if shared := [each for each, count in Counter(ids).items() if count > 1]:
        raise SystemExit(f"each of these ids stands for several rows: {shared}")
    REGISTER.write_bytes(gzip.compress("".join(f"{i}\n" for i in sorted(ids)).encode(), mtime=0))
    return ids


def _identity(place_id: str) -> tuple[str, str]:
    """The prefecture or country in an id, and the name. An area code needs only its digits."""
    kind, code, name = place_id.partition("@")[0].split(":", 2)
    return "" if kind == "area_code" else code[:2], name


def _distance(place_id: str, place: Entity) -> float:
    point = place_id.partition("@")[2]
    return math.dist(map(float, point.split(",")), (place.lat, place.lon)) if point else 0
