"""From texts to answers, with no import that would slow the first one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache, partial
from typing import Any, Self, overload

import numpy as np

from geoloc_rs import _core
from geoloc_rs.evidence.documents import Documents
from geoloc_rs.model.answers import Answers
from geoloc_rs.model.decision import check_decision
from geoloc_rs.model.model import Model
from geoloc_rs.places.linker import Knowledge, Linker, linker_for
from geoloc_rs.places.near import Near
from geoloc_rs.regions import RegionSet
from geoloc_rs.results.location import Location
from geoloc_rs.results.locations import Locations, pandas_index
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.support.background import shared_out
from geoloc_rs.support.columns import Column, Texts, as_list, as_texts, is_column
from geoloc_rs.support.pickling import fields_only
from geoloc_rs.support.resources import threads

# Rows of terms and signals take far more memory than answers do, so only so much is read at once.
# A text counts as its characters plus the number of regions.
_SIZE_AT_ONCE = 2**22
# Threads take turns at parts between these sizes, whose arrays stay in the cache.
_SIZE_FOR_A_THREAD = 2**14, 2**17


@dataclass(frozen=True)
class Predictor:
    """A model with its rule of decision. Python, the commands and the shards all answer with one.

    Attributes:
        model: What is known.
        decision: As for `Locator`.
        threshold: As for `Locator`.
        n_jobs: The cores to use.
    """

    model: Model
    decision: str = "likeliest"
    threshold: float = 0.0
    n_jobs: int | None = -1

    def __post_init__(self) -> None:
        check_decision(self.decision, self.threshold)
        threads(self.n_jobs)

    @classmethod
    def builtin(
        cls, gazetteer: Knowledge = None, regions: RegionSet | None = None, near: Near = None
    ) -> "Predictor":
        """The predictor that needs no training."""
        return _builtin(linker_for(gazetteer, regions, near))

    @property
    def linker(self) -> Linker:
        """The model's linker, which holds the regions."""
        return self.model.linker

    def changed(
        self,
        *,
        gazetteer: Knowledge = None,
        near: Near = None,
        decision: str | None = None,
        threshold: float | None = None,
        n_jobs: int | None = None,
    ) -> Self:
        """This predictor with more names, or other settings. None changes nothing."""
        linker = self.linker.with_places(gazetteer, near)
        return type(self)(
            self.model if linker is self.linker else replace(self.model, linker=linker),
            decision or self.decision,
            self.threshold if threshold is None else threshold,
            self.n_jobs if n_jobs is None else n_jobs,
        )

    def locate(
        self,
        texts: Texts,
        *,
        by: Column | None = None,
        profiles: Texts | None = None,
        geotags: Doubles | None = None,
    ) -> Locations:
        """Each row's answer: its text's, or with `by` its author's. See `Documents`."""
        authors = None if by is None else as_list(by, "authors")
        documents, rows = Documents.of(texts, authors, profiles, geotags)
        parts = self._in_parts(documents)
        return Locations(parts, self.linker.regions, rows, pandas_index(texts), authors)

    def locate_one(self, text: str) -> Location:
        """One text's answer."""
        if self._shortcut is None or (values := self._shortcut.answer(text)) is None:
            return self.answer(Documents([text])).location(0)
        return Location.of(values, partial(self._detail, text))

    def locate_documents(self, documents: Documents) -> Locations:
        """One row for each text or author."""
        return Locations(self._in_parts(documents), self.linker.regions, np.arange(len(documents)))

    def answer(self, documents: Documents) -> Answers:
        """Read documents, and decide."""
        reading = self.model.read(documents, self.n_jobs)
        return Answers(self.model, reading, self.decision, self.threshold)

    __getstate__ = fields_only

    @cached_property
    def _shortcut(self) -> _core.Shortcut | None:
        """The core answers a text alone if the rule is plain and the model built in."""
        is_plain = (self.decision, self.threshold) == ("likeliest", 0)
        return self.model.shortcut() if is_plain else None

    def _detail(self, text: str, name: str) -> Any:
        return self._answer_alone(text).detail(0, name)

    @cached_property
    def _answer_alone(self) -> Callable[[str], Answers]:
        """Keeps the last text's answers, since its details are read one after another."""
        return lru_cache(1)(lambda text: self.answer(Documents([text])))

    def _in_parts(self, documents: Documents) -> list[Answers]:
        cores, regions = threads(self.n_jobs), len(self.linker.regions)
        if not self.model.reads_in_core:
            return list(map(self.answer, documents.parts(_SIZE_AT_ONCE, regions)))
        (least, most), whole = _SIZE_FOR_A_THREAD, documents.size(regions)
        if whole < 2 * least:
            return [self.answer(documents)]
        count = cores * -(-whole // (cores * most))
        parts = list(documents.parts(max(whole // count + 1, least), regions))
        # An author is never split, so there may be too few parts to keep every core busy.
        each = replace(self, n_jobs=max(1, cores // len(parts)))
        return shared_out(each.answer, parts, cores)


@lru_cache(maxsize=8)
def _builtin(linker: Linker) -> Predictor:
    if linker.regions.of_prefecture is None and not linker.core.knows_its_regions():
        raise ValueError("no known place lies in these `regions`; train a model on them")
    return Predictor(Model.builtin(linker))


_plain = cache(Predictor.builtin)


@overload
def locate(text: str | None, *, near: Near = None, gazetteer: Knowledge = None) -> Location: ...  # type: ignore[overload-overlap]
@overload
def locate(
    text: Texts,
    *,
    by: Column | None = None,
    profiles: Texts | None = None,
    near: Near = None,
    gazetteer: Knowledge = None,
) -> Locations: ...
def locate(
    text: Texts | None,
    *,
    by: Column | None = None,
    profiles: Texts | None = None,
    near: Near = None,
    gazetteer: Knowledge = None,
) -> Location | Locations:
    """Tell where a text is from or, with `by`, where each author lives. It needs no training.

    Args:
        text: A text, or a column of them.
        by: Each text's author. Every row then gets its author's answer.
        profiles: With `by`, each row's profile: its location and biography, one on a line.
        near: The regions, areas such as 関東, or municipalities that you expect.
        gazetteer: The path of your own names or gazetteer file, or a `Gazetteer` to use alone.

    Returns:
        A `Location` for a text, and `Locations` for a column.

    Example:
        >>> gl.locate("広島の府中に来た").region
        '広島県'
        >>> texts = ["札幌に住んでいます", "いつか沖縄に行きたい"]
        >>> gl.locate(texts, by=["a", "a"]).columns()["region"]
        ['北海道', '北海道']
    """
    is_plain = gazetteer is None and near is None
    predictor = _plain() if is_plain else Predictor.builtin(gazetteer, near=near)
    if type(text) is str or not is_column(text):
        if by is not None or profiles is not None:
            raise TypeError("with `by`, give a list of texts and a list of their authors")
        alone: Any = text
        return predictor.locate_one(alone if type(alone) is str else as_texts([alone])[0])
    return predictor.locate(text, by=by, profiles=profiles)
