"""Training from shards against one machine, and prediction on two workers against one.

It needs two idle cores. Each figure is in the report's `extra_info`, and is printed with `-s`.
"""

import time
from itertools import count

import polars as pl
import pytest
from corpora import WATCHER_REGIONS, path_of
from distributed import Client, LocalCluster

from geoloc_rs import Locator
from geoloc_rs.scale import predict_shards, train_shards


def read(part):
    return pl.read_ndjson(path_of("watchers", part))


def write_shards(rows, folder, shards):
    for number, part in enumerate(rows.iter_slices(-(-len(rows) // shards))):
        part.write_parquet(folder / f"{number:02}.parquet")
    return folder


def record(benchmark, **figures):
    benchmark.extra_info.update(figures)
    print(f"\n{benchmark.name}:", {name: round(value, 4) for name, value in figures.items()})


def train_sorted(rows, folder):
    shards = write_shards(rows.sort("label", maintain_order=True), folder, 8)
    return train_shards(Locator(WATCHER_REGIONS, n_jobs=1), shards)


@pytest.fixture(scope="module")
def trained():
    return {}


@pytest.mark.benchmark(group="training from shards", timer=time.process_time)
def test_eight_sorted_shards_against_one_machine(benchmark, trained, tmp_path):
    train, test = read("train"), read("test")
    trained["model"] = benchmark.pedantic(train_sorted, (train, tmp_path), rounds=1)
    whole = Locator(WATCHER_REGIONS)
    whole.fit(train["text"], train["label"], groups=train["group"])
    shards, machine = (m.score(test["text"], test["label"]) for m in (trained["model"], whole))
    record(benchmark, eight_shards=shards, one_machine=machine)
    assert shards >= machine - 0.01


@pytest.mark.benchmark(group="prediction on two workers")
def test_two_workers_against_one(benchmark, trained, tmp_path, tmp_path_factory):
    model = trained.get("model") or train_sorted(read("train"), tmp_path_factory.mktemp("train"))
    rows = pl.concat(map(read, ["train", "valid", "test"]))
    shards, jobs = write_shards(rows, tmp_path_factory.mktemp("shards"), 16), count()
    tiny = write_shards(rows[:8], tmp_path_factory.mktemp("tiny"), 8)

    def run(client, folder):
        start = time.perf_counter()
        done = predict_shards(model, folder, tmp_path / str(next(jobs)), client=client)
        return time.perf_counter() - start, done.paths

    # A worker is one core: Polars would otherwise let a lone worker use both.
    options = {"threads_per_worker": 1, "env": {"POLARS_MAX_THREADS": "1"}}
    addresses = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, **options, **addresses) as cluster, Client(cluster) as client:
        run(client, tiny)  # Starting Python and loading the model happen once in a long job.
        one, first = run(client, shards)
        cluster.scale(2)
        client.wait_for_workers(2)
        run(client, tiny)
        two, second = benchmark.pedantic(run, (client, shards), rounds=1)
    assert pl.read_parquet(first).equals(pl.read_parquet(second))
    record(benchmark, one_worker=len(rows) / one, two_workers=len(rows) / two, speedup=one / two)
    assert one / two >= 1.7
