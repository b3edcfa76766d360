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

from geoloc_rs import _core
from geoloc_rs.support.resources import threads
from geoloc_rs.text.batches import batches

DICTIONARY = f"unidic-lite {unidic_lite.VERSION}"

_WORDS = ("-Owakati",)
_TAGS = ("-O", "", "-F", "%pl %phl ", "-U", "%pl %phl ", "-E", " ")
# MeCab gives up on huge input, so it gets pieces that end at a space or full stop if they can.
_LONGEST = 4000
_PIECE = re.compile(f".{{1,{_LONGEST - 1}}}(?:[ 。]|$)|.{{{_LONGEST}}}", re.DOTALL)
# Fewer characters than this take less time than starting the workers.
_WORTH_WORKERS = 1_000_000
_PARTS_OF_SPEECH = {
    "名詞,固有名詞,地名": "place",
    "名詞,固有名詞,人名,名": "given_name",
    "名詞,固有名詞,人名": "surname",
    "名詞,固有名詞": "proper_noun",
    "名詞,数詞": "number",
    "名詞": "noun",
    "接頭辞": "noun",
    "接尾辞,名詞的": "noun",
}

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


def tag(windows: list[str]) -> list[str]:
    """For each word of each short piece of text, its length in bytes and its left-context id."""
    return list(map(_parser(_TAGS), windows))


@cache
def tags_by_context() -> bytes:
    """The core's tag for each left-context id: far quicker than having MeCab spell it out."""
    table = Path(unidic_lite.DICDIR, "left-id.def").read_text(encoding="utf-8")
    tags = bytearray(table.count("\n") + 1)
    for context, part in re.findall(f"^(\\d+) ({'|'.join(_PARTS_OF_SPEECH)})", table, re.MULTILINE):
        tags[int(context)] = _core.TAGS.index(_PARTS_OF_SPEECH[part])
    return bytes(tags)


def check_dictionary(needed: str) -> None:
    """Refuse to run a model on words that are cut differently from those it learned."""
    if needed != DICTIONARY:
        raise ValueError(
            f"this model needs the MeCab dictionary {needed}, and {DICTIONARY} is installed; "
            "install that version, or train the model again"
        )


def _words(texts: list[str]) -> list[str]:
    parse = _parser(_WORDS)
    return [
        parse(text).rstrip() if len(text) <= _LONGEST else " ".join(_words(_PIECE.findall(text)))
        for text in texts
    ]


@cache
def _parser(options: tuple[str, ...]) -> Callable[[str], str]:
    import MeCab

    # Named outright, or mecab-python3 prefers a `unidic` that may never have been downloaded.
    folder = Path(unidic_lite.DICDIR)
    paths = ["-r", str(folder / "mecabrc"), "-d", str(folder)]
    parse: Callable[[str], str] = MeCab.Tagger(shlex.join([*paths, *options])).parse
    return parse
