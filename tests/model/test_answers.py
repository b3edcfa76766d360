"""What a fitted `Locator` says, and what its file holds."""

import copy
import pickle
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import geoloc_rs as gl
from geoloc_rs.model.fusion import Fusion
from geoloc_rs.model.predictor import Predictor

TEXTS = ["ヌプリポ", "眠い", "府中で飲む、モニャベ", "金沢駅に到着", "蔵王", "", "🍜", None]


def test_probabilities_follow_the_classes(trained):
    model = copy.copy(trained).set_params(decision="likeliest")
    probabilities, found = model.predict_proba(TEXTS), model.locate(TEXTS)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    learned = np.isin(found.labels, model.classes_)
    assert learned[:3].all()
    assert np.array_equal(
        model.classes_[probabilities.argmax(axis=1)][learned], found.labels[learned]
    )
    among_classes = np.array([dict(found[0].ranking)[name] for name in model.classes_])
    assert probabilities[0] == pytest.approx(among_classes / among_classes.sum(), abs=1e-6)


def test_an_answer_does_not_depend_on_the_rest_of_the_batch(trained):
    alone = np.concatenate([trained.predict_proba([text]) for text in TEXTS])
    np.testing.assert_allclose(trained.predict_proba(TEXTS), alone, atol=1e-5)
    assert trained.predict([]).shape == (0,)


@pytest.mark.parametrize("builtin", [False, True])
def test_no_evidence_is_never_passed_off_as_a_finding(trained, builtin):
    model = gl.Locator.builtin() if builtin else trained
    texts = ["札幌駅に到着", "", "🍜", None]
    assert model.locate(texts).columns()["region"] == ["北海道", None, None, None]
    with pytest.warns(gl.NoEvidenceWarning, match="3 of 4"):
        labels = model.predict(texts)
    assert len(set(labels[1:])) == 1
    metrics = model.evaluate(texts, ["北海道", "高知県", "高知県", labels[3]])
    assert (metrics.accuracy, metrics.coverage, metrics.answered_accuracy) == (0.5, 0.25, 1)


def test_a_threshold_declines_the_doubtful(trained):
    sure, doubtful = copy.copy(trained).set_params(threshold=0.6).locate(["ヌプリポ", "眠い"])
    assert (sure.region, doubtful.region) == ("北海道", None)
    assert (doubtful.probability, doubtful.lat, doubtful.reasons) == (None, None, [])
    assert doubtful.ranking[0][1] < 0.6 <= sure.probability


def test_each_decision_is_best_at_its_own_aim():
    texts = ["札幌市と那覇市と長野市", "旭川市、大阪市、京都市、神戸市", "伊達市", "府中"]
    chance, km = {}, {}
    for decision in "likeliest", "balanced", "nearest":
        found = gl.Locator.builtin(decision=decision).locate(texts)
        expected = found.probabilities @ found.regions.distances()
        chance[decision], km[decision] = found.confidence, expected[range(4), found.guesses]
    np.testing.assert_array_equal(chance["likeliest"], found.probabilities.max(axis=1))
    np.testing.assert_allclose(km["nearest"], expected.min(axis=1))
    assert (km["balanced"] <= km["likeliest"]).all()
    assert (chance["balanced"] >= chance["nearest"]).all()
    assert km["nearest"].sum() < km["likeliest"].sum()


def test_a_municipality_always_lies_in_the_answer(trained):
    for where in trained.locate(["那覇市 ヌプリポ ヌプリポ", "府中市 モニャベ", "金沢駅に到着"]):
        region = gl.prefectures().find(where.region)
        assert gl.prefectures().at([where.lat], [where.lon]) == [region]
        assert where.municipality is None or int(where.municipality_code[:2]) == region + 1


def test_reasons_name_what_moved_the_answer(trained):
    word, place = trained.locate(["今日は晴れ、ヌプリポ", "今日は晴れ、金沢駅に到着"])
    assert word.reasons[0].text in "、ヌプリポ"
    assert (place.reasons[0].text, place.reasons[0].kind) == ("金沢駅", "mention")
    for where in word, place:
        weights = [reason.weight for reason in where.reasons]
        assert weights == sorted(weights, key=abs, reverse=True)
        assert weights[0] > 0


def test_top_words_are_no_particles_numbers_or_pieces():
    north = ["北海道だ", "北海道の18号倉庫だ", "十勝川だ", "十勝川の18号倉庫"]
    texts = [f"{text} {day}" for day in range(20) for text in [*north, "海", "山", "空", "川"]]
    model = gl.Locator().fit(texts, (["北海道"] * 4 + ["大阪府"] * 4) * 20)
    words = set(model.top_words()["北海道"])
    assert {"北海道", "十勝川"} <= words <= {"北海道", "十勝川", "倉庫"}


@pytest.mark.parametrize("features", [["char"], ["char", "word"]])
def test_top_words_keep_dialect(features):
    texts = [f"{text} {day}" for day in range(20) for text in ("なまら寒い", "今日は暑い")]
    model = gl.Locator(features=features).fit(texts, ["北海道", "沖縄県"] * 20)
    assert "なまら" in model.top_words()["北海道"]


def test_no_piece_of_a_house_number_is_learned():
    homes = ["本町87に住む", "本町87番地", "河井町23-15で", "芝3の1の1です", "字北四十五です"]
    texts = [f"{home}、{word}" for home in homes for word in ("雪かき", "海開き", "ねむい")]
    model = gl.Locator(features=["char", "word"]).fit(texts, ["北海道", "沖縄県", "東京都"] * 5)
    model.partial_fit(["寺町62です", "寺町62へ"], ["北海道", "東京都"])
    for name in "char", "word":
        terms = "".join(model.model_.sources[name].vocabulary.terms)
        assert "町" in terms
        assert set(terms).isdisjoint("0123456789四十五")


@pytest.mark.parametrize("by", [None, [1, 2, 1, 3, 3, 4, 4, 5, 6, 7, 6]])
def test_dicts_of_a_batch_are_those_of_each_row(trained, by):
    texts = [*TEXTS, "ほんまにあかんわ、知らんけど", "パリに着いた", "なまら寒いべや、伊達市と小樽"]
    for model in trained, gl.Locator.builtin():
        found = model.locate(texts, by=by)
        assert found.to_dicts() == [each.to_dict() for each in found]
        assert sum(bool(each["reasons"]) for each in found.to_dicts()) > 2


def test_top_words(trained, local_words):
    top = trained.top_words(1)
    assert {region: top[region] for region in local_words} == {
        region: [word] for region, word in local_words.items()
    }
    assert top["高知県"] == []
    with pytest.raises(ValueError, match="train one"):
        gl.Locator.builtin().top_words()


def test_per_author_spans_lie_in_the_text_that_comes_with_them():
    found = gl.Locator.builtin().locate(["眠い", "那覇なう", "札幌なう"], by=["a", "b", "a"])
    assert [where.region for where in found] == ["北海道", "沖縄県", "北海道"]
    assert [where.text[m.start : m.end] for where in found for m in where.mentions] == [
        "札幌",
        "那覇",
        "札幌",
    ]


def test_a_home_named_daily_outweighs_one_trip():
    texts = ["札幌なう"] * 30 + ["大阪なう", "梅田なう"]
    assert gl.Locator.builtin().predict(texts, by=["taro"] * 32)[0] == "北海道"


def test_names_and_an_area_can_be_added_after_training(trained, tmp_path):
    (tmp_path / "names.csv").write_text("name,location\n星見荘別館,長野県", encoding="utf-8")
    trained.with_places(tmp_path / "names.csv", near="広島県").save(tmp_path / "model")
    (tmp_path / "names.csv").unlink()
    texts = ["星見荘別館に到着", "府中市に到着", "ヌプリポ"]
    assert gl.load(tmp_path / "model").predict(texts).tolist() == ["長野県", "広島県", "北海道"]
    assert not any(mention.id for mention in trained.locate(texts[:1])[0].mentions)


def test_copies_give_the_same_answers_before_and_after_an_update(trained, posts, tmp_path):
    model = copy.copy(trained).set_params(threshold=0.4, decision="nearest", random_state=7)
    model.save(tmp_path / "model")
    copies = [gl.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))]
    for each in copies:
        assert list(each.locate(TEXTS)) == list(model.locate(TEXTS))
    expected = model.partial_fit(*posts(20, seed=2)).predict_proba(TEXTS)
    for each in copies:
        updated = each.partial_fit(*posts(20, seed=2))
        np.testing.assert_array_equal(updated.predict_proba(TEXTS), expected)


def test_four_threads_share_one_model(trained):
    model = pickle.loads(pickle.dumps(trained))  # Nothing is cached yet.
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda _: list(model.locate(TEXTS)), range(8)))
    assert found == [list(trained.locate(TEXTS))] * 8


def test_a_model_file_holds_no_contacts_or_authors(posts, tmp_path):
    texts, labels = posts(40)
    texts = [f"@qzxhandle {text} qzxmail@example.com https://t.co/qzxpath" for text in texts]
    model = gl.Locator(features=["char", "word", "space"])
    model.fit(texts, labels, by=[f"qzx{n % 20}" for n in range(40)]).partial_fit(texts, labels)
    model.save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as file:
        contents = b"".join(map(file.read, file.namelist()))
    assert "ヌプリポ".encode() in contents
    assert b"qzx" not in contents
    assert b"qzx" not in pickle.dumps(model)


def test_a_file_of_the_wrong_kind_is_named(trained, tmp_path):
    trained.save(tmp_path / "model")
    with pytest.raises(ValueError, match="a model file, not a gazetteer"):
        gl.locate("札幌", gazetteer=tmp_path / "model")


def test_words_and_characters_read_side_by_side_give_the_same_answers(trained, posts):
    texts, _ = posts(600, seed=5)
    one, two = (copy.copy(trained).set_params(n_jobs=n).predict_proba(texts) for n in (1, 2))
    np.testing.assert_array_equal(one, two)


def test_the_architecture_page_adds_a_source_that_works():
    page = (Path(__file__).parents[2] / "docs" / "architecture.md").read_text(encoding="utf-8")
    exec(page.split("```python\n")[1].split("```")[0], names := {})
    builtin = gl.Locator.builtin().model_
    fusion = Fusion.uniform({"priors": 1, "snow": 1}, 47)
    model = replace(builtin, sources=builtin.sources | {"snow": names["Snow"]()}, for_texts=fusion)
    snowy, plain = Predictor(model).locate(["今日も雪かき", "ねむい"])
    assert (snowy.region, snowy.reasons[0].text, plain.region) == ("北海道", "雪かき", None)


def test_a_large_batch_in_parts_gives_the_same_answers(trained, monkeypatch):
    texts, authors = TEXTS * 3, np.arange(24) % 7
    whole = [trained.locate(texts, by=by) for by in (None, authors)]
    monkeypatch.setattr("geoloc_rs.model.predictor._SIZE_FOR_A_THREAD", (50, 150))
    for by, expected in zip((None, authors), whole, strict=True):
        found = trained.locate(texts, by=by)
        assert (list(found), found.columns()) == (list(expected), expected.columns())
        np.testing.assert_allclose(found.expected_counts(), expected.expected_counts(), atol=1e-5)
    assert trained.locate(texts).mention_columns() == whole[0].mention_columns()


def test_frames_keep_the_index_and_their_types():
    frame = pd.DataFrame(
        {"text": ["ねむい", "札幌駅から小樽駅へ", None], "id": [1, 2, 3]}, [7, 7, 5]
    )
    found = gl.locate(frame["text"])
    assert found.to_pandas().index.tolist() == [7, 7, 5]
    assert gl.locate(["ねむい"]).to_polars().schema == found.to_polars().schema
    assert gl.locate([]).mentions_frame().schema == gl.locate(["札幌駅"]).mentions_frame().schema
    mentions = found.mentions_frame(frame)
    assert (mentions.index.tolist(), mentions["id_input"].tolist()) == ([7, 7], [2, 2])
    assert mentions["municipality"].tolist() == ["札幌市", "小樽市"]
    in_polars = found.mentions_frame(pl.DataFrame({"user": ["a", "b", "c"]}))
    assert in_polars.select("user", "surface").rows() == [("b", "札幌駅"), ("b", "小樽駅")]


def test_a_locator_pickles_after_answering_for_authors():
    model, texts = gl.Locator.builtin(), ["札幌に住んでます"]
    first = model.predict(texts, by=[0])
    assert pickle.loads(pickle.dumps(model)).predict(texts, by=[0]) == first


def test_a_location_pickles_without_its_batch():
    where = gl.locate("金沢駅に着いた")
    assert pickle.loads(packed := pickle.dumps(where)) == where
    assert len(packed) < 5000
