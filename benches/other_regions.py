"""Runs beyond the prefectures, and on little data: python benches/other_regions.py"""

import sys

import numpy as np
from corpora import path_of, read, records

import geoloc_rs as gl


def municipalities():
    """`monuments`, with each row labelled by the nearest of the 1,741 town halls."""
    gazetteer = gl.Gazetteer.builtin()
    offices = {code: gazetteer[index] for code, index in gazetteer.municipalities.items()}
    regions = gl.RegionSet.from_points(
        [f"{code:05} {office.name}" for code, office in offices.items()],
        [office.lat for office in offices.values()],
        [office.lon for office in offices.values()],
    )

    def labelled(part):
        rows = records(path_of("monuments", part))
        found = gl.labels_from_points(
            *([row[key] for row in rows] for key in ("lat", "lon")), regions
        )
        kept = [
            (row["text"], label, row["group"])
            for row, label in zip(rows, found.labels, strict=True)
            if label
        ]
        return tuple(zip(*kept, strict=True))

    train, test = labelled("train"), labelled("test")
    trained = gl.Locator(regions).fit(*train[:2], groups=train[2])
    for name, locator in ("built-in", gl.Locator.builtin(regions=regions)), ("trained", trained):
        metrics = locator.evaluate(*test[:2])
        print(
            f"{len(regions)} municipalities, {name}: accuracy {metrics.accuracy:.3f}, "
            f"median {metrics.median_km:.0f} km, mean {metrics.mean_km:.0f} km"
        )


def english():
    """Generated English posts: common words, and in two posts of three a word from one city."""
    cities = {
        "London": (51.51, -0.13),
        "Manchester": (53.48, -2.24),
        "Glasgow": (55.86, -4.25),
        "Cardiff": (51.48, -3.18),
    }
    local = [
        "tube thames soho oyster",
        "tram salford ginnel deansgate",
        "wee clyde aye subway",
        "cwtch taff senedd lush",
    ]
    common = [
        "rain",
        "today",
        "late",
        "again",
        "walk",
        "home",
        "coffee",
        "work",
        "match",
        "tonight",
    ]
    rng = np.random.default_rng(0)
    y = rng.integers(len(cities), size=3000)
    texts = [
        " ".join([*rng.choice(common, 6), *rng.choice(local[k].split(), int(rng.random() < 2 / 3))])
        for k in y
    ]
    labels = np.array(list(cities))[y]
    regions = gl.RegionSet.from_points(cities, *zip(*cities.values(), strict=True))
    metrics = (
        gl.Locator(regions).fit(texts[:2000], labels[:2000]).evaluate(texts[2000:], labels[2000:])
    )
    print(
        f"English: accuracy {metrics.accuracy:.3f} of a possible 0.75;",
        f"MeCab imported: {'MeCab' in sys.modules}",
    )


def hundred_rows():
    train, test = read("monuments", "train"), read("monuments", "test")
    draws = [np.random.default_rng(seed).permutation(len(train.texts))[:100] for seed in range(10)]
    first, *scores = (
        gl.Locator().fit(np.take(train.texts, rows), np.take(train.labels, rows)).score(*test[:2])
        for rows in [np.arange(100), *draws]
    )
    print(
        f"100 rows: the first {first:.3f}; ten draws {np.mean(scores):.3f} "
        f"({min(scores):.3f} to {max(scores):.3f}); "
        f"built-in {gl.Locator.builtin().score(*test[:2]):.3f}"
    )


if __name__ == "__main__":
    english()
    municipalities()
    hundred_rows()
