"""More examples, made by swapping the names in marked texts for harder ones."""

import random
import re
from collections.abc import Iterable, Iterator

from geoloc_rs.places.entity import GROUPS, Form
from geoloc_rs.places.gazetteer import Gazetteer
from reader.labels import Mark, Marked

SHORT_NAME = re.compile("[一-鿿]{2,3}(?<![県府都市区町村駅国])")
PERSON = re.compile("[一-鿿]{2}(?=[一-鿿 　]{0,4}$)")
KANJI = re.compile("[一-鿿]{2}(?=.{2})")
KNOWN, WELL_KNOWN = 2.0, 2.8


class Swapper:
    """Draws names from the gazetteer, the same ones in every run."""

    def __init__(self, gazetteer: Gazetteer) -> None:
        self._random = random.Random(0)
        entities = [gazetteer[at] for at in range(len(gazetteer))]
        surnames = {e.name for e in entities if e.kind == "surname" and e.prominence >= 2}
        words = {e.name for e in entities if e.kind == "not_place"}
        fame: dict[str, float] = {}
        self.facilities, self.readings = [], []
        for entity in (each for each in entities if each.sites):
            group = GROUPS[entity.kind]
            for text, form, _ in entity.spellings:
                if form == Form.READING and entity.prominence >= WELL_KNOWN:
                    self.readings.append(text)
                elif form != Form.LOCAL and SHORT_NAME.fullmatch(text):
                    fame[text] = max(fame.get(text, 0), entity.prominence)
                elif form != Form.LOCAL and group in ("sight", "facility", "school", "route"):
                    self.facilities.append(text)
        self.known = [name for name in fame if fame[name] >= KNOWN and name not in words]
        self.ambiguous = [n for n in fame if fame[n] >= WELL_KNOWN and n in surnames | words]
        self.surnames = [name for name in fame if name in surnames]
        stems = list(fame)
        self.coined = [self._coin(name, stems) for name in self.facilities[::4]]

    def swapped(self, texts: Iterable[Marked]) -> Iterator[Marked]:
        """Each text that has a short place name or a person, with others in their places."""
        for marked in texts:
            text, marks, done = "", [], 0
            for mark in (each for each in marked.marks if each.start >= done):
                text += marked.text[done : mark.start]
                name = self._other(mark, marked.text[mark.start : mark.end])
                marks.append(Mark(len(text), len(text) + len(name), mark.type))
                text, done = text + name, mark.end
            if (text := text + marked.text[done:]) != marked.text:
                yield Marked(marked.genre, text, marks)

    def _coin(self, facility: str, stems: list[str]) -> str:
        """A name like a facility's, which no table lists."""
        return KANJI.sub(self._random.choice(stems), facility, count=1)

    def _other(self, mark: Mark, surface: str) -> str:
        choose = self._random.choice
        if mark.type == "person":
            return PERSON.sub(choose(choose([self.surnames, self.ambiguous])), surface, count=1)
        if mark.type != "place" or not SHORT_NAME.fullmatch(surface):
            return surface
        pools = [self.known, self.ambiguous, self.facilities, self.coined, self.readings]
        return choose(self._random.choices(pools, [4, 4, 1, 2, 0.5])[0])
