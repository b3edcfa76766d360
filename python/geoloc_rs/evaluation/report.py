"""One page that shows how a model does on a test."""

from collections.abc import Callable, Iterable, Sequence
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from geoloc_rs.evaluation import plots
from geoloc_rs.evaluation.drawing.choropleth import inline_svg
from geoloc_rs.evaluation.drawing.excerpts import excerpt
from geoloc_rs.evaluation.drawing.page import data_url, render_page
from geoloc_rs.evaluation.drawing.style import render
from geoloc_rs.evaluation.maps import accuracy_map
from geoloc_rs.evaluation.significance import interval
from geoloc_rs.io.atomic import StrPath, replacing
from geoloc_rs.places.private import masked
from geoloc_rs.regions import RegionSet
from geoloc_rs.results.metrics import RADII_KM, Metrics
from geoloc_rs.results.outcomes import Outcomes
from geoloc_rs.support.arrays import Mask
from geoloc_rs.support.checks import check_length
from geoloc_rs.support.columns import as_list

Spans = Callable[[int], Sequence[tuple[int, int]]]

_CONFUSIONS = 12
_SAMPLES = 12


def write_report(
    path: StrPath,
    *,
    regions: RegionSet,
    y_true: Iterable[object],
    y_pred: Iterable[object],
    confidence: ArrayLike | None,
    answered: ArrayLike | None,
    abroad: ArrayLike | None = None,
    texts: Iterable[str | None],
    groups: Iterable[object] | None = None,
    spans: Spans,
    title: str,
) -> None:
    """Write a self-contained HTML page of scores, charts and sample errors.

    Args:
        path: Where to write.
        regions: The regions that the labels name.
        y_true: Each row's true region.
        y_pred: Each row's predicted region, with the fallback where the model did not answer.
        confidence: The probability of each prediction; None leaves out the charts that need it.
        answered: Which rows the model answered from evidence; None for all.
        abroad: Which of the other rows it put abroad; None for none.
        texts: Each row's text. The page quotes those of the sampled errors, with contacts masked.
        groups: Each row's group, such as its author. Intervals resample whole groups.
        spans: Gives the code-point spans of a row's mentions; called for sampled errors only.
        title: The page's heading.

    Example:
        >>> texts, truth = ["札幌駅に着いた", "那覇空港に着いた"], ["北海道", "東京都"]
        >>> found = gl.locate(texts)
        >>> write_report(
        ...     "report.html", regions=found.regions, y_true=truth, y_pred=found.labels,
        ...     confidence=found.confidence, answered=found.answered, abroad=found.abroad,
        ...     texts=texts, spans=found.spans, title="Two posts",
        ... )
    """
    y_true, y_pred, texts = as_list(y_true), as_list(y_pred), as_list(texts, "texts")
    groups = None if groups is None else as_list(groups, "groups")
    outcomes = Outcomes(y_true, y_pred, regions=regions, answered=answered, confidence=confidence)
    is_abroad = np.zeros(len(outcomes), bool) if abroad is None else np.asarray(abroad, bool)
    for name, column in ("texts", texts), ("groups", groups), ("abroad flags", is_abroad):
        if column is not None:
            check_length(column, name, len(outcomes), "labels")

    charts = {"error": plots.error_curve(y_true, y_pred, regions=regions)}
    if confidence is not None and len(outcomes.rated()[0]):
        charts["calibration"] = plots.calibration(y_true, y_pred, confidence, regions=regions)
        charts["coverage"] = plots.coverage_curve(
            y_true, y_pred, confidence, answered=answered, regions=regions
        )
    by_region = list(zip(regions.names, *outcomes.by_region(), strict=True))
    tooltips = [
        f"{name}: {accuracy:.1%} of {rows:,}" if rows else f"{name}: no rows"
        for name, rows, accuracy in by_region
    ]
    page = render_page(
        "report.html",
        title=title,
        n=len(outcomes),
        unanswered=int(np.sum(~outcomes.answered & ~is_abroad)),
        abroad=int(is_abroad.sum()),
        errors=int(np.sum(~outcomes.right)),
        grouped=groups is not None,
        scores={name: text for name, text in Metrics.of(outcomes).rows().items() if name != "Rows"},
        intervals=_intervals(outcomes, groups),
        map=inline_svg(accuracy_map(y_true, y_pred, regions=regions), tooltips),
        by_region=by_region,
        charts={
            name: data_url("image/svg+xml", render(chart, "svg")) for name, chart in charts.items()
        },
        confusions=_confusions(outcomes),
        samples=_samples(outcomes, is_abroad, texts, spans),
    )
    with replacing(path) as file:
        file.write(page)


def _intervals(outcomes: Outcomes, groups: list[object] | None) -> dict[str, str]:
    """The 95% interval of each score that is a mean over rows, by its title."""
    shares = {
        "Accuracy": outcomes.right,
        "Right or adjacent": outcomes.adjacent,
        "Right area": outcomes.same_area,
        **{f"Within {radius:g} km": outcomes.km <= radius for radius in RADII_KM},
        "Coverage": outcomes.answered,
    }
    bounds = {name: interval(rows, groups) for name, rows in shares.items() if rows is not None}
    if (answered := outcomes.answered).any():
        theirs = None if groups is None else compress(groups, answered)
        bounds["Accuracy when answered"] = interval(outcomes.right[answered], theirs)
    bounds["Mean error"] = interval(outcomes.km, groups)
    return {
        name: f"{low:,.0f}–{high:,.0f} km"
        if name == "Mean error"
        else f"{100 * low:.1f}–{high:.1%}"
        for name, (low, high) in bounds.items()
        if not np.isnan(low)
    }


def _confusions(outcomes: Outcomes) -> list[dict[str, Any]]:
    """The commonest wrong answers. A fallback is not an answer, so it is no confusion."""
    names, totals = outcomes.regions.names, outcomes.by_region()[0]
    wrong = np.flatnonzero(outcomes.answered & ~outcomes.right)
    pairs = outcomes.truth[wrong] * len(names) + outcomes.guess[wrong]
    _, first, counts = np.unique(pairs, return_index=True, return_counts=True)
    top = np.argsort(-counts, kind="stable")[:_CONFUSIONS]
    return [
        _describe(outcomes, row) | {"rows": count, "share": count / totals[outcomes.truth[row]]}
        for row, count in zip(wrong[first[top]], counts[top], strict=True)
    ]


def _samples(
    outcomes: Outcomes, abroad: Mask, texts: list[object], spans: Spans
) -> list[dict[str, Any]]:
    """Random errors, wrong answers before missing ones, in the order of the rows."""
    wrong = np.random.default_rng(0).permutation(np.flatnonzero(~outcomes.right))
    silent = ~(outcomes.answered | abroad)
    chosen = wrong[np.argsort(silent[wrong], kind="stable")][:_SAMPLES]
    samples = []
    for row in sorted(chosen.tolist()):
        text = texts[row]
        confidence = np.nan if outcomes.confidence is None else outcomes.confidence[row]
        details = {
            "number": row + 1,
            "answered": outcomes.answered[row],
            "abroad": abroad[row],
            "confidence": None if np.isnan(confidence) else confidence,
            "pieces": excerpt(masked([text])[0], spans(row)) if isinstance(text, str) else [],
        }
        samples.append(_describe(outcomes, row) | details)
    return samples


def _describe(outcomes: Outcomes, row: int) -> dict[str, Any]:
    names = outcomes.regions.names
    return {
        "truth": names[outcomes.truth[row]],
        "guess": names[outcomes.guess[row]],
        "km": outcomes.km[row],
        "adjacent": outcomes.adjacent[row],
    }
