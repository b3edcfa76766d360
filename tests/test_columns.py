"""Texts from Arrow and DuckDB."""

import duckdb
import pyarrow as pa
import pytest

import geoloc_rs as gl
from geoloc_rs.support.columns import is_column

TEXTS = ["札幌なう", None, "那覇なう"]
TABLE = pa.table({"text": TEXTS})
COLUMNS = {
    "array": lambda: pa.array(TEXTS),
    "chunks": lambda: pa.chunked_array([TEXTS[:1], TEXTS[1:]], pa.large_string()),
    "dictionary": lambda: pa.array(TEXTS).dictionary_encode(),
    "table": lambda: TABLE,
    "batch": lambda: TABLE.to_batches()[0],
    "stream": TABLE.to_reader,
    "relation": lambda: duckdb.from_arrow(TABLE),
    "cursor": lambda: duckdb.connect().execute("select unnest(?)", [TEXTS]),
}


@pytest.mark.parametrize("make", COLUMNS.values(), ids=COLUMNS)
def test_one_column_is_taken_as_texts(make):
    assert is_column(make())
    assert gl.Locator.builtin().locate(make()).columns()["region"] == ["北海道", None, "沖縄県"]


def test_authors_may_come_from_arrow_too():
    found = gl.locate(pa.array(["札幌に住んでます", "ねむい"]), by=pa.chunked_array([[7], [7]]))
    assert found.columns()["region"] == ["北海道", "北海道"]


def test_several_columns_are_refused():
    wide = TABLE.append_column("again", TABLE["text"])
    for table in wide, wide.to_reader(), duckdb.from_arrow(wide):
        with pytest.raises(ValueError, match="expected one column of texts"):
            gl.Locator.builtin().locate(table)
