"""Finds place names and links them in context. `rust/places/src/lib.rs` lists the steps."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, reduce
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from geoloc_rs import _core
from geoloc_rs.io import archive
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.places.dialect import FOUND, builtin_forms
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.geotags import Geotags
from geoloc_rs.places.layout import layout
from geoloc_rs.places.near import Near, expected, labels_of
from geoloc_rs.regions import RegionSet, japan, prefectures
from geoloc_rs.results.mention import Alternative, Mention
from geoloc_rs.results.schema import names_of
from geoloc_rs.support.arrays import Doubles, Floats, Mask
from geoloc_rs.support.columns import Texts, as_texts
from geoloc_rs.support.resources import threads

Knowledge = Gazetteer | StrPath | Sequence[StrPath] | None


class Linker:
    """Tells where texts point, from the place names in them.

    Args:
        gazetteer: A `Gazetteer` to use alone, or the path of a gazetteer file or a table of names
            to add to the built-in one, or a list of paths. A table's names override earlier ones.
        regions: The regions to answer with; by default the prefectures.
        near: The regions, areas such as 関東, or municipalities that the user expects. They settle
            shared names.
        weights: What was fitted; by default the built-in weights.

    Example:
        >>> [mention] = Linker(near="広島県").mentions(["府中で飲む"])[0]
        >>> mention.surface, mention.prefecture
        ('府中', '広島県')
    """

    def __init__(
        self,
        gazetteer: Knowledge = None,
        regions: RegionSet | None = None,
        near: Near = None,
        weights: _core.Weights | None = None,
    ) -> None:
        self.gazetteer = as_gazetteer(gazetteer)
        self.regions = regions or prefectures()
        self._expected = expected(near, self.regions, self.gazetteer)
        self.near = self._expected.names
        self._weights = weights
        people = np.maximum(self.regions.weights, 1e-6 * self.regions.weights.max())
        self.prior: Doubles = people / people.sum()
        """Each region's probability before a text is read: its share of the people."""

    def link(
        self, texts: Texts, n_jobs: int | None = None, geotags: Doubles | None = None
    ) -> Links:
        """Link a batch.

        Args:
            texts: The texts.
            n_jobs: The cores that share a large batch. They never change a result.
            geotags: The latitude and longitude that each text was sent from, or NaN. They favour
                the meanings that lie near, and settle each mention's `on_site`.

        Returns:
            The probabilities and the mentions.

        Example:
            >>> links = Linker().link(["札幌なう", "パリなう", "ねむい"])
            >>> links.has_evidence.tolist(), links.mentions(1)[0].country
            ([True, True, False], 'FR')
        """
        texts = as_texts(texts)
        sent = None if geotags is None else Geotags(geotags, self.regions)
        points = None if sent is None else (sent.points, sent.positions)
        return Links(self, texts, sent, self.core.link(texts, points, threads(n_jobs)))

    def mentions(self, texts: Texts) -> list[list[Mention]]:
        """Find and link the place names of a batch.

        Args:
            texts: The texts.

        Returns:
            Each text's mentions, in order.

        Example:
            >>> [mention.entity for mention in Linker().mentions(["札幌から那覇へ"])[0]]
            ['札幌市', '那覇市']
        """
        return self.link(texts).all_mentions()

    def with_places(self, gazetteer: Knowledge = None, near: Near = None) -> Self:
        """This linker with more names, or another expected area."""
        if gazetteer is None and near is None:
            return self
        known = as_gazetteer(gazetteer, self.gazetteer)
        return type(self)(known, self.regions, self.near if near is None else near, self._weights)

    def to_state(self) -> dict[str, Any]:
        """What a model file stores: the user's own names, the regions and `near`."""
        return {
            "gazetteer": self.gazetteer.to_state(),
            "regions": self.regions.to_state(),
            "near": self.near,
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `to_state`, as any release wrote it."""
        gazetteer = Gazetteer.from_state(state["gazetteer"])
        return cls(gazetteer, RegionSet.from_state(state["regions"]), state["near"])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.gazetteer, self.regions, self.near, self._weights)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @cached_property
    def core(self) -> _core.Linker:
        """The linker itself, which indexes the gazetteer when it is first needed."""
        regions = layout(self.gazetteer, self.regions, self.prior, self._expected)
        weights, dialect = self._weights or _shipped_weights(), builtin_forms().matcher
        return _core.Linker(self.gazetteer.core, weights, dialect, regions)


@dataclass(eq=False)
class Links:
    """The linker's results. They stay in the core, and each field is made when it is asked for.

    Attributes:
        linker: What found them.
        texts: The batch.
        geotags: Where the texts were sent from, if that was given.
        core: The results.
    """

    linker: Linker
    texts: list[str]
    geotags: Geotags | None
    core: _core.Links

    @property
    def regions(self) -> RegionSet:
        """The regions that the texts may be set in."""
        return self.linker.regions

    @property
    def prior(self) -> Doubles:
        """Each region's probability before a text is read."""
        return self.linker.prior

    @cached_property
    def log_lifts(self) -> Floats:
        """For each text and region, the log of its probability over its prior, if not abroad."""
        return self.core.log_lifts(len(self.regions))

    @cached_property
    def abroad(self) -> Floats:
        """For each text, the probability that it is set abroad."""
        return self.core.abroad()

    @cached_property
    def has_evidence(self) -> Mask:
        """Which texts have a mention that points to a region, or abroad."""
        return self.core.has_evidence()

    @cached_property
    def dialect(self) -> NDArray[Any]:
        """A record for each dialect form, in order: its `text`, `start`, `end` and `form`."""
        return self.core.dialect().view(FOUND)

    def mentions(self, text: int) -> list[Mention]:
        """The mentions of one text, in order."""
        return _mentions(self.core.mentions(text, names_of(Mention)))

    def all_mentions(self) -> list[list[Mention]]:
        """The mentions of every text."""
        columns = self.columns(["row", *names_of(Mention)])
        found: list[list[Mention]] = [[] for _ in self.texts]
        for row, mention in zip(columns.pop("row"), _mentions(columns), strict=True):
            found[row].append(mention)
        return found

    def columns(self, fields: Iterable[str], *, weak: bool = False) -> dict[str, list[Any]]:
        """Some fields of every mention; with `weak`, also of the spans that are likelier no names.

        Beside those of `Mention`, there are `row`, `group`, `prominence`, `roles`, `site_codes`.
        """
        return self.core.mention_columns(list(fields), weak)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.linker.link, (self.texts, None, self.geotags and self.geotags.points)


def _mentions(columns: dict[str, list[Any]]) -> list[Mention]:
    columns["candidates"] = list(map(tuple, columns["candidates"]))
    rivals = columns["alternatives"]
    columns["alternatives"] = [tuple(Alternative(**each) for each in own) for own in rivals]
    return list(map(Mention, *columns.values()))


def linker_for(
    gazetteer: Knowledge = None, regions: RegionSet | None = None, near: Near = None
) -> Linker:
    """A `Linker`, shared with the recent callers that asked for the same."""
    return _shared(as_gazetteer(gazetteer), regions or prefectures(), labels_of(near))


def as_gazetteer(source: Knowledge, base: Gazetteer | None = None) -> Gazetteer:
    """A gazetteer as it is, or files added to `base`, by default the built-in one."""
    if isinstance(source, Gazetteer):
        return source
    base = Gazetteer.builtin() if base is None else base
    if source is None:
        return base
    paths = [source] if isinstance(source, str | os.PathLike) else source
    return _merged(base, tuple((os.fspath(path), _stamp(path)) for path in paths))


def _stamp(path: StrPath) -> tuple[int, ...]:
    status = os.stat(path)  # noqa: PTH116 (a Path would take longer than locating a text)
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@cache
def _shipped_weights() -> _core.Weights:
    return _core.Weights.shipped(japan.DATA)


@lru_cache(maxsize=8)
def _shared(gazetteer: Gazetteer, regions: RegionSet, near: tuple[str, ...]) -> Linker:
    return Linker(gazetteer, regions, near)


@lru_cache(maxsize=2)
def _merged(base: Gazetteer, files: tuple[tuple[str, tuple[int, ...]], ...]) -> Gazetteer:
    return reduce(Gazetteer.merged, (_read(path) for path, _ in files), base)


def _read(path: str) -> Gazetteer:
    if archive.is_archive(path):
        return Gazetteer.load(path)
    # Reading a table takes Polars.
    from geoloc_rs.places.name_table import read_places

    return read_places(path)
