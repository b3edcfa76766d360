"""The vectoriser and the trained locator against scikit-learn pipelines, on `watchers`."""

import peers
import pytest
from corpora import WATCHER_REGIONS, Part, read

import geoloc_rs as gl


def test_characters(race):
    texts = read("watchers", "train").texts
    ours, others = race(
        "character 1-3-gram TF-IDF",
        lambda: gl.Vectorizer("char", ngram_range=(1, 3), min_df=2).fit_transform(texts),
        sklearn=lambda: peers.char_tfidf().fit_transform(texts),
    )
    assert ours.nnz == pytest.approx(others["sklearn"].nnz, rel=0.01)


def test_words(race):
    texts = read("watchers", "train").texts
    ours, others = race(
        "word counts",
        lambda: gl.Vectorizer(weighting="count").fit_transform(texts),
        peer_rounds=2,
        sklearn=lambda: peers.word_counts().fit_transform(texts),
    )
    assert ours.nnz == pytest.approx(others["sklearn"].nnz, rel=0.02)


def test_predict_one_text(race):
    train, texts = Part(*(column[::10] for column in read("watchers", "train"))), ["札幌は雪だ"]
    ours = gl.Locator(WATCHER_REGIONS).fit(train.texts, train.labels)
    theirs = peers.linear_svc(train, train, caps=[0.3])
    race(
        "predict one text",
        lambda: ours.predict(texts),
        rounds=100,
        peer_rounds=100,
        sklearn=lambda: theirs.predict(texts),
    )
