"""Fit the linker's weights on the `train` part of labelled corpora.

    python scripts/fit_linker.py CORPORA/{monuments,buildings,foundations}/train.jsonl.gz

The fit maximises the likelihood of the labels under a Gaussian prior whose means are in
data/linker.toml. Each corpus counts equally, however many rows it has.
"""

import argparse
import json
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import logsumexp

from geoloc_rs import _core
from geoloc_rs.io.tables import read_table
from geoloc_rs.places import odds
from geoloc_rs.places.linker import MODEL, Linker

SOURCE = Path(__file__).parents[1] / "data" / "linker.toml"
# The rows that each corpus counts as, and the prior's standard deviation. The corpora are formal
# prose and users bring posts, so the prior is firm.
ROWS_PER_CORPUS = 1000
DEVIATION = 0.15


def unfitted() -> dict[str, Any]:
    """The model with each weight at its prior mean."""
    model = tomllib.loads(SOURCE.read_text(encoding="utf-8"))
    model["weights"] = model.pop("prior")
    return model


class Likelihood:
    """The linker's model for some texts, as a differentiable function of its weights."""

    def __init__(self, linker: Linker, texts: Sequence[str]) -> None:
        gazetteer, self.prior, self.height = linker.gazetteer, linker.prior, len(texts)
        matches = linker.link(texts).matches
        names, name_of, repeats = np.unique(
            matches[["text", "name"]], return_inverse=True, return_counts=True
        )
        context = {
            feature: np.bincount(name_of, matches["features"] >> bit & 1) / repeats
            for bit, feature in enumerate(_core.FEATURES)
        }
        context["crowded"] = np.log(np.bincount(names["text"])[names["text"]])

        # A candidate is one spelling of one name of one text; a cell is one region of one name.
        rows = [gazetteer.rows_of(name) for name in names["name"]]
        name, row = np.repeat(np.arange(len(names)), list(map(len, rows))), np.concatenate(rows)
        columns = {feature: values[name] for feature, values in context.items()}
        columns |= {feature: values[row] for feature, values in odds.features(gazetteer).items()}
        self.design = np.column_stack([columns[feature] for feature in linker.model["weights"]])
        entities, regions, _, shares = linker.sites
        lifts = sparse.csr_array(
            (shares / self.prior[regions], (entities, regions)), (len(gazetteer), len(self.prior))
        )
        lifts = lifts[gazetteer.owners[row]].tocoo()
        cells, cell = np.unique(name[lifts.row] * len(self.prior) + lifts.col, return_inverse=True)
        self.lifts = sparse.csr_array((lifts.data, (cell, lifts.row)), (len(cells), len(row)))
        named, region = np.divmod(cells, len(self.prior))
        self.worth = 1 + linker.model["repetition"] * np.log(repeats[named])
        self.cells = names["text"][named].astype(int) * len(self.prior) + region

    def forward(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The log posterior of each text and region, each candidate's odds and each cell's lift."""
        candidate_odds = np.exp(self.design @ weights)
        lift = self.lifts @ candidate_odds
        evidence = np.bincount(
            self.cells, self.worth * np.log1p(lift), self.height * len(self.prior)
        )
        scores = evidence.reshape(self.height, -1) + np.log(self.prior)
        return scores - logsumexp(scores, axis=1, keepdims=True), candidate_odds, lift

    def loss(self, weights: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray]:
        """The mean negative log likelihood, and its gradient."""
        log_posterior, candidate_odds, lift = self.forward(weights)
        truth = np.arange(self.height), labels
        excess = np.exp(log_posterior)
        excess[truth] -= 1
        by_candidate = (
            (excess.ravel()[self.cells] * self.worth / (1 + lift)) @ self.lifts * candidate_odds
        )
        return -log_posterior[truth].mean(), by_candidate @ self.design / self.height


def fit(corpora: Sequence[tuple[Sequence[str], Sequence[str]]]) -> dict[str, Any]:
    """The model fitted on pairs of texts and labels."""
    model = unfitted()
    linker = Linker(model=model)
    parts = [
        (Likelihood(linker, texts), linker.regions.indices(labels)) for texts, labels in corpora
    ]
    means = np.array(list(model["weights"].values()))

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        losses, gradients = zip(
            *(part.loss(weights, labels) for part, labels in parts), strict=True
        )
        pull = (weights - means) / DEVIATION**2
        return (
            ROWS_PER_CORPUS * sum(losses) + pull @ (weights - means) / 2,
            ROWS_PER_CORPUS * sum(gradients) + pull,
        )

    fitted = minimize(objective, means, jac=True, method="L-BFGS-B").x.round(2).tolist()
    return model | {"weights": dict(zip(model["weights"], fitted, strict=True))}


def main() -> None:
    """Write the built-in model."""
    parser = argparse.ArgumentParser(description="Fit the linker's weights.")
    parser.add_argument("corpora", type=Path, nargs="+", help="tables with text and label")
    tables = map(read_table, parser.parse_args().corpora)
    model = fit([(table["text"].to_list(), table["label"].to_list()) for table in tables])
    MODEL.write_text(json.dumps(model, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
