import gzip
import json
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the data folder ../shared")
    return SHARED


@pytest.fixture(scope="session")
def corpus(shared):
    """`corpus("monuments", "train")` gives a dict of columns."""

    @cache
    def read(name, part):
        with gzip.open(shared / "corpora" / name / f"{part}.jsonl.gz", "rt") as file:
            rows = [json.loads(line) for line in file]
        return {key: [row.get(key) for row in rows] for key in rows[0]}

    return read
