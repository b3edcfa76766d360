"""The rule for holding rows out: a group stays together, and a copy goes with its original."""

import numpy as np

from geoloc_rs import _core
from geoloc_rs.support.arrays import Indices, Mask
from geoloc_rs.support.columns import number
from geoloc_rs.support.resources import threads
from geoloc_rs.training.examples import Examples

FOLDS = 5


def originals(texts: list[str], n_jobs: int | None = None) -> Indices:
    """For each text, the position of the text that it repeats or reposts, or else its own."""
    return _core.originals(texts, threads(n_jobs)).astype(np.intp)


def independent_groups(examples: Examples, n_jobs: int | None = None) -> Indices:
    """Each document's group, where a copy counts to the group of its original.

    A single group for everything tells nothing apart, and so counts as none.
    """
    original = originals(examples.texts, n_jobs)
    for groups in examples.groups[original], original:
        if np.ptp(groups):
            return groups
    return number(examples.texts, "texts")


def folds_of(groups: Indices, seed: int) -> Indices:
    """Each row's fold. The groups are shuffled, and then taken in turn."""
    distinct, inverse = np.unique(groups, return_inverse=True)
    return np.random.default_rng(seed).permutation(len(distinct))[inverse] % FOLDS


def in_first_fold(examples: Examples, known: list[str]) -> Mask:
    """Which examples are held out, where only a part of all of them can be seen at once.

    Their groups must be hashes. A copy of a text that is `known` to be held out is held out too.
    """
    original = originals(known + examples.texts)
    is_copy = np.isin(original[len(known) :], original[: len(known)])
    return np.asarray(is_copy | (examples.groups % FOLDS == 0))
