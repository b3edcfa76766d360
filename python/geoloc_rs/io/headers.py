"""Column names: what the usual ones mean, and which row of a sheet holds them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from statistics import median_low
from typing import Any

from geoloc_rs.io.options import ReadOptions

Row = Sequence[Any]

TOP = 100  # rows searched for the header
_TITLES = 6  # rows in a block of titles

USUAL = {
    "text": "full_text tweet tweet_text post content body comment message review "
    "本文 テキスト 投稿 投稿内容 投稿本文 投稿文 ツイート ツイート本文 ツイート内容 ポスト "
    "ポスト本文 内容 コメント 文章 口コミ レビュー 自由記述 自由回答",
    "label": "prefecture pref prefecture_name pref_name prefecture_code pref_code "
    "都道府県 都道府県名 都道府県コード 県名 県 ラベル 正解",
    "lat": "latitude 緯度 北緯",
    "lon": "longitude lng long 経度 東経",
}


def _folded(name: str) -> str:
    return re.sub(r"\(.*\)|[\s_-]", "", unicodedata.normalize("NFKC", name)).casefold()


def matching(columns: Iterable[str], *names: str) -> list[str]:
    """The columns called one of `names`, but for case, width, spaces and a note in brackets."""
    wanted = set(map(_folded, names))
    return [column for column in columns if _folded(column) in wanted]


def playing(role: str, columns: Collection[str]) -> list[str]:
    """The columns that go by the plain name of `role`, or else by a usual one."""
    if role in columns:
        return [role]
    return matching(columns, role) or matching(columns, *USUAL[role].split())


def find_columns(columns: Collection[str], role: str, given: str | None) -> list[str]:
    """The columns called `given`, or else playing `role`; failing that, by a dotted name's end."""
    for depth in range(1 + max((column.count(".") for column in columns), default=0)):
        ends = [(column.split(".", depth)[-1], column) for column in columns]
        names = [end for end, _ in ends]
        if given is None:
            found = playing(role, names) if role in USUAL else []
        else:
            found = [given] if given in names else matching(names, given)
        if found:
            return [column for end, column in ends if end in found]
    return []


def free_name(name: str, taken: Collection[str]) -> str:
    """`name`, or else the first of `name_2`, `name_3`... that is not taken in any letter case."""
    lowered = {other.lower() for other in taken}
    free, number = name, 1
    while free.lower() in lowered:
        number += 1
        free = f"{name}_{number}"
    return free


def filled(row: Row) -> int:
    """The number of cells that are not blank."""
    return sum(1 for cell in row if str(cell).strip())


def names_text(row: Row, options: ReadOptions) -> bool:
    """Whether a cell is the name that the user gave for the text column, or else a usual one."""
    names = [cell.strip() for cell in row if isinstance(cell, str) and len(cell) < 200]
    given = options.text_column
    return bool(matching(names, *given) if given else playing("text", names))


def header_index(rows: Sequence[Row], options: ReadOptions) -> int:
    """Which of a sheet's first rows is the header, or -1 if the user says that none is.

    It is the first row that is no title. A title is clearly narrower than the rows below it, so a
    row of data is never passed over because a later one looks like a header.
    """
    if options.header_row is not None:
        return options.header_row - 1
    used = [at for at, row in enumerate(rows) if filled(row)]
    # The first column always counts, since pandas and R leave it unnamed.
    widths = [1 + filled(rows[at][1:]) for at in used]
    for nth, (at, below) in enumerate(pairwise(used)):
        narrow = 3 * widths[nth] <= 2 * median_low(widths[nth + 1 :])
        # "Exported,2024-01-01" is a title only above a gap or an unmistakable header.
        header_follows = widths[nth + 1] > widths[nth] and names_text(rows[below], options)
        gap_follows = any(not filled(row) for row in rows[at + 1 : at + _TITLES])
        if names_text(rows[at], options):
            is_title = filled(rows[at]) == 1 and header_follows
        else:
            is_title = narrow and (filled(rows[at]) == 1 or gap_follows or header_follows)
        if not is_title:
            return at
    return used[-1] if used and names_text(rows[used[-1]], options) else next(iter(used), 0)


def column_names(header: Row) -> list[str]:
    """Distinct, trimmed names; a blank one is named after its position."""
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = str(cell).strip() or f"column_{number}"
        names.append(free_name(name, names) if name in names else name)
    return names
