"""Predictions beside their truths, row by row: what every metric and plot starts from."""

from collections.abc import Iterable
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from geoloc_rs.regions import RegionSet, prefectures
from geoloc_rs.regions.sphere import great_circle_km
from geoloc_rs.results.locations import Locations
from geoloc_rs.support.arrays import Doubles, Indices, Mask

CALIBRATION_BINS = 10


class Outcomes:
    """Checked rows of a test. The arguments are those of `evaluate`."""

    def __init__(
        self,
        y_true: Iterable[object],
        y_pred: Iterable[object],
        *,
        regions: RegionSet | None = None,
        answered: ArrayLike | None = None,
        confidence: ArrayLike | None = None,
    ) -> None:
        self.regions = regions or prefectures()
        self.truth, self.guess = self.regions.indices(y_true), self.regions.indices(y_pred)
        if not len(self):
            raise ValueError("there are no rows to evaluate")
        flags = np.ones(len(self), dtype=bool) if answered is None else np.asarray(answered)
        self.confidence = None if confidence is None else np.asarray(confidence, dtype=np.float64)
        columns = {"y_pred": self.guess, "answered": flags, "confidence": self.confidence}
        for name, column in columns.items():
            if column is not None and column.shape != self.truth.shape:
                raise ValueError(
                    f"{name} needs one value for each of the {len(self):,} rows, "
                    f"but its shape is {column.shape}"
                )
        if not np.isin(flags, (0, 1)).all():
            raise ValueError("answered must be True or False for each row")
        self.answered: Mask = flags.astype(bool)
        if self.confidence is not None:
            # Summed or single-precision probabilities overshoot a little.
            if ((self.confidence < 0) | (self.confidence > 1 + 1e-5)).any():
                raise ValueError("confidence must be a probability, from 0 to 1")
            self.confidence = np.minimum(self.confidence, 1)

    @classmethod
    def of(cls, truth: Indices, found: Locations) -> Self:
        """A locator's answers, given the position of each row's true region."""
        return cls(
            np.array(found.regions.names)[truth],
            found.labels,
            regions=found.regions,
            answered=found.answered,
            confidence=found.confidence,
        )

    def __len__(self) -> int:
        return len(self.truth)

    @cached_property
    def right(self) -> Mask:
        """Whether each answer is the true region."""
        return np.equal(self.truth, self.guess)

    @cached_property
    def adjacent(self) -> Mask:
        """Whether each answer is the true region or its neighbour."""
        return self.right | self.regions.neighbours[self.truth, self.guess]

    @cached_property
    def same_area(self) -> Mask | None:
        """Whether each answer lies in the true area, if the regions have areas."""
        if self.regions.areas is None:
            return None
        _, areas = np.unique(self.regions.areas, return_inverse=True)
        return np.equal(areas[self.truth], areas[self.guess])

    @cached_property
    def km(self) -> Doubles:
        """Each answer's distance from the truth, between the regions' offices."""
        lat, lon = self.regions.lat, self.regions.lon
        return great_circle_km(lat[self.truth], lon[self.truth], lat[self.guess], lon[self.guess])

    def by_region(self) -> tuple[Indices, Doubles]:
        """Each region's number of rows, and its accuracy (NaN without rows)."""
        rows = np.bincount(self.truth, minlength=len(self.regions))
        right = np.bincount(self.truth, self.right, len(self.regions))
        return rows, right / np.where(rows, rows, np.nan)

    def rated(self) -> tuple[Doubles, Mask]:
        """The confidence of each row that has one, and whether the row is right."""
        confidence = np.full(len(self), np.nan) if self.confidence is None else self.confidence
        known = ~np.isnan(confidence)
        return confidence[known], self.right[known]

    def calibration(self) -> tuple[Indices, Doubles, Doubles]:
        """The rows, mean confidence and accuracy of each occupied tenth of confidence."""
        confidence, right = self.rated()
        bins = np.minimum((confidence * CALIBRATION_BINS).astype(np.intp), CALIBRATION_BINS - 1)
        _, bins, rows = np.unique(bins, return_inverse=True, return_counts=True)
        return rows, np.bincount(bins, confidence) / rows, np.bincount(bins, right) / rows
