import numpy as np
import polars as pl
import pytest

from geoloc_rs import Locator

WORDS = {"北海道": "なまら", "東京都": "じゃん", "大阪府": "なんでやねん", "福岡県": "ばってん"}
FILLER = ["今日は", "雨が", "ごはん", "ねむい", "電車で", "仕事", "たのしい", "明日も", "札幌へ"]


@pytest.fixture(scope="session")
def client():
    distributed = pytest.importorskip("distributed")
    with (
        # Otherwise the timer of one test's lost worker may close the one that the next test kills.
        pytest.importorskip("dask").config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            processes=True,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


def make_posts(seed):
    """Sorted by region. Four posts in five have their region's word, and an author has ten."""
    rng = np.random.default_rng(seed)
    labels = np.repeat(list(WORDS), 300).tolist()
    texts = ["".join(rng.choice(FILLER, 4)) + WORDS[name] * (rng.random() < 0.8) for name in labels]
    ids = np.arange(len(labels))
    return pl.DataFrame({"id": ids, "text": texts, "label": labels, "author": ids // 10})


@pytest.fixture(scope="session")
def posts():
    return make_posts(0)


@pytest.fixture(scope="session")
def new_posts():
    return make_posts(1)


@pytest.fixture(scope="session")
def locator(posts):
    return Locator(features=["char"], n_jobs=1).fit(posts["text"], posts["label"])


@pytest.fixture
def shards(posts, tmp_path):
    """Eight files, each of one region."""
    (folder := tmp_path / "shards").mkdir()
    for number, part in enumerate(posts.iter_slices(150)):
        part.write_parquet(folder / f"{number}.parquet")
    return folder


@pytest.fixture
def dying(client, tmp_path):
    """`dying(module, name, call)` kills the first worker to end that call of a function.

    It returns a function that tells whether a worker was killed.
    """
    mark = tmp_path / "killed"

    def arm(module, name, call):
        import os
        import signal
        from contextlib import suppress
        from functools import reduce
        from importlib import import_module
        from itertools import count

        *owners, last = name.split(".")
        owner = reduce(getattr, owners, import_module(module))
        real, calls = getattr(owner, last), count(1)

        def fatal(*arguments, **options):
            result = real(*arguments, **options)
            if next(calls) == call:
                setattr(owner, last, real)
                with suppress(FileExistsError):
                    mark.touch(exist_ok=False)
                    os.kill(os.getpid(), signal.SIGKILL)
            return result

        setattr(owner, last, fatal)

    def start(*where):
        client.run(arm, *where)
        return mark.exists

    yield start
    client.wait_for_workers(2, timeout=60)
