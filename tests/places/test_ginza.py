from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.places.linker import Linker
from geoloc_rs.places.paper import ginza
from geoloc_rs.places.selection import select_linker

pytest.importorskip("ja_ginza")


def test_each_label_is_one_of_the_models():
    assert len(ginza.LABELS) == 56
    assert set(ginza.model().get_pipe("ner").labels) >= ginza.LABELS


@pytest.mark.parametrize("rules", ["context", "paper"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("飛行機乗れなくて成田で酔っ払うなう", [("成田", 8, 10, "千葉県")]),
        ("今日\x00札幌へ", [("札幌", 3, 5, "北海道")]),
        ("那覇に着いた\ud83d", [("那覇", 0, 2, "沖縄県")]),
        ("山口さんと石川選手が千葉へ", [("千葉", 10, 12, "千葉県")]),
        ("", []),
        ("🍣🍣", []),
        (None, []),
    ],
)
def test_mentions(rules, text, expected):
    [found] = select_linker(rules=rules, finder="ginza").mentions([text])
    assert [(m.surface, m.start, m.end, next(iter(m.regions))) for m in found] == expected


def test_a_place_abroad_has_no_region():
    [[paris]] = select_linker(rules="context", finder="ginza").mentions(["パリに行きたい"])
    assert (paris.surface, paris.country, paris.regions) == ("パリ", "FR", {})
    assert select_linker(rules="paper", finder="ginza").mentions(["パリに行きたい"]) == [[]]


@pytest.mark.parametrize(
    "filler", ["東京" * 9000, "㍿" * 6000, "ﷺ" * 2000], ids=["bytes", "normalised", "longest"]
)
def test_a_text_beyond_sudachis_limits_is_read_in_pieces(filler):
    text = filler + "。" + "今日は晴れ。" * 300 + "札幌市に来た"
    [found] = ginza.spans([text])
    assert found[-1] == (len(text) - 6, len(text) - 3)


@given(st.lists(st.sampled_from([*" \t\n\u3000…㍿\x00\ud83d🍣へ", "京都", "ｻｯﾎﾟﾛ", "那覇市"])))
def test_spans_index_the_original(parts):
    text = "".join(parts) + "。大阪府に行った。"
    [found] = ginza.spans([text])
    assert text[slice(*found[-1])] == "大阪府"


def test_names_that_ginza_passes_over_do_not_sway_the_others(monkeypatch):
    monkeypatch.setattr(ginza, "spans", lambda texts: [[(3, 5)]])
    [[_, swayed]] = Linker().mentions(["広島の府中に来た"])
    [[alone]] = ginza.GinzaLinker(Linker()).mentions(["広島の府中に来た"])
    assert (next(iter(swayed.regions)), next(iter(alone.regions))) == ("広島県", "東京都")


def test_threads_share_the_model():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ginza.spans, [["札幌市に来た"]] * 16)) == [[[(0, 3)]]] * 16
