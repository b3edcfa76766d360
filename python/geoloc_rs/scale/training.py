"""Training a `Locator` on more rows than fit in memory."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from operator import add
from typing import TYPE_CHECKING

import numpy as np
from threadpoolctl import threadpool_limits

from geoloc_rs.io.atomic import StrPath
from geoloc_rs.labelled import Columns
from geoloc_rs.locator import Locator
from geoloc_rs.model.decision import check_decision
from geoloc_rs.model.fusion import Fusion
from geoloc_rs.model.signals import Signals, joined, read_signals
from geoloc_rs.places.linker import Linker
from geoloc_rs.scale.cluster import common_folder, fold
from geoloc_rs.scale.dealing import HELD, Dealt
from geoloc_rs.scale.deck import Span, spans
from geoloc_rs.scale.mixing import Trained, mix_branch
from geoloc_rs.scale.shards import Paths, find_shards
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles, Indices
from geoloc_rs.support.estimators import draw_seed
from geoloc_rs.training.calibration import fit_fusion
from geoloc_rs.training.holdout import fusion_rows
from geoloc_rs.training.trainer import Trainer

if TYPE_CHECKING:
    from distributed import Client

# Some documents' signals, their regions, and the keys of their groups.
_HeldOut = tuple[Signals, Indices, Doubles]

# A task holds one pile of about this many characters.
_PILE = 2**23
# Small data is still cut into so many piles, if it came in as many shards.
_FEWEST_PILES = 8
# A sample of longer texts than this has fewer rows, so that it takes no more memory.
_SAMPLED_LENGTH = 200


def train_shards(
    locator: Locator,
    paths: Paths,
    *,
    client: Client | None = None,
    columns: Columns | None = None,
    sample: int = 40_000,
    scratch: StrPath | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> Locator:
    """Fit `locator` on the labelled rows of all shards, and return it.

    The rows may be in any order, and the model is the same with any number of workers.

    Args:
        locator: The settings to train with.
        paths: Files in any format, or folders of them.
        client: A Dask client, or None to work in this process.
        columns: Which columns hold what; by default they are found by their names.
        sample: About how many rows the settings are chosen on, and the fusion is fitted on.
        scratch: A folder for temporary files that every worker sees; by default the system's.
        sheet: The sheet to read in workbooks.
        encoding: That of text files, if it is not to be detected.
    """
    check_decision(locator.decision, locator.threshold)
    if locator.transformer is not None:
        raise ValueError("a transformer cannot be trained from shards; use `fit`, or leave it out")
    if sample < 100:
        raise ValueError(f"sample must be at least 100 rows, not {sample!r}")
    shards, linker = list(find_shards(paths)), locator.make_linker()
    seed, reading = draw_seed(locator.random_state), {"sheet": sheet, "encoding": encoding}
    with common_folder(client, scratch, "geoloc-") as folder:
        dealt = Dealt.of(client, shards, folder, linker, columns, reading, seed)
        share = min(sample / dealt.rows, sample * _SAMPLED_LENGTH / max(dealt.characters, 1))
        examples, _ = dealt.read((0, share))
        small = Trainer(examples, None, linker, seed, locator.n_jobs).train(locator.features, None)
        if share >= 1 or not small.branches:
            return locator.adopt(linker, small)

        n_jobs = locator.n_jobs if client is None else 1  # A cluster gives each core a task.
        piles = spans(max(math.ceil(dealt.characters / _PILE), min(len(shards), _FEWEST_PILES)))
        pairs = []
        for branch in small.branches:
            with common_folder(client, folder, "branch-") as own:
                pairs.append(mix_branch(client, branch, dealt, piles, own, seed, n_jobs))
        trials, finals = zip(*pairs, strict=True)

        # The sample's own fusion would not do, since scores grow with the rows learned.
        held = finals[0].label_counts.sum() - trials[0].label_counts.sum()
        share = min(min(sample, fusion_rows(len(linker.regions))) / held, 1)
        slices = spans(math.ceil(share * len(piles)), share)
        with progress.task("Fusing"):
            parts = fold(client, _held_out, slices, dealt, trials, linker, n_jobs, merge=add)
            fusion = _fuse(parts, linker)
    branches = [final.branch for final in finals]
    model = replace(small, branches=branches, fusion=fusion, label_counts=finals[0].label_counts)
    return locator.adopt(linker, model)


def _held_out(
    span: Span, dealt: Dealt, trials: Sequence[Trained], linker: Linker, n_jobs: int | None
) -> list[_HeldOut]:
    """What branches that never saw them make of the held-out documents in `span`, if any."""
    examples, groups = dealt.read(span)
    rows = np.flatnonzero(groups < HELD)
    if not len(rows):
        return []
    held = examples.take(rows)
    links, branches = linker.link(held.texts, n_jobs), [trial.branch for trial in trials]
    signals, _ = read_signals(links, branches, trials[0].label_counts, n_jobs)
    return [(signals, held.y, groups[rows])]


def _fuse(parts: list[_HeldOut], linker: Linker) -> Fusion:
    signals, y, groups = zip(*parts, strict=True)
    numbers = np.unique(np.concatenate(groups), return_inverse=True)[1]
    with threadpool_limits(1, "blas"):
        return fit_fusion(joined(signals), np.concatenate(y), linker.regions, numbers)
