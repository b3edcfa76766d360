"""Print the built-in locator's figures in docs/figures.md: python benches/linker.py

With --left-out it also refits the weights without each corpus, which takes minutes and PyTorch.
"""

import argparse
import sys
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from corpora import POSTS, SHARED, path_of, read, records

import geoloc_rs as gl
from geoloc_rs.model.model import Model
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places import weights
from geoloc_rs.places.linker import Linker

CORPORA = ("monuments", "buildings", "foundations")
PLACES = {"地名", "施設名", "GPE", "LOC", "FAC"}
PEOPLE = {"人名", "PERSON"}


def score(name, found, labels):
    right, sure = found.labels == labels, found.confidence >= 0.9
    print(
        f"{name}: accuracy {right.mean():.3f}, answered {found.answered.mean():.3f},",
        f"at 0.9 or more {sure.mean():.3f} of which right {right[sure].mean():.3f},",
        f"called abroad {found.abroad.mean():.4f}",
    )


def corpora():
    for corpus in CORPORA:
        texts, labels, _ = read(corpus, "test")
        score(corpus, gl.locate(texts), labels)
    print(
        f"sightings: called abroad {gl.locate(read('sightings', 'test').texts).abroad.mean():.4f}"
    )


def left_out():
    sys.path.append(str(Path(__file__).parents[1] / "scripts"))
    import fit_linker

    for corpus in CORPORA:
        texts, labels, _ = read(corpus, "test")
        others = [other for other in CORPORA if other != corpus]
        linker = Linker(weights=fit_linker.fit(weights.builtin(), SHARED, others))
        score(f"{corpus}, left out", Predictor(Model.builtin(linker)).locate(texts), labels)


def is_right(row, where):
    if row.get("status") == "abroad":
        return where.status == "abroad"
    if not row["accept"]:
        return (where.probability or 0) < 0.5
    municipality = row.get("municipality", where.municipality)
    return where.region in row["accept"] and where.municipality == municipality


def posts(path):
    right, abroad = defaultdict(list), []
    for row in records(path):
        where = gl.locate(row["text"], near=row.get("near"))
        kind = row.get("kind", "place" if row["accept"] else "no_place")
        right[kind].append(is_right(row, where))
        if row.get("status") == "abroad":
            country = where.country == row.get("country", where.country)
            abroad.append((where.region is not None, where.status == "abroad" and country))
    print(f"{path.name}:", ", ".join(f"{k} {sum(v)} of {len(v)}" for k, v in right.items()))
    if abroad:
        located, in_country = np.sum(abroad, axis=0)
        print(f"  of those abroad, {located} get a prefecture and {in_country} the right country")


def is_held_out(sentence):
    """The sentences that scripts/fit_linker.py does not read."""
    if "split" in sentence:
        return sentence["split"] != "train"
    return zlib.crc32(sentence["id"].split(":")[0].encode()) % 2 == 1


def mentions(name, rows):
    """A mention counts if it overlaps a labelled span."""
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
        f"recall {np.mean(recalled):.3f} of {len(recalled)}, "
        f"people taken for places {np.mean(fooled):.3f} of {len(fooled)}"
    )


def commonest(corpus, part):
    """The 100 commonest mentions, to be read for ordinary words."""
    texts = [row["text"] for row in records(path_of(corpus, part))]
    counts = Counter(Linker().link(texts).mention_columns()["surface"])
    print(f"{corpus}:", *(surface for surface, _ in counts.most_common(100)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--left-out", action="store_true")
    arguments = parser.parse_args()
    corpora()
    if arguments.left_out:
        left_out()
    for name in "fresh-valid", "fresh-test", "test":
        posts(POSTS / f"{name}.jsonl")
    for path in SHARED / "posts.jsonl", SHARED / "faults" / "texts.jsonl":
        posts(path)
    both = []
    for name in "stockmark", "gsd":
        rows = records(SHARED / "mentions" / f"{name}.jsonl.gz")
        mentions(f"{name}, held out", list(filter(is_held_out, rows)))
        both += rows
    mentions("both, held out", list(filter(is_held_out, both)))
    mentions("both, whole", both)
    commonest("chats", "all")
    commonest("visitors", "test")


if __name__ == "__main__":
    main()
