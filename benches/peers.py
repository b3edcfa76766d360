"""The other tools, set up as their users would."""

import re

import MeCab
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

_tagger = MeCab.Tagger("-Owakati")


def words(text):
    return _tagger.parse(text).split()


def char_tfidf():
    return TfidfVectorizer(analyzer="char", ngram_range=(1, 3), sublinear_tf=True, min_df=2)


def word_tfidf():
    return TfidfVectorizer(analyzer=words, sublinear_tf=True, min_df=2)


def style_tfidf():
    """Features that can tell an editor's habits but hardly a place."""
    return char_tfidf().set_params(preprocessor=lambda text: re.sub("[^ぁ-ん、。]+", " ", text))


def word_counts():
    return CountVectorizer(analyzer=words)


def passive_aggressive(epochs):
    settings = {"loss": "hinge", "penalty": None, "learning_rate": "pa1", "eta0": 1.0}
    return SGDClassifier(**settings, average=True, max_iter=epochs, tol=None, random_state=0)


def tuned(vectorizer, candidates, train, valid):
    """The pipeline whose classifier does best on `valid`."""
    X, X_valid = vectorizer.fit_transform(train[0]), vectorizer.transform(valid[0])
    best = max(candidates, key=lambda model: model.fit(X, train[1]).score(X_valid, valid[1]))
    return make_pipeline(vectorizer, best)


def linear_svc(train, valid, vectorizer=char_tfidf, caps=(0.1, 0.3, 1)):
    return tuned(vectorizer(), [LinearSVC(C=C, random_state=0) for C in caps], train, valid)


def naive_bayes(train, valid):
    candidates = [MultinomialNB(alpha=alpha) for alpha in (0.01, 0.03, 0.1, 0.3, 1)]
    return tuned(word_counts(), candidates, train, valid)
