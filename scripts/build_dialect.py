"""Compile data/dialect/ into the package's table of dialect forms.

    python scripts/build_dialect.py CORPORA [--review 50]

data/dialect/README.md describes the tables. A form's odds start from how telling its row says it
is, and fall with its rate in everybody's text. No label of any corpus is read.
"""

import argparse
import csv
import gzip
import json
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from geoloc_rs.places.dialect import HINT_ODDS, TABLE, DialectForms
from geoloc_rs.regions import prefectures
from geoloc_rs.support.arrays import Doubles

SOURCE = Path(__file__).parents[1] / "data" / "dialect"
KINDS = ("ending", "grammar", "word", "habit", "shop", "card", "school")
# For each value of `tells`, the odds that the writer is from the form's area.
ODDS = (0.05, HINT_ODDS, 3.0, 12.0)
HINT = ODDS.index(HINT_ODDS)
# What the matcher takes in place of `tells` for a guard.
GUARD = 255
# How much a prefecture marked with ? uses a form, in tenths.
PARTLY = 2
# A form's odds are halved if it is as frequent in everybody's text as it would be if its area's
# people put it in this share of their texts.
LOCAL_RATE = 0.0005
# Forms with lower odds change no answer, and are common enough to cost time. They are not matched.
LEAST_ODDS = 0.03

# A context names each class of characters by one of them.
BREAK, PAUSE, KANJI, KATAKANA = CLASSES = "。、漢カ"
ANYTHING = frozenset(map(chr, range(ord("ぁ"), ord("ゖ") + 1))) | set(CLASSES)
# Elsewhere in a condition, 。 stands for a pause too.
ONE_CLASS = {"stop": BREAK, "pause": PAUSE}
SHORTHANDS = {"^": f"[{BREAK}]", "$": f"[{BREAK}]", "<": "[word]", "%": "[stop]"}
# A spelling this long is no accident, wherever it starts.
SURE_LENGTH = 5
VOWELS = {
    "あ": "あかがさざただなはばまやらわゃ",
    "い": "いきぎしじちにひびみり",
    "う": "うくぐすずつぬふぶむゆるゅおこごそぞとどのほぼもよろょ",
    "え": "えけげせぜてでねへべめれ",
    "お": "おこごそぞとどのほぼもよろょ",
}


class Spelling(NamedTuple):
    """One way to write a form, with the characters that may stand before and after it."""

    text: str
    before: frozenset[str]
    after: frozenset[str]


class Form(NamedTuple):
    """The spellings of a row that are equally telling."""

    spellings: list[Spelling]
    area: str
    tells: int


class Group(NamedTuple):
    """A form's spellings that share their contexts, as the matcher takes them."""

    spellings: str
    before: int
    after: int
    tells: int
    form: int


class Sample(NamedTuple):
    """Everybody's text. The first texts are chat messages, and have `authors`."""

    texts: list[str]
    authors: NDArray[np.intp]


def rows(path: Path) -> list[dict[str, str]]:
    """The rows of one table."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def alternatives(pattern: str) -> Iterator[str]:
    """Write out each choice of (a|b), and each spelling of a long vowel."""
    if group := re.search(r"\(([^()]*)\)", pattern):
        start, end, choices = group.start(), group.end(), group[1].split("|")
    elif (start := pattern.find(":")) > 0:
        end = start + 1
        choices = ["ー", *(vowel for vowel, kana in VOWELS.items() if pattern[start - 1] in kana)]
    else:
        yield pattern
        return
    for choice in choices:
        yield from alternatives(pattern[:start] + choice + pattern[end:])


def context(condition: str | None, named: dict[str, str]) -> frozenset[str]:
    """The characters that a condition such as `plain+ん` or `!漢` allows."""
    if condition is None:
        return ANYTHING
    if condition in ONE_CLASS:
        return frozenset(ONE_CLASS[condition])
    listed = "".join(named.get(part, part) for part in condition.removeprefix("!").split("+"))
    if unknown := set(listed) - ANYTHING:
        raise ValueError(f"[{condition}] has {''.join(unknown)}, which is no hiragana or class")
    listed = listed.replace(BREAK, BREAK + PAUSE)
    return ANYTHING - set(listed) if condition.startswith("!") else frozenset(listed)


def spellings(patterns: str, named: dict[str, str]) -> Iterator[Spelling]:
    """Each spelling of one row."""
    for pattern in patterns.split():
        for choice in alternatives(pattern):
            # A choice that ends its clause needs no other condition.
            choice = re.sub(r"([$%])(\$|\[.*\])$", r"\1", choice).translate(
                str.maketrans(SHORTHANDS)
            )
            parts = re.fullmatch(r"(?:\[([^]]+)\])?([^][]+)(?:\[([^]]+)\])?", choice)
            if parts is None:
                raise ValueError(f"{pattern} gives {choice}, which is no spelling")
            before, text, after = context(parts[1], named), parts[2], context(parts[3], named)
            if parts[1] == "word" and (len(text) >= SURE_LENGTH or text[0] not in ANYTHING):
                before = ANYTHING
            # A word in katakana or Latin letters is never part of a longer one.
            if re.match("[ァ-ヺa-z0-9]", text):
                before -= {KATAKANA}
            if re.search("[ァ-ヺa-z]ー?$", text):
                after -= {KATAKANA}
            yield Spelling(text, before, after)


def usage(area: str, named: dict[str, str]) -> NDArray[np.intp]:
    """How much each prefecture uses a form of this area, in tenths."""
    tenths = np.zeros(len(prefectures()), np.intp)
    for member in area.split():
        name, full = member.removesuffix("?"), PARTLY if member.endswith("?") else 10
        if name in named:
            tenths = np.maximum(tenths, usage(named[name], named) * full // 10)
        else:
            (prefecture,) = prefectures().indices([name])
            tenths[prefecture] = max(tenths[prefecture], full)
    return tenths


def spelled_rows(*paths: Path) -> Iterator[tuple[dict[str, str], list[Spelling]]]:
    """Each row of these tables, with its patterns written out."""
    contexts = {row["context"]: row["characters"] for row in rows(SOURCE / "contexts.csv")}
    for path in paths:
        for row in rows(path):
            yield row, list(spellings(row["spellings"], contexts))


def standard_spellings() -> set[str]:
    """The spellings that also have a reading in standard Japanese."""
    return {each.text for _, listed in spelled_rows(SOURCE / "standard.csv") for each in listed}


def all_forms() -> list[Form]:
    """Every form. A row's spellings that have a standard reading make a hint of their own."""
    standard, forms = standard_spellings(), []
    for row, listed in spelled_rows(*sorted((SOURCE / "forms").glob("*.csv"))):
        if row["kind"] not in KINDS:
            raise ValueError(f"{row['kind']} is not among the kinds, {KINDS}")
        tells, by_tells = int(row["tells"]), defaultdict(list)
        for spelling in listed:
            by_tells[min(tells, HINT) if spelling.text in standard else tells].append(spelling)
        forms += [Form(alike, row["area"], grade) for grade, alike in by_tells.items()]
    if strays := standard - {spelling.text for form in forms for spelling in form.spellings}:
        raise ValueError(f"standard.csv has {strays}, which no form has")
    return forms


def compiled() -> dict[str, Any]:
    """The table, with the odds that its rows state."""
    areas = {row["area"]: row["members"] for row in rows(SOURCE / "areas.csv")}
    forms = all_forms()
    patterns = [(listed, GUARD, 0) for _, listed in spelled_rows(SOURCE / "guards.csv")]
    # Where two rows have one spelling, the first is found: the more telling, then the narrower.
    usages = [tuple(usage(form.area, areas).tolist()) for form in forms]
    order = sorted(range(len(forms)), key=lambda f: (-forms[f].tells, sum(usages[f])))
    patterns += [(forms[form].spellings, forms[form].tells, form) for form in order]

    context_ids: dict[frozenset[str], int] = defaultdict(lambda: len(context_ids))
    groups: dict[tuple[int, int, int, int], dict[str, None]] = defaultdict(dict)
    for listed, tells, form in patterns:
        for text, before, after in listed:
            groups[context_ids[before], context_ids[after], tells, form][text] = None
    distinct = list(dict.fromkeys(usages))
    return {
        "contexts": ["".join(sorted(characters)) for characters in context_ids],
        "spellings": [Group(" ".join(texts), *rule) for rule, texts in groups.items()],
        "odds": [ODDS[form.tells] for form in forms],
        "areas": list(map(distinct.index, usages)),
        "usage": distinct,
    }


def everybodys_text(corpora: Path) -> Sample:
    """Half of the authors of `chats`, and the train parts of `visitors` and `watchers`."""

    def records(name: str) -> Iterator[dict[str, Any]]:
        with gzip.open(corpora / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
            yield from map(json.loads, file)

    # The other authors are kept for reporting.
    chats = [r for r in records("chats/all") if zlib.crc32(str(r["author"]).encode()) // 5 % 2 == 0]
    others = [*records("visitors/train"), *records("watchers/train")]
    authors = np.unique([message["author"] for message in chats], return_inverse=True)[1]
    return Sample([record["text"] for record in chats + others], authors)


def excess(forms: DialectForms, found: NDArray[Any], sample: Sample) -> Doubles:
    """How common each form is in everybody's text, in units of what its area could account for."""
    people = prefectures().weights
    local_share = (forms.usage @ people / people.sum())[forms.areas]
    text_share = np.bincount(found["form"], minlength=len(forms.odds)) / len(sample.texts)

    in_chats = found[found["text"] < len(sample.authors)]
    uses = np.unique(np.stack([in_chats["form"], sample.authors[in_chats["text"]]]), axis=1)
    # One author who uses a form may well be a local.
    further_authors = (np.bincount(uses[0], minlength=len(forms.odds)) - 1).clip(0)
    author_share = further_authors / (sample.authors.max() + 1)
    return np.asarray(np.maximum(text_share / LOCAL_RATE, author_share) / local_share)


def review(found: NDArray[Any], sample: Sample, common: Doubles, count: int) -> None:
    """Print the forms that are too common for their area, with what stood around them."""
    for form in np.argsort(-common)[:count]:
        hits = found[found["form"] == form].tolist()
        around = Counter(sample.texts[t][max(a - 2, 0) : b + 2] for t, a, b, _ in hits)
        print(f"{common[form]:.1f}", len(hits), around.most_common(5))


def main() -> None:
    """Write the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder of the corpora")
    parser.add_argument("--review", type=int, default=0, help="show this many suspect forms")
    arguments = parser.parse_args()

    table, sample = compiled(), everybodys_text(arguments.corpora)
    forms = DialectForms.from_table(table)
    found = forms.find(sample.texts)
    common = excess(forms, found, sample)
    review(found, sample, common, arguments.review)
    odds = table["odds"] = (forms.odds / (1 + common)).round(3).tolist()
    table["spellings"] = [
        g for g in table["spellings"] if g.tells == GUARD or odds[g.form] >= LEAST_ODDS
    ]
    TABLE.write_text(json.dumps(table, ensure_ascii=False, separators=(",", ":")) + "\n", "utf-8")
    count = sum(group.spellings.count(" ") + 1 for group in table["spellings"])
    print(f"{len(forms.odds):,} forms in {count:,} spellings")


if __name__ == "__main__":
    main()
