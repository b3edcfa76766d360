"""The processor time of each form of DSMPA, beside the estimates that choose between them."""

import time

import numpy as np
from matrices import documents
from sklearn.preprocessing import normalize

from geoloc_rs.linear.learner import Learner, Work, dual_time, primal_time
from geoloc_rs.linear.matrices import as_rows
from geoloc_rs.linear.weights import Stream

# Rows, columns, entries a row, classes and steps.
SHAPES = [
    (100, 2000, 30, 5, 100_000),
    (500, 4000, 60, 47, 20_000),
    (3000, 20_000, 60, 47, 30_000),
    (1400, 30_000, 300, 47, 20_000),
    (7300, 60_000, 250, 47, 73_000),
    (7300, 60_000, 250, 12, 73_000),
    (7300, 20_000, 250, 800, 30_000),
    (186, 300_000, 20_000, 30, 3000),
]


def seconds(rows, stream, n_classes, work, dual):
    learner, start = Learner(rows), time.process_time()
    learner.prefers_dual = lambda *_: dual
    fit = learner.start(stream, 1 - np.eye(n_classes), 0.3, work, lambda _: None)
    ready = time.process_time()
    fit.advance(work.steps, lambda _: None)
    trained = time.process_time()
    fit.weights()
    return ready - start, trained - ready, time.process_time() - trained


def main():
    print("| Rows | Entries | Classes | Steps | Primal | Estimate | Dual | Estimate | Its parts |")
    print("|--:" * 9 + "|")
    for height, width, entries, n_classes, steps in SHAPES:
        X, y = documents(height, width, entries, n_classes)
        rows, work = as_rows(normalize(X), canonical=True), Work(steps)
        stream = Stream(y.astype(np.uint16), "uniform", 0)
        primal, dual = (seconds(rows, stream, n_classes, work, form) for form in (False, True))
        estimates = [estimate(rows, n_classes, work) / 1e9 for estimate in (primal_time, dual_time)]
        times = [f"{value:.4f}" for value in (sum(primal), estimates[0], sum(dual), estimates[1])]
        parts = " + ".join(f"{part:.4f}" for part in dual)
        print("|", " | ".join(map(str, [height, entries, n_classes, steps, *times, parts])), "|")


if __name__ == "__main__":
    main()
