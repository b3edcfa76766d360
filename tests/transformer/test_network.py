"""Our training against transformers' Trainer, and the number formats against float32."""

import shutil

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import (
    AutoConfig,
    AutoModel,
    BertConfig,
    BertForSequenceClassification,
    Trainer,
    TrainingArguments,
)

from geoloc_rs.transformer import EntityTransformer, batches, hardware
from geoloc_rs.transformer.sequences import Encoded

SMALL = {"vocab_size": 40, "hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 4}


def test_training_ends_where_trainer_does(tiny, tokenizer, posts, make, tmp_path, monkeypatch):
    """With no dropout, and every text in each batch, nothing is left to chance."""
    monkeypatch.setattr("geoloc_rs.transformer.network._DROPOUT", 0.0)
    folder = shutil.copytree(tiny, tmp_path / "steady")
    steady = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
    BertConfig.from_pretrained(tiny, **steady).save_pretrained(folder)
    settings = {"model": folder, "entity": None, "batch_size": 24, "precision": "float32"}
    settings["pooling"] = "first"
    start = make(**settings, epochs=1, learning_rate=1e-12, head_learning_rate=1e-12)
    start.fit(*posts[:2])
    ours = make(**settings, epochs=20, learning_rate=1e-3, head_learning_rate=1e-3).fit(*posts[:2])

    theirs = BertForSequenceClassification.from_pretrained(folder, num_labels=3)
    theirs.classifier.load_state_dict(start.network_.head.state_dict())
    targets = np.searchsorted(ours.classes_, posts.labels).tolist()
    rows = [{**tokenizer(t), "label": y} for t, y in zip(posts.texts, targets, strict=True)]
    arguments = TrainingArguments(
        tmp_path,
        num_train_epochs=20,
        per_device_train_batch_size=24,
        learning_rate=1e-3,
        warmup_steps=2,
        weight_decay=0.01,
        save_strategy="no",
        use_cpu=True,
    )
    trainer = Trainer(theirs, arguments, train_dataset=rows, processing_class=tokenizer)
    trainer.train()
    expected = torch.tensor(trainer.predict(rows).predictions).softmax(1).numpy()
    assert np.abs(expected - start.predict_proba(posts.texts)).max() > 0.04
    np.testing.assert_allclose(ours.predict_proba(posts.texts), expected, atol=2e-3)


@pytest.mark.parametrize("kind", ["distilbert", "electra", "gpt2", "xlm-roberta"])
def test_other_architectures_learn_and_reload(kind, tokenizer, posts, make, tmp_path):
    torch.manual_seed(0)
    AutoModel.from_config(AutoConfig.for_model(kind, **SMALL)).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model = make(model=tmp_path, entity="entity", layers=1, epochs=12).fit(*posts[:2])
    assert model.score(*posts[:2]) == 1
    mentions = model.linker.mentions(posts.texts)
    again = EntityTransformer.from_state(model.to_state(linker=False))
    assert again.predict(posts.texts, mentions=mentions).tolist() == posts.labels


@pytest.mark.filterwarnings("error")
def test_int8_is_close_and_the_same_in_any_company(make, posts, monkeypatch):
    monkeypatch.setattr(hardware, "has_bfloat16", lambda _: False)
    if not hardware.prefers_int8(torch.device("cpu")):
        pytest.skip("needs AVX-512 VNNI")
    model = make(epochs=4).fit(*posts[:2])
    rough = model.predict_proba(posts.texts)
    np.testing.assert_array_equal(model.predict_proba(posts.texts[5:7]), rough[5:7])
    exact = model.set_params(precision="float32").predict_proba(posts.texts)
    assert 1e-5 < np.abs(rough - exact).max() < 0.05


@given(lengths=st.lists(st.integers(1, 30), max_size=80), size=st.integers(1, 9))
def test_batches_hold_every_row_once_in_order_of_length(lengths, size):
    sequences = [Encoded(np.zeros(length, np.int32), length, []) for length in lengths]
    rng = np.random.default_rng(0)
    for found in (batches.by_length(sequences, size), batches.shuffled(sequences, size, rng)):
        assert sorted(row for rows in found for row in rows) == list(range(len(lengths)))
        assert len(found) == -(-len(lengths) // size)
        assert all((np.diff(np.take(lengths, rows)) >= 0).all() for rows in found)


@pytest.mark.parametrize("pooling", ["mean", "first"])
def test_bfloat16_is_used_where_the_cpu_has_it(make, posts, monkeypatch, pooling):
    settings = {"entity": "entity", "pooling": pooling, "epochs": 4}
    exact = make(precision="float32", **settings).fit(*posts[:2]).predict_proba(posts.texts)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": True})
    mixed = make(**settings).fit(*posts[:2]).predict_proba(posts.texts)
    assert 1e-5 < np.abs(mixed - exact).max() < 0.05
