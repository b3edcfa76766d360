"""Cutting a text down to the parts around its mentions."""

from collections.abc import Iterable

Piece = tuple[str, bool]
"""A run of text, and whether it is a mention."""

_BUDGET = 300
_CONTEXT = 30
_GAP: Piece = (" … ", False)


def excerpt(text: str, spans: Iterable[tuple[int, int]]) -> list[Piece]:
    """At most 300 characters of `text`, in pieces, with an ellipsis for what is left out."""
    marks = _merge((max(start, 0), min(end, len(text))) for start, end in spans)
    around = [(max(start - _CONTEXT, 0), min(end + _CONTEXT, len(text))) for start, end in marks]
    windows = _merge(around) if marks and len(text) > _BUDGET else [(0, len(text))]
    pieces: list[Piece] = []
    position, budget = 0, _BUDGET
    for start, end in windows:
        if budget <= _CONTEXT:
            break
        end = min(end, start + budget)
        budget -= end - start
        if start > position:
            pieces.append(_GAP)
        position = start
        for left, right in marks:
            if start <= left < end:
                pieces += [(text[position:left], False), (text[left : min(right, end)], True)]
                position = right
        pieces.append((text[position:end], False))
        position = end
    if position < len(text):
        pieces.append(_GAP)
    return [piece for piece in pieces if piece[0]]


def _merge(spans: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    """Sorted spans, with those that overlap joined and empty ones dropped."""
    merged: list[tuple[int, int]] = []
    for start, end in sorted(span for span in spans if span[0] < span[1]):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
