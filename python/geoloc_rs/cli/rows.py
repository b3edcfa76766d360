"""What `predict`, `mentions` and `explore` share: rows in, from files or a feed, and rows out."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from geoloc_rs.cli.feed import following, standard_input, warm_up
from geoloc_rs.cli.files import describe_columns, opened
from geoloc_rs.cli.terminal import note, warn
from geoloc_rs.io.cells import record_columns
from geoloc_rs.io.feed import Feed, is_feed
from geoloc_rs.io.headers import find_columns
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.output import writing
from geoloc_rs.io.posts import GEOTAG_COLUMNS
from geoloc_rs.io.tables import Table
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.within import Within
from geoloc_rs.reposts import REPOST, count_copies
from geoloc_rs.results.tally import Tally
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles, Indices
from geoloc_rs.support.checks import listing
from geoloc_rs.tables import (
    Request,
    Rows,
    answer_batches,
    geotag_columns,
    points_of,
    predict_table,
    profile_columns,
    read_points,
    read_texts,
    text_columns,
)

_MOST_NAMED = 100  # late fields that are warned of; they must not fill the memory


@dataclass(frozen=True)
class RowOptions:
    """The options of the same names."""

    lat: str | None
    lon: str | None
    within: Sequence[str]
    on_site: bool
    drop_reposts: bool

    def request(self) -> Request:
        """What they ask for. Reposts can only be counted once the table is read."""
        geotags = [name for name in (self.lat, self.lon) if name is not None]
        if len(geotags) == 1:
            raise ValueError("--lat-column and --lon-column go together")
        within = Within(self.within) if self.within else None
        return Request(within=within, on_site=self.on_site, geotags=geotags)


def write_rows(
    predictor: Predictor,
    files: Sequence[str],
    reading: ReadOptions,
    output: str | None,
    request: Request,
    by: str | None = None,
    drop_reposts: bool = False,
) -> Tally:
    """Answer the rows of `files`. Lines from standard input to standard output are a feed."""
    may_be_feed = list(files) == ["-"] and output is None and by is None and not drop_reposts
    if may_be_feed:
        warm_up(predictor)
    if may_be_feed and is_feed(standard_input(), reading):
        tally = Tally(len(predictor.linker.regions))
        with following(reading) as feed, writing(None) as write:
            header: list[str] = []
            for frame in answer_batches(predictor, _batches(feed, request), request, tally):
                header = header or frame.columns
                write(frame[header])
    else:
        with opened(files, reading) as table:
            texts = text_columns(table, reading.text_column)
            by = table.column("by", by, required=False)
            geotags = geotags_aloud(table, request) if by is None else ()
            profiles = () if by is None else profile_columns(table, request.profiles)
            note(describe_columns(text=texts, authors=[by], geotags=geotags, profiles=profiles))
            if drop_reposts:
                points = read_points(table, geotags) if geotags else None
                copies = copies_of(read_texts(table, texts), predictor, points)
                request = replace(request, copies=copies)
            # A bar would be drawn across the rows on standard output.
            with progress.shown() if output else nullcontext():
                tally = predict_table(predictor, table, output, texts, request, by=by)
    reposts = 0 if request.copies is None else int((request.copies == REPOST).sum())
    note_left_out(request, tally.left_out - reposts, tally.rows)
    return tally


def note_left_out(request: Request, left_out: int, kept: int) -> None:
    """Say how many rows `within` and `on_site` did not pick."""
    if request.picks:
        cause = f"written in {request.within or 'a place that they name'}"
        cause = cause if request.on_site else f"about {request.within}"
        note(f"left out {left_out:,} of {kept + left_out:,} rows, not {cause}")


def geotags_aloud(table: Table, request: Request) -> Sequence[str]:
    """`geotag_columns`, which also says if a table's coordinates are not used."""
    used = geotag_columns(table, request.geotags)
    lat, lon = (find_columns(table.columns, role, None) for role in ("lat", "lon"))
    if lat and lon and not used:
        flags = f"--lat-column {lat[0]} --lon-column {lon[0]}"
        note(f"the rows' coordinates are not read; {flags} lets them settle the answers")
    return used


def copies_of(texts: pl.Series, predictor: Predictor, geotags: Doubles | None) -> Indices:
    """`count_copies`, which also says how many rows are reposts."""
    copies = count_copies(texts, predictor, geotags)
    note(f"dropped {(copies == REPOST).sum():,} of {len(copies):,} rows as reposts")
    return copies


def _batches(feed: Feed, request: Request) -> Iterator[Rows]:
    """The feed's rows and texts. The first rows fix the columns, as the header is then written."""
    columns: list[str] = []
    late: set[str] = set()
    for batch in feed:
        found = {column.name: column for column in record_columns(batch.rows)}
        columns = columns or list(found)
        if len(late) < _MOST_NAMED and (new := found.keys() - columns - late):
            warn(f"the header is written, so {listing(sorted(new))} gets no column; -o keeps all")
            late |= new
        blank = pl.repeat(None, len(batch.rows), eager=True)
        frame = pl.DataFrame({name: found.get(name, blank) for name in columns})
        names = request.geotags or (GEOTAG_COLUMNS if feed.from_x else ())
        geotags = _geotags(pl.DataFrame({n: found.get(n, blank) for n in names})) if names else None
        yield Rows(frame, pl.Series(batch.texts), geotags)
    if request.geotags and columns and (absent := set(request.geotags) - {*columns, *late}):
        raise ValueError(f"no line had {listing(sorted(absent))}; check `lat` and `lon`")


def _geotags(cells: pl.DataFrame) -> Doubles:
    """A feed goes on after a bad point, whose row is then located by its text."""
    try:
        return points_of(cells, cells.columns, lambda _: "standard input")
    except ValueError as error:
        if len(cells) > 1:
            return np.concatenate(list(map(_geotags, cells.iter_slices(1))))
        warn(str(error))
        return np.full((1, 2), np.nan)
