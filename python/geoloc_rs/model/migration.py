"""Bringing the model files of earlier releases up to date. The linker migrates its own part."""

from typing import Any

import numpy as np

from geoloc_rs import _core
from geoloc_rs.support.arrays import bounds_of


def upgraded(state: dict[str, Any]) -> dict[str, Any]:
    """A model file's state in today's format. Format 1 is the one without spellings."""
    if "spellings" in state:
        return state
    return state | {"spellings": None, "model": state["model"] and _from_format_1(state["model"])}


def _from_format_1(model: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has branches for sources, and one fusion with two rows for each pair of signals."""
    sources = {"priors": {"label_counts": model["label_counts"]}}
    pairs = {"priors": ["population", "labels"], "places": ["places"]}
    for branch in model["branches"]:
        name = branch["vectorizer"]["settings"]["analyzer"]
        sources[name] = branch | {"weights": _sparse_weights(branch, len(model["label_counts"]))}
        pairs[name] = [name, f"{name}_bayes"]
    old = model["fusion"]["weights"]
    weights = {name: np.concatenate([old[pair] for pair in own]) for name, own in pairs.items()}
    if model["transformer"]:
        sources["transformer"] = model["transformer"]
        weights["transformer"] = old["transformer"][:1]  # Its second row is always zero.
    return {
        "sources": sources,
        "for_texts": {"weights": weights, "bias": model["fusion"]["bias"]},
        "for_authors": None,
        "trust": model["trust"],
    }


def _sparse_weights(branch: dict[str, Any], n_regions: int) -> list[Any]:
    """Format 1 has a bit for each term and padded region, set where a weight is stored."""
    _, _, term_bounds = branch["totals"]
    shape = len(term_bounds) - 1, _core.stride(n_regions)
    used = np.unpackbits(branch["used"]).view(bool)[: shape[0] * shape[1]].reshape(shape)
    regions = np.broadcast_to(np.arange(shape[1], dtype=np.int16), shape)[used]
    return [branch["weights"], regions, bounds_of(np.count_nonzero(used, axis=1))]
