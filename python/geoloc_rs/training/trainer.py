"""Fitting a `Model`, with no settings from the user."""

from collections.abc import Sequence
from contextlib import nullcontext, suppress
from functools import partial, reduce

import numpy as np
from sklearn.base import clone

from geoloc_rs import transformer
from geoloc_rs.evidence.priors import Priors
from geoloc_rs.evidence.source import AnySource, Batch
from geoloc_rs.evidence.transformer import Transformer
from geoloc_rs.model.fusion import Fusion
from geoloc_rs.model.model import Model
from geoloc_rs.places.linker import Linker
from geoloc_rs.regions import RegionSet
from geoloc_rs.support.arrays import Indices
from geoloc_rs.support.background import in_background
from geoloc_rs.support.resources import threads
from geoloc_rs.text.vocabulary import NoTermsError
from geoloc_rs.training.calibration import HeldOut, single_texts
from geoloc_rs.training.examples import Examples
from geoloc_rs.training.fusion import add_source
from geoloc_rs.training.holdout import Holdout, fusion_rows
from geoloc_rs.training.terms import TermTrainer

# With fewer examples than this share outside the commonest region, there is nothing to contrast.
_LEAST_CONTRAST = 0.01


class Trainer:
    """One training run."""

    def __init__(
        self, train: Examples, valid: Examples | None, linker: Linker, seed: int, n_jobs: int | None
    ) -> None:
        self._linker, self._regions, self._seed, self._n_jobs = linker, linker.regions, seed, n_jobs
        self._holdout = Holdout(train, valid, linker, seed, n_jobs)
        self._counts = np.bincount(train.y, minlength=len(self._regions))
        check_contrast(self._counts, self._regions)

    def train(
        self,
        features: Sequence[str] | None = None,
        template: "transformer.EntityTransformer | None" = None,
    ) -> Model:
        """Train each source on the splits and on every example, and fuse the held-out signals."""
        holdout, cores = self._holdout, threads(self._n_jobs)
        sources: list[AnySource] = [Priors(self._regions, self._linker.prior, self._counts)]
        signals = {Priors.name: holdout.prior_signals([len(held) for _, held in holdout.splits])}
        # Counting and training leave cores idle at times, and the linker takes those.
        link = partial(HeldOut, holdout.held, self._linker, cores)
        with in_background(link) if cores > 1 else nullcontext(link) as linked:
            trainers = self._term_trainers(features)
            for name, trainer in trainers.items():
                source, signals[name] = trainer.train()
                sources.append(source)
            held_out = linked()
        fusion, trust = held_out.fusion(signals, cores), held_out.trust(self._counts == 0)
        if template is not None:
            sources.append(added := self._train_transformer(template))
            # It has not seen the first split's held-out examples, which come first.
            first = holdout.examples.take(holdout.splits[0].held)
            known = held_out.signals(signals)
            known = {name: [each[: len(first)] for each in own] for name, own in known.items()}
            known[added.name] = added.read(Batch.of(first.documents, self._linker)).signals
            fusion = add_source(fusion, known, added.name, first.y)
        if holdout.examples.documents.by_author:
            return Model.trained(self._linker, sources, self._text_fusion(trainers), fusion, trust)
        return Model.trained(self._linker, sources, fusion, None, trust)

    def _term_trainers(self, features: Sequence[str] | None) -> dict[str, TermTrainer]:
        trainers = {}
        for name in [features] if isinstance(features, str) else features or ["char"]:
            with suppress(NoTermsError):
                trainers[name] = TermTrainer(
                    self._holdout, name, self._regions, self._seed, self._n_jobs
                )
        return trainers

    def _text_fusion(self, trainers: dict[str, TermTrainer]) -> Fusion:
        """For a model of authors: what one text tells, which is far less than all of them do."""
        holdout = self._holdout
        each = fusion_rows(len(self._regions)) // (2 * len(holdout.splits))
        parts = [
            single_texts(holdout.examples.take(held), each, self._seed)
            for _, held in holdout.splits
        ]
        signals = {Priors.name: holdout.prior_signals([len(part) for part in parts])}
        for name, trainer in trainers.items():
            signals[name] = trainer.signals_of_single_texts([part.texts for part in parts])
        held_out = HeldOut(reduce(Examples.__add__, parts), self._linker, self._n_jobs)
        return held_out.fusion(signals, threads(self._n_jobs))

    def _train_transformer(self, template: "transformer.EntityTransformer") -> Transformer:
        """It takes too long to train more than once, so it learns from the first split alone."""
        examples = self._holdout.examples.take(self._holdout.splits[0].train)
        batch = Batch.of(examples.documents, self._linker, self._n_jobs)
        classifier: transformer.EntityTransformer = clone(template)
        if classifier.random_state is None:
            classifier.random_state = self._seed
        labels = [self._regions.names[region] for region in examples.y]
        mentions = map(batch.mentions, range(len(examples)))
        return Transformer(classifier.fit(examples.texts, labels, mentions=mentions))


def check_contrast(counts: Indices, regions: RegionSet) -> None:
    """Refuse examples of one region. Their model would be sure of that region for any text."""
    if counts.sum() - counts.max() < _LEAST_CONTRAST * counts.sum():
        name = regions.names[counts.argmax()]
        raise ValueError(
            f"{counts.max():,} of the {counts.sum():,} examples are from {name}, and a model "
            "learns only by contrast; add examples from elsewhere, choose finer `regions`, or use "
            f"the built-in locator with `near` set to {name}"
        )
