"""Yamamoto and Inui's experiment: which entity information helps a transformer, and where."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from geoloc_rs import transformer
from geoloc_rs.evaluation.markdown import markdown_table
from geoloc_rs.evaluation.significance import sign_test
from geoloc_rs.io.atomic import StrPath, replacing
from geoloc_rs.places.linker import linker_for
from geoloc_rs.support import progress
from geoloc_rs.support.arrays import Doubles
from geoloc_rs.transformer import paper
from geoloc_rs.transformer.examples import Checked, Examples, MentionSource, checked

_MOST_MENTIONS = 4


class Variant(NamedTuple):
    """One of the nine models."""

    entity: str | None
    position: str = "concat"

    @classmethod
    def named(cls, name: str) -> "Variant":
        """The variant that a name such as "baseline" or "converted_bert-concat" stands for."""
        known = {f"{v.entity}-{v.position}" if v.entity else "baseline": v for v in VARIANTS}
        if name not in known:
            raise ValueError(f"there is no variant {name!r}; choose among {', '.join(known)}")
        return known[name]


BASELINE = Variant(None)
VARIANTS = (BASELINE, *(Variant(e, p) for e in paper.ENTITIES for p in paper.POSITIONS))


class Run(NamedTuple):
    """One trained model: its settings, its accuracy on valid by epoch, and its test answers."""

    settings: dict[str, Any]
    history: list[float]
    predictions: list[Any]


@dataclass(frozen=True)
class Comparison:
    """The results; `str` gives the paper's Tables 1 to 3 in Markdown.

    Attributes:
        runs: Each variant's runs, one for each seed.
        labels: The test set's labels.
        mention_counts: The number of mentions in each test text.
        differences: How this experiment differs from the paper's.
    """

    runs: dict[Variant, list[Run]]
    labels: list[Any]
    mention_counts: list[int]
    differences: list[str]

    def right(self, variant: Variant) -> Doubles:
        """For each test text, the share of seeds that got it right."""
        right = np.equal([run.predictions for run in self.runs[variant]], self.labels)
        return np.average(right, axis=0)

    def p_value(self, a: Variant, b: Variant) -> float:
        """A sign test over texts, each won by the variant that more seeds got right."""
        lead = self.right(a) - self.right(b)
        return sign_test(lead > 0, lead < 0)

    def to_dict(self) -> dict[str, Any]:
        """Everything as JSON values, seeds and predictions included."""
        return vars(self) | {"runs": [run._asdict() for runs in self.runs.values() for run in runs]}

    def __str__(self) -> str:
        seeds = [run.settings["random_state"] for run in next(iter(self.runs.values()))]
        parts = [
            f"Table 1. Accuracy (%) on {len(self.labels):,} texts, mean of seeds {seeds}",
            self._overall(),
            "+ and ++ differ from MentionVec at the 5% and 1% levels of a sign test.",
        ]
        for number, position in enumerate(paper.POSITIONS, start=2):
            parts.append(f"Table {number}. Accuracy (%) by number of mentions, {position}")
            parts.append(self._by_mentions(position))
        listed = "\n".join(f"- {difference}" for difference in self.differences)
        return "\n\n".join([*parts, "Differences from the paper", listed])

    def _overall(self) -> str:
        def cell(variant: Variant) -> str:
            if variant not in self.runs:
                return ""
            rival = Variant("mention", variant.position)
            p = self.p_value(variant, rival) if rival in self.runs and variant.entity else 1.0
            return _percent(self.right(variant)) + "+" * ((p < 0.05) + (p < 0.01))

        rows = [["", *paper.POSITIONS], ["Baseline", cell(BASELINE), cell(BASELINE)]]
        for entity, name in paper.ENTITIES.items():
            rows.append([name, *(cell(Variant(entity, position)) for position in paper.POSITIONS)])
        return markdown_table(rows)

    def _by_mentions(self, position: str) -> str:
        named = {name: Variant(entity, position) for entity, name in paper.ENTITIES.items()}
        named = {"Baseline": BASELINE} | named
        right = {
            name: self.right(variant) for name, variant in named.items() if variant in self.runs
        }
        counts = np.minimum(self.mention_counts, _MOST_MENTIONS)
        rows = [["Mentions", *right, "Texts"]]
        for count in range(_MOST_MENTIONS + 1):
            chosen = counts == count
            scores = (_percent(values[chosen]) for values in right.values())
            title = f"{count}+" if count == _MOST_MENTIONS else str(count)
            rows.append([title, *scores, f"{chosen.sum():,} ({chosen.mean():.0%})"])
        return markdown_table(rows)


def compare(
    train: Examples,
    valid: Examples,
    test: Examples,
    *,
    seeds: Sequence[int] = (0, 1, 2),
    learning_rates: Sequence[float] = (),
    variants: Iterable[Variant] = VARIANTS,
    linker: MentionSource | None = None,
    folder: StrPath | None = None,
    **changes: Any,
) -> Comparison:
    """Train and test each variant with the paper's settings.

    Args:
        train: The examples to learn from.
        valid: The examples that choose the epoch and the learning rate.
        test: The examples to report on.
        seeds: Each variant is trained once with each.
        learning_rates: Rates to try with the first seed, the same for every variant, in place of
            the paper's. The baseline then trains all its layers too.
        variants: The models to compare; by default all nine.
        linker: Links the parts that bring no mentions; by default the built-in `Linker`.
        folder: Keeps each run's settings and predictions. Called again, the experiment goes on
            from where it stopped.
        **changes: Arguments of `EntityTransformer`, such as `model`, for every variant.
    """
    variants = list(variants)
    if not variants or not seeds or len(set(seeds)) < len(seeds):
        raise ValueError("an experiment needs a variant and a seed, and no seed twice")
    given = [checked(*part) for part in (train, valid, test)]
    source = linker_for() if linker is None else linker
    parts = [
        part._replace(mentions=source.mentions(part.texts)) if part.mentions is None else part
        for part in given
    ]
    rates = [{"learning_rate": rate} for rate in learning_rates] or [{}]
    runs = {}
    with progress.task("Models", len(variants) * (len(rates) + len(seeds) - 1)) as advance:

        def run(variant: Variant, rate: Mapping[str, Any], seed: int) -> Run:
            result = _run(variant, {**changes, **rate, "random_state": seed}, parts, folder)
            advance(1)
            return result

        for variant in variants:
            trials = [(run(variant, rate, seeds[0]), rate) for rate in rates]
            first, rate = max(trials, key=lambda trial: max(trial[0].history))
            runs[variant] = [first, *(run(variant, rate, seed) for seed in seeds[1:])]
    counts = [len(row) for row in parts[-1].mentions or ()]
    differences = _differences(given, linker, learning_rates, changes)
    if any(len(mention.regions) > 1 for row in parts[0].mentions or () for mention in row):
        differences.append("A mention passes on all its regions, not only its entity's first.")
    return Comparison(runs, parts[-1].labels, counts, differences)


def _run(
    variant: Variant, changes: dict[str, Any], parts: list[Checked], folder: StrPath | None
) -> Run:
    """Train and test one model, unless `folder` has the result."""
    model = transformer.EntityTransformer.from_paper(*variant, checkpoints=folder, **changes)
    settings = model.settings()
    costs = None if model.cost is None else model.cost.matrix.tolist()
    digest = hashlib.sha256(ascii((settings, costs, str(model.vectors), parts)).encode())
    name = f"{variant.entity or 'baseline'}-{digest.hexdigest()[:16]}.json"
    path = None if folder is None else Path(folder, name)
    if path and path.exists():
        return Run(**json.loads(path.read_bytes()))
    train, valid, test = parts
    model.fit(**train._asdict(), valid=Examples(*valid))
    predictions = model.predict(test.texts, locations=test.locations, mentions=test.mentions)
    run = Run(settings, model.history_, predictions.tolist())
    if path:
        with replacing(path) as file:
            file.write(json.dumps(run._asdict(), ensure_ascii=False).encode())
    return run


def _differences(
    parts: list[Checked],
    linker: MentionSource | None,
    learning_rates: Sequence[float],
    changes: Mapping[str, Any],
) -> list[str]:
    train, _, test = parts
    sizes = " / ".join(f"{len(part.texts):,}" for part in parts)
    finder = "the built-in linker" if linker is None else f"the given {type(linker).__name__}"
    links = ["given links" if part.mentions is not None else finder for part in (train, test)]
    others = {k: v for k, v in changes.items() if v is not None and k not in ("model", "vectors")}
    model = str(changes.get("model", paper.MODEL))
    found = [
        f"Data: {sizes} texts, not its 197,741 / 4,000 / 7,000 tourism posts.",
        train.locations is None and "No profile location is given as the second sentence.",
        model != paper.MODEL and f"Encoder: {model}, not {paper.MODEL}.",
        f"Linker: {links[0]} for training and {links[1]} for testing. The paper links GiNZA's "
        "mentions to Wikipedia, and its test set was linked by people.",
        not changes.get("vectors") and "Vectors: from the encoder, not Tohoku's entity vectors.",
        learning_rates
        and f"Learning rate: chosen on valid from {list(learning_rates)} for each model; "
        "the baseline trains all layers, not the top four.",
        others and "Settings: " + ", ".join(f"{k}={v!r}" for k, v in others.items()) + ".",
        "Rates warm up and decay linearly, and the best epoch on valid is kept; the paper "
        "states neither.",
    ]
    return [difference for difference in found if isinstance(difference, str)]


def _percent(right: Doubles) -> str:
    return f"{100 * right.mean():.2f}" if len(right) else ""
