"""Print the built-in locator's figures in docs/figures.md: python benches/linker.py"""

import csv
import sys
from pathlib import Path

import numpy as np
from corpora import POSTS, SHARED, read, records

import geoloc_rs as gl
from geoloc_rs.model.model import Model
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.linker import Linker
from geoloc_rs.regions.sphere import great_circle_km

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
import fit_linker

CORPORA = ("monuments", "buildings", "foundations")
PLACES = {"地名", "施設名", "GPE", "LOC", "FAC"}
PEOPLE = {"人名", "PERSON"}


def corpora():
    for corpus in CORPORA:
        texts, labels, _ = read(corpus, "test")
        without = fit_linker.fit([read(other, "train")[:2] for other in CORPORA if other != corpus])
        for name, linker in ("in domain", Linker()), ("left out", Linker(model=without)):
            found = Predictor(Model.builtin(linker)).locate(texts)
            right, sure = found.labels == labels, found.confidence >= 0.9
            print(
                f"{corpus}, {name}: accuracy {right.mean():.3f},",
                f"answered {found.answered.mean():.3f},",
                f"at 0.9 or more {sure.mean():.3f} of which right {right[sure].mean():.3f}",
            )


def posts(path):
    rows = records(path)
    pairs = list(zip(rows, gl.locate([row["text"] for row in rows]), strict=True))
    right = [where.region in row["accept"] for row, where in pairs if row["accept"]]
    fooled = [(where.probability or 0) >= 0.5 for row, where in pairs if not row["accept"]]
    print(
        f"{path.name}: {sum(right)} of {len(right)} right;",
        f"{sum(fooled)} of {len(fooled)} without a place at 0.5 or more",
    )


def mentions(name):
    """A mention counts if it overlaps a labelled span. The spans include places abroad."""
    rows = records(SHARED / "mentions" / f"{name}.jsonl.gz")
    on_place, on_anything, recalled, fooled = [], [], [], []
    for row, found in zip(rows, Linker().mentions([row["text"] for row in rows]), strict=True):
        gold = row["mentions"]
        overlap = np.array(
            [[m.start < g["end"] and g["start"] < m.end for g in gold] for m in found], bool
        ).reshape(len(found), len(gold))
        places, people = (
            np.isin([g["type"] for g in gold], list(kind)) for kind in (PLACES, PEOPLE)
        )
        on_place.extend(overlap[:, places].any(axis=1))
        on_anything.extend(overlap[:, ~people].any(axis=1))
        recalled.extend(overlap[:, places].any(axis=0))
        fooled.extend(overlap[:, people].any(axis=0))
    print(
        f"{name}: precision {np.mean(on_place):.3f} "
        f"({np.mean(on_anything):.3f} with organisations and the like), "
        f"recall {np.mean(recalled):.3f}, "
        f"people taken for places {np.mean(fooled):.3f} of {len(fooled)}"
    )


def reference(name):
    """Whether the gazetteer has each name, in that prefecture, and how far off its point is."""
    gazetteer, prefectures = gl.Gazetteer.builtin(), gl.prefectures()
    with (SHARED / "reference" / f"{name}.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    agree, km = [], []
    for row in rows:
        text = row["name"].split()[-1] + "駅" * (name == "stations")
        if entities := [entity for entity, _ in gazetteer.lookup(text) if entity.sites]:
            code = prefectures.find(row["prefecture"]) + 1
            there = [e for e in entities if any(site // 1000 == code for site in e.sites)]
            agree.append(bool(there))
            if points := [(e.lat, e.lon) for e in there if e.precision]:
                km.append(
                    great_circle_km(
                        *np.transpose(points), float(row["lat"]), float(row["lon"])
                    ).min()
                )
    print(
        f"{name}: {len(agree)} of {len(rows)} names known, "
        f"{np.mean(agree):.3f} in that prefecture, median {np.median(km):.1f} km off"
    )


if __name__ == "__main__":
    corpora()
    for path in POSTS / "test.jsonl", SHARED / "posts.jsonl":
        posts(path)
    for name in "stockmark", "gsd":
        mentions(name)
    for name in "municipal_offices", "stations", "landmarks":
        reference(name)
