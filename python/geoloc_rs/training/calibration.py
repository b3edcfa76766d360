"""From held-out examples to a model's fusion, on one machine and on shards alike."""

import numpy as np

from geoloc_rs.evidence.documents import Documents
from geoloc_rs.evidence.priors import Priors
from geoloc_rs.evidence.source import Batch, Signals
from geoloc_rs.model.builtin import AUTHOR_WEIGHTS, TEXT_WEIGHTS, shipped_fusion, shipped_sources
from geoloc_rs.model.fusion import Fusion
from geoloc_rs.model.model import chance_abroad, shipped_answers
from geoloc_rs.places.linker import Linker
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Mask
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.fusion import fit_fusion

# After this many names that point wrongly to regions without examples, such names count half.
_PATIENCE = 100
# They also count half if they put this share of the examples abroad, where none of them is.
_SHARE_ABROAD = 0.1


class HeldOut:
    """Examples that the learners did not see, and what the shipped sources make of them."""

    def __init__(self, examples: Examples, linker: Linker, n_jobs: int | None) -> None:
        self.examples, self._linker, documents = examples, linker, examples.documents
        names = AUTHOR_WEIGHTS if documents.by_author else TEXT_WEIGHTS
        sources = [s for s in shipped_sources(linker, trained=True) if s.name in names]
        with progress.task("Finding place names"):
            self.batch = Batch.of(documents, linker, n_jobs)
        self._evidence = {source.name: source.read(self.batch) for source in sources}

    def signals(self, learned: dict[str, Signals]) -> dict[str, Signals]:
        """The shipped sources' signals, with those of the sources that were trained."""
        return {name: each.signals for name, each in self._evidence.items()} | learned

    def fusion(self, learned: dict[str, Signals], cores: int = 1) -> Fusion:
        """The fusion that suits these examples best."""
        by_author, y = self.examples.documents.by_author, self.examples.y
        shipped = shipped_fusion(len(self._linker.regions), by_author=by_author)
        learners = set(learned) - {Priors.name}
        with progress.task("Fusing"):
            groups = self.examples.groups
            return fit_fusion(self.signals(learned), y, shipped, learners, groups, cores)

    def trust(self, unseen: Mask) -> float:
        """How well the built-in model kept its promises, also in `unseen` regions and abroad."""
        rows, shipped = shipped_answers(self._evidence, self.examples.documents, self._linker)
        truth = self.examples.y[rows]
        right, promised = np.sum(shipped.argmax(axis=1) == truth), shipped.max(axis=1).sum()
        pointed = unseen & (shipped > self._linker.prior) & ~unseen[truth, None]
        in_general, strays = min(1, (right + 1) / (promised + 1)), shipped[pointed].sum()
        abroad = chance_abroad(self._evidence, len(self.examples)).mean()
        return float(in_general / (1 + strays / _PATIENCE + abroad / _SHARE_ABROAD))


def single_texts(authors: Examples, count: int, seed: int) -> Examples:
    """Up to `count` of these authors' texts, each with its author's region and group."""
    texts, owners = authors.documents.texts, authors.documents.owners
    chosen = np.sort(np.random.default_rng(seed).permutation(len(texts))[:count])
    documents = Documents([texts[text] for text in chosen.tolist()])
    return Examples(documents, authors.y[owners[chosen]], authors.groups[owners[chosen]])
