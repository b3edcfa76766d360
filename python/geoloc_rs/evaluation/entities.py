"""Yamamoto and Inui's experiment: which entity information helps a transformer, and where."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from geoloc_rs.transformer.examples import Examples, MentionSource, checked

_MOST_MENTIONS = 4
_SIGNIFICANCE_LEVELS = (0.05, 0.01)


class Variant(NamedTuple):
    """One of the paper's nine models.

    Args:
        entity: What a mention adds, as in `EntityTransformer`. None is the baseline.
        position: "concat" or "infuse".

    Example:
        >>> from geoloc_rs.evaluation.entities import Variant
        >>> Variant.named("converted_bert-infuse")
        Variant(entity='converted_bert', position='infuse')
    """

    entity: str | None
    position: str = "concat"

    @property
    def name(self) -> str:
        """What the command line calls this variant."""
        return f"{self.entity}-{self.position}" if self.entity else "baseline"

    @classmethod
    def named(cls, name: str) -> "Variant":
        """The variant that a name such as "baseline" or "converted_bert-concat" stands for."""
        known = {variant.name: variant for variant in VARIANTS}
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
        baseline = self._marked_accuracy(BASELINE)
        rows = [["", *paper.POSITIONS], ["Baseline", baseline, baseline]]
        for entity, name in paper.ENTITIES.items():
            variants = (Variant(entity, position) for position in paper.POSITIONS)
            rows.append([name, *map(self._marked_accuracy, variants)])
        return markdown_table(rows)

    def _marked_accuracy(self, variant: Variant) -> str:
        """A cell of Table 1, with a plus for each level at which it differs from MentionVec."""
        if variant not in self.runs:
            return ""
        accuracy, mention_vec = _percent(self.right(variant)), Variant("mention", variant.position)
        if variant == BASELINE or mention_vec not in self.runs:
            return accuracy
        p_value = self.p_value(variant, mention_vec)
        return accuracy + "".join("+" for level in _SIGNIFICANCE_LEVELS if p_value < level)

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

    Returns:
        Every run's answers. Printed, it gives the paper's tables.

    Example:
        >>> from geoloc_rs.evaluation.entities import BASELINE, compare
        >>> from geoloc_rs.transformer import Examples
        >>> posts = Examples(["札幌で雪", "那覇で雨"], ["北海道", "沖縄県"])
        >>> name = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
        >>> quick = {"variants": [BASELINE], "seeds": [0], "model": name, "layers": 1}
        >>> print(compare(posts, posts, posts, **quick))  # doctest: +ELLIPSIS
        Table 1. Accuracy (%) on 2 texts, mean of seeds [0]
        ...
    """
    variants = list(variants)
    if not variants or not seeds or len(set(seeds)) < len(seeds):
        raise ValueError("an experiment needs a variant and a seed, and no seed twice")
    given = _Split(checked(train), checked(valid), checked(test))
    source = linker_for() if linker is None else linker
    split = _Split(*(_linked(part, source) for part in given))
    first_seed, *other_seeds = seeds
    rates: list[float | None] = [*learning_rates] or [None]
    runs = {}
    with progress.task("Models", len(variants) * (len(rates) + len(other_seeds))) as advance:

        def run(variant: Variant, rate: float | None, seed: int) -> Run:
            model = transformer.EntityTransformer.from_paper(
                *variant, checkpoints=folder, **changes
            )
            model.random_state = seed
            if rate is not None:
                model.learning_rate = rate
            result = _run(model, split, folder)
            advance(1)
            return result

        for variant in variants:
            trials = {rate: run(variant, rate, first_seed) for rate in rates}
            best_rate = max(trials, key=lambda rate: max(trials[rate].history))
            others = [run(variant, best_rate, seed) for seed in other_seeds]
            runs[variant] = [trials[best_rate], *others]
    differences = list(_differences(given, linker, learning_rates, changes))
    if any(len(mention.regions) > 1 for row in split.train.mentions or () for mention in row):
        differences.append("A mention passes on all its regions, not only its entity's first.")
    mention_counts = [len(row) for row in split.test.mentions or ()]
    return Comparison(runs, list(split.test.labels), mention_counts, differences)


class _Split(NamedTuple):
    train: Examples
    valid: Examples
    test: Examples


def _linked(examples: Examples, linker: MentionSource) -> Examples:
    """The examples with their own mentions, or else the linker's."""
    if examples.mentions is not None:
        return examples
    return examples._replace(mentions=linker.mentions(list(examples.texts)))


def _run(model: "transformer.EntityTransformer", split: _Split, folder: StrPath | None) -> Run:
    """Train and test one model, unless `folder` has the result."""
    path = None if folder is None else Path(folder, _file_name(model, split))
    if path and path.exists():
        return Run(**json.loads(path.read_bytes()))
    train, valid, test = split
    model.fit(**train._asdict(), valid=valid)
    predictions = model.predict(test.texts, locations=test.locations, mentions=test.mentions)
    run = Run(model.settings(), model.history_, predictions.tolist())
    if path:
        with replacing(path) as file:
            file.write(json.dumps(run._asdict(), ensure_ascii=False).encode())
    return run


def _file_name(model: "transformer.EntityTransformer", split: _Split) -> str:
    """A name that only a run with the same settings and data has."""
    costs = None if model.cost is None else model.cost.matrix.tolist()
    everything = ascii((model.settings(), costs, str(model.vectors), split))
    digest = hashlib.sha256(everything.encode()).hexdigest()
    return f"{model.entity or 'baseline'}-{digest[:16]}.json"


def _differences(
    split: _Split,
    linker: MentionSource | None,
    learning_rates: Sequence[float],
    changes: Mapping[str, Any],
) -> Iterator[str]:
    """A sentence for each way in which this experiment is not the paper's."""
    sizes = " / ".join(f"{len(list(part.texts)):,}" for part in split)
    yield f"Data: {sizes} texts, not its 197,741 / 4,000 / 7,000 tourism posts."
    if split.train.locations is None:
        yield "No profile location is given as the second sentence."
    if (model := str(changes.get("model", paper.MODEL))) != paper.MODEL:
        yield f"Encoder: {model}, not {paper.MODEL}."
    automatic = "the built-in linker" if linker is None else f"the given {type(linker).__name__}"
    for_training = automatic if split.train.mentions is None else "given links"
    for_testing = automatic if split.test.mentions is None else "given links"
    yield (
        f"Linker: {for_training} for training and {for_testing} for testing. The paper links "
        "GiNZA's mentions to Wikipedia, and its test set was linked by people."
    )
    if not changes.get("vectors"):
        yield "Vectors: from the encoder, not Tohoku's entity vectors."
    if learning_rates:
        yield (
            f"Learning rate: chosen on valid from {list(learning_rates)} for each model; "
            "the baseline trains all layers, not the top four."
        )
    other_settings = [
        f"{name}={value!r}"
        for name, value in changes.items()
        if value is not None and name not in ("model", "vectors")
    ]
    if other_settings:
        yield f"Settings: {', '.join(other_settings)}."
    yield (
        "Rates warm up and decay linearly, and the best epoch on valid is kept; the paper "
        "states neither."
    )


def _percent(right: Doubles) -> str:
    return f"{100 * right.mean():.2f}" if len(right) else ""
