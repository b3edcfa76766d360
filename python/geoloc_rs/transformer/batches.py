"""Grouping sequences of like length, and stacking them into tensors."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import torch
from torch import Tensor

from geoloc_rs.support.arrays import Indices
from geoloc_rs.transformer.sequences import Encoded

# Batches sorted together in training. More would save little, and would meet again each epoch.
_POOL = 8


class Batch(NamedTuple):
    """Padded sequences; `real` marks what is not padding."""

    ids: Tensor
    types: Tensor
    real: Tensor
    vectors: Tensor | None

    @classmethod
    def of(cls, sequences: Sequence[Encoded], rows: Indices, device: torch.device) -> Self:
        """Stack the chosen rows."""
        chosen = [sequences[row] for row in rows]
        lengths = _lengths(chosen)
        positions = np.arange(lengths.max())
        real = positions < lengths[:, None]
        ids = np.zeros(real.shape, np.int64)
        ids[real] = np.concatenate([sequence.ids for sequence in chosen])
        types = real & (positions >= np.array([[sequence.second] for sequence in chosen]))
        vectors = [vector for sequence in chosen for vector in sequence.vectors]
        return cls(
            torch.as_tensor(ids, device=device),
            torch.as_tensor(types, dtype=torch.long, device=device),
            torch.as_tensor(real, device=device),
            torch.as_tensor(np.stack(vectors), device=device) if vectors else None,
        )


def by_length(sequences: Sequence[Encoded], size: int) -> list[Indices]:
    """The rows of each batch, shortest first."""
    return _split(np.argsort(_lengths(sequences), kind="stable"), size)


def shuffled(sequences: Sequence[Encoded], size: int, rng: np.random.Generator) -> list[Indices]:
    """The rows of one epoch's batches: random, yet of like length within a batch."""
    order = rng.permutation(len(sequences))
    pools = np.arange(len(order)) // (size * _POOL)
    batches = _split(order[np.lexsort((_lengths(sequences)[order], pools))], size)
    return [batches[index] for index in rng.permutation(len(batches))]


def _lengths(sequences: Sequence[Encoded]) -> Indices:
    return np.array([len(sequence.ids) for sequence in sequences], dtype=np.intp)


def _split(rows: Indices, size: int) -> list[Indices]:
    return [rows[start : start + size] for start in range(0, len(rows), size)]
