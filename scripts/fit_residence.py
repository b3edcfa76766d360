"""Fit the built-in author model to the `chats` corpus.

    python scripts/fit_residence.py ../shared/corpora/chats/all.jsonl.gz

It is a conditional logit: the weights maximise the likelihood of each author's prefecture, under
a Gaussian prior whose means are in `data/residence.toml`. All regions share them.
"""

import argparse
import gzip
import json
import tomllib
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from geoloc_rs.evidence.documents import Documents
from geoloc_rs.evidence.remarks import Remarks
from geoloc_rs.evidence.residence import WEIGHTS, Residence, Term, Weights, commuting
from geoloc_rs.evidence.source import Batch
from geoloc_rs.model.builtin import shipped_sources
from geoloc_rs.places.linker import Linker
from geoloc_rs.support.arrays import Doubles, Floats, Indices, Mask, bounds_of

PRIOR = tomllib.loads((Path(__file__).parents[1] / "data" / "residence.toml").read_text("utf-8"))
# The prior's standard deviations.
FEATURE_SPREAD, TERM_SPREAD, FUSION_SPREAD = 0.5, 1.0, 0.3
# Each author is also cut into runs of this many messages, so that the model suits quieter ones.
RUN_LENGTHS = 700, 200
# The runs repeat the same messages, so together with the whole they count as this many authors.
AUTHOR_WORTH = 2
# Fame starts from this many remarks that are spread like the population.
IMAGINED_REMARKS = 2000


@dataclass(frozen=True)
class Corpus:
    """Every author whole, and then in runs.

    Attributes:
        remarks: Those of all the documents.
        others: The signal of each source whose weight is fitted too.
        authors: Each document's author.
        homes: Each document's prefecture.
        worth: How much each document counts.
    """

    remarks: Remarks
    others: dict[str, Floats]
    authors: Indices
    homes: Indices
    worth: Doubles

    @classmethod
    def of(cls, messages: list[list[str]], labels: list[str]) -> Self:
        """From each author's messages and prefecture."""
        runs = [(author, own, 1.0) for author, own in enumerate(messages)]
        for length in RUN_LENGTHS:
            for author, own in enumerate(messages):
                count = max(1, len(own) // length)
                runs += [(author, own[n * length :][:length], 1 / count) for n in range(count)]
        authors, texts, worth = zip(*runs, strict=True)
        bounds = bounds_of(np.array([len(run) for run in texts]))
        linker = Linker()
        batch = Batch.of(Documents([text for run in texts for text in run], bounds), linker)
        sources = {source.name: source for source in shipped_sources(linker, trained=False)}
        return cls(
            Remarks.of(batch),
            {name: sources[name].read(batch).signals[0] for name in PRIOR["fusion"]},
            np.array(authors),
            linker.regions.indices(labels)[list(authors)],
            np.array(worth) * AUTHOR_WORTH / (1 + len(RUN_LENGTHS)),
        )

    def fit(self, training: Mask) -> Weights:
        """The weights that the authors in `training` give."""
        fame, worth = self._fame(training), self.worth * training[self.authors]
        groups = PRIOR["features"], PRIOR["terms"], PRIOR["fusion"]
        means = [np.ravel(list(group.values())) for group in groups]
        spreads = np.repeat([FEATURE_SPREAD, TERM_SPREAD, FUSION_SPREAD], list(map(len, means)))
        spreads[[list(PRIOR["features"]).index(name) for name in PRIOR["held"]]] = 0

        def weights_at(deviations: Doubles) -> Weights:
            values = iter((np.concatenate(means) + spreads * deviations).tolist())
            features = {name: next(values) for name in PRIOR["features"]}
            terms = {name: Term(next(values), next(values)) for name in PRIOR["terms"]}
            fusion = {name: next(values) for name in PRIOR["fusion"]}
            return Weights(features, terms, fame, fusion)

        def objective(deviations: Doubles) -> tuple[float, Doubles]:
            loss, gradient = self.loss(weights_at(deviations), worth)
            return loss + float(deviations @ deviations) / 2, spreads * gradient + deviations

        return weights_at(minimize(objective, 0 * spreads, jac=True, method="L-BFGS-B").x)

    def loss(self, weights: Weights, worth: Doubles) -> tuple[float, Doubles]:
        """The negative log likelihood, and its gradient in the order of the prior."""
        remarks, links = self.remarks, self.remarks.links
        residence = Residence(links.regions, links.prior, weights)
        remark_weights = residence.weigh(remarks)
        lifts = residence.lifts(remarks, remark_weights)
        scores = residence.scores(lifts) + np.log(links.prior)
        for name, signal in self.others.items():
            scores += weights.fusion[name] * signal
        log_probabilities, truth = (
            log_softmax(scores, axis=1),
            np.eye(len(links.regions))[self.homes],
        )
        by_score = worth[:, None] * (np.exp(log_probabilities) - truth)

        by_term, by_lift = [], {}
        for name, (slope, offset) in weights.terms.items():
            inside = 1 + np.exp(offset) * lifts[name]
            by_lift[name] = by_score * slope * np.exp(offset) / inside
            by_term += [np.sum(by_score * np.log(inside)), np.sum(by_lift[name] * lifts[name])]
        exact = self._gather(by_lift["exact"] / residence.attention)
        area = self._gather(by_lift["area"] / links.prior)
        around = self._gather(by_lift["around"] @ self._commuting.T / residence.attention)
        by_log_weight = remark_weights * np.where(remarks.features["area"], area, exact)
        by_log_weight += np.sqrt(remark_weights) * around / 2

        by_feature = [by_log_weight @ remarks.features[name] for name in weights.features]
        by_source = [np.sum(by_score * signal) for signal in self.others.values()]
        loss = -worth @ np.sum(truth * log_probabilities, axis=1)
        return float(loss), np.array([*by_feature, *by_term, *by_source])

    @cached_property
    def _commuting(self) -> Floats:
        return commuting(self.remarks.links.regions, self.remarks.links.prior)

    def _gather(self, by_total: Doubles) -> Doubles:
        """The transpose of `Remarks.totals`."""
        remarks, regions, shares = self.remarks.shares
        parts = by_total[self.remarks.authors[remarks], regions] * shares
        return np.asarray(np.bincount(remarks, parts, len(self.remarks.authors)), np.float64)

    def _fame(self, training: Mask) -> dict[str, float]:
        """Each prefecture's share of outsiders' remarks, over its share of the people."""
        links = self.remarks.links
        totals = self.remarks.totals(self.remarks.confidence)
        totals[np.arange(len(totals)), self.homes] = 0
        talk = totals[: len(training)][training].sum(axis=0) + IMAGINED_REMARKS * links.prior
        fame = talk / talk.sum() / links.prior
        return dict(zip(links.regions.names, fame.tolist(), strict=True))


def read_chats(path: Path) -> tuple[list[str], list[list[str]], list[str]]:
    """The authors, each one's messages in order, and each one's prefecture."""
    messages: dict[str, list[str]] = {}
    labels = {}
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            messages.setdefault(row["author"], []).append(row["text"])
            labels[row["author"]] = row["label"]
    return list(messages), list(messages.values()), list(labels.values())


def main() -> None:
    """Fit to all the authors, and write the package's weights."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chats", type=Path)
    _, messages, labels = read_chats(parser.parse_args().chats)
    weights = Corpus.of(messages, labels).fit(np.ones(len(labels), bool))
    rounded = json.loads(json.dumps(asdict(weights)), parse_float=lambda x: round(float(x), 3))
    WEIGHTS.write_text(json.dumps(rounded, ensure_ascii=False, indent=1) + "\n", "utf-8")


if __name__ == "__main__":
    main()
