"""MeCab with unidic-lite, for normalised text.

MeCab holds the GIL while it parses. So threads can share a tagger, and gain nothing from their own.
Large batches of words go to worker processes, which stay alive for the next batch.
"""

import os
import re
import shlex
from collections.abc import Callable
from functools import cache
from itertools import chain
from pathlib import Path

import unidic_lite

from geoloc_rs.support.resources import threads
from geoloc_rs.text.batches import batches

DICTIONARY = f"unidic-lite {unidic_lite.VERSION}"

# MeCab gives up on huge input, so it gets pieces that end at a space or full stop if they can.
_LONGEST = 4000
_PIECE = re.compile(f".{{1,{_LONGEST - 1}}}(?:[ 。]|$)|.{{{_LONGEST}}}", re.DOTALL)
# Fewer characters than this take less time than starting the workers.
_WORTH_WORKERS = 1_000_000

_CONTENT_WORDS = {"名詞", "動詞", "形容詞", "形状詞", "副詞", "感動詞"}

_PROCESS = os.getpid()


def words(texts: list[str], n_jobs: int | None = None) -> list[str]:
    """Each text with spaces between its words."""
    characters = sum(map(len, texts))
    # A forked child inherits the pool of workers without the thread that runs it.
    alone = characters < _WORTH_WORKERS or os.getpid() != _PROCESS
    if alone or (workers := threads(n_jobs)) == 1:
        return _words(texts)
    from joblib import Parallel, delayed

    runs = batches(texts, characters // (16 * workers))
    return list(chain.from_iterable(Parallel(workers, batch_size=1)(map(delayed(_words), runs))))


def is_content_word(text: str) -> bool:
    """Whether the dictionary has this as one word in its plain form, with a meaning alone."""
    # For each word: its part of speech and its plain form. An unknown word has neither.
    read = parser("-O", "", "-F", "%f[0] %f[10] ", "-U", "? ", "-E", "")(text).split()
    return read[1:] == [text] and read[0] in _CONTENT_WORDS


def starts_with_counter(text: str) -> bool:
    """Whether a text starts with a word that follows numbers, as 号倉庫 does."""
    first, *rest = _words([text])[0].split()
    return bool(rest) and len(first) == 1 and "助数詞" in parser("-O", "", "-F", "%H")(f"1{first}")


def check_dictionary(needed: str) -> None:
    """Refuse to run a model on words that are cut differently from those it learned."""
    if needed != DICTIONARY:
        raise ValueError(
            f"this model needs the MeCab dictionary {needed}, and {DICTIONARY} is installed; "
            "install that version, or train the model again"
        )


def _words(texts: list[str]) -> list[str]:
    parse = parser("-Owakati")
    return [
        parse(text).rstrip() if len(text) <= _LONGEST else " ".join(_words(_PIECE.findall(text)))
        for text in texts
    ]


@cache
def parser(*options: str) -> Callable[[str], str]:
    """MeCab's output for a text, under these options."""
    import MeCab

    # Named outright, or mecab-python3 prefers a `unidic` that may never have been downloaded.
    folder = Path(unidic_lite.DICDIR)
    paths = ["-r", str(folder / "mecabrc"), "-d", str(folder)]
    parse: Callable[[str], str] = MeCab.Tagger(shlex.join([*paths, *options])).parse
    return parse
