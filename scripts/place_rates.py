"""Learn from casual text which words are places. `fit_linker.py` runs these steps.

The text is all of `chats`, whose labels are not read, and the training parts of `visitors` and
`watchers`.
"""

import csv
import gzip
import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from geoloc_rs import _core
from geoloc_rs.places import knowledge, odds
from geoloc_rs.places.linker import Linker
from geoloc_rs.places.links import Links
from geoloc_rs.places.weights import Weights
from geoloc_rs.regions import prefectures
from geoloc_rs.support.arrays import Doubles, Mask
from geoloc_rs.text import mecab

# Neighbours
LONGEST = {"preceding": 3, "following": 4}
SAMPLED_CHARACTERS = 1_200_000
MIN_COUNT = 5
SMOOTHING = 3.0
# Spellings
MIN_WRITERS = 3
WELL_KNOWN = 2.5
USES_PER_WRITER = 2
DEVIATION = 1.5
# The two sides of a use are not independent, so their log ratios count for only this much.
TRUST_IN_NEIGHBOURS = 0.6
OFFSETS = np.arange(-7, 1.6, 0.5)
# Kinds that point to a place without being one, and so are not used as places are.
THINGS = ("dish", "product", "team", "company", "media", "event", "festival")
# The features that differ from one use of a spelling to the next.
OF_THE_USE = ("locative", "local", "oblique", "personal", "commercial", "honorific", "chained")


class Corpus(NamedTuple):
    """Normalised texts, who wrote each, and what is known of where."""

    texts: list[str]
    writers: list[str]
    homes: list[Mask | None]
    """The prefectures that each writer may live in."""
    at_home: float = 0.0
    """How often a place that is named lies there."""
    subject: int | None = None
    """The prefecture that all the texts are about."""


class Use(NamedTuple):
    """One use of a spelling."""

    writer: str
    prior: float
    """The log odds that it is a place, from its spelling alone."""
    evidence: float
    """How much likelier its neighbours and its writer's home are if it is one, as a log."""
    is_stray: bool
    """Whether nothing ties the writer to the place."""


def records(path: Path) -> list[dict[str, Any]]:
    """The rows of a JSON Lines file."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return list(map(json.loads, file))


def casual_texts(data: Path) -> list[Corpus]:
    """The three corpora."""
    japan, folder = prefectures(), data / "corpora"
    with (folder / "watchers" / "regions.csv").open(encoding="utf-8") as file:
        area_of = {row["prefecture"]: row["region"] for row in csv.DictReader(file)}
    areas = np.array([area_of[name] for name in japan.names])
    homes = {name: np.equal(japan.names, name) for name in japan.names}
    homes |= {area: areas == area for area in area_of.values()}

    def read(path: str, at_home: float = 0.0, subject: int | None = None) -> Corpus:
        rows = records(folder / path)
        texts = _core.normalize([row["text"] for row in rows], False, 1)
        writers = [f"{path} {row.get('author') or row.get('group') or row['id']}" for row in rows]
        known = [homes[row["label"]] if at_home else None for row in rows]
        return Corpus(texts, writers, known, at_home, subject)

    return [
        read("chats/all.jsonl.gz"),
        read("visitors/train.jsonl.gz", 0.3, japan.find("福井県")),
        read("watchers/train.jsonl.gz", 0.5),
    ]


def with_neighbours(weights: Weights, corpora: Sequence[Corpus]) -> Weights:
    """Compare the characters around unmistakable places with those around other nouns."""
    linker = Linker(weights=weights)
    observed = {side: Counter[str]() for side in LONGEST}
    expected = {side: defaultdict[str, float](float) for side in LONGEST}
    for corpus in corpora:
        places = list(_sure_places(linker.link(corpus.texts)))
        step = math.ceil(sum(map(len, corpus.texts)) / SAMPLED_CHARACTERS)
        nouns = list(_other_nouns(corpus.texts[::step]))
        for side in LONGEST:
            observed[side].update(_neighbours(places, side))
            for phrase, count in Counter(_neighbours(nouns, side)).items():
                expected[side][phrase] += count * len(places) / len(nouns)
    preceding, following = (_scores(observed[side], expected[side]) for side in LONGEST)
    forwards = {phrase[::-1]: score for phrase, score in preceding.items()}
    return replace(weights, preceding=forwards, following=following)


def with_spellings(weights: Weights, corpora: Sequence[Corpus]) -> Weights:
    """Estimate how often each common spelling is a place, as an offset to its log odds."""
    linker, uses = Linker(weights=weights), defaultdict[int, list[Use]](list)
    spelled = {}
    for corpus in corpora:
        links = linker.link(corpus.texts)
        found = links.matches[["name", "text", "start", "end"]].tolist()
        described = zip(found, _uses(linker, weights, links, corpus), strict=True)
        # パリパリ is no use of パリ.
        for (name, text, start, end), use in compress(described, ~_has(links, "in_katakana")):
            uses[name].append(use)
            spelled[name] = corpus.texts[text][start:end]
    gazetteer, offsets = linker.gazetteer, {}
    is_surname = odds.also(gazetteer, "surname")
    is_thing, is_homograph = gazetteer.is_kind(*THINGS), odds.also(gazetteer, "not_place")
    for name, spelling in spelled.items():
        writers = {use.writer for use in uses[name]}
        if len(writers) >= MIN_WRITERS and gazetteer.index.find(spelling) == name:
            owners = gazetteer.owners[gazetteer.rows_of(name)]
            owners = owners[(gazetteer.site_counts[owners] > 0) | (gazetteer.countries[owners] > 0)]
            best = owners[gazetteer.prominence[owners].argmax()]
            prominence = gazetteer.prominence[best]
            # A long name of a well-known place is no word, even where it is used like one.
            is_doubtful = prominence < WELL_KNOWN or len(spelling) < 3 or is_homograph[name]
            # Nobody's fame explains all the uses of one character, such as 港 for 港区.
            prominence = min(prominence, 2) if len(spelling) == 1 else prominence
            if is_doubtful and not is_thing[best]:
                # Words and brands often have the neighbours of places, which proves nothing.
                can_gain = is_surname[name] and not is_homograph[name] and prominence >= 3
                offsets[spelling] = min(
                    _offset(uses[name], prominence, is_homograph[name]), np.inf if can_gain else 0
                )
    return replace(
        weights, spellings={text: offsets[text] for text in sorted(offsets) if offsets[text]}
    )


Span = tuple[str, int, int]


def _sure_places(links: Links) -> Iterator[Span]:
    """The uses of well-known names that mean nothing else, whatever their context."""
    gazetteer, matches = links.gazetteer, links.matches
    ambiguous = odds.also(gazetteer, "surname") | odds.also(gazetteer, "not_place")
    is_known = (gazetteer.prominence >= 3) & ~gazetteer.is_kind(*THINGS) & ~odds.is_japan(gazetteer)
    read_as_place = _has(links, "tagged_place") | _has(links, "untagged") | _has(links, "evident")
    is_listed = matches["name"] < len(ambiguous)
    is_plain = ~ambiguous[matches["name"] * is_listed] | ~is_listed
    sure = matches[is_known[matches["entity"]] & read_as_place & is_plain]
    # No one name may set the pattern for all.
    so_far = Counter[int]()
    for name, text, start, end in (
        np.random.default_rng(0).permutation(sure)[["name", "text", "start", "end"]].tolist()
    ):
        so_far[name] += 1
        if so_far[name] <= 300:
            yield links.texts[text], start, end


def _other_nouns(texts: list[str]) -> Iterator[Span]:
    tags = [_core.TAGS[code] for code in mecab.tags_by_context()]
    texts = [piece for text in texts for piece in text.split()]
    for text, tagged in zip(texts, mecab.tag(texts), strict=True):
        numbers, encoded, offset, start = list(map(int, tagged.split())), text.encode(), 0, 0
        for size, context in zip(numbers[::2], numbers[1::2], strict=True):
            end = start + len(encoded[offset : offset + size].decode())
            # Words in hiragana, such as こと, are mostly grammar, and nothing like names.
            if tags[context] not in ("place", "other") and not re.match("[ぁ-ん]", text[start:]):
                yield text, start, end
            offset, start = offset + size, end


def _neighbours(spans: Iterable[Span], side: str) -> Iterator[str]:
    """The ever longer phrases on one side of each span, spelled outwards."""
    for text, start, end in spans:
        outwards = text[end:] if side == "following" else text[:start][::-1]
        phrase = outwards[: LONGEST[side]].partition(" ")[0]
        yield from (phrase[:length] for length in range(1, len(phrase) + 1))


def _scores(observed: Counter[str], expected: dict[str, float]) -> dict[str, int]:
    """Twice the log ratio of each phrase, where that differs from a shorter phrase's."""
    ratios, inherited, scores = {"": 1.0}, {"": 0}, {}
    for phrase in sorted(observed.keys() | expected.keys(), key=lambda text: (len(text), text)):
        shorter = phrase[:-1]
        seen, usual = observed[phrase], expected.get(phrase, 0)
        if shorter in ratios and seen + usual >= MIN_COUNT:
            # The ratio starts from the shorter phrase's, as if that had been seen a few times.
            imagined = SMOOTHING / (1 + ratios[shorter])
            ratios[phrase] = (seen + imagined * ratios[shorter]) / (usual + imagined)
            score = float(np.clip(2 * math.log(ratios[phrase]), -6, 6))
            if abs(score - inherited[shorter]) >= 1:
                scores[phrase] = round(score)
            inherited[phrase] = scores.get(phrase, inherited[shorter])
    return scores


def _has(links: Links, feature: str) -> Mask:
    return np.asarray(links.matches["features"] >> _core.FEATURES.index(feature) & 1, dtype=bool)


def _uses(linker: Linker, weights: Weights, links: Links, corpus: Corpus) -> Iterator[Use]:
    """A use for each match."""
    matches = links.matches
    by_feature = {
        name: _has(links, name) * weights.casual.place.get(name, 0) for name in _core.FEATURES
    }
    evidence = sum(by_feature.pop(feature) for feature in OF_THE_USE) / 2
    evidence += TRUST_IN_NEIGHBOURS * matches["neighbours"] / 2
    priors = _log_odds_by_name(linker, weights).take(matches["name"], mode="clip")
    priors += sum(by_feature.values())
    for at, (text, first, last) in enumerate(matches[["text", "first", "last"]].tolist()):
        shares = np.zeros(len(links.regions))
        shares[links.columns["share_regions"][first:last]] = links.columns["shares"][first:last]
        home, ratio = corpus.homes[text], 1.0
        is_subject = corpus.subject is not None and shares[corpus.subject] > 0.3
        share_at_home = 0 if home is None else shares[home].sum()
        if home is not None and first < last and not is_subject:
            ratio = 1 - corpus.at_home + corpus.at_home * share_at_home / links.prior[home].sum()
        is_stray = not is_subject and share_at_home < 0.3
        yield Use(corpus.writers[text], priors[at], evidence[at] + math.log(ratio), is_stray)


def _log_odds_by_name(linker: Linker, weights: Weights) -> Doubles:
    gazetteer = linker.gazetteer
    sites = knowledge.outcome_sites(gazetteer, linker.regions, linker.sites)
    rows = knowledge.candidate_rows(gazetteer, np.bincount(sites.entities, None, len(gazetteer)))
    learned = odds.learned_by_name(gazetteer, weights)
    place_odds = odds.odds(gazetteer, [weights.casual], learned)[0][0, rows]
    return np.log(np.bincount(gazetteer.index.of_line()[rows], place_odds) + 1e-9)


def _offset(uses: list[Use], prominence: float, is_homograph: bool) -> float:
    """The likeliest offset, given that each use is a place with the odds that it gives."""
    so_far, kept = Counter[str](), []
    for use in uses:
        so_far[use.writer] += 1
        if so_far[use.writer] <= USES_PER_WRITER:
            kept.append(use)
    log_odds = np.array([use.prior for use in kept]) + OFFSETS[:, None]
    evidence = np.array([use.evidence for use in kept])
    # 海岸 and 公園 have the neighbours of places, which is no sign of the towns so named.
    if is_homograph and prominence < WELL_KNOWN:
        evidence = evidence.clip(max=0)
    likelihood = (np.logaddexp(0, log_odds + evidence) - np.logaddexp(0, log_odds)).sum(axis=1)
    # A hamlet that many strangers write of is a word.
    strangers = len({use.writer for use in kept if use.is_stray})
    plausible = 0.5 * 3.5**prominence
    mean = -2 * math.log(max(1, strangers / plausible))
    return float(OFFSETS[np.argmax(likelihood - (OFFSETS - mean) ** 2 / (2 * DEVIATION**2))])
