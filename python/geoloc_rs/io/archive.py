"""Model and gazetteer files: a ZIP of one JSON document and raw arrays, with no pickle."""

import json
import math
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np

from geoloc_rs.io.atomic import StrPath, replacing
from geoloc_rs.support.resources import free_memory

VERSION = 3

_MANIFEST = "geoloc.json"
_BLOB = "$blob"
_JSON_GROWTH = 30
_MANY_WEIGHTS = 2**18
_SMALL_BYTES = 2**26
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, RuntimeError, zlib.error)
_NONSENSE = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError)


def save(path: StrPath, kind: str, state: Mapping[str, Any]) -> None:
    """Write a nested dict of JSON values, numeric arrays and bytes, atomically."""
    # A model may be saved again after each small update, and a gazetteer is made once.
    level = 1 if kind == "model" else 3
    with replacing(path) as file, ZipFile(file, "w") as archive:

        def write(name: str, data: bytes | memoryview, compress: bool = True) -> None:
            # A fixed date, so that the same model gives the same file.
            method = ZIP_DEFLATED if compress else ZIP_STORED
            archive.writestr(ZipInfo(name), data, method, compresslevel=level)

        def blob(value: object) -> dict[str, Any]:
            name = str(len(archive.filelist))
            if isinstance(value, bytes):
                # Unpacking millions of houses would take longer than reading them.
                write(name, value, compress=len(value) < _SMALL_BYTES)
                return {_BLOB: name}
            if not isinstance(value, np.ndarray) or value.dtype.kind not in "biuf":
                raise TypeError(f"a {kind} file cannot hold a {type(value).__name__}")
            # Weights hardly compress, and trying would slow both saving and loading.
            weights = value.dtype.kind == "f" and (value.ndim > 1 or value.size > _MANY_WEIGHTS)
            write(name, np.ravel(value).view(np.uint8).data, compress=not weights)
            return {_BLOB: name, "dtype": value.dtype.str, "shape": value.shape}

        manifest = {"kind": kind, "version": VERSION, "state": state}
        write(_MANIFEST, json.dumps(manifest, default=blob).encode())


def is_archive(path: StrPath) -> bool:
    """Whether a file starts as `save` starts one, even if the rest is lost."""
    with Path(path).open("rb") as file:
        head = file.read(31)
    # A ZIP whose first member's name has one character, where a workbook's is longer.
    return head.startswith(b"PK") and head[26:28] == b"\x01\x00"


def load(path: StrPath, kind: str, *, blobs: bool = True) -> dict[str, Any]:
    """Read what `save` wrote. The arrays are read-only, and without `blobs` stay unread."""
    with Path(path).open("rb") as file, understanding(path, kind):
        if file.read(2) != b"PK":
            raise ValueError(f"not a geoloc_rs {kind} file")
        try:
            with ZipFile(file) as archive:
                return _read(archive, kind, blobs)
        except (*_DAMAGE, OSError) as error:
            raise ValueError("the file is cut off or damaged; copy or make it again") from error


@contextmanager
def understanding(path: StrPath, kind: str) -> Iterator[None]:
    """Name the file in any error that comes from making sense of its contents."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from error
    except _NONSENSE as error:
        raise ValueError(f"{path}: the contents are not those of a {kind} ({error!r})") from error


def _read(archive: ZipFile, kind: str, blobs: bool) -> dict[str, Any]:
    if _MANIFEST not in archive.namelist():
        raise ValueError(f"not a geoloc_rs {kind} file")
    # Other methods of compression are unpacked with no limit on their output.
    methods = {member.compress_type for member in archive.infolist()}
    if methods - {ZIP_STORED, ZIP_DEFLATED}:
        raise ValueError("it is packed in a way that geoloc_rs never packs its files")
    size = sum(member.file_size for member in archive.infolist())
    size += _JSON_GROWTH * archive.getinfo(_MANIFEST).file_size
    if size > _SMALL_BYTES and size > (free := free_memory()):
        raise ValueError(f"opening it takes {size / 1e9:,.1f} GB, and {free / 1e9:,.1f} GB is free")
    unread = set(archive.namelist())

    def member(name: str) -> bytes:
        unread.remove(name)  # Read twice, a member could take more memory than was counted.
        with archive.open(name) as file:
            return file.read(archive.getinfo(name).file_size)

    text = member(_MANIFEST)
    header = json.loads(text)
    if header["version"] > VERSION:
        raise ValueError(
            f"its format is version {header['version']}, and this geoloc_rs reads up to "
            f"{VERSION}; upgrade geoloc_rs"
        )
    if header["kind"] != kind:
        raise ValueError(f"this is a {header['kind']} file, not a {kind} file")

    def revive(value: dict[str, Any]) -> Any:
        if _BLOB not in value or not blobs:
            return value
        data = member(value[_BLOB])
        if "dtype" not in value:
            return data
        dtype, shape = np.dtype(value["dtype"]), value["shape"]
        if dtype.kind not in "biuf" or math.prod(shape) * dtype.itemsize != len(data):
            raise ValueError("an array does not match its description")
        return np.frombuffer(data, dtype).reshape(shape)

    state: dict[str, Any] = json.loads(text, object_hook=revive)["state"]
    return state
