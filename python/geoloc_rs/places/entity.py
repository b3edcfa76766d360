"""One row of a gazetteer."""

import math
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

from geoloc_rs import _core

# The group of each kind in `data/kinds.csv`.
GROUPS = {kind: group for kind, (group, _) in _core.kinds()}
# Kinds for strings that only look like places.
LOOK_ALIKES = ("surname", "not_place")
# The country of a place that spans several, such as ヨーロッパ: CLDR's code for an unknown one.
SEVERAL_COUNTRIES = "ZZ"


class Form(IntEnum):
    """How a spelling relates to its entity."""

    NAME = 0
    ALIAS = 1
    SHORT = 2
    """The name without its suffix: 札幌 for 札幌市."""
    READING = 3
    """Kana or romaji made from the name's reading."""
    LOCAL = 4
    """Too common a word to count alone, so read only after its municipality: 高山村大字牧."""


class Precision(IntEnum):
    """What a pair of coordinates stands for, from vague to exact."""

    REGION = 0
    MUNICIPALITY = 1
    WARD = 2
    NEIGHBORHOOD = 3
    POINT = 4


# The most that one point can stand for, for each kind.
PRECISIONS = {kind: Precision(precision) for kind, (_, precision) in _core.kinds()}
# One house of a `Part`. They must be sorted by their three numbers, of which the last may be 0.
HOUSE = [("block", ">u2"), ("house", ">u2"), ("unit", ">u2"), ("lat", "<f4"), ("lon", "<f4")]


class Strike(NamedTuple):
    """A spelling that loses its meanings: all, those inside a JIS code, or the one of an id."""

    text: str
    limit: int | str | None = None


class Spelling(NamedTuple):
    """A way to write an entity, and how many Wikipedia links to it do so."""

    text: str
    form: Form = Form.ALIAS
    links: int = 0


class Part(NamedTuple):
    """A 丁目 or 小字 of a town, as an address writes it after the town's name: 3丁目, 西野.

    Its text is empty if it only holds the houses of a town that has no parts.
    """

    text: str
    lat: float
    lon: float
    external_ids: str = ""
    houses: bytes = b""
    """An array of `HOUSE`."""


@dataclass
class Entity:
    """A place, or anything else that points to one.

    Attributes:
        name: Its usual name.
        kind: Such as "station" or "river".
        sites: Its weight in each of the places that it lies in, by five-digit JIS code: 13101 is
            千代田区, and 13000 is all of 東京都. Wards count as their city. Empty abroad.
        prominence: From 0 for a hamlet to 5 for what everyone in Japan knows.
        spellings: Other ways to write it. Its name is added unless it is listed.
        lat: Latitude, or NaN.
        lon: Longitude, or NaN.
        precision: What the coordinates stand for; `REGION` if there are none.
        country: The ISO 3166 code of an entity that has no sites, such as "FR".
        ward: The JIS code of the ward of a designated city that it is or lies in, or 0.
        town: The town (町 or 大字) that it lies in, if that is known.
        parts: A town's 丁目 and 小字.
        postal_codes: The seven-digit postal codes that mean it.
        id: Its id, unless that is made of its kind, its place and its name.
        external_ids: What other databases call it, as `scheme=id` joined by `|`.

    Example:
        >>> from geoloc_rs.places.entity import Entity, Spelling
        >>> inn = Entity("ぽんぽこ荘", "hotel", {20202: 1}, spellings=[Spelling("ぽん荘")])
        >>> gl.locate("ぽん荘に泊まる", gazetteer=gl.Gazetteer.from_entities([inn])).region
        '長野県'
    """

    name: str
    kind: str
    sites: dict[int, float]
    prominence: float = 3.0
    spellings: list[Spelling] = field(default_factory=list)
    lat: float = math.nan
    lon: float = math.nan
    precision: Precision = Precision.REGION
    country: str = ""
    ward: int = 0
    town: str = ""
    parts: list[Part] = field(default_factory=list)
    postal_codes: list[int] = field(default_factory=list)
    id: str = ""
    external_ids: str = ""

    def all_spellings(self) -> list[Spelling]:
        """Each distinct spelling, also without the dots, hyphens and spaces that people drop."""
        is_local = Spelling(self.name, Form.LOCAL) in self.spellings
        found = {self.name: Spelling(self.name, Form.LOCAL if is_local else Form.NAME)}
        for spelling in self.spellings:
            if spelling.text not in found or spelling.links > found[spelling.text].links:
                found[spelling.text] = spelling
        for text, form, _ in list(found.values()):
            for variant in text.translate(JOINED), text.replace("-", " "):
                found.setdefault(variant, Spelling(variant, form))
        return [spelling for spelling in found.values() if spelling.text.strip()]


JOINED = str.maketrans("", "", "・-　 ")
