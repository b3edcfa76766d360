"""The locator that the options describe."""

from collections.abc import Sequence
from dataclasses import dataclass

from geoloc_rs.model.decision import check_decision
from geoloc_rs.model.file import ModelFile
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.linker import Knowledge, as_gazetteer
from geoloc_rs.regions import RegionSet, read_regions


@dataclass(frozen=True, kw_only=True)
class LocatorOptions:
    """The options of the same names."""

    model: str | None = None
    regions: str | None = None
    name_property: str | None = None
    gazetteer: Sequence[str] = ()
    gazetteer_only: bool = False
    near: Sequence[str] = ()
    decision: str | None = None
    threshold: float | None = None
    n_jobs: int = -1

    def __post_init__(self) -> None:
        if self.model is not None and self.regions is not None:
            raise ValueError("a model keeps the regions it was trained on, so leave out --regions")
        if self.name_property is not None and self.regions is None:
            raise ValueError("--name-property needs --regions FILE")
        if self.gazetteer_only and not self.gazetteer:
            raise ValueError("--gazetteer-only needs --gazetteer FILE")
        check_decision(self.decision or "likeliest", self.threshold or 0)
        if self.n_jobs == 0:
            raise ValueError("--jobs cannot be 0; use 1 for one core, or -1 for all")

    @property
    def files(self) -> list[str]:
        """The files that are read, and so must not be written."""
        return [path for path in (self.model, self.regions, *self.gazetteer) if path is not None]

    def region_set(self) -> RegionSet | None:
        """The regions, or None for the prefectures."""
        return None if self.regions is None else read_regions(self.regions, self.name_property)

    def knowledge(self) -> Knowledge:
        """The names to add, or to use alone."""
        if self.gazetteer_only:
            return as_gazetteer(self.gazetteer, Gazetteer.from_entities([]))
        return self.gazetteer or None

    def predictor(self) -> Predictor:
        """The model, or else the built-in locator, ready to answer."""
        if self.model is not None:
            return self.open(self.model).predictor
        builtin = Predictor.builtin(self.knowledge(), self.region_set(), self.near)
        return builtin.changed(decision=self.decision, threshold=self.threshold, n_jobs=self.n_jobs)

    def open(self, path: str) -> ModelFile:
        """A model's file, with these options in place of its own settings."""
        file = ModelFile.load(path)
        predictor = file.predictor.changed(
            gazetteer=self.knowledge(),
            near=self.near or None,
            decision=self.decision,
            threshold=self.threshold,
            n_jobs=self.n_jobs,
        )
        return file._replace(predictor=predictor)
