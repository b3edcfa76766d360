"""Labelled texts with what is known about each."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from geoloc_rs.results.mention import Mention
from geoloc_rs.support.checks import check_length
from geoloc_rs.support.columns import Column, as_list, as_texts, is_missing

Mentions = Iterable[Sequence[Mention]]
MentionLists = Sequence[Sequence[Mention]]


class MentionSource(Protocol):
    """Anything that links the places in texts, as `Linker` does."""

    def mentions(self, texts: list[str], /) -> MentionLists:
        """Each text's mentions."""


class Examples(NamedTuple):
    """Labelled texts for `EntityTransformer`, as columns of equal length.

    Args:
        texts: The documents.
        labels: Each one's region.
        locations: The location in each author's profile.
        mentions: Each text's mentions, such as gold links, to use in place of a linker's.

    Example:
        >>> from geoloc_rs.transformer import Examples
        >>> valid = Examples(["雪だ", "海だ"], ["北海道", "沖縄県"], locations=["札幌", ""])
        >>> valid.labels
        ['北海道', '沖縄県']
    """

    texts: Column
    labels: Column
    locations: Column | None = None
    mentions: Mentions | None = None


def checked(examples: Examples) -> Examples:
    """The same examples as lists, unless their columns do not fit together."""
    texts, locations, mentions = columns(examples.texts, examples.locations, examples.mentions)
    labels = as_list(examples.labels)
    check_length(labels, "labels", len(texts))
    if not texts:
        raise ValueError("there are no texts")
    if any(missing := list(map(is_missing, labels))):
        raise ValueError(f"the label at position {missing.index(True):,} is missing; drop that row")
    return Examples(texts, labels, locations, mentions)


def columns(
    texts: Column, locations: Column | None, mentions: Mentions | None
) -> tuple[list[str], list[str] | None, MentionLists | None]:
    """Check the columns that a prediction takes."""
    texts = as_texts(texts)
    if locations is not None:
        locations = as_texts(locations)
        check_length(locations, "locations", len(texts))
    if mentions is not None:
        mentions = list(mentions)
        check_length(mentions, "lists of mentions", len(texts))
        for position, (text, row) in enumerate(zip(texts, mentions, strict=True)):
            if stray := [m for m in row if m.start < 0 or text[m.start : m.end] != m.surface]:
                raise ValueError(
                    f"the text at position {position:,} does not have {stray[0].surface!r} at "
                    f"{stray[0].start}..{stray[0].end}; count code points of the original text"
                )
    return texts, locations, mentions
