"""Laying out a text, its entities and its author's location as one sequence of tokens."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, filterfalse, pairwise
from threading import Lock
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from geoloc_rs.results.mention import Mention
    from geoloc_rs.transformer.pretrained import Tokenizer
    from geoloc_rs.transformer.vectors import Vector

# Ids outside every vocabulary, so that no text can spell a marker.
MENTION, START, END, VECTOR = -1, -2, -3, -4

# MeCab stops at NUL, and no tokenizer takes half an emoji.
_UNREADABLE = re.compile("[\0\ud800-\udfff]")
# Far above any real rate, so that clipping a huge text before tokenising it loses nothing.
_CHARACTERS_PER_TOKEN = 32
# MeCab's nodes point into memory that its next call reuses.
_TOKENIZING = Lock()

Ids = list[int]


class Insert(NamedTuple):
    """What one mention adds: ordinary tokens, or `[VECTOR]` with its vector."""

    mention: Mention
    ids: Ids
    vector: Vector | None = None


class Encoded(NamedTuple):
    """A network's input: tokens, where the second sentence starts, and each `VECTOR`'s value."""

    ids: NDArray[np.int32]
    second: int
    vectors: list[Vector]


def tokenize(tokenizer: Tokenizer, texts: Iterable[str], limit: int) -> list[Ids]:
    """Each text's first `limit` tokens, without any special token that it spells out."""
    texts = [_UNREADABLE.sub(" ", text[: limit * _CHARACTERS_PER_TOKEN]) for text in texts]
    if not texts:
        return []
    with _TOKENIZING:
        found = tokenizer(texts, add_special_tokens=False, verbose=False)
    special = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
    return [list(filterfalse(special.__contains__, ids[:limit])) for ids in found["input_ids"]]


@dataclass
class SequenceBuilder:
    """Builds sequences of at most `max_length` tokens.

    The text is cut at its mentions before it is tokenised, so no offsets are needed, and
    `BertJapaneseTokenizer` has none.
    """

    tokenizer: Tokenizer
    position: str
    max_length: int

    def encode(
        self, texts: list[str], added: list[list[Insert]], locations: list[str]
    ) -> list[Encoded]:
        """One sequence for each text. A location may take a quarter of it."""
        opening, between, closing, typed = self._frame()
        seconds = tokenize(self.tokenizer, locations, self.max_length // 4)
        cuts = [self._cut(text, row) for text, row in zip(texts, added, strict=True)]
        tokens = iter(tokenize(self.tokenizer, chain.from_iterable(cuts), self.max_length))
        join = _concat if self.position == "concat" else _infuse
        sequences = []
        for cut, row, second in zip(cuts, added, seconds, strict=True):
            ending = (between + second if second else []) + closing
            room = self.max_length - len(opening) - len(ending)
            body, kept = join([next(tokens) for _ in cut], row, room)
            # A tokenizer without special tokens leaves nothing of an empty text to attend to.
            ids = (opening + body + ending) or [START]
            tail = len(second) + len(closing) if second and typed else 0
            vectors = [insert.vector for insert in kept if insert.vector is not None]
            sequences.append(Encoded(np.array(ids, np.int32), len(ids) - tail, vectors))
        return sequences

    def _cut(self, text: str, row: list[Insert]) -> list[str]:
        """The whole text for concat; for infuse, the mentions and the stretches around them."""
        if self.position == "concat":
            return [text]
        spans = chain.from_iterable((i.mention.start, i.mention.end) for i in row)
        edges = [0, *spans, len(text)]
        if edges != sorted(edges):
            raise ValueError(f"infuse needs mentions that do not overlap, unlike {text[:40]!r}'s")
        return [text[start:end] for start, end in pairwise(edges)]

    def _frame(self) -> tuple[Ids, Ids, Ids, bool]:
        """The special tokens before, between and after two sentences, and if their types differ."""
        with _TOKENIZING:
            pair = self.tokenizer(
                "a", "a", return_special_tokens_mask=True, return_token_type_ids=True
            )
        special = pair["special_tokens_mask"]
        first, last = special.index(0), len(special) - special[::-1].index(0)
        ids = pair["input_ids"]
        between = [ids[at] for at in range(first, last) if special[at]]
        return ids[:first], between, ids[last:], any(pair["token_type_ids"])


def _concat(pieces: list[Ids], row: list[Insert], room: int) -> tuple[Ids, list[Insert]]:
    """`text [START] e1 e2 …`. Whole entities may take half the room from a long text."""
    [text] = pieces
    allowed = max(room - len(text), room // 2)
    tail, kept = [START], []
    for insert in row:
        if len(tail) + len(insert.ids) <= allowed:
            tail += insert.ids
            kept.append(insert)
    return (text[: room - len(tail)] + tail if kept else text[:room]), kept


def _infuse(pieces: list[Ids], row: list[Insert], room: int) -> tuple[Ids, list[Insert]]:
    """`… [MENTION] mention [START] e [END] …`. A mention without room for that stays plain."""
    body, kept = list(pieces[0]), []
    for insert, surface, after in zip(row, pieces[1::2], pieces[2::2], strict=True):
        marked = [MENTION, *surface, START, *insert.ids, END]
        if len(body) + len(marked) <= room:
            body += marked + after
            kept.append(insert)
        else:
            body += surface + after
    return body[:room], kept
