"""Training a `Locator` on more rows than fit in memory."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from threadpoolctl import threadpool_limits

from geoloc_rs import progress
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.labelled import Columns
from geoloc_rs.linear.dsmpa import draw_seed
from geoloc_rs.locator import Locator
from geoloc_rs.model.examples import Examples
from geoloc_rs.model.fusion import PLACES, Fusion
from geoloc_rs.model.model import Model, place_signal, prior_signals
from geoloc_rs.model.training import Trainer
from geoloc_rs.places.linker import Linker
from geoloc_rs.results import check_decision
from geoloc_rs.scale.cluster import common_folder
from geoloc_rs.scale.dealing import HELD, Dealt
from geoloc_rs.scale.deck import spans
from geoloc_rs.scale.mixing import Trained, train_branch
from geoloc_rs.scale.shards import Paths, find_shards

if TYPE_CHECKING:
    from distributed import Client

# A task holds one pile of about this many characters, and a sample is no larger.
_PILE = 2**23
# Small data is still cut into so many piles, if it came in as many shards.
_FEWEST_PILES = 8
# The fusion holds several scores for each row and region.
_MOST_SCORES = 1_500_000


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
        # The same number of rows is too many if the texts are long.
        sample = min(sample, math.ceil(dealt.rows * _PILE / max(dealt.characters, 1)))
        examples, _ = dealt.read((0, sample / dealt.rows))
        features = [locator.features] if isinstance(locator.features, str) else locator.features
        model = Trainer(examples, None, linker, seed, locator.n_jobs).train(features, None)
        if sample >= dealt.rows:
            return locator.adopt(linker, model)

        del examples
        held = _held_out(dealt, sample)
        piles = spans(max(math.ceil(dealt.characters / _PILE), min(len(shards), _FEWEST_PILES)))
        pairs = []
        for branch in model.branches:
            # A cluster has already given each core a task.
            branch.vectorizer.set_params(n_jobs=locator.n_jobs if client is None else 1)
            with common_folder(client, folder, "branch-") as own:
                pairs.append(train_branch(client, branch, dealt, piles, own, seed))
    if not pairs:
        return locator.adopt(linker, model)
    trials, finals = zip(*pairs, strict=True)
    fusion = _fuse(trials, held, linker, locator.n_jobs)
    branches = [final.branch for final in finals]
    return locator.adopt(linker, Model(branches, fusion, finals[0].label_counts))


def _held_out(dealt: Dealt, sample: int) -> Examples:
    """Random rows from all the held-out groups, however large those are."""
    if not 0 < dealt.held < dealt.rows:
        raise ValueError(
            "there are too few groups to hold out a fifth of them; choose a finer group column"
        )
    rows = min(sample, max(_MOST_SCORES // len(dealt.regions), 2000))
    return dealt.read((0, rows / dealt.held), HELD)[0]


def _fuse(trials: Sequence[Trained], held: Examples, linker: Linker, n_jobs: int | None) -> Fusion:
    """Fit the fusion to branches that were trained as the final ones were, but without `held`.

    The sample's own fusion would not do: scores grow with the number of rows learned.
    """
    with progress.task("Fusing"):
        priors = prior_signals(trials[0].label_counts, linker.prior)
        signals = {name: row.repeat(len(held), axis=0) for name, row in priors.items()}
        signals[PLACES] = place_signal(linker.link(held.texts, n_jobs))
        for branch, _ in trials:
            X = branch.vectorizer.set_params(n_jobs=n_jobs).transform(held.texts)
            signals |= branch.signals(X)
        with threadpool_limits(1, "blas"):
            return Fusion.fit(signals, held.y, linker.regions)
