"""Writing the page: its data, its labels, and Leaflet to draw the map."""

import base64
import gzip
import hashlib
import json
import tomllib
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import numpy as np
import shapely
from markupsafe import Markup
from xstatic.pkg import leaflet

from geoloc_rs.evaluation.drawing.page import render_page, showable
from geoloc_rs.evaluation.explore.places import (
    ANSWER,
    FIRST_PREFECTURE,
    Node,
    Placement,
    PlaceTree,
    corners,
    hide_homes,
    mainland,
    place_all,
)
from geoloc_rs.evaluation.explore.surroundings import surroundings
from geoloc_rs.evaluation.explore.times import bar_edges, read_times
from geoloc_rs.io.atomic import StrPath, replacing
from geoloc_rs.io.cells import FORMULA
from geoloc_rs.places.private import masked
from geoloc_rs.regions import prefectures
from geoloc_rs.results.locations import Locations
from geoloc_rs.results.mention import ROLES
from geoloc_rs.results.schema import records_of
from geoloc_rs.support.arrays import Mask
from geoloc_rs.support.checks import check_length
from geoloc_rs.support.columns import Texts, as_texts

Language = Literal["ja", "en"]

MOST_ROWS = 1_000_000
MOST_QUOTED = 60_000
MOST_QUOTED_CHARACTERS = 10_000_000
LONGEST_QUOTE = 5_000
TILES = "https://cyberjapandata.gsi.go.jp/xyz/pale/"

_TEMPLATES = Path(__file__).parent / "templates"
_SCRIPTS = ("search.js", "count.js", "map.js", "share.js", "panel.js")


def write_explorer(
    path: StrPath,
    texts: Texts,
    found: Locations,
    *,
    times: Iterable[object] | None = None,
    row_numbers: Iterable[int] | None = None,
    copies: Iterable[int] | None = None,
    left_out: int = 0,
    prefecture: str | None = None,
    title: str = "geoloc_rs",
    language: Language | None = None,
    expected: bool = False,
    show_addresses: bool = False,
) -> int:
    """Write one HTML file with a zoomable map of texts, which a browser opens offline.

    The page counts every text. It quotes up to 60,000 of them and 10 million characters, with
    contacts masked; past that it quotes a random sample, located texts first, and says so.

    Args:
        path: Where to write: a name that ends in .html.
        texts: The texts, at most a million.
        found: Their answers.
        times: Each text's time, for counts over time and a filter.
        row_numbers: The row that the page gives for each text; by default they count from 1.
        copies: How many reposts of each text were dropped.
        left_out: How many other rows were read, but are not about the page's area.
        prefecture: The one that the page opens on; by default those with most of the texts.
        title: The page's heading.
        language: The labels' language at first, "ja" or "en"; by default the reader's browser's.
        expected: Colour the prefectures by sums of probabilities, as a trained model needs.
            It has no effect if the answers are other regions than the prefectures.
        show_addresses: Leave house numbers and coordinates readable, and their points exact.

    Returns:
        The number of texts that the page quotes.

    Example:
        >>> texts = ["金沢駅に着いた", "ねむい"]
        >>> write_explorer("page.html", texts, gl.locate(texts), times=["2024-05-03", "2024-05-04"])
        2
    """
    texts = as_texts(texts)
    check_explorer(path, len(texts))
    check_length(texts, "texts", len(found), "answers")
    numbers = None if row_numbers is None else list(map(int, row_numbers))
    if numbers is not None:
        check_length(numbers, "row numbers", len(texts))
    reposts = None if copies is None else list(map(int, copies))
    if reposts is not None:
        check_length(reposts, "counts of copies", len(texts))
    if found.by_author:
        raise ValueError("the page would show authors' texts at their homes; leave out `by`")
    if language not in (None, "ja", "en"):
        raise ValueError(f"`language` must be 'ja' or 'en', not {language!r}")
    japan = prefectures()
    focus = None if prefecture is None else japan.names[japan.indices([prefecture])[0]]

    tree, mentions = PlaceTree(), records_of(found.mention_columns())
    answers = records_of(found.columns())
    # Masking comes before a text is cut short: half a number is no match.
    texts = masked(texts, show_addresses=show_addresses)
    if not show_addresses:
        hide_homes(answers, mentions, texts)
    placements = place_all(answers, mentions, tree)
    expected = expected and found.regions.names == japan.names
    if expected:
        counts = found.expected_counts().round().astype(int).tolist()
        texts_at = dict(enumerate(counts, FIRST_PREFECTURE))
    else:
        texts_at = Counter(each.node for each in placements if each.role == ANSWER)
    quoted = _choose_quoted(texts, found.answered | found.abroad)
    quotes = _quotes(texts, quoted)
    labels = tomllib.loads((_TEMPLATES / "labels.toml").read_text("utf-8"))
    data = {
        "language": language,
        "labels": labels,
        "tiles": TILES,
        "nodes": list(map(_node_json, tree.nodes)),
        "opening": tree.opening(texts_at, focus)._asdict(),
        "placements": _placements_json(placements),
        "shares": _shares(found) if expected else None,
        "withEvidence": np.flatnonzero(found.has_evidence).tolist() if expected else None,
        "geotagged": [row for row, answer in enumerate(answers) if answer["geotagged"]],
        "showsAddresses": show_addresses,
        "credits": found.credits,
        "texts": quotes,
        "rowNumbers": numbers,
        "copies": reposts,
        "formula": FORMULA,
        "around": surroundings(tree.points_with_texts()),
        "leftOut": int(left_out),
        "marks": _marks(mentions, quotes),
        "time": None if times is None else _time_json(times, len(texts)),
    }
    page = _render(title, data)
    with replacing(path) as file:
        file.write(page)
    return int(quoted.sum())


def check_explorer(path: StrPath, rows: int = 0) -> None:
    """Refuse a page that `write_explorer` would refuse, before the work of locating."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"{path}: the page's name must end in .html")
    if rows > MOST_ROWS:
        raise ValueError(f"a page holds at most {MOST_ROWS:,} texts, not {rows:,}; split them")


def _choose_quoted(texts: list[str], located: Mask) -> Mask:
    """As many texts as the limits allow, at random but the located ones first."""
    shuffled = np.random.default_rng(0).permutation(len(texts))
    order = shuffled[np.argsort(~located[shuffled], kind="stable")][:MOST_QUOTED]
    characters = np.cumsum([min(len(texts[row]), LONGEST_QUOTE) for row in order])
    quoted = np.zeros(len(texts), dtype=bool)
    quoted[order[characters <= MOST_QUOTED_CHARACTERS]] = True
    return quoted


def _quotes(texts: list[str], quoted: Mask) -> list[str | None]:
    """Each text as the page shows it, or None."""
    quotes: list[str | None] = [None] * len(texts)
    for row in np.flatnonzero(quoted).tolist():
        text = texts[row]
        quotes[row] = showable(text[:LONGEST_QUOTE]) + ("…" if len(text) > LONGEST_QUOTE else "")
    return quotes


def _marks(mentions: list[dict[str, Any]], quotes: list[str | None]) -> dict[int, list[Any]]:
    """The start, end, name, and role or type of each mention in a quote, by row."""
    marks: dict[int, list[Any]] = {}
    for mention in mentions:
        if quotes[mention["row"]] is not None and mention["end"] <= LONGEST_QUOTE:
            mark = [mention[field] for field in ("start", "end", "name")]
            mark.append(mention["role" if mention["type"] == "place" else "type"])
            marks.setdefault(mention["row"], []).append(mark)
    return marks


def _node_json(node: Node) -> dict[str, Any]:
    plain = {"kind": node.kind, "name": node.name, "parent": node.parent, "point": node.point}
    if node.outline is None:
        return plain
    # Leaflet fills by the even-odd rule, so shells and holes can share one list.
    rings = shapely.get_rings(shapely.get_parts(node.outline))
    return plain | {
        "rings": [shapely.get_coordinates(ring)[:-1, ::-1].round(4).tolist() for ring in rings],
        "box": corners(mainland(node.outline)),
    }


def _placements_json(placements: list[Placement]) -> dict[str, list[Any]]:
    return {
        "row": [each.row for each in placements],
        "node": [each.node for each in placements],
        "probability": [each.probability and round(each.probability, 4) for each in placements],
        "role": [each.role for each in placements],
        "radius": [each.radius_km for each in placements],
    }


def _shares(found: Locations) -> str:
    """For each text with evidence, its probability for each prefecture, as a byte, in Base64."""
    # Rounding the running totals keeps the many small probabilities from all falling to zero.
    totals = (255 * found.probabilities[found.has_evidence].cumsum(axis=0, dtype=float)).round()
    rounded = np.diff(totals, axis=0, prepend=0)
    return base64.b64encode(rounded.clip(0, 255).astype(np.uint8).tobytes()).decode()


def _time_json(cells: Iterable[object], rows: int) -> dict[str, Any] | None:
    """Times as minutes from 1970, with the bar that each one falls in."""
    times = read_times(cells)
    check_length(times, "times", rows)
    if not rows:
        return None
    unit, edges = bar_edges(times)
    return {
        "unit": unit,
        "edges": edges.astype(np.int64).tolist(),
        "minutes": np.where(np.isnat(times), np.array(None), times.astype(np.int64)).tolist(),
        "bars": (edges.searchsorted(times, side="right") - 1).tolist(),
    }


def _render(title: str, data: dict[str, Any]) -> bytes:
    """The page. The users' texts travel only inside the packed data, so none becomes markup."""
    packed = showable(json.dumps(data, ensure_ascii=False, separators=(",", ":")))
    library = Path(leaflet.BASE_DIR)
    own = [(_TEMPLATES / name).read_text("utf-8") for name in _SCRIPTS]
    leaflet_script = (library / "leaflet.js").read_text("utf-8").split("//# sourceMappingURL")[0]
    scripts = [leaflet_script, "\n".join(own)]
    hashes = [base64.b64encode(hashlib.sha256(script.encode()).digest()) for script in scripts]
    return render_page(
        "explore.html",
        glyphs=packed,
        timed=data["time"] is not None,
        title=title,
        roles=ROLES,
        tiles=TILES,
        leaflet_style=Markup((library / "leaflet.css").read_text("utf-8")),
        scripts=list(map(Markup, scripts)),
        script_hashes=[digest.decode() for digest in hashes],
        data=base64.b64encode(gzip.compress(packed.encode(), compresslevel=4, mtime=0)).decode(),
    )
