"""A place name in a text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Mention:
    """A place name in a text, and what it was linked to.

    Attributes:
        surface: The name as it was written.
        start: Its first code point in the original text.
        end: The code point after its last.
        entity: The name of the place that it most likely means.
        regions: The share of each region that it may mean, given the whole text; largest first.
        candidates: The names of all the places that it could mean.
        kind: What sort of place `entity` is.
        probability: The chance that it points to the text's region, and is not a passing remark.
    """

    surface: str
    start: int
    end: int
    entity: str
    regions: dict[str, float]
    candidates: tuple[str, ...] = ()
    kind: str = "place"
    probability: float = 1.0
    confidence: float = 1.0
    role: str = "other"
    id: str | None = None
    prefecture: str | None = None
    municipality: str | None = None
    municipality_code: str | None = None
    country: str | None = None
    lat: float | None = None
    lon: float | None = None
    precision: str | None = None
