"""Opening a path: unpacking it, telling its format, and naming the file when that fails."""

import gzip
import re
import shutil
import sys
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, cast

import polars as pl
from python_calamine import CalamineError

from geoloc_rs.io.cells import record_columns, unguarded
from geoloc_rs.io.delimited import Dialect, delimited_rows, find_dialect
from geoloc_rs.io.exports import HTML, LINE_TALK, line_messages, without_html
from geoloc_rs.io.grids import split_header
from geoloc_rs.io.headers import find_columns
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.records import JSON_START, Records, record_rows
from geoloc_rs.io.sheets import read_workbook
from geoloc_rs.io.source import CHUNK, LINE, Source
from geoloc_rs.io.x_archive import archive_sources

Frames = Iterator[pl.DataFrame]

MAX_KEYS = 2000
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, CalamineError)
_PARQUET_BATCH = 1 << 16


def sources(path: str, options: ReadOptions) -> Iterator[Source]:
    """The file at `path`, or each part of the X archive there, open until the next is asked for."""
    with ExitStack() as stack, naming(path):
        if path != "-" and Path(path).is_dir():
            names = [found.relative_to(path).as_posix() for found in Path(path).rglob("*.js")]
            yield from archive_sources(
                path, names, lambda name: stack.enter_context(Path(path, name).open("rb"))
            )
            return
        file = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        if path == "-" or not file.seekable():
            piped, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(piped, file)
        source = Source("standard input" if path == "-" else path, file, options)
        if source.head(2) == b"PK" and zipfile.is_zipfile(file):
            archive = stack.enter_context(zipfile.ZipFile(file))
            if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                yield from archive_sources(path, archive.namelist(), archive.open)
                return
        yield source


def read(source: Source) -> Frames:
    """The rows of a file in any format, with texts that were HTML as plain text."""
    names: list[str | None] = [*source.options.text_column] or [None]
    for frame in _read_any(source):
        strings = [column.name for column in frame if column.dtype == pl.String]
        for name in {found for each in names for found in find_columns(strings, "text", each)}:
            if frame[name].alias("text").str.contains(HTML).any():
                texts = [text and without_html(text) for text in frame[name]]
                frame.replace_column(frame.get_column_index(name), pl.Series(name, texts))
        yield frame


def _read_any(source: Source) -> Frames:
    with naming(source.name):
        if source.head(2) == b"\x1f\x8b":
            source.file = cast(IO[bytes], gzip.GzipFile(fileobj=source.file, mode="rb"))
            source.facts.append("gzip")
        magic = source.head(4)
        if not magic:
            raise ValueError(f"{source.name} is empty")
        if magic == b"PAR1":
            yield from _read_parquet(source)
        elif magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            yield read_workbook(source)
        else:
            yield from _read_text(source)
            source.facts.append(source.encoding)
            if source.encoding == "EUC-JP" and source.options.encoding is None:
                message = "read as EUC-JP; if it is half-width kana, set `encoding` to cp932"
                warnings.warn(f"{source.name}: {message}", stacklevel=2)


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Name the file in an error that comes from its being damaged."""
    try:
        yield
    except RecursionError:
        raise ValueError(f"{name} has values nested too deeply") from None
    except (*_DAMAGE, RuntimeError, pl.exceptions.PolarsError) as error:
        raise ValueError(f"{name} is damaged or locked by a password ({error})") from error


def _read_text(source: Source) -> Frames:
    suffix = PurePath(source.name.lower().removesuffix(".gz")).suffix
    if suffix in (".xlsx", ".xls", ".parquet", ".zip"):
        raise ValueError(f"{source.name} is not a {suffix} file; give it the suffix of its format")
    with source.text() as text:
        head = text.read(CHUNK // 8)
    if not re.search(r"[^\s,;]", head):
        raise ValueError(f"{source.name} is empty")
    if "\n\0" in head and head.count("\n\0") == head.count("\n"):
        raise ValueError(f"{source.name} has no byte-order mark; set `encoding` to utf-16-le")
    if suffix in (".json", ".jsonl", ".ndjson", ".js") or JSON_START.match(head):
        return _read_records(source, record_rows(source))
    if LINE_TALK.match(head) and source.options.header_row is None:
        return _read_records(source, line_messages(source))
    dialect = find_dialect(head, source.options)
    header_row = source.options.header_row
    if suffix in (".csv", ".tsv") or (dialect.is_table if header_row is None else header_row):
        return _read_delimited(source, dialect)
    return _read_lines(source)


def _read_lines(source: Source) -> Frames:
    source.facts.append("plain lines")
    for batch in source.batches(enumerate(source.lines(), 1)):
        rows = [(text.rstrip("\r\n"), line) for line, text in batch if not text.isspace()]
        source.skipped["empty row"] += len(batch) - len(rows)
        yield pl.DataFrame(rows, {"text": pl.String, LINE: pl.Int64}, orient="row")


def _read_delimited(source: Source, dialect: Dialect) -> Frames:
    """Every cell is a string, and an empty one is null."""
    names, rows = split_header(source, delimited_rows(source, dialect))
    for batch in source.batches(rows):
        columns = [
            unguarded(pl.Series(name, [row[at] or None for _, row in batch], pl.String))
            for at, name in enumerate(names)
        ]
        yield pl.DataFrame([*columns, pl.Series(LINE, [line for line, _ in batch])])


def _read_records(source: Source, records: Records) -> Frames:
    for batch in filter(None, source.batches(records)):
        lines, rows = zip(*batch, strict=True)
        if len(source.columns.union(*rows)) > MAX_KEYS:
            raise ValueError(f"{source.name} has over {MAX_KEYS:,} different keys; use fewer")
        yield pl.DataFrame([*record_columns(rows), pl.Series(LINE, lines)])


def _read_parquet(source: Source) -> Frames:
    source.unit = "row"
    source.facts.append("Parquet")
    scan = pl.scan_parquet(source.file)
    for start in range(0, scan.select(pl.len()).collect().item() or 1, _PARQUET_BATCH):
        yield scan.slice(start, _PARQUET_BATCH).collect().with_row_index(LINE, start + 1)
