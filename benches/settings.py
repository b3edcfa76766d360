"""How little DSMPA's settings and MeCab's words matter to a Locator: python benches/settings.py

Prints accuracy / log loss on `valid`, for models that learn from `train`.
"""

from unittest.mock import patch

import numpy as np
from corpora import read

import geoloc_rs as gl
from geoloc_rs.training import terms

CORPORA = ("monuments", "buildings", "foundations", "visitors")
SETTINGS = {
    "The defaults": {},
    "`C` = 0.05": {"C": 0.05},
    "`C` = 3": {"C": 3.0},
    "Distance cost": {"COST": "distance"},
    "The same cost for every mistake": {"COST": "uniform"},
}


def scores(corpus, features=None):
    train, valid = read(corpus, "train"), read(corpus, "valid")
    model = gl.Locator(features=features).fit(train.texts, train.labels, groups=train.groups)
    found = model.locate(valid.texts)
    truth = found.regions.indices(valid.labels)
    loss = -np.log(found.probabilities[np.arange(len(truth)), truth]).mean()
    return f"{np.mean(found.guesses == truth):.3f} / {loss:.3f}"


if __name__ == "__main__":
    print("| |", " | ".join(f"`{corpus}`" for corpus in CORPORA), "|\n" + "|---" * 5 + "|")
    for title, changes in SETTINGS.items():
        with patch.dict(vars(terms), changes):
            print("|", title, "|", " | ".join(map(scores, CORPORA)), "|", flush=True)
    with_words = (scores(corpus, ["char", "word"]) for corpus in CORPORA)
    print("| With MeCab's words too |", " | ".join(with_words), "|")
