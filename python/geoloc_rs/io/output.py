"""Writing a table, batch by batch, in the format that a file's suffix names."""

import errno
import gzip
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, cast

import polars as pl

from geoloc_rs.io.atomic import StrPath, replacing
from geoloc_rs.io.cells import as_text

Write = Callable[[pl.DataFrame], None]

# What a spreadsheet would run, and the numbers that merely start the same way.
_FORMULA = r"^\s*[=+\-@＝＋－＠]\s*\S"
_NUMBER = r"^\s*[+-]([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?\s*$"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"


def refuse_overwrite(path: StrPath, inputs: Iterable[StrPath]) -> None:
    """Raise ValueError if `path` is one of `inputs`, by whatever name or link."""
    for name in inputs:
        try:
            read = os.fstat(sys.stdin.fileno()) if name == "-" else Path(name).stat()
            same = os.path.samestat(Path(path).stat(), read)
        except OSError:
            continue
        if same:
            raise ValueError(f"{os.fspath(path)} is also an input; write to another file")


@contextmanager
def writing(
    path: StrPath | None, *, inputs: Iterable[StrPath] = (), rows: Callable[[], int] | None = None
) -> Iterator[Write]:
    """Yield a function that appends a frame; the file appears only if the block ends well.

    Args:
        path: The file, or None for CSV on standard output.
        inputs: Files that must not be replaced.
        rows: Counts the rows to come, so that a workbook can refuse too many at once.
    """
    if path is None:
        yield _delimited(_print, ",", "\n")
        return
    target = Path(path)
    name = target.name.lower()
    suffix, zipped = Path(name.removesuffix(".gz")).suffix, name.endswith(".gz")
    if suffix not in (".csv", ".tsv", ".jsonl") and not name.endswith((".xlsx", ".parquet")):
        raise ValueError(
            f"cannot tell which format to write from the name {target}; end it with "
            ".csv, .tsv, .jsonl (each also with .gz), .xlsx or .parquet"
        )
    if not target.parent.is_dir():
        raise FileNotFoundError(errno.ENOENT, "no such folder", str(target.parent))
    refuse_overwrite(path, inputs)
    if target.exists():
        # Find out now, not after the work, that Excel holds the file or that it is read-only.
        target.open("r+b").close()
    if suffix == ".xlsx":
        from geoloc_rs.io.xlsx import check_height, workbook  # Slow to import.

        check_height(rows() if rows else 0)
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(replacing(path))
        if zipped:
            packed = gzip.GzipFile("", "wb", compresslevel=1, fileobj=file, mtime=0)
            file = cast(IO[bytes], stack.enter_context(packed))
        if suffix == ".xlsx":
            yield stack.enter_context(workbook(file))
        elif suffix == ".parquet":
            yield stack.enter_context(_parquet(file))
        elif suffix == ".jsonl":
            yield partial(_json_lines, file)
        else:
            # Without the byte-order mark, Japanese Excel reads the file as CP932.
            file.write("\ufeff".encode())
            separator = "," if suffix == ".csv" else "\t"
            yield _delimited(lambda text: file.write(text.encode()), separator, "\r\n")


def _defused(column: pl.Series) -> pl.Series:
    """A column for a spreadsheet, with an apostrophe before each would-be formula."""
    if column.dtype.is_numeric():
        return column
    text = as_text(column).alias("text")  # Polars takes a name like ^a$ for a pattern
    risky = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    return ("'" + text).zip_with(risky, text).alias(column.name)


def _delimited(put: Callable[[str], object], separator: str, line_end: str) -> Write:
    started = False

    def write(frame: pl.DataFrame) -> None:
        nonlocal started
        header = pl.DataFrame([frame.columns], orient="row")
        for part in [frame] if started else [header, frame]:
            safe = pl.DataFrame([_defused(column) for column in part])
            put(safe.write_csv(include_header=False, separator=separator, line_terminator=line_end))
        started = True

    return write


def _print(text: str) -> None:
    encoding = "utf-8"
    if sys.stdout.isatty():
        text = pl.Series([text]).str.replace_all(_CONTROL, "\ufffd").item()
        encoding = sys.stdout.encoding
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(encoding, "replace"))
    sys.stdout.buffer.flush()


def _json_lines(file: IO[bytes], frame: pl.DataFrame) -> None:
    frame = frame.with_columns(as_text(column) for column in frame if column.dtype == pl.Binary)
    file.write(frame.write_ndjson().encode())


@contextmanager
def _parquet(file: IO[bytes]) -> Iterator[Write]:
    """Polars cannot append to Parquet, so batches wait on disk and are streamed in at the end."""
    with tempfile.TemporaryDirectory() as folder:
        parts: list[Path] = []

        def write(frame: pl.DataFrame) -> None:
            parts.append(Path(folder, str(len(parts))))
            parts[-1].write_bytes(frame.write_ipc(None).getbuffer())

        yield write
        try:
            (pl.scan_ipc(parts, glob=False) if parts else pl.LazyFrame()).sink_parquet(file)
        except pl.exceptions.ComputeError as error:  # which is how Polars reports a full disk
            raise OSError(errno.EIO, str(error).rpartition("IO error: ")[2]) from error
