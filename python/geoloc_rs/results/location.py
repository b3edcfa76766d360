"""The answer for one text or author."""

from collections.abc import Callable
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, Self

from geoloc_rs.results.mention import Mention
from geoloc_rs.results.reason import Reason
from geoloc_rs.results.schema import as_json, names_of, public
from geoloc_rs.support.pickling import fields_only

_ON_DEMAND = ("runner_up", "runner_up_probability", "mentions", "reasons", "ranking")
RANKED = 5


@dataclass
class Location:
    """Where one text is from, or where its author lives.

    Attributes:
        text: The text; for an author, all their texts, one on a line.
        status: "located", "abroad", or "unknown" if the evidence is too weak for either.
        region: The answer; None unless it is located.
        probability: The chance that `region` is right; None without one.
        country: The ISO 3166 code of a text that is set abroad, if its names tell.
        municipality: The city, town or village, where the mentions settle one.
        municipality_code: Its five-digit JIS code.
        ward: The ward of a designated city, likewise.
        town: The town (町字), likewise.
        lat: Latitude of the most exact place that the mentions settle, else of the region's office.
            A text set abroad has those of its place there. An author has none.
        lon: Its longitude.
        precision: What the coordinates stand for: "point", "neighborhood", "ward", "municipality"
            or "region".
        radius_km: Nine times in ten, the place that the text names is this close to them.
        on_site: The chance that the writer is in that region as they write; None unless the text
            names a place there.
        geotagged: Whether the row's own coordinates settled the answer, and not its text.
        runner_up: The next likeliest region, if it is located, and not by a geotag.
        runner_up_probability: The probability of that.
        mentions: The place names in the text.
        reasons: What moved the answer most, strongest first.
        ranking: Every region with its probability, likeliest first; empty without evidence. What
            the probabilities lack of 1 is the chance that the text is set abroad.

    Example:
        >>> where = gl.locate("金沢駅に着いた")
        >>> where.status, where.region, where.municipality, where.precision
        ('located', '石川県', '金沢市', 'point')
        >>> [mention.surface for mention in where.mentions]
        ['金沢駅']
    """

    text: str
    status: str = public()
    region: str | None = public(None)
    probability: float | None = public(None)
    municipality: str | None = None
    municipality_code: str | None = None
    ward: str | None = None
    town: str | None = None
    lat: float | None = None
    lon: float | None = None
    precision: str | None = public(None)
    country: str | None = public(None)
    radius_km: float | None = None
    on_site: float | None = None
    geotagged: bool = False
    runner_up: str | None = public(init=False, repr=False)
    runner_up_probability: float | None = public(init=False, repr=False)
    mentions: list[Mention] = field(init=False)
    reasons: list[Reason] = field(init=False)
    ranking: list[tuple[str, float]] = field(init=False, repr=False)

    @classmethod
    def of(cls, values: dict[str, Any], details: Callable[[str], Any]) -> Self:
        """A location with these fields. `details` makes each of the slower ones by its name."""
        location = object.__new__(cls)
        values["_details"] = details
        location.__dict__ = values
        return location

    def to_dict(self) -> dict[str, Any]:
        """The fields as the values that JSON has, with the five likeliest regions as `ranking`.

        Returns:
            What `geoloc-rs locate --json` prints.

        Example:
            >>> gl.locate("金沢駅に着いた").to_dict()["mentions"][0]["entity"]
            '金沢駅'
        """
        values = {name: getattr(self, name) for name in names_of(Location)}
        ranking = {name: round(share, 4) for name, share in values["ranking"][:RANKED]}
        nested = {name: as_json(values[name]) for name in ("mentions", "reasons")}
        return values | nested | {"ranking": ranking}

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            # These take longer than the answer itself, so each is made when it is first read.
            if name not in _ON_DEMAND:
                raise AttributeError(f"a Location has no attribute {name!r}")
            return vars(self).setdefault(name, self._details(name))

    __getstate__ = fields_only

    def _repr_html_(self) -> str:
        parts, done = [], 0
        for mention in self.mentions:
            start = max(mention.start, done)
            marked = escape(self.text[start : mention.end])
            parts += [
                escape(self.text[done:start]),
                f'<mark title="{escape(mention.entity)}">{marked}</mark>',
            ]
            done = mention.end
        if self.region is not None:
            place = escape(f"{self.region} {self.municipality or ''}")
            answer = f"<b>{place}</b> {self.probability:.0%}"
        elif self.status == "abroad":
            answer = f"<b>abroad {self.country or ''}</b>"
        else:
            answer = "<i>no answer</i>"
        # The class keeps a notebook from reading dollar signs as mathematics.
        return (
            f'<p class="tex2jax_ignore">{"".join(parts)}{escape(self.text[done:])} → {answer}</p>'
        )
