"""The vectoriser and the trained locator against scikit-learn pipelines, on `watchers`."""

import peers
import pytest
from corpora import WATCHER_REGIONS, read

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


@pytest.fixture(scope="module")
def trained():
    return {}


def test_train(race, trained):
    train, valid = read("watchers", "train"), read("watchers", "valid")
    trained["ours"], trained["peers"] = race(
        "train with its search",
        lambda: gl.Locator(WATCHER_REGIONS).fit(*train[:2], groups=train.groups, valid=valid[:2]),
        rounds=1,
        sklearn=lambda: peers.linear_svc(train, valid),
    )


@pytest.mark.parametrize("rows", [1, 1000, None])
def test_predict(race, trained, rows):
    texts = read("watchers", "test").texts[:rows]
    rounds = 30 if rows == 1 else 3
    race(
        f"predict {len(texts):,} texts",
        lambda: trained["ours"].predict(texts),
        rounds=rounds,
        peer_rounds=rounds,
        sklearn=lambda: trained["peers"]["sklearn"].predict(texts),
    )
