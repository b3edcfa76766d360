"""GiNZA as the finder of mentions (an extra)."""

import re
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from geoloc_rs.places.linker import Linker
from geoloc_rs.results.mention import Mention
from geoloc_rs.support.arrays import Mask
from geoloc_rs.support.columns import Texts, as_texts
from geoloc_rs.support.extras import needs
from geoloc_rs.support.progress import task

if TYPE_CHECKING:
    from spacy.language import Language

Span = tuple[int, int]

# The classes that Yamamoto and Inui take for places, as ja_ginza spells them.
LABELS = frozenset(
    """
    Airport Amusement_Park Archaeological_Place_Other Bay Bridge Canal Car_Stop City Company
    Continental_Region Corporation_Other Country County Domestic_Region Earthquake Facility_Other
    Facility_Part Game Geological_Region_Other GOE_Other Government GPE_Other
    International_Organization Island Lake Location_Other Mountain Museum Occasion_Other
    Organization_Other Park Port Postal_Address Pro_Sports_Organization Province Public_Institution
    Railroad Religious_Festival Research_Institute River Road School Sea Show_Organization Spa
    Sports_Facility Sports_League Sports_Organization_Other Station Theater Tumulus Tunnel War
    Water_Route Worship_Place Zoo
    """.split()  # noqa: SIM905
)

# Sudachi stops at 65,535 bytes after normalising, which turns one character into as many as 33.
_LONGEST = 1500
_PIECE = re.compile(rf".{{1,{_LONGEST}}}(?:[\s。]|\Z)|.{{{_LONGEST}}}", re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
# Sudachi's tokenizer cannot be used by two threads at once.
_turn = threading.Lock()


def spans(texts: list[str]) -> list[list[Span]]:
    """The code points at which each text's place-like entities start and end, in order."""
    cut = [_PIECE.findall(_SURROGATE.sub("\ufffd", text)) for text in texts]
    distinct = list(dict.fromkeys(piece for pieces in cut for piece in pieces))
    found: dict[str, list[Span]] = {}
    with _turn, task("Finding mentions with GiNZA", len(distinct)) as advance:
        for piece, parsed in zip(distinct, model().pipe(distinct, batch_size=32), strict=True):
            found[piece] = [(e.start_char, e.end_char) for e in parsed.ents if e.label_ in LABELS]
            advance(1)
    return [_joined(pieces, found) for pieces in cut]


@cache
def model() -> "Language":
    """ja_ginza, without the steps that come after its entities."""
    with needs("ginza"):
        import ja_ginza

    loaded: Language = ja_ginza.load(
        exclude=["morphologizer", "compound_splitter", "bunsetu_recognizer"]
    )
    return loaded


@dataclass(frozen=True)
class GinzaLinker:
    """A `Linker` that weighs only the names in which GiNZA sees a place."""

    linker: Linker

    def mentions(self, texts: Texts) -> list[list[Mention]]:
        """Each text's mentions, in order."""
        texts = as_texts(texts)
        masks = [_mask(len(text), row) for text, row in zip(texts, spans(texts), strict=True)]
        # The other names are struck out, or they would still sway the choice among candidates.
        struck = [list(text) for text in texts]
        found = self.linker.link(texts).columns(["row", "start", "end"], weak=True)
        for text, start, end in zip(*found.values(), strict=True):
            if not masks[text][start:end].any():
                struck[text][start:end] = "〓" * (end - start)
        linked = self.linker.mentions(list(map("".join, struck)))
        return [
            [mention for mention in row if mask[mention.start : mention.end].any()]
            for row, mask in zip(linked, masks, strict=True)
        ]

    def to_state(self) -> dict[str, Any]:
        """What a model file stores. GiNZA itself is not in it."""
        return {"finder": "ginza", "linker": self.linker.to_state()}

    @classmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The inverse of `to_state`."""
        return cls(Linker.from_state(state["linker"]))


def _joined(pieces: list[str], found: Mapping[str, list[Span]]) -> list[Span]:
    joined, offset = [], 0
    for piece in pieces:
        joined += [(offset + start, offset + end) for start, end in found[piece]]
        offset += len(piece)
    return joined


def _mask(length: int, inside: Iterable[Span]) -> Mask:
    mask = np.zeros(length, dtype=bool)
    for start, end in inside:
        mask[start:end] = True
    return mask
