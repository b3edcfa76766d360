"""The decisions on one batch of documents."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from geoloc_rs.evidence.source import Reason
from geoloc_rs.model.decision import ABROAD, LOCATED, decide
from geoloc_rs.model.location import Location
from geoloc_rs.model.model import Model, Reading
from geoloc_rs.places.directory import Place
from geoloc_rs.places.mention import Mention

_DIGITS = 4
# An author gets a region, and nothing that would lead closer to their home.
_AUTHORS_PLACE = dict.fromkeys(Place._fields) | {"precision": "region"}
_AUTHORS_MENTION: dict[str, Any] = dict.fromkeys(
    ("id", "municipality", "municipality_code", "lat", "lon", "precision")
)


class Answers:
    """A reading, decided. Each array has an entry for each document.

    Attributes:
        guesses: The position of the best region, even if only the prior speaks for it.
        confidence: The probability of that region.
        statuses: Whether that region is given as the answer, as `decision` numbers it.
    """

    def __init__(self, model: Model, reading: Reading, decision: str, threshold: float) -> None:
        self._model, self.reading, regions = model, reading, model.linker.regions
        self._documents, self._links = reading.batch.documents, reading.batch.links
        self._names = regions.names
        self.guesses, self.confidence, self.statuses = decide(reading, regions, decision, threshold)

    def location(self, document: int) -> Location:
        """One document's answer."""
        text, details = self._documents.joined[document], partial(self._detail, document)
        if (status := self.statuses.item(document)) == ABROAD:
            return Location(details, text, "abroad", country=self._country(document))
        if status != LOCATED:
            return Location(details, text, "unknown")
        region = self.guesses.item(document)
        name, probability = self._names[region], round(self.confidence.item(document), _DIGITS)
        if self._documents.by_author:
            return Location(details, text, "located", name, probability, precision="region")
        place = self._links.place(document, region)
        return Location(details, text, "located", name, probability, *place)

    def columns(self) -> dict[str, list[Any]]:
        """The answers, with None for what does not apply."""
        names, count = np.array(self._names, object), len(self.guesses)
        if self._documents.by_author:
            places = {name: [value] * count for name, value in _AUTHORS_PLACE.items()}
        else:
            places = self._links.places(self.guesses)
        others = self.reading.probabilities * (1.0 - self.reading.abroad[:, None])
        others[np.arange(count), self.guesses] = -1
        answer = {
            "region": names[self.guesses],
            "probability": self.confidence.astype(np.float64).round(_DIGITS),
            **places,
            "runner_up": names[others.argmax(axis=1)],
            "runner_up_probability": others.max(axis=1).astype(np.float64).round(_DIGITS),
        }
        located, abroad = self.statuses == LOCATED, self.statuses == ABROAD
        countries: list[str | None] = [None] * count
        for document in np.flatnonzero(abroad).tolist():
            countries[document] = self._country(document)
        status = np.select([abroad, located], ["abroad", "located"], "unknown")
        return {
            name: np.where(located, np.asarray(values, object), np.array(None)).tolist()
            for name, values in answer.items()
        } | {"mentions": self._surfaces(), "status": status.tolist(), "country": countries}

    def mentions(self, document: int) -> list[Mention]:
        """One document's mentions."""
        mentions = self.reading.batch.mentions(document)
        if self._documents.by_author:
            return [replace(mention, **_AUTHORS_MENTION) for mention in mentions]
        return mentions

    def reasons(self, document: int) -> list[Reason]:
        """What moved one document's answer most."""
        if self.statuses[document] != LOCATED:
            return []
        alone = self._documents.take(np.array([document]))
        return self._model.reasons(alone, self.guesses.item(document))

    def ranking(self, document: int) -> list[tuple[str, float]]:
        """Every region with its probability, likeliest first; empty without evidence."""
        if not self.reading.found[document]:
            return []
        shares = self.reading.probabilities[document] * (1 - self.reading.abroad[document])
        order = np.argsort(-shares, kind="stable").tolist()
        return [(self._names[region], shares.item(region)) for region in order]

    def _country(self, document: int) -> str | None:
        """The country that a text is set in, or the last that an author called home."""
        if not self._documents.by_author:
            return self._links.country(document)
        mentions = reversed(self.reading.batch.mentions(document))
        homes = (m.country for m in mentions if m.role == "home" and m.country != "JP")
        return next(filter(None, homes), None)

    def _detail(self, document: int, name: str) -> Any:
        return getattr(self, name)(document)

    def _surfaces(self) -> list[str | None]:
        """Each document's distinct mentions, joined by bars."""
        surfaces = self._links.surfaces()
        if self._documents.by_author:
            spans = map(self._documents.span, range(len(self._documents)))
            surfaces = [[*{s: None for own in surfaces[span] for s in own}] for span in spans]
        return ["|".join(own) or None for own in surfaces]
