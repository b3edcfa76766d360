"""Prediction over files and Dask DataFrames."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import polars as pl

from geoloc_rs import _core, tables
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.io.headers import free_name
from geoloc_rs.locator import Locator
from geoloc_rs.scale.cluster import common_folder, each, sent
from geoloc_rs.scale.shards import Paths, claim, name_outputs
from geoloc_rs.support import progress
from geoloc_rs.support.extras import needs

if TYPE_CHECKING:
    import dask.dataframe as dd
    from distributed import Client

_DRAFTS = ".geoloc-drafts-"
_loading = Lock()


class Outputs(NamedTuple):
    """The output of every shard in order, and those that this run had to write."""

    paths: list[Path]
    written: list[Path]


@dataclass(frozen=True)
class _Parcel:
    """A model file's bytes, which each process opens once however many tasks it runs."""

    data: bytes

    @classmethod
    def of(cls, locator: Locator) -> Self:
        with TemporaryDirectory() as folder:
            locator.save(path := Path(folder, "model"))
            return cls(path.read_bytes())

    def open(self) -> Locator:
        with _loading:
            return _opened(self.data)


@lru_cache(maxsize=2)
def _opened(data: bytes) -> Locator:
    with TemporaryDirectory() as folder:
        (path := Path(folder, "model")).write_bytes(data)
        locator = Locator.load(path)
    locator.n_jobs = 1  # The cluster has already given each core a task.
    return locator


def predict_shards(
    locator: Locator,
    paths: Paths,
    output_folder: StrPath,
    *,
    client: Client | None = None,
    format: str = "parquet",
    columns: Sequence[str] = (),
    details: bool = False,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> Outputs:
    """Write each shard with its answers added. A rerun does only the missing and changed ones.

    Args:
        locator: A fitted `Locator`.
        paths: Files in any format, or folders of them.
        output_folder: A folder for this job alone. Each output is named after its shard.
        client: A Dask client, or None to work in this process.
        format: The outputs' suffix, such as "parquet", "csv" or "jsonl.gz".
        columns: The columns that hold the text; by default it is found by its name.
        details: Also add the municipality, the coordinates and the mentions.
        sheet: The sheet to read in workbooks.
        encoding: That of text files, if it is not to be detected.
    """
    folder = Path(output_folder).resolve()
    sources = name_outputs(paths, folder, f".{format.removeprefix('.')}")
    options = {"columns": _names(columns), "details": details, "sheet": sheet, "encoding": encoding}
    parcel = _Parcel.of(locator)
    job = {"model": hashlib.sha256(parcel.data).hexdigest(), "version": _core.VERSION, **options}
    missing = claim(folder, job, sources)
    for abandoned in folder.glob(f"{_DRAFTS}*"):
        shutil.rmtree(abandoned, ignore_errors=True)
    # Only this process moves files into place, so a task that outlives its job spoils nothing.
    with (
        common_folder(client, folder, _DRAFTS) as drafts,
        progress.task("Locating shards", len(missing)) as advance,
    ):
        work = [(sources[name], drafts / f"{at}-{name.name}") for at, name in enumerate(missing)]
        name_of = dict(zip(work, missing, strict=True))
        model = locator if client is None else parcel
        for (shard, draft), _ in each(client, _predict_file, work, model, options):
            (target := folder / name_of[shard, draft]).parent.mkdir(parents=True, exist_ok=True)
            draft.replace(target)
            advance(1)
    return Outputs([folder / name for name in sources], [folder / name for name in missing])


def predict_frame(
    locator: Locator,
    frame: dd.DataFrame,
    columns: Sequence[str] = ("text",),
    *,
    details: bool = False,
) -> dd.DataFrame:
    """The same rows with the answers added, lazily; see `geoloc_rs.tables.predict_frame`."""
    with needs("dask"):
        import dask.dataframe as dd

    if not isinstance(frame, dd.DataFrame):
        raise TypeError(f"frame must be a Dask DataFrame, not a {type(frame).__name__}")
    names = _names(columns)
    if not names or not set(names) <= set(frame.columns):
        raise ValueError(f"the text columns {names} are not among {list(frame.columns)}")
    meta = _predict_partition(frame._meta, locator, names, details)
    parcel = sent(_Parcel.of(locator))
    result: dd.DataFrame = frame.map_partitions(
        _predict_partition, parcel, names, details, meta=meta
    )
    return result


def _names(columns: Sequence[str]) -> list[str]:
    return [columns] if isinstance(columns, str) else list(columns)


def _ready(model: Locator | _Parcel) -> Locator:
    return model.open() if isinstance(model, _Parcel) else model


def _predict_file(
    files: tuple[Path, Path], model: Locator | _Parcel, options: dict[str, Any]
) -> None:
    tables.predict_file(_ready(model), *files, **options)


def _predict_partition(
    rows: Any, model: Locator | _Parcel, columns: list[str], details: bool
) -> Any:
    # Only the texts pass through Polars, so the index and the other columns stay as they are.
    texts = pl.from_pandas(rows[columns].astype("string"))
    answers = tables.predict_frame(_ready(model), texts, texts.columns, details=details)
    taken = list(map(str, rows.columns))
    added = {
        free_name(column.name, taken): column.to_pandas()
        .astype("string" if column.dtype == pl.String else float)
        .array
        for column in answers.iter_columns()
        if column.name not in texts.columns
    }
    return rows.assign(**added)
