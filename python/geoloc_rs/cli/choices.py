"""The locator that the options describe."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from geoloc_rs.model.decision import check_decision
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.linker import Knowledge, as_gazetteer, linker_for
from geoloc_rs.regions import RegionSet, read_regions

if TYPE_CHECKING:
    from geoloc_rs.locator import Locator
    from geoloc_rs.model.file import ModelFile

CAVEAT = "Without a model, this tells where a text points, not where its author lives."


@dataclass(frozen=True, kw_only=True)
class Choices:
    """The options of the same names."""

    model: str | None = None
    regions: str | None = None
    name_property: str | None = None
    gazetteer: str | None = None
    gazetteer_only: bool = False
    near: Sequence[str] = ()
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

    def predictor(self) -> Predictor:
        """The model, or else the built-in locator, ready to answer."""
        if self.model is not None:
            linker, model, settings, _ = self._opened(self.model)
            saved = Predictor(linker, model, settings["decision"], settings["threshold"])
            return replace(saved, **self._settings)
        linker = linker_for(self.knowledge(), self.region_set(), self.near)
        if self.regions is not None and not len(linker.sites.regions):
            raise ValueError(
                f"no known place lies in the regions of {self.regions}; train a model on them"
            )
        return Predictor(linker, **self._settings)

    def estimator(self, *, builtin: bool = False, **settings: Any) -> "Locator":
        """The model, or else a locator to train or the `builtin` one, with further `settings`."""
        from geoloc_rs.locator import Locator

        settings |= self._settings
        if self.model is not None:
            return Locator.of(self._opened(self.model), **settings)
        make = Locator.builtin if builtin else Locator
        near = self.near or None
        return make(regions=self.region_set(), gazetteer=self.knowledge(), near=near, **settings)

    @property
    def _settings(self) -> dict[str, Any]:
        given = {"decision": self.decision, "threshold": self.threshold, "n_jobs": self.jobs}
        return {name: value for name, value in given.items() if value is not None}

    def _opened(self, path: str) -> "ModelFile":
        from geoloc_rs.model.file import ModelFile

        file = ModelFile.load(path)
        return file._replace(linker=file.linker.with_places(self.knowledge(), self.near or None))
