"""Fitting the reader's weights, and counting how often real texts name each place."""

import json
from collections import Counter
from pathlib import Path

from geoloc_rs import _core
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.linker import Linker
from reader import labels
from reader.examples import examples

# `rust/places/src/fit/learner.rs` explains these. They were chosen on the `valid` labels.
SCHEDULES = {
    "spans": {"epochs": 6, "rate": 0.3, "dropout": 0.15, "decay": 0.0005},
    "meanings": {"epochs": 12, "rate": 0.15, "dropout": 0, "decay": 0.0002},
    "roles": {"epochs": 20, "rate": 0.15, "dropout": 0.25, "decay": 0.0005},
    "settings": {"epochs": 8, "rate": 0.045, "dropout": 0.4, "decay": 0.006},
    "whereabouts": {"epochs": 10, "rate": 0.3, "dropout": 0, "decay": 0},
}
# The corpora about all of Japan. The others would make their own corner of it look well known.
NATIONWIDE = ("news/all", "chats/all", "watchers/train", "foundations/train", "buildings/train")
SURE = 0.8


def fit(data: Path, gazetteer: Gazetteer, parts: tuple[str, ...]) -> _core.Weights:
    """The weights that these parts of our labels give, with all the other examples."""
    job = {"examples": list(examples(data, gazetteer, parts)), **SCHEDULES}
    return _core.Weights.fit(gazetteer.core, json.dumps(job))


def count_uses(data: Path, linker: Linker) -> Counter[str]:
    """For each place's id, the number of texts that surely name it."""
    held_out = {id(each.record) for each in labels.real(data, "test")}
    rows = (
        row for file in NATIONWIDE for row in labels.corpus(data, file) if id(row) not in held_out
    )
    texts = [row["text"] for row in rows] + [each.text for each in labels.public(data)]
    mentions = linker.link(sorted(set(texts)), -1).columns(["row", "id", "confidence"])
    uses = {
        (row, id_) for row, id_, chance in zip(*mentions.values(), strict=True) if chance >= SURE
    }
    return Counter(id_.partition("/")[0] for _, id_ in uses if id_)
