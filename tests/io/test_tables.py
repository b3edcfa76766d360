import csv
import gzip
import io
import json
import sys
import tempfile
import zipfile
from datetime import datetime
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.io import records, source
from geoloc_rs.io.tables import open_tables, read_table

CLEAN = 'id,本文,県\n007,髙﨑①へ,群馬県\n1234567890123456789,"那覇, ""暑い""\n夜も",\n'
ROWS = [
    {"id": "007", "本文": "髙﨑①へ", "県": "群馬県"},
    {"id": "1234567890123456789", "本文": '那覇, "暑い"\n夜も', "県": None},
]


@pytest.fixture
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def save(name, content):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return save


def table_text(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def respelled(**dialect):
    return table_text(csv.reader(io.StringIO(CLEAN)), **dialect)


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def parquet(frame):
    frame.write_parquet(data := io.BytesIO())
    return data.getvalue()


SAVED = {
    "clean.csv": CLEAN,
    "BOM.CSV": CLEAN.encode("utf-8-sig"),
    "cp932.csv": respelled().encode("cp932"),
    "unicode.txt": respelled(delimiter="\t").encode("utf-16"),
    "semicolons.csv": respelled(delimiter=";", quoting=csv.QUOTE_ALL),
    "old-mac.csv": respelled(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "no-last-line-end.csv": CLEAN.rstrip(),
    "titles.csv": "集計表,,\n作成日,2024-01-01,\n,,\n" + CLEAN,
    "bare-title.csv": "sep=,\nコメント\n\n" + CLEAN,
    "empty-rows.csv": CLEAN.replace("\n007", "\n,,\n \n007") + "\n\n",
    "margins.csv": table_text(["", *row, ""] for row in csv.reader(io.StringIO(CLEAN))),
    "spaced.csv": CLEAN.replace("id,本文,県", "id, 本文, 県").replace(',"那', ', "那'),
    "zipped.csv.gz": gzip.compress(CLEAN.encode("cp932")),
    "lines.jsonl": json_lines(ROWS),
    "indented.json": json.dumps(ROWS, indent=2, ensure_ascii=False).encode("utf-8-sig"),
    "book.xlsx": workbook(表=[["集計表"], [], [*ROWS[0]], *([*row.values()] for row in ROWS)]),
    "table[1].parquet": parquet(pl.DataFrame(ROWS)),
}


@pytest.mark.filterwarnings("ignore:.*title row")
@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_rows(save, monkeypatch, name):
    assert read_table(save(name, SAVED[name])).to_dicts() == ROWS
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(Path(name).read_bytes())))
    assert read_table("-").to_dicts() == ROWS


@pytest.mark.parametrize(
    ("name", "content", "columns"),
    [
        ("a.txt", '札幌, 寒い\r\n\n"那覇\n内容\n', {"text": ["札幌, 寒い", '"那覇', "内容"]}),
        ("a.csv", "text\n札幌, 寒い\n那覇, 暑い\n", {"text": ["札幌, 寒い", "那覇, 暑い"]}),
        ("a.tsv", 'a\tb\n"雪"だ\t1\n"那覇\t2\n', {"a": ['"雪"だ', '"那覇'], "b": ["1", "2"]}),
        ("a.csv", 'a,b\n5" 札幌,1\n3" 那覇,2\n', {"a": ['5" 札幌', '3" 那覇'], "b": ["1", "2"]}),
        ("a.csv", "a,b\nx^今日\0札幌,NA\n", {"a": ["x^今日\0札幌"], "b": ["NA"]}),
        ("a.csv", "a,b\n1,x|y|z\n2,x|y|z\n", {"a": ["1", "2"], "b": ["x|y|z", "x|y|z"]}),
        ("a.csv", "kind,words\ncomment,雪\n", {"kind": ["comment"], "words": ["雪"]}),
        ("a.csv", ",words\n0,雪\n", {"column_1": ["0"], "words": ["雪"]}),
        ("a", "題,\na,b\n1,2\n", {"a": ["1"], "b": ["2"]}),
        ("a.csv", "\ufeffa,b\n1,2\n" * 2, {"a": ["1", "1"], "b": ["2", "2"]}),
        ("a.parquet", parquet(pl.Series("n", [1], pl.UInt8).to_frame()), {"n": [1]}),
        ("a.csv", "a,b,c\n1,雪\n2\n", {"a": ["1", "2"], "b": ["雪", None], "c": [None, None]}),
        ("a.tsv", 'a\tb\n1\t"雪\n2\t海"\n', {"a": ["1", "2"], "b": ['"雪', '海"']}),
        ("a.tsv", 'a\tb\n1\t"雪\n海"\n', {"a": ["1"], "b": ["雪\n海"]}),
        ("a.csv", "a,a\n1,2\n", {"a": ["1"], "a_2": ["2"]}),
        ("a.csv", "*,^a$,text\n1,2,3\n", {"*": ["1"], "^a$": ["2"], "text": ["3"]}),
        ("a.csv", "text,label\n", {"text": [], "label": []}),
        ("a.xlsx", workbook(a=[["text", "label"]]), {"text": [], "label": []}),
        ("a.parquet", parquet(pl.DataFrame(schema={"text": str})), {"text": []}),
        ("a.jsonl", '{"text": "那覇\\ud83d"}\n{"text": "\0"}', {"text": ["那覇\ufffd", "\0"]}),
        ("a.jsonl", '{"a": 1, "b": ["\\ud83d"]}', {"a": [1], "b": [["\ufffd"]]}),
        ("a.jsonl", '{"a": 1, "b": {"c": "\\ud83d"}}', {"a": [1], "b": [{"c": "\ufffd"}]}),
        ("a.jsonl", '{"a": 1}\n{}\n', {"a": [1, None]}),
    ],
)
@pytest.mark.filterwarnings("ignore:.*skipped")
def test_awkward_content(save, name, content, columns):
    assert read_table(save(name, content)).to_dict(as_series=False) == columns


@pytest.mark.parametrize("batch", [1, 100])
@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([2**53 + 1, None], [2**53 + 1, None]),
        ([2**64, 1], [str(2**64), "1"]),
        ([2**53 + 1, 0.5], [str(2**53 + 1), "0.5"]),
        ([35, 35.5], [35.0, 35.5]),
        ([13, "01"], ["13", "01"]),
        ([True, 1], ["true", "1"]),
        ([None, [], ["東京"]], [None, [], ["東京"]]),
        ([["東京"], "京都"], ['["東京"]', "京都"]),
        ([[1], ["1"]], ["[1]", '["1"]']),
        ([[1], [1, "a"]], ["[1]", '[1, "a"]']),
        ([{"a": [1]}, {"b": "x"}], [{"a": [1], "b": None}, {"a": None, "b": "x"}]),
        ([[{"a": 1}], [{"b": 0.5}]], [[{"a": 1, "b": None}], [{"a": None, "b": 0.5}]]),
    ],
)
def test_json_types_do_not_depend_on_batches(save, monkeypatch, batch, values, expected):
    monkeypatch.setattr(source, "_BATCH", batch)
    with open_tables(save("a.jsonl", json_lines({"n": 0, "v": v} for v in values))) as table:
        assert table.read()["v"].to_list() == expected
        assert all(frame.schema == table.read().schema for frame in table.batches())


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", 'text,b\n"雪\n雪",1\n札幌,寒い,2\n', "a.csv, line 4: .* 2 cells .* has 3"),
        ("a.csv", "a,b\n雪,1\n札,幌,は,雪\n", "a.csv, line 3: .* has 4"),
        ("a.csv", 'text,b\n雪,1\n"札幌,2\n那覇,3\n', "a.csv, line 3: a quoted cell"),
        ("a.csv", ("text\n" + "札幌の雪\n" * 50000).encode() + b"\xff\n", "line 50002: not UTF-8"),
        ("a.csv", "text\n札幌\n".encode() + b"\xff\n", "line 3: not UTF-8"),
        ("a.jsonl", '{"a": 1}\n\n{"a": }\n{"a": 3}\n', "a.jsonl, line 3: not valid JSON"),
        ("a.jsonl", '{"a": 1}\n{"a": "札', "a.jsonl, line 2: .* cut short"),
        ("a.json", '[\n{"a": 1},\n', "cut short"),
        ("a.jsonl", '{"a": 1}\n"札幌"\n', "a.jsonl, line 2: expected a record"),
        ("a", '// export\n{"a": 1}\n', "line 1: not valid JSON"),
        ("a.json", '{"text": {"0": "札幌"}}', "one nested document"),
        ("a.jsonl", '{"a": 1, "b":' + "[" * 9999 + "]" * 9999 + "}", "nested too deeply"),
        ("a.jsonl", json_lines({str(n): n} for n in range(2001)), "2,000 different keys"),
        ("a.csv.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-9], "a.csv.gz is damaged"),
        ("a.xlsx", SAVED["book.xlsx"][:-99], "a.xlsx is damaged"),
        ("a.parquet", SAVED["table[1].parquet"][:-9], "a.parquet is damaged"),
        ("a.xlsx", "<html>", "is not a .xlsx file"),
        ("a.txt", "大阪なう\n".encode("utf-16-le"), "`encoding` to utf-16-le"),
        ("a.csv", "", "a.csv is empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_the_file_and_the_cause(save, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_table(save(name, content))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rows",
    [
        [["", "kind", "words"], ["0", "post", "雪"], ["1", "repost", "海"], ["2", "post", "山"]],
        [["区分", "一言"], ["写真", "雪"], [], ["本文", "海"], ["写真", "山"]],
        [["一言"], ["雪"], ["海", " 山"], ["川"]],
        [["id", "", "本文", ""], ["1", "a", "雪", "b"], [], ["2", "a", "内容", "b"]],
    ],
)
def test_a_row_of_data_is_never_taken_for_the_header(save, rows):
    assert len(read_table(save("a.csv", table_text(rows)))) == sum(map(bool, rows)) - 1
    assert len(read_table(save("a.xlsx", workbook(a=rows)))) == sum(map(bool, rows)) - 1


@pytest.mark.filterwarnings("error")
def test_skipping_a_title_warns_unless_the_header_is_named(save):
    save("a.csv", "集計,,\na,b,c\n1,2,3\n")
    with pytest.warns(UserWarning, match="skipped 1 title row, since row 2 .* `header_row`"):
        assert read_table("a.csv").columns == ["a", "b", "c"]
    assert read_table("a.csv", header_row=2).columns == ["a", "b", "c"]
    assert read_table("a.csv", header_row=1).columns == ["集計", "column_2", "column_3"]
    assert read_table("a.csv", header_row=0)["column_1"].to_list() == ["集計", "a", "1"]
    with pytest.raises(ValueError, match="ends before row 9"):
        read_table("a.csv", header_row=9)


def test_a_quote_that_joins_rows_of_a_csv_file_is_named(save):
    with pytest.warns(UserWarning, match="line 3: a quote joins lines"):
        read_table(save("a.csv", 'id,text\n1,川\n2,"雪\n3,海\n4,山"\n'))


@pytest.mark.parametrize("padding", [0, 30_000])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("雨がひどい", "cp932"),
        ("ﾅｺﾞﾔｴｷ ﾋｶﾞｼｸﾞﾁ", "cp932"),
        ("髙﨑の①番", "cp932"),
        ("名古屋で雨がひどい", "euc-jp"),
        ("名古屋で雨がひどい", "iso-2022-jp"),
        ("雨", "utf-8"),
        ("\x1b[0m雨", "utf-8"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*read as EUC-JP")
def test_the_encoding_is_told_wherever_the_japanese_starts(save, text, encoding, padding):
    content = "id,text\n" + "0,plain ASCII\n" * padding + f"1,{text}\n"
    assert read_table(save("a.csv", content.encode(encoding)))["text"][-1] == text


def test_an_encoding_that_may_be_wrong_is_named(save):
    with pytest.warns(UserWarning, match="read as EUC-JP; .* `encoding`"):
        read_table(save("a.txt", "亀散\n".encode("euc-jp")))


def test_an_endless_line_is_refused(save, monkeypatch):
    monkeypatch.setattr(source, "MAX_ROW", 1000)
    monkeypatch.setattr(records, "MAX_ROW", 1000)
    monkeypatch.setattr(records, "CHUNK", 100)
    for name, start in ("a.txt.gz", ""), ("a.csv.gz", "text\n"), ("a.json.gz", '{"text": "'):
        with pytest.raises(ValueError, match="must be under 1,000 characters"):
            read_table(save(name, gzip.compress((start + "a" * 9999).encode())))
    assert len(read_table(save("a.json", json.dumps([{"text": "雪", "n": -1.5e-9}] * 999)))) == 999


@pytest.mark.parametrize("cell", ["XFD1048576", "K1048576"])
def test_a_stray_cell_is_named(save, cell):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["A2"], book.active[cell] = "text", "雪", " "
    book.save("a.xlsx")
    with pytest.raises(ValueError, match=f"a stray cell at {cell}"):
        read_table("a.xlsx")


def test_furigana_is_left_out_of_an_ods_file(save):
    ruby = "<text:ruby-base>那覇</text:ruby-base><text:ruby-text>ナハ</text:ruby-text>"
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    row = f"<table:table-row>{cell}</table:table-row>"
    rows = row.format("text") + row.format(f"<text:ruby>{ruby}</text:ruby>へ")
    with zipfile.ZipFile("a.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert read_table("a.ods").item() == "那覇へ"


EVENTS = [{"who": {"id": "a"}, "event": {"record": {"text": text}}} for text in ("雪", "海")]
OUTBOX = {"size": 2, "items": [{"object": {"content": text}} for text in ("雪", "海")]}
VIDEO = {"text": "旅", "formats": [{}], "replies": [{"says": "雪"}, {"says": "海"}]}


@pytest.mark.parametrize(
    ("documents", "given", "column"),
    [
        (EVENTS, None, "event.record.text"),
        (EVENTS, "event.record.text", "event.record.text"),
        ([OUTBOX], None, "items.object.content"),
        ([OUTBOX], "object.content", "items.object.content"),
        ([VIDEO], "replies.says", "replies.says"),
    ],
)
def test_texts_inside_nested_records(save, documents, given, column):
    with open_tables(save("a.json", json_lines(documents)), text_column=given or ()) as table:
        assert table.column("text", given) == column
        assert table.read()[column].to_list() == ["雪", "海"]


def test_only_what_is_asked_for_is_unnested(save):
    assert read_table(save("a.json", json.dumps(VIDEO))).columns == list(VIDEO)
    frame = read_table(save("a.json", json_lines([*EVENTS, {}])), other_columns=["who.id"])
    assert frame["who.id"].to_list() == ["a", "a", None]


def test_a_dotted_name_may_first_appear_late_or_beside_a_list(save):
    late = read_table(save("a.jsonl", json_lines([{"n": 1}] * 200 + EVENTS)), text_column="who.id")
    assert late["who.id"][-1] == "a"
    video = save("a.json", json.dumps(VIDEO | {"by": {"id": 7}}))
    frame = read_table(video, text_column="says", other_columns="by.id")
    assert frame["replies.says", "by.id"].rows() == [("雪", 7), ("海", 7)]


def test_an_encoding_can_be_named(save):
    save("a.txt", "ｻｯﾎﾟﾛ".encode("cp932"))
    assert read_table("a.txt", encoding="cp932")["text"].to_list() == ["ｻｯﾎﾟﾛ"]
    with pytest.raises(ValueError, match="unknown `encoding` 'japanese'"):
        read_table("a.txt", encoding="japanese")


def test_several_files_join_by_column_name(save):
    paths = [
        save("a.csv", 'text,n\n"雪\n雪",01\n\n海,2\n'),
        save("b.jsonl", '{"n": 3, "text": "山"}'),
    ]
    with open_tables([*paths, save("c.csv", "text,label\n川,東京\n")]) as table:
        assert table.count() == 4
        assert table.read()["n"].to_list() == ["01", "2", "3", None]
        places = [table.place(row) for row in range(4)]
        assert places == ["a.csv, line 2", "a.csv, line 5", "b.jsonl, line 1", "c.csv, line 2"]
        assert table.describe().splitlines()[0] == "a.csv: CSV, UTF-8, 2 rows, 1 empty row skipped"
        with pytest.raises(ValueError, match=r"a\.csv has no column 'label'"):
            table.column("label")


def test_columns_are_found_by_role(save):
    with open_tables(save("a.csv", "内容,本文,Label,都道府県,緯度（度）,User ID\n")) as table:
        assert table.column("label") == "Label"
        assert table.column("lat") == "緯度（度）"
        assert table.column("text", "内容") == "内容"
        assert table.column("by", "user_id") == "User ID"
        assert table.column("lon", required=False) is None
        with pytest.raises(ValueError, match=r"more than one .* `text_column` from: 内容, 本文$"):
            table.column("text")
        with pytest.raises(ValueError, match=r"no lon column; choose with `lon_column` from: 内容"):
            table.column("lon")
        with pytest.raises(ValueError, match="no column 'author'; choose with `by` from"):
            table.column("by", "author", required=False)


def test_workbook_cells_keep_their_types(save):
    times = [datetime(2024, 1, 2), datetime(2024, 1, 2, 3, 4)]
    rows = [
        ["text", "code", "lat", "at"],
        ["雪", 13, 35, times[0]],
        [],
        ["#N/A", 1, 35.5, times[1]],
    ]
    with open_tables(save("a.xlsx", workbook(表紙=[["調査"]], 投稿=rows))) as table:
        assert table.read().rows() == [("雪", 13, 35.0, times[0]), ("#N/A", 1, 35.5, times[1])]
        assert table.place(1) == "a.xlsx, row 4"
        assert "sheet 投稿" in table.describe()


def test_an_unclear_sheet_lists_the_choices(save):
    save("a.xlsx", workbook(春=[["text"], ["桜"]], 冬=[["text"], ["雪"]]))
    for sheet in (None, "夏"):
        with pytest.raises(ValueError, match="`sheet` from: 春, 冬"):
            read_table("a.xlsx", sheet=sheet)
    assert read_table("a.xlsx", sheet="冬").item() == read_table("a.xlsx", sheet="2").item() == "雪"


@pytest.mark.parametrize("chunk", [500, 1 << 20])
@pytest.mark.filterwarnings("ignore:.*skipped")
def test_a_report_in_sections(shared, monkeypatch, chunk):
    monkeypatch.setattr(source, "CHUNK", chunk)
    path = shared / "files/watchers-cp932-title-rows.csv"
    with open_tables(path) as table:
        frame = table.read()
        assert table.describe().endswith(
            "CP932, 1,311 rows, 7 title rows skipped, 10 empty rows skipped, "
            "10 repeated headers skipped, 20 section titles skipped"
        )
    assert frame.columns[:3] == ["分野", "column_2", "景気の現状判断"]
    assert set(frame["景気の現状判断"]) == set("◎○□▲×")
    assert frame["追加説明及び具体的状況の説明"][1] == "・買上客数が前年並みで推移している。"


def test_a_published_file_with_coordinates(shared):
    with open_tables(shared / "files/monuments-bom-latlon.csv") as table:
        assert (table.column("lat"), table.column("lon")) == ("緯度", "経度")
        assert table.read()["ID"][0] == "01202-001"
        assert table.count() == 141


CELLS = st.text('雪a ,;\t"\r\n\0\\😀', max_size=6)


def read_in_chunks(module, chunk, name, content):
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "CHUNK", chunk)
        (path := Path(folder, name)).write_bytes(content.encode())
        with open_tables(path, encoding="utf-8") as table:
            lines = [int(table.place(row).split()[-1]) for row in range(table.count())]
            return table.read().rows(), lines


@pytest.mark.filterwarnings("ignore:.*a quote joins")
@given(st.lists(st.tuples(CELLS, CELLS)), st.sampled_from(",\t;"), st.integers(1, 60))
def test_delimited_cells_and_lines_survive(cells, separator, chunk):
    rows = [(a, str(number), b) for number, (a, b) in enumerate(cells)]
    parts = [table_text([row], delimiter=separator) for row in [("text", "n", "b"), *rows]]
    read, lines = read_in_chunks(source, chunk, "a.csv", "".join(parts))
    assert read == [tuple(cell or None for cell in row) for row in rows]
    assert lines == [len("".join(parts[: n + 1]).splitlines()) + 1 for n in range(len(rows))]


@given(
    st.lists(st.tuples(CELLS, st.lists(st.integers(-(2**62), 2**62))), min_size=1),
    st.sampled_from([None, 1]),
    st.integers(1, 60),
)
def test_json_values_and_lines_survive(rows, indent, chunk):
    parts = [json.dumps({"text": a, "ids": b}, indent=indent) + "\n" for a, b in rows]
    read, lines = read_in_chunks(records, chunk, "a.jsonl", "".join(parts))
    assert read == rows
    assert lines == ["".join(parts[:n]).count("\n") + 1 for n in range(len(rows))]
