from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geoloc_rs import Locator, prefectures
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.labelled import Columns
from geoloc_rs.linear.matrices import as_matrix
from geoloc_rs.scale import mixing, train_shards, training, vocabulary
from geoloc_rs.scale.partitions import KEY, KeyedFiles, keys_of, partitions, write_keyed
from geoloc_rs.scale.shuffle import Shuffled
from geoloc_rs.text.vocabulary import Recipe
from geoloc_rs.training.folds import in_first_fold


def train(paths, sample=300, **options):
    return train_shards(Locator(features=["char"], n_jobs=1), paths, sample=sample, **options)


def shuffle(shards, folder, columns=None):
    linker = Locator().make_linker()
    return Shuffled.of(None, sorted(shards.iterdir()), folder, linker, columns, ReadOptions(), 0)


def test_sorted_shards_teach_as_much_as_one_table(
    locator, posts, new_posts, shards, tmp_path, monkeypatch
):
    monkeypatch.setattr(mixing, "_MOST_LEARNERS", 3)
    (scratch := tmp_path / "scratch").mkdir()
    trained = train(shards, scratch=scratch)
    texts, labels = new_posts["text"], new_posts["label"]
    assert trained.score(texts, labels) > locator.score(texts, labels) - 0.03
    assert not any(scratch.iterdir())

    terms, y = trained.model_.sources["char"], prefectures().indices(labels)
    X = as_matrix(terms.vocabulary.rows(texts.to_list(), 1))
    assert np.mean((X @ as_matrix(terms.weights)).toarray().argmax(axis=1) == y) > 0.8
    found = trained.locate(texts)
    assert found.confidence.mean() == pytest.approx(np.mean(found.guesses == y), abs=0.08)

    learned = as_matrix(terms.vocabulary.rows(posts["text"].to_list(), 1))
    members = np.eye(47)[prefectures().indices(posts["label"])]
    np.testing.assert_allclose(as_matrix(terms.totals).toarray(), learned.T @ members, rtol=1e-4)
    np.testing.assert_array_equal(trained.model_.priors.label_counts, members.sum(axis=0))


def test_a_cluster_that_loses_a_worker_trains_the_same_model(client, dying, shards, tmp_path):
    killed = dying("geoloc_rs.linear.weights", "Weights.train", 6)
    train(shards, client=client).save(tmp_path / "there")
    assert killed()
    train(shards).save(tmp_path / "here")
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()


def test_every_partition_has_every_region_and_no_group_is_on_both_sides(posts, shards, tmp_path):
    shuffled = shuffle(shards, tmp_path)
    parts = [shuffled.read(part) for part in partitions(8)]
    for examples in parts:
        assert np.sort(np.bincount(examples.y))[-4] > len(examples) / 8
    assert sorted(text for partition in parts for text in partition.texts) == sorted(posts["text"])
    examples = shuffled.read((0, 1))
    held = in_first_fold(examples, [])
    assert 100 < held.sum() < 400
    assert not set(examples.groups[held]) & set(examples.groups[~held])


def test_an_author_in_many_shards_is_one_document(posts, new_posts, shards, tmp_path):
    for number in range(8):
        posts[number::8].write_parquet(shards / f"{number}.parquet")
    shuffled = shuffle(shards, tmp_path, Columns(by="author"))
    assert [size for part in partitions(8) for size in shuffled.read(part).documents.sizes] == [
        10
    ] * 120
    trained = train(shards, columns=Columns(by="author"))
    assert trained.evaluate(*new_posts["text", "label"], by=new_posts["author"]).accuracy > 0.95


@pytest.mark.parametrize("limit", [None, 50])
def test_terms_are_counted_exactly(limit, shards, tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "_COUNTS_AT_ONCE", 500)
    recipe, rows = Recipe("char", (1, 3), min_df=2, max_features=limit), shuffle(shards, tmp_path)
    counted = vocabulary.count_terms(None, recipe, rows, partitions(8), tmp_path, 1)
    read = [rows.read(part) for part in partitions(8)]
    examples = reduce(add, read)
    groups = np.unique(examples.groups, return_inverse=True)[1]
    whole, _ = replace(recipe, max_features=None).learn(examples.texts, 1, groups)
    np.testing.assert_array_equal(counted.frequencies, whole.frequencies[:limit])
    truth = dict(zip(whole.terms, whole.frequencies, strict=True))
    assert [truth[term] for term in counted.terms] == list(counted.frequencies)


def test_no_step_holds_more_than_a_partition(posts, shards, monkeypatch):
    monkeypatch.setattr(training, "_PARTITION", 2000)
    sizes, read = [], KeyedFiles.read

    def measured(*arguments):
        rows = read(*arguments)
        if "text" in rows:
            sizes.append(rows["text"].str.len_chars().sum())
        return rows

    monkeypatch.setattr(KeyedFiles, "read", measured)
    train(shards, sample=100)
    assert max(sizes) < 3000 < posts["text"].str.len_chars().sum() / 5


def test_rows_without_labels_and_empty_shards_are_left_out(posts, shards):
    posts[:0].write_parquet(shards / "empty.parquet")
    posts[:3].with_columns(label=pl.Series([None, "", "東京"])).write_csv(shards / "some.csv")
    posts[:4].with_columns(label=None).write_csv(shards / "none.csv")
    with pytest.raises(ValueError, match=r"no shard has a labelled row; .*none\.csv"):
        train(shards / "none.csv")
    with pytest.warns(UserWarning, match="6 of 1,207 rows have no label"):
        assert train(shards, sample=10**6).model_.priors.label_counts.sum() == 1201


def test_shards_that_cannot_be_held_out_alike_are_refused(posts, shards, tmp_path):
    posts.drop("author").write_csv(shards / "other.csv")
    with pytest.raises(ValueError, match="different columns"):
        train(shards)
    posts.with_columns(author=1).write_csv(tmp_path / "one.csv")
    with pytest.raises(ValueError, match="too few groups"):
        train(tmp_path / "one.csv")


@settings(max_examples=10)
@given(st.lists(st.lists(st.text(max_size=3)), min_size=1, max_size=3), st.integers(1, 7))
def test_the_partitions_of_keyed_files_hold_each_row_once(tmp_path_factory, files, count):
    folder = tmp_path_factory.mktemp("keyed")
    keyed = KeyedFiles([folder / str(number) for number in range(len(files))])
    for values, path in zip(files, keyed.files, strict=True):
        column = pl.Series(values, dtype=pl.String)
        write_keyed(pl.DataFrame({KEY: keys_of(column, 0), "value": column}), path)
    slices = [keyed.read(part)["value"].to_list() for part in partitions(count)]
    everything = sorted(value for values in files for value in values)
    assert sorted(value for values in slices for value in values) == everything
    assert sum(len(set(values)) for values in slices) == len(set(everything))
