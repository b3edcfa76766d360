"""Hiding what tells who wrote a text."""

from geoloc_rs import _core
from geoloc_rs.support.columns import Texts, as_texts
from geoloc_rs.support.resources import threads


def masked(texts: Texts, n_jobs: int | None = -1) -> list[str]:
    """Hide URLs, handles, e-mail addresses, and telephone, card and house numbers.

    Args:
        texts: The texts.
        n_jobs: The cores to use.

    Returns:
        Each text with ＊ for every hidden code point, so that spans still fit.

    Example:
        >>> masked(["@taro 札幌なう 090-0000-0000"])
        ['＊＊＊＊＊ 札幌なう ＊＊＊＊＊＊＊＊＊＊＊＊＊']
    """
    return _core.mask(as_texts(texts), threads(n_jobs))
