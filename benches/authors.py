"""Print the tables of docs/authors.md: python benches/authors.py [TABLE...]

The tables are `builtin`, `trained`, `others`, `speed` and `memory`. Every author of
`chats` is scored by weights that were fitted without that author's fold.
"""

import resource
import sys
import time
import zlib
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from unittest import mock

import numpy as np
from corpora import SHARED, WATCHER_REGIONS, read
from scipy.stats import binomtest

import geoloc_rs as gl
from geoloc_rs.evaluation.markdown import markdown_table
from geoloc_rs.model import builtin, predictor

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from fit_residence import Corpus, read_chats
from reader.examples import is_studied

FOLDS, SURE = 5, 0.8
NAMES, MESSAGES, LABELS = read_chats(SHARED / "corpora" / "chats" / "all.jsonl.gz")
FOLD_OF = np.array([zlib.crc32(name.encode()) % FOLDS for name in NAMES])
# The reader learned from where these authors live, so the others are the fair test.
STUDIED = np.array([is_studied(name) for name in NAMES])
PARTS = {"All": np.ones(len(NAMES), bool), "Studied half": STUDIED, "Other half": ~STUDIED}
HOMES = gl.prefectures().indices(LABELS)


@cache
def fitted():
    corpus = Corpus.of(MESSAGES, LABELS)
    return [corpus.fit(fold != FOLD_OF) for fold in range(FOLDS)]


@contextmanager
def shipping(weights):
    """Make the package answer with these weights in place of its own."""
    with (
        mock.patch.object(builtin, "shipped_weights", return_value=weights),
        mock.patch.dict(builtin.AUTHOR_WEIGHTS, weights.fusion),
    ):
        builtin.shipped_fusion.cache_clear()
        predictor._builtin.cache_clear()
        yield


def rows(authors, most=None):
    """The texts of these authors, and the author of each."""
    texts = [text for author in authors for text in MESSAGES[author][:most]]
    return texts, np.repeat(authors, [len(MESSAGES[author][:most]) for author in authors])


def cross_validated(locator_for, most=None):
    """For each author: the probability of each region, the guess, and whether it is given."""
    probabilities = np.zeros((len(NAMES), len(gl.prefectures())))
    guesses, located = np.zeros(len(NAMES), int), np.zeros(len(NAMES), bool)
    for fold, weights in enumerate(fitted()):
        tested = np.flatnonzero(fold == FOLD_OF)
        texts, by = rows(tested, most)
        with shipping(weights):
            found = locator_for(np.flatnonzero(fold != FOLD_OF)).locate(texts, by=by)
        firsts = by.searchsorted(tested)
        probabilities[tested], guesses[tested] = found.probabilities[firsts], found.guesses[firsts]
        located[tested] = [found[row].status == "located" for row in firsts.tolist()]
    return probabilities, guesses, located


def share(hits):
    """A share with its 95% Wilson interval."""
    if not len(hits):
        return "none"
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return f"{hits.mean():.2f} ({low:.2f}–{high:.2f})"


def show(measures):
    """Each measure is a pair: which authors it is true of, and which it is taken among."""
    header = ["Measure", *(f"{name}, {part.sum()}" for name, part in PARTS.items())]
    body = [
        [name, *(share(hits[among & part]) for part in PARTS.values())]
        for name, (hits, among) in measures.items()
    ]
    print(markdown_table([header, *body]), end="\n\n")


def measures_of(probabilities, guesses, located):
    right, everyone = guesses == HOMES, PARTS["All"]
    sure = probabilities.max(axis=1) >= SURE
    return {
        "Accuracy": (right, everyone),
        "Right or next to it": (right | gl.prefectures().neighbours[guesses, HOMES], everyone),
        "Answered": (located, everyone),
        "Right among the answered": (right, located),
        f"Given {SURE} or more": (sure, everyone),
        "Right among those": (right, sure),
    }


def untrained(_):
    return gl.Locator.builtin()


def table_builtin():
    measures = measures_of(*cross_validated(untrained))
    for most in (200, 50):
        _, guesses, _ = cross_validated(untrained, most)
        measures[f"Accuracy on the first {most} messages"] = guesses == HOMES, PARTS["All"]
    measures["Always 東京都"] = np.equal(LABELS, "東京都"), PARTS["All"]
    show(measures)


def table_trained():
    def trained(authors):
        texts, by = rows(authors)
        return gl.Locator().fit(texts, np.array(LABELS)[by], by=by)

    show(measures_of(*cross_validated(trained)))


def table_others():
    """Writers unlike those of `chats`, to whom the weights were not fitted."""
    body = []
    for corpus, regions in ("visitors", None), ("watchers", gl.read_regions(WATCHER_REGIONS)):
        texts, labels, groups = read(corpus, "test")
        by = groups if corpus == "watchers" else np.arange(len(texts))
        found = gl.Locator.builtin(regions=regions).locate(texts, by=by)
        firsts = np.unique(by, return_index=True)[1]
        answered = firsts[found.answered[firsts]]
        right = (found.guesses == (regions or gl.prefectures()).indices(labels))[answered]
        claimed = found.probabilities[answered].max(axis=1)
        shares = share(found.answered[firsts]), f"{claimed.mean():.2f}", share(right)
        body.append([corpus, f"{len(firsts):,}", *shares])
    header = ["Corpus", "Authors", "Answered", "Mean probability", "Right among the answered"]
    print(markdown_table([header, *body]), end="\n\n")


def table_speed():
    texts, by = rows(np.arange(len(NAMES)))
    locator = gl.Locator.builtin(n_jobs=1)
    jobs = {"Texts": None, "158 authors": by, "Authors of 5 texts": np.arange(len(texts)) // 5}
    seconds = {name: [] for name in jobs}
    for _ in range(5):
        for name, authors in jobs.items():
            start = time.process_time()
            locator.locate(texts, by=authors)
            seconds[name].append(time.process_time() - start)
    body = [[name, f"{len(texts) / min(own):,.0f}"] for name, own in seconds.items()]
    print(markdown_table([["Answers for", "Messages a second on one core"], *body]), end="\n\n")


def table_memory(authors=500_000, each=2):
    """Run it alone, since it reports the peak of the whole process."""
    texts, _ = rows(np.arange(len(NAMES)))
    texts = [f"{texts[n % len(texts)]} {n}" for n in range(authors * each)]
    gl.locate(texts, by=np.arange(len(texts)) % authors)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"{authors:,} authors of {each} texts: {peak:.2f} GB at most, the texts included")


if __name__ == "__main__":
    for table in sys.argv[1:] or ["builtin", "trained", "others", "speed"]:
        globals()[f"table_{table}"]()
