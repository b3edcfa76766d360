"""Print how well the linker reads real text: python benches/reading.py [--test] [--ginza]

By default it fits weights without the `valid` labels and scores those, as tuning needs. `--test`
scores the shipped weights on the texts that were set aside. `--ginza` adds GiNZA's spans.
"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from corpora import SHARED, path_of, records
from sklearn.metrics import roc_auc_score

import geoloc_rs as gl
from geoloc_rs.evaluation.markdown import markdown_table
from geoloc_rs.model.model import Model
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.linker import Linker
from geoloc_rs.regions import codes

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from reader import labels
from reader.fit import fit

# GiNZA's labels for what we call places. The second paper's list has companies and events too.
NOT_PLACES = """Company Corporation_Other Earthquake Game Government International_Organization
    Occasion_Other Organization_Other Pro_Sports_Organization Religious_Festival Show_Organization
    Sports_League Sports_Organization_Other War""".split()  # noqa: SIM905


def f1(texts, spans):
    """Of exact place spans."""
    gold = [{mark[:2] for mark in each.marks if mark.type == "place"} for each in texts]
    right = sum(len(own & set(found)) for own, found in zip(gold, spans, strict=True))
    return f"{2 * right / (sum(map(len, gold)) + sum(map(len, spans))):.3f}"


def ginza_spans(texts):
    from geoloc_rs.places.paper import ginza

    kept = ginza.LABELS - set(NOT_PLACES)
    parsed = ginza.model().pipe([each.text for each in texts], batch_size=32)
    return [[(e.start_char, e.end_char) for e in doc.ents if e.label_ in kept] for doc in parsed]


def row_of(name, texts, predictor, with_ginza):
    found = predictor.locate([each.text for each in texts])
    places = [[m for m in where.mentions if m.type == "place"] for where in found]
    roles, prefectures, settings = [], [], []
    for each, mentions, where in zip(texts, places, found, strict=True):
        for mark in (mark for mark in each.marks if mark.type == "place" and mark.role):
            read = next((m for m in mentions if m.start < mark.end and mark.start < m.end), None)
            roles += [(read.role == mark.role, mark.role == "other")] if read else []
            if read and (mark.place or "").isdigit():
                prefectures.append(read.prefecture == name_of(mark.place))
        if (each.setting or "").isdigit():
            settings.append(where.region == name_of(each.setting))
        elif each.setting not in (None, "JP"):
            settings.append(where.status == "abroad")
    shares = [
        *(np.mean(roles, axis=0) if roles else [None] * 2),
        *map(mean, (prefectures, settings)),
    ]
    return [
        name,
        str(sum(mark.type == "place" for each in texts for mark in each.marks)),
        f1(texts, [[(m.start, m.end) for m in own] for own in places]),
        f1(texts, ginza_spans(texts)) if with_ginza else "",
        *("" if share is None else f"{share:.0%}" for share in shares),
    ]


def mean(hits):
    return np.mean(hits) if hits else None


def name_of(code):
    return gl.prefectures().names[codes.prefecture_index(int(code))]


def names_and_roles(predictor, part, with_ginza):
    by_genre = defaultdict(list)
    for each in labels.real(SHARED, part):
        by_genre[each.genre].append(each)
    by_genre["All five"] = [each for own in by_genre.values() for each in own]
    for each in labels.public(SHARED, held_out=True):
        by_genre[each.genre].append(each)
    header = ["Texts", "Places", "F1", "GiNZA's", "Role", "Always `other`", "Prefecture", "Setting"]
    rows = [row_of(name, texts, predictor, with_ginza) for name, texts in by_genre.items()]
    print(markdown_table([header, *rows]), end="\n\n")


def on_site(predictor, parts):
    """Whether the writer of a report is in the prefecture of each mention, and of the answer."""
    rows = [row for part in parts for row in records(path_of("reports", part))]
    found = list(zip(predictor.locate([row["text"] for row in rows]), rows, strict=True))
    of_mentions = [
        (m.on_site, m.prefecture == row["label"])
        for where, row in found
        for m in where.mentions
        if m.prefecture
    ]
    of_answers = [
        (w.on_site, w.region == row["label"]) for w, row in found if w.on_site is not None
    ]
    for name, pairs in ("mentions", of_mentions), ("answers", of_answers):
        chance, is_there = np.array(pairs).T
        bins = np.minimum(chance * 10, 9).astype(int)
        error = np.abs(np.bincount(bins, chance - is_there)).sum() / len(chance)
        auc = roc_auc_score(is_there, chance)
        print(f"on_site of {len(pairs)} {name}: AUC {auc:.3f}, calibration error {error:.3f}")


def pinned_by_near(predictor):
    rows = [row for part in ("train", "valid", "test") for row in records(path_of("reports", part))]
    texts = [row["text"] for row in rows if row["label"] != "宮城県"]
    plain, near = predictor.locate(texts), predictor.changed(near="宮城県").locate(texts)
    pinned = [
        after
        for before, after in zip(plain, near, strict=True)
        if after.region == "宮城県" and after.municipality and before.region != "宮城県"
    ]
    print(f"Posts from elsewhere that near=宮城県 pins to a municipality there: {len(pinned)}")
    return pinned


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--test", action="store_true")
    parser.add_argument("--ginza", action="store_true")
    arguments = parser.parse_args()
    weights = None if arguments.test else fit(SHARED, gl.Gazetteer.builtin(), ("train",))
    predictor = Predictor(Model.builtin(Linker(weights=weights)))
    names_and_roles(predictor, "test" if arguments.test else "valid", arguments.ginza)
    on_site(predictor, ("valid", "test") if arguments.test else ("valid",))
    pinned_by_near(predictor)


if __name__ == "__main__":
    main()
