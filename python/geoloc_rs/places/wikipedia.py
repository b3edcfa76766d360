"""A gazetteer from dumps of Japanese Wikipedia. `rust/wikipedia` does the reading."""

import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from geoloc_rs import _core
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.places.entity import PRECISIONS, Entity, Form, Precision, Spelling
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.regions import codes, prefectures
from geoloc_rs.support.progress import task
from geoloc_rs.support.resources import threads

_QUALIFIER = re.compile(r" \([^(]*\)$")


class _Page(NamedTuple):
    title: str
    kind: str
    sites: list[int]
    domestic: bool
    lat: float
    lon: float
    links: int
    anchors: list[tuple[str, int]]


def build(
    dumps: StrPath | Iterable[StrPath], *, shinra: StrPath | None = None, n_jobs: int | None = -1
) -> Gazetteer:
    """The places of Japanese Wikipedia, spelled as its links spell them.

    Args:
        dumps: CirrusSearch content dumps or pages-articles XML: gzip, bzip2 or plain.
        shinra: SHINRA's labels, to say which pages are geographic in place of their own signs.
        n_jobs: The number of threads; -1 is one for each core.

    Returns:
        The gazetteer, to save or to merge onto the built-in one.

    Example:
        >>> with open("jawiki.xml", "w", encoding="utf-8") as file:
        ...     print("<mediawiki><page><title>星見山</title><ns>0</ns><id>1</id>", file=file)
        ...     print("<revision><text>星見山は、長野県にある山。</text></revision>", file=file)
        ...     print("</page></mediawiki>", file=file)
        >>> gl.locate("星見山に登った", gazetteer=build("jawiki.xml")).region
        '長野県'
    """
    paths = [os.fspath(p) for p in ([dumps] if isinstance(dumps, str | os.PathLike) else dumps)]
    if not paths:
        raise ValueError("no dump was given; name at least one file")
    pages = _read(paths, None if shinra is None else os.fspath(shinra), threads(n_jobs))
    gazetteer = Gazetteer.from_entities(_entities(pages))
    if len(gazetteer.points("abroad").names) == len(gazetteer):
        others = " and the other dumps" * (len(paths) > 1)
        raise ValueError(
            f"no place in Japan was found in {paths[0]}{others}; "
            "give a dump of Japanese Wikipedia's articles (jawiki)"
        )
    return gazetteer


def _read(paths: list[str], shinra: str | None, workers: int) -> list[_Page]:
    size = sum(Path(path).stat().st_size for path in [*paths, shinra] if path is not None)
    with task("Reading Wikipedia", size) as advance:
        shown = 0

        def report(done: int) -> None:
            nonlocal shown
            advance(done - shown)
            shown = done

        pages = _core.read_wikipedia(paths, shinra, _addresses(), workers, report)
    return list(map(_Page._make, pages))


def _addresses() -> list[tuple[str, int]]:
    builtin = Gazetteer.builtin()
    return [(name, codes.of_prefecture(at)) for at, name in enumerate(prefectures().names)] + [
        (entity.name, code) for code, entity in builtin.municipalities.items()
    ]


def _entities(pages: list[_Page]) -> Iterator[Entity]:
    """Empties `pages` as it goes, so that a place is never in memory twice."""
    pages.reverse()
    homes = prefectures().at([page.lat for page in pages], [page.lon for page in pages])
    for home in reversed(homes.tolist()):
        page = pages.pop()
        sites = _sites(page, home)
        if not sites and page.domestic:
            continue
        kind = page.kind if sites else "abroad"
        precision = PRECISIONS.get(page.kind, Precision.POINT)
        yield Entity(
            page.title,
            kind,
            _shares(sites),
            # A company's fame says nothing of where the people who name it are.
            0 if kind == "company" else min(math.log10(1 + page.links), 5),
            _spellings(page),
            page.lat,
            page.lon,
            Precision.REGION if math.isnan(page.lat) else precision,
        )


def _sites(page: _Page, home: int) -> list[int]:
    """Where a page lies, given the position of the prefecture at its coordinates, or -1."""
    if home >= 0:
        return page.sites or [codes.of_prefecture(home)]
    return page.sites if page.domestic or math.isnan(page.lat) else []


def _shares(sites: list[int]) -> dict[int, float]:
    """The same weight for each prefecture, however many of its municipalities are named."""
    named = Counter(map(codes.prefecture_index, sites))
    return {code: 1 / named[codes.prefecture_index(code)] for code in sites}


def _spellings(page: _Page) -> list[Spelling]:
    name = _QUALIFIER.sub("", page.title)

    def form(anchor: str) -> Form:
        if anchor in (name, page.title):
            return Form.NAME
        return Form.SHORT if name.startswith(anchor) else Form.ALIAS

    return [Spelling(text, form(text), links) for text, links in [(name, 0), *page.anchors]]
