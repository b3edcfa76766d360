"""One input file, and the record of what reading it found."""

import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import islice, takewhile
from typing import IO, Any, TextIO, TypeVar

from geoloc_rs import _core
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.support.checks import counted

T = TypeVar("T")
Record = dict[str, Any]

LINE = "\0line"  # the column in which readers say where each row starts
CHUNK = 1 << 20  # characters read at a time
MAX_ROW = 1 << 26  # characters in a line, a cell or a record
_BATCH = 1 << 13  # rows
# Python's names. Whatever else is guessed is damaged UTF-8, which decoding then reports.
_CODECS = {"Shift_JIS": "CP932"} | {n: n for n in ("EUC-JP", "ISO-2022-JP", "UTF-16LE", "UTF-16BE")}


def mended(value: Any) -> Any:
    """A JSON value with U+FFFD for each half of an emoji, which UTF-8 cannot hold."""
    return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))


@dataclass
class Source:
    """A seekable file with the user's choices for reading it."""

    name: str
    file: IO[bytes]
    options: ReadOptions
    complete_post: Callable[[Record], Record] | None = None  # from the rest of an X archive
    unit: str = "line"
    facts: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    columns: set[str] = field(default_factory=set)
    blank: set[str] = field(default_factory=set)  # columns with neither name nor value
    characters: int = 0  # read so far
    is_lenient: bool = False  # whether a damaged character is read as U+FFFD

    def place(self, line: int) -> str:
        """Name a line, or a row in formats without lines."""
        return f"{self.name}, {self.unit} {line}"

    def describe(self) -> str:
        """Say in one line how the file was read."""
        skipped = [f"{counted(n, what)} skipped" for what, n in self.skipped.items() if n]
        return f"{self.name}: {', '.join(self.facts + skipped)}"

    def head(self, size: int) -> bytes:
        """The first bytes, leaving the file at its start."""
        self.file.seek(0)
        head = self.file.read(size)
        self.file.seek(0)
        return head

    @cached_property
    def encoding(self) -> str:
        """The user's choice, or else the likeliest for the first lines that are not ASCII."""
        if self.options.encoding:
            return self.options.encoding
        self.file.seek(0)
        lines = iter(partial(self.file.readline, MAX_ROW), b"")
        readable = takewhile(lambda line: len(line) < MAX_ROW, lines)
        telling = (line for line in readable if not line.isascii() or b"\x1b" in line)
        sample = b"".join(islice(telling, 1000))
        if not (first := re.search(rb"[\x1b\x80-\xff]", sample)):
            return "UTF-8"
        return _CODECS.get(_core.guess_encoding(sample[first.start() :][: 1 << 16]) or "", "UTF-8")

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """The file as text from its start, with line ends as they are and no byte-order mark."""
        # In UTF-16 the only possible fault is half an emoji.
        encoding = self.encoding
        errors = "replace" if self.is_lenient or "16" in encoding else "strict"
        self.file.seek(0)
        text = io.TextIOWrapper(self.file, encoding, errors, newline="")
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        except UnicodeDecodeError as error:
            raise ValueError(
                f"{self.place(self._line_of(error))}: not {self.encoding} text; name the "
                "encoding with `encoding` (such as cp932), or save the file as UTF-8"
            ) from None
        finally:
            if not text.closed:
                text.detach()

    def lines(self) -> Iterator[str]:
        """The file's lines, with their ends."""
        with self.text() as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_ROW), ""), 1):
                if len(line) == MAX_ROW:
                    raise ValueError(
                        f"{self.place(number)}: a line must be under {MAX_ROW:,} characters"
                    )
                self.characters += len(line)
                yield line

    def batches(self, rows: Iterable[T]) -> Iterator[list[T]]:
        """Rows that are being read from this file, in lists that take little memory."""
        batch, start = [], self.characters
        for row in rows:
            batch.append(row)
            if len(batch) == _BATCH or self.characters - start > 4 * CHUNK:
                yield batch
                batch, start = [], self.characters
        yield batch

    def _line_of(self, error: UnicodeDecodeError) -> int:
        left = self.file.tell() - len(error.object) + error.start
        self.file.seek(0)
        blocks = (self.file.read(min(CHUNK, left - done)) for done in range(0, left, CHUNK))
        return 1 + sum(block.count(b"\n") for block in blocks)
