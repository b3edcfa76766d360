"""Prefectures, counties, municipalities and wards. Their count of large offices is their fame."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile

import jaconv

from gazetteer.sources import Sources
from gazetteer.tables import own_rows
from geoloc_rs.places.entity import Entity, Form, Precision, Spelling
from geoloc_rs.regions import codes, japan

WARD = re.compile("(.+?市)(.+区)")
COUNTY = re.compile("(.+?郡|三宅島|八丈島)(.+[町村])")
KANA_SUFFIX = re.compile("(シ|ク|マチ|チョウ|ムラ|ソン)$")
# A shorter reading, such as きたく or つし, counts only inside an address.
SHORTEST_FULL_READING = 5

Point = tuple[float, float]


class Units:
    """Today's municipalities and the wards of designated cities."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.by_code = dict(self._units())
        """Each of them by its own code. The site of a ward is its city."""
        for row in own_rows("municipality-spellings.csv"):
            (unit,) = (unit for unit in self.by_code.values() if unit.name == row["name"])
            unit.spellings += map(Spelling, row["aliases"].split("|"))

    def __iter__(self) -> Iterator[Entity]:
        yield from _prefectures()
        yield from self.by_code.values()
        yield from self._counties()

    def site(self, code: int) -> int:
        """The city of a ward, a municipality itself, or the prefecture of a code now unused."""
        unit = self.by_code.get(code)
        return min(unit.sites) if unit else codes.whole_prefecture(code)

    def _units(self) -> Iterator[tuple[int, Entity]]:
        today = [r for r in self.sources.municipal_history if not r["valid_to"] and r["latitude"]]
        today = [row for row in today if row["entry_id"][:5].isdigit()]
        halls = {
            int(r["entry_id"][:5]): (float(r["latitude"]), float(r["longitude"])) for r in today
        }
        designated = {
            r["body"] + "市": int(r["entry_id"][:5]) for r in today if "政令" in r["ne_class"]
        }
        offices = Counter(int(row["jis"]) for row in self.sources.offices)
        rows = {int(row["jisx0402"]): row for row in self.sources.addresses}
        wards = defaultdict(list)
        for code, row in sorted(rows.items()):
            name, kana = row["city"], row["city_kana"]
            if ward := WARD.fullmatch(name):
                wards[ward[1]].append(code)
                continue
            if county := COUNTY.fullmatch(name):
                name, kana = county[2], re.sub("^.+?(グン|ジマ)", "", kana)
            yield code, _municipality(name, kana, code, offices[code], halls[code])
        for name, members in wards.items():
            city = designated[name]
            shared = common_start(rows[code]["city_kana"] for code in members)
            kana = shared[: shared.rindex("シ") + 1]
            yield (
                city,
                _municipality(name, kana, city, sum(offices[c] for c in members), halls[city]),
            )
            for code in members:
                ward_name = rows[code]["city"].removeprefix(name)
                ward = Entity(ward_name, "ward", {city: 1}, _fame(offices[code]) - 0.5, ward=code)
                ward.spellings = _full_readings(rows[code]["city_kana"].removeprefix(kana))
                ward.spellings += _short(ward_name) * (len(ward_name) > 2)
                ward.lat, ward.lon = halls.get(code, halls[city])
                ward.precision = Precision.WARD if code in halls else Precision.MUNICIPALITY
                yield code, ward

    def _counties(self) -> Iterator[Entity]:
        members = defaultdict(set)
        for row in self.sources.addresses:
            if (county := COUNTY.fullmatch(row["city"])) and county[1].endswith("郡"):
                code = int(row["jisx0402"])
                members[codes.whole_prefecture(code), county[1]].add(code)
        for row in self.sources.municipal_history:
            if (name := row["countyname"]).endswith("郡"):
                prefecture = codes.of_prefecture(int(row["entry_id"][:2]) - 1)
                members.setdefault((prefecture, name), {prefecture})
        for (_, name), sites in members.items():
            still_exists = codes.is_municipality(min(sites))
            short = [Spelling(name[:-1], Form.SHORT)]
            yield Entity(
                name, "county", dict.fromkeys(sorted(sites), 1), 1 + still_exists / 2, short
            )


def common_start(texts: Iterable[str]) -> str:
    """The longest text that all of these start with."""
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return "".join(column[0] for column in columns)


def _prefectures() -> Iterator[Entity]:
    for index, row in enumerate(japan.facts()):
        name, stem_kana = row["name"], re.sub("(けん|ふ|と)$", "", row["kana"])
        spellings = [*_readings(stem_kana), Spelling(row["romaji"], Form.SHORT)]
        if name != "北海道":
            spellings += [Spelling(name[:-1], Form.SHORT), *_readings(row["kana"])]
            spellings += _half_in_kana(stem_kana, name[-1])
        yield Entity(name, "prefecture", {codes.of_prefecture(index): 1}, 5, spellings)


def _municipality(name: str, kana: str, code: int, offices: int, hall: Point) -> Entity:
    spellings = [*_short(name), *_full_readings(kana)]
    is_city = name[-1] in "市区"
    if is_city:
        reading = jaconv.kata2hira(KANA_SUFFIX.sub("", kana))
        romaji = re.sub("(?<=[ou])u|(?<=o)o", "", jaconv.kana2alphabet(reading))
        spellings += [*_readings(reading), *_half_in_kana(reading, name[-1])]
        spellings += [Spelling(romaji, Form.READING)] * (len(romaji) > 5)
    prominence = _fame(offices) + 0.5 * is_city
    return Entity(
        name, "municipality", {code: 1}, prominence, spellings, *hall, Precision.MUNICIPALITY
    )


def _short(name: str) -> list[Spelling]:
    # Every city has a 中央 of some kind.
    return [Spelling(name[:-1], Form.SHORT)] * (name[:-1] != "中央")


def _readings(hiragana: str) -> list[Spelling]:
    # Three hiragana are too often something else: 浜田's はまだ is in every にはまだ.
    scripts = [hiragana] * (len(hiragana) > 3) + [jaconv.hira2kata(hiragana)] * (len(hiragana) > 2)
    return [Spelling(text, Form.READING) for text in scripts]


def _full_readings(katakana: str) -> list[Spelling]:
    form = Form.READING if len(katakana) >= SHORTEST_FULL_READING else Form.LOCAL
    return [Spelling(katakana, form), Spelling(jaconv.kata2hira(katakana), form)]


def _half_in_kana(hiragana: str, suffix: str) -> list[Spelling]:
    """Such as なごや市."""
    return [Spelling(hiragana + suffix, Form.READING)] * (len(hiragana) > 2)


def _fame(offices: int) -> float:
    return round(min(1.7 + 0.4 * math.log1p(offices), 4), 1)
