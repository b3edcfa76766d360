"""Training against transformers' Trainer, and prediction against its pipeline.

Both sides get the same model, texts, batch size and schedule on one CPU thread, and are timed in
CPU seconds. The library runs with its defaults, and also tuned as we are: batches of like length,
and bfloat16 or int8. The task is small enough for three layers to learn in a few steps, so that the
answers can be compared too: the first halves of four prefectures' monument inscriptions, each
headed by its prefecture.
"""

import time
from collections import Counter

import numpy as np
import pytest
import torch
from corpora import path_of, records
from transformers import (
    AutoTokenizer,
    BertForSequenceClassification,
    Trainer,
    TrainingArguments,
    pipeline,
    set_seed,
)

from geoloc_rs.transformer import EntityTransformer, hardware

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS, TEXTS, BATCH, EPOCHS, RATE = 3, 96, 16, 3, 1e-3
HAS_BFLOAT16 = hardware.has_bfloat16(torch.device("cpu"))


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)


@pytest.fixture(scope="module")
def data():
    """Training texts and labels, then as many held-out ones, in random order."""
    rows = records(path_of("monuments", "train"))
    classes = [label for label, _ in Counter(row["label"] for row in rows).most_common(4)]
    rows = np.random.default_rng(0).permutation([row for row in rows if row["label"] in classes])
    texts = [f"{row['label']} {row['text'][: len(row['text']) // 2]}" for row in rows]
    labels = [classes.index(row["label"]) for row in rows]
    return texts[:TEXTS], labels[:TEXTS], texts[TEXTS : 2 * TEXTS], labels[TEXTS : 2 * TEXTS]


def train_ours(texts, labels):
    return EntityTransformer(
        MODEL,
        entity=None,
        layers=LAYERS,
        pooling="first",
        epochs=EPOCHS,
        batch_size=BATCH,
        learning_rate=RATE,
        head_learning_rate=RATE,
        device="cpu",
        random_state=0,
    ).fit(texts, labels)


def their_model():
    return BertForSequenceClassification.from_pretrained(
        MODEL, num_labels=4, num_hidden_layers=LAYERS
    )


def train_theirs(texts, labels, folder, tuned):
    set_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = their_model()
    rows = [{**tokenizer(text), "label": label} for text, label in zip(texts, labels, strict=True)]
    arguments = TrainingArguments(
        folder,
        num_train_epochs=EPOCHS,
        per_device_train_batch_size=BATCH,
        learning_rate=RATE,
        warmup_steps=0.1,
        weight_decay=0.01,
        save_strategy="no",
        disable_tqdm=True,
        use_cpu=True,
        bf16=tuned and HAS_BFLOAT16,
        train_sampling_strategy="group_by_length" if tuned else "random",
    )
    Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer).train()
    return pipeline("text-classification", model, tokenizer=tokenizer, device="cpu")


def probabilities(classify, texts, tuned=False):
    """Each text's probability for each class. Tuned, the texts go through in order of length."""
    order = np.arange(len(texts))
    if tuned:
        order = np.argsort([len(ids) for ids in classify.tokenizer(texts)["input_ids"]])
    result = np.empty((len(texts), 4))
    found = classify([texts[row] for row in order], batch_size=BATCH, top_k=None)
    for row, scores in zip(order, found, strict=True):
        for each in scores:
            result[row, classify.model.config.label2id[each["label"]]] = each["score"]
    return result


def to_int8(model):
    model.bert.encoder = hardware.quantized(model.bert.encoder)


FORMATS = {
    "float32": lambda model: None,
    "bfloat16": lambda model: model.bfloat16(),
    "int8": to_int8,
}


def as_pipeline(ours):
    """Our trained weights in transformers' own classifier."""
    network = ours.network_
    model = their_model()
    model.bert.load_state_dict(network.encoder.state_dict())
    model.classifier.load_state_dict(network.head.state_dict())
    model.get_input_embeddings().weight.data[network.seen] += network.shifts.weight.data[1:]
    return pipeline("text-classification", model, tokenizer=ours.reader_.tokenizer, device="cpu")


@pytest.fixture(scope="module")
def trained():
    return {}


def once(benchmark, function, *arguments):
    return benchmark.pedantic(function, arguments, rounds=1)


def record(benchmark, predicted, labels):
    benchmark.extra_info["accuracy"] = accuracy = float(np.mean(np.equal(predicted, labels)))
    assert accuracy > max(Counter(labels).values()) / len(labels)


@pytest.mark.benchmark(group="transformer training", timer=time.process_time)
def test_train_geoloc_rs(benchmark, data, trained):
    trained["ours"] = once(benchmark, train_ours, *data[:2])
    record(benchmark, trained["ours"].predict(data[2]), data[3])


@pytest.mark.benchmark(group="transformer training", timer=time.process_time)
@pytest.mark.parametrize("tuned", [False, True], ids=["default", "tuned"])
def test_train_trainer(benchmark, data, tmp_path, tuned):
    classify = once(benchmark, train_theirs, *data[:2], tmp_path, tuned)
    record(benchmark, probabilities(classify, data[2], tuned=True).argmax(axis=1), data[3])


@pytest.fixture(scope="module")
def ours(data, trained):
    return trained.get("ours") or train_ours(*data[:2])


@pytest.fixture(scope="module")
def exact(data, ours):
    """The probabilities in float32."""
    return probabilities(as_pipeline(ours), data[2], tuned=True)


def time_prediction(benchmark, predict, labels, exact):
    found = benchmark.pedantic(predict, rounds=2)
    record(benchmark, found.argmax(axis=1), labels)
    benchmark.extra_info["mean error"] = float(np.abs(found - exact).mean())
    assert np.mean(found.argmax(axis=1) == exact.argmax(axis=1)) > 0.9


@pytest.mark.benchmark(group="transformer prediction", timer=time.process_time)
@pytest.mark.parametrize("number_format", ["bfloat16", "int8", "float32"])
def test_predict_geoloc_rs(benchmark, data, ours, exact, number_format, monkeypatch):
    monkeypatch.setattr(hardware, "has_bfloat16", lambda _: number_format == "bfloat16")
    monkeypatch.setattr(hardware, "prefers_int8", lambda _: number_format == "int8")
    time_prediction(benchmark, lambda: ours.predict_proba(data[2]), data[3], exact)


@pytest.mark.benchmark(group="transformer prediction", timer=time.process_time)
@pytest.mark.parametrize("tuning", ["default", *FORMATS])
def test_predict_pipeline(benchmark, data, ours, exact, tuning):
    classify, tuned = as_pipeline(ours), tuning != "default"
    if tuned:
        FORMATS[tuning](classify.model)
    time_prediction(benchmark, lambda: probabilities(classify, data[2], tuned), data[3], exact)
