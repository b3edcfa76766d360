"""Finding the rows that repeat an earlier one."""

import numpy as np
import polars as pl

from geoloc_rs import _core
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.support.arrays import Doubles, Indices
from geoloc_rs.support.resources import threads

REPOST = -1
_LOCATED_AT_ONCE = 50_000


def count_copies(texts: pl.Series, predictor: Predictor, geotags: Doubles | None = None) -> Indices:
    """For the first of equal or nearly equal texts, how many follow; for those, `REPOST`.

    The same words from another geotag are another report, and no copy.

    Example:
        >>> texts = pl.Series(["札幌なう", "那覇なう", "RT @aki: 札幌なう"])
        >>> count_copies(texts, Predictor.builtin()).tolist()
        [1, 0, -1]
    """
    texts = texts.fill_null("")
    originals = pl.Series(_core.reposted(texts.to_list(), threads(predictor.n_jobs)))
    is_blank = texts.str.strip_chars() == ""
    alike = (originals.is_duplicated() & ~is_blank).arg_true().to_numpy()
    # Alerts about two towns may differ in nothing but the name, so a copy must name the same.
    names: list[str | None] = []
    for start in range(0, len(alike), _LOCATED_AT_ONCE):
        run = texts[alike[start : start + _LOCATED_AT_ONCE]]
        names += predictor.locate(run).columns()["mentions"]
    keys = pl.DataFrame({"original": originals[alike], "names": pl.Series(names, dtype=pl.String)})
    if geotags is not None:
        points = pl.DataFrame(geotags[alike], ["lat", "lon"], orient="row", nan_to_null=True)
        # A repost has no geotag, and goes with the first of its texts.
        of_first = pl.col("lat", "lon").first().over(keys.columns)
        keys = keys.hstack(points).with_columns(pl.col("lat", "lon").fill_null(of_first))
    groups = keys.with_row_index().group_by(keys.columns).agg(pl.col("index").min(), pl.len())
    copies = np.zeros(len(texts), np.intp)
    copies[alike] = REPOST
    copies[alike[groups["index"].to_numpy()]] = groups["len"].to_numpy() - 1
    return copies
