import os
import shutil

import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from geoloc_rs import Locator, tables
from geoloc_rs.scale import connect, predict_frame, predict_shards


def assert_same(found, expected):
    assert_frame_equal(found, expected, check_exact=True)


def names(paths):
    return [path.name for path in paths]


def test_a_killed_worker_loses_and_repeats_no_row(client, dying, locator, posts, shards, tmp_path):
    killed = dying("geoloc_rs.tables", "_answers", 2)
    done = predict_shards(locator, shards, tmp_path / "out", client=client, details=True)
    assert killed()
    expected = tables.predict_frame(locator, posts, details=True)
    assert_same(pl.read_parquet(done.paths), expected)
    assert sorted(names((tmp_path / "out").iterdir())) == [".geoloc.json", *names(done.paths)]


def test_workers_load_the_model_once_and_write_the_same_bytes(client, locator, shards, tmp_path):
    def loads():
        from geoloc_rs.scale.prediction import _opened

        return _opened.cache_info().misses

    locator = locator.with_places(near="東京都")
    before = client.run(loads)
    with connect(client.scheduler.address) as other:
        there = predict_shards(locator, shards, tmp_path / "there", client=other, format="csv")
    assert max(count - before[worker] for worker, count in client.run(loads).items()) == 1
    here = predict_shards(locator, shards, tmp_path / "here", format="csv")
    assert [p.read_bytes() for p in there.paths] == [p.read_bytes() for p in here.paths]


@pytest.mark.parametrize("clustered", [False, True])
def test_a_rerun_finishes_what_a_bad_shard_stopped(client, clustered, locator, shards, tmp_path):
    out, client = tmp_path / "out", client if clustered else None
    predict_shards(locator, sorted(shards.iterdir())[:3], out)
    good = (shards / "5.parquet").read_bytes()
    (shards / "5.parquet").write_bytes(good[:100])
    with pytest.raises(ValueError, match=r"5\.parquet is damaged"):
        predict_shards(locator, shards, out, client=client)
    finished = set(out.glob("*.parquet"))
    (shards / "5.parquet").write_bytes(good)
    done = predict_shards(locator, shards, out, client=client)
    assert len(finished) >= 3
    assert set(done.written) == set(done.paths) - finished
    assert pl.read_parquet(done.paths)["id"].to_list() == list(range(1200))


def test_a_changed_shard_is_redone_though_its_size_and_date_stay(locator, tmp_path):
    (shard := tmp_path / "a.csv").write_text("text\nなまら\n", encoding="utf-8")
    predict_shards(locator, shard, tmp_path / "out")
    old = shard.stat()
    shard.write_text("text\nじゃん\n", encoding="utf-8")
    os.utime(shard, ns=(old.st_atime_ns, old.st_mtime_ns))
    (output,) = predict_shards(locator, shard, tmp_path / "out").written
    assert pl.read_parquet(output)["region"].to_list() == ["東京都"]


def test_only_the_same_job_may_continue_in_a_folder(locator, shards, tmp_path):
    out, first = tmp_path / "out", shards / "0.parquet"
    (output,) = predict_shards(locator, first, out).paths
    before = output.read_bytes()
    twin = shutil.copy(first, tmp_path)
    for model, paths, options, cause in [
        (Locator.builtin(), shards, {}, "different model"),
        (locator, shards, {"details": True}, "different details"),
        (locator, shards, {"format": "csv"}, "not the output"),
        (locator, shards / "1.parquet", {}, "not the output"),
        (locator, twin, {}, "another shard"),
    ]:
        with pytest.raises(ValueError, match=cause):
            predict_shards(model, paths, out, **options)
    assert output.read_bytes() == before
    locator.save(tmp_path / "model")
    assert predict_shards(Locator.load(tmp_path / "model"), first, out).written == []


def test_folders_keep_their_layout_and_markers_are_no_shards(locator, tmp_path):
    for name in ["day=1/part.csv", "day=2/part.csv", "_SUCCESS", ".hidden/part.csv"]:
        (path := tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text("text\nなまら\n", encoding="utf-8")
    done = predict_shards(locator, tmp_path / "in", tmp_path / "out", format="jsonl.gz")
    assert done.paths == [tmp_path / f"out/day={day}/part.jsonl.gz" for day in (1, 2)]


def test_paths_that_would_lose_or_repeat_rows_are_refused(locator, shards, tmp_path):
    out, twin = tmp_path / "out", shutil.copy(shards / "0.parquet", tmp_path)
    (empty := tmp_path / "empty").mkdir()
    for paths, folder, cause in [
        ([shards, twin], out, "both be written"),
        ([shards, shards / "0.parquet"], out, "given twice"),
        (shards, shards, "holds shards"),
        (shards, shards / "out", "inside"),
        (empty, out, "no shards"),
        (tmp_path / "absent", out, "not a file"),
    ]:
        with pytest.raises(ValueError, match=cause):
            predict_shards(locator, paths, folder)
    assert not out.exists()


def test_a_frame_survives_a_killed_worker(client, dying, locator, posts):
    killed = dying("geoloc_rs.tables", "_answers", 2)
    frame = pytest.importorskip("dask.dataframe").from_pandas(posts.to_pandas(), npartitions=8)
    found = client.compute(predict_frame(locator, frame, details=True)).result()
    assert killed()
    assert_same(pl.from_pandas(found), tables.predict_frame(locator, posts, details=True))


def test_a_frame_keeps_its_index_and_columns():
    rows = pd.DataFrame({"本文": ["札幌市へ", None, ""], "region": [1, 2, 3]}, index=[5, 5, 9])
    frame = pytest.importorskip("dask.dataframe").from_pandas(rows, npartitions=2)
    lazy = predict_frame(Locator.builtin(), frame, "本文")
    found = lazy.compute(scheduler="threads")
    assert found.dtypes.equals(lazy.dtypes)
    assert found["region"].equals(rows["region"])
    assert found["region_2"].fillna("").tolist() == ["北海道", "", ""]
    with pytest.raises(ValueError, match="not among"):
        predict_frame(Locator.builtin(), frame)
