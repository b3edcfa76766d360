"""Hiding what tells who wrote a text."""

from geoloc_rs.places.linker import linker_for
from geoloc_rs.support.columns import Texts


def masked(texts: Texts, *, show_addresses: bool = False) -> list[str]:
    """Hide URLs, handles, e-mail addresses, coordinates, and telephone, card and house numbers.

    Args:
        texts: The texts.
        show_addresses: Whether to leave house numbers and coordinates readable.

    Returns:
        Each text with ＊ for every hidden code point, so that spans still fit.

    Example:
        >>> masked(["@taro 札幌なう 090-0000-0000", "金沢市広坂1丁目 2-3"])
        ['＊＊＊＊＊ 札幌なう ＊＊＊＊＊＊＊＊＊＊＊＊＊', '金沢市広坂1丁目 ＊＊＊']
    """
    links = linker_for().link(texts, -1)
    return links.core.masked(links.texts, show_addresses)
