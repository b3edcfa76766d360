import pickle
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from geoloc_rs import Locator, load
from geoloc_rs.io import archive
from geoloc_rs.places.selection import select_linker
from geoloc_rs.regions import costs
from geoloc_rs.transformer import EntityTransformer, Examples, paper, pretrained, training

UNSEEN = Examples(["舞浜で雪だ", "塩竈で雪だ", "鶴岡で雪だ"], ["千葉県", "宮城県", "山形県"])


@pytest.fixture(scope="module")
def fitted(make, posts):
    return make(epochs=12).fit(*posts[:2])


@pytest.mark.parametrize("position", paper.POSITIONS)
@pytest.mark.parametrize("entity", paper.ENTITIES)
def test_every_variant_learns(make, posts, entity, position):
    assert make(entity=entity, position=position, epochs=15).fit(*posts[:2]).score(*posts[:2]) == 1


@pytest.mark.parametrize("position", paper.POSITIONS)
@pytest.mark.parametrize("entity", [None, "converted_bert", "converted_entity"])
def test_regions_carry_over_to_places_the_encoder_cannot_read(make, entity, position):
    model = make(entity=entity, position=position, epochs=20)
    model.fit(UNSEEN.texts * 8, UNSEEN.labels * 8)
    assert model.score(*UNSEEN[:2]) == (1 if entity else 1 / 3)


def test_the_location_is_read(make):
    texts, locations, labels = ["雪だ"] * 16, ["仙台", "成田"] * 8, [4, 12] * 8
    model = make(epochs=20).fit(texts, labels, locations=locations)
    assert model.predict(texts, locations=locations).tolist() == labels


def test_given_mentions_replace_the_linkers(fitted, linker):
    texts = ["成田で雪だ"]
    linked = fitted.predict_proba(texts)
    np.testing.assert_array_equal(
        fitted.predict_proba(texts, mentions=linker.mentions(texts)), linked
    )
    assert not np.allclose(fitted.predict_proba(texts, mentions=[[]]), linked, atol=1e-4)
    with pytest.raises(ValueError, match=r"does not have '成田' at 0\.\.2"):
        fitted.predict([" 成田"], mentions=linker.mentions(texts))


def test_any_text_gets_the_same_answer_in_any_company(fitted):
    texts = ["", None, "😀", "成田\ud83d", "雪\0仙台", "仙台\n" * 3000, "天童だ"]
    together = fitted.predict_proba(texts)
    np.testing.assert_allclose(together.sum(axis=1), 1)
    with ThreadPoolExecutor(4) as pool:
        alone = list(pool.map(lambda text: fitted.predict_proba([text])[0], texts))
    np.testing.assert_allclose(together, alone, atol=1e-3)
    assert fitted.predict_proba([]).shape == (0, 3)


def test_a_seed_repeats_and_leaves_torchs_own_alone(make, posts):
    before = torch.get_rng_state()
    a, b, c = (clone(make(random_state=seed)).fit(*posts[:2]) for seed in (1, 1, 2))
    assert torch.equal(before, torch.get_rng_state())
    np.testing.assert_array_equal(a.predict_proba(posts.texts), b.predict_proba(posts.texts))
    assert not np.allclose(a.predict_proba(posts.texts), c.predict_proba(posts.texts))


def test_a_cost_moves_doubt_towards_neighbours(make):
    texts, labels = ["雪だ"] * 24, ["山形県", "宮城県", "沖縄県"] * 8
    settings = {"epochs": 30, "batch_size": 24}
    plain = make(**settings).fit(texts, labels)
    np.testing.assert_allclose(plain.predict_proba(["雪だ"]), 1 / 3, atol=0.04)
    aware = make(cost=costs.adjacency(), **settings).fit(texts, labels)
    shares = dict(zip(aware.classes_, aware.predict_proba(["雪だ"])[0], strict=True))
    assert shares["沖縄県"] < 0.28 < 0.34 < min(shares["山形県"], shares["宮城県"])


def test_the_papers_baseline_trains_only_top_layers(tiny, posts):
    assert EntityTransformer.from_paper(None).learning_rate == (5e-6, 1e-5, 2e-5, 5e-5)
    assert EntityTransformer.from_paper("entity", "infuse").learning_rate == 2e-6
    model = EntityTransformer.from_paper(None, model=tiny, learning_rate=[1e-3]).fit(*posts[:2])
    before = pretrained.load(tiny, None)[0].state_dict()
    after = model.network_.encoder.state_dict()
    changed = {name[:15] for name in before if not torch.equal(before[name], after[name].cpu())}
    assert changed == {"encoder.layer.1", "pooler.dense.we", "pooler.dense.bi"}
    assert not model.network_.shifts.weight.any()


def test_training_stops_early_and_keeps_the_best_epoch(make, posts):
    wrong = posts.texts, np.roll(posts.labels, 8)
    model = make(epochs=30, precision="float32", learning_rate=1e-3).fit(*posts[:2], valid=wrong)
    assert len(model.history_) < 30
    assert model.score(*wrong) == max(model.history_) > model.history_[-1]


@pytest.mark.parametrize(("seconds", "steps_again"), [(0, 5), (300, 6)])
def test_an_interrupted_fit_resumes_exactly(
    make, posts, tmp_path, monkeypatch, seconds, steps_again
):
    def fit(**changes):
        model = make(entity="entity", epochs=3, **changes).fit(*posts[:2], valid=posts)
        return model.predict_log_proba(posts.texts)

    def interrupted(*arguments, loss=training.loss):
        steps.append(1)
        if len(steps) == 5:
            raise KeyboardInterrupt
        return loss(*arguments)

    unbroken, steps = fit(), []
    monkeypatch.setattr(training, "loss", interrupted)
    monkeypatch.setattr(training, "_CHECKPOINT_SECONDS", seconds)
    with pytest.raises(KeyboardInterrupt):
        fit(checkpoints=tmp_path)
    fit(checkpoints=tmp_path, random_state=1)
    assert len(steps) == 5 + 9
    np.testing.assert_array_equal(fit(checkpoints=tmp_path), unbroken)
    assert len(steps) == 5 + 9 + steps_again
    assert not list(tmp_path.iterdir())


def test_a_saved_model_needs_none_of_its_sources(tiny, make, posts, linker, tmp_path):
    sources = shutil.copytree(tiny, tmp_path / "sources")
    (sources / "v.txt").write_text("2 3\n[仙台市] 1 2 3\n[舞浜] 3 0 1\n", encoding="utf-8")
    model = make(model=sources, entity="entity", vectors=sources / "v.txt").fit(*posts[:2])
    with pytest.raises(TypeError, match="linker=False"):
        model.to_state()
    archive.save(tmp_path / "model", "transformer", model.to_state(linker=False))
    shutil.rmtree(sources)
    again = EntityTransformer.from_state(archive.load(tmp_path / "model", "transformer"))
    expected = model.predict_proba(UNSEEN.texts)
    mentions = linker.mentions(UNSEEN.texts)
    for copy in (again, pickle.loads(pickle.dumps(again))):
        np.testing.assert_array_equal(copy.predict_proba(UNSEEN.texts, mentions=mentions), expected)
    with pytest.raises(ValueError, match="without its linker"):
        again.predict(UNSEEN.texts)


@pytest.mark.parametrize(
    ("pooling", "expected"), [("mean", [0.49, 0.16929]), ("first", [0.23108, 0.45936])]
)
def test_a_format_1_state_gives_the_answers_that_it_gave(linker, pooling, expected):
    path = Path(__file__).parent / "released" / f"version-1-{pooling}.transformer"
    model = EntityTransformer.from_state(archive.load(path, "transformer"))
    texts = ["蔵王で雪だ", "雨"]
    inputs = {"locations": ["成田", ""], "mentions": linker.mentions(texts)}
    np.testing.assert_allclose(model.predict_proba(texts, **inputs)[:, 0], expected, atol=1e-4)


@pytest.mark.parametrize("rules", [None, "paper"])
def test_our_linkers_are_saved_and_the_built_in_one_is_the_default(make, posts, rules):
    model = make(linker=rules and select_linker(rules=rules)).fit(*posts[:2])
    again, texts = EntityTransformer.from_state(model.to_state()), ["仙台市で雪だ"]
    np.testing.assert_array_equal(again.predict_proba(texts), model.predict_proba(texts))
    assert not np.allclose(again.predict_proba(texts, mentions=[[]]), model.predict_proba(texts))


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"entity": "bert"}, ValueError, "entity must be one of"),
        ({"position": "before"}, ValueError, "position must be one of"),
        ({"epochs": 0}, ValueError, "epochs"),
        ({"batch_size": None}, TypeError, "batch_size"),
        ({"learning_rate": [1e-5, -1]}, ValueError, "learning_rate"),
        ({"learning_rate": float("nan")}, ValueError, "learning_rate"),
        ({"layers": 3}, ValueError, "has 2 layers"),
        ({"device": "abacus"}, ValueError, "no device 'abacus'"),
        ({"cost": np.ones((3, 3))}, TypeError, "name its labels"),
        ({"model": "/no/such/folder"}, OSError, "cannot load the encoder"),
    ],
)
def test_bad_settings(make, posts, changes, error, message):
    model = make(**changes)
    with pytest.raises(error, match=message):
        model.fit(*posts[:2])
    with pytest.raises(NotFittedError):
        model.predict(posts.texts)


@pytest.mark.parametrize(
    ("texts", "labels", "keywords", "error", "message"),
    [
        ("雪だ", ["a", "b"], {}, TypeError, "single string"),
        ([], [], {}, ValueError, "no texts"),
        (["雪", "雨"], ["a"], {}, ValueError, "2 texts but 1 labels"),
        (["雪", "雨"], ["a", None], {}, ValueError, "position 1 is missing"),
        (["雪", "雨"], ["a", "a"], {}, ValueError, "two classes"),
        (["雪", "雨"], ["a", 1], {}, TypeError, "all text or all numbers"),
        (["雪", "雨"], ["a", "b"], {"locations": [""]}, ValueError, "1 locations"),
        (["雪", "雨"], ["a", "b"], {"mentions": [[]]}, ValueError, "1 lists of mentions"),
        (["雪", "雨"], ["a", "b"], {"valid": (["雪"], ["c"])}, ValueError, "no label of valid"),
    ],
)
def test_bad_data(make, texts, labels, keywords, error, message):
    with pytest.raises(error, match=message):
        make().fit(texts, labels, **keywords)


def test_vectors_that_fit_no_mention_are_refused(make, posts, tmp_path):
    (tmp_path / "v.txt").write_text("1 2\nParis 1 2\n")
    with pytest.raises(ValueError, match="a vector for no mention"):
        make(entity="mention", vectors=tmp_path / "v.txt").fit(*posts[:2])


def test_without_the_extra_the_error_names_it():
    code = "import sys; sys.modules['torch'] = None; import geoloc_rs.transformer as t; print(1)"
    run = [sys.executable, "-c", f"{code}; t.EntityTransformer"]
    result = subprocess.run(run, capture_output=True, text=True)
    assert result.stdout == "1\n"
    assert "needs the 'transformer' extra" in result.stderr


def test_as_a_source_of_a_locator_it_is_saved_with_the_rest(make, posts, tmp_path):
    locator = Locator(transformer=make(), n_jobs=1).fit(*posts[:2], valid=posts[:2])
    locator.save(tmp_path / "model.geoloc")
    again = load(tmp_path / "model.geoloc")
    assert again.model_.sources["transformer"].classifier.classes_.tolist() == sorted(
        set(posts.labels)
    )
    np.testing.assert_array_equal(
        again.predict_proba(posts.texts), locator.predict_proba(posts.texts)
    )
    assert "transformer" in {
        reason.kind for where in again.locate(posts.texts) for reason in where.reasons
    }


def test_the_seed_of_a_locator_fixes_its_transformer(make, posts):
    def learned(seed):
        locator = Locator(transformer=make(random_state=None), random_state=seed, n_jobs=1)
        classifier = locator.fit(*posts[:2]).model_.sources["transformer"].classifier
        return classifier.predict_proba(posts.texts)

    first, again, other = map(learned, (1, 1, 2))
    np.testing.assert_array_equal(first, again)
    assert not np.array_equal(first, other)
