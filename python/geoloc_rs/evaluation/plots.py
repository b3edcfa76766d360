"""Charts of how a model does. Each draws on `ax`, or on a new figure, and returns the figure."""

from collections.abc import Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter, StrMethodFormatter
from numpy.typing import ArrayLike

from geoloc_rs.evaluation.drawing.style import ACCENT, MUTED, RULE, WARM, canvas, styled
from geoloc_rs.regions import RegionSet
from geoloc_rs.results.metrics import RADII_KM
from geoloc_rs.results.outcomes import Outcomes
from geoloc_rs.support.arrays import Doubles

_INCHES = (4.0, 3.3)
_CURVE_POINTS = 400


@styled()
def error_curve(
    y_true: Iterable[object],
    y_pred: Iterable[object],
    *,
    regions: RegionSet | None = None,
    ax: Axes | None = None,
) -> Figure:
    """The share of rows answered within each distance of the truth.

    Args:
        y_true: Each row's true region.
        y_pred: Each row's predicted region.
        regions: The regions that the labels name; by default the prefectures.
        ax: The axes to draw on; by default those of a new figure.

    Returns:
        The figure.

    Example:
        >>> error_curve(["東京", "大阪"], ["東京", "京都"]).savefig("errors.png")
    """
    errors = np.sort(Outcomes(y_true, y_pred, regions=regions).km)
    figure, ax = _chart(ax, "Error (km)", "Rows within this error")
    # A few answers from across the country would squeeze the part that matters.
    reach = 1.1 * float(np.quantile(errors, 0.98) or errors[-1] or RADII_KM[-1])
    km = np.linspace(0, reach, _CURVE_POINTS)
    share = np.searchsorted(errors, km, side="right") / len(errors)
    ax.fill_between(km, share, step="post", color=ACCENT, alpha=0.08, linewidth=0)
    ax.step(km, share, where="post", color=ACCENT, linewidth=1.8, clip_on=False)
    if (radius := RADII_KM[-1]) < reach:
        within = float(np.mean(errors <= radius))
        _mark(ax, radius, within, f"{within:.0%} within {radius:g} km", leftward=radius > reach / 2)
    ax.set_xlim(0, reach)
    ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    return figure


@styled()
def calibration(
    y_true: Iterable[object],
    y_pred: Iterable[object],
    confidence: ArrayLike,
    *,
    regions: RegionSet | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Accuracy against stated probability in ten bins, over bars of each bin's share of rows.

    Args:
        y_true: Each row's true region.
        y_pred: Each row's predicted region.
        confidence: The probability of each prediction.
        regions: The regions that the labels name; by default the prefectures.
        ax: The axes to draw on; by default those of a new figure.

    Returns:
        The figure.

    Example:
        >>> calibration(["東京", "大阪"], ["東京", "京都"], [0.9, 0.4]).savefig("calibration.png")
    """
    outcomes = Outcomes(y_true, y_pred, regions=regions, confidence=confidence)
    rows, stated, accuracy = outcomes.calibration()
    figure, ax = _chart(ax, "Stated probability", "Accuracy")
    tenths = np.minimum(np.floor(stated * 10 + 1e-9), 9)
    middles = (tenths + 0.5) / 10
    bars = ax.bar(middles, rows / rows.sum(), width=0.09, color=RULE, label="Share of rows")
    (ideal,) = ax.plot([0, 1], [0, 1], "--", color=MUTED, linewidth=0.9, label="Ideal")
    ax.plot(stated, accuracy, "o-", color=ACCENT, linewidth=1.8, markersize=5, clip_on=False)
    ax.legend(handles=[ideal, bars], frameon=False, fontsize=9, labelcolor=MUTED)
    _percent_x(ax)
    return figure


@styled()
def coverage_curve(
    y_true: Iterable[object],
    y_pred: Iterable[object],
    confidence: ArrayLike,
    *,
    answered: ArrayLike | None = None,
    regions: RegionSet | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Accuracy on the most confident rows, against the share of rows that they are.

    Args:
        y_true: Each row's true region.
        y_pred: Each row's predicted region.
        confidence: The probability of each prediction.
        answered: Which rows the model answered from evidence; the others are kept last.
        regions: The regions that the labels name; by default the prefectures.
        ax: The axes to draw on; by default those of a new figure.

    Returns:
        The figure.

    Example:
        >>> coverage_curve(["東京", "大阪"], ["東京", "京都"], [0.9, 0.4]).savefig("coverage.png")
    """
    outcomes = Outcomes(y_true, y_pred, regions=regions, answered=answered, confidence=confidence)
    coverage, accuracy = _thresholds(outcomes)
    figure, ax = _chart(ax, "Rows kept, most confident first", "Accuracy on the rows kept")
    marker = "o" if len(coverage) < 10 else ""
    ax.plot(coverage, accuracy, color=ACCENT, linewidth=1.8, marker=marker, clip_on=False)
    if 0 < (share := float(outcomes.answered.mean())) < 1:
        right = float(outcomes.right[outcomes.answered].mean())
        _mark(ax, share, right, f"{share:.0%} answered, {right:.0%} right", leftward=share > 0.5)
    _percent_x(ax)
    return figure


def _thresholds(outcomes: Outcomes) -> tuple[Doubles, Doubles]:
    """Coverage and accuracy at each threshold. Rows that tie are kept or dropped together."""
    if outcomes.confidence is None:
        raise ValueError("accuracy against coverage needs each row's confidence")
    no_confidence, no_answer = -1, -2
    confidence = np.nan_to_num(outcomes.confidence, nan=no_confidence)
    rank = np.where(outcomes.answered, confidence, no_answer)
    _, level, rows = np.unique(-rank, return_inverse=True, return_counts=True)
    kept, right = rows.cumsum(), np.bincount(level, outcomes.right).cumsum()
    wanted = np.linspace(0, len(outcomes), _CURVE_POINTS + 1)[1:]
    shown = np.unique(np.searchsorted(kept, wanted))
    return kept[shown] / len(outcomes), right[shown] / kept[shown]


def _chart(ax: Axes | None, xlabel: str, ylabel: str) -> tuple[Figure, Axes]:
    figure, ax = canvas(ax, _INCHES)
    ax.set(xlabel=xlabel, ylabel=ylabel, ylim=(0, 1), axisbelow=True)
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    ax.tick_params(length=0, pad=5, labelsize=9, labelcolor=MUTED)
    ax.grid(axis="y", color=RULE, linewidth=0.6)
    return figure, ax


def _percent_x(ax: Axes) -> None:
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))


def _mark(ax: Axes, x: float, y: float, text: str, *, leftward: bool) -> None:
    ax.scatter([x], [y], s=28, color=WARM, zorder=3, clip_on=False)
    ax.annotate(
        text,
        (x, y),
        xytext=(-6 if leftward else 6, -15 if y > 0.12 else 8),
        textcoords="offset points",
        horizontalalignment="right" if leftward else "left",
        color=WARM,
        fontsize=9,
    )
