import html
import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from geoloc_rs.io.exports import without_html
from geoloc_rs.io.tables import open_tables, read_table
from geoloc_rs.labelled import read_labelled


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    path = tmp_path_factory.mktemp("exports") / "export"

    def save(*parts):
        lines = [part if isinstance(part, str) else json.dumps(part) for part in parts]
        path.write_text("\n".join(lines) + "\n", "utf-8")
        return path

    return save


VALUES = st.recursive(
    st.none() | st.integers(-9, 9) | st.floats(-9, 9) | st.booleans() | st.just("雪"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from("ab"), inner),
    max_leaves=6,
)


@given(st.lists(VALUES, min_size=1, max_size=3))
def test_any_values_beside_the_text_are_read(save, values):
    frame = read_table(save(*({"text": "雪", "other": value} for value in values)))
    assert frame["text"].to_list() == ["雪"] * len(values)


@pytest.mark.parametrize(
    "value", [{"at": [135, 34.5]}, [[1, 2], [0.5]], [{"a": [1]}, {"a": [0.5]}]]
)
def test_whole_numbers_and_fractions_mix_at_any_depth(save, value):
    assert read_table(save({"text": "雪", "other": value}))["other"].to_list() == [value]


def test_the_rows_of_a_list_keep_the_outer_fields(save):
    outer = {"owner": {"name": "a"}, "tags": ["x"], "about": "旅" * 999}
    frame = read_table(save(outer | {"replies": [{"text": "雪"}, {"text": "海"}]}))
    assert frame.to_dicts() == [outer | {"replies.text": text} for text in "雪海"]


def test_an_outer_field_too_long_to_repeat_is_named(save):
    with pytest.warns(UserWarning, match="left out about where too long"):
        frame = read_table(save({"about": "旅" * 999, "replies": [{"text": "雪"}] * 99}))
    assert frame.columns == ["replies.text"]


def test_two_lists_do_not_multiply(save):
    record = {"replies": [{"text": "雪"}, {"text": "海"}], "users": [{"id": 1}, {"id": 2}]}
    assert len(read_table(save(record), other_columns="users.id")) == 2


@given(st.text(min_size=1).filter(lambda text: "<" not in text))
def test_metas_escapes_are_undone(save, text):
    garbled = f"雪{text}".encode().decode("latin-1")
    frame = read_table(save({"messages": [{"content": garbled}, {"content": "海"}]}))
    assert frame["messages.content"].to_list() == [f"雪{text}", "海"]


def test_real_latin_1_stays(save):
    assert read_table(save({"text": "café à 5°"})).item() == "café à 5°"


def test_a_toot_is_read_as_its_text(save):
    link = (
        '<a href="x"><span class="invisible">https://</span><span>a.test/b</span><span>c</span></a>'
    )
    toot = f'<p><a href="x">@<span>yuki</span></a> 雪&amp;海<br />山</p><p>{link}</p>'
    plain = "<p>は段落、<br>は改行"
    items = [{"object": {"content": text}} for text in (toot, plain)] + [{"object": "boost"}]
    texts = read_table(save({"orderedItems": items}))["orderedItems.object.content"]
    assert texts.to_list() == ["@yuki 雪&海\n山\nhttps://a.test/bc", plain, None]


@given(st.text("雪<>&![p/ \"'", min_size=1))
@example("<![x")
def test_any_text_survives_html(text):
    assert without_html(f"<p>{html.escape(text)}</p>") == text.strip()
    assert without_html(f"<p>海{text}</p>").startswith("海")


def test_geojson_points_are_labels(save):
    shapes = [{"type": "Point", "coordinates": [141.35, 43.06, 20]}, None, {"type": "LineString"}]
    features = [{"type": "Feature", "geometry": s, "properties": {"本文": "雪"}} for s in shapes]
    for parts in [{"type": "FeatureCollection", "features": features}], features:
        with open_tables(save(*parts)) as table:
            assert table.columns == ["lat", "lon", "本文", "geometry"]
            assert table.count() == 3
            assert read_labelled(table).labels == ["北海道"]


def test_a_line_talk_gives_its_messages_apart_from_their_senders(save):
    talk = save(
        "[LINE] 山口とのトーク履歴\r\n保存日時：2025/01/03 8:00\r\n\r\n2025/01/01(水)",
        '9:00\t山口\t"雪\n\n""海"""\n9:01\t\t石川が参加しました。\n\n2025/01/02(木)',
        "午後1:05\t石川\t山\n川",
    )
    assert read_table(talk).rows() == [
        ("2025/01/01(水) 9:00", "山口", '雪\n\n"海"'),
        ("2025/01/02(木) 午後1:05", "石川", "山\n川"),
    ]


def test_a_line_talk_from_a_computer_is_refused(save):
    with pytest.raises(ValueError, match="sender's name"):
        read_table(save("2025.01.01 水曜日", "09:00 山口 太郎 おはよう"))
