"""The tree of places that the page shows, and where in it each text and mention belongs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import shapely

from geoloc_rs.places.entity import GROUPS
from geoloc_rs.regions import codes, prefectures
from geoloc_rs.regions.municipalities import in_prefecture
from geoloc_rs.regions.outlines import centre

Record = dict[str, Any]

LOCATED, ABROAD, UNLOCATED, FIRST_PREFECTURE = range(4)
"""The positions of the tree's three roots, and of the 47 prefectures that follow them."""

ANSWER = "answer"
"""In place of a role, for the placement that is a text's own answer."""

FINER_THAN_MUNICIPALITY = ("ward", "neighborhood", "point")
# The page opens on one prefecture if it has the first share of the answers, and otherwise on as
# many as make up the second.
SHARE_OF_ONE, _SHARE_IN_VIEW = 0.8, 0.98
# A masked page moves private points to a grid of this many to a degree: 150 m or more in Japan.
_GRID, _MOST_MOVED_KM = 500, 0.15


@dataclass(frozen=True)
class Node:
    """A place in the tree. Texts are placed on leaves, and count for every node above them.

    Attributes:
        kind: A root's name; "prefecture" or "municipality"; or for a leaf "country", "coarse"
            (known only to its parent), "listed" (named, but with no point of its own), or the
            precision of its point.
        name: The place's name, or a country's code.
        parent: The position of the node that holds it.
        point: Its latitude and longitude.
        outline: Its shape.
    """

    kind: str
    name: str | None = None
    parent: int | None = None
    point: tuple[float, float] | None = None
    outline: shapely.MultiPolygon | None = None


class Placement(NamedTuple):
    """One text at one leaf, through its answer or through a mention with a role.

    An answer abroad has no probability.
    """

    row: int
    node: int
    probability: float | None
    role: str
    radius_km: float | None


class Opening(NamedTuple):
    """The node that is chosen at first, and the corners of the first view."""

    node: int
    box: list[list[float]]


class PlaceTree:
    """Japan's prefectures, the municipalities of those with texts, and the places in them."""

    def __init__(self) -> None:
        self.nodes = [Node("located"), Node("abroad"), Node("unlocated")]
        self._leaves: dict[Node, int] = {}
        self._municipalities: dict[str, int] = {}
        japan = prefectures()
        outlines = japan.shapes()
        assert outlines is not None
        self._prefectures = {
            name: self._add_area("prefecture", name, LOCATED, outline)
            for name, outline in zip(japan.names, outlines, strict=True)
        }

    def area(self, region: str | None, municipality_code: str | None) -> int:
        """The municipality, else the prefecture called `region`, else the root."""
        if municipality_code is None:
            return self._prefectures.get(region or "", LOCATED)
        index = codes.prefecture_index(int(municipality_code))
        if municipality_code not in self._municipalities:
            for code, name, outline in in_prefecture(index):
                if code not in self._municipalities:
                    parent = FIRST_PREFECTURE + index
                    self._municipalities[code] = self._add_area(
                        "municipality", name, parent, outline
                    )
        return self._municipalities.setdefault(municipality_code, FIRST_PREFECTURE + index)

    def leaf(self, node: Node) -> int:
        """The position of a leaf, which is added if it is new."""
        position = self._leaves.setdefault(node, len(self.nodes))
        if position == len(self.nodes):
            self.nodes.append(node)
        return position

    def above(self, position: int) -> Iterator[int]:
        """The nodes that hold a node, from its parent to its root."""
        while (parent := self.nodes[position].parent) is not None:
            yield (position := parent)

    def narrows(self, leaf: int) -> list[int]:
        """The areas in which a leaf is a finer place than the area itself."""
        areas = list(self.above(leaf))
        return areas[1:] if self.nodes[leaf].kind == "coarse" else areas

    def points_with_texts(self) -> list[tuple[float, float]]:
        """Each leaf's point, or else the middle of its area."""
        points = (leaf.point or self.nodes[leaf.parent or LOCATED].point for leaf in self._leaves)
        return list(filter(None, points))

    def opening(self, texts_at: Mapping[int, int], focus: str | None = None) -> Opening:
        """Where the page opens: on the prefecture `focus`, or else where most of the texts are."""
        by_prefecture: dict[int, Counter[int]] = defaultdict(Counter)
        for node, texts in texts_at.items():
            *_, prefecture, root = node, *self.above(node)
            if root == LOCATED and texts:
                by_prefecture[prefecture][node] = texts
        if focus is not None:
            chosen = self._prefectures[focus]
            return Opening(chosen, self._box(by_prefecture[chosen] or [chosen]))
        if not by_prefecture:
            return Opening(LOCATED, self._box(self._prefectures.values()))
        ranked = sorted(by_prefecture, key=lambda each: -by_prefecture[each].total())
        totals = np.cumsum([by_prefecture[each].total() for each in ranked])
        shares = totals / totals[-1]
        if shares[0] >= SHARE_OF_ONE:
            return Opening(ranked[0], self._box(by_prefecture[ranked[0]]))
        in_view = ranked[: shares.searchsorted(_SHARE_IN_VIEW) + 1]
        return Opening(LOCATED, self._box(node for each in in_view for node in by_prefecture[each]))

    def _box(self, positions: Iterable[int]) -> list[list[float]]:
        return corners(shapely.GeometryCollection(list(map(self._footprint, positions))))

    def _footprint(self, position: int) -> shapely.Geometry:
        node = self.nodes[position]
        if node.outline is not None:
            return mainland(node.outline)
        if node.point is not None:
            return shapely.Point(node.point[::-1])
        assert node.parent is not None
        return self._footprint(node.parent)

    def _add_area(self, kind: str, name: str, parent: int, outline: shapely.MultiPolygon) -> int:
        middle = centre(outline)
        self.nodes.append(Node(kind, name, parent, (middle.y, middle.x), outline))
        return len(self.nodes) - 1


def mainland(outline: shapely.MultiPolygon) -> shapely.Polygon:
    """The largest piece of an outline."""
    return max(outline.geoms, key=lambda part: part.area)


def corners(shape: shapely.Geometry) -> list[list[float]]:
    """A shape's south-west and north-east corners, latitude first."""
    west, south, east, north = (round(edge, 5) for edge in shapely.bounds(shape).tolist())
    return [[south, west], [north, east]]


def hide_homes(answers: list[Record], mentions: list[Record], masked: list[str]) -> None:
    """Round every point but those of listed public places, and mask the names of unlisted ones."""
    public = set()
    for mention in mentions:
        surface = masked[mention["row"]][mention["start"] : mention["end"]]
        if mention["id"] is None:
            mention["name"] = surface
        elif surface == mention["surface"] and GROUPS.get(mention["kind"]) != "town":
            public.add((mention["lat"], mention["lon"]))
    for each in *answers, *mentions:
        if (
            each["precision"] in FINER_THAN_MUNICIPALITY
            and (each["lat"], each["lon"]) not in public
        ):
            each.update({axis: round(each[axis] * _GRID) / _GRID for axis in ("lat", "lon")})
            each["radius_km"] = round((each["radius_km"] or 0) + _MOST_MOVED_KM, 2)


def place_all(answers: list[Record], mentions: list[Record], tree: PlaceTree) -> list[Placement]:
    """Every answer and mention that has a place in the tree, in the order of the rows."""
    of_row = defaultdict(list)
    for mention in mentions:
        of_row[mention["row"]].append(mention)
    placements = []
    for row, answer in enumerate(answers):
        if answer["status"] != "unknown":
            leaf = tree.leaf(_answer_leaf(answer, of_row[row], tree))
            placements.append(
                Placement(row, leaf, answer["probability"], ANSWER, answer["radius_km"])
            )
        placements += _place_mentions(of_row[row], tree)
    return placements


def _answer_leaf(answer: dict[str, Any], mentions: list[dict[str, Any]], tree: PlaceTree) -> Node:
    if answer["status"] == "abroad":
        return Node("country", answer["country"], ABROAD)
    area = tree.area(answer["region"], answer["municipality_code"])
    point, name = (answer["lat"], answer["lon"]), answer["town"] or answer["ward"]
    if answer["precision"] in FINER_THAN_MUNICIPALITY:
        if answer["geotagged"]:
            return Node(answer["precision"], f"{point[0]:.3f}, {point[1]:.3f}", area, point)
        there = [each for each in mentions if (each["lat"], each["lon"]) == point]
        names = [each["name"] for each in there if each["type"] == "place"]
        if there and not names:  # A text about a company is not from its head office.
            return Node("coarse", None, area)
        name = names[-1] if names else name or answer["municipality"] or answer["region"]
        return Node(answer["precision"], name, area, point)
    if area == LOCATED:  # One of the user's own regions.
        return Node("region", answer["region"], area, point)
    return Node("listed", name, area) if name else Node("coarse", None, area)


def _mention_leaf(mention: dict[str, Any], tree: PlaceTree) -> Node:
    if mention["country"] != "JP":
        return Node("country", mention["country"], ABROAD)
    area = tree.area(mention["prefecture"], mention["municipality_code"])
    if mention["precision"] in FINER_THAN_MUNICIPALITY:
        return Node(mention["precision"], mention["name"], area, (mention["lat"], mention["lon"]))
    if mention["name"] == tree.nodes[area].name:
        return Node("coarse", None, area)
    return Node("listed", mention["name"], area)


def _place_mentions(mentions: list[dict[str, Any]], tree: PlaceTree) -> list[Placement]:
    """One text's mentions. 金沢市 before one of its towns does not mean "only 金沢市"."""
    placements = [
        Placement(
            each["row"],
            tree.leaf(_mention_leaf(each, tree)),
            each["confidence"],
            each["role"],
            each["radius_km"],
        )
        for each in mentions
        # A name with neither is unlisted, and nothing tells where it is.
        if each["type"] == "place" and (each["id"] or each["country"])
    ]
    narrowed = {(area, each.role) for each in placements for area in tree.narrows(each.node)}

    def is_superseded(placement: Placement) -> bool:
        leaf = tree.nodes[placement.node]
        return leaf.kind == "coarse" and (leaf.parent, placement.role) in narrowed

    return [each for each in placements if not is_superseded(each)]
