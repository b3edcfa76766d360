"""What the linker has learned, apart from any gazetteer. `scripts/fit_linker.py` writes it."""

import json
from dataclasses import dataclass
from functools import cache

from geoloc_rs.regions import japan

BUILTIN = japan.DATA / "linker.json"


@dataclass(frozen=True)
class Register:
    """The weights for one kind of text. Each is in log odds, and is 0 unless it is listed.

    Attributes:
        place: For whether a name means a candidate, against its being no place.
        setting: For whether a text is set at a place that it names.
        foreign: What the context adds to `setting` for a place abroad.
    """

    place: dict[str, float]
    setting: dict[str, float]
    foreign: dict[str, float]


@dataclass(frozen=True)
class Weights:
    """The linker's cues and weights.

    Attributes:
        before: For each feature, the words that set it when they stand just before a mention.
        after: The same for the words just after it.
        casual: The weights for posts and speech.
        formal: The weights for formal prose.
        repetition: A place that is named n times counts as 1 + repetition · ln n names.
        preceding: How much more often some characters come before places than before other words,
            in half log odds.
        following: The same for the characters that come after.
        spellings: The log odds to add for some spellings, from how real text uses them.
    """

    before: dict[str, list[str]]
    after: dict[str, list[str]]
    casual: Register
    formal: Register
    repetition: float
    preceding: dict[str, int]
    following: dict[str, int]
    spellings: dict[str, float]


@cache
def builtin() -> Weights:
    """The weights that ship with the package."""
    saved = json.loads(BUILTIN.read_bytes())
    return Weights(**saved | {name: Register(**saved[name]) for name in ("casual", "formal")})
