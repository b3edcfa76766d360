"""Print the accuracy table of docs/figures.md: python benches/accuracy.py [CORPUS...]

Every model learns from `train`, chooses its settings on `valid`, and is scored on `test`.
"""

import sys

import numpy as np
import peers
from corpora import WATCHER_REGIONS, read

import geoloc_rs as gl
from geoloc_rs.evaluation.significance import interval
from geoloc_rs.training.examples import Examples

CORPORA = ("monuments", "buildings", "foundations", "visitors", "watchers", "watchers/author")


def rows(name):
    corpus, _, per_author = name.partition("/")
    regions = gl.read_regions(WATCHER_REGIONS) if corpus == "watchers" else gl.prefectures()
    names, km = np.array(regions.names), regions.distances()
    parts = []
    for part in ("train", "valid", "test"):
        texts, labels, groups = read(corpus, part)
        examples = Examples.of(texts, labels, regions, groups, groups if per_author else None)
        parts.append((examples.texts, names[examples.y], examples.groups))
    train, valid, (texts, labels, groups) = parts
    truth = regions.indices(labels)

    ours = gl.Locator(regions).fit(*train[:2], groups=train[2], valid=valid[:2]).locate(texts)
    others = {
        "Locator, without valid": gl.Locator(regions)
        .fit(*train[:2], groups=train[2])
        .locate(texts)
        .labels,
        "Locator, likeliest": names[ours.probabilities.argmax(axis=1)],
        "Built-in": gl.Locator.builtin(regions=regions).locate(texts).labels,
        "MultinomialNB": peers.naive_bayes(train, valid).predict(texts),
    }
    settings = (peers.word_tfidf, (1, 10, 100)) if per_author else ()
    others["LinearSVC"] = peers.linear_svc(train, valid, *settings).predict(texts)
    if per_author:
        style = peers.linear_svc(train, valid, peers.style_tfidf, (1, 10, 100))
        others["LinearSVC, hiragana and punctuation"] = style.predict(texts)

    right, error = ours.guesses == truth, km[truth, ours.guesses]
    metrics = gl.evaluate(labels, ours.labels, regions=regions, confidence=ours.confidence)
    yield (
        name,
        "**Locator**",
        f"**{right.mean():.3f}**",
        f"**{error.mean():.0f}**",
        f"{metrics.calibration_error:.3f}",
        "",
        "",
    )
    for model, predicted in others.items():
        guesses = regions.indices(predicted)
        their_right, their_error = guesses == truth, km[truth, guesses]
        gain = "{:+.3f} to {:+.3f}".format(*interval(1.0 * right - their_right, groups))
        saved = "{:+.0f} to {:+.0f}".format(*interval(their_error - error, groups))
        yield "", model, f"{their_right.mean():.3f}", f"{their_error.mean():.0f}", "", gain, saved


if __name__ == "__main__":
    print("| Corpus | Model | Accuracy | Mean km | ECE | Locator's gain in accuracy | Km saved |")
    print("|---" * 7 + "|")
    for corpus in sys.argv[1:] or CORPORA:
        for row in rows(corpus):
            print("|", " | ".join(row), "|", flush=True)
