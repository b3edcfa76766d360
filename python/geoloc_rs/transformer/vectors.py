"""Entity vectors in word2vec's formats, as Tohoku University publishes them."""

import bz2
import gzip
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from geoloc_rs.io.atomic import StrPath
from geoloc_rs.support.arrays import Floats

Vector = Floats

_UNPACK: dict[str, Callable[[bytes], bytes]] = {".bz2": bz2.decompress, ".gz": gzip.decompress}
_HEADER = re.compile(rb"(\d{1,9}) (\d{1,4})[ \r]*\n")
_SPELLINGS = (r"^##(.+)##$", r"^\[(.+)\]$")
# Entities are about half of a mixed file, while few bare titles look like [Alexandros].
_MARKED_SHARE = 0.05


class EntityVectors:
    """One vector for each name. Half precision halves the model files that embed them."""

    def __init__(self, names: list[str], matrix: NDArray[Any]) -> None:
        self._names = names
        self._rows = dict(zip(names, range(len(names)), strict=True))
        self._matrix = matrix.astype(np.float16, copy=False)

    @classmethod
    def read(cls, path: StrPath) -> Self:
        """Read a text file or a binary one (`.bin`), either perhaps as `.bz2` or `.gz`."""
        path = Path(path)
        content = path.read_bytes()
        try:
            content = _UNPACK.get(path.suffix, bytes)(content)
            if not (header := _HEADER.match(content)):
                raise ValueError("its first line is not a count and a width")
            count, width = map(int, header.groups())
            parse = _binary if ".bin" in path.suffixes else _text
            keys, matrix = parse(content, width)
            if len(keys) != count or not np.isfinite(matrix).all():
                raise ValueError(f"it does not hold {count:,} rows of {width} numbers")
        except (ValueError, OSError, EOFError, pl.exceptions.PolarsError) as error:
            raise ValueError(
                f"{path} is not a whole word2vec file ({str(error).splitlines()[0]}); "
                "unpack a tar archive first, and end a binary file's name with .bin"
            ) from error
        marked = (keys.str.extract(spelling) for spelling in _SPELLINGS)
        names = next((m for m in marked if m.count() > _MARKED_SHARE * count), keys)
        return cls(names.drop_nulls().to_list(), matrix[names.is_not_null().to_numpy()])

    @property
    def width(self) -> int:
        """The length of a vector."""
        return int(self._matrix.shape[1])

    def get(self, name: str) -> Vector | None:
        """The entity's vector, if it has one."""
        row = self._rows.get(name.replace(" ", "_"))
        return None if row is None else self._matrix[row].astype(np.float32)

    def to_state(self) -> dict[str, Any]:
        """Everything that a model file needs to bring these back."""
        return {"names": "\n".join(self._names).encode(), "matrix": self._matrix}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `to_state`."""
        return cls(state["names"].decode().split("\n"), state["matrix"])


def _text(content: bytes, width: int) -> tuple[pl.Series, NDArray[Any]]:
    # The word2vec tool ends each line with a space, which would read as one more column.
    table = pl.read_csv(
        content.replace(b" \r\n", b"\n").replace(b" \n", b"\n"),
        has_header=False,
        skip_lines=1,
        separator=" ",
        quote_char=None,
        schema={"key": pl.String} | {str(column): pl.Float32 for column in range(width)},
        encoding="utf8-lossy",
    ).drop_nulls("key")
    return table["key"], table.drop("key").to_numpy(order="c")


def _binary(content: bytes, width: int) -> tuple[pl.Series, NDArray[Any]]:
    row = re.compile(rb"\n?([^ ]{1,1024}) (.{%d})" % (4 * width), re.DOTALL)
    rows = row.findall(content, content.index(b"\n"))
    keys = pl.Series([key.decode(errors="replace") for key, _ in rows], dtype=pl.String)
    return keys, np.frombuffer(b"".join(numbers for _, numbers in rows), "<f4").reshape(-1, width)
