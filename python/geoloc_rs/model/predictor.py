"""Answering, with no import that would slow the first answer."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, overload

from geoloc_rs.model.results import Location, Locations, Reading
from geoloc_rs.places.linker import Knowledge, Linker, linker_for
from geoloc_rs.places.near import Near
from geoloc_rs.support.columns import Column, Texts
from geoloc_rs.training.examples import documents

if TYPE_CHECKING:
    from geoloc_rs.model.model import Model


@dataclass
class Predictor:
    """What a fitted `Locator` answers with, apart from scikit-learn, which is slow to import."""

    linker: Linker
    model: "Model | None" = None
    decision: str = "likeliest"
    threshold: float = 0.0
    n_jobs: int | None = -1

    def locate(self, texts: Texts, *, by: Column | None = None) -> Locations:
        """Each row's answer."""
        joined, rows = documents(texts, by)
        links = self.linker.link(joined, self.n_jobs)
        reading = self.model.read(links, self.n_jobs) if self.model else Reading.of_places(links)
        return Locations(reading, self.decision, self.threshold, rows)

    def top_words(self, count: int) -> dict[str, list[str]]:
        """The most telling words of each region."""
        if self.model is None:
            raise ValueError("the built-in locator has learned no words; train one with `fit`")
        return self.model.top_words(count, self.linker.prior)


@overload
def locate(text: str | None, *, near: Near = None, gazetteer: Knowledge = None) -> Location: ...  # type: ignore[overload-overlap]
@overload
def locate(text: Texts, *, near: Near = None, gazetteer: Knowledge = None) -> Locations: ...
def locate(
    text: Texts | None, *, near: Near = None, gazetteer: Knowledge = None
) -> Location | Locations:
    """Tell where a text, or each of several, points. That need not be where its author lives.

    Args:
        text: A text, or a column of them.
        near: The regions, or areas such as 関東, that you expect. They settle shared names.
        gazetteer: The path of your own names or gazetteer file, or a `Gazetteer` to use alone.
    """
    predictor = Predictor(linker_for(gazetteer, near=near))
    if isinstance(text, str) or not isinstance(text, Iterable):
        return predictor.locate([text])[0]
    return predictor.locate(text)
