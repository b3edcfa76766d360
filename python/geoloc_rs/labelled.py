"""A table's rows as labelled examples."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from geoloc_rs.io.headers import matching
from geoloc_rs.io.tables import Table
from geoloc_rs.places.linker import Linker, linker_for
from geoloc_rs.regions import prefectures
from geoloc_rs.support.arrays import Indices
from geoloc_rs.tables import read_keys, read_points, read_texts, text_columns
from geoloc_rs.training.labels import (
    UNKNOWN,
    Labelling,
    labels_from_names,
    labels_from_points,
    labels_from_profiles,
)

# The columns that are taken for groups, best first. Case, spaces and underscores do not count.
_GROUPS = """
    group author author_id user_id user_id_str account_id member_id reviewer_id respondent_id uid
    author_did author_channel_id ユーザーID ユーザID 投稿者ID アカウントID 会員ID 回答者ID
    screen_name user_screen_name username author_username author_name author_handle handle acct
    user account reviewer respondent poster writer nickname from_user
    ユーザー名 ユーザ名 ユーザー ユーザ ユーザーネーム スクリーンネーム 投稿者 投稿者名
    アカウント アカウント名 ニックネーム 回答者 著者 作者 発言者
""".split()  # noqa: SIM905
_SOURCES = "`label`, `lat` with `lon`, or `profile`"


class NoLabelsError(ValueError):
    """No row of a table has a label."""


@dataclass(frozen=True)
class Columns:
    """Which columns play which part. Those left out are found by their names.

    Attributes:
        text: The columns that hold the text.
        label: The column of regions' names.
        lat: With `lon`, the coordinates to take labels from; the default if there is no `label`.
        lon: The longitudes.
        profile: The profiles' locations to take labels from.
        by: The authors, whose texts are read as one.
        group: Rows that must not be split apart; by default the column `group`, else one with a
            usual name for authors, such as `user_id` or 投稿者.

    Example:
        >>> Columns(text=["本文"], profile="居住地").profile
        '居住地'
    """

    text: Sequence[str] = ()
    label: str | None = None
    lat: str | None = None
    lon: str | None = None
    profile: str | None = None
    by: str | None = None
    group: str | None = None


@dataclass(frozen=True, eq=False)
class Labelled:
    """The rows of a table that have a label.

    Attributes:
        texts: Each one's text.
        labels: Its region.
        by: Its author, if those were asked for.
        groups: Its group, if there are any.
        rows: Its position in the table.
        columns: The columns that were used.
        summary: How many rows have no label, why, and where the first one is.
    """

    texts: list[str]
    labels: list[str]
    by: list[str] | None
    groups: list[str] | None
    rows: Indices
    columns: Columns
    summary: str


def read_labelled(
    table: Table, columns: Columns | None = None, linker: Linker | None = None
) -> Labelled:
    """Take the texts, labels, authors and groups from a table.

    Args:
        table: A table that `open_tables` opened.
        columns: Which columns to use; by default they are found by their names.
        linker: Brings the regions, and reads the profiles; by default the built-in one.

    Returns:
        The rows that have a label.

    Raises:
        NoLabelsError: If none has.

    Example:
        >>> from geoloc_rs.io.tables import open_tables
        >>> with open("posts.csv", "w", encoding="utf-8") as file:
        ...     print("本文,都道府県,投稿者", file=file)
        ...     print("雪かき,北海道,a", file=file)
        >>> with open_tables("posts.csv") as table:
        ...     rows = read_labelled(table)
        >>> rows.texts, rows.labels, rows.groups
        (['雪かき'], ['北海道'], ['a'])
    """
    columns, linker = _resolved(table, columns or Columns()), linker or linker_for()
    labelling = _labelling(table, columns, linker)
    usable, summary = labelling.usable, str(labelling)
    rows = np.flatnonzero(usable)
    if not table.count():
        raise NoLabelsError("there are no rows, only a header")
    if not usable.all():
        summary += f"; the first without one is {table.place(int(usable.argmin()))}"
    if not len(rows):
        raise NoLabelsError(f"{summary}. Choose {_SOURCES}, or name other regions with `regions`")
    # Labels of other regions often share a name or two with the prefectures, such as 北海道.
    strangers = labelling.problems.get(UNKNOWN, 0) if columns.label is not None else 0
    if strangers > len(rows) and linker.regions.names == prefectures().names:
        raise ValueError(
            f"{summary}. Most labels are not prefectures; name their regions with `regions`, "
            "or read addresses with `profile`"
        )
    by, groups = (
        None if name is None else read_keys(table, name)[rows].to_list()
        for name in (columns.by, columns.group)
    )
    texts = read_texts(table, columns.text)[rows].to_list()
    labels = [label for label in labelling.labels if label is not None]
    return Labelled(texts, labels, by, groups, rows, columns, summary)


def label_sources(columns: Columns) -> list[str]:
    """The columns that the labels come from."""
    sources = columns.label, columns.lat, columns.lon, columns.profile
    return [name for name in sources if name is not None]


def refuse_leak(columns: Columns, *inputs: str | None) -> None:
    """Refuse a column that gives the labels and would also be read or grouped by."""
    if both := [name for name in label_sources(columns) if name in inputs]:
        raise ValueError(
            f"column {both[0]!r} is the labels' source, so it cannot also be an input; "
            "choose another column for one of them"
        )


def _resolved(table: Table, given: Columns) -> Columns:
    by_point = given.lat is not None or given.lon is not None
    if (given.label is not None) + by_point + (given.profile is not None) > 1:
        raise ValueError(f"labels have one source; choose {_SOURCES}")
    text = text_columns(table, given.text)
    label = lat = lon = None
    profile = table.column("profile", given.profile, required=False)
    if profile is None and not by_point:
        label = table.column("label", given.label, required=False)
    if profile is None and label is None:
        lat = table.column("lat", given.lat, required=by_point)
        if lat is None:
            raise ValueError(f"no labels among {', '.join(table.columns)}; choose {_SOURCES}")
        lon = table.column("lon", given.lon)
    by = table.column("by", given.by, required=False)
    group = table.column("group", given.group, required=False)
    if group is None:
        group = _usual_group(
            [name for name in table.columns if name not in (*text, label, profile)]
        )
    columns = Columns(text, label, lat, lon, profile, by, group)
    refuse_leak(columns, *text, by, group)
    return columns


def _usual_group(columns: list[str]) -> str | None:
    """The best column of groups. A flattened `user.id` counts as `user_id`."""
    undotted = {column.replace(".", "_"): column for column in columns}
    return next((undotted[found] for name in _GROUPS for found in matching(undotted, name)), None)


def _labelling(table: Table, columns: Columns, linker: Linker) -> Labelling:
    if columns.lat is not None and columns.lon is not None:
        points = read_points(table, (columns.lat, columns.lon))
        return labels_from_points(points[:, 0], points[:, 1], linker.regions)
    cells = read_texts(table, label_sources(columns))
    if columns.profile is not None:
        return labels_from_profiles(cells, linker=linker)
    return labels_from_names(cells, linker.regions)
