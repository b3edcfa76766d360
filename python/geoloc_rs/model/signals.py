"""What each source of evidence says: a score for each text and region."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from geoloc_rs.linear.rows import Rows
from geoloc_rs.model.branch import Branch
from geoloc_rs.places.links import Links
from geoloc_rs.support.arrays import Doubles, Floats, Indices, Mask
from geoloc_rs.support.background import in_background
from geoloc_rs.support.resources import threads
from geoloc_rs.text.batches import batches
from geoloc_rs.text.vocabulary import Vocabulary

if TYPE_CHECKING:
    from geoloc_rs.transformer import EntityTransformer

Signals = dict[str, Floats]

PLACES, POPULATION, LABELS, TRANSFORMER = "places", "population", "labels", "transformer"
# The label counts start from this many rows spread like the population.
_IMAGINED_ROWS = 20
# Rows take far more memory than their scores, so only so many characters' worth are held.
_BATCH_CHARACTERS = 2**22
_WORTH_A_THREAD = 4000


def read_signals(
    links: Links, branches: Sequence[Branch], counts: Indices, n_jobs: int | None
) -> tuple[Signals, Mask]:
    """Every signal but the transformer's, and which texts have a place or a known term."""
    parts, has_terms = [], []
    for batch in batches(links.texts, _BATCH_CHARACTERS):
        part: Signals = {}
        known = np.zeros(len(batch), bool)
        every = _rows([branch.vocabulary for branch in branches], batch, n_jobs)
        for branch, rows in zip(branches, every, strict=True):
            part |= branch.signals(rows, threads(n_jobs))
            known |= rows.bounds[1:] > rows.bounds[:-1]
        parts.append(part)
        has_terms.append(known)
    signals = prior_signals(counts, links.prior, len(links.texts)) | {PLACES: place_signal(links)}
    return signals | joined(parts), links.answered | np.concatenate(has_terms)


def _rows(vocabularies: list[Vocabulary], texts: list[str], n_jobs: int | None) -> list[Rows]:
    """MeCab keeps this thread busy, so the other kinds of term are looked up meanwhile."""
    others = [each for each in vocabularies if each.recipe.analyzer != "word"]
    both = 0 < len(others) < len(vocabularies)
    if not both or threads(n_jobs) == 1 or sum(map(len, texts)) < _WORTH_A_THREAD:
        return [each.rows(texts, n_jobs) for each in vocabularies]
    with in_background(lambda: {each: each.rows(texts, n_jobs) for each in others}) as aside:
        rows = {each: each.rows(texts, n_jobs) for each in vocabularies if each not in others}
        rows |= aside()
    return [rows[each] for each in vocabularies]


def joined(parts: Sequence[Mapping[Any, Floats]]) -> dict[Any, Floats]:
    """The signals of several batches of rows, end to end."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def label_prior(counts: Indices, population: Doubles) -> Doubles:
    """The probability of each region for a text that tells nothing."""
    return np.asarray((counts + _IMAGINED_ROWS * population) / (counts.sum() + _IMAGINED_ROWS))


def prior_signals(counts: Indices, population: Doubles, rows: int) -> Signals:
    """The two signals that are the same for every text."""
    priors = {POPULATION: population, LABELS: label_prior(counts, population)}
    return {
        name: np.log(prior[None], dtype=np.float32).repeat(rows, 0)
        for name, prior in priors.items()
    }


def place_signal(links: Links, rows: Any = slice(None)) -> Floats:
    """How much likelier the place names make each region, as logs."""
    return np.asarray(np.log(links.posterior[rows] / links.prior.astype(np.float32) + 1e-9))


def named_among(links: Links, regions: Mask) -> Floats:
    """The probability that each text's names give to those of `regions` that they point to."""
    pointed = links.answered[:, None] & regions & (links.posterior > links.prior)
    return np.where(pointed, links.posterior, 0)


def transformer_signal(transformer: EntityTransformer, links: Links, rows: range) -> Floats:
    """The transformer's log probabilities; a region that it never saw gets the row's lowest."""
    scores = transformer.predict_log_proba(
        [links.texts[row] for row in rows], mentions=map(links.mentions, rows)
    )
    signal = scores.min(axis=1, keepdims=True).repeat(len(links.regions), axis=1)
    signal[:, links.regions.indices(transformer.classes_)] = scores
    return np.asarray(signal, np.float32)
