import pickle
import unicodedata
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
import unidic_lite
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

import geoloc_rs as gl
from geoloc_rs.linear.matrices import as_matrix
from geoloc_rs.text.vocabulary import Recipe, Vocabulary

POSTS = [
    "今日は札幌で味噌ラーメンを食べた",
    "那覇の海は青い。海、海、海！",
    "ＵＳＪで ｼﾞｪｯﾄｺｰｽﾀｰに乗った",
    "今日は雪。札幌は寒い",
    "",
    "Okinawa  soba を食べた🍜",
]
ANALYZERS = ["word", "char", "space"]


def terms(texts, *args, **settings):
    return gl.Vectorizer(*args, **settings).fit(texts).get_feature_names_out().tolist()


def same(a, b):
    return a.shape == b.shape and not (a != b).nnz


def peer(analyzer, weighting, **settings):
    settings |= {
        "analyzer": "char" if analyzer == "char" else "word",
        "preprocessor": lambda text: " ".join(unicodedata.normalize("NFKC", text).lower().split()),
        "token_pattern": None if analyzer == "char" else r"\S+",
    }
    if weighting == "tfidf":
        return TfidfVectorizer(sublinear_tf=True, **settings)
    return CountVectorizer(binary=weighting == "binary", **settings)


texts = st.lists(st.text("京都東aAＡｶﾞ㍿🍜𠮷 \n", max_size=15), min_size=3, max_size=10)


@pytest.mark.parametrize("analyzer", ["char", "space"])
@given(
    train=texts,
    new=texts,
    weighting=st.sampled_from(["tfidf", "count", "binary"]),
    ngram_range=st.sampled_from([(1, 1), (1, 3), (2, 2), (2, 4)]),
    min_df=st.sampled_from([1, 2, 0.3]),
    max_df=st.sampled_from([1.0, 0.7, 3]),
)
def test_rows_match_scikit_learn(analyzer, train, new, weighting, ngram_range, min_df, max_df):
    settings = {"ngram_range": ngram_range, "min_df": min_df, "max_df": max_df}
    ours = gl.Vectorizer(analyzer, weighting=weighting, **settings)
    theirs = peer(analyzer, weighting, **settings)
    try:
        expected = theirs.fit_transform(train)
    except ValueError:
        with pytest.raises(ValueError, match="no term is left"):
            ours.fit(train)
        return
    X = ours.fit_transform(train)
    assert sorted(ours.get_feature_names_out()) == sorted(theirs.vocabulary_)
    order = [theirs.vocabulary_[term] for term in ours.get_feature_names_out()]
    for rows, wanted in (X, expected), (ours.transform(new), theirs.transform(new)):
        np.testing.assert_allclose(rows.toarray(), wanted[:, order].toarray(), atol=1e-6)


def test_words_are_those_of_mecab():
    vectorizer = gl.Vectorizer(weighting="count")
    X = vectorizer.fit_transform(["東京都に住む。京都にも住む", "ＵＳＪでｻｯﾎﾟﾛ"])
    names = vectorizer.get_feature_names_out()
    assert [dict(zip(names[row.indices], row.data, strict=True)) for row in X] == [
        {"東京": 1, "都": 1, "に": 2, "住む": 2, "。": 1, "京都": 1, "も": 1},
        {"usj": 1, "で": 1, "サッポロ": 1},
    ]


def test_max_features_keeps_the_commonest():
    assert terms(["a b c", "c b", "c"], "space", max_features=2) == ["c", "b"]


@pytest.mark.parametrize("analyzer", ANALYZERS)
@pytest.mark.parametrize(
    "contact",
    [
        "@secret",
        "＠Ｓｅｃｒｅｔ",
        "@secret_01",
        "@<span>secret",
        "@secret@mastodon.social",
        "secret.bsky.social",
        "secret@example.com",
        "taro.secret+news@example.co.jp",
        "secret@例え.com",
        "secret@ドメイン名例.jp",
        "my.secret@secret.例え.jp",
        "https://example.com/secret",
        "HTTP://SECRET.EXAMPLE",
        "www.secret.example",
        "t.co/secret",
        "secret.com",
        "https://ja.wikipedia.org/wiki/秘密_(secret)",
        "https://example.com/?q=秘密&token=secret",
        "https://example.com/user_秘密/secret",
        "https://example.com/a秘密?token=secret",
    ],
)
def test_contacts_never_become_terms(analyzer, contact):
    posts = [f"連絡は{contact} まで", f"{contact}\n札幌", f"見て（{contact}）"]
    assert not set("".join(terms(posts, analyzer))) & set("secret秘密")
    assert set("".join(terms(posts, analyzer))) >= set("連絡はまで札幌見て")
    assert set("".join(terms(posts, analyzer, keep_contacts=True))) >= set("secret")


@pytest.mark.parametrize(
    "text",
    [
        "3.5km",
        "12/24",
        "ランチ@渋谷",
        "bbq@お台場で3.5時間",
        "usj@家族旅行.また行きたい",
        "tdl@誕生日.happy",
        "ありがとうwww",
        "no.1",
        "a/b",
    ],
)
def test_what_only_looks_like_a_contact_is_kept(text):
    assert terms([text], "space") == [text]


@pytest.mark.parametrize("grown", [False, True])
def test_the_order_of_the_terms_does_not_spell_out_a_text(grown):
    words = ["hanako", "was", "told", "she", "has", "cancer"]

    def learned(words):
        if not grown:
            return terms([" ".join(words)], "space")
        vocabulary, _ = Recipe("space").learn(["old"], 1)
        return vocabulary.grown([" ".join(words)] * 2, 1, np.arange(2)).terms.tolist()

    assert learned(words) == learned(words[::-1])


@pytest.mark.parametrize("analyzer", ANALYZERS)
def test_threads_never_change_the_result(analyzer):
    rng = np.random.default_rng(0)
    posts = [f"{a}{n} {b}" for n, (a, b) in enumerate(rng.choice(POSTS, (4000, 2)))]
    one, three = (gl.Vectorizer(analyzer, ngram_range=(1, 2), n_jobs=n) for n in (1, 3))
    X = one.fit_transform(posts)
    assert same(three.fit_transform(posts), X)
    assert same(three.transform(posts), X)
    assert three.get_feature_names_out().tolist() == one.get_feature_names_out().tolist()


def test_counts_of_batches_add_up_to_one_fit():
    recipe, total = Recipe(min_df=2), Counter()
    for batch in POSTS[:2], POSTS[2:]:
        counted, _ = Recipe().learn(batch, 1)
        total.update(dict(zip(counted.terms, counted.frequencies, strict=True)))
    vocabulary = recipe.learn_counts(list(total), np.array(list(total.values())), len(POSTS))
    assert same(as_matrix(vocabulary.rows(POSTS, 1)), gl.Vectorizer(min_df=2).fit_transform(POSTS))


def test_growing_keeps_the_old_columns():
    old, rows = Recipe().learn(POSTS, 1)
    new = old.grown(["札幌でザンギ", "ザンギ"], 1, np.arange(2))
    assert new.terms.tolist() == [*old.terms, "ザンギ"]
    assert same(as_matrix(new.rows(POSTS, 1))[:, :-1], as_matrix(rows))


@pytest.mark.parametrize("analyzer", ANALYZERS)
def test_broken_and_missing_texts_do_not_spoil_the_batch(analyzer):
    vectorizer = gl.Vectorizer(analyzer).fit(["今日 札幌 那覇"])
    X = vectorizer.transform(["今日\x00札幌", "那覇 \ud83d", "", "🍜", None, np.nan, pd.NA, "那覇"])
    assert same(X[0], vectorizer.transform(["今日 札幌"]))
    assert same(X[1], vectorizer.transform(["那覇 🍜"]))
    assert (X.getnnz(axis=1) > 0).tolist() == [True, True, False, False, False, False, False, True]


@pytest.mark.parametrize(("piece", "count"), [("札幌\n", 1_000_000), ("東京", 9000)])
def test_a_huge_text_is_read_in_pieces(piece, count):
    X = gl.Vectorizer(weighting="count", n_jobs=1).fit_transform([piece * count])
    assert X.toarray().tolist() == [[count]]


@pytest.mark.parametrize("column", [tuple, iter, np.array, pd.Series, pl.Series])
def test_any_column_of_texts_will_do(column):
    assert same(gl.Vectorizer().fit_transform(column(POSTS)), gl.Vectorizer().fit_transform(POSTS))


@pytest.mark.parametrize(
    ("settings", "texts", "error", "cause"),
    [
        ({}, "札幌", TypeError, "list of texts"),
        ({}, ["札幌", 3], TypeError, "text 1 has type int"),
        ({}, ["札幌".encode()], TypeError, "bytes"),
        ({}, pd.DataFrame({"text": POSTS}), ValueError, "one column"),
        ({}, [], ValueError, "no term"),
        ({"min_df": 9}, POSTS, ValueError, "min_df=9"),
        ({"analyzer": "char_wb"}, POSTS, ValueError, "analyzer must be"),
        ({"ngram_range": (3, 1)}, POSTS, ValueError, "ngram_range"),
        ({"n_jobs": 0}, POSTS, ValueError, "n_jobs"),
    ],
)
def test_refusals_name_the_cause(settings, texts, error, cause):
    with pytest.raises(error, match=cause):
        gl.Vectorizer(**settings).fit(texts)


@pytest.mark.parametrize("analyzer", ANALYZERS)
def test_copies_and_threads_give_the_same_rows(analyzer):
    vectorizer = gl.Vectorizer(analyzer, ngram_range=(1, 2)).fit(POSTS)
    X = vectorizer.transform(POSTS)
    copy = pickle.loads(pickle.dumps(vectorizer))
    with ThreadPoolExecutor(4) as pool:
        for rows in pool.map(lambda each: each.transform(POSTS), [copy, *[vectorizer] * 8]):
            assert same(rows, X)


def test_another_dictionary_is_refused():
    state = Recipe().learn(POSTS, 1)[0].to_state() | {"dictionary": "unidic 3.1"}
    with pytest.raises(ValueError, match=r"needs the MeCab dictionary unidic 3\.1"):
        Vocabulary.from_state(state)


def test_the_dictionary_may_lie_on_an_awkward_path(tmp_path, monkeypatch):
    folder = tmp_path / "山田 太郎's \\n辞書"
    folder.symlink_to(unidic_lite.DICDIR)
    monkeypatch.setattr(unidic_lite, "DICDIR", str(folder))
    with ThreadPoolExecutor(1) as fresh:  # A new thread makes a new tagger.
        assert set(fresh.submit(terms, ["札幌に住む"]).result()) == {"札幌", "に", "住む"}


def test_a_fitted_pipeline_runs_under_cross_validation_in_processes():
    posts, labels = ["札幌は雪", "那覇は晴れ"] * 6, ["北海道", "沖縄県"] * 6
    pipeline = make_pipeline(gl.Vectorizer(), gl.DSMPA(gl.costs.adjacency(), n_steps=100))
    scores = cross_val_score(pipeline.fit(posts, labels), posts, labels, cv=2, n_jobs=2)
    assert scores.tolist() == [1, 1]
