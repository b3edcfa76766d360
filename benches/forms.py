"""The processor time of one fit in each form of DSMPA, beside the estimates that choose one."""

import time

import numpy as np
from matrices import documents
from sklearn.preprocessing import normalize

from geoloc_rs.linear.learner import Learner, Work, dual_time, primal_time
from geoloc_rs.linear.matrices import as_rows
from geoloc_rs.linear.weights import Stream

# Rows, columns, entries a row, classes and steps.
SHAPES = [
    (186, 300_000, 20_000, 30, 20_000),
    (500, 4000, 60, 47, 1_000_000),
    (1400, 30_000, 300, 47, 200_000),
    (7300, 20_000, 250, 800, 73_000),
    (7300, 60_000, 250, 47, 73_000),
    (3000, 20_000, 60, 12, 300_000),
]


def seconds(rows, stream, n_classes, work, dual):
    learner, start = Learner(rows), time.process_time()
    learner.prefers_dual = lambda *_: dual
    fit = learner.start(stream, 1 - np.eye(n_classes), 0.3, work, lambda _: None)
    fit.advance(work.steps, lambda _: None)
    fit.weights()
    return time.process_time() - start


def main():
    print(
        "| Rows | Entries a row | Classes | Steps | Primal (estimate) | Dual (estimate) | Chosen |"
    )
    print("|--:" * 6 + "|---|")
    for height, width, entries, n_classes, steps in SHAPES:
        X, y = documents(height, width, entries, n_classes)
        rows, work = as_rows(normalize(X), canonical=True), Work(steps)
        stream = Stream(y.astype(np.uint16), "uniform", 0)
        cells = [f"{number:,}" for number in (height, entries, n_classes, steps)]
        for dual, estimate in (False, primal_time), (True, dual_time):
            taken = seconds(rows, stream, n_classes, work, dual)
            cells.append(f"{taken:.2f} s ({estimate(rows, n_classes, work) / 1e9:.2f})")
        cells.append("Dual" if Learner(rows).prefers_dual(n_classes, work) else "Primal")
        print("|", " | ".join(cells), "|")


if __name__ == "__main__":
    main()
