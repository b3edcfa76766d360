"""With default settings a trained model is as sure as it is right, and keeps no secrets."""

import copy
import zipfile

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.model_selection import cross_val_score

import geoloc_rs as gl
from geoloc_rs.places.private import masked
from geoloc_rs.scale import train_shards
from geoloc_rs.training.folds import originals

pytestmark = pytest.mark.filterwarnings("ignore::geoloc_rs.NoEvidenceWarning")

NONSENSE = [
    "qwertyuiop",
    "、",
    "…",
    "なし",
    "n/a",
    "42",
    "Good morning everyone",
    "我们明天见",
    "ー",
]
POST = "駅前の新しいパン屋さんでクロワッサンを買って帰りました"
COPIES = {
    "exact": lambda text: text,
    "repost": lambda text: f"RT @someone: {text}",
    "tagged": lambda text: f"{text} #拡散希望 https://example.com/a",
    "quoted": lambda text: f"これ→「{text}」すごい",
    "cut": lambda text: text[: max(len(text) * 4 // 5, 20)] + "…",
    "typo": lambda text: text.replace("の", "ノ", 1),
}


def overconfidence(model, part):
    found = model.locate(part["text"])
    return found.confidence.mean() - np.mean(found.guesses == found.regions.indices(part["label"]))


def terms_of(model):
    return {
        term for name in ("char", "word") for term in model.model_.sources[name].vocabulary.terms
    }


@pytest.fixture(scope="module")
def buildings(corpus):
    train = corpus("buildings", "train")
    return gl.Locator().fit(train["text"], train["label"], groups=train["group"])


@pytest.fixture(scope="module")
def visitors(corpus):
    train = corpus("visitors", "train")
    return gl.Locator().fit(train["text"], train["label"])


@pytest.mark.parametrize("kind", COPIES)
def test_a_copy_is_traced_to_its_original(kind):
    first, other, second = originals(
        [COPIES[kind](POST), "今日は一日じゅう雨で洗濯ができない", POST]
    )
    assert first == second != other


def test_reports_in_one_wording_are_no_copies():
    texts = [f"市内の震度は{level}でした、ご注意ください" for level in range(3, 7)]
    assert originals(texts).tolist() == [0, 1, 2, 3]


@given(st.lists(st.text("あいう1 @", max_size=14), max_size=12))
def test_equal_texts_share_an_original_that_is_its_own(texts):
    found = originals(texts * 2)
    assert found[: len(texts)].tolist() == found[len(texts) :].tolist()
    assert found[found].tolist() == found.tolist()


@pytest.mark.parametrize("kind", ["exact", "repost", "tagged", "cut"])
@pytest.mark.parametrize("grouped", [False, True])
def test_copies_do_not_inflate_confidence(corpus, kind, grouped):
    train = corpus("foundations", "train")
    texts = train["text"] + list(map(COPIES[kind], train["text"]))
    groups = np.arange(len(texts)) // 2 if grouped else None
    model = gl.Locator().fit(texts, train["label"] * 2, groups=groups)
    assert overconfidence(model, corpus("foundations", "valid")) < 0.05


@pytest.mark.parametrize("kind", ["repost", "tagged"])
def test_copies_in_other_shards_do_not_inflate_confidence(corpus, kind, tmp_path):
    train = corpus("foundations", "train")
    for name in "exact", kind:
        texts = list(map(COPIES[name], train["text"]))
        authors = [f"{name}{row // 2}" for row in range(len(texts))]
        frame = pl.DataFrame({"text": texts, "label": train["label"], "author": authors})
        frame.write_parquet(tmp_path / f"{name}.parquet")
    model = train_shards(gl.Locator(), tmp_path, sample=1500)
    assert overconfidence(model, corpus("foundations", "valid")) < 0.05


def test_no_term_of_one_text_or_author_is_stored(tmp_path):
    texts = [f"{word} {n}" for n in range(20) for word in ("雪かき", "海開き")]
    secrets = [
        "鈴蘭館に住んでいます",
        "RT @a: 鈴蘭館に住んでいます",
        "珊瑚荘の朝",
        "珊瑚荘で夕飯を作った",
    ]
    numbers = [
        "電話は 080-9876-9876",
        "カードは9876 9876 9876 9876",
        "０８０（９８７６）９８７６へ",
    ]
    rows = texts + secrets + numbers
    labels, authors = np.resize([1, 47], len(rows)), [*range(40), "a", "b", "c", "c", *"def"]
    model = gl.Locator(features=["char", "word"]).fit(rows, labels, groups=authors)
    model.partial_fit(["琥珀亭の朝", "琥珀亭の夜", "翡翠"], [1, 1, 47], groups=["g", "g", "h"])
    assert "海開き" in terms_of(model)
    model.save(tmp_path / "model")
    with zipfile.ZipFile(tmp_path / "model") as file:
        stored = "".join(file.read(name).decode(errors="ignore") for name in file.namelist())
    assert not [secret for secret in ["鈴蘭", "珊瑚", "琥珀", "翡翠"] if secret in stored]
    assert not [term for term in terms_of(model) if "98" in term or "76" in term]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("連絡は０９０−１２３４−５６７８へ", "連絡は＊＊＊＊＊＊＊＊＊＊＊＊＊へ"),
        ("本町2-8-1です", "本町＊＊＊＊＊です"),
        ("本町2丁目8番1号", "本町2丁目＊＊＊号"),
        ("珠洲市宝立町鵜飼5字21-4", "珠洲市宝立町鵜飼＊字＊＊＊＊"),
        ("金沢市広坂1丁目2番3号 山荘502", "金沢市広坂1丁目＊＊＊号 山荘＊＊＊"),
        ("a@example.com か @b まで", "＊＊＊＊＊＊＊＊＊＊＊＊＊ か ＊＊ まで"),
        ("2024年に震度5、3丁目で1,200円", "2024年に震度5、3丁目で1,200円"),
    ],
)
def test_private_parts_are_masked(text, shown):
    assert masked([text]) == [shown]


@pytest.mark.parametrize("name", ["monuments", "foundations", "buildings", "visitors"])
def test_nonsense_gets_no_answer(corpus, name):
    train = corpus(name, "train")
    model = gl.Locator().fit(train["text"][:5000], train["label"][:5000])
    assert model.locate(NONSENSE).columns()["status"] == ["unknown"] * len(NONSENSE)
    with pytest.warns(gl.NoEvidenceWarning):
        assert len(model.predict(NONSENSE)) == len(NONSENSE)


def test_expected_counts_are_spread_like_the_truth(corpus, visitors):
    valid = corpus("visitors", "valid")
    counts = visitors.locate(valid["text"]).expected_counts()
    truth = np.bincount(gl.prefectures().indices(valid["label"]), minlength=47)
    assert np.abs(counts / counts.sum() - truth / truth.sum()).sum() / 2 <= 0.08
    assert not visitors.locate(NONSENSE).expected_counts().any()


@pytest.mark.parametrize("source", ["buildings", "visitors", "watchers"])
def test_a_lopsided_update_teaches_its_words_and_costs_little(corpus, buildings, source):
    batch = [f"{text}ゾゾヴァ" for text in corpus(source, "train")["text"][:2000]]
    updated = copy.copy(buildings).partial_fit(batch, ["高知県"] * len(batch))
    valid = corpus("buildings", "valid")
    before, after = (m.score(valid["text"], valid["label"]) for m in (buildings, updated))
    assert after >= before - 0.01
    assert updated.locate(["ゾゾヴァ"])[0].region == "高知県"


def test_a_model_of_authors_is_calibrated_on_single_texts(corpus, shared):
    train, valid = (
        {k: v[::6] for k, v in corpus("watchers", p).items()} for p in ("train", "valid")
    )
    regions = shared / "corpora" / "watchers" / "regions.csv"
    model = gl.Locator(regions).fit(train["text"], train["label"], by=train["group"])
    assert abs(overconfidence(model, valid)) < 0.05


@pytest.mark.parametrize(
    ("labels", "elsewhere"),
    [
        (["大阪", "東京"], "石川"),
        ([27, 13], 17),
        (["27", "13"], "17"),
        (["Osaka", "Tokyo"], "石川県"),
        (["大阪府", "東京都"], "石川県"),
    ],
)
def test_predict_spells_labels_as_fit_was_given_them(labels, elsewhere, tmp_path):
    texts = [f"{word} {n}" for n in range(30) for word in ("モニャベ", "ゼグザギ")]
    assert cross_val_score(gl.Locator(), texts, labels * 30, scoring="accuracy").min() == 1
    gl.Locator().fit(texts, labels * 30).save(tmp_path / "model")
    model, new = gl.load(tmp_path / "model"), ["モニャベ", "ゼグザギ", "金沢駅に着いた"]
    assert model.predict(new).tolist() == [*labels, elsewhere]
    assert model.classes_[model.predict_proba(new[:2]).argmax(axis=1)].tolist() == labels
    assert model.locate(new).columns()["region"] == ["大阪府", "東京都", "石川県"]


@pytest.mark.parametrize("labels", [["北海道", "大阪"], [47, 1, 27]])
def test_scorers_of_probabilities_work_when_some_prefectures_have_no_examples(labels):
    words = ("モニャベ", "ゼグザギ", "ヌプリポ")[: len(labels)]
    texts, y = [f"{word} {n}" for n in range(30) for word in words], labels * 30
    scores = cross_val_score(gl.Locator(), texts, y, scoring="neg_log_loss", error_score="raise")
    assert scores.min() > -0.1
    model = gl.Locator().fit(texts, y)
    assert model.classes_.tolist() == sorted(labels)
    assert model.predict_proba(["金沢駅に着いた"]).sum() == pytest.approx(1)


def test_a_prefecture_does_not_name_its_whole_group():
    groups = {"長野県": "甲信", "山梨県": "甲信", "高知県": "四国"}
    model = gl.Locator(groups).fit(["山だ", "海だ"], ["長野県", "高知県"])
    assert model.classes_.tolist() == ["四国", "甲信"]


def test_a_clone_of_the_builtin_locator_predicts():
    assert clone(gl.Locator.builtin(near="広島県")).predict(["府中市に来た"]).tolist() == ["広島県"]


def test_a_model_learns_that_its_authors_only_talk_about_other_countries():
    talk = [f"{city}で{day}回目の交渉があった" for day in range(50) for city in ("北京", "パリ")]
    texts = [f"{words}。{line}" for line in talk for words in ("ヌプリポだ", "モニャベだ")]
    assert gl.locate(texts).abroad.mean() > 0.5
    model = gl.Locator().fit(texts, ["北海道", "沖縄県"] * len(talk))
    assert model.locate(["ヌプリポだ。ロンドンで交渉があった"])[0].region == "北海道"
