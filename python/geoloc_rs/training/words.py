"""The terms that tell most about each region."""

import numpy as np

from geoloc_rs.evidence.terms import Terms
from geoloc_rs.linear.rows import Rows
from geoloc_rs.model.model import Model
from geoloc_rs.support.arrays import Floats, Indices

# So many candidates are looked at for each word that is asked for.
_CANDIDATES = 30
# A longer term replaces a piece of it if it has this share of the piece's merit.
_NEARLY_AS_GOOD = 0.6
_SCORES_AT_ONCE = 2**21


def top_words(model: Model, count: int) -> dict[str, list[str]]:
    """The `count` terms that speak most for each region: words if the model has them."""
    if not model.is_trained:
        raise ValueError("the built-in locator has learned no words; train one with `fit`")
    names = model.linker.regions.names
    learned = [source for source in model.sources.values() if isinstance(source, Terms)]
    if not learned:
        return {name: [] for name in names}
    source = learned[-1]
    terms, regions, merits = _merits(model, source)
    words = {}
    for region, name in enumerate(names):
        own = np.flatnonzero((regions == region) & (merits > 0))
        best = own[np.argsort(-merits[own])[: count * _CANDIDATES]]
        ranked = dict(zip(source.vocabulary.terms[terms[best]], merits[best], strict=True))
        words[name] = _whole_words(ranked, count) if source.name == "char" else [*ranked][:count]
    return words


def _merits(model: Model, source: Terms) -> tuple[Indices, Indices, Floats]:
    """Each term with each region that used it, and how much it both tells and was used there."""
    bounds, regions, totals, _ = source.totals
    size = len(source.vocabulary)
    terms = np.arange(size).repeat(np.diff(bounds).astype(np.intp))
    log_odds = np.zeros(len(terms), np.float32)
    step = _SCORES_AT_ONCE // len(source.regions)
    for first in range(0, size, step):
        columns = np.arange(first, min(first + step, size), dtype=np.uint32)
        one_term_each = np.arange(len(columns) + 1, dtype=np.uintp)
        signals = source.signals(Rows(one_term_each, columns, np.ones(len(columns), "f4"), size))
        used = slice(bounds[first], bounds[first + len(columns)])
        for fusion in (model.for_texts, model.for_authors):
            each = model.log_odds(fusion, source.name, signals)
            log_odds[used] += each[terms[used] - first, regions[used]]
    return terms, regions.astype(np.intp), log_odds * np.log1p(totals)


def _whole_words(ranked: dict[str, float], count: int) -> list[str]:
    """The best runs of characters, each grown to the longest that is nearly as good, once."""
    words: list[str] = []
    for piece, merit in ranked.items():
        rivals = [t for t, own in ranked.items() if piece in t and own >= _NEARLY_AS_GOOD * merit]
        word = max(filter(str.isalnum, rivals), key=len, default=piece).strip()
        if word and not any(word in other or other in word for other in words):
            words.append(word)
        if len(words) == count:
            break
    return words
