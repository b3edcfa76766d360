"""One input file, and the record of what reading it found."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, TextIO

import chardet
import polars as pl

LINE = "\0line"  # the column in which readers say where each row starts
CHUNK = 1 << 20  # characters read at a time
MAX_ROW = 1 << 26  # characters; a longer cell or record is the sign of an unclosed quote
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp932", "euc-jp", "iso-2022-jp"]

Frames = Iterator[pl.DataFrame]


@dataclass
class Source:
    """A seekable file with the user's choices for reading it."""

    name: str
    file: IO[bytes]
    sheet: str | int | None = None
    encoding: str | None = None
    unit: str = "line"
    facts: list[str] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    columns: set[str] = field(default_factory=set)
    blank: set[str] = field(default_factory=set)  # columns with neither name nor value

    def place(self, line: int) -> str:
        """Name a line, or a row in formats without lines."""
        return f"{self.name}, {self.unit} {line}"

    def describe(self) -> str:
        """Say in one line how the file was read."""
        skipped = [f"{n:,} {what}{'s' * (n > 1)} skipped" for what, n in self.skipped.items() if n]
        return f"{self.name}: {', '.join(self.facts + skipped)}"

    def head(self, size: int) -> bytes:
        """The first bytes, leaving the file at its start."""
        self.file.seek(0)
        head = self.file.read(size)
        self.file.seek(0)
        return head

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        """The file as text from its start, with line ends as they are and no byte-order mark."""
        if self.encoding is None:
            found = chardet.detect(
                self.head(200_000), include_encodings=_ENCODINGS, no_match_encoding="utf-8"
            )
            self.encoding = (found["encoding"] or "utf-8").upper().removesuffix("-SIG")
        self.file.seek(0)
        # In UTF-16 the only possible fault is half an emoji.
        errors = "replace" if "16" in self.encoding else "strict"
        try:
            text = io.TextIOWrapper(self.file, self.encoding, errors, newline="")
        except LookupError:
            raise ValueError(f"unknown `encoding` {self.encoding!r}; try utf-8 or cp932") from None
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
            text.detach()

    def _line_of(self, error: UnicodeDecodeError) -> int:
        left = self.file.tell() - len(error.object) + error.start
        self.file.seek(0)
        line = 1
        while block := self.file.read(min(left, CHUNK)):
            left -= len(block)
            line += block.count(b"\n")
        return line
