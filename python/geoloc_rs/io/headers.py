"""Column names: what the usual ones mean, and which row of a sheet holds them."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from statistics import mode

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


def free_name(name: str, taken: Collection[str]) -> str:
    """`name`, or else the first of `name_2`, `name_3`... that is not taken in any letter case."""
    lowered = {other.lower() for other in taken}
    free, number = name, 1
    while free.lower() in lowered:
        number += 1
        free = f"{name}_{number}"
    return free


def filled(row: Sequence[object]) -> int:
    """The number of cells that are not blank."""
    return sum(1 for cell in row if str(cell).strip())


def names_text(row: Sequence[object]) -> bool:
    """Whether a cell is a known name for the text column."""
    return bool(playing("text", [cell for cell in row if isinstance(cell, str) and len(cell) < 40]))


def header_index(rows: Sequence[Sequence[object]]) -> int:
    """Which of a sheet's first rows is the header; the ones above it are titles."""
    counts = [filled(row) for row in rows]
    named = [at for at, row in enumerate(rows) if names_text(row)]
    for at in [at for at in named if counts[at] > 1][:1] or named[:1]:
        # Below an equally full row, "comment" is more likely a value than a name.
        if at == 0 or counts[at - 1] == 0 or counts[at] > max(counts[:at]):
            return at
    # One row with stray separators must not pass for the header.
    length = mode([len(row) for row in rows if filled(row) > 1] or [0])
    most = max((filled(row) for row in rows if len(row) == length), default=0)
    for at, row in enumerate(rows):
        # pandas and R leave the column of row labels unnamed.
        if 3 * counts[at] > 2 * most or 0 < filled(row[1:]) == most - 1:
            return at
    return 0


def column_names(header: Sequence[object]) -> list[str]:
    """Distinct, trimmed names; a blank one is named after its position."""
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = str(cell).strip() or f"column_{number}"
        names.append(free_name(name, names) if name in names else name)
    return names
