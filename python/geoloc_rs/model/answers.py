"""The decisions on one batch of documents."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from geoloc_rs.model.decision import decide
from geoloc_rs.model.model import Model, Reading
from geoloc_rs.results.location import RANKED, Location
from geoloc_rs.results.locations import ABROAD, LOCATED, STATUS_NAMES
from geoloc_rs.results.mention import Mention
from geoloc_rs.results.reason import Reason
from geoloc_rs.results.schema import names_of, records_of
from geoloc_rs.support.arrays import Floats, Indices

_DIGITS = 4
# What the core takes in place of a region's position, for an answer that is abroad or unknown.
_ELSEWHERE, _NOWHERE = -1, -2


class Answers:
    """A reading, decided. Each array has an entry for each document.

    Attributes:
        by_author: Whether the documents are authors.
        credits: Those of the gazetteer.
        probabilities: Each region's probability, if the document is not set abroad.
        guesses: The position of the best region, even if only the prior speaks for it.
        confidence: The probability of that region.
        statuses: Whether that region is given as the answer, as `decision` numbers it.
    """

    def __init__(self, model: Model, reading: Reading, decision: str, threshold: float) -> None:
        self._model, self._reading, regions = model, reading, model.linker.regions
        self._documents, self._links = reading.batch.documents, reading.batch.links
        self._names, self.by_author = regions.names, self._documents.by_author
        self.credits = model.linker.gazetteer.credits
        self._geotagged = self._links.geotags.places if self._links.geotags else {}
        self.probabilities: Floats = reading.probabilities
        self.guesses, self.confidence, self.statuses = decide(reading, regions, decision, threshold)

    def location(self, document: int) -> Location:
        """One document's answer."""
        region, status = self._answered.item(document), self.statuses.item(document)
        if self.by_author:
            values = {"country": self._home_country(document)} if status == ABROAD else {}
            values["precision"] = "region" if status == LOCATED else None
        else:
            values = self._links.core.place(document, region) | self._geotagged.get(document, {})
        values |= {"text": self._documents.joined[document], "status": STATUS_NAMES[status]}
        if status == LOCATED:
            values |= {"region": self._names[region], "probability": self._rounded.item(document)}
        return Location.of(values, partial(self.detail, document))

    def columns(self) -> dict[str, list[Any]]:
        """The fields of `Location` that fit in a table, and for texts their `mentions`."""
        names, located = np.array(self._names, object), self.statuses == LOCATED
        runners_up, their_probability = self._runners_up
        if_located = {
            "region": names[self.guesses],
            "probability": self._rounded,
            "precision": "region",
            "runner_up": names[runners_up],
            "runner_up_probability": their_probability,
        }
        columns = {
            name: np.where(located, np.asarray(values, object), np.array(None)).tolist()
            for name, values in if_located.items()
        } | {"status": np.array(STATUS_NAMES, object)[self.statuses].tolist()}
        if self.by_author:
            abroad = enumerate((self.statuses == ABROAD).tolist())
            return columns | {
                "country": [self._home_country(at) if on else None for at, on in abroad]
            }
        places = self._links.core.place_columns(self._answered)
        places["geotagged"] = [False] * len(located)
        for row, settled in self._geotagged.items():
            for name, value in settled.items():
                places[name][row] = value
            columns["runner_up"][row] = columns["runner_up_probability"][row] = None
        return columns | places | {"mentions": self._surfaces()}

    def to_dicts(self) -> list[dict[str, Any]]:
        """Each document's `Location.to_dict`."""
        if self.by_author:
            return [self.location(author).to_dict() for author in range(len(self.guesses))]
        reasons = self._model.reasons(self._reading.batch, self.guesses, self.statuses == LOCATED)
        columns: dict[str, list[Any]] = {
            **self.columns(),
            "text": self._documents.texts,
            "mentions": [[] for _ in reasons],
            "reasons": [[vars(reason) for reason in own] for own in reasons],
            "ranking": [{} for _ in reasons],
        }
        mentions = self._links.columns(["row", *names_of(Mention)])
        for row, mention in zip(mentions.pop("row"), records_of(mentions), strict=True):
            columns["mentions"][row].append(mention)
        found = np.flatnonzero(self._reading.found)
        names, shares = self._ranked(found, RANKED)
        rankings = map(zip, names, shares.astype(np.float64).round(_DIGITS).tolist())
        for row, ranking in zip(found.tolist(), rankings, strict=True):
            columns["ranking"][row].update(ranking)
        return records_of({name: columns[name] for name in names_of(Location)})

    def mention_columns(self, fields: list[str]) -> dict[str, list[Any]]:
        """Some fields of every mention."""
        return self._links.columns(fields)

    def detail(self, document: int, name: str) -> Any:
        """One of the fields of a `Location` that are made when they are first read."""
        if name.startswith("runner_up"):
            region, probability = (column.item(document) for column in self._runners_up)
            value = self._names[region] if name == "runner_up" else probability
            is_open = self.statuses[document] == LOCATED and document not in self._geotagged
            return value if is_open else None
        return getattr(self, f"_{name}")(document)

    def _mentions(self, document: int) -> list[Mention]:
        mentions = self._reading.batch.mentions(document)
        if not self.by_author:
            return mentions
        public = names_of(Mention, for_authors=True)
        shown = ({name: getattr(mention, name) for name in public} for mention in mentions)
        return [Mention(**values, entity=values["surface"]) for values in shown]

    def _reasons(self, document: int) -> list[Reason]:
        if self.statuses[document] != LOCATED:
            return []
        batch = self._reading.batch.alone(document)
        return self._model.reasons(batch, self.guesses[[document]], np.ones(1, bool))[0]

    def _ranking(self, document: int) -> list[tuple[str, float]]:
        if not self._reading.found[document]:
            return []
        [names], [shares] = self._ranked(np.array([document]), None)
        return list(zip(names, shares.tolist(), strict=True))

    def _ranked(self, documents: Indices, count: int | None) -> tuple[Any, Floats]:
        """The names of some documents' likeliest regions, and their probabilities."""
        shares = self.probabilities[documents] * (1 - self._reading.abroad[documents, None])
        order = np.argsort(-shares, kind="stable")[:, :count]
        return np.array(self._names, object)[order].tolist(), np.take_along_axis(shares, order, 1)

    @cached_property
    def _answered(self) -> Indices:
        """Each document's region if it is located, and else what stands in for one."""
        otherwise = np.where(self.statuses == ABROAD, _ELSEWHERE, _NOWHERE)
        return np.where(self.statuses == LOCATED, self.guesses, otherwise)

    @cached_property
    def _rounded(self) -> Any:
        return self.confidence.round(_DIGITS)

    @cached_property
    def _runners_up(self) -> tuple[Indices, Any]:
        others = self.probabilities * (1.0 - self._reading.abroad[:, None])
        others[np.arange(len(others)), self.guesses] = -1
        return others.argmax(axis=1), others.max(axis=1).astype(np.float64).round(_DIGITS)

    def _home_country(self, author: int) -> str | None:
        """The last foreign country that an author called home."""
        batch = self._reading.batch
        mentions = batch.mentions(author) + (
            batch.profiles.places[author] if batch.profiles else []
        )
        homes = (m.country for m in reversed(mentions) if m.role == "home" and m.country != "JP")
        return next(filter(None, homes), None)

    def _surfaces(self) -> list[str | None]:
        """Each text's distinct mentions, joined by bars."""
        joined: list[str | None] = [None] * len(self.guesses)
        pairs = zip(*self._links.columns(["row", "surface"]).values(), strict=True)
        distinct: dict[int, dict[str, None]] = {}
        for row, surface in pairs:
            distinct.setdefault(row, {})[surface] = None
        for row, surfaces in distinct.items():
            joined[row] = "|".join(surfaces)
        return joined
