"""Generated bag-of-words matrices."""

import numpy as np
from scipy import sparse


def documents(height=68_713, width=300_000, entries=766, classes=47, seed=0):
    """Counts with Zipf word frequencies in shuffled column order, and skewed, noisy labels."""
    rng = np.random.default_rng(seed)
    shares = 1 / np.arange(1, classes + 1)
    y = rng.choice(classes, height, p=shares / shares.sum())
    y[:classes] = np.arange(classes)[:height]
    order = rng.permutation(width).astype(np.int32)

    def zipf(*shape):
        return (width ** rng.random(shape, np.float32)).astype(np.int32).clip(1, width) - 1

    # Draw more words than there are entries, since the common ones repeat.
    sizes = np.unique(np.geomspace(entries, 2 * entries, 100).astype(int))
    distinct = [np.mean([len(set(row)) for row in zipf(20, size)]) for size in sizes]
    length = sizes[np.abs(np.array(distinct) - entries).argmin()]

    blocks = []
    for labels in np.array_split(y, -(-height // 4096)):
        words = zipf(len(labels), length)
        local = max(1, length // 200)  # the words that tell the class
        words[:, :local] = (
            1000 + labels[:, None] * 20 + rng.integers(20, size=(len(labels), local))
        ) % width
        bounds = np.arange(len(labels) + 1, dtype=np.int32) * np.int32(length)
        block = sparse.csr_matrix(
            (np.ones(words.size), order[words].ravel(), bounds), (len(labels), width)
        )
        block.sum_duplicates()
        blocks.append(block)
    return sparse.vstack(blocks, "csr"), y
