"""What the linker found in a batch of texts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from geoloc_rs import _core
from geoloc_rs.places.dialect import FOUND
from geoloc_rs.regions import RegionSet
from geoloc_rs.results.mention import Alternative, Mention
from geoloc_rs.results.schema import names_of
from geoloc_rs.support.arrays import Doubles, Floats, Mask

if TYPE_CHECKING:
    from geoloc_rs.places.linker import Linker

# In place of a region's position, for the place of a text whose answer is abroad or unknown.
ABROAD, NOWHERE = -1, -2


@dataclass(eq=False)
class Links:
    """The linker's results. They stay in the core, and each field is made when it is asked for.

    Attributes:
        linker: What found them.
        texts: The batch.
        geotags: The latitude and longitude that each text was sent from, or NaN.
        core: The results.
    """

    linker: Linker
    texts: list[str]
    geotags: Doubles | None
    core: _core.Links

    @property
    def regions(self) -> RegionSet:
        """The regions that the texts may be set in."""
        return self.linker.regions

    @property
    def prior(self) -> Doubles:
        """Each region's probability before a text is read."""
        return self.linker.prior

    @cached_property
    def log_lifts(self) -> Floats:
        """For each text and region, the log of its probability over its prior, if not abroad."""
        return self.core.log_lifts(len(self.regions))

    @cached_property
    def abroad(self) -> Floats:
        """For each text, the probability that it is set abroad."""
        return self.core.abroad()

    @cached_property
    def has_evidence(self) -> Mask:
        """Which texts have a mention that points to a region, or abroad."""
        return self.core.has_evidence()

    @cached_property
    def dialect(self) -> NDArray[Any]:
        """A record for each dialect form, in order: its `text`, `start`, `end` and `form`."""
        return self.core.dialect().view(FOUND)

    def mentions(self, text: int) -> list[Mention]:
        """The mentions of one text, in order."""
        return _mentions(self.core.mentions(text, names_of(Mention)))

    def all_mentions(self) -> list[list[Mention]]:
        """The mentions of every text."""
        columns = self.columns(["row", *names_of(Mention)])
        found: list[list[Mention]] = [[] for _ in self.texts]
        for row, mention in zip(columns.pop("row"), _mentions(columns), strict=True):
            found[row].append(mention)
        return found

    def columns(self, fields: Iterable[str], *, weak: bool = False) -> dict[str, list[Any]]:
        """Some fields of every mention; with `weak`, also of the spans that are likelier no names.

        Beside those of `Mention`, there are `row`, `group`, `prominence`, `roles`, `site_codes`.
        """
        return self.core.mention_columns(list(fields), weak)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.linker.link, (self.texts, None, self.geotags)


def _mentions(columns: dict[str, list[Any]]) -> list[Mention]:
    columns["candidates"] = list(map(tuple, columns["candidates"]))
    rivals = columns["alternatives"]
    columns["alternatives"] = [tuple(Alternative(**each) for each in own) for own in rivals]
    return list(map(Mention, *columns.values()))
