"""Choosing the form of DSMPA that is estimated to be quicker.

The estimates are in nanoseconds, fitted to `benches/forms.py` on one machine. They need only be
right about which form wins by much. They depend on the problem's shape alone, so that one seed
gives one model whatever the number of threads.
"""

from threading import Lock
from typing import NamedTuple

from geoloc_rs import _core
from geoloc_rs.linear.fits import DualFit, Fit, PrimalFit, Report
from geoloc_rs.linear.rows import Rows
from geoloc_rs.linear.weights import Stream, aligned_zeros
from geoloc_rs.support.arrays import Doubles, Floats
from geoloc_rs.support.resources import free_memory

# The dual form's Gram matrix has a number for every two rows: 1 GB at this many.
MOST_DUAL_ROWS = 2**14
_NEGLIGIBLE_GRAM_BYTES = 2**24
_LANES_IN_LINE, _LINE_BYTES = 16, 64
_ROWS_IN_PANEL = 64


class Work(NamedTuple):
    """What is going to be asked of some rows.

    Attributes:
        steps: The steps of each fit.
        fits: The number of fits, which share one Gram matrix.
        outputs: How many weight matrices each fit must give; the dual form has to make them.
    """

    steps: int
    fits: int = 1
    outputs: float = 2


class Learner:
    """Starts fits on one matrix of canonical rows. Several threads may use it at once."""

    def __init__(self, rows: Rows, threads: int = 1) -> None:
        self._rows, self._threads = rows, threads
        self._gram: Floats | None = None
        self._lock = Lock()
        gram_bytes = 4 * rows.height**2
        self._has_room = rows.height <= MOST_DUAL_ROWS and (
            gram_bytes < _NEGLIGIBLE_GRAM_BYTES or 2 * gram_bytes < free_memory()
        )

    def prefers_dual(self, n_classes: int, work: Work) -> bool:
        """Whether the dual form fits in memory and should finish this work sooner."""
        rows = self._rows
        return (
            self._has_room
            and len(rows.columns) > 0
            and dual_time(rows, n_classes, work) < primal_time(rows, n_classes, work)
        )

    def start(
        self, stream: Stream, costs: Doubles, C: float, work: Work, report: Report, threads: int = 1
    ) -> Fit:
        """A fit that has taken no steps, and may use `threads` for its own."""
        if self.prefers_dual(len(costs), work):
            return DualFit(self._rows, stream, costs, C, self._shared_gram(report))
        return PrimalFit(self._rows, stream, costs, C, threads)

    def _shared_gram(self, report: Report) -> Floats:
        with self._lock:
            if self._gram is None:
                height = self._rows.height
                gram = aligned_zeros((height, _core.pitch(height)))
                _core.gram(self._rows, gram, self._threads, report)
                self._gram = gram
            return self._gram


def primal_time(rows: Rows, n_classes: int, work: Work) -> float:
    """The estimated time of the primal form."""
    lines = -(-n_classes // _LANES_IN_LINE)
    weight_lines = rows.width * _core.stride(n_classes) / _LANES_IN_LINE
    entries = len(rows.columns) / rows.height
    step = 60 + entries * (2 + lines) * _line_time(weight_lines)
    return work.fits * (work.steps * step + 20 * weight_lines)


def dual_time(rows: Rows, n_classes: int, work: Work) -> float:
    """The estimated time of the dual form, with its Gram matrix."""
    entries, row_lines = len(rows.columns), rows.height / _LANES_IN_LINE
    gram = entries * (20 + 1.2 * rows.height / _ROWS_IN_PANEL) + 6 * rows.height**2
    reading = n_classes * _line_time(n_classes * row_lines)
    updating = row_lines * (1 + 2 * _line_time(rows.height * row_lines))
    weight_lines = rows.width * _core.stride(n_classes) / _LANES_IN_LINE
    output = 3 * entries * min(-(-n_classes // _LANES_IN_LINE), 8) + 7 * weight_lines
    return gram + work.fits * (work.steps * (50 + reading + updating) + work.outputs * output)


def _line_time(lines: float) -> float:
    """The time to fetch one cache line of a matrix, by the cache that such a matrix fits in."""
    size = lines * _LINE_BYTES
    return 0.6 if size < 2**20 else 1.2 if size < 2**24 else 2.4
