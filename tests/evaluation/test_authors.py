import json

import numpy as np
import pytest
from scipy import sparse

import geoloc_rs as gl
from geoloc_rs.evaluation import author_methods as methods
from geoloc_rs.evaluation import authors
from geoloc_rs.training.examples import Examples

DIALECTS = {"北海道": "なまら", "大阪府": "ほんま", "沖縄県": "泡盛"}
SMALL = {"C": [0.1, 1.0], "n_steps": [100, 300], "n_jobs": 1}


def posts(dialects, each=15):
    """Two posts by each author: one in dialect, and one that everybody writes."""
    rows = [
        (text, label, f"{label}{author}")
        for label, word in dialects.items()
        for author in range(each)
        for text in (f"{word} {author}", "雨")
    ]
    return tuple(map(list, zip(*rows, strict=True)))


@pytest.fixture(scope="module")
def comparison():
    texts, labels, by = posts(DIALECTS)
    quiet = "泡盛", "北海道", "quiet"
    texts, labels, by = (
        [*column, cell] for column, cell in zip((texts, labels, by), quiet, strict=True)
    )
    return authors.compare(texts, labels, by=by, min_posts=2, **SMALL)


@pytest.fixture
def quick(monkeypatch):
    """Training five locators takes most of the time, so let them answer the first region."""
    monkeypatch.setattr(
        methods.Fold, "trained", lambda fold, *_: [fold.trial({}, np.zeros_like(fold.held))]
    )


def test_every_method_finds_a_plain_signal(comparison):
    learners = ["MNB", "MPA", "DSMPA-Adj", "DSMPA-Area", "Locator"]
    assert list(comparison.choices) == [*learners, "Built-in"]
    for method in learners:
        assert comparison.summary(method, "Acc") == (1, 0)
        assert comparison.summary(method, "Dist Loss") == (0, 0)


def test_the_built_in_row_tells_where_authors_live(quick):
    homes = {"北海道": "那覇に行きたい。札幌在住です", "沖縄県": "札幌に行きたい。那覇に住んでます"}
    texts, labels, by = posts(homes)
    comparison = authors.compare(texts, labels, by=by, min_posts=2, **SMALL)
    assert comparison.summary("Built-in", "Acc") == (1, 0)


def test_the_table_has_the_papers_columns_and_the_departures(comparison):
    text = str(comparison)
    header = text.splitlines()[2].replace(" ", "")
    assert header == "|Method|Acc|AdjAcc|AreaAcc|Acc@50|Acc@80.5|Acc@161|DistLoss|"
    assert "45 authors with 2 posts or more (1 have fewer)" in text
    assert "T: [100, 300]" in text
    table = json.loads(json.dumps(comparison.to_dict()))["table"]
    assert table["MPA"]["Acc"]["folds"] == [{"setting": {"C": 1, "T": 100}, "score": 1}] * 5


def test_each_metric_chooses_on_the_validation_fold(quick, monkeypatch):
    trials = [
        methods.Trial({"alpha": 1}, {"Acc": 0.9, "AdjAcc": 0.1}, {"Acc": 0.2, "AdjAcc": 0.8}),
        methods.Trial({"alpha": 2}, {"Acc": 0.1, "AdjAcc": 0.9}, {"Acc": 0.7, "AdjAcc": 0.3}),
    ]
    monkeypatch.setattr(methods.Fold, "naive_bayes", lambda *_: trials)
    choices = authors.compare(*posts(DIALECTS)[:2], **SMALL).choices["MNB"]
    assert choices == {"Acc": [({"alpha": 1}, 0.2)] * 5, "AdjAcc": [({"alpha": 2}, 0.3)] * 5}


@pytest.mark.parametrize("seed", range(3))
def test_folds_keep_groups_apart_and_test_each_row_once(seed):
    texts, labels, groups = posts(DIALECTS)
    # A copy would go with its original, whatever its group.
    texts = [chr(ord("一") + row) for row in range(len(texts))]
    examples = Examples.of(texts, labels, gl.prefectures(), groups)
    folds = methods.split(examples, gl.prefectures(), seed)
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(texts)))
    for fold in folds:
        parts = [set(examples.groups[rows]) for rows in (fold.train, fold.valid, fold.test)]
        assert list(map(len, parts)) == [27, 9, 9]
        assert len(set().union(*parts)) == 45


def test_words_are_cut_by_the_training_rows_alone():
    users = np.array([4, 5, 18, 19, 20])
    counts = np.vstack([np.arange(20)[:, None] < users, np.ones((4, 5))]) * users
    fold = methods.Fold(None, None, *np.split(np.arange(24), [20, 22]))
    assert fold.bags(sparse.csr_matrix(counts))[1].toarray().tolist() == [[5, 18]] * 4


def test_a_cost_that_cannot_learn_is_skipped(quick):
    kanto = authors.compare(*posts({"東京都": "江戸", "神奈川県": "中華"})[:2], **SMALL)
    assert list(kanto.skipped) == ["DSMPA-Adj", "DSMPA-Area"]
    assert "DSMPA-Adj is skipped: its cost is zero" in str(kanto)
    points = gl.RegionSet.from_points(DIALECTS, [43, 35, 26], [141, 135, 128])
    other = authors.compare(*posts(DIALECTS)[:2], regions=points, **SMALL)
    assert other.skipped == {"DSMPA-Area": "these regions are not grouped into areas"}
    assert "AreaAcc" not in other.choices["MPA"]


@pytest.mark.parametrize(
    ("data", "changes", "cause"),
    [
        (posts(DIALECTS, 1), {}, "at least 5 different"),
        (posts({"北海道": "なまら"}), {}, "needs more regions"),
        (posts(DIALECTS), {"C": []}, "at least one value"),
    ],
)
def test_too_little_is_refused(data, changes, cause):
    with pytest.raises(ValueError, match=cause):
        authors.compare(*data[:2], **SMALL | changes)
