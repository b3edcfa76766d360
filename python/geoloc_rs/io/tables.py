"""Users' files as one table."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import IO, Any, Literal, overload

import polars as pl

from geoloc_rs.io import formats
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.io.cells import EXACT, agree, as_text
from geoloc_rs.io.headers import USUAL, find_columns
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.posts import FROM_X
from geoloc_rs.io.source import LINE, Source
from geoloc_rs.support.checks import counted

_BATCH = 1 << 14


class Table:
    """The rows of one or more files, in order.

    Files are parsed once, into a temporary file. So a bad row is found before any work starts,
    the types are settled by all rows and not the first few, and a pipe can be read twice.

    Example:
        >>> with open("posts.jsonl", "w", encoding="utf-8") as file:
        ...     print('{"id": 7, "本文": "札幌で雪かき"}', file=file)
        >>> with open_tables("posts.jsonl") as table:
        ...     print(table.describe())
        ...     print(table.columns, [batch.rows() for batch in table.batches()], table.place(0))
        posts.jsonl: JSON, UTF-8, 1 row
        ['id', '本文'] [[(7, '札幌で雪かき')]] posts.jsonl, line 1
    """

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._sources: list[Source] = []
        self._parts: list[tuple[Source, int, int, int]] = []  # with rows, offset and size
        self._empty = pl.DataFrame()
        self._mixed: set[str] = set()
        self._long: set[str] = set()

    @property
    def columns(self) -> list[str]:
        """The names of the columns of all files."""
        return self._empty.columns

    @property
    def from_x(self) -> bool:
        """Whether every file holds posts from X, whose geotags and profiles are known."""
        return bool(self._parts) and all(FROM_X in source.facts for source in self._sources)

    def count(self) -> int:
        """The number of rows."""
        return sum(rows for _, rows, _, _ in self._parts)

    def batches(self) -> Iterator[pl.DataFrame]:
        """The rows in one or more frames of the same columns and types."""
        if not self._parts:
            yield self._empty
        for _, _, offset, size in self._parts:
            frame = self._load(offset, size)
            frame = frame.with_columns(as_text(c) for c in frame if c.name in self._mixed)
            yield pl.concat([self._empty, frame], how="diagonal_relaxed")[:, : self._empty.width]

    def read(self) -> pl.DataFrame:
        """All rows in one frame."""
        return pl.concat(self.batches())

    def describe(self) -> str:
        """One line a file on how it was read and what was skipped."""
        return "\n".join(source.describe() for source in self._sources)

    def place(self, row_number: int) -> str:
        """The file and line of a row, counted from 0 as in the frame that `read` gives."""
        for source, rows, offset, size in self._parts:
            if 0 <= row_number < rows:
                return source.place(self._load(offset, size)[LINE][row_number])
            row_number -= rows
        raise IndexError(f"the table has {self.count()} rows")

    @overload
    def column(
        self, role: str, given: str | None = None, *, required: Literal[True] = True
    ) -> str: ...
    @overload
    def column(self, role: str, given: str | None = None, *, required: bool) -> str | None: ...
    def column(self, role: str, given: str | None = None, *, required: bool = True) -> str | None:
        """The column `given`, or else the one whose name says that it plays `role`."""
        option = f"`{role}_column`" if role in USUAL else f"`{role.replace('-', '_')}`"
        found = find_columns(self.columns, role, given)
        if not (found or required or given is not None):
            return None
        if len(found) != 1:
            wanted = f"{role} column" if given is None else f"column {given!r}"
            raise ValueError(
                f"{self._sources[0].name} has {'more than one' if found else 'no'} {wanted}; "
                f"choose with {option} from: {', '.join(found or self.columns)}"
            )
        for source in self._sources:
            if source.columns and found[0] not in source.columns:
                raise ValueError(
                    f"{source.name} has no column {found[0]!r}; name it alike in every file"
                )
        if role in USUAL and self._empty.schema[found[0]].is_nested():
            raise ValueError(
                f"column {found[0]!r} holds nested values; choose one of them with {option}, "
                f"as in {found[0]}.text"
            )
        return found[0]

    def _add(self, source: Source) -> None:
        self._sources.append(source)
        rows = 0
        for frame in formats.read(source):
            source.columns.update(frame.drop(LINE).columns)
            self._widen(frame.drop(LINE))
            rows += len(frame)
            source.blank = {name for name in source.blank if frame[name].null_count() == len(frame)}
            for part in frame.iter_slices(_BATCH):
                offset = self._spool.tell()
                size = self._spool.write(part.write_ipc_stream(None).getbuffer())
                self._parts.append((source, len(part), offset, size))
        source.columns -= source.blank
        wanted = set().union(*(known.columns for known in self._sources))
        self._empty = self._empty.drop(source.blank - wanted)
        source.facts.append(counted(rows, "row"))

    def _widen(self, frame: pl.DataFrame) -> None:
        """Make room for a frame's columns; one whose types conflict becomes text."""
        schema = self._empty.schema
        for column in frame:
            name, dtypes = column.name, (column.dtype, schema.get(column.name, pl.Null()))
            if column.dtype.is_integer() and (column.cast(float).alias("n").abs() >= EXACT).any():
                self._long.add(name)
            if not agree(*dtypes) or (name in self._long and any(d.is_float() for d in dtypes)):
                self._mixed.add(name)
        both = [
            empty.cast({name: pl.String for name in self._mixed if name in empty})
            for empty in (self._empty, frame.clear())
        ]
        self._empty = pl.concat(both, how="diagonal_relaxed")

    def _load(self, offset: int, size: int) -> pl.DataFrame:
        self._spool.seek(offset)
        return pl.read_ipc_stream(self._spool.read(size))


@contextmanager
def open_tables(
    paths: StrPath | Iterable[StrPath], options: ReadOptions | None = None, **fields: Any
) -> Iterator[Table]:
    """Open files of any supported format as one table.

    Args:
        paths: Files, X archives as folders or zip files, or "-" for standard input.
        options: How to read them.
        **fields: Fields of `ReadOptions`, given directly: `sheet`, `encoding`, `header_row`...

    Yields:
        The table, whose rows wait on disk until the block ends.

    Example:
        >>> with open("posts.csv", "w", encoding="cp932") as file:
        ...     print("本文", file=file)
        ...     print("札幌で雪かき", file=file)
        >>> with open_tables("posts.csv", encoding="cp932") as table:
        ...     table.column("text"), table.count()
        ('本文', 1)
    """
    names = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not names:
        raise ValueError('no file to read; name one, or "-" for standard input')
    options = replace(options or ReadOptions(), **fields)
    with tempfile.TemporaryFile() as spool:
        table = Table(spool)
        for name in names:
            for source in formats.sources(os.fspath(name), options):
                table._add(source)
        yield table


def read_table(
    path: StrPath | Iterable[StrPath], options: ReadOptions | None = None, **fields: Any
) -> pl.DataFrame:
    """Read whole files into one frame.

    Args:
        path: A file or several, as for `open_tables`.
        options: How to read them.
        **fields: Fields of `ReadOptions`, given directly.

    Returns:
        Every row, as a Polars frame.

    Example:
        >>> with open("video.json", "w", encoding="utf-8") as file:
        ...     print('{"title": "旅", "comments": [{"text": "雪"}, {"text": "海"}]}', file=file)
        >>> read_table("video.json", text_column="comments.text").rows()
        [('旅', '雪'), ('旅', '海')]
    """
    with open_tables(path, options, **fields) as table:
        return table.read()
