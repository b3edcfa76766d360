"""Finding the shards, and remembering which ones a folder of outputs was made from."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from geoloc_rs.io.atomic import StrPath, replacing

Paths = StrPath | Iterable[StrPath]

_RECORD = ".geoloc.json"


def find_shards(paths: Paths) -> dict[Path, Path]:
    """Each shard's full path, in order, with its name within the folder that was given."""
    shards: dict[Path, Path] = {}
    for given in _listed(paths):
        if not (given.is_dir() or given.is_file()):
            raise ValueError(f"{given} is not a file or folder, which a shard must be")
        folder, names = (
            (given, _visible(given)) if given.is_dir() else (given.parent, [Path(given.name)])
        )
        if not names:
            raise ValueError(f"there are no shards in {given}")
        for name in names:
            if (path := (folder / name).resolve()) in shards:
                raise ValueError(f"{path} is given twice, which would repeat its rows")
            shards[path] = name
    if not shards:
        raise ValueError("there are no shards; name files or a folder")
    return shards


def name_outputs(paths: Paths, folder: Path, suffix: str) -> dict[Path, Path]:
    """The name of each output within `folder`, with the shard that it is made from."""
    paths = _listed(paths)
    if any(folder.parent.is_relative_to(given.resolve()) for given in paths):
        raise ValueError(f"{folder} is inside a folder of shards; write the output beside it")
    sources: dict[Path, Path] = {}
    for shard, name in find_shards(paths).items():
        if shard.is_relative_to(folder):
            raise ValueError(f"{folder} holds shards; write the output to a folder of its own")
        output = name.with_name(name.name.removesuffix(".gz")).with_suffix(suffix)
        if sources.setdefault(output, shard) != shard:
            raise ValueError(
                f"{sources[output]} and {shard} would both be written to {output}; "
                "rename one, or give the folder that holds both"
            )
    return sources


def claim(folder: Path, job: Mapping[str, Any], sources: Mapping[Path, Path]) -> list[Path]:
    """Make `folder` hold nothing but this job's outputs, and return the names of those it lacks.

    Args:
        folder: Where the outputs go.
        job: Everything but the input that an output depends on, as JSON values.
        sources: The shard behind each output's name.
    """
    record = folder / _RECORD
    old = json.loads(record.read_bytes()) if record.exists() else {"shards": {}}
    shards = {name.as_posix(): _stamp(path) for name, path in sources.items()}
    present = [name.as_posix() for name in _visible(folder)]
    for name in present:
        if name not in old["shards"] or name not in shards:
            cause = "is not the output of one of these shards"
        elif (source := old["shards"][name]["path"]) != shards[name]["path"]:
            cause = f"was made from another shard, {source}"
        elif changed := [key for key in job if old["job"].get(key) != job[key]]:
            cause = f"was made with a different {' and '.join(changed)} setting"
        else:
            continue
        raise ValueError(f"{folder / name} {cause}; write to an empty folder")
    # Stale outputs go before the record changes, so that no crash leaves them looking fresh.
    stale = {name for name in present if old["shards"][name] != shards[name]}
    for name in stale:
        (folder / name).unlink()
    folder.mkdir(parents=True, exist_ok=True)
    with replacing(record) as file:
        file.write(json.dumps({"job": job, "shards": shards}, indent=1).encode())
    return [name for name in sources if not (folder / name).exists()]


def _listed(paths: Paths) -> list[Path]:
    return [Path(paths)] if isinstance(paths, str | os.PathLike) else list(map(Path, paths))


def _visible(folder: Path) -> list[Path]:
    """The files below a folder, without hidden ones and markers such as Spark's _SUCCESS."""
    found = []
    for parent, folders, files in os.walk(folder, onerror=_fail_unless_missing, followlinks=True):
        folders[:] = [name for name in folders if name[0] not in "._"]
        found += [Path(parent, name).relative_to(folder) for name in files if name[0] not in "._"]
    return sorted(found)


def _fail_unless_missing(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError):
        raise error


def _stamp(path: Path) -> dict[str, Any]:
    # A copy can keep the size and the time of modification, but not the time of change.
    status = path.stat()
    times = [status.st_mtime_ns, status.st_ctime_ns]
    return {"path": str(path), "size": status.st_size, "times": times}
