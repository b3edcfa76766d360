"""Runs beyond the prefectures, and on little data: python benches/other_regions.py"""

import resource
import sys
import time

import numpy as np
from corpora import Part, path_of, read, records

import geoloc_rs as gl


def town_halls():
    """The 1,741 municipalities as regions, each at its town hall."""
    gazetteer = gl.Gazetteer.builtin()
    offices = gazetteer.municipalities
    return gl.RegionSet.from_points(
        [f"{code:05} {office.name}" for code, office in offices.items()],
        [office.lat for office in offices.values()],
        [office.lon for office in offices.values()],
    )


def labelled(corpus, part, regions):
    """The texts, labels and groups of the rows whose points lie in `regions`."""
    rows = [row for row in records(path_of(corpus, part)) if row.get("lat") is not None]
    found = gl.labels_from_points(*([row[key] for row in rows] for key in ("lat", "lon")), regions)
    pairs = zip(rows, found.labels, strict=True)
    return Part(*zip(*((r["text"], label, r["group"]) for r, label in pairs if label), strict=True))


def municipalities():
    regions = town_halls()
    train, test = (labelled("monuments", part, regions) for part in ("train", "test"))
    trained = gl.Locator(regions).fit(*train[:2], groups=train.groups)
    for name, locator in ("built-in", gl.Locator.builtin(regions=regions)), ("trained", trained):
        metrics = locator.evaluate(*test[:2])
        print(
            f"{len(regions)} municipalities, {name}: accuracy {metrics.accuracy:.3f}, "
            f"median {metrics.median_km:.0f} km, mean {metrics.mean_km:.0f} km"
        )


def time_by_municipality():
    """The first fit on some regions also measures them and sorts the gazetteer into them."""
    for regions in gl.prefectures(), town_halls():
        train, seconds = labelled("buildings", "train", regions), []
        for _ in range(3):
            start = time.perf_counter()
            gl.Locator(regions).fit(*train[:2], groups=train.groups)
            seconds.append(time.perf_counter() - start)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        print(
            f"buildings, {len(train.texts):,} rows, {len(regions):,} regions: "
            f"{seconds[0]:.1f} s at first, then {min(seconds):.1f} s; {peak:.1f} GB"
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
    time_by_municipality()
    municipalities()
    hundred_rows()
