"""Fine-tuning, with early stopping and checkpoints."""

import hashlib
import time
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from geoloc_rs.io import archive
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles, Indices
from geoloc_rs.transformer import hardware
from geoloc_rs.transformer.batches import Batch, shuffled
from geoloc_rs.transformer.network import Network
from geoloc_rs.transformer.sequences import Encoded

Arrays = dict[str, NDArray[Any]]

_PROJECTION_RATE = 1e-3
_WEIGHT_DECAY = 0.01
_WARMUP = 0.1
_LONGEST_GRADIENT = 1.0
_CHECKPOINT_SECONDS = 300.0
_CHECKPOINT = "transformer checkpoint"


class EncodedExamples(NamedTuple):
    """Sequences and the position of each one's class, or -1 for a class unknown to training."""

    sequences: Sequence[Encoded]
    targets: Indices


class Plan(NamedTuple):
    """The settings of a run, as `EntityTransformer` describes them."""

    epochs: int
    batch_size: int
    learning_rate: float | Sequence[float]
    head_learning_rate: float
    patience: int | None
    mixed: bool


def loss(scores: Tensor, targets: Tensor, costs: Tensor) -> Tensor:
    """Cross-entropy with DSMPA's margin: the truth must beat a class by the root of its cost."""
    return functional.cross_entropy(scores + costs[targets].sqrt(), targets)


def fingerprint(settings: object, *parts: EncodedExamples | None) -> str:
    """A name that only a run with the same settings and data has."""
    digest = hashlib.sha256(repr(settings).encode())
    for sequences, targets in filter(None, parts):
        digest.update(targets.tobytes())
        for ids, second, vectors in sequences:
            digest.update(b"".join([b"%d" % second, ids.tobytes(), *map(bytes, vectors)]))
    return digest.hexdigest()[:16]


def to_arrays(tensors: Mapping[str, Tensor]) -> Arrays:
    """Tensors as a state holds them. On a CPU they share their memory."""
    return {name: tensor.numpy(force=True) for name, tensor in tensors.items()}


def to_tensors(arrays: Mapping[str, NDArray[Any]]) -> dict[str, Tensor]:
    """Copies of a state's arrays, which may be read-only."""
    return {name: torch.tensor(array) for name, array in arrays.items()}


class Training:
    """One run. Each step's batch, rate and dropout follow from the seed, so it resumes exactly."""

    def __init__(self, network: Network, plan: Plan, costs: Doubles, seed: int) -> None:
        self._network = network
        self._plan = plan
        self._costs = torch.tensor(costs, dtype=torch.float32, device=network.device)
        self._seed = seed
        self._optimizer = torch.optim.AdamW(_groups(network, plan), fused=True)
        self._trained = {name: p for name, p in network.named_parameters() if p.requires_grad}
        self._step = 0
        self._history: list[float] = []
        self._best: Arrays = {}

    def run(
        self, train: EncodedExamples, valid: EncodedExamples | None, checkpoint: Path | None
    ) -> list[float]:
        """Leave the network at its best epoch, and return each epoch's accuracy on `valid`."""
        if checkpoint and checkpoint.exists():
            self._resume(archive.load(checkpoint, _CHECKPOINT))
        per_epoch = -(-len(train.targets) // self._plan.batch_size)
        total = per_epoch * self._plan.epochs
        saved = time.monotonic()
        with progress.task("Training the transformer", total) as advance:
            advance(self._step)
            while self._step < total and not self._stalled():
                epoch, done = divmod(self._step, per_epoch)
                rng = np.random.default_rng([self._seed, epoch])
                self._network.train()
                for rows in shuffled(train.sequences, self._plan.batch_size, rng)[done:]:
                    self._learn(train, rows, total)
                    advance(1)
                    ended = self._step % per_epoch == 0
                    if ended and valid:
                        self._validate(valid)
                    if checkpoint and (ended or time.monotonic() - saved > _CHECKPOINT_SECONDS):
                        archive.save(checkpoint, _CHECKPOINT, self._state())
                        saved = time.monotonic()
        self._network.load_state_dict(to_tensors(self._best), strict=False)
        if checkpoint:
            checkpoint.unlink(missing_ok=True)
        return self._history

    def _learn(self, train: EncodedExamples, rows: Indices, total: int) -> None:
        device = self._network.device
        torch.manual_seed(self._seed + (self._step + 1) * 1_000_003)
        step, warmup = self._step, int(_WARMUP * total)
        share = step / warmup if step < warmup else (total - step) / (total - warmup)
        for group in self._optimizer.param_groups:
            group["lr"] = group["peak"] * share
        with hardware.mixed_precision(device, self._plan.mixed):
            scores = self._network(Batch.of(train.sequences, rows, device))
        targets = torch.as_tensor(train.targets[rows], device=device)
        torch.autograd.backward(loss(scores, targets, self._costs))
        norm = nn.utils.clip_grad_norm_(self._trained.values(), _LONGEST_GRADIENT)
        if not norm.isfinite():
            raise ValueError("training diverged; lower the learning_rate")
        self._optimizer.step()
        self._optimizer.zero_grad()
        self._step += 1

    def _validate(self, valid: EncodedExamples) -> None:
        plan = self._plan
        scores = self._network.log_proba(valid.sequences, plan.batch_size, mixed=plan.mixed)
        self._history.append(float(np.mean(scores.argmax(1) == valid.targets)))
        if self._history[-1] == max(self._history):
            self._best = {name: array.copy() for name, array in to_arrays(self._trained).items()}

    def _stalled(self) -> bool:
        patience, history = self._plan.patience, self._history
        return bool(patience and history and max(history[-patience:]) < max(history))

    def _state(self) -> dict[str, Any]:
        moments = self._optimizer.state_dict()["state"]
        return {
            "seed": self._seed,
            "step": self._step,
            "history": self._history,
            "best": self._best,
            "weights": to_arrays(self._trained),
            "moments": {str(index): to_arrays(tensors) for index, tensors in moments.items()},
        }

    def _resume(self, state: Mapping[str, Any]) -> None:
        self._seed, self._step = state["seed"], state["step"]
        self._history, self._best = state["history"], state["best"]
        self._network.load_state_dict(to_tensors(state["weights"]), strict=False)
        moments = {int(index): to_tensors(arrays) for index, arrays in state["moments"].items()}
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})


def _groups(network: Network, plan: Plan) -> list[dict[str, Any]]:
    """The optimiser's groups with their peak rates. Whatever is in none is frozen."""
    rates: list[tuple[Iterable[nn.Module], float]]
    if isinstance(plan.learning_rate, Sequence):
        layers = network.layers()
        pooler = getattr(network.encoder, "pooler", None) or nn.Identity()
        # From the top down, so that an encoder with fewer layers than rates takes the last ones.
        from_top = zip(reversed(layers), reversed(plan.learning_rate), strict=False)
        rates = [([layer], rate) for layer, rate in from_top]
        rates.append(([pooler], plan.head_learning_rate))
    else:
        rates = [([network.encoder, network.shifts], plan.learning_rate)]
    rates += [
        ([network.head, network.markers], plan.head_learning_rate),
        ([network.projection], _PROJECTION_RATE),
    ]
    peaks = {p: rate for modules, rate in rates for module in modules for p in module.parameters()}
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for weights in network.parameters():
        if weights not in peaks:
            weights.requires_grad_(False)
        if weights.requires_grad:
            decay = _WEIGHT_DECAY if weights.ndim > 1 else 0.0
            groups.setdefault((peaks[weights], decay), []).append(weights)
    return [
        {"params": group, "peak": peak, "weight_decay": decay}
        for (peak, decay), group in groups.items()
    ]
