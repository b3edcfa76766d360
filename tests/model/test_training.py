"""What `Locator.fit` and `partial_fit` learn."""

import copy
import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score

import geoloc_rs as gl
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.holdout import Holdout


def regions_of(model, texts, **options):
    return model.locate(texts, **options).columns()["region"]


def test_default_settings_learn_words_and_keep_place_names(posts, local_words):
    model = gl.Locator().fit(*posts(100))
    assert regions_of(model, [f"{word}だね" for word in local_words.values()]) == list(local_words)
    assert regions_of(model, ["金沢駅に到着"]) == ["石川県"]


def test_probabilities_are_calibrated(trained, posts):
    metrics = trained.evaluate(*posts(1000, seed=1))
    assert metrics.accuracy > 0.8
    assert metrics.calibration_error < 0.08


@pytest.mark.parametrize(
    ("texts", "labels"),
    [
        (["雪だ", "海だ"], ["北海道", "沖縄県"]),
        ([f"電車 {n}" for n in range(19)] + ["海だ"], ["東京都"] * 19 + ["沖縄県"]),
        (["", "🍜", None, "@taro"], ["北海道", "沖縄県"] * 2),
        (["", " "], ["北海道", "沖縄県"]),
    ],
    ids=["two rows", "lopsided", "almost no terms", "no terms"],
)
def test_tiny_data_trains_and_still_believes_place_names(texts, labels, tmp_path):
    gl.Locator().fit(texts, labels).save(tmp_path / "model")
    model = gl.load(tmp_path / "model").partial_fit(texts, labels)
    assert regions_of(model, ["金沢駅に到着", "ディズニーランドに到着！"]) == ["石川県", "千葉県"]
    np.testing.assert_allclose(model.predict_proba(texts).sum(axis=1), 1)
    assert set(model.top_words()) == set(gl.prefectures().names)


def test_a_hundred_rows_are_no_worse_than_none(corpus):
    train, valid = corpus("monuments", "train"), corpus("monuments", "valid")
    columns = [np.array(train[key]) for key in ("text", "label", "group")]
    test, scores = (valid["text"], valid["label"]), []
    for rows in np.random.default_rng(0).permutation(len(columns[0]))[:500].reshape(5, 100):
        texts, labels, groups = (column[rows] for column in columns)
        scores.append(gl.Locator().fit(texts, labels, groups=groups).score(*test))
    assert np.mean(scores) >= gl.Locator.builtin().score(*test)


def test_it_learns_when_place_names_mislead(posts, local_words):
    texts, labels = posts(400)
    sights = np.random.default_rng(0).choice(["永平寺", "東尋坊", "兼六園", "福井駅"], 400)
    model = gl.Locator().fit(
        [f"{s}に来た。{t}" for s, t in zip(sights, texts, strict=True)], labels
    )
    unseen = [f"黒部ダムに来た。{word}" for word in local_words.values()]
    assert regions_of(gl.Locator.builtin(), unseen) == ["富山県"] * 4
    assert regions_of(model, unseen) == list(local_words)


def test_spellings_columns_and_n_jobs_do_not_change_the_model(trained, posts):
    texts, labels = posts(200)
    spelled = {"北海道": "01", "東京都": " tokyo", "大阪府": "大阪", "沖縄県": 47}
    index = np.arange(200)[::-1]
    columns = pd.Series(texts, index), pd.Series([spelled[label] for label in labels], index)
    model = gl.Locator(features=["char", "word"], n_jobs=1).fit(*columns)
    np.testing.assert_array_equal(model.predict_proba(texts), trained.predict_proba(texts))


def test_validation_rows_are_never_learned(posts):
    valid = posts(40, words={"北海道": "ゾゾヴァ", "沖縄県": "ルネワム"})
    model = gl.Locator().fit(*posts(60), valid=valid)
    assert regions_of(model, ["ゾゾヴァ", "ルネワム"]) == [None, None]


def test_groups_keep_a_signature_from_passing_for_skill():
    # Each author signs with a word of their own, and nothing else tells the regions apart.
    rng = np.random.default_rng(0)
    signatures = ["".join(rng.choice(list("ガギグゲゴザジズゼゾ"), 4)) for _ in range(200)]
    authors = np.arange(400) % 40
    texts = [f"{signatures[author]} {n}" for n, author in enumerate(authors)]
    labels = np.array(["北海道", "東京都", "大阪府", "沖縄県"])[authors % 4]
    loose, grouped = (
        gl.Locator().fit(texts, labels, groups=groups).predict_proba(signatures[40:]).max(axis=1)
        for groups in (None, authors)
    )
    assert grouped.mean() < 0.4 < loose.mean()


@given(st.lists(st.integers(0, 9), min_size=2), st.integers(0, 99))
def test_no_group_lies_on_both_sides_of_a_split(groups, seed):
    groups = np.array([*groups, 10, 10])
    texts = list(map(str, range(len(groups))))
    examples = Examples.of(texts, [13] * len(texts), gl.prefectures(), groups)
    splits = Holdout(examples, None, gl.Locator().make_linker(), seed, 1).splits
    assert sorted(np.concatenate([held for _, held in splits])) == list(range(len(texts)))
    for train, held in splits:
        assert not set(groups[train]) & set(groups[held])


def test_authors_are_learned_predicted_and_scored_as_one(posts, local_words):
    texts, labels = posts(400, telling=0.3)
    model = gl.Locator().fit(texts, labels, by=np.arange(400) % 40)
    texts, labels = posts(240, seed=1, telling=0.3)
    authors = np.arange(240) % 12
    assert model.predict(texts, by=authors).tolist() == labels
    metrics = model.evaluate(texts, labels, by=authors)
    assert (metrics.n, metrics.accuracy) == (12, 1)
    nameless = regions_of(model, list(local_words.values()), by=[None, None, "", ""])
    assert nameless == list(local_words)


def test_an_update_teaches_new_words_and_forgets_nothing(trained, posts, local_words):
    batch = posts(40, words={"沖縄県": "ゾゾヴァ", "北海道": "ルネワム"})
    model = copy.copy(trained).partial_fit(*batch)
    assert regions_of(model, ["ゾゾヴァ", "ルネワム"]) == ["沖縄県", "北海道"]
    assert regions_of(model, list(local_words.values())) == list(local_words)
    assert regions_of(trained, ["ゾゾヴァ"]) == [None]


def test_an_update_teaches_a_region_that_had_no_examples(trained, posts):
    model = copy.copy(trained).partial_fit(*posts(50, words={"高知県": "ゾゾヴァ"}))
    assert regions_of(model, ["ゾゾヴァ", "眠い、ゾゾヴァ"]) == ["高知県", "高知県"]
    assert model.score(*posts(200, seed=1, telling=1)) > 0.95


def test_a_refused_or_empty_update_changes_no_answer(trained, local_words):
    model, words = copy.copy(trained), list(local_words.values())
    with pytest.raises(ValueError, match="ハワイ"):
        model.partial_fit(["海だ"], ["ハワイ"])
    np.testing.assert_array_equal(model.predict_proba(words), trained.predict_proba(words))
    assert regions_of(model.partial_fit([""], ["東京都"]), words) == list(local_words)


@pytest.mark.parametrize(
    ("settings", "arguments", "error", "cause"),
    [
        ({}, {"texts": "雪だ"}, TypeError, "list of texts"),
        ({}, {"texts": [], "labels": []}, ValueError, "no labelled texts"),
        ({}, {"texts": ["雪", "雪"]}, ValueError, "two different texts"),
        ({}, {"labels": ["北海道"] * 2}, ValueError, "2 of the 2 examples are from 北海道"),
        ({}, {"labels": ["北海道"]}, ValueError, "2 texts but 1 labels"),
        ({}, {"labels": ["北海道", "ハワイ"]}, ValueError, "ハワイ"),
        ({}, {"labels": ["北海道", None]}, ValueError, "None|missing"),
        ({}, {"groups": [1]}, ValueError, "2 texts but 1 groups"),
        ({}, {"by": ["taro", "taro"]}, ValueError, "authors"),
        ({}, {"valid": (["雪"],)}, ValueError, "valid must be"),
        ({"decision": "best"}, {}, ValueError, "`decision` must be"),
        ({"threshold": 50}, {}, ValueError, "from 0 to 1"),
        ({"features": ["bigram"]}, {}, ValueError, "bigram"),
    ],
)
def test_refusals_name_the_cause(settings, arguments, error, cause):
    with pytest.raises(error, match=cause):
        gl.Locator(**settings).fit(**{"texts": ["雪", "海"], "labels": [1, 47], **arguments})


def test_an_untrained_locator_says_so():
    with pytest.raises(NotFittedError):
        gl.Locator().predict(["札幌"])


def test_cross_validation_in_processes(trained, posts):
    assert cross_val_score(trained, *posts(80, telling=1), cv=2, n_jobs=2).tolist() == [1, 1]


def square(name, lat, lon):
    ring = [[lon + x, lat + y] for x, y in [(-2, -2), (2, -2), (2, 2), (-2, 2), (-2, -2)]]
    geometry = {"type": "Polygon", "coordinates": [ring]}
    return {"type": "Feature", "properties": {"name": name}, "geometry": geometry}


REGION_FILES = {
    "grouping.csv": "prefecture,region\n北海道,北\n青森県,北\n沖縄県,南\n",
    "points.csv": "name,lat,lon\n北,43,141\n南,26,128\n",
    "shapes.geojson": json.dumps(
        {"type": "FeatureCollection", "features": [square("北", 43, 141), square("南", 26, 128)]}
    ),
}


@pytest.mark.parametrize("name", REGION_FILES)
def test_other_regions_train_and_travel_with_the_model(name, posts, tmp_path):
    (path := tmp_path / name).write_text(REGION_FILES[name], encoding="utf-8")
    data = posts(40, words={"北": "ヌプリポ", "南": "ピャヨヘ"})
    gl.Locator(path).fit(*data).save(tmp_path / "model")
    path.unlink()
    model = gl.load(tmp_path / "model")
    texts, labels = ["ヌプリポ", "ピャヨヘ", "小樽駅なう", "首里城なう"], ["北", "南", "北", "南"]
    assert regions_of(model, texts) == labels
    assert model.evaluate(texts, labels[::-1]).mean_km > 2000


ENGLISH = """
import sys
sys.modules["MeCab"] = None
import geoloc_rs as gl

cities = gl.RegionSet.from_points(["London", "Paris"], [51.5, 48.9], [-0.1, 2.4])
texts = [f"{words} number {n}" for n in range(10) for words in ("tube delays", "metro strike")]
gl.Locator(cities).fit(texts, cities.names * 10).save(sys.argv[1])
print(*gl.load(sys.argv[1]).predict(["on the tube", "a strike again"]))
"""


def test_other_languages_need_no_mecab(tmp_path):
    output = subprocess.check_output([sys.executable, "-c", ENGLISH, tmp_path / "model"], text=True)
    assert output == "London Paris\n"
