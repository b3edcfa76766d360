"""The terms that tell most about each region."""

import re
from collections.abc import Iterator

import numpy as np

from geoloc_rs.evidence.terms import Terms
from geoloc_rs.linear.rows import Rows
from geoloc_rs.model.model import Model
from geoloc_rs.places.linker import Linker
from geoloc_rs.support.arrays import Floats, Indices
from geoloc_rs.text import mecab
from geoloc_rs.text.vocabulary import WHOLE, Recipe

# So many candidates are looked at for each word that is asked for.
_CANDIDATES = 100
# A longer term replaces a piece of it if it has this share of the piece's merit.
_NEARLY_AS_GOOD = 0.6
_SCORES_AT_ONCE = 2**21
_HIRAGANA, _JAPANESE = re.compile("[ぁ-ゖ]"), re.compile("[ぁ-ヿ一-鿿々]")
_TOO_SHORT = re.compile(".|[ぁ-ゖー]{2}")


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
        candidates = dict(zip(source.vocabulary.terms[terms[best]], merits[best], strict=True))
        ranked = _words_among(candidates, source.vocabulary.recipe, model.linker)
        words[name] = _longest(ranked, count) if source.name == "char" else [*ranked][:count]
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


def _words_among(merits: dict[str, float], recipe: Recipe, linker: Linker) -> dict[str, float]:
    """The terms that mean something alone, and are no particles, numbers or pieces of words."""
    longest = recipe.ngram_range[1] if recipe.analyzer == "char" else 0
    whole = {term.rstrip(WHOLE) for term in merits if term.endswith(WHOLE) or len(term) > longest}
    runs = [*filter(_JAPANESE.search, [*whole, *_chained(merits, longest)])] if longest else []
    joined, inner = " ".join(runs), set(" ".join(mecab.words(runs) if runs else []).split())
    alone = list(whole)
    in_dialect = {alone[at] for at in linker.link(alone).dialect["text"]}

    def is_word(word: str) -> bool:
        if not any(map(str.isalpha, word)) or _TOO_SHORT.fullmatch(word):
            return False
        if recipe.analyzer == "space" or not _JAPANESE.search(word):
            return recipe.analyzer != "char" or word.isalpha()
        # A whole run of hiragana is mostly endings and particles, so there the tables decide.
        if _HIRAGANA.search(word):
            return word in in_dialect or mecab.is_content_word(word)
        if word in whole:
            return word.isalpha() and not mecab.starts_with_counter(word)
        # 海道 is in the dictionary, but here it may only be a piece of 北海道.
        return (word in inner or word not in joined) and mecab.is_content_word(word)

    words: dict[str, float] = {}
    for term, merit in merits.items():
        if is_word(word := term.rstrip(WHOLE)):
            words.setdefault(word, merit)
    return words


def _chained(merits: dict[str, float], length: int) -> Iterator[str]:
    """Overlapping pieces of like merit, joined: 北海 and 海道 are likely to come from 北海道."""
    pieces = [term for term in merits if len(term) == length and term.isalpha()]
    best_after = {piece[:-1]: piece for piece in reversed(pieces)}
    for piece in pieces:
        after = best_after.get(piece[1:], "")
        if after and _NEARLY_AS_GOOD < merits[after] / merits[piece] < 1 / _NEARLY_AS_GOOD:
            yield piece + after[-1]


def _longest(ranked: dict[str, float], count: int) -> list[str]:
    """The best words, each grown to the longest that is nearly as good, once."""
    words: list[str] = []
    for piece, merit in ranked.items():
        rivals = [t for t, own in ranked.items() if piece in t and own >= _NEARLY_AS_GOOD * merit]
        word = max(rivals, key=len)
        if not any(word in other or other in word for other in words):
            words.append(word)
        if len(words) == count:
            break
    return words
