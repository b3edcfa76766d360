"""The estimator in which the place names, the learners and the transformer meet."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from geoloc_rs.io.atomic import StrPath
from geoloc_rs.model.decision import check_decision
from geoloc_rs.model.file import SETTINGS, ModelFile
from geoloc_rs.model.metrics import Metrics
from geoloc_rs.model.model import Model
from geoloc_rs.model.outcomes import Outcomes
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.model.results import Locations
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.linker import Knowledge, Linker, linker_for
from geoloc_rs.places.near import Near
from geoloc_rs.regions import RegionSet, read_regions
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.support.columns import Column, Texts
from geoloc_rs.support.estimators import RandomState, TextEstimator, draw_seed
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.trainer import Trainer, update

if TYPE_CHECKING:
    from geoloc_rs.transformer import EntityTransformer


class NoEvidenceWarning(UserWarning):
    """`predict` had to guess for some texts."""


class Locator(ClassifierMixin, TextEstimator):
    """Tells which region a text, or its author, is from.

    Every method that takes `by`, a column of authors, reads each author's texts as one document.
    Predictions still come one for each row.

    Args:
        regions: A `RegionSet`, a file of regions, or each prefecture's group; by default the
            prefectures.
        gazetteer: The path of your own names or gazetteer file, or a `Gazetteer` to use alone.
        near: The regions that you expect, which settle shared names.
        features: Which of "char", "word" and "space" to learn from; by default they are chosen.
        transformer: An `EntityTransformer` to train and fuse as one more branch.
        decision: "likeliest", "nearest" for the least expected km, or "balanced", which is the
            likeliest unless a region almost as likely is a much safer guess.
        threshold: `locate` gives no region whose probability is lower.
        random_state: Seeds the splits and the learner.
        n_jobs: The cores to use. They never change a result.

    Attributes:
        classes_: The regions' names, sorted: the columns of `predict_proba`.
        linker_: The linker, with its gazetteer and regions.
        model_: What was learned; None for the built-in locator.
    """

    def __init__(
        self,
        regions: RegionSet | Mapping[str, str] | StrPath | None = None,
        *,
        gazetteer: Knowledge = None,
        near: Near = None,
        features: Sequence[str] | None = None,
        transformer: EntityTransformer | None = None,
        decision: str = "balanced",
        threshold: float = 0.0,
        random_state: RandomState = 0,
        n_jobs: int | None = -1,
    ) -> None:
        self.regions = regions
        self.gazetteer = gazetteer
        self.near = near
        self.features = features
        self.transformer = transformer
        self.decision = decision
        self.threshold = threshold
        self.random_state = random_state
        self.n_jobs = n_jobs

    @classmethod
    def builtin(cls, **settings: Any) -> Self:
        """A locator that needs no training: it tells where a text points, not who lives there."""
        locator = cls(**{"decision": "likeliest", **settings})
        return locator.adopt(locator.make_linker(), None)

    def fit(
        self,
        texts: Texts,
        labels: Column,
        *,
        groups: Column | None = None,
        by: Column | None = None,
        valid: tuple[Texts, Column] | tuple[Texts, Column, Column] | None = None,
    ) -> Self:
        """Choose the settings on held-out rows, and learn from all of `texts`.

        Args:
            texts: The texts.
            labels: Their regions, in any spelling.
            groups: Rows of one group, such as an author, are never held out apart.
            by: The authors, to learn per author.
            valid: Texts and labels (and authors, with `by`) to hold out first and never learn.
        """
        check_decision(self.decision, self.threshold)
        if valid is not None and len(valid) != 2 + (by is not None):
            raise ValueError("valid must be (texts, labels), or (texts, labels, authors) with `by`")
        linker = self.make_linker()
        examples = Examples.of(texts, labels, linker.regions, groups, by)
        held = valid and Examples.of(valid[0], valid[1], linker.regions, None, *valid[2:])
        trainer = Trainer(examples, held, linker, draw_seed(self.random_state), self.n_jobs)
        return self.adopt(linker, trainer.train(self.features, self.transformer))

    def partial_fit(self, texts: Texts, labels: Column, *, by: Column | None = None) -> Self:
        """Learn from more texts, new words included. The settings and the fusion stay."""
        model: Model | None = getattr(self, "model_", None)
        if model is None:
            return self.fit(texts, labels, by=by)
        examples = Examples.of(texts, labels, self.linker_.regions, by=by)
        seed = draw_seed(self.random_state)
        return self.adopt(self.linker_, update(model, examples, seed, self.n_jobs))

    def locate(self, texts: Texts, *, by: Column | None = None) -> Locations:
        """Each row's answer, with its probability, place, mentions and reasons."""
        return self._predictor().locate(texts, by=by)

    def predict(self, texts: Texts, *, by: Column | None = None) -> NDArray[np.str_]:
        """Each row's region. Where `locate` would give none, this guesses and warns."""
        found = self.locate(texts, by=by)
        if guessed := np.count_nonzero(~found.answered):
            why = " or are below the threshold" if self.threshold else ""
            message = (
                f"{guessed:,} of {len(found):,} texts have no evidence{why}, "
                "so their labels are guesses; `locate` leaves them empty"
            )
            warnings.warn(message, NoEvidenceWarning, stacklevel=2)
        return found.labels

    def predict_proba(self, texts: Texts, *, by: Column | None = None) -> Doubles:
        """Each row's probability for each of `classes_`."""
        found = self.locate(texts, by=by)
        probabilities = found.probabilities[:, np.argsort(found.regions.names)].astype(np.float64)
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def evaluate(self, texts: Texts, labels: Column, *, by: Column | None = None) -> Metrics:
        """Every metric, counting each author once with `by`."""
        check_is_fitted(self)
        examples = Examples.of(texts, labels, self.linker_.regions, by=by)
        return Metrics.of(Outcomes.of(examples.y, self.locate(examples.texts)))

    def score(self, texts: Texts, labels: Column) -> float:  # type: ignore[override]
        """The accuracy, with labels in any spelling."""
        return self.evaluate(texts, labels).accuracy

    def top_words(self, count: int = 10) -> dict[str, list[str]]:
        """The most telling words of each region."""
        return self._predictor().top_words(count)

    def with_places(self, gazetteer: Knowledge = None, near: Near = None) -> Self:
        """A copy of this fitted locator with more names, or another expected area."""
        check_is_fitted(self)
        linker = self.linker_.with_places(gazetteer, near)
        settings = self.get_params(deep=False) | {
            "gazetteer": linker.gazetteer,
            "near": linker.near,
        }
        return type(self)(**settings).adopt(linker, self.model_)

    def save(self, path: StrPath) -> None:
        """Write one file that holds everything the answers depend on, atomically."""
        check_is_fitted(self)
        settings = {name: np.array(getattr(self, name)).tolist() for name in SETTINGS}
        seed = int(self.random_state) if isinstance(self.random_state, Integral) else None
        ModelFile(self.linker_, self.model_, settings, seed).save(path)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Open a file that `save` wrote."""
        return cls.of(ModelFile.load(path))

    @classmethod
    def of(cls, file: ModelFile, **changes: Any) -> Self:
        """The locator in an open file, with any settings changed."""
        linker, model, settings, seed = file
        places: dict[str, Any] = {"gazetteer": linker.gazetteer, "near": linker.near}
        settings = settings | places | {"random_state": seed} | changes
        return cls(linker.regions, **settings).adopt(linker, model)

    def make_linker(self) -> Linker:
        """The linker that the settings describe; without names, if none lies in the regions."""
        regions = self.regions
        if isinstance(regions, Mapping):
            regions = RegionSet.from_grouping(regions)
        elif not isinstance(regions, RegionSet | None):
            regions = read_regions(regions)
        linker = linker_for(self.gazetteer, regions, self.near)
        return linker if len(linker.sites.regions) else Linker(Gazetteer.from_entities([]), regions)

    def adopt(self, linker: Linker, model: Model | None) -> Self:
        """Become fitted, with parts that were trained elsewhere."""
        self.linker_, self.model_ = linker, model
        self.classes_ = np.sort(linker.regions.names)
        return self

    def _predictor(self) -> Predictor:
        if not hasattr(self, "linker_"):  # Asked outright, it takes as long as a short text.
            check_is_fitted(self)
        return Predictor(self.linker_, self.model_, self.decision, self.threshold, self.n_jobs)


load = Locator.load
