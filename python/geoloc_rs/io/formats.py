"""Opening a path: unpacking it, telling its format, and naming the file when that fails."""

import gzip
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import IO, cast

import polars as pl
from python_calamine import CalamineError

from geoloc_rs.io.delimited import Layout, read_delimited, read_lines
from geoloc_rs.io.records import OPENING, read_records
from geoloc_rs.io.sheets import read_workbook
from geoloc_rs.io.source import CHUNK, LINE, Frames, Source

_ARCHIVE_PART = re.compile(r"(?:^|/)tweets?(?:-part(\d+))?\.js$")
# JSON under a code fence or a comment is to be refused as such, not read as plain lines.
_JSON = re.compile(r"(?:(?:```|//).*\n)?" + OPENING.pattern + r'{\s*"')
_DAMAGE = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, CalamineError)
_PARQUET_BATCH = 1 << 16


def sources(path: str, sheet: str | int | None, encoding: str | None) -> Iterator[Source]:
    """The file at `path`, or each part of the X archive there, open until the next is asked for."""
    with ExitStack() as stack, _naming(path):
        if path != "-" and Path(path).is_dir():
            names = [found.as_posix() for found in Path(path).rglob("tweet*.js")]
            for name in _archive_parts(path, names):
                yield Source(name, stack.enter_context(Path(name).open("rb")))
            return
        file = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        if path == "-" or not file.seekable():
            piped, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(piped, file)
        source = Source("standard input" if path == "-" else path, file, sheet, encoding)
        if source.head(2) == b"PK" and zipfile.is_zipfile(file):
            archive = stack.enter_context(zipfile.ZipFile(file))
            if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
                for name in _archive_parts(path, archive.namelist()):
                    yield Source(f"{path}/{name}", stack.enter_context(archive.open(name)))
                return
        yield source


def _archive_parts(path: str, names: list[str]) -> list[str]:
    parts = [(int(part[1] or 0), name) for name in names if (part := _ARCHIVE_PART.search(name))]
    if not parts:
        raise ValueError(f"{path} is not an X archive (no tweets.js); name each file to read")
    return [name for _, name in sorted(parts)]


def read(source: Source) -> Frames:
    """The rows of a file in any format."""
    with _naming(source.name):
        if source.head(2) == b"\x1f\x8b":
            source.file = cast(IO[bytes], gzip.GzipFile(fileobj=source.file, mode="rb"))
            source.facts.append("gzip")
        magic = source.head(4)
        if not magic:
            raise ValueError(f"{source.name} is empty")
        if magic == b"PAR1":
            yield from _read_parquet(source)
        elif magic in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
            yield from read_workbook(source)
        else:
            yield from _read_text(source)
            source.facts.append(str(source.encoding))


@contextmanager
def _naming(name: str) -> Iterator[None]:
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
    if suffix in (".json", ".jsonl", ".ndjson", ".js") or _JSON.match(head):
        return read_records(source)
    layout = Layout.of(head)
    if suffix in (".csv", ".tsv") or layout.is_table():
        return read_delimited(source, layout)
    return read_lines(source)


def _read_parquet(source: Source) -> Frames:
    source.unit = "row"
    source.facts.append("Parquet")
    scan = pl.scan_parquet(source.file)
    for start in range(0, scan.select(pl.len()).collect().item() or 1, _PARQUET_BATCH):
        yield scan.slice(start, _PARQUET_BATCH).collect().with_row_index(LINE, start + 1)
