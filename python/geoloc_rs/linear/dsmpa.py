"""The learner as a scikit-learn classifier."""

from collections.abc import Sequence
from copy import copy
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.multiclass import type_of_target
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

from geoloc_rs.linear.learner import Learner, Work
from geoloc_rs.linear.matrices import Matrix, as_rows
from geoloc_rs.linear.rows import Rows
from geoloc_rs.linear.weights import Stream, Weights, room_for
from geoloc_rs.regions.costs import CostLike, as_cost
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles, Floats
from geoloc_rs.support.checks import listing
from geoloc_rs.support.resources import threads
from geoloc_rs.support.seeds import RandomState, draw_seed

Labels = NDArray[Any]
Costs = CostLike | None

_LARGEST_C = 1e15


class DSMPA(ClassifierMixin, BaseEstimator):
    """Distance-Sensitive Multiclass Passive-Aggressive learning, with averaged weights.

    A linear classifier that demands a wider margin against the answers that would cost more. So
    when it errs, it errs nearby.

    Args:
        cost: What each mistake costs. It is matched to the classes by label.

            - "adjacency", "area" or "distance", when the labels are prefectures.
            - `gl.costs.adjacency(regions)`, `area` or `distance`, for another `RegionSet`.
            - A dict of each label's neighbours, such as `{"中": ["北", "南"]}`.
            - A labelled data frame of costs, or of Booleans that mark neighbours.
            - `gl.costs.Cost(labels, matrix)`, or a bare square array for integer labels.
            - None, which makes every mistake cost 1. That is plain MPA.
        C: The longest step allowed.
        n_steps: The examples that `fit` draws.
        sampling: "balanced" draws a class and then an example, "uniform" draws an example, and
            "sequential" cycles through the rows.
        random_state: Seeds the draws.
        n_jobs: The most threads to use; -1 is every core. They never change a result.

    Attributes:
        classes_: The labels that have had examples, sorted.
        weights_: The state of training.

    Example:
        >>> texts = ["雪かきで疲れた", "流氷を見た", "シーサーがいる", "ゴーヤを食べた"]
        >>> labels = ["北海道", "北海道", "沖縄県", "沖縄県"]
        >>> vectorizer = gl.Vectorizer("char", min_df=1)
        >>> model = gl.DSMPA(cost="adjacency", n_steps=1000, random_state=0)
        >>> model = model.fit(vectorizer.fit_transform(texts), labels)
        >>> model.predict(vectorizer.transform(["今日も雪かき"])).tolist()
        ['北海道']
    """

    def __init__(
        self,
        cost: Costs = None,
        *,
        C: float = 1.0,
        n_steps: int = 10**6,
        sampling: str = "balanced",
        random_state: RandomState = None,
        n_jobs: int | None = -1,
    ) -> None:
        self.cost = cost
        self.C = C
        self.n_steps = n_steps
        self.sampling = sampling
        self.random_state = random_state
        self.n_jobs = n_jobs

    def fit(self, X: Matrix, y: ArrayLike) -> Self:
        """Take `n_steps` steps from zero weights. If it fails, an earlier fit stays as it was.

        Args:
            X: A sparse or dense matrix with a row for each example.
            y: Each row's label.

        Returns:
            This model.

        Example:
            >>> gl.DSMPA(n_steps=100).fit(np.eye(2), ["北", "南"]).classes_.tolist()
            ['北', '南']
        """
        fresh = self._unfitted()
        rows, classes, codes = fresh._examples(X, y)
        room_for(rows.width, len(classes))
        costs = cost_matrix(self.cost, classes)
        refuse_free_mistakes(costs)
        seed = draw_seed(self.random_state)
        stream, work = Stream(codes, self.sampling, seed), Work(int(self.n_steps))
        jobs = threads(self.n_jobs)
        with progress.task("Training", work.steps) as advance:
            fit = Learner(rows, jobs).start(stream, costs, self.C, work, advance, jobs)
            fit.advance(work.steps, advance)
        self.__dict__ = vars(fresh._adopt(classes, fit.weights(), costs, seed))
        return self

    def partial_fit(self, X: Matrix, y: ArrayLike, classes: ArrayLike | None = None) -> Self:
        """Take `len(X)` steps on a batch, continuing the weights, the average and the draws.

        Args:
            X: The batch's rows.
            y: Their labels. Each must be in the cost, in `classes`, or in the first batch.
            classes: Labels that later batches may bring.

        Returns:
            This model.

        Example:
            >>> model = gl.DSMPA().partial_fit([[1, 0]], ["北"], classes=["北", "南"])
            >>> model.partial_fit([[0, 1]], ["南"]).predict([[0, 1]]).tolist()
            ['南']
        """
        first = not self.__sklearn_is_fitted__()
        rows, present, codes = self._examples(X, y)
        declared: Sequence[Any] = () if first else self._declared
        if classes is not None:
            declared = np.asarray(classes).tolist()
        seen = present[:0] if first else self.classes_
        if new := set(present.tolist()).difference(seen.tolist()):
            takes_any_label = self.cost is not None or (first and not declared)
            if not takes_any_label and (undeclared := new.difference(declared)):
                raise ValueError(
                    f"the label {listing(sorted(undeclared))} is new to this model; "
                    "name every label in `classes`"
                )
            labels = np.union1d(seen, present)
            room_for(rows.width, len(labels))
            costs = cost_matrix(self.cost, labels)
            weights = Weights.zeros(0, 0) if first else self.weights_
            weights = weights.grown(rows.width, len(labels), labels.searchsorted(seen))
        else:
            labels, costs, weights = seen, self._costs, self.weights_
        seed = draw_seed(self.random_state) if first else self._seed
        codes = labels.searchsorted(present).astype(np.uint16)[codes]
        position = 0 if self.sampling == "sequential" else weights.steps
        weights.train(rows, Stream(codes, self.sampling, seed, position), costs, self.C, len(codes))
        return self._adopt(labels, weights, costs, seed, declared)

    @property
    def coef_(self) -> Floats:
        """The averaged weights: a row for each class, even with two."""
        check_is_fitted(self)
        return self.weights_.mean()[:, : len(self.classes_)].T

    def decision_function(self, X: Matrix) -> Floats:
        """Score each row.

        Args:
            X: Rows as wide as those of `fit`.

        Returns:
            A score for each row and class. With two classes it is, as in scikit-learn, one number
            for each row: the second class's score less the first's.

        Example:
            >>> model = gl.DSMPA(n_steps=100).fit(np.eye(3), ["北", "中", "南"])
            >>> model.decision_function(np.eye(3)[:1]).shape
            (1, 3)
        """
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Matrix) -> Labels:
        """Label each row.

        Args:
            X: Rows as wide as those of `fit`.

        Returns:
            The class with the highest score for each row.

        Example:
            >>> gl.DSMPA(n_steps=100).fit(np.eye(2), ["北", "南"]).predict([[0, 1]]).tolist()
            ['南']
        """
        best = self._scores(X).argmax(axis=1)
        labels: Labels = self.classes_[best]
        return labels

    def _unfitted(self) -> Self:
        """A copy without the fitted attributes, whose names end in an underscore."""
        fresh = copy(self)
        fresh.__dict__ = {name: value for name, value in vars(self).items() if name[-1] != "_"}
        return fresh

    def _adopt(
        self,
        classes: Labels,
        weights: Weights,
        costs: Doubles,
        seed: int,
        declared: Sequence[Any] = (),
    ) -> Self:
        self.classes_, self.weights_ = classes, weights
        self._costs, self._seed, self._declared = costs, seed, declared
        return self

    def _scores(self, X: Matrix) -> Floats:
        check_is_fitted(self)
        return self.weights_.score(as_rows(self._checked(X, reset=False)), threads(self.n_jobs))

    def _checked(self, X: Matrix, *, reset: bool) -> Matrix:
        # The core checks the values, in a pass that it makes anyway.
        return validate_data(self, X, reset=reset, accept_sparse=True, ensure_all_finite=False)

    def _examples(self, X: Matrix, y: ArrayLike) -> tuple[Rows, Labels, NDArray[np.uint16]]:
        check_settings(self.C, self.n_steps)
        if y is None:
            raise ValueError("DSMPA requires y to be passed, but the target y is None")
        X = self._checked(X, reset=not self.__sklearn_is_fitted__())
        classes, codes = encode(y)  # First, so that its temporaries are gone before X is copied.
        return as_rows(X, canonical=True), classes, codes

    def __sklearn_is_fitted__(self) -> bool:
        return "weights_" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def check_settings(C: float, n_steps: int) -> None:
    """Refuse settings that would learn nothing."""
    if not (isinstance(C, Real) and 0 < C <= _LARGEST_C):
        raise ValueError(f"C must be a positive number up to {_LARGEST_C:g}, not {C!r}")
    whole = int(n_steps) if isinstance(n_steps, float) and n_steps.is_integer() else n_steps
    check_scalar(whole, "n_steps", Integral, min_val=1, max_val=2**53)


def encode(y: ArrayLike) -> tuple[Labels, NDArray[np.uint16]]:
    """The sorted labels, and each row's position among them."""
    labels = column_or_1d(y, warn=True)
    given = y if isinstance(y, list | tuple) else labels if labels.dtype == object else ()
    if len({isinstance(label, str) for label in given}) > 1 or any(
        label is None for label in given
    ):
        raise ValueError("y has missing labels, or mixes strings and numbers")
    classes = np.unique(labels)
    # Repeated, or scikit-learn warns that so many distinct labels look like a regression.
    if (kind := type_of_target(classes.repeat(3), "y")) not in ("binary", "multiclass"):
        raise ValueError(f"Unknown label type: {kind}; y must hold strings or whole numbers")
    return classes, classes.searchsorted(labels).astype(np.uint16)


def cost_matrix(cost: Costs, classes: Labels) -> Doubles:
    """The costs among `classes`, matched by label."""
    if cost is None:
        return 1 - np.eye(len(classes))
    labelled = as_cost(cost)
    is_bare = labelled.labels == tuple(range(len(labelled.labels)))
    if is_bare and isinstance(classes[0], str):
        raise ValueError(
            "a bare cost array needs integer labels; name its rows with costs.Cost(labels, matrix)"
        )
    return labelled.select(classes)


def refuse_free_mistakes(costs: Doubles) -> None:
    """Refuse a problem in which no step would ever be taken."""
    if len(costs) < 2:
        raise ValueError("training needs at least two classes, and y has 1 class")
    if not costs.any():
        raise ValueError(
            "the cost is zero between all the classes in y, so nothing would be learned; "
            'use cost="distance" or cost=None'
        )
