"""The labelled corpora, from the data folder beside the checkout."""

import gzip
import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared"
POSTS = Path(__file__).parent / "posts"
WATCHER_REGIONS = SHARED / "corpora" / "watchers" / "regions.csv"


class Part(NamedTuple):
    texts: list
    labels: list
    groups: list


def records(path):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def path_of(corpus, part):
    return SHARED / "corpora" / corpus / f"{part}.jsonl.gz"


@cache
def read(corpus, part):
    rows = records(path_of(corpus, part))
    return Part(*([row.get(key) for row in rows] for key in ("text", "label", "group")))
