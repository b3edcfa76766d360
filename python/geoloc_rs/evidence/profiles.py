"""Where an author's profile says that they live. It counts beside the fusion, so in every model."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from geoloc_rs.places.linker import Linker
from geoloc_rs.results.mention import Mention
from geoloc_rs.results.reason import Reason
from geoloc_rs.support.arrays import Floats, Mask

# The odds that an author lives at a place, by its role in their profile. No corpus of profiles
# with known homes was at hand, so these are not fitted. Any other role says nothing.
_ODDS = {"home": 30.0, "here": 1.0, "other": 0.3, "origin": 0.3}
# The roles that say where the author is now.
AT_HOME = ("home", "here")
# The reader learned profiles under this heading, where a name alone is a home.
HEADING = "プロフィール・じこしょうかい: "
_BETWEEN_PHRASES = re.compile(r"[\n/／|｜]")
_ARROW = re.compile(r"\s*([-=]?[>＞]|[→⇒⇨☞▶▷➔-➾])\ufe0e?\ufe0f?\s*")


def places_in(profiles: list[str], linker: Linker) -> list[list[Mention]]:
    """The places in each profile, with their roles.

    Example:
        >>> [(each.surface, each.role) for each in places_in(["福岡→東京"], Linker())[0]]
        [('福岡', 'origin'), ('東京', 'home')]
    """
    plain = (_ARROW.sub("→", profile) for profile in profiles)
    split = [list(map(str.strip, _BETWEEN_PHRASES.split(profile))) for profile in plain]
    phrases = list({phrase for own in split for phrase in own})
    read = dict(zip(phrases, linker.mentions([HEADING + each for each in phrases]), strict=True))
    return [
        [each for phrase in own for each in read[phrase] if each.type == "place"] for own in split
    ]


@dataclass(frozen=True, eq=False)
class Profiles:
    """What some authors' profiles say.

    Attributes:
        places: Each one's mentions.
        lifts: How many times likelier it makes each region.
        abroad: The probability that its author lives abroad.
    """

    places: list[list[Mention]]
    lifts: Floats
    abroad: Floats

    @classmethod
    def read(cls, profiles: list[str], linker: Linker) -> Self:
        """Weigh the places in each profile. One that is named twice counts once."""
        places = places_in(profiles, linker)
        positions = {name: at for at, name in enumerate(linker.regions.names)}
        odds = np.zeros((len(profiles), len(positions)), np.float32)
        odds_abroad = np.zeros(len(profiles), np.float32)
        for author, mentions in enumerate(places):
            for mention in mentions:
                own = _odds(mention)
                for region, share in mention.regions.items():
                    at = author, positions[region]
                    odds[at] = max(odds[at], own * share)
                if mention.role == "home" and mention.country not in (None, "JP"):
                    odds_abroad[author] = max(odds_abroad[author], own)
        lifts = np.asarray(1 + odds / linker.prior, np.float32)
        return cls(places, lifts, odds_abroad / (1 + odds_abroad + odds.sum(axis=1)))

    @property
    def found(self) -> Mask:
        """Whether each one answers alone. A place that its author only likes or left does not."""
        is_stated = [any(each.role in AT_HOME for each in own) for own in self.places]
        is_placed = (self.lifts > 1).any(axis=1) | (self.abroad > 0)
        return np.logical_and(is_stated, is_placed, dtype=bool)

    def reasons(self, name: str, region: int) -> Iterator[Reason]:
        """The place that did most for a region in the first profile."""
        if named := [each for each in self.places[0] if name in each.regions and _odds(each)]:
            weight = float(np.log(self.lifts[0, region]))
            yield Reason(max(named, key=_odds).surface, "profile", weight)


def _odds(mention: Mention) -> float:
    return _ODDS.get(mention.role, 0) * mention.confidence
