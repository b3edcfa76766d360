"""Fit the linker's weights, and write python/geoloc_rs/data/linker.json.

    python scripts/fit_linker.py DATA

DATA holds `corpora/` and `mentions/`; only their training parts are read. The script needs PyTorch.

1. Learn from casual text which neighbours are typical of places (`place_rates.py`).
2. Learn from the same text how often each common spelling is a place.
3. Fit the weights: maximise the likelihood of the labels, under a Gaussian prior whose means are in
   data/linker.toml.
"""

import argparse
import csv
import json
import tomllib
import zlib
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import place_rates
import torch
from place_rates import records
from torch import Tensor

from geoloc_rs import _core
from geoloc_rs.places import knowledge, odds
from geoloc_rs.places.linker import Linker
from geoloc_rs.places.weights import BUILTIN, Register, Weights

ROOT = Path(__file__).parents[1]
CORPORA = ("monuments", "buildings", "foundations")
POSTS = ("valid.jsonl", "fresh-valid.jsonl")
# Posts that test which spans are found, and not how they are weighed.
MATCHING_KINDS = ("address", "code")
PLACES = {"地名", "施設名", "GPE", "LOC", "FAC"}
PEOPLE = {"人名", "PERSON"}
QUESTIONS = ("place", "setting", "foreign")
# The rows that each source counts as, and the prior's standard deviation. The posts are few and
# model-written, so the prior is firm.
ROWS_PER_CORPUS, ROWS_OF_POSTS, ROWS_OF_SENTENCES = 3000, 2500, 3500
DEVIATION = 0.25
# The same for how far a weight for formal prose lies from that for casual text.
FORMAL_DEVIATION = 0.4
# Taking a person for a place is this many times as bad as any other mistake in a sentence.
COUNT_OF_A_PERSON = 2.0

Row = dict[str, Any]
Parameters = dict[str, Tensor]


def unfitted() -> Weights:
    """The cues, with each weight at its prior mean and nothing learned."""
    source = tomllib.loads((ROOT / "data" / "linker.toml").read_text(encoding="utf-8"))
    casual, added = {question: source.pop(question) for question in QUESTIONS}, source.pop("formal")
    formal = {
        question: {
            name: mean + added.get(question, {}).get(name, 0) for name, mean in means.items()
        }
        for question, means in casual.items()
    }
    registers = {"casual": Register(**casual), "formal": Register(**formal)}
    return Weights(**source, **registers, preceding={}, following={}, spellings={})


class Batch:
    """The linker's model for some texts, as a differentiable function of its weights.

    The names follow `rust/core/src/places/evidence.rs`. What the core decided with the starting
    weights stays fixed: which names repeat each other, and which lie inside others.
    """

    def __init__(self, weights: Weights, texts: Sequence[str]) -> None:
        linker = Linker(weights=weights)
        links = linker.link(texts, trace=True)
        gazetteer, self.texts, self.regions = links.gazetteer, len(texts), links.regions
        *numbers, factor, worth, crowd = links.columns["readings"].reshape(-1, 7).T
        match, candidate, entity, outcome = np.array(numbers, dtype=int)
        matches = links.matches[match]
        sites = knowledge.outcome_sites(gazetteer, links.regions, linker.sites)
        rows = knowledge.candidate_rows(
            gazetteer, np.bincount(sites.entities, None, len(gazetteer))
        )
        is_listed = candidate < len(rows)
        spelling = rows[np.where(is_listed, candidate, 0)]

        of_entities = odds.entity_features(gazetteer)
        of_spellings = odds.spelling_features(gazetteer, of_entities)
        context = {"neighbours": matches["neighbours"], "crowded": np.log(crowd)}
        for feature, bit in knowledge.context_bits().items():
            field = "features" if bit < _core.ROLE_CUES else "cues"
            context[feature] = matches[field] >> bit % _core.ROLE_CUES & 1
        entity_columns = {name: values[entity] for name, values in of_entities.items()}
        # An address or a code has no spelling, and its odds come from its context alone.
        listed = {name: values[spelling] for name, values in of_spellings.items()} | entity_columns
        is_abroad = outcome >= len(links.regions)
        columns = {
            "place": context | {name: values * is_listed for name, values in listed.items()},
            "setting": context | entity_columns,
            "foreign": {name: values * is_abroad for name, values in context.items()},
        }
        self.designs = {
            question: torch.tensor(
                np.column_stack(
                    [columns[question][name] for name in getattr(weights.casual, question)]
                ),
                dtype=torch.float32,
            )
            for question in QUESTIONS
        }
        learned = odds.learned_by_name(gazetteer, weights)[gazetteer.index.of_line()[spelling]]
        self.fixed_odds = torch.tensor(factor * np.exp(learned * is_listed))
        self.register = torch.tensor(context["formal"])[:, None]
        self.is_thing = torch.tensor(odds.is_thing(gazetteer)[entity])
        self.of_context = torch.tensor([name in context for name in weights.casual.setting])
        self.can_be_setting = torch.tensor(~odds.is_japan(gazetteer)[entity])

        # A cell is one outcome of one name.
        self.outcomes = len(links.regions) + len(knowledge.countries(gazetteer))
        firsts, name = np.unique(match, return_inverse=True)
        _, first, cell = np.unique(name * self.outcomes + outcome, True, True)
        self.names = links.matches[firsts]
        self.name, self.cell = torch.tensor(name), torch.tensor(cell)
        self.worth = torch.tensor(worth[first])
        self.slot = torch.tensor(matches["text"][first] * self.outcomes + outcome[first])
        prior = np.full(self.outcomes, _core.COUNTRY_PRIOR)
        prior[: len(links.regions)] = links.prior
        self.prior, self.prior_of_reading = torch.tensor(prior), torch.tensor(prior[outcome])

    def place_odds(self, parameters: Parameters) -> Tensor:
        """Each reading's odds against its name's being no place."""
        return self.fixed_odds * torch.exp(self._weighed("place", parameters["place"]))

    def log_weights(self, parameters: Parameters) -> Tensor:
        """For each text and outcome, the log of its probability before that is scaled to 1."""
        place = self.place_odds(parameters)
        of_entity = self._weighed("setting", parameters["setting"] * ~self.of_context)
        of_context = self._weighed("setting", parameters["setting"] * self.of_context)
        of_context = of_context + self._weighed("foreign", parameters["foreign"])
        of_context = torch.where(self.is_thing, of_context.clamp(max=0), of_context)
        setting = torch.sigmoid(of_entity + of_context) * self.can_be_setting
        beside = 1 + _sums(self.name, place * (1 - setting), len(self.names))
        pointing = place * setting / beside[self.name]
        lift = _sums(self.cell, pointing / self.prior_of_reading, len(self.slot))
        support = _sums(self.slot, self.worth * torch.log1p(lift), self.texts * self.outcomes)
        at_home, abroad = support.reshape(self.texts, -1).tensor_split([len(self.regions)], dim=1)
        # A country has only the weight that the names give it: the log of exp(support) - 1.
        abroad = abroad + torch.log(-torch.expm1(-abroad - 1e-30))
        return torch.cat([at_home, abroad], dim=1) + self.prior.log()

    def _weighed(self, question: str, weights: Tensor) -> Tensor:
        """Each reading's features times the weights of its register."""
        return (self.designs[question] @ weights.T.float()).gather(1, self.register)[:, 0].double()


class Settings(Batch):
    """Texts labelled with the regions that are right, with abroad, or with no place."""

    def __init__(self, weights: Weights, rows: Sequence[Row]) -> None:
        super().__init__(weights, [row["text"] for row in rows])
        self.right = torch.zeros(self.texts, self.outcomes, dtype=torch.bool)
        for right, row in zip(self.right, rows, strict=True):
            right[self.regions.indices(row.get("accept", [row.get("label")]))] = True
            right[len(self.regions) :] = row.get("status") == "abroad"

    def loss(self, parameters: Parameters) -> Tensor:
        """The mean negative log likelihood."""
        log_weights = self.log_weights(parameters)
        right = log_weights.masked_fill(~self.right, -1e9).logsumexp(dim=1)
        # No place is right if every name is beside the point, which has the weight 1.
        return (log_weights.logsumexp(dim=1) - right * self.right.any(dim=1)).mean()


class Sentences(Batch):
    """Sentences whose places and people are marked."""

    def __init__(self, weights: Weights, rows: Sequence[Row]) -> None:
        super().__init__(weights, [row["text"] for row in rows])
        kinds = [
            {m["type"] for m in rows[text]["mentions"] if m["start"] < end and start < m["end"]}
            for text, start, end in self.names[["text", "start", "end"]].tolist()
        ]
        self.is_place = torch.tensor([bool(kind & PLACES) for kind in kinds], dtype=torch.float64)
        # A name inside that of an organisation or an event may be a place or not.
        is_judged = torch.tensor([not kind or bool(kind & PLACES) for kind in kinds])
        is_person = torch.tensor([bool(kind & PEOPLE) for kind in kinds]) & ~is_judged
        self.counts = is_judged + COUNT_OF_A_PERSON * is_person

    def loss(self, parameters: Parameters) -> Tensor:
        """The mean negative log likelihood."""
        place = _sums(self.name, self.place_odds(parameters), len(self.names))
        losses = torch.log1p(place) - self.is_place * place.log()
        return (losses * self.counts).sum() / self.counts.count_nonzero()


def parameters_of(weights: Weights) -> Parameters:
    """The weights of each question, in a row for casual text and one for formal prose."""
    registers = asdict(weights.casual), asdict(weights.formal)
    return {
        question: torch.tensor([list(each[question].values()) for each in registers]).double()
        for question in QUESTIONS
    }


def is_for_training(sentence: Row) -> bool:
    """Whether a marked sentence is in its set's training part, or in half of a set without one."""
    by_article = "test" if zlib.crc32(sentence["id"].split(":")[0].encode()) % 2 else "train"
    return bool(sentence.get("split", by_article) == "train")


def posts() -> list[Row]:
    """The model-written posts: those made for fitting, and the benchmarks' validation parts."""
    rows = [row for name in POSTS for row in records(ROOT / "benches" / "posts" / name)]
    with (ROOT / "data" / "linker-posts.csv").open(encoding="utf-8", newline="") as file:
        for text, setting in list(csv.reader(file))[1:]:
            accept = [] if setting in ("", "abroad") else [setting]
            rows.append({"text": text, "accept": accept, "status": setting})
    return [row for row in rows if "near" not in row and row.get("kind") not in MATCHING_KINDS]


def fit(start: Weights, data: Path, corpora: Sequence[str] = CORPORA) -> Weights:
    """`start` with its weights fitted to the labelled texts."""
    sentences = [row for path in sorted(data.glob("mentions/*.gz")) for row in records(path)]
    sources: list[tuple[Settings | Sentences, int]] = [
        (Settings(start, records(data / "corpora" / name / "train.jsonl.gz")), ROWS_PER_CORPUS)
        for name in corpora
    ]
    sources.append((Settings(start, posts()), ROWS_OF_POSTS))
    sources.append((Sentences(start, list(filter(is_for_training, sentences))), ROWS_OF_SENTENCES))
    means = parameters_of(unfitted())
    parameters = {question: mean.clone().requires_grad_() for question, mean in means.items()}
    optimizer = torch.optim.LBFGS(parameters.values(), max_iter=60, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimizer.zero_grad()
        casual, formal = torch.cat([parameters[q] - means[q] for q in QUESTIONS], dim=1)
        moves = torch.cat([casual / DEVIATION, (formal - casual) / FORMAL_DEVIATION])
        loss = moves.square().sum() / 2 + sum(n * s.loss(parameters) for s, n in sources)
        loss.backward()
        return loss

    optimizer.step(objective)

    def register(row: int) -> Register:
        values = {q: parameters[q][row].detach().numpy().round(2).tolist() for q in QUESTIONS}
        names = asdict(start.casual)
        return Register(**{q: dict(zip(names[q], values[q], strict=True)) for q in QUESTIONS})

    return replace(start, casual=register(0), formal=register(1))


def _sums(groups: Tensor, values: Tensor, size: int) -> Tensor:
    return torch.zeros(size, dtype=values.dtype).index_add(0, groups, values)


def save(weights: Weights) -> None:
    """Make these the built-in weights."""
    text = json.dumps(asdict(weights), ensure_ascii=False, indent=0)
    BUILTIN.write_text(text + "\n", encoding="utf-8")


def main() -> None:
    """Write the built-in weights."""
    parser = argparse.ArgumentParser(description="Fit the linker's weights.")
    parser.add_argument("data", type=Path, help="the folder that holds corpora/ and mentions/")
    data = parser.parse_args().data
    casual = place_rates.casual_texts(data)
    weights = place_rates.with_neighbours(unfitted(), casual)
    save(fit(place_rates.with_spellings(weights, casual), data))


if __name__ == "__main__":
    main()
