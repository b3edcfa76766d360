"""Prediction over files and Dask DataFrames."""

from __future__ import annotations

import hashlib
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple, cast
from weakref import WeakKeyDictionary

from geoloc_rs import _core, tables
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.model.file import ModelFile
from geoloc_rs.model.model import Model
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.scale.cluster import common_folder, each, sent
from geoloc_rs.scale.shards import Paths, claim, name_outputs
from geoloc_rs.support import progress
from geoloc_rs.support.extras import needs

if TYPE_CHECKING:
    import dask.dataframe as dd
    from distributed import Client

    from geoloc_rs.locator import Locator

_DRAFTS = ".geoloc-drafts-"
_loading = Lock()
# Packing a model takes as long as locating 20,000 texts, so its later jobs reuse the result.
_packed: WeakKeyDictionary[Model, dict[tuple[str, float], _SavedModel]] = WeakKeyDictionary()


class Outputs(NamedTuple):
    """The output of every shard in order, and those that this run had to write."""

    paths: list[Path]
    written: list[Path]


@dataclass(frozen=True)
class _SavedModel:
    """A model file, which each process opens once however many tasks it runs.

    Attributes:
        digest: The hash of its bytes, which alone tells two of them apart.
        file: The bytes, or a path at which every worker finds them.
    """

    digest: str
    file: bytes | Path = field(compare=False)

    def stored_in(self, folder: Path) -> _SavedModel:
        if isinstance(self.file, Path):
            return self
        (path := folder / "model").write_bytes(self.file)
        return replace(self, file=path)


def _saved(predictor: Predictor) -> _SavedModel:
    by_rule = _packed.setdefault(predictor.model, {})
    if (rule := (predictor.decision, predictor.threshold)) not in by_rule:
        with TemporaryDirectory() as folder:
            ModelFile(predictor).save(path := Path(folder, "model"))
            data = path.read_bytes()
        by_rule.clear()
        by_rule[rule] = _SavedModel(hashlib.sha256(data).hexdigest(), data)
    return by_rule[rule]


@lru_cache(maxsize=2)
def _opened(saved: _SavedModel) -> Predictor:
    with TemporaryDirectory() as folder:
        path = cast(Path, saved.stored_in(Path(folder)).file)
        # The cluster has already given each core a task.
        return ModelFile.load(path).predictor.changed(n_jobs=1)


def predict_shards(
    locator: Locator | Predictor,
    paths: Paths,
    output_folder: StrPath,
    *,
    client: Client | None = None,
    format: str = "parquet",
    columns: Sequence[str] = (),
    details: bool = False,
    sheet: str | int | None = None,
    encoding: str | None = None,
    reading: ReadOptions | None = None,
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
        reading: Every choice for reading the files, in place of `sheet` and `encoding`.

    Returns:
        The paths of all the outputs, and of those that this run wrote.

    Example:
        >>> _ = Path("a.txt").write_text("札幌なう", "utf-8")
        >>> [path.name for path in predict_shards(gl.Locator.builtin(), "a.txt", "out").written]
        ['a.parquet']
    """
    folder = Path(output_folder).resolve()
    sources = name_outputs(paths, folder, f".{format.removeprefix('.')}")
    reading = reading or ReadOptions(sheet, encoding)
    reading = replace(reading, text_column=columns or reading.text_column)
    predictor = locator if isinstance(locator, Predictor) else locator.predictor()
    saved = _saved(predictor)
    job = {"model": saved.digest, "version": _core.VERSION}
    job |= {name: repr(value) for name, value in [*vars(reading).items(), ("details", details)]}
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
        # Workers read the model from disk, far sooner than the scheduler could hand it on.
        model = predictor if client is None else saved.stored_in(drafts)
        for (shard, draft), _ in each(client, _predict_file, work, model, reading, details):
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
    """The same rows with the answers added, lazily.

    Args:
        locator: A fitted `Locator`.
        frame: A Dask DataFrame.
        columns: The columns that hold the text.
        details: Also add the municipality, the coordinates and the mentions.

    Returns:
        A Dask DataFrame with the index and the columns of `frame`, and the answers.

    Example:
        >>> import dask.dataframe as dd
        >>> posts = dd.from_dict({"text": ["札幌なう"]}, npartitions=1)
        >>> predict_frame(gl.Locator.builtin(), posts).compute()["region"].tolist()
        ['北海道']
    """
    with needs("dask"):
        import dask.dataframe as dd

    if not isinstance(frame, dd.DataFrame):
        raise TypeError(f"frame must be a Dask DataFrame, not a {type(frame).__name__}")
    meta = _predict_partition(frame._meta, locator.predictor(), columns, details)
    saved = sent(_saved(locator.predictor()))
    result: dd.DataFrame = frame.map_partitions(
        _predict_partition, saved, columns, details, meta=meta
    )
    return result


def _ready(model: Predictor | _SavedModel) -> Predictor:
    if isinstance(model, Predictor):
        return model
    with _loading:
        return _opened(model)


def _predict_file(
    files: tuple[Path, Path], model: Predictor | _SavedModel, reading: ReadOptions, details: bool
) -> None:
    tables.predict_file(_ready(model), *files, details=details, reading=reading)


def _predict_partition(
    rows: Any, model: Predictor | _SavedModel, columns: Sequence[str], details: bool
) -> Any:
    return tables.predict_frame(_ready(model), rows, columns, details=details)
