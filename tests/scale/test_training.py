import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from geoloc_rs import Locator
from geoloc_rs.labelled import Columns
from geoloc_rs.linear.matrices import as_matrix
from geoloc_rs.scale import mixing, train_shards, training, vocabulary
from geoloc_rs.scale.dealing import HELD, Dealt
from geoloc_rs.scale.deck import KEY, Deck, keys_of, spans, write_cards
from geoloc_rs.text.vocabulary import Recipe
from geoloc_rs.training.learners import totals_of


def train(paths, sample=300, **options):
    return train_shards(Locator(features=["char"], n_jobs=1), paths, sample=sample, **options)


def deal(shards, folder, columns=None):
    linker = Locator().make_linker()
    return Dealt.of(None, sorted(shards.iterdir()), folder, linker, columns, {}, 0)


def test_sorted_shards_teach_as_much_as_one_table(locator, posts, shards, tmp_path, monkeypatch):
    monkeypatch.setattr(mixing, "_MOST_LEARNERS", 3)
    (scratch := tmp_path / "scratch").mkdir()
    trained = train(shards, scratch=scratch)
    texts, labels = posts["text"], posts["label"]
    assert trained.score(texts, labels) > locator.score(texts, labels) - 0.03
    assert not any(scratch.iterdir())

    (branch,), y = trained.model_.branches, trained.linker_.regions.indices(labels)
    X = as_matrix(branch.vocabulary.rows(texts.to_list(), 1))
    assert np.mean((X @ branch.weights)[:, :47].argmax(axis=1) == y) > 0.8
    totals = as_matrix(branch.totals).toarray()
    np.testing.assert_allclose(totals, totals_of(X, y, 47).toarray(), rtol=1e-4)
    np.testing.assert_array_equal(trained.model_.label_counts, locator.model_.label_counts)
    found = trained.locate(texts)
    assert found.confidence.mean() == pytest.approx(np.mean(found.guesses == y), abs=0.08)


def test_a_cluster_that_loses_a_worker_trains_the_same_model(client, dying, shards, tmp_path):
    killed = dying("geoloc_rs.linear.weights", "Weights.train", 6)
    train(shards, client=client).save(tmp_path / "there")
    assert killed()
    train(shards).save(tmp_path / "here")
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()


def test_every_pile_has_every_region_and_no_group_is_on_both_sides(posts, shards, tmp_path):
    dealt = deal(shards, tmp_path)
    piles = [dealt.read(span) for span in spans(8)]
    for examples, _ in piles:
        assert np.sort(np.bincount(examples.y))[-4] > len(examples) / 8
    assert sorted(text for pile, _ in piles for text in pile.texts) == sorted(posts["text"])
    examples, groups = dealt.read((0, 1))
    held = groups < HELD
    assert 100 < held.sum() < 400
    assert not set(examples.groups[held]) & set(examples.groups[~held])


def test_an_author_in_many_shards_is_one_document(posts, shards, tmp_path):
    for number in range(8):
        posts[number::8].write_parquet(shards / f"{number}.parquet")
    dealt = deal(shards, tmp_path, Columns(by="author"))
    assert [size for span in spans(8) for size in dealt.read(span)[0].sizes] == [10] * 120
    trained = train(shards, columns=Columns(by="author"))
    assert trained.evaluate(posts["text"], posts["label"], by=posts["author"]).accuracy > 0.95


@pytest.mark.parametrize("limit", [None, 50])
def test_terms_are_counted_exactly(limit, posts, shards, tmp_path, monkeypatch):
    monkeypatch.setattr(vocabulary, "_COUNTS_AT_ONCE", 500)
    recipe, texts = Recipe("char", (1, 3), min_df=2, max_features=limit), posts["text"].to_list()
    counted = vocabulary.count_terms(None, recipe, deal(shards, tmp_path), spans(8), tmp_path, 1)
    np.testing.assert_array_equal(counted.frequencies, recipe.learn(texts, 1)[0].frequencies)
    truth = dict(zip(*recipe.count(texts, 1), strict=True))
    assert [truth[term] for term in counted.terms] == list(counted.frequencies)


def test_no_step_holds_more_than_a_pile(posts, shards, monkeypatch):
    monkeypatch.setattr(training, "_PILE", 2000)
    sizes, read = [], Deck.read

    def measured(*arguments):
        rows = read(*arguments)
        if "text" in rows:
            sizes.append(rows["text"].str.len_chars().sum())
        return rows

    monkeypatch.setattr(Deck, "read", measured)
    train(shards, sample=100)
    assert max(sizes) < 3000 < posts["text"].str.len_chars().sum() / 5


def test_rows_without_labels_and_empty_shards_are_left_out(posts, shards):
    posts[:0].write_parquet(shards / "empty.parquet")
    posts[:3].with_columns(label=pl.Series([None, "", "東京"])).write_csv(shards / "some.csv")
    posts[:4].with_columns(label=None).write_csv(shards / "none.csv")
    with pytest.raises(ValueError, match=r"no shard has a labelled row; .*none\.csv"):
        train(shards / "none.csv")
    with pytest.warns(UserWarning, match="6 of 1,207 rows have no label"):
        assert train(shards, sample=10**6).model_.label_counts.sum() == 1201


def test_shards_that_cannot_be_held_out_alike_are_refused(posts, shards, tmp_path):
    posts.drop("author").write_csv(shards / "other.csv")
    with pytest.raises(ValueError, match="different columns"):
        train(shards)
    posts.with_columns(author=1).write_csv(tmp_path / "one.csv")
    with pytest.raises(ValueError, match="too few groups"):
        train(tmp_path / "one.csv")


@settings(max_examples=10)
@given(st.lists(st.lists(st.text(max_size=3)), min_size=1, max_size=3), st.integers(1, 7))
def test_the_spans_of_a_deck_hold_each_row_once(tmp_path_factory, files, count):
    folder = tmp_path_factory.mktemp("deck")
    deck = Deck([folder / str(number) for number in range(len(files))])
    for values, path in zip(files, deck.files, strict=True):
        column = pl.Series(values, dtype=pl.String)
        write_cards(pl.DataFrame({KEY: keys_of(column, 0), "value": column}), path)
    slices = [deck.read(span)["value"].to_list() for span in spans(count)]
    everything = sorted(value for values in files for value in values)
    assert sorted(value for values in slices for value in values) == everything
    assert sum(len(set(values)) for values in slices) == len(set(everything))
