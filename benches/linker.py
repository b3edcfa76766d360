"""Print how often the built-in locator gives the right prefecture: python benches/linker.py"""

from corpora import read

import geoloc_rs as gl
from geoloc_rs.evaluation.markdown import markdown_table

CORPORA = ("monuments", "foundations", "reports", "buildings", "visitors")
SURE = 0.9


def row_of(corpus):
    texts, labels, _ = read(corpus, "test")
    found = gl.locate(texts)
    right, sure = found.labels == labels, found.confidence >= SURE
    shares = found.answered.mean(), sure.mean(), right[sure].mean(), found.abroad.mean()
    return [f"`{corpus}`", f"{right.mean():.3f}", *(f"{share:.1%}" for share in shares)]


if __name__ == "__main__":
    header = [
        "Corpus",
        "Accuracy",
        "Answered",
        f"Given {SURE} or more",
        "Of those, right",
        "Abroad",
    ]
    print(markdown_table([header, *map(row_of, CORPORA)]))
