"""Time Locator beside scikit-learn's pipeline: python benches/training.py [INPUT...]

The peer is TF-IDF of character 1-3-grams with LinearSVC, which tries three values of C on a fifth
of the rows. Both get the same texts. Each time is the best of up to seven runs within two seconds.
"""

import sys
import time
import warnings
from collections import defaultdict

import numpy as np
import peers
from corpora import SHARED, WATCHER_REGIONS, Part, read, records

import geoloc_rs as gl

BATCHES = (1000, 20_000)
ARTICLES = 200


def corpus(name):
    regions = gl.read_regions(WATCHER_REGIONS) if name == "watchers" else None
    return regions, read(name, "train"), read(name, "test").texts, None


def reports(count):
    """Real short posts, rich in names: `count` to learn from, and the others to answer."""
    parts = (read("reports", part) for part in ("train", "valid", "test"))
    rows = [row for part in parts for row in zip(*part, strict=True)]
    np.random.default_rng(0).shuffle(rows)
    train = Part(*map(list, zip(*rows[:count], strict=True)))
    return None, train, [text for text, _, _ in rows[count:]], None


def chats(count=None):
    """`count` single messages, or else every author's messages as one document."""
    rows = records(SHARED / "corpora" / "chats" / "all.jsonl.gz")
    np.random.default_rng(0).shuffle(rows)
    part = Part(*([row[key] for row in rows[:count]] for key in ("text", "label", "author")))
    others = [row["text"] for row in rows[-max(BATCHES) :]]
    if count:
        return None, part, others, None
    return None, part._replace(groups=None), others, part.groups


INPUTS = {
    "500 chats": lambda: chats(500),
    "3,000 chats": lambda: chats(3000),
    "500 reports": lambda: reports(500),
    "3,000 reports": lambda: reports(3000),
    **{name: lambda name=name: corpus(name) for name in ("monuments", "foundations", "buildings")},
    **{name: lambda name=name: corpus(name) for name in ("visitors", "watchers")},
    "authors": chats,
}


def timed(job):
    seconds = []
    while len(seconds) < 7 and sum(seconds) < 2:
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def by_author(texts, authors):
    joined = defaultdict(list)
    for text, author in zip(texts, authors, strict=True):
        joined[author].append(text)
    return ["\n".join(own) for own in joined.values()]


def fit_peer(train, by):
    texts, labels = train.texts, train.labels
    if by is not None:
        texts, labels = by_author(texts, by), list(dict(zip(by, labels, strict=True)).values())
    rest = [at for at in range(len(texts)) if at % 5]
    learned = [texts[at] for at in rest], [labels[at] for at in rest]
    return peers.linear_svc(learned, (texts[::5], labels[::5]))


def compared(ours, theirs):
    return f"{ours:.3g} s, {theirs:.3g} s: **{theirs / ours:.1f}×**"


def row(name):
    regions, train, new_texts, by = INPUTS[name]()
    ours, model = timed(lambda: gl.Locator(regions).fit(*train[:2], groups=train.groups, by=by))
    theirs, peer = timed(lambda: fit_peer(train, by))
    yield from (name, compared(ours, theirs))
    news = [row["text"] for row in records(SHARED / "corpora" / "news" / "all.jsonl.gz")[:ARTICLES]]
    for texts in [*(np.resize(np.array(new_texts, object), n).tolist() for n in BATCHES), news]:
        authors = None if by is None else np.arange(len(texts)) // 200
        documents = texts if by is None else by_author(texts, authors)
        ours, _ = timed(lambda: model.predict(texts, by=authors))  # noqa: B023
        yield compared(ours, timed(lambda: peer.predict(documents))[0])  # noqa: B023


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    batches = [*(f"{size:,} texts" for size in BATCHES), f"{ARTICLES} articles"]
    print("| Input | `fit` |", " | ".join(f"`predict`, {batch}" for batch in batches), "|")
    print("|---" * 5 + "|")
    for name in sys.argv[1:] or INPUTS:
        print("|", " | ".join(row(name)), "|", flush=True)
