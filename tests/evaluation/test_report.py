import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geoloc_rs.evaluation.drawing.excerpts import excerpt
from geoloc_rs.evaluation.maps import write_map
from geoloc_rs.evaluation.report import write_report
from geoloc_rs.regions import RegionSet, prefectures

MARKUP = '<img src="x"><b>{{ 1 + 1 }}</b> & "$x$"'
ROWS = [
    ("北海道", "北海道", "札幌は雪", 0.9, True),
    ("千葉県", "東京都", f"🎡{MARKUP}東京ドイツ村\ud83d", 0.8, True),
    ("千葉県", "東京都", "あ" * 100_000 + "東京" + "x" * 100_000, 0.6, True),
    ("沖縄県", "東京都", None, np.nan, False),
]


def report(path, rows=ROWS, **changes):
    y_true, y_pred, texts, confidence, answered = zip(*rows, strict=True)
    asked = []

    def spans(row):
        asked.append(row)
        return [match.span() for match in re.finditer("東京", texts[row])]

    arguments = {
        "regions": prefectures(),
        "y_true": y_true,
        "y_pred": y_pred,
        "confidence": confidence,
        "answered": answered,
        "texts": pd.Series(texts, index=range(len(texts), 0, -1), dtype=object),
        "spans": spans,
        "title": MARKUP,
    }
    write_report(path, **arguments | changes)
    return asked


@pytest.fixture
def visit(browser):
    page = browser.new_page(offline=True)
    complaints, requests = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def visit(path):
        page.goto(path.as_uri())
        assert complaints == []
        assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
        for width in 360, 1280:
            page.set_viewport_size({"width": width, "height": 900})
            boxes = [section.bounding_box() for section in page.locator("section, table").all()]
            assert max(box["x"] + box["width"] for box in boxes) <= width
        return page

    yield visit
    page.close()


def fonts(page, selector):
    """Whether each font that Chromium really drew the element with came from the page."""
    session = page.context.new_cdp_session(page)
    root = session.send("DOM.getDocument")["root"]["nodeId"]
    session.send("CSS.enable")
    node = session.send("DOM.querySelector", {"nodeId": root, "selector": selector})
    used = session.send("CSS.getPlatformFontsForNode", node)["fonts"]
    return [font["isCustomFont"] for font in used]


def test_report_in_chromium(tmp_path, visit):
    report(tmp_path / "report.html", groups=["a", "b", "c", "d"])
    page = visit(tmp_path / "report.html")
    assert page.title() == page.inner_text("h1") == MARKUP
    assert page.locator(".headline strong").all_inner_texts()[::3] == ["25.0%", "75.0%"]
    assert page.locator("#scores tbody tr").first.inner_text() == "Accuracy\t25.0%\t0.0–75.0%"
    assert page.locator("#confusions tbody tr").all_inner_texts() == [
        "千葉県\t東京都 adjacent\t2\t100.0%\t40"
    ]
    assert page.locator(".sample .text").all_inner_texts() == [
        f"🎡{MARKUP}東京ドイツ村\ufffd",
        f"… {'あ' * 30}東京{'x' * 30} …",
        "No text",
    ]
    assert page.locator("mark").all_inner_texts() == ["東京", "東京"]
    assert [image.bounding_box()["height"] > 200 for image in page.locator("img").all()] == [
        True
    ] * 3
    assert page.locator(".region").count() == 47
    okinawa = page.locator(".region", has_text="沖縄県: 0.0% of 1").bounding_box()
    assert okinawa["y"] > page.locator("#map svg").bounding_box()["y"]
    assert fonts(page, "#confusions tbody th") == [True]


def test_map_in_chromium(tmp_path, visit):
    regions = RegionSet.from_points([MARKUP, "那覇市"], [43, 26.2], [141, 127.7], [200_000, 1000])
    write_map(tmp_path / "map.html", [6, 2], regions=regions, unlocated=2, per_head=True)
    page = visit(tmp_path / "map.html")
    assert page.inner_text("header p") == "8 located, 2 unlocated (20.0%)"
    assert page.locator("tbody tr").all_inner_texts() == [
        "那覇市\t2\t25.0%\t200",
        f"{MARKUP}\t6\t75.0%\t3",
    ]
    assert page.locator(".region title").first.text_content() == f"{MARKUP}: 6 (3 per 100,000)"
    assert page.locator("img, b").count() == 0
    assert fonts(page, "tbody th") == [True]


def test_contacts_are_masked_and_abroad_is_an_answer(tmp_path, visit):
    private = ["090-1234-5678", "4111 1111 1111 1111", "taro@example.jp", "@taro_1", "t.co/abc"]
    text = "、".join(private).replace("t.co", "https://t.co") + " 東京都港区芝3-14-15"
    rows = [("千葉県", "東京都", text, 0.8, True), ("千葉県", "東京都", "パリ", 0.1, False)]
    report(tmp_path / "report.html", rows, abroad=[False, True])
    page = visit(tmp_path / "report.html")
    assert not any(secret in page.content() for secret in [*private, "14-15"])
    assert page.locator("mark").all_inner_texts() == ["東京"]
    assert "It put 1 abroad." in page.inner_text("header")
    assert "no answer" not in page.inner_text("header")
    assert page.locator(".sample > div").last.inner_text().split() == (
        ["Truth", "千葉県", "·", "answer", "abroad", "Row", "2"]
    )


def test_mentions_are_found_for_sampled_errors_only(tmp_path):
    asked = report(tmp_path / "report.html", [ROWS[0], ROWS[1], ROWS[3]] * 500)
    assert len(asked) == 12
    assert {row % 3 for row in asked} == {1}


@pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("row", [ROWS[0], ROWS[3]])
def test_one_row_makes_a_page_without_gaps(tmp_path, row):
    report(tmp_path / "report.html", [row])
    body = re.sub(
        r"<svg.*</svg>|data:[^\"]*", "", (tmp_path / "report.html").read_text("utf-8"), flags=re.S
    )
    assert "1 row, 47 regions" in body
    assert not re.search(r"\b(nan|None)\b", body)


def test_columns_of_other_lengths_are_refused(tmp_path):
    with pytest.raises(ValueError, match="4 labels but 1 texts"):
        report(tmp_path / "report.html", texts=["a"])
    assert not list(tmp_path.iterdir())


@given(st.integers(0, 2000), st.lists(st.tuples(st.integers(-5, 2100), st.integers(0, 400))))
def test_excerpts_are_short_ordered_and_marked_exactly(length, spans):
    text = "".join(chr(0x4E00 + at) for at in range(length))
    marked = {at for start, size in spans for at in range(start, start + size) if 0 <= at < length}
    pieces = excerpt(text, [(start, start + size) for start, size in spans])
    shown = [(ord(c) - 0x4E00, mark) for piece, mark in pieces if piece != " … " for c in piece]
    positions = [at for at, _ in shown]
    assert positions == sorted(set(positions))
    assert len(shown) == length if length <= 300 else len(shown) <= 300
    assert all(mark == (at in marked) for at, mark in shown)
    assert not marked or min(marked) in positions
