"""Adding a locator's answers to a table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar, cast

import numpy as np
import polars as pl

from geoloc_rs.evidence.documents import Documents
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.io.cells import as_text
from geoloc_rs.io.degrees import read_degrees
from geoloc_rs.io.headers import free_name, matching
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.output import writing
from geoloc_rs.io.posts import GEOTAG_COLUMNS, PROFILE_COLUMNS
from geoloc_rs.io.tables import Table, open_tables
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.near import Near
from geoloc_rs.places.within import Within, is_on_site
from geoloc_rs.regions import sphere
from geoloc_rs.results.locations import Locations, pandas_index
from geoloc_rs.results.tally import Tally
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles, Indices, Mask, bounds_of, runs_of
from geoloc_rs.support.columns import number

Frame = TypeVar("Frame")

# Authors are answered in runs of about this size. A text counts as its bytes plus the regions.
_RUN_SIZE = 2**22
# A table of mentions repeats each text. These are the bytes written at once, and from one text.
_COPIED_AT_ONCE, _MOST_COPIED = 2**25, 2**32
# What identifies an author who is given as a nested record, best first.
_AUTHOR_FIELDS = ("id", "id_str", "did", "acct", "screen_name", "username", "handle", "name")


class Fitted(Protocol):
    """A fitted `Locator`, whose own module would load scikit-learn."""

    def predictor(self) -> Predictor:
        """What it answers with."""


@dataclass(frozen=True)
class Request:
    """What to write for a table's rows.

    Attributes:
        mentions: A row for each mention, in place of the rows with their answers.
        details: Every column of `Locations.to_polars`, and not only the region and probability.
        within: Keep only the rows that concern these places.
        on_site: Keep only the rows whose writer is probably there.
        geotags: The columns of the points that settle the answers; by default those of X's posts.
        profiles: The columns of the authors' profiles; likewise.
        unique_texts: Count a repeated text once for a map. Every row is still written.
        copies: What `count_copies` gave for the table, to drop its reposts.
        on_mentions: Is given each batch's mentions before they are written.
    """

    mentions: bool = False
    details: bool = False
    within: Within | None = None
    on_site: bool = False
    geotags: Sequence[str] = ()
    profiles: Sequence[str] = ()
    unique_texts: bool = False
    copies: Indices | None = None
    on_mentions: Callable[[pl.DataFrame], None] = lambda _: None

    @property
    def picks(self) -> bool:
        """Whether rows are picked by their places."""
        return self.within is not None or self.on_site

    def keeps(self, found: Locations) -> Mask:
        """The rows that `within` and `on_site` pick."""
        if self.within is not None:
            return self.within.rows(found, on_site=self.on_site)
        return is_on_site(found.columns()) if self.on_site else np.ones(len(found), bool)


class Rows(NamedTuple):
    """A batch of a table, with each row's text and geotag."""

    frame: pl.DataFrame
    texts: pl.Series
    geotags: Doubles | None


def predict_frame(
    locator: Fitted | Predictor,
    frame: Frame,
    columns: str | Sequence[str] = ("text",),
    *,
    details: bool = False,
) -> Frame:
    """Add `region` and `probability` to a frame, as `region_2` and so on if those are taken.

    Args:
        locator: A fitted `Locator`.
        frame: A Polars or pandas frame.
        columns: The column, or columns, of the text.
        details: Add every column of `Locations.to_polars`.

    Returns:
        A new frame of the same library, with the same rows and index.

    Example:
        >>> import pandas as pd
        >>> posts = pd.DataFrame({"本文": ["札幌なう"]}, index=["first"])
        >>> predict_frame(gl.Locator.builtin(), posts, "本文").loc["first", "region"]
        '北海道'
    """
    rows: Any = frame
    if not isinstance(rows, pl.DataFrame) and pandas_index(rows) is None:
        raise TypeError(f"`frame` must be a Polars or pandas frame, not a {type(frame).__name__}")
    names = [columns] if isinstance(columns, str) else list(columns)
    if not names or not set(names) <= set(rows.columns):
        raise ValueError(f"the text `columns` {names} are not among {list(rows.columns)}")
    predictor = _predictor(locator)
    if isinstance(rows, pl.DataFrame):
        answers = _answers(predictor.locate(texts_of(rows, names)), details)
        return cast(
            "Frame", rows.hstack(answers.rename(_free_names(answers.columns, rows.columns)))
        )
    # Only the texts are read, so the index and the other columns stay as they are.
    cells = [rows[name].astype("string").fillna("").tolist() for name in names]
    texts = ["\n".join(filter(None, row)) for row in zip(*cells, strict=True)]
    answers = _answers(predictor.locate(texts), details)
    answers = answers.rename(_free_names(answers.columns, list(map(str, rows.columns))))
    added = rows.assign(**{column.name: column.to_numpy() for column in answers})
    strings = {column.name: "string" for column in answers if column.dtype == pl.String}
    return cast("Frame", added.astype(strings))


def predict_file(
    locator: Fitted | Predictor,
    path: StrPath,
    output: StrPath | None,
    columns: Sequence[str] = (),
    *,
    by: str | None = None,
    details: bool = False,
    within: Near = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    reading: ReadOptions | None = None,
) -> Tally:
    """Write a file's rows with the answers added. The output appears whole or not at all.

    Args:
        locator: A fitted `Locator`.
        path: A file in any format.
        output: The file to write, or None for CSV on standard output.
        columns: The columns of the text; by default it is found by its name.
        by: The column of authors. Every row then gets its author's answer.
        details: As for `predict_frame`.
        within: Keep only the rows that concern these prefectures or municipalities.
        sheet: The sheet to read in a workbook.
        encoding: That of a text file, if it is not to be detected.
        reading: Every choice for reading the file, in place of `sheet` and `encoding`.

    Returns:
        The counts of rows, and of answers by region.

    Example:
        >>> with open("posts.txt", "w", encoding="utf-8") as file:
        ...     print("札幌なう", file=file)
        ...     print("那覇なう", file=file)
        >>> tally = predict_file(gl.Locator.builtin(), "posts.txt", "out.csv", within="沖縄県")
        >>> tally.rows, tally.left_out
        (1, 1)
    """
    reading = reading or ReadOptions(sheet, encoding, other_columns=[by] if by else [])
    columns = columns or reading.text_column
    request = Request(details=details, within=Within(within) if within else None)
    with open_tables(path, reading, text_column=columns) as table:
        texts, authors = text_columns(table, columns), table.column("by", by, required=False)
        predictor = _predictor(locator)
        return predict_table(predictor, table, output, texts, request, by=authors, inputs=[path])


def predict_table(
    predictor: Predictor,
    table: Table,
    output: StrPath | None,
    columns: Sequence[str],
    request: Request,
    *,
    by: str | None = None,
    inputs: Iterable[StrPath] = (),
) -> Tally:
    """`predict_file` for an open table. `inputs` are files that must not be replaced."""
    check_request(request, output, by)
    tally, details = Tally(len(predictor.linker.regions)), request.details or _holds_points(output)
    if by is None:
        batches = _batches(table, columns, geotag_columns(table, request.geotags))
        frames = answer_batches(predictor, batches, replace(request, details=details), tally)
    else:
        profiles = profile_columns(table, request.profiles)
        frames = _answer_authors(predictor, table, columns, by, profiles, details, tally)
    taken = [] if request.mentions else table.columns
    point = free_name("lat", taken), free_name("lon", taken)
    precision, credits = free_name("precision", taken), predictor.linker.gazetteer.credits
    keeps_every_row = not (request.mentions or request.picks) and request.copies is None
    height = table.count if keeps_every_row else None
    with (
        writing(
            output, inputs=inputs, rows=height, point=point, precision=precision, credits=credits
        ) as write,
        progress.task("Locating", table.count()) as advance,
    ):
        done = 0
        for frame in frames:
            write(frame)
            advance(tally.rows + tally.left_out - done)
            done = tally.rows + tally.left_out
    return tally


def check_request(request: Request, output: StrPath | None, by: str | None) -> None:
    """Refuse what cannot be given for authors."""
    if by is None:
        if request.profiles:
            raise ValueError("`profile_column` tells where authors live, so it needs `by`")
        return
    if request.on_site or request.geotags:
        raise ValueError("`on_site` and `lat_column` are about single texts, so leave out `by`")
    if request.unique_texts:
        raise ValueError("`by` counts each author once, so leave out `unique_texts`")
    if request.within is not None:
        raise ValueError("`within` picks texts by their places, so leave out `by`")
    if _holds_points(output):
        raise ValueError("an author gets a region and no point, so `by` cannot write .geojson rows")


def answer_batches(
    predictor: Predictor,
    batches: Iterable[Rows],
    request: Request,
    tally: Tally,
) -> Iterator[pl.DataFrame]:
    """What to write for each batch of rows and their texts. `tally` counts along."""
    for batch, texts, geotags in batches:
        first_row, found = tally.rows + tally.left_out, predictor.locate(texts, geotags=geotags)
        kept = request.keeps(found)
        is_first = np.ones(len(found), bool)
        if request.copies is not None:
            copies = request.copies[first_row : first_row + len(found)]
            batch = batch.with_columns(pl.Series(free_name("copies", batch.columns), copies))
            is_first = copies >= 0
        kept &= is_first
        tally.rows += int(kept.sum())
        tally.left_out += int((~kept).sum())
        tally.answered += int(found.answered[kept].sum())
        marks = [] if geotags is None else [pl.Series("geotagged", np.isfinite(geotags[:, 0]))]
        if request.mentions:
            mentions = found.mentions_frame()
            mentions = mentions.with_columns(mark[mentions["row"]] for mark in marks)
            mentions = mentions.filter(kept[mentions["row"].to_numpy()])
            tally.mentions += len(mentions)
            request.on_mentions(mentions)
            for run in _in_runs(mentions, texts, first_row):
                yield _with_mentions(batch, run, tally).with_columns(pl.col("row") + first_row)
            continue
        # A row without evidence may be from anywhere, so a map of any place must own up to it.
        rows = np.flatnonzero(kept | (is_first & ~(found.has_evidence | found.abroad)))
        if request.unique_texts:
            rows = rows[tally.first_seen(texts[rows].hash().to_numpy())]
        tally.add(found, rows, by_municipality=request.within is not None)
        answers = _answers(found, request.details).with_columns(marks)
        yield _with_answers(batch, answers, tally).filter(kept)


def text_columns(table: Table, given: Sequence[str] = ()) -> list[str]:
    """The columns that `given` names, or else the one whose name says that it holds the text."""
    return [table.column("text", name) for name in given] or [table.column("text")]


def geotag_columns(table: Table, given: Sequence[str] = ()) -> Sequence[str]:
    """The columns of latitude and longitude that `given` names, or else those of X's posts."""
    if given:
        return table.column("lat", given[0]), table.column("lon", given[1])
    return GEOTAG_COLUMNS if table.from_x else ()


def profile_columns(table: Table, given: Sequence[str] = ()) -> Sequence[str]:
    """The columns that `given` names, or else the location and biography of X's posts."""
    named = [table.column("profile_column", name) for name in given]
    return named or (PROFILE_COLUMNS if table.from_x else ())


def points_of(frame: pl.DataFrame, columns: Sequence[str], place: Callable[[int], str]) -> Doubles:
    """Each row's latitude and longitude, or NaN. `place` names a row whose cells are bad."""
    points = np.full((len(frame), 2), np.nan)
    for axis, name in enumerate(columns):
        cells = as_text(frame[name])
        filled = cells.is_not_null().arg_true()
        for row, cell in zip(filled, cells[filled], strict=True):
            try:
                points[row, axis] = read_degrees(cell)
            except ValueError as error:
                raise ValueError(f"{place(row)}: in column {name!r}, {error}") from None
    try:
        sphere.coordinates(*points.T)
    except ValueError as error:
        first = int((np.abs(points) > (90, 180)).any(axis=1).argmax())
        raise ValueError(f"{place(first)}: {error}") from None
    # Exports write 0, 0 where there is no point.
    points[np.isnan(points).any(axis=1) | ~points.any(axis=1)] = np.nan
    return points


def read_points(table: Table, columns: Sequence[str]) -> Doubles:
    """The latitude and longitude of every row, or NaN."""
    frame = pl.concat(batch[list(dict.fromkeys(columns))] for batch in table.batches())
    return points_of(frame, columns, table.place)


def _batches(table: Table, texts: Sequence[str], geotags: Sequence[str]) -> Iterator[Rows]:
    done = 0

    def place(row: int) -> str:
        return table.place(done + row)

    for batch in table.batches():
        points = points_of(batch, geotags, place) if geotags else None
        yield Rows(batch, texts_of(batch, texts), points)
        done += len(batch)


def texts_of(frame: pl.DataFrame, columns: Sequence[str]) -> pl.Series:
    """Each row's text: its cells in `columns`, one on a line."""
    cells = pl.DataFrame({str(at): as_text(frame[name]) for at, name in enumerate(columns)})
    return cells.select(pl.concat_str(pl.all(), separator="\n", ignore_nulls=True)).to_series()


def read_texts(table: Table, columns: Sequence[str]) -> pl.Series:
    """The text of every row, without holding the other columns."""
    return pl.concat(texts_of(batch, columns) for batch in table.batches())


def read_keys(table: Table, column: str) -> pl.Series:
    """Every row's author or group, without stray spaces."""
    keys = pl.concat(as_text(_identifiers(batch[column])) for batch in table.batches())
    return keys.alias("key").str.strip_chars().str.normalize("NFC").fill_null("")


def _identifiers(column: pl.Series) -> pl.Series:
    """Of authors' records only the id, since a count of followers changes from post to post."""
    fields = column.struct.fields if column.dtype == pl.Struct else []
    usual = (found for name in _AUTHOR_FIELDS for found in matching(fields, name))
    field = next(usual, None)
    return column if field is None else column.struct.field(field)


def _answer_authors(
    predictor: Predictor,
    table: Table,
    columns: Sequence[str],
    by: str,
    profiles: Sequence[str],
    details: bool,
    tally: Tally,
) -> Iterator[pl.DataFrame]:
    """The table's batches with their authors' answers. Of each run, only the answers are held."""
    authors = number(read_keys(table, by), "authors")
    parts, located = [], []
    texts, cells = read_texts(table, columns), read_texts(table, profiles) if profiles else None
    for rows in _runs(texts, authors, len(predictor.linker.regions)):
        run, _ = Documents.of(texts[rows], authors[rows], None if cells is None else cells[rows])
        found = predictor.locate_documents(run)
        tally.add(found, np.arange(len(found)))
        parts.append(_answers(found, details))
        located.append(found.answered)
    answers, is_located = pl.concat(parts, rechunk=True), np.concatenate(located)
    for batch in table.batches():
        own = authors[tally.rows : tally.rows + len(batch)]
        tally.rows += len(own)
        tally.answered += int(is_located[own].sum())
        yield _with_answers(batch, answers[own], tally)


def _runs(texts: pl.Series, authors: Indices, n_regions: int) -> Iterator[Indices]:
    """The rows of at least one run of whole authors, in the order of their numbers."""
    rows, bounds = np.argsort(authors, kind="stable"), bounds_of(np.bincount(authors))
    text_sizes = texts.str.len_bytes().to_numpy()[rows].astype(np.intp) + n_regions
    author_starts = bounds_of(text_sizes)[bounds[:-1]]
    for first, end in runs_of(author_starts, _RUN_SIZE):
        yield rows[bounds[first] : bounds[end]]


def _predictor(locator: Fitted | Predictor) -> Predictor:
    return locator if isinstance(locator, Predictor) else locator.predictor()


def _holds_points(output: StrPath | None) -> bool:
    return Path(output or "").name.lower().removesuffix(".gz").endswith(".geojson")


def _answers(found: Locations, details: bool) -> pl.DataFrame:
    """The same types for every batch, also one without an answer."""
    if details:
        return found.to_polars()
    guesses = pl.DataFrame(
        {
            "region": pl.Series(found.regions.names).gather(found.guesses),
            "probability": found.confidence.round(4),
        }
    )
    return guesses.select(pl.when(pl.Series(found.answered)).then(pl.all()))


def _with_answers(batch: pl.DataFrame, answers: pl.DataFrame, tally: Tally) -> pl.DataFrame:
    tally.renamed = _free_names(answers.columns, batch.columns)
    return batch.hstack(answers.rename(tally.renamed))


def _in_runs(mentions: pl.DataFrame, texts: pl.Series, first_row: int) -> Iterator[pl.DataFrame]:
    """A batch's mentions, in runs that stay small when each gets a copy of its text."""
    rows = mentions["row"].to_numpy()
    copied = texts.str.len_bytes().fill_null(0).to_numpy().astype(np.intp)[rows]
    by_text = np.bincount(rows, copied, minlength=1)
    if by_text.max() > _MOST_COPIED:
        raise ValueError(
            f"row {first_row + by_text.argmax() + 1:,} names so many places that a copy of its "
            f"text for each would take {by_text.max() / 1e9:,.1f} GB; split it into paragraphs"
        )
    return (mentions[start:end] for start, end in runs_of(copied.cumsum(), _COPIED_AT_ONCE))


def _with_mentions(batch: pl.DataFrame, mentions: pl.DataFrame, tally: Tally) -> pl.DataFrame:
    """Here it is the input's columns that give way, as in `Locations.mentions_frame`."""
    clashing = [name for name in batch.columns if name.lower() in mentions.columns]
    tally.renamed = {name: free_name(f"{name}_input", batch.columns) for name in clashing}
    return batch.rename(tally.renamed)[mentions["row"]].hstack(mentions)


def _free_names(wanted: list[str], taken: list[str]) -> dict[str, str]:
    return {name: free for name in wanted if (free := free_name(name, taken)) != name}
