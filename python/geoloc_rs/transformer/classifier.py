"""The entity-aware transformer as a scikit-learn classifier."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils import check_scalar
from sklearn.utils.validation import check_is_fitted

from geoloc_rs.io.atomic import StrPath
from geoloc_rs.places.linker import linker_for
from geoloc_rs.regions.costs import Cost
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.support.checks import check_choice, listing
from geoloc_rs.support.estimators import TextEstimator
from geoloc_rs.support.seeds import RandomState, draw_seed
from geoloc_rs.transformer import hardware, paper, pretrained, training
from geoloc_rs.transformer.examples import Examples, MentionSource, checked, columns
from geoloc_rs.transformer.network import Network
from geoloc_rs.transformer.reader import Reader
from geoloc_rs.transformer.sequences import Encoded
from geoloc_rs.transformer.vectors import EntityVectors

if TYPE_CHECKING:
    from geoloc_rs.support.columns import Column
    from geoloc_rs.transformer.examples import Mentions

_CHOICES = {
    "entity": (*paper.ENTITIES, None),
    "position": paper.POSITIONS,
    "pooling": ("mean", "first"),
    "precision": ("auto", "float32"),
}
_LEAST = {"epochs": 1, "batch_size": 1, "max_length": 16, "layers": 1, "patience": 1}
_UNSAVED = ("linker", "cost", "vectors", "checkpoints", "device")
_TEXTS_AT_ONCE = 8192


class EntityTransformer(ClassifierMixin, TextEstimator):
    """A pretrained encoder, fine-tuned to classify texts given the places that they mention.

    Args:
        model: A Hugging Face name or a folder.
        entity: What a mention adds: its regions' names ("converted_bert"), their vectors' mean
            ("converted_entity"), its entity's vector ("entity"), or the mean of its candidates'
            vectors ("mention"). None adds nothing.
        position: "concat" adds them after the text, "infuse" after each mention.
        linker: Finds the mentions; by default the built-in `Linker`.
        cost: What each mistake costs. None gives plain cross-entropy.
        vectors: A word2vec file of entity vectors. None takes them from the encoder.
        layers: Keep only this many of the encoder's first layers.
        pooling: The classifier reads the "mean" of all tokens, or like BERT the "first" one.
        epochs: The most passes over the training set.
        batch_size: Texts in one step, also in prediction.
        learning_rate: The encoder's peak rate. Several rates train only that many top layers.
        head_learning_rate: The peak rate of the classifier and the markers.
        patience: Stop after this many epochs below the best accuracy on `valid`.
        max_length: The most tokens in a sequence, if the encoder allows them.
        precision: "auto" uses bfloat16 or int8 where they are fast; "float32" never does.
        device: Such as "cpu" or "cuda:1"; by default the best one at hand.
        checkpoints: A folder from which an interrupted `fit` resumes when it is called again.
        random_state: Seeds the new weights, the batches and dropout.

    Attributes:
        classes_: The labels, sorted.
        history_: The accuracy on `valid` after each epoch.

    Example:
        The first layer of a small encoder, which is downloaded on first use:

        >>> from geoloc_rs.transformer import EntityTransformer
        >>> name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
        >>> model = EntityTransformer(name, layers=1, epochs=8, random_state=0)
        >>> model = model.fit(["札幌で雪", "那覇で雨"] * 8, ["北海道", "沖縄県"] * 8)
        >>> model.predict(["函館に着いた"]).tolist()
        ['北海道']
    """

    def __init__(
        self,
        model: StrPath = paper.MODEL,
        entity: str | None = "converted_bert",
        position: str = "concat",
        *,
        linker: MentionSource | None = None,
        cost: Cost | None = None,
        vectors: StrPath | None = None,
        layers: int | None = None,
        pooling: str = "mean",
        epochs: int = 4,
        batch_size: int = 16,
        learning_rate: float | Sequence[float] = 5e-5,
        head_learning_rate: float = 1e-3,
        patience: int | None = 2,
        max_length: int = 512,
        precision: str = "auto",
        device: str | None = None,
        checkpoints: StrPath | None = None,
        random_state: RandomState = None,
    ) -> None:
        self.model = model
        self.entity = entity
        self.position = position
        self.linker = linker
        self.cost = cost
        self.vectors = vectors
        self.layers = layers
        self.pooling = pooling
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.head_learning_rate = head_learning_rate
        self.patience = patience
        self.max_length = max_length
        self.precision = precision
        self.device = device
        self.checkpoints = checkpoints
        self.random_state = random_state

    @classmethod
    def from_paper(
        cls, entity: str | None = "converted_bert", position: str = "concat", **changes: Any
    ) -> Self:
        """One of the paper's nine models, with the settings of its Tables 4 to 6.

        Args:
            entity: What a mention adds; None is the baseline.
            position: "concat" or "infuse".
            **changes: Arguments of the constructor, in place of the paper's.

        Returns:
            A model that is not fitted yet.

        Example:
            >>> from geoloc_rs.transformer import EntityTransformer
            >>> EntityTransformer.from_paper("entity", "infuse").learning_rate
            2e-06
        """
        cls(entity=entity, position=position)._check_settings()
        return cls(entity=entity, position=position, **paper.settings(entity, position) | changes)

    def fit(
        self,
        texts: Column,
        labels: Column,
        *,
        valid: Examples | tuple[Column, Column] | None = None,
        locations: Column | None = None,
        mentions: Mentions | None = None,
    ) -> Self:
        """Fine-tune the encoder. If this fails, an earlier fit stays as it was.

        Args:
            texts: The documents.
            labels: Each one's class.
            valid: Held-out examples, by which the best epoch is kept and training stops early.
            locations: The location in each author's profile, read as a second sentence.
            mentions: Each text's mentions, such as gold links, in place of the linker's.

        Returns:
            This model.
        """
        self._check_settings()
        train = checked(Examples(texts, labels, locations, mentions))
        held_out = None if valid is None else checked(Examples(*valid))
        classes = _classes(train.labels)
        costs = np.zeros([len(classes)] * 2) if self.cost is None else self.cost.select(classes)
        device = hardware.pick_device(self.device)
        seed = draw_seed(self.random_state)
        with torch.random.fork_rng():
            torch.manual_seed(seed)
            reader = self._new_reader()
            encoded_train = _encoded(reader, train, classes)
            encoded_valid = None if held_out is None else _encoded(reader, held_out, classes)
            network = self._new_network(reader, encoded_train.sequences, len(classes))
            run = training.Training(network.to(device), self._plan(), costs, seed)
            checkpoint = self._checkpoint(costs, encoded_train, encoded_valid)
            self.history_ = run.run(encoded_train, encoded_valid, checkpoint)
        self.classes_, self.reader_, self.network_ = classes, reader, network
        return self

    def predict_log_proba(
        self, texts: Column, *, locations: Column | None = None, mentions: Mentions | None = None
    ) -> Doubles:
        """The log-probability of each class for each text.

        Args:
            texts: The documents.
            locations: The location in each author's profile, read as a second sentence.
            mentions: Each text's mentions, in place of the linker's.

        Returns:
            A row for each text and a column for each of `classes_`.
        """
        check_is_fitted(self)
        texts, locations, mentions = columns(texts, locations, mentions)
        fast = self.precision == "auto"
        result = np.empty((len(texts), len(self.classes_)))
        for start in range(0, len(texts), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            sequences = self.reader_.read(
                texts[part], locations and locations[part], mentions and mentions[part]
            )
            result[part] = self.network_.log_proba(
                sequences, self.batch_size, mixed=fast, in_bytes=fast
            )
        return result

    def predict_proba(
        self, texts: Column, *, locations: Column | None = None, mentions: Mentions | None = None
    ) -> Doubles:
        """The probability of each class for each text; see `predict_log_proba`."""
        return np.exp(self.predict_log_proba(texts, locations=locations, mentions=mentions))

    def predict(
        self, texts: Column, *, locations: Column | None = None, mentions: Mentions | None = None
    ) -> NDArray[Any]:
        """Each text's likeliest class. The arguments are those of `predict_log_proba`."""
        scores = self.predict_log_proba(texts, locations=locations, mentions=mentions)
        return np.asarray(self.classes_[scores.argmax(axis=1)])

    def settings(self) -> dict[str, Any]:
        """The parameters that are JSON values and mean the same on any machine."""
        seed = self.random_state if isinstance(self.random_state, Integral) else None
        settings = self.get_params(deep=False) | {"model": str(self.model), "random_state": seed}
        return {k: np.asarray(v).tolist() for k, v in settings.items() if k not in _UNSAVED}

    def to_state(self, *, linker: bool = True) -> dict[str, Any]:
        """Everything that prediction needs. Without `linker`, it will need `mentions`."""
        check_is_fitted(self)
        return {
            "settings": self.settings(),
            "classes": self.classes_.tolist(),
            "history": self.history_,
            "reader": self.reader_.to_state(linker=linker),
            "weights": training.to_arrays(self.network_.state_dict()),
        }

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `to_state`. It downloads nothing, and uses the best device at hand."""
        model = cls(**state["settings"])
        model.classes_, model.history_ = np.array(state["classes"]), list(state["history"])
        weights = training.to_tensors(state["weights"])
        with torch.random.fork_rng():
            model.reader_ = Reader.from_state(state["reader"])
            shape = len(model.classes_), weights["seen"], weights["projection.weight"].shape[1]
            network = Network(model.reader_.encoder, model.pooling, *shape)
        network.load_state_dict(weights, assign=True)
        model.network_ = network.to(hardware.pick_device(None))
        return model

    def _check_settings(self) -> None:
        for name, choices in _CHOICES.items():
            check_choice(name, getattr(self, name), choices)
        for name, least in _LEAST.items():
            if (value := getattr(self, name)) is not None or name not in ("layers", "patience"):
                check_scalar(value, name, Integral, min_val=least)
        for name in ("learning_rate", "head_learning_rate"):
            for rate in np.ravel(getattr(self, name)).tolist() or [None]:
                check_scalar(rate, name, Real, min_val=0, max_val=1, include_boundaries="right")
        if not isinstance(self.cost, Cost | None):
            raise TypeError("cost must name its labels: pass costs.Cost(labels, matrix)")

    def _new_reader(self) -> Reader:
        uses_vectors = self.entity not in (None, "converted_bert")
        vectors = EntityVectors.read(self.vectors) if self.vectors and uses_vectors else None
        encoder, tokenizer = pretrained.load(self.model, self.layers)
        max_length = min(int(self.max_length), pretrained.longest_input(encoder, tokenizer))
        linker = linker_for() if self.entity and self.linker is None else self.linker
        return Reader(encoder, tokenizer, self.entity, self.position, max_length, vectors, linker)

    def _new_network(self, reader: Reader, train: Sequence[Encoded], n_classes: int) -> Network:
        if reader.vectors and not any(sequence.vectors for sequence in train):
            raise ValueError(f"{self.vectors} has a vector for no mention in the training set")
        ids = np.unique(np.concatenate([sequence.ids for sequence in train]))
        seen_tokens = torch.tensor(ids[ids >= 0], dtype=torch.long)
        vector_width = reader.vectors.width if reader.vectors else None
        return Network(reader.encoder, self.pooling, n_classes, seen_tokens, vector_width)

    def _plan(self) -> training.Plan:
        return training.Plan(
            epochs=int(self.epochs),
            batch_size=int(self.batch_size),
            learning_rate=np.asarray(self.learning_rate).tolist(),
            head_learning_rate=float(self.head_learning_rate),
            patience=self.patience,
            mixed=self.precision == "auto",
        )

    def _checkpoint(self, costs: Doubles, *data: training.EncodedExamples | None) -> Path | None:
        if self.checkpoints is None:
            return None
        Path(self.checkpoints).mkdir(parents=True, exist_ok=True)
        name = training.fingerprint((self.settings(), costs.tolist()), *data)
        return Path(self.checkpoints, f"{name}.checkpoint")


def _classes(labels: Column) -> NDArray[Any]:
    try:
        classes = sorted(set(labels))
    except TypeError:
        raise TypeError(f"labels must be all text or all numbers, not {listing(labels)}") from None
    if len(classes) < 2:
        raise ValueError(f"training needs two classes or more, not only {listing(classes)}")
    return np.array(classes)


def _encoded(reader: Reader, examples: Examples, classes: NDArray[Any]) -> training.EncodedExamples:
    positions = {label: index for index, label in enumerate(classes.tolist())}
    targets = np.array([positions.get(label, -1) for label in examples.labels], dtype=np.intp)
    if targets.max() < 0:
        raise ValueError(f"no label of valid ({listing(examples.labels)}) is a training label")
    sequences = reader.read(*columns(examples.texts, examples.locations, examples.mentions))
    return training.EncodedExamples(sequences, targets)
