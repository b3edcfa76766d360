"""What the importers share: the columns of a list of places, and the count of its bad rows."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import polars as pl

from geoloc_rs.io.source import LINE, Source
from geoloc_rs.support.checks import counted

# Each importer of named places gives these columns. A null takes a default or is worked out.
PLACES = pl.Schema(
    {
        LINE: pl.Int64(),
        "name": pl.String(),
        "aliases": pl.String(),  # joined by ;
        "kind": pl.String(),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
        "width_km": pl.Float64(),
        "municipality": pl.Int64(),
        "ward": pl.Int64(),
        "external_ids": pl.String(),
    }
)
IS_NEAR_JAPAN = pl.col("lat").is_between(20, 46) & pl.col("lon").is_between(122, 154)
DAMAGE = "\ufffd"  # It stands for bytes that are no character.
_ROWS_NAMED = 5


@dataclass
class Report:
    """What one file was read as, and which of its rows were left out."""

    source: Source
    rows: int = 0
    credit: str = ""
    skipped: Counter[str] = field(default_factory=Counter)
    examples: defaultdict[str, list[int]] = field(default_factory=lambda: defaultdict(list))

    def keep(self, rows: pl.DataFrame, is_good: pl.Expr, fault: str) -> pl.DataFrame:
        """The good rows. The others are counted under `fault`."""
        is_good = is_good.fill_null(False)
        self.skip(rows.filter(~is_good)[LINE], fault)
        return rows.filter(is_good)

    def skip(self, lines: pl.Series, fault: str) -> None:
        """Count the rows on these lines as left out."""
        if len(lines):
            self.skipped[fault] += len(lines)
            self.examples[fault] = [*self.examples[fault], *lines.head(_ROWS_NAMED)][:_ROWS_NAMED]

    def describe(self) -> list[str]:
        """A line on the file, and one for each fault."""
        lines = [f"{self.source.describe()}, {counted(self.rows, 'row')}"]
        for fault, count in self.skipped.items():
            where = ", ".join(map(str, self.examples[fault])) + ", …" * (count > _ROWS_NAMED)
            lines.append(f"  {counted(count, 'row')} skipped, {fault}: {self.source.unit} {where}")
        return lines


class Header(NamedTuple):
    """The line that names the columns of a CSV file. The names are in lower case."""

    line: int
    delimiter: str
    columns: list[str]


def find_header(lines: Iterable[str], column: str) -> Header | None:
    """The first line that has this column. No line after it is read."""
    for number, line in enumerate(map(str.lower, lines), 1):
        if column in line:
            delimiter = max(",\t;", key=line.count)
            names = [name.strip() for name in next(csv.reader([line], delimiter=delimiter))]
            if column in names:
                return Header(number, delimiter, names)
    return None


def as_places(rows: pl.DataFrame) -> pl.DataFrame:
    """Some of the columns of `PLACES`, with nulls in the rest."""
    return pl.concat([pl.DataFrame(schema=PLACES), rows], how="diagonal_relaxed")[PLACES.names()]


def first_of(rows: pl.DataFrame, *columns: str) -> pl.Expr:
    """The first cell that is not blank, among those of these columns that exist."""
    cells = [pl.col(name).str.strip_chars() for name in columns if name in rows]
    cells = [pl.when(cell != "").then(cell) for cell in cells]
    return pl.coalesce(*cells, pl.repeat(None, pl.len(), dtype=pl.String))


def degrees(rows: pl.DataFrame, *columns: str) -> pl.Expr:
    """`first_of` as a coordinate, which may be in full width or have a decimal comma."""
    text = first_of(rows, *columns).str.normalize("NFKC").str.replace(",", ".", literal=True)
    return text.cast(pl.Float64, strict=False)


def external_ids(**ids: pl.Expr) -> pl.Expr:
    """The ids that are not null, as `Entity.external_ids` holds them."""
    pairs = [f"{scheme}=" + cell.str.replace_all(r"\|", "") for scheme, cell in ids.items()]
    return pl.concat_str(pairs, separator="|", ignore_nulls=True)
