"""The scikit-learn estimator: training and answering in one object."""

import warnings
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from geoloc_rs import transformer as _transformer
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.model.decision import check_decision
from geoloc_rs.model.file import ModelFile
from geoloc_rs.model.model import Model
from geoloc_rs.model.predictor import Predictor
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.linker import Knowledge, Linker, linker_for
from geoloc_rs.places.near import Near
from geoloc_rs.regions import RegionSet, read_regions
from geoloc_rs.results.locations import Locations
from geoloc_rs.results.metrics import Metrics
from geoloc_rs.results.outcomes import Outcomes
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.support.columns import Column, Texts, as_list
from geoloc_rs.support.estimators import TextEstimator
from geoloc_rs.support.seeds import RandomState, draw_seed
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.spellings import spellings_of
from geoloc_rs.training.trainer import Trainer
from geoloc_rs.training.update import update
from geoloc_rs.training.words import top_words


class NoEvidenceWarning(UserWarning):
    """`Locator.predict` had to guess for some texts.

    Example:
        >>> import warnings
        >>> with warnings.catch_warnings(action="ignore", category=gl.NoEvidenceWarning):
        ...     gl.Locator.builtin().predict(["ねむい"]).tolist()
        ['東京都']
    """


class Locator(ClassifierMixin, TextEstimator):
    """Learns from labelled texts which region a text, or its author, is from.

    Every method that takes `by`, a column of authors, reads each author's texts together and
    tells where the author lives. Predictions still come one for each row.

    Args:
        regions: A `RegionSet`, a file of regions, or each prefecture's group; by default the
            prefectures.
        gazetteer: The paths of your own names or gazetteer files, or a `Gazetteer` to use alone.
        near: The regions, areas or municipalities that you expect.
        features: Which of "char", "word" and "space" to learn from; by default "char".
        transformer: An `EntityTransformer` to train as one more source of evidence.
        decision: "likeliest", "nearest" for the least expected km, or "balanced", which is the
            likeliest unless a region almost as likely is a much safer guess.
        threshold: `locate` gives no region whose probability is lower.
        random_state: Seeds the splits, the learner, and a transformer that has no seed of its own.
        n_jobs: The cores to use. They never change a result.

    Attributes:
        classes_: The regions that have had examples (all, if built in), spelled as `fit` was
            given them and sorted: the columns of `predict_proba`.
        model_: What is known, the linker included.

    Example:
        >>> texts = [f"{word} {day}" for day in range(30) for word in ("ヌプリポ", "モニャベ")]
        >>> labels = ["北海道", "大阪"] * 30
        >>> model = gl.Locator().fit(texts, labels)
        >>> model.predict(["モニャベだね"]).tolist(), model.locate(["モニャベだね"])[0].region
        (['大阪'], '大阪府')
        >>> model.top_words(1)["北海道"]
        ['ヌプリポ']
    """

    def __init__(
        self,
        regions: RegionSet | Mapping[str, str] | StrPath | None = None,
        *,
        gazetteer: Knowledge = None,
        near: Near = None,
        features: Sequence[str] | None = None,
        transformer: "_transformer.EntityTransformer | None" = None,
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
        """A locator that needs no training, and answers as `locate` does.

        Args:
            **settings: Any arguments of `Locator`. The decision is "likeliest" by default.

        Returns:
            A fitted locator. Its clones are fitted too.

        Example:
            >>> gl.Locator.builtin(near="福島県").predict(["伊達市に来た"]).tolist()
            ['福島県']
        """
        locator = cls(**{"decision": "likeliest", **settings})
        predictor = Predictor.builtin(locator.gazetteer, locator._region_set(), locator.near)
        return locator.adopt(predictor.model)

    def fit(
        self,
        texts: Texts,
        labels: Column,
        *,
        groups: Column | None = None,
        by: Column | None = None,
        valid: tuple[Texts, Column] | tuple[Texts, Column, Column] | None = None,
    ) -> Self:
        """Learn from labelled texts, and calibrate on rows that are held out in turn.

        Args:
            texts: The texts.
            labels: Their regions, in any spelling.
            groups: Each row's author or other group, which is never split between folds. A term
                that only one group has is not learned.
            by: The authors, to learn per author.
            valid: Texts and labels (and authors, with `by`) to hold out first and never learn.

        Returns:
            This locator. If training fails or is interrupted, an earlier fit stays.

        Example:
            >>> texts, authors = ["雪かき", "雪だ", "海だ", "海開き"], ["a", "b", "c", "d"]
            >>> model = gl.Locator().fit(texts, [1, 1, 47, 47], groups=authors)
            >>> model.predict(["金沢駅に着いた"]).tolist()
            [17]
        """
        check_decision(self.decision, self.threshold)
        if valid is not None and len(valid) != 2 + (by is not None):
            raise ValueError("valid must be (texts, labels), or (texts, labels, authors) with `by`")
        linker, labels = self.make_linker(), as_list(labels)
        examples = Examples.of(texts, labels, linker.regions, groups, by)
        held = valid and Examples.of(valid[0], valid[1], linker.regions, None, *valid[2:])
        trainer = Trainer(examples, held, linker, draw_seed(self.random_state), self.n_jobs)
        model = trainer.train(self.features, self.transformer)
        return self.adopt(model, spellings_of(labels, linker.regions))

    def partial_fit(
        self,
        texts: Texts,
        labels: Column,
        *,
        groups: Column | None = None,
        by: Column | None = None,
    ) -> Self:
        """Learn from more texts, new words included. The settings and the fusion stay.

        Args:
            texts: The texts.
            labels: Their regions, in any spelling.
            groups: As for `fit`.
            by: As for `fit`.

        Returns:
            This locator. One that has not been trained is fitted.

        Example:
            >>> model = gl.Locator().partial_fit(["雪だ", "海だ"], ["北海道", "沖縄県"])
            >>> model.partial_fit(["雪かき"], ["北海道"]).classes_.tolist()
            ['北海道', '沖縄県']
        """
        if not (hasattr(self, "model_") and self.model_.is_trained):
            return self.fit(texts, labels, groups=groups, by=by)
        examples = Examples.of(texts, labels, self.linker_.regions, groups, by)
        model = update(self.model_, examples, draw_seed(self.random_state), self.n_jobs)
        return self.adopt(model, self._spellings)

    def locate(
        self, texts: Texts, *, by: Column | None = None, profiles: Texts | None = None
    ) -> Locations:
        """Each row's answer, with its probability, place, mentions and reasons.

        Args:
            texts: The texts.
            by: Their authors, to tell where each lives.
            profiles: With `by`, each row's profile: its location and biography, one on a line.

        Returns:
            The answers, with the regions' official names. A row whose own evidence does not at
            least double the odds of a region gets none.

        Example:
            >>> gl.Locator.builtin().locate(["那覇空港に着いた", "ねむい"]).columns()["region"]
            ['沖縄県', None]
        """
        return self.predictor().locate(texts, by=by, profiles=profiles)

    def predict(self, texts: Texts, *, by: Column | None = None) -> NDArray[Any]:
        """Each row's region. Where `locate` would give none, this guesses and warns.

        Args:
            texts: The texts.
            by: Their authors, to tell where each lives.

        Returns:
            A label for each row. A place name can give a region that is not among `classes_`.

        Example:
            >>> gl.Locator.builtin().predict(["那覇空港に着いた"]).tolist()
            ['沖縄県']
        """
        found = self.locate(texts, by=by)
        if guessed := np.count_nonzero(~found.answered):
            causes = ["have too little evidence"]
            causes += ["are below the threshold"] * bool(self.threshold)
            causes += ["are set abroad"] * bool(found.abroad.any())
            message = (
                f"{guessed:,} of {len(found):,} texts {' or '.join(causes)}, "
                "so their labels are guesses; `locate` leaves them empty"
            )
            warnings.warn(message, NoEvidenceWarning, stacklevel=2)
        labels: NDArray[Any] = self._labels[found.guesses]
        return labels

    def predict_proba(self, texts: Texts, *, by: Column | None = None) -> Doubles:
        """Each row's probability for each of `classes_`, given that it is from one of them.

        Args:
            texts: The texts.
            by: Their authors, to tell where each lives.

        Returns:
            A row for each text, which sums to 1.

        Example:
            >>> gl.Locator.builtin().predict_proba(["那覇空港に着いた"]).shape
            (1, 47)
        """
        found = self.locate(texts, by=by)
        probabilities = found.probabilities[:, self._class_regions].astype(np.float64).clip(1e-300)
        return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))

    def evaluate(self, texts: Texts, labels: Column, *, by: Column | None = None) -> Metrics:
        """Score the answers against the truth.

        Args:
            texts: The texts.
            labels: Their true regions, in any spelling.
            by: Their authors. Each then counts once.

        Returns:
            Every metric.

        Example:
            >>> gl.Locator.builtin().evaluate(["那覇空港", "ねむい"], ["沖縄", "高知"]).coverage
            0.5
        """
        predictor = self.predictor()
        examples = Examples.of(texts, labels, predictor.linker.regions, by=by)
        return Metrics.of(Outcomes.of(examples.y, predictor.locate_documents(examples.documents)))

    def score(self, texts: Texts, labels: Column) -> float:  # type: ignore[override]
        """The accuracy of `evaluate`, for scikit-learn's model selection.

        Example:
            >>> gl.Locator.builtin().score(["那覇空港", "札幌駅"], ["沖縄", "高知"])
            0.5
        """
        return self.evaluate(texts, labels).accuracy

    def top_words(self, count: int = 10) -> dict[str, list[str]]:
        """The most telling words of each region.

        Args:
            count: The most words for a region.

        Returns:
            The words by the region's official name, the most telling first.

        Example:
            >>> texts = [f"{word} {day}" for day in range(30) for word in ("ヌプリポ", "モニャベ")]
            >>> gl.Locator().fit(texts, ["北海道", "大阪"] * 30).top_words(1)["大阪府"]
            ['モニャベ']
        """
        return top_words(self.predictor().model, count)

    def with_places(self, gazetteer: Knowledge = None, near: Near = None) -> Self:
        """Use other places without training again.

        Args:
            gazetteer: Names to add, or a `Gazetteer` to use alone.
            near: What you now expect.

        Returns:
            A fitted copy.

        Example:
            >>> gl.Locator.builtin().with_places(near="広島県").predict(["府中市に来た"]).tolist()
            ['広島県']
        """
        model = self.predictor().changed(gazetteer=gazetteer, near=near).model
        places = {"gazetteer": model.linker.gazetteer, "near": model.linker.near}
        return type(self)(**self.get_params(deep=False) | places).adopt(model, self._spellings)

    def save(self, path: StrPath) -> None:
        """Write the model to one file, which appears whole or not at all.

        Args:
            path: Where to write it.

        Example:
            >>> gl.Locator.builtin(near="福島県").save("model.geoloc")
        """
        seed = int(self.random_state) if isinstance(self.random_state, Integral) else None
        features = np.array(self.features).tolist()
        ModelFile(self.predictor(), features, seed, self._spellings).save(path)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Open a file that any release of geoloc_rs saved. No code in it is run.

        Args:
            path: The file.

        Returns:
            The fitted locator.

        Example:
            >>> gl.Locator.builtin(near="福島県").save("model.geoloc")
            >>> gl.load("model.geoloc").predict(["伊達市に来た"]).tolist()
            ['福島県']
        """
        return cls.of(ModelFile.load(path))

    @classmethod
    def of(cls, file: ModelFile) -> Self:
        """The locator in an open file."""
        predictor, linker = file.predictor, file.predictor.linker
        locator = cls(
            linker.regions,
            gazetteer=linker.gazetteer,
            near=linker.near,
            features=file.features,
            decision=predictor.decision,
            threshold=predictor.threshold,
            random_state=file.seed,
            n_jobs=predictor.n_jobs,
        )
        return locator.adopt(predictor.model, file.spellings)

    @property
    def linker_(self) -> Linker:
        """The fitted model's linker, with its gazetteer and regions."""
        return self.model_.linker

    def predictor(self) -> Predictor:
        """The fitted model with today's settings, apart from scikit-learn."""
        if not hasattr(self, "model_"):  # Asked outright, it takes as long as a short text.
            check_is_fitted(self)
        return Predictor(self.model_, self.decision, self.threshold, self.n_jobs)

    def make_linker(self) -> Linker:
        """The linker that the settings describe; without names, if none lies in the regions."""
        regions = self._region_set()
        linker = linker_for(self.gazetteer, regions, self.near)
        if linker.core.knows_its_regions():
            return linker
        return Linker(Gazetteer.from_entities([]), regions)

    def adopt(self, model: Model, spellings: list[Any] | None = None) -> Self:
        """Become fitted, with a model that was made elsewhere."""
        self.model_, self._spellings = model, spellings
        self._labels = np.array(spellings or model.linker.regions.names)
        # scikit-learn's scorers expect a column for each label of `y`, and for no other.
        order, counts = np.argsort(self._labels), model.priors.label_counts
        self._class_regions = order if counts is None else order[counts[order] > 0]
        self.classes_ = self._labels[self._class_regions]
        return self

    def _region_set(self) -> RegionSet | None:
        if isinstance(self.regions, Mapping):
            return RegionSet.from_grouping(self.regions)
        if isinstance(self.regions, RegionSet | None):
            return self.regions
        return read_regions(self.regions)

    def __sklearn_clone__(self) -> Self:
        copy: Self = super().__sklearn_clone__()
        needs_no_training = hasattr(self, "model_") and not self.model_.is_trained
        return copy.adopt(self.model_) if needs_no_training else copy


load = Locator.load
