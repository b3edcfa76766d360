"""A name in a text. The fields are those of `rust/places/src/answer/mention.rs`."""

from dataclasses import dataclass, field

from geoloc_rs import _core
from geoloc_rs.results.schema import public

ROLES = tuple(_core.roles())


@dataclass(frozen=True, slots=True)
class Alternative:
    """Another place that a mention may mean.

    Example:
        >>> [mention] = gl.locate("伊達市に来た").mentions
        >>> sorted([mention.id, mention.alternatives[0].id])
        ['municipality:01233:伊達市', 'municipality:07213:伊達市']
    """

    id: str
    name: str
    lat: float | None
    lon: float | None
    probability: float


# Not frozen, which would make each one four times as slow to build.
@dataclass(slots=True)
class Mention:
    """A name in a text, and what it was linked to.

    Attributes:
        surface: The whole name, as it was written.
        start: Its first code point in the original text.
        end: The code point after its last.
        entity: The name of the place that it most likely means, or else its surface.
        regions: The share of each region that it may mean, given the whole text; largest first.
            Empty for a place abroad, for Japan as a whole, and for a name that nothing places.
        candidates: The names of all the places that it could mean.
        kind: What sort of place `entity` is.
        probability: The chance that the text is set there, and does not only speak of it.
        confidence: The chance that it is a name, and means this place or lies there.
        role: What the place is to the writer: "here", "visited", "home", "origin", "from", "to"
            or "other".
        id: What identifies the place in every text and release. None if no gazetteer lists it.
        prefecture: Its prefecture, if it lies in only one.
        municipality: Its city, town or village, if it lies in only one.
        municipality_code: That municipality's five-digit JIS code.
        country: The ISO 3166 code of its country, if it lies in only one.
        lat: Its latitude, if that is known.
        lon: Its longitude.
        precision: What the coordinates stand for, as in `Location`.
        radius_km: Nine times in ten, the place is this close to the coordinates.
        type: "place", "organisation" (河北新報) or "thing" (博多ラーメン, 熊本地震).
        on_site: The chance that the writer is in its region as they write.
        alternatives: Its other likely meanings, the likeliest first.
        external_ids: What other databases call it, such as "abr" or "wikidata".

    Example:
        >>> start, end = gl.locate("パリから金沢駅に着いた").mentions
        >>> start.surface, start.country, start.role
        ('パリ', 'FR', 'from')
        >>> end.id, end.municipality, end.role, end.precision
        ('station:17201:金沢駅', '金沢市', 'here', 'point')
    """

    surface: str = public()
    start: int = public()
    end: int = public()
    entity: str = ""
    regions: dict[str, float] = public(default_factory=dict)
    candidates: tuple[str, ...] = ()
    kind: str = public("place")
    probability: float = public(1.0)
    confidence: float = public(1.0)
    role: str = public("other")
    id: str | None = None
    prefecture: str | None = public(None)
    municipality: str | None = None
    municipality_code: str | None = None
    country: str | None = public(None)
    lat: float | None = None
    lon: float | None = None
    precision: str | None = None
    radius_km: float | None = None
    type: str = public("place")
    on_site: float | None = None
    alternatives: tuple[Alternative, ...] = ()
    external_ids: dict[str, str] = field(default_factory=dict)
