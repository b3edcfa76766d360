"""Teaching a trained model more, without letting a lopsided batch take it over."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from geoloc_rs.evidence.terms import Terms
from geoloc_rs.linear.matrices import Matrix, as_matrix, as_rows
from geoloc_rs.linear.problem import Problem
from geoloc_rs.linear.rows import Rows
from geoloc_rs.linear.scorer import to_dense, to_sparse
from geoloc_rs.linear.weights import Stream, Weights
from geoloc_rs.model.model import Model
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles, Indices, bounds_of
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.folds import independent_groups
from geoloc_rs.training.terms import EPOCHS, cost_matrix

# A region's examples count in full up to so many, plus this multiple of its usual share.
_ALWAYS_COUNTED, _TIMES_USUAL_SHARE = 20, 3
# A term is a region's own as far as more texts have it than this multiple of its usual rate.
_TIMES_USUAL_RATE, _CHANCE_TEXTS = 4, 2


def update(model: Model, examples: Examples, seed: int, n_jobs: int | None) -> Model:
    """A model that has also learned from `examples`. The fusion and any transformer stay."""
    priors = model.priors
    assert priors.label_counts is not None
    counts = np.bincount(examples.y, minlength=len(priors.regions))
    usual = priors.typical / (1 - priors.typical) * (counts.sum() - counts)
    counted = np.minimum(counts, _ALWAYS_COUNTED + _TIMES_USUAL_SHARE * usual).astype(np.intp)
    worth = counted / np.maximum(counts, 1)

    examples = replace(examples, groups=independent_groups(examples, n_jobs))
    sources = model.sources | {
        priors.name: replace(priors, label_counts=priors.label_counts + counted)
    }
    for name, source in model.sources.items():
        if isinstance(source, Terms):
            sources[name] = _updated(source, examples, worth, seed, n_jobs)
    return replace(model, sources=sources)


def _updated(
    old: Terms, examples: Examples, worth: Doubles, seed: int, n_jobs: int | None
) -> Terms:
    """Continue from the mean weights. Only the batch's own terms can change."""
    y, regions = examples.y, len(old.regions)
    vocabulary = old.vocabulary.grown(examples.texts, n_jobs, examples.groups)
    X = as_matrix(vocabulary.rows(examples.texts, n_jobs))
    # A new term's usual rate is unknown, but too low to have been shared by two texts.
    frequencies = np.ones(len(vocabulary))
    frequencies[: len(old.vocabulary)] = old.vocabulary.frequencies
    _discount_common_terms(X, y, worth, frequencies / old.vocabulary.n_texts)

    old_weights, old_totals = _grown(old.weights, X.shape[1]), _grown(old.totals, X.shape[1])
    new_totals = as_matrix(Problem(as_rows(X), y, regions).totals(np.arange(len(y))))
    old_use, new_use = old_totals.sum(axis=1), np.ravel(new_totals.sum(axis=1))
    terms = np.flatnonzero(new_use)

    start = to_dense(as_rows(old_weights[terms]))
    weights = Weights.zeros(len(terms), regions)
    weights.last[:] = start
    rows, stream = (
        as_rows(X[:, terms], canonical=True),
        Stream(y.astype(np.uint16), "uniform", seed),
    )
    with progress.task("Training", steps := EPOCHS * len(y)) as advance:
        weights.train(rows, stream, cost_matrix(old.cost, old.regions), old.C, steps, advance)
    # Each term moves by the batch's share of all that is known of it.
    share = new_use[terms] / (old_use[terms] + new_use[terms])
    change = to_sparse(share[:, None] * (weights.mean() - start), regions)
    lengths = np.zeros(X.shape[1], np.intp)
    lengths[terms] = np.diff(change.bounds)
    merged = old_weights + as_matrix(change._replace(bounds=bounds_of(lengths).view(np.uintp)))
    totals = old_totals + new_totals
    return replace(old, vocabulary=vocabulary, weights=as_rows(merged), totals=as_rows(totals))


def _grown(by_term: Rows, n_terms: int) -> Matrix:
    """A matrix of terms by regions, with empty rows for the new terms."""
    matrix: Matrix = sparse.csr_array(as_matrix(by_term))
    matrix.resize(n_terms, by_term.width)
    return matrix


def _discount_common_terms(X: Matrix, y: Indices, worth: Doubles, usual_rates: Doubles) -> None:
    """Scale an over-represented region's rows to their `worth`, but for the region's own terms.

    Otherwise the region would claim every word that everybody uses.
    """
    regions_of_entries = y.repeat(np.diff(X.indptr))
    for region in np.flatnonzero((worth > 0) & (worth < 1)):
        entries = np.flatnonzero(regions_of_entries == region)
        terms = X.indices[entries]
        texts_with_term = np.bincount(terms)[terms]
        by_chance = _TIMES_USUAL_RATE * usual_rates[terms] * np.sum(y == region) + _CHANCE_TEXTS
        own = (1 - by_chance / texts_with_term).clip(0)
        X.data[entries] *= own + (1 - own) * worth[region]
