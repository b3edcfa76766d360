"""A model file: everything that a locator's answers depend on."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple, Self

from geoloc_rs.io import archive
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.model.decision import check_decision
from geoloc_rs.model.model import Model
from geoloc_rs.places.linker import Linker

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
        # Answering a text builds every index. So a part that does not fit the others shows here,
        # and not in the middle of a job.
        with archive.understanding(path, "model"), ThreadPoolExecutor(1) as pool:
            linker = Linker.from_state(state["linker"])
            linking = pool.submit(linker.link, [""])
            model = state["model"] and Model.from_state(state["model"], linker.regions)
            for branch in model.branches if model else ():
                branch.signals(branch.vocabulary.rows([], None))
            links = linking.result()
            if model:
                model.read(links, None)
            settings = {name: state["settings"][name] for name in SETTINGS}
            check_decision(settings["decision"], settings["threshold"])
            return cls(linker, model or None, settings, state["seed"])
