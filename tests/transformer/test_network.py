"""Our shortcuts against transformers' own forward pass and Trainer."""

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

from geoloc_rs.transformer import EntityTransformer, batches, bert, hardware
from geoloc_rs.transformer.sequences import Encoded

SMALL = {"vocab_size": 40, "hidden_size": 16, "num_hidden_layers": 3, "num_attention_heads": 4}


@pytest.mark.parametrize("kind", ["bert", "camembert", "roberta", "xlm-roberta"])
@pytest.mark.parametrize("attend", [bert._attend_each, bert._attend_padded])
def test_states_and_gradients_are_those_of_transformers(monkeypatch, kind, attend):
    monkeypatch.setattr(bert, "_attend_each", attend)
    torch.manual_seed(0)
    encoder = AutoModel.from_config(AutoConfig.for_model(kind, intermediate_size=32, **SMALL))
    for weights in encoder.double().eval().parameters():
        torch.nn.init.normal_(weights, std=0.5)
    real = torch.arange(7) < torch.tensor([[7], [1], [4]])
    ids, types = torch.randint(3, 40, real.shape), torch.randint(2, real.shape)
    inputs = encoder, encoder.get_input_embeddings()(ids), types, real, bert.plain
    output = encoder(ids, attention_mask=real, token_type_ids=types)
    torch.testing.assert_close(bert.states(*inputs)[real], output.last_hidden_state[real])
    ours, theirs = bert.first_token(*inputs), output.pooler_output
    torch.testing.assert_close(ours, theirs)
    weights = list(encoder.parameters())
    torch.testing.assert_close(
        torch.autograd.grad(ours.sum(), weights, materialize_grads=True),
        torch.autograd.grad(theirs.sum(), weights),
    )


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


@pytest.mark.parametrize("kind", ["distilbert", "electra", "gpt2"])
def test_other_architectures_learn_and_reload(kind, tokenizer, posts, make, tmp_path):
    torch.manual_seed(0)
    AutoModel.from_config(AutoConfig.for_model(kind, **SMALL)).save_pretrained(tmp_path)
    tokenizer.save_pretrained(tmp_path)
    model = make(model=tmp_path, entity="entity", layers=1, epochs=12).fit(*posts[:2])
    assert model.score(*posts[:2]) == 1
    mentions = model.linker.mentions(posts.texts)
    again = EntityTransformer.from_state(model.to_state(linker=False))
    assert again.predict(posts.texts, mentions=mentions).tolist() == posts.labels


def test_dropout_keeps_its_rate_and_the_mean():
    torch.manual_seed(0)
    dropped = bert.dropout(torch.ones(999, 201), torch.nn.Dropout(0.1))
    assert (dropped == 0).float().mean() == pytest.approx(0.1, abs=0.004)
    assert dropped.mean() == pytest.approx(1, abs=0.003)


@pytest.mark.skipif(not hardware.has_int8(torch.device("cpu")), reason="needs AVX2")
def test_int8_is_close_and_treats_each_token_alone():
    torch.manual_seed(0)
    layer, x = torch.nn.Linear(64, 48), torch.randn(20, 64)
    x[0], x[1] = 0, 1000 * x[1].sign()
    quantized = hardware.quantize(layer)
    assert ((quantized(x) - layer(x)).norm(dim=1) <= 0.03 * layer(x).norm(dim=1)).all()
    torch.testing.assert_close(quantized(x)[5:9], quantized(x[5:9]))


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
