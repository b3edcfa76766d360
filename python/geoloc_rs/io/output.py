"""Writing a table, batch by batch, in the format that a file's suffix names."""

import errno
import gzip
import json
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, cast

import polars as pl

from geoloc_rs.io.atomic import StrPath, replacing
from geoloc_rs.io.cells import as_text, guarded
from geoloc_rs.support.checks import counted

Write = Callable[[pl.DataFrame], None]

_TEXT_FORMATS = (".csv", ".tsv", ".jsonl", ".geojson")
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
    path: StrPath | None,
    *,
    inputs: Iterable[StrPath] = (),
    rows: Callable[[], int] | None = None,
    point: tuple[str, str] = ("lat", "lon"),
    precision: str = "precision",
    credits: Sequence[str] = (),
) -> Iterator[Write]:
    """Write a table batch by batch. The file appears only if the block ends well.

    Args:
        path: The file, or None for CSV on standard output.
        inputs: Files that must not be replaced.
        rows: Counts the rows to come, so that a workbook can refuse too many at once.
        point: For GeoJSON, the columns of latitude and longitude. A row without both has a null
            geometry.
        precision: For GeoJSON, the column that says "region" in rows whose point only stands for a
            whole region. They have a null geometry too.
        credits: For GeoJSON, its `attribution`.

    Yields:
        A function that appends a Polars frame.

    Example:
        >>> import polars as pl
        >>> with writing("sights.geojson", point=("緯度", "経度")) as write:
        ...     write(pl.DataFrame({"code": ["01100"], "緯度": [43.06], "経度": [141.35]}))
        >>> print(Path("sights.geojson").read_text("utf-8").splitlines()[1][:80])
        {"type":"Feature","geometry":{"type":"Point","coordinates":[141.35,43.06]},"prop
    """
    if path is None:
        with _delimited(_print, ",", "\n") as write:
            yield write
        return
    target = Path(path)
    name = target.name.lower()
    suffix, zipped = Path(name.removesuffix(".gz")).suffix, name.endswith(".gz")
    if suffix not in _TEXT_FORMATS and not name.endswith((".xlsx", ".parquet")):
        raise ValueError(
            f"cannot tell which format to write from the name {target}; end it with "
            ".csv, .tsv, .jsonl, .geojson (each also with .gz), .xlsx or .parquet"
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
            yield lambda frame: _put(file, _json_lines(frame))
        elif suffix == ".geojson":
            yield stack.enter_context(_geojson(file, *point, precision, credits))
        else:
            # Without the byte-order mark, Japanese Excel reads the file as CP932.
            file.write("\ufeff".encode())
            separator = "," if suffix == ".csv" else "\t"
            yield stack.enter_context(_delimited(partial(_put, file), separator, "\r\n"))


@contextmanager
def _delimited(put: Callable[[str], object], separator: str, line_end: str) -> Iterator[Write]:
    started, changed = False, 0

    def write(frame: pl.DataFrame) -> None:
        nonlocal started, changed
        header = pl.DataFrame([frame.columns], orient="row")
        for part in [frame] if started else [header, frame]:
            texts = [as_text(column) for column in part if not column.dtype.is_numeric()]
            safe = list(map(guarded, texts))
            changed += sum(int((new != old).sum()) for new, old in zip(safe, texts, strict=True))
            part = part.with_columns(safe)
            put(part.write_csv(include_header=False, separator=separator, line_terminator=line_end))
        started = True

    yield write
    if changed:
        warnings.warn(
            f"put an apostrophe before {counted(changed, 'cell')} that a spreadsheet would run as "
            "a formula; .xlsx, .jsonl and .parquet need none",
            stacklevel=2,
        )


def _print(text: str) -> None:
    encoding = "utf-8"
    if sys.stdout.isatty():
        text = pl.Series([text]).str.replace_all(_CONTROL, "\ufffd").item()
        encoding = sys.stdout.encoding
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(encoding, "replace"))
    sys.stdout.buffer.flush()


def _put(file: IO[bytes], text: str) -> None:
    file.write(text.encode())


def _json_lines(frame: pl.DataFrame) -> str:
    frame = frame.with_columns(as_text(column) for column in frame if column.dtype == pl.Binary)
    return frame.write_ndjson()


@contextmanager
def _geojson(
    file: IO[bytes], lat: str, lon: str, precision: str, credits: Sequence[str]
) -> Iterator[Write]:
    """A FeatureCollection with one feature on each line."""
    separator = "\n"

    def write(frame: pl.DataFrame) -> None:
        nonlocal separator
        properties = _json_lines(frame).split("\n")[:-1]
        if precision in frame:
            frame = frame.select(
                pl.when(as_text(frame[precision]).ne_missing("region")).then(pl.all())
            )
        points = zip(_degrees(frame, lon, 180), _degrees(frame, lat, 90), strict=True)
        for (x, y), row in zip(points, properties, strict=True):
            missing = x is None or y is None
            geometry = "null" if missing else f'{{"type":"Point","coordinates":[{x},{y}]}}'
            _put(file, f'{separator}{{"type":"Feature","geometry":{geometry},"properties":{row}}}')
            separator = ",\n"

    attribution = json.dumps("; ".join(credits), ensure_ascii=False)
    credit = f'"attribution":{attribution},' if credits else ""
    _put(file, f'{{"type":"FeatureCollection",{credit}"features":[')
    yield write
    _put(file, "\n]}\n")


def _degrees(frame: pl.DataFrame, column: str, most: int) -> list[float | None]:
    if column not in frame:
        return [None] * len(frame)
    # By way of text, a 32-bit 43.06 does not become 43.060001373.
    numbers = as_text(frame[column]).alias("degrees").cast(pl.Float64, strict=False)
    return [n if n is not None and abs(n) <= most else None for n in numbers]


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
