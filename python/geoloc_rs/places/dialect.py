"""The table of dialect forms. `scripts/build_dialect.py` compiles it from `data/dialect/`."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from geoloc_rs import _core
from geoloc_rs.regions import japan
from geoloc_rs.support.arrays import Doubles, Indices

TABLE = japan.DATA / "dialect.json"
# A form with these odds or less is a hint, as is every form that has a standard reading.
HINT_ODDS = 0.5

# A form in a text: the text's position in its batch, the span in code points, and the form's row.
FOUND = np.dtype([(name, np.uint32) for name in ("text", "start", "end", "form")])


@dataclass(frozen=True, eq=False)
class DialectForms:
    """What is known of each form.

    Attributes:
        matcher: Finds the forms. The linker runs it while it looks for names.
        odds: For each form, the odds that its writer is from its area and not from anywhere.
        areas: For each form, its row of `usage`.
        usage: For each area and prefecture, how much people there use the form, from 0 to 1.
    """

    matcher: _core.Dialect
    odds: Doubles
    areas: Indices
    usage: Doubles

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> Self:
        """Read a compiled table."""
        matcher = _core.Dialect(table["contexts"], list(map(tuple, table["spellings"])))
        tenths = np.array(table["usage"], np.float64)
        return cls(matcher, np.array(table["odds"]), np.array(table["areas"]), tenths / 10)

    def find(self, texts: list[str]) -> NDArray[Any]:
        """A `FOUND` record for each form in the texts, in order."""
        return self.matcher.find(texts, 1).view(FOUND)


@cache
def builtin_forms() -> DialectForms:
    """The forms that ship with the package."""
    return DialectForms.from_table(json.loads(TABLE.read_bytes()))
