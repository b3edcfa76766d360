"""The answers for a column of texts."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import TYPE_CHECKING, Any, Protocol, overload

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.regions import RegionSet
from geoloc_rs.results.location import Location
from geoloc_rs.results.mention import Mention
from geoloc_rs.results.schema import column_types, names_of
from geoloc_rs.support.arrays import Doubles, Floats, Indices, Mask
from geoloc_rs.support.checks import check_length

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

# The core's statuses: no evidence, too little for an answer, and the two answers.
SILENT, WEAK, LOCATED, ABROAD = range(4)
STATUS_NAMES = "unknown", "unknown", "located", "abroad"

# Each table starts with these columns. The other fields that fit in a cell follow in their order.
_FIRST_OF_ANSWERS = """region probability municipality municipality_code ward town lat lon precision
    runner_up runner_up_probability mentions status country""".split()  # noqa: SIM905
_FIRST_OF_MENTIONS = """row start end surface id name kind role confidence prefecture municipality
    municipality_code country lat lon precision""".split()  # noqa: SIM905
_ANSWER_COLUMNS = [
    name
    for name in {**dict.fromkeys(_FIRST_OF_ANSWERS), **column_types(Location)}
    if name != "text"
]
_MENTION_COLUMNS = [
    name
    for name in {**dict.fromkeys(_FIRST_OF_MENTIONS), **column_types(Mention)}
    if name != "entity"
] + ["external_ids"]
_AUTHOR_COLUMNS = "status", "region", "probability", "runner_up", "runner_up_probability", "country"
_TYPES: dict[str, type] = (
    {"row": int, "texts": int} | column_types(Location) | column_types(Mention)
)
_PANDAS_TYPES: dict[type, str] = {bool: "boolean", float: "float64", int: "int64", str: "string"}


class Part(Protocol):
    """The answers for one run of documents."""

    by_author: bool
    credits: list[str]
    probabilities: Floats
    guesses: Indices
    confidence: Doubles
    statuses: NDArray[np.uint8]

    def location(self, document: int) -> Location:
        """One document's answer."""

    def columns(self) -> dict[str, list[Any]]:
        """The columns that apply."""

    def to_dicts(self) -> list[dict[str, Any]]:
        """Each document's `Location.to_dict`."""

    def mention_columns(self, fields: list[str]) -> dict[str, list[Any]]:
        """Some fields of every mention."""


class Locations(Sequence[Location]):
    """A sequence of `Location`, one for each row, and the same answers in columns.

    Attributes:
        regions: The regions that were chosen from.
        by_author: Whether each row has its author's answer.
        credits: Whom the imported lists of places ask to be credited.
        guesses: The position of each row's best region, even if only the prior speaks for it.
        confidence: The probability of that region.
        answered: Which rows are located.
        abroad: Which rows are set abroad.

    Example:
        >>> found = gl.locate(["札幌駅に着いた", "ねむい"])
        >>> found.columns()["region"], found.answered.tolist()
        (['北海道', None], [True, False])
    """

    def __init__(
        self,
        parts: Sequence[Part],
        regions: RegionSet,
        documents: Indices,
        index: Any = None,
        authors: list[Any] | None = None,
    ) -> None:
        """Each row gets the answer of the document that `documents` names, counted over `parts`."""
        self._parts, self._documents, self._index = parts, documents, index
        self._authors, self.credits = authors, parts[0].credits
        self._starts = [0, *accumulate(len(part.guesses) for part in parts)]
        self.regions, self.by_author = regions, parts[0].by_author
        self.guesses: Indices = self._by_row(lambda part: part.guesses)
        self.confidence: Doubles = self._by_row(lambda part: part.confidence)
        self._statuses = self._by_row(lambda part: part.statuses)
        self.answered: Mask = self._statuses == LOCATED
        self.abroad: Mask = self._statuses == ABROAD

    @property
    def probabilities(self) -> Floats:
        """Each row's probability for each of `regions`, given that it is not set abroad."""
        return self._by_row(lambda part: part.probabilities)

    @property
    def labels(self) -> NDArray[np.str_]:
        """The names of `guesses`."""
        return np.asarray(np.array(self.regions.names)[self.guesses])

    @cached_property
    def has_evidence(self) -> Mask:
        """Which rows say something about their region, even if too little for an answer."""
        return np.isin(self._statuses, (WEAK, LOCATED))

    def expected_counts(self, rows: Indices | Mask | None = None) -> Doubles:
        """How many texts, or authors, to expect in each region.

        Counting the top answers would give the likeliest regions too many. This sums the
        probabilities of the rows that have evidence, counting each author once.

        Args:
            rows: The rows to count; by default all.

        Returns:
            A number for each of `regions`.

        Example:
            >>> found = gl.locate(["札幌駅に着いた", "小樽駅に着いた", "ねむい"])
            >>> found.expected_counts().round()[:2].tolist()
            [2.0, 0.0]
        """
        chosen = slice(None) if rows is None else rows
        counted = np.zeros(self._starts[-1])
        counted[self._documents[chosen][self.has_evidence[chosen]]] = 1
        by_part = zip(np.split(counted, self._starts[1:-1]), self._parts, strict=True)
        return np.asarray(sum(own @ part.probabilities for own, part in by_part))

    def columns(self) -> dict[str, list[Any]]:
        """The answers as a list for each field of `Location` that fits in a cell.

        Returns:
            The lists by name. `mentions` holds each text's names, joined by `|`. For authors,
            whatever is finer than a region is None.

        Example:
            >>> gl.locate(["札幌と小樽"]).columns()["mentions"]
            ['札幌|小樽']
        """
        columns = _joined(part.columns() for part in self._parts)
        if self.by_author:
            rows, public = self._documents.tolist(), names_of(Location, for_authors=True)
            columns = {name: [columns[name][at] for at in rows] for name in public}
        return {name: columns.get(name) or [None] * len(self) for name in _ANSWER_COLUMNS}

    def to_dicts(self) -> list[dict[str, Any]]:
        """Every row's `Location.to_dict`, several times as fast as asking each.

        Returns:
            A dict for each row. The rows of one author share theirs.

        Example:
            >>> gl.locate(["札幌駅に着いた"]).to_dicts()[0]["reasons"][0]["text"]
            '札幌駅'
        """
        dicts = [each for part in self._parts for each in part.to_dicts()]
        return list(map(dicts.__getitem__, self._documents.tolist()))

    def mention_columns(self) -> dict[str, list[Any]]:
        """`mentions_frame` as a list for each column, with no need for a data frame library."""
        fields = ["entity" if name == "name" else name for name in _MENTION_COLUMNS]
        columns = dict(zip(_MENTION_COLUMNS, self.fields_of_mentions(fields).values(), strict=True))
        ids = columns["external_ids"]
        columns["external_ids"] = ["|".join(map("=".join, own.items())) or None for own in ids]
        return columns

    def fields_of_mentions(self, fields: list[str]) -> dict[str, list[Any]]:
        """A list for each of some fields of the mentions. One of them must be `row`."""
        if self.by_author:
            raise ValueError("an author gets a region and no places; leave out `by` for mentions")
        parts = [part.mention_columns(fields) for part in self._parts]
        for start, columns in zip(self._starts[1:], parts[1:], strict=False):
            columns["row"] = [start + row for row in columns["row"]]
        return _joined(parts)

    def to_polars(self) -> pl.DataFrame:
        """The answers as a Polars frame, whose types are the same even if nothing is answered.

        Returns:
            The columns of `columns`.

        Example:
            >>> gl.locate(["ねむい"]).to_polars().schema["lat"]
            Float64
        """
        return _polars_frame(self.columns())

    def to_pandas(self) -> pd.DataFrame:
        """The answers as a pandas frame, with the index of the texts if they had one.

        Returns:
            The columns of `columns`.

        Example:
            >>> import pandas as pd
            >>> texts = pd.Series(["那覇空港に着いた"], index=["first"])
            >>> gl.locate(texts).to_pandas().loc["first", "region"]
            '沖縄県'
        """
        return _pandas_frame(self.columns(), self._index)

    def mentions_frame(self, frame: Any = None) -> Any:
        """A table with one row for each mention.

        Args:
            frame: The Polars or pandas frame that the texts came from, to put its columns in
                front. One that has the name of a mention's column gets the suffix `_input`.

        Returns:
            A pandas frame, with the input's index, if `frame` or else the texts came from pandas.
            Otherwise a Polars frame. `row` is the position of the mention's text.

        Example:
            >>> mentions = gl.locate(["ねむい", "札幌駅から小樽駅へ"]).mentions_frame()
            >>> mentions.select("row", "surface", "municipality").rows()
            [(1, '札幌駅', '札幌市'), (1, '小樽駅', '小樽市')]
        """
        columns = self.mention_columns()
        rows, index = columns["row"], self._index if frame is None else pandas_index(frame)
        mentions: Any
        mentions = _polars_frame(columns) if index is None else _pandas_frame(columns, index[rows])
        if frame is None:
            return mentions
        check_length(frame, "rows in `frame`", len(self))
        renamed = {name: f"{name}_input" for name in frame.columns if name in columns}
        if index is None:
            return frame.rename(renamed)[np.array(rows, np.intp)].hstack(mentions)
        inputs = frame.rename(columns=renamed).iloc[rows]
        return inputs.assign(**{name: column.array for name, column in mentions.items()})

    def authors_frame(self) -> Any:
        """A table with one row for each author, in the order in which they first wrote.

        Returns:
            A pandas frame if the texts came from pandas, and otherwise a Polars frame. `texts` is
            the number of the author's rows.

        Example:
            >>> found = gl.locate(["雨", "晴れ"], by=["a", "a"], profiles=["福岡→東京", None])
            >>> found.authors_frame().select("author", "texts", "region").rows()
            [('a', 2, '東京都')]
        """
        if self._authors is None:
            raise ValueError("these are answers for single texts; give `by` for authors")
        _, first_rows, sizes = np.unique(self._documents, return_index=True, return_counts=True)
        authors = [self._authors[row] for row in first_rows.tolist()]
        answers = _joined(part.columns() for part in self._parts)
        columns = {"texts": sizes.tolist()} | {name: answers[name] for name in _AUTHOR_COLUMNS}
        if self._index is not None:
            return _pandas_frame(columns, None).assign(author=authors)[["author", *columns]]
        import polars as pl

        return _polars_frame(columns).insert_column(0, pl.Series("author", authors, strict=False))

    def spans(self, row: int) -> list[tuple[int, int]]:
        """Where one row's mentions lie in its text, or in its author's joined texts."""
        return [(mention.start, mention.end) for mention in self[row].mentions]

    def __iter__(self) -> Iterator[Location]:
        # The inherited one would take any IndexError for the end, and drop the rest in silence.
        return map(self.__getitem__, range(len(self)))

    def __len__(self) -> int:
        return len(self._documents)

    @overload
    def __getitem__(self, row: int) -> Location: ...
    @overload
    def __getitem__(self, row: slice) -> list[Location]: ...
    def __getitem__(self, row: int | slice) -> Location | list[Location]:
        if isinstance(row, slice):
            return [self[each] for each in range(len(self))[row]]
        document = self._documents.item(row)
        part = bisect_right(self._starts, document) - 1
        return self._parts[part].location(document - self._starts[part])

    def __repr__(self) -> str:
        return f"Locations({len(self):,} rows, {self.answered.sum():,} answered)"

    def _repr_html_(self) -> str:
        return "".join(location._repr_html_() for location in self[:10]) + f"<p>{self!r}</p>"

    def _by_row(self, of_part: Callable[[Part], NDArray[Any]]) -> NDArray[Any]:
        by_document = np.concatenate([of_part(part) for part in self._parts])
        return by_document[self._documents] if self.by_author else by_document


def pandas_index(column: object) -> Any:
    """The index of a pandas column or frame, and None for anything else."""
    return getattr(column, "index", None) if hasattr(column, "iloc") else None


def _joined(parts: Iterable[dict[str, list[Any]]]) -> dict[str, list[Any]]:
    first, *rest = parts
    return {name: list(chain(first[name], *(part[name] for part in rest))) for name in first}


def _polars_frame(columns: dict[str, list[Any]]) -> pl.DataFrame:
    import polars as pl

    return pl.DataFrame(columns, {name: _TYPES.get(name, str) for name in columns})


def _pandas_frame(columns: dict[str, list[Any]], index: Any) -> pd.DataFrame:
    import pandas as pd

    types = {name: _PANDAS_TYPES[_TYPES.get(name, str)] for name in columns}
    return pd.DataFrame({name: pd.Series(columns[name], index, types[name]) for name in columns})
