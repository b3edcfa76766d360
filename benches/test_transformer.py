"""Training against transformers' Trainer, and prediction against its pipeline.

Both sides get the same model, texts, batch size and schedule on one CPU thread, and are timed in
CPU seconds. The task, telling four prefectures' monuments apart, is small enough to learn in
minutes, so that the answers can be compared too.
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

from geoloc_rs.transformer import EntityTransformer

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEXTS, BATCH, EPOCHS, RATE = 128, 16, 3, 1e-4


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
    texts, labels = [r["text"] for r in rows], [classes.index(r["label"]) for r in rows]
    return texts[:TEXTS], labels[:TEXTS], texts[TEXTS : 2 * TEXTS], labels[TEXTS : 2 * TEXTS]


def train_ours(texts, labels):
    return EntityTransformer(
        MODEL,
        entity=None,
        pooling="first",
        epochs=EPOCHS,
        batch_size=BATCH,
        learning_rate=RATE,
        head_learning_rate=RATE,
        device="cpu",
        random_state=0,
    ).fit(texts, labels)


def train_theirs(texts, labels, folder):
    set_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = BertForSequenceClassification.from_pretrained(MODEL, num_labels=4)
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
    )
    Trainer(model, arguments, train_dataset=rows, processing_class=tokenizer).train()
    return pipeline("text-classification", model, tokenizer=tokenizer, device="cpu")


def answers(classify, texts):
    return [
        classify.model.config.label2id[row["label"]] for row in classify(texts, batch_size=BATCH)
    ]


def as_pipeline(ours):
    """Our trained weights in transformers' own classifier."""
    network = ours.network_
    model = BertForSequenceClassification.from_pretrained(MODEL, num_labels=4)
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
def test_train_trainer(benchmark, data, tmp_path):
    classify = once(benchmark, train_theirs, *data[:2], tmp_path)
    record(benchmark, answers(classify, data[2]), data[3])


@pytest.fixture(scope="module")
def ours(data, trained):
    return trained.get("ours") or train_ours(*data[:2])


@pytest.mark.benchmark(group="transformer prediction", timer=time.process_time)
def test_predict_geoloc_rs(benchmark, data, ours):
    record(benchmark, once(benchmark, ours.predict, data[2]), data[3])


@pytest.mark.benchmark(group="transformer prediction", timer=time.process_time)
def test_predict_pipeline(benchmark, data, ours):
    predicted = once(benchmark, answers, as_pipeline(ours), data[2])
    record(benchmark, predicted, data[3])
    benchmark.extra_info["agreement"] = agreement = np.mean(ours.predict(data[2]) == predicted)
    assert agreement > 0.97
