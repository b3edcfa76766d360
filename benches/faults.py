"""Print how many texts of each kind are answered right: python benches/faults.py FILE..."""

import sys
from collections import defaultdict
from pathlib import Path

from corpora import records

import geoloc_rs as gl
from geoloc_rs.regions.sphere import great_circle_km


def is_right(row):
    """Whether the built-in locator's answer is all that a row asks for."""
    where = gl.locate(row["text"], near=row.get("near"))
    is_elsewhere = where.region is None if row.get("unanswered") else (where.probability or 0) < 0.5
    same = [name for name in ("status", "country", "municipality") if name in row]
    return (
        (where.region in row["accept"] if row["accept"] else is_elsewhere)
        and all(getattr(where, name) == row[name] for name in same)
        and (where.probability or 0) >= row.get("least", 0)
        and set(row.get("mentions", [])) <= {each.municipality for each in where.mentions}
        and (
            "km" not in row
            or great_circle_km(where.lat, where.lon, row["lat"], row["lon"]) <= row["km"]
        )
    )


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        right = defaultdict(list)
        for row in records(path):
            right[row.get("kind", "any")].append(is_right(row))
        print(f"{path.name}: {sum(map(sum, right.values()))} of {sum(map(len, right.values()))}")
        print(*(f"  {kind} {sum(own)} of {len(own)}" for kind, own in right.items()), sep="\n")
