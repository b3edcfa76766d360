"""A model file: everything that a locator's answers depend on."""

from typing import Any, NamedTuple, Self

from geoloc_rs.io import archive
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.model.decision import check_decision
from geoloc_rs.model.model import Model
from geoloc_rs.places.linker import Linker
from geoloc_rs.support.background import in_background

SETTINGS = ("features", "decision", "threshold")


class ModelFile(NamedTuple):
    """The contents of one.

    Attributes:
        linker: With its gazetteer and regions.
        model: What was learned; None for the built-in locator.
        settings: The locator's `features`, `decision` and `threshold`.
        seed: Its `random_state`, if that is a number.
    """

    linker: Linker
    model: Model | None
    settings: dict[str, Any]
    seed: int | None

    def save(self, path: StrPath) -> None:
        """Write the file, atomically."""
        states = {"linker": self.linker.to_state(), "model": self.model and self.model.to_state()}
        archive.save(path, "model", self._asdict() | states)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Open a file that `save` wrote."""
        state = archive.load(path, "model")
        with archive.understanding(path, "model"):
            linker = Linker.from_state(state["linker"])
            # Answering a text builds every index. So a part that does not fit the others shows
            # here, and not in the middle of a job.
            with in_background(lambda: linker.link([""])) as links:
                model = Model.from_state(state["model"], linker.regions) if state["model"] else None
                if model:
                    for branch in model.branches:
                        branch.signals(branch.vocabulary.rows([], None))
                    model.read(links(), None)
                else:
                    links()
            settings = {name: state["settings"][name] for name in SETTINGS}
            check_decision(settings["decision"], settings["threshold"])
            return cls(linker, model, settings, state["seed"])
