"""Training a `Locator` on more rows than fit in memory."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add
from typing import TYPE_CHECKING

import numpy as np

from geoloc_rs.evidence.priors import Priors
from geoloc_rs.evidence.source import AnySource
from geoloc_rs.evidence.terms import Terms
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.labelled import Columns
from geoloc_rs.locator import Locator
from geoloc_rs.model.decision import check_decision
from geoloc_rs.model.fusion import Fusion
from geoloc_rs.model.model import Model
from geoloc_rs.places.linker import Linker
from geoloc_rs.scale.cluster import common_folder, reduce_all
from geoloc_rs.scale.mixing import Trained, mix_terms
from geoloc_rs.scale.partitions import Partition, partitions
from geoloc_rs.scale.shards import Paths, find_shards
from geoloc_rs.scale.shuffle import Shuffled
from geoloc_rs.support.seeds import draw_seed
from geoloc_rs.training.calibration import HeldOut, single_texts
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.folds import FOLDS, in_first_fold
from geoloc_rs.training.holdout import fusion_rows
from geoloc_rs.training.trainer import Trainer

if TYPE_CHECKING:
    from distributed import Client

# A task holds one partition, of about this many characters.
_PARTITION = 2**23
# Small data is still cut into so many partitions, if it came in as many shards.
_FEWEST_PARTITIONS = 8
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
    reading: ReadOptions | None = None,
) -> Locator:
    r"""Fit `locator` on the labelled rows of all shards, and return it.

    The rows may be in any order, and the model is the same with any number of workers.

    Args:
        locator: The settings to train with.
        paths: Files in any format, or folders of them.
        client: A Dask client, or None to work in this process.
        columns: Which columns hold what; by default they are found by their names.
        sample: About how many rows the fusion is fitted on.
        scratch: A folder for temporary files that every worker sees; by default the system's.
        sheet: The sheet to read in workbooks.
        encoding: That of text files, if it is not to be detected.
        reading: Every choice for reading the files, in place of `sheet` and `encoding`.

    Returns:
        `locator`, fitted.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("a.csv").write_text("text,label\n雪だ,北海道\n海だ,沖縄県", "utf-8")
        >>> train_shards(gl.Locator(), "a.csv").predict(["金沢駅に着いた"]).tolist()
        ['石川県']
    """
    check_decision(locator.decision, locator.threshold)
    if locator.transformer is not None:
        raise ValueError("a transformer cannot be trained from shards; use `fit`, or leave it out")
    if sample < 100:
        raise ValueError(f"`sample` must be at least 100 rows, not {sample!r}")
    shards, linker = list(find_shards(paths)), locator.make_linker()
    seed, reading = draw_seed(locator.random_state), reading or ReadOptions(sheet, encoding)
    with common_folder(client, scratch, "geoloc-") as folder:
        rows = Shuffled.of(client, shards, folder, linker, columns, reading, seed)
        share = min(sample / rows.rows, sample * _SAMPLED_LENGTH / max(rows.characters, 1))
        examples = _numbered(rows.read((0, share)))
        small = Trainer(examples, None, linker, seed, locator.n_jobs).train(locator.features)
        templates = [source for source in small.sources.values() if isinstance(source, Terms)]
        if share >= 1 or not templates:
            return locator.adopt(small)

        count = max(math.ceil(rows.characters / _PARTITION), min(len(shards), _FEWEST_PARTITIONS))
        # The first fold of this many keys is about as large as the sample, or as the fusion takes.
        end = min(1, FOLDS * share * min(1, fusion_rows(len(linker.regions)) / len(examples)))
        held_parts = reduce_all(
            client, _first_fold, partitions(math.ceil(end * count), end), rows, merge=add
        )
        held = reduce(add, held_parts)
        if not len(held):
            raise ValueError(
                "there are too few groups to hold out a fifth of them; choose finer ones"
            )

        n_jobs = locator.n_jobs if client is None else 1  # A cluster gives each core a task.
        pairs = []
        for like in templates:
            with common_folder(client, folder, "terms-") as own:
                work = rows, partitions(count), held.texts, own, seed, n_jobs
                pairs.append(mix_terms(client, like, *work))

    # The sample's own fusion would not do, since scores grow with the rows learned.
    trials, finals = (_sources(trained, linker) for trained in zip(*pairs, strict=True))
    fusion = _fusion(trials, held, linker, locator.n_jobs)
    if not rows.by_author:
        return locator.adopt(Model.trained(linker, finals, fusion, None, small.trust))
    texts = single_texts(held, fusion_rows(len(linker.regions)), seed)
    for_texts = _fusion(trials, texts, linker, locator.n_jobs)
    return locator.adopt(Model.trained(linker, finals, for_texts, fusion, small.trust))


def _first_fold(partition: Partition, rows: Shuffled) -> list[Examples]:
    examples = rows.read(partition)
    return [examples.take(np.flatnonzero(in_first_fold(examples, [])))]


def _numbered(examples: Examples) -> Examples:
    """With groups that are numbered from 0, and no longer hashes."""
    return replace(examples, groups=np.unique(examples.groups, return_inverse=True)[1])


def _sources(trained: Sequence[Trained], linker: Linker) -> list[AnySource]:
    priors = Priors(linker.regions, linker.prior, trained[0].label_counts)
    return [priors, *(each.source for each in trained)]


def _fusion(sources: list[AnySource], held: Examples, linker: Linker, n_jobs: int | None) -> Fusion:
    """The fusion of sources that never saw the `held` examples."""
    held_out = HeldOut(_numbered(held), linker, n_jobs)
    return held_out.fusion({source.name: source.read(held_out.batch).signals for source in sources})
