"""A place name in a text."""

from dataclasses import dataclass


# Not frozen, which would make each one four times as slow to build.
@dataclass(slots=True)
class Mention:
    """A place name in a text, and what it was linked to.

    Attributes:
        surface: The name as it was written.
        start: Its first code point in the original text.
        end: The code point after its last.
        entity: The name of the place that it most likely means.
        regions: The share of each region that it may mean, given the whole text; largest first.
            Empty for a place abroad, and for Japan as a whole.
        candidates: The names of all the places that it could mean.
        kind: What sort of place `entity` is.
        probability: The chance that the text is set there, and does not only speak of it.
        confidence: The chance that it is a place, and this one.
        role: What the place is to the writer: "here", "home", "origin", "from", "to" or "other".
        id: What identifies the place in every text and release. None for an author's mention.
        prefecture: Its prefecture, if it lies in only one.
        municipality: Its city, town or village, if it lies in only one.
        municipality_code: That municipality's five-digit JIS code.
        country: The ISO 3166 code of its country, if it lies in only one.
        lat: Its latitude, if that is known.
        lon: Its longitude.
        precision: What the coordinates stand for, as in `Location`.

    Example:
        >>> start, end = gl.locate("パリから金沢駅に着いた").mentions
        >>> start.surface, start.country, start.role
        ('パリ', 'FR', 'from')
        >>> end.id, end.municipality, end.role, end.precision
        ('station:17201:金沢駅', '金沢市', 'here', 'point')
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
