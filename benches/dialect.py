"""Print the figures in docs/dialect.md: python benches/dialect.py [valid]

With `valid`, the sets that are kept for reporting are not read.
"""

import sys
import time
import zlib
from dataclasses import replace

import numpy as np
from corpora import POSTS, SHARED, read, records

import geoloc_rs as gl
from geoloc_rs import _core
from geoloc_rs.model.model import Model
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.dialect import builtin_forms
from geoloc_rs.places.linker import Linker

JAPAN = gl.prefectures()
AREA_OF = dict(zip(JAPAN.names, JAPAN.areas, strict=True))
KINKI = ["大阪府", "兵庫県", "京都府", "奈良県", "滋賀県", "和歌山県", "三重県"]


def by_dialect_alone(texts):
    """Each text's answer, and whether it has one that no place name supports."""
    found = gl.locate(texts)
    return found, found.answered & ~Linker().link(texts).has_evidence


def kansai():
    rows = records(SHARED / "corpora" / "dialect" / "kansai.jsonl.gz")
    for name, in_dialect in ("Kansai lines", True), ("their standard twins", False):
        texts = [row["text"] for row in rows if row["kansai"] == in_dialect]
        found, alone = by_dialect_alone(texts)
        inside = np.array([where.region in KINKI for where in found])
        print(
            f"{name}, {len(texts)}: in 近畿 {inside.mean():.3f},",
            f"by dialect alone {np.mean(inside & alone):.3f},",
            f"elsewhere {np.mean(found.answered & ~inside):.3f}",
        )


def posts(part):
    rows = records(POSTS / f"dialect-{part}.jsonl")
    pairs = list(zip(rows, gl.locate([row["text"] for row in rows]), strict=True))
    accepted = [where.region in row["accept"] for row, where in pairs]
    in_area = [AREA_OF.get(where.region) == AREA_OF[row["prefecture"]] for row, where in pairs]
    print(
        f"dialect posts, {part}, {len(rows)}:",
        f"where that dialect is spoken {np.mean(accepted):.3f},",
        f"there or in the writer's area {np.logical_or(accepted, in_area).mean():.3f},",
        f"the writer's prefecture {np.mean([w.region == r['prefecture'] for r, w in pairs]):.3f},",
        f"no answer {np.mean([where.region is None for _, where in pairs]):.3f}",
    )


def faults():
    rows = [row for row in records(SHARED / "faults" / "texts.jsonl") if row["kind"] == "dialect"]
    right = sum(gl.locate(row["text"]).region in row["accept"] for row in rows)
    print(f"known faults: {right} of {len(rows)} right")


def everybody(name, texts, labels=None):
    found, alone = by_dialect_alone(texts)
    line = f"{name}, {len(texts):,}: answered by dialect alone {alone.sum()} ({alone.mean():.3%})"
    if labels is not None:
        rows = np.flatnonzero(alone).tolist()
        in_area = np.mean([AREA_OF[found[row].region] == AREA_OF[labels[row]] for row in rows])
        line += f", of which in the writer's area {in_area:.2f}"
    print(line)


def chats(*, unseen):
    rows = records(SHARED / "corpora" / "chats" / "all.jsonl.gz")
    rows = [row for row in rows if zlib.crc32(str(row["author"]).encode()) // 5 % 2 == unseen]
    return [row["text"] for row in rows], [row["label"] for row in rows]


def corpora(part):
    """The built-in locator's accuracy with dialect and without it."""
    model = Model.builtin(Linker())
    weights = {name: rows for name, rows in model.for_texts.weights.items() if name != "dialect"}
    names_only = replace(model, for_texts=replace(model.for_texts, weights=weights))
    for corpus in ("monuments", "buildings", "foundations", "visitors"):
        texts, labels, _ = read(corpus, part)
        right, without = (
            np.mean(Predictor(each).locate(texts).labels == labels) for each in (model, names_only)
        )
        print(f"{corpus}, {part}: accuracy {right:.4f}, without dialect {without:.4f}")


def cost(texts):
    """Matching is timed against an empty table, since the linker normalises each text anyway."""

    def seconds(run):
        times = []
        for _ in range(5):
            start = time.process_time()
            run()
            times.append(time.process_time() - start)
        return min(times)

    forms, linker = builtin_forms(), Linker()
    no_forms = _core.Dialect([], [])
    matching = seconds(lambda: forms.find(texts)) - seconds(lambda: no_forms.find(texts, 1))
    print(f"matching: {matching / seconds(lambda: linker.link(texts, 1)):.1%} of the linker's time")
    for text in "今日は眠いので早く寝ます", "ほんまに眠いわ、あかん":
        per_call = seconds(lambda text=text: [gl.locate(text) for _ in range(1000)])
        print(f"one call on {text}: {1000 * per_call:.0f} µs")
    print(f"loading the table: {1000 * seconds(builtin_forms.__wrapped__):.1f} ms")


if __name__ == "__main__":
    reporting = sys.argv[1:] != ["valid"]
    part = "test" if reporting else "valid"
    if reporting:
        kansai()
    posts(part)
    faults()
    messages, homes = chats(unseen=reporting)
    everybody("chats, unseen half" if reporting else "chats, studied half", messages, homes)
    everybody(f"visitors, {part}", *read("visitors", part)[:2])
    everybody(f"watchers, {part}", read("watchers", part).texts)
    corpora(part)
    cost(messages)
