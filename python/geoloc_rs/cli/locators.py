"""The locator that the options describe."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from geoloc_rs import scale
from geoloc_rs.model.examples import documents
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.linker import Knowledge, Linker, as_gazetteer, linker_for
from geoloc_rs.regions import RegionSet, read_regions
from geoloc_rs.results import Locations, Reading, check_decision
from geoloc_rs.support.columns import Column, Texts

if TYPE_CHECKING:
    from distributed import Client

    from geoloc_rs.locator import Locator

CAVEAT = "Without a model, this tells where a text points, not where its author lives."


@dataclass
class Builtin:
    """Answers as `Locator.builtin` does, without the second that importing scikit-learn takes."""

    linker_: Linker
    decision: str
    threshold: float
    n_jobs: int

    def locate(self, texts: Texts, *, by: Column | None = None) -> Locations:
        """Each row's answer."""
        joined, rows = documents(texts, by)
        reading = Reading.of_places(self.linker_.link(joined, self.n_jobs))
        return Locations(reading, self.decision, self.threshold, rows)


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The options of the same names."""

    model: str | None = None
    regions: str | None = None
    name_property: str | None = None
    gazetteer: str | None = None
    gazetteer_only: bool = False
    near: Sequence[str] | None = None
    decision: str | None = None
    threshold: float | None = None
    jobs: int = -1

    def __post_init__(self) -> None:
        if self.model is not None and self.regions is not None:
            raise ValueError("a model keeps the regions it was trained on, so leave out --regions")
        if self.name_property is not None and self.regions is None:
            raise ValueError("--name-property needs --regions FILE")
        if self.gazetteer_only and self.gazetteer is None:
            raise ValueError("--gazetteer-only needs --gazetteer FILE")
        check_decision(self.decision or "likeliest", self.threshold or 0)
        if self.jobs == 0:
            raise ValueError("--jobs cannot be 0; use 1 for one core, or -1 for all")

    @property
    def files(self) -> list[str]:
        """The files that are read, and so must not be written."""
        return [path for path in (self.model, self.regions, self.gazetteer) if path is not None]

    def region_set(self) -> RegionSet | None:
        """The regions, or None for the prefectures."""
        return None if self.regions is None else read_regions(self.regions, self.name_property)

    def knowledge(self) -> Knowledge:
        """The names to add, or to use alone."""
        if self.gazetteer_only:
            return as_gazetteer(self.gazetteer, Gazetteer.from_entities([]))
        return self.gazetteer

    def fitted(self) -> "Locator | Builtin":
        """The model, or else the built-in locator."""
        if self.model is not None:
            return self.estimator()
        linker = linker_for(self.knowledge(), self.region_set(), self.near)
        if self.regions is not None and not len(linker.sites.regions):
            raise ValueError(
                f"no known place lies in the regions of {self.regions}; train a model on them"
            )
        return Builtin(linker, self.decision or "likeliest", self.threshold or 0, self.jobs)

    def estimator(self, *, builtin: bool = False, **settings: Any) -> "Locator":
        """The model, or else a locator to train or the `builtin` one, with further `settings`."""
        from geoloc_rs.locator import Locator

        given = {"decision": self.decision, "threshold": self.threshold, "n_jobs": self.jobs}
        settings |= {name: value for name, value in given.items() if value is not None}
        if self.model is None:
            make = Locator.builtin if builtin else Locator
            settings |= {"gazetteer": self.knowledge(), "near": self.near}
            return make(regions=self.region_set(), **settings)
        locator = Locator.load(self.model)
        if self.gazetteer is not None or self.near:
            locator = locator.with_places(self.knowledge(), self.near)
        for name, value in settings.items():
            setattr(locator, name, value)
        return locator


def cluster(address: str | None) -> "AbstractContextManager[Client | None]":
    """A client of the Dask scheduler at `address`; without one, the work stays in this process."""
    return nullcontext() if address is None else scale.connect(address)
