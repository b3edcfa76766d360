"""What `predict` and `mentions` share: rows in, from files or a feed, and rows out."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace

import polars as pl

from geoloc_rs.cli.feed import following, standard_input, warm_up
from geoloc_rs.cli.files import describe_columns, opened
from geoloc_rs.cli.terminal import note, warn
from geoloc_rs.io.cells import record_columns
from geoloc_rs.io.feed import Feed, is_feed
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.output import writing
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.reposts import REPOST, count_copies
from geoloc_rs.results.tally import Tally
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Indices
from geoloc_rs.support.checks import listing
from geoloc_rs.tables import Request, answer_batches, predict_table, read_texts, text_columns

_MOST_NAMED = 100  # late fields that are warned of; they must not fill the memory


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
            for frame in answer_batches(predictor, _batches(feed), request, tally):
                write(frame)
    else:
        with opened(files, reading) as table:
            texts = text_columns(table, reading.text_column)
            by = table.column("by", by, required=False)
            note(describe_columns(text=texts, authors=[by]))
            if drop_reposts:
                request = replace(request, copies=copies_of(read_texts(table, texts), predictor))
            # A bar would be drawn across the rows on standard output.
            with progress.shown() if output else nullcontext():
                tally = predict_table(predictor, table, output, texts, request, by=by)
    if request.within is not None:
        reposts = 0 if request.copies is None else int((request.copies == REPOST).sum())
        others = tally.left_out - reposts
        note(f"left out {others:,} of {tally.rows + others:,} rows, not about {request.within}")
    return tally


def copies_of(texts: pl.Series, predictor: Predictor) -> Indices:
    """`count_copies`, which also says how many rows are reposts."""
    copies = count_copies(texts, predictor)
    note(f"dropped {(copies == REPOST).sum():,} of {len(copies):,} rows as reposts")
    return copies


def _batches(feed: Feed) -> Iterator[tuple[pl.DataFrame, pl.Series]]:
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
        yield frame, pl.Series(batch.texts)
