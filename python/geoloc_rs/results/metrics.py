"""Scores that know how far a wrong answer is from the truth."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from geoloc_rs.regions import RegionSet
from geoloc_rs.results.outcomes import Outcomes

RADII_KM = (50, 80.5, 161)


@dataclass(frozen=True)
class Metrics:
    """The scores of one test. Accuracies are shares from 0 to 1.

    Attributes:
        n: The number of rows.
        accuracy: Rows given their true region.
        macro_accuracy: The mean accuracy of the regions that have rows.
        adjacent_accuracy: Rows given their true region or a neighbour.
        area_accuracy: Rows given a region of the true area; None if there are no areas.
        within_km: Rows answered within 50, 80.5 and 161 km, between offices.
        mean_km: The mean error.
        median_km: The median error.
        coverage: Rows that the model answered from evidence.
        answered_accuracy: Accuracy on those rows; None if there are none.
        calibration_error: The mean gap between confidence and accuracy over ten bins; None
            without confidences.

    Example:
        >>> metrics = gl.evaluate(["東京", "大阪"], ["東京", "京都"])
        >>> metrics.accuracy, metrics.adjacent_accuracy
        (0.5, 1.0)
    """

    n: int
    accuracy: float
    macro_accuracy: float
    adjacent_accuracy: float
    area_accuracy: float | None
    within_km: dict[float, float]
    mean_km: float
    median_km: float
    coverage: float
    answered_accuracy: float | None
    calibration_error: float | None

    @classmethod
    def of(cls, outcomes: Outcomes) -> Self:
        """Sum up rows that are already checked."""
        answers = outcomes.right[outcomes.answered]
        rows, confidence, accuracy = outcomes.calibration()
        gaps = np.abs(confidence - accuracy)
        return cls(
            n=len(outcomes),
            accuracy=float(outcomes.right.mean()),
            macro_accuracy=float(np.nanmean(outcomes.by_region()[1])),
            adjacent_accuracy=float(outcomes.adjacent.mean()),
            area_accuracy=None if outcomes.same_area is None else float(outcomes.same_area.mean()),
            within_km={radius: float(np.mean(outcomes.km <= radius)) for radius in RADII_KM},
            mean_km=float(outcomes.km.mean()),
            median_km=float(np.median(outcomes.km)),
            coverage=float(outcomes.answered.mean()),
            answered_accuracy=float(answers.mean()) if len(answers) else None,
            calibration_error=float(np.average(gaps, weights=rows)) if len(rows) else None,
        )

    def to_dict(self) -> dict[str, Any]:
        """The scores as JSON values, so the radii are strings.

        Example:
            >>> gl.evaluate(["東京", "大阪"], ["東京", "京都"]).to_dict()["within_km"]["50"]
            1.0
        """
        return asdict(self) | {"within_km": {f"{km:g}": x for km, x in self.within_km.items()}}

    def rows(self) -> dict[str, str]:
        """The scores that apply, titled and formatted for people.

        Example:
            >>> gl.evaluate(["東京", "大阪"], ["東京", "京都"]).rows()["Accuracy"]
            '50.0%'
        """
        scores = [
            ("Rows", self.n, "{:,}"),
            ("Accuracy", self.accuracy, "{:.1%}"),
            ("Macro accuracy", self.macro_accuracy, "{:.1%}"),
            ("Right or adjacent", self.adjacent_accuracy, "{:.1%}"),
            ("Right area", self.area_accuracy, "{:.1%}"),
            *((f"Within {km:g} km", share, "{:.1%}") for km, share in self.within_km.items()),
            ("Mean error", self.mean_km, "{:,.0f} km"),
            ("Median error", self.median_km, "{:,.0f} km"),
            ("Coverage", self.coverage, "{:.1%}"),
            ("Accuracy when answered", self.answered_accuracy, "{:.1%}"),
            ("Calibration error", self.calibration_error, "{:.3f}"),
        ]
        return {title: form.format(value) for title, value, form in scores if value is not None}

    def __str__(self) -> str:
        return "\n".join(f"{title:<23}{value:>10}" for title, value in self.rows().items())

    def _repr_html_(self) -> str:
        rows = (f"<tr><th>{title}</th><td>{text}</td></tr>" for title, text in self.rows().items())
        return f"<table>{''.join(rows)}</table>"


def evaluate(
    y_true: Iterable[object],
    y_pred: Iterable[object],
    *,
    regions: RegionSet | None = None,
    answered: ArrayLike | None = None,
    confidence: ArrayLike | None = None,
) -> Metrics:
    """Score predictions.

    Args:
        y_true: Each row's true region, in any spelling.
        y_pred: Each row's predicted region, with the fallback where the model did not answer.
        regions: The regions that the labels name; by default the prefectures.
        answered: Which rows the model answered from evidence; by default all.
        confidence: The probability that the model gave each prediction, or NaN for none.

    Returns:
        Every metric.

    Example:
        >>> gl.evaluate(["東京都", "大阪府"], ["Tokyo", "京都"], answered=[True, False]).coverage
        0.5
    """
    return Metrics.of(
        Outcomes(y_true, y_pred, regions=regions, answered=answered, confidence=confidence)
    )
