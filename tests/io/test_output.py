import gc
import io
import json
import os
import sys
import tempfile
from datetime import UTC, date, datetime
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.io.headers import free_name
from geoloc_rs.io.output import refuse_overwrite, writing
from geoloc_rs.io.tables import read_table
from geoloc_rs.io.xlsx import workbook

SUFFIXES = [".csv", ".TSV", ".csv.gz", ".jsonl", ".jsonl.gz", ".xlsx", ".parquet"]
POSTS = pl.DataFrame({"id": ["007", "1234567890123456789"], "text": ['髙﨑,\t"雪"\n😀', None]})


def save(path, *frames, **options):
    with writing(path, **options) as write:
        for frame in frames:
            write(frame)
    return path


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_batches_come_back_in_order(tmp_path, suffix):
    path = tmp_path / f"out{suffix}"
    assert read_table(save(path, POSTS[:0], POSTS[:1], POSTS[1:])).equals(POSTS)


@given(st.lists(st.text('雪a ,\t"\n\\<&_😀', min_size=1), min_size=1), st.sampled_from(SUFFIXES))
def test_any_text_comes_back(texts, suffix):
    frame = pl.DataFrame({"text": texts, "^id$": "a"})
    with tempfile.TemporaryDirectory() as folder:
        assert read_table(save(Path(folder, f"out{suffix}"), frame)).rows() == frame.rows()


def test_csv_opens_in_japanese_excel_and_runs_nothing(tmp_path):
    cells = ["=1+1", "@yuki 雪", "\t+A1", "-1+A1", "＝雪", "-3.5", "+1e3", "-"]
    with pytest.warns(UserWarning, match="an apostrophe before 6 cells"):
        path = save(tmp_path / "out.csv", pl.DataFrame({"=a": cells, "n": -1}))
    defused = ["'" + cell for cell in cells[:5]] + cells[5:]
    assert path.read_bytes().decode() == "\ufeff'=a,n\r\n" + "".join(f"{c},-1\r\n" for c in defused)


@pytest.mark.filterwarnings("ignore:put an apostrophe")
@given(st.lists(st.text("'=@-5雪 ", min_size=1, max_size=4), min_size=1))
def test_the_guard_against_formulas_is_undone_on_reading(texts):
    frame = pl.DataFrame({"text": texts, "id": "a"})
    with tempfile.TemporaryDirectory() as folder:
        assert read_table(save(Path(folder, "out.csv"), frame)).equals(frame)


def test_geojson_has_a_feature_for_each_row(tmp_path):
    frame = pl.DataFrame(
        {
            "code": ["01100", None, "47201", "13"],
            "y": pl.Series([43.06, None, float("nan"), 135], dtype=pl.Float32),
            "x": ["141.35", "139", "127", "35"],
            "text": '雪\n"\u2028',
        }
    )
    path = save(tmp_path / "out.geojson", frame[:0], frame[:1], frame[1:], point=("y", "x"))
    features = json.loads(path.read_bytes())["features"]
    sapporo = {"type": "Point", "coordinates": [141.35, 43.06]}
    assert [feature["geometry"] for feature in features] == [sapporo, None, None, None]
    assert features[0]["properties"] == frame.row(0, named=True) | {"y": 43.06}
    assert json.loads(save(path, POSTS).read_bytes())["features"][1]["geometry"] is None
    assert json.loads(save(path).read_bytes()) == {"type": "FeatureCollection", "features": []}


def test_a_workbook_is_ready_to_read(tmp_path):
    frame = pl.DataFrame({"n": [1, 2], "text": ["雪", "札幌で雪かき" * 20]})
    sheet = openpyxl.load_workbook(save(tmp_path / "out.xlsx", frame, frame)).active
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:B5")
    assert sheet.column_dimensions["A"].width < 20 < 60 < sheet.column_dimensions["B"].width
    assert (sheet["B1"].font.bold, sheet["B3"].alignment.wrap_text) == (True, True)


def test_nested_values_stay_nested_or_become_json(tmp_path):
    frame = pl.DataFrame({"text": ["雪"], "tags": [[{"a": "札幌"}]]})
    for suffix in (".jsonl", ".parquet"):
        assert read_table(save(tmp_path / f"out{suffix}", frame)).equals(frame)
    for suffix in (".csv", ".xlsx"):
        assert read_table(save(tmp_path / f"out{suffix}", frame))["tags"][0] == '[{"a": "札幌"}]'


@pytest.mark.parametrize(
    ("value", "cell", "kind"),
    [
        ("=1+1", "=1+1", "s"),
        ("{=1+1}", "{=1+1}", "s"),
        ("<r>&</r>", "<r>&</r>", "s"),
        ("007", "007", "s"),
        (2**53 + 1, str(2**53 + 1), "s"),
        (-13, -13, "n"),
        (-0.25, -0.25, "n"),
        (float("nan"), "nan", "s"),
        (True, True, "b"),
        (date(2024, 1, 2), datetime(2024, 1, 2), "d"),
        (date(1854, 12, 24), "1854-12-24", "s"),
        (datetime(2024, 1, 2, tzinfo=UTC), "2024-01-02 00:00:00.000000+00:00", "s"),
    ],
)
def test_workbook_cells(tmp_path, value, cell, kind):
    path = save(tmp_path / "out.xlsx", pl.DataFrame({"a": [value]}))
    written = openpyxl.load_workbook(path).active["A2"]
    assert (written.value, written.data_type) == (cell, kind)


def test_a_cell_too_long_for_a_workbook_is_refused(tmp_path):
    with pytest.raises(ValueError, match="row 2 of column 'text' is longer"):
        save(tmp_path / "out.xlsx", pl.DataFrame({"text": ["雪" * 32767, "😀" * 16384]}))


@pytest.mark.parametrize(
    ("name", "error", "message"),
    [
        ("out.doc", ValueError, "which format"),
        ("out.xlsx.gz", ValueError, "which format"),
        ("missing/out.csv", FileNotFoundError, "no such folder"),
        ("out.xlsx", ValueError, "a sheet holds 1,048,575 rows"),
    ],
)
def test_refusals_come_before_the_work(tmp_path, name, error, message):
    with pytest.raises(error, match=message):
        writing(tmp_path / name, rows=lambda: 1_048_576).__enter__()
    assert not list(tmp_path.iterdir())


def test_an_input_is_never_replaced(tmp_path, monkeypatch):
    path = save(tmp_path / "in.csv", POSTS)
    os.link(path, tmp_path / "link.csv")
    with pytest.raises(ValueError, match="also an input"):
        save(tmp_path / "link.csv", inputs=[tmp_path / "gone.csv", path])
    with path.open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        with pytest.raises(ValueError, match="also an input"):
            refuse_overwrite(path, ["-"])


@pytest.fixture(params=SUFFIXES)
def earlier(tmp_path, request):
    path = tmp_path / f"out{request.param}"
    path.write_text("earlier")
    yield path
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_ctrl_c_keeps_the_earlier_file(earlier):
    def interrupted():
        with writing(earlier) as write:
            write(POSTS)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()


def test_a_lock_keeps_the_earlier_file(earlier, monkeypatch):
    def locked(*_):
        raise PermissionError(13, "in use")

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(PermissionError, match=earlier.name):
        save(earlier, POSTS)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("batches", [1, 40])
def test_a_full_disk_keeps_the_earlier_file(earlier, batches):
    resource = pytest.importorskip("resource")
    frame = pl.DataFrame({"n": range(4000)}).select(pl.col("n").hash())
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(OSError, match="too large"):
            save(earlier, *frame.iter_slices(4000 // batches))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_workbook_on_a_full_disk_fails_only_once():
    def fill():
        with Path("/dev/full").open("wb", 0) as full, workbook(full) as write:
            write(POSTS)

    with pytest.raises(OSError, match="No space"):
        fill()
    gc.collect()


@pytest.mark.parametrize(
    ("terminal", "expected"),
    [(False, "text\n雪😀\x1b[2J\n".encode()), (True, "text\n雪??[2J\n".encode("cp932"))],
)
def test_standard_output(monkeypatch, terminal, expected):
    console = io.TextIOWrapper(io.BytesIO(), "cp932")
    monkeypatch.setattr(console, "isatty", lambda: terminal)
    monkeypatch.setattr(sys, "stdout", console)
    save(None, pl.DataFrame({"text": ["雪😀\x1b[2J"]}))
    assert console.buffer.getvalue() == expected


def test_a_closed_pipe_is_reported_as_one(monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with io.FileIO(writer, "w") as pipe:
        monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe))
        with pytest.raises(BrokenPipeError):
            save(None, POSTS)


def test_free_name():
    assert free_name("region", ["text"]) == "region"
    assert free_name("region", ["Region", "region_2"]) == "region_3"
