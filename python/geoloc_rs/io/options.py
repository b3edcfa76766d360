"""The user's choices for reading files."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. What is left out is found from the file itself.

    Attributes:
        sheet: The name of a workbook's sheet, or its number from 1.
        encoding: That of a text file, such as "cp932".
        header_row: The row that names the columns, counted from 1, or 0 if none does.
        text_column: The column or columns of the text. In JSON, a dotted name such as
            "comments.text" reaches into nested records.
        other_columns: Any other dotted names to reach.

    Example:
        >>> ReadOptions(encoding="cp932", text_column="本文").text_column
        ('本文',)
    """

    sheet: str | int | None = None
    encoding: str | None = None
    header_row: int | None = None
    text_column: Sequence[str] = ()
    other_columns: Sequence[str] = ()

    def __post_init__(self) -> None:
        for field in ("text_column", "other_columns"):
            names = getattr(self, field)
            object.__setattr__(self, field, (names,) if isinstance(names, str) else tuple(names))
        if (self.header_row or 0) < 0:
            raise ValueError(f"`header_row` must be 0 or more, not {self.header_row}")
        try:
            "\n".encode(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f"unknown `encoding` {self.encoding!r}; try utf-8 or cp932") from None
