"""Score the mentions' roles on model-written posts: python benches/roles.py [valid|test]

A place that the linker does not report counts as a mistake.
"""

import sys
from collections import Counter

from corpora import POSTS, records

import geoloc_rs as gl
from geoloc_rs.evaluation.significance import interval


def outcomes(part):
    """For each labelled place: its text, its name, its role, and the role that it was given."""
    for post in records(POSTS / f"roles-{part}.jsonl"):
        mentions = gl.locate(post["text"]).mentions
        for surface, role in post["roles"].items():
            start = post["text"].index(surface)
            given = (m.role for m in mentions if m.start < start + len(surface) and start < m.end)
            yield post["text"], surface, role, next(given, None)


def main(part="valid"):
    rows = list(outcomes(part))
    right = [role == given for _, _, role, given in rows]
    low, high = interval(right, [text for text, *_ in rows])
    print(f"Right: {sum(right)} of {len(rows)} (95% interval {low:.2f} to {high:.2f})")
    print("Not found:", sum(given is None for *_, given in rows))
    hits = Counter(role for _, _, role, given in rows if role == given)
    for role, count in Counter(role for _, _, role, _ in rows).items():
        print(f"  {role}: {hits[role]} of {count}")


if __name__ == "__main__":
    main(*sys.argv[1:])
