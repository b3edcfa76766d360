"""A model file: what a locator has learned, and its settings."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from geoloc_rs.evidence.documents import Documents
from geoloc_rs.evidence.priors import Priors
from geoloc_rs.evidence.terms import Terms
from geoloc_rs.evidence.transformer import Transformer
from geoloc_rs.io import archive
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.model.fusion import Fusion
from geoloc_rs.model.migration import upgraded
from geoloc_rs.model.model import Model
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.linker import Linker
from geoloc_rs.support.background import in_background

# The class of each source that is saved, by its name.
_LEARNED_SOURCES: dict[str, type[Priors | Terms | Transformer]] = {
    "priors": Priors,
    "char": Terms,
    "word": Terms,
    "space": Terms,
    "transformer": Transformer,
}


class ModelFile(NamedTuple):
    """The contents of one.

    Attributes:
        predictor: The model, with its decision and threshold.
        features: The `Locator`'s setting of that name.
        seed: Its `random_state`, if that is a number.
        spellings: Each region's label as `fit` was given it; None for the official names.
    """

    predictor: Predictor
    features: list[str] | str | None = None
    seed: int | None = 0
    spellings: list[Any] | None = None

    def save(self, path: StrPath) -> None:
        """Write the file, atomically."""
        predictor, model = self.predictor, self.predictor.model
        state = {
            "linker": model.linker.to_state(),
            "model": _model_state(model) if model.is_trained else None,
            "settings": {
                "features": self.features,
                "decision": predictor.decision,
                "threshold": float(predictor.threshold),
            },
            "seed": self.seed,
            "spellings": self.spellings,
        }
        archive.save(path, "model", state)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Open a file that any release wrote."""
        state = archive.load(path, "model")
        with archive.understanding(path, "model"):
            state = upgraded(state)
            linker, settings = Linker.from_state(state["linker"]), state["settings"]
            with in_background(lambda: linker.link([""])) as build_indexes:
                model = _model(state["model"], linker) if state["model"] else Model.builtin(linker)
                build_indexes()
            # So that a part which does not fit the others shows here, and not in mid-job.
            for documents in Documents([""]), Documents([""], np.array([0, 1])):
                model.read(documents)
            spellings = state["spellings"]
            if spellings is not None and len(set(spellings)) != len(linker.regions):
                raise ValueError("the labels' spellings do not fit the regions")
            predictor = Predictor(model, settings["decision"], settings["threshold"])
            return cls(predictor, settings["features"], state["seed"], spellings)


def _model_state(model: Model) -> dict[str, Any]:
    states = {name: source.to_state() for name, source in model.sources.items()}
    return {
        "sources": {name: state for name, state in states.items() if state is not None},
        "for_texts": model.for_texts.to_state(),
        "for_authors": model.for_authors.to_state(),
        "trust": model.trust,
    }


def _model(state: Mapping[str, Any], linker: Linker) -> Model:
    sources = state["sources"].items()
    learned = [_LEARNED_SOURCES[name].from_state(own, linker) for name, own in sources]
    for_authors = Fusion.from_state(state["for_authors"]) if state["for_authors"] else None
    trust = float(state["trust"])
    if not 0 <= trust <= 1:
        raise ValueError("the trust in place names is not a probability")
    return Model.trained(linker, learned, Fusion.from_state(state["for_texts"]), for_authors, trust)
