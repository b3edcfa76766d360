"""Turning rows of named places into obscure namesakes, which take nothing from other names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from scipy import sparse
from scipy.spatial import KDTree

from geoloc_rs import _core
from geoloc_rs.places.common_names import COMMON_FACILITY
from geoloc_rs.places.entity import JOINED, Entity, Form, Precision, Spelling
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.importers import spellings
from geoloc_rs.places.importers.rows import DAMAGE, IS_NEAR_JAPAN, Report
from geoloc_rs.regions import municipalities
from geoloc_rs.regions.outlines import Outlines
from geoloc_rs.regions.sphere import KM_PER_DEGREE

_PROMINENCE = 0.5
_LONGEST_NAME = 200
# Piers and new land lie off the outlines, by up to so many degrees.
_OFFSHORE = 0.05
# Rows of one name are one place if each is this close to another. A road comes in long pieces.
_SAME_PLACE_KM, _SAME_ROUTE_KM = 0.3, 3.0
_ROUTES = ("road", "railway", "river")
# The widest that a place of each precision is, in km.
_WIDTHS = {Precision.POINT: 1, Precision.NEIGHBORHOOD: 4, Precision.MUNICIPALITY: 30}
# A name that more places in one municipality share is that of a chain.
_MOST_BRANCHES = 3
# Well-known chains, model-labelled. A list may hold just one of a town's many branches.
_BRANDS = set(map(_core.fold, Path(__file__).with_name("brands.txt").read_text("utf-8").split()))


def usable(places: pl.DataFrame, report: Report) -> pl.DataFrame:
    """The rows that name a place in Japan, each with its municipality."""
    name = pl.col("name")
    places = places.with_columns(name.str.replace_all(r"\p{Cc}", " ").str.strip_chars())
    places = report.keep(places, name != "", "with no name")
    places = report.keep(places, ~name.str.contains(DAMAGE), "with a damaged name")
    places = report.keep(places, name.str.len_chars() <= _LONGEST_NAME, "with too long a name")
    places = report.keep(places, IS_NEAR_JAPAN, "with no point in Japan")
    if len(lost := places["municipality"].is_null().arg_true()):
        found = _municipalities(places[lost])
        places = places.with_columns(places["municipality"].scatter(lost, found))
    places = report.keep(places, pl.col("municipality") > 0, "with no point in Japan")
    words = [text for text in places["name"].unique() if _is_no_name(text)]
    is_word = name.is_in(pl.Series(words, dtype=pl.String).implode())
    return report.keep(places, ~is_word, "named by an ordinary word or a brand")


def entities(places: pl.DataFrame, chains: list[str]) -> Iterator[Entity]:
    """An entity for each place in the `usable` rows of all lists. Branches go to `chains`."""
    places = _joined(places)
    rows = places.rows(named=True)
    written = [_written(row["name"], row["aliases"]) for row in rows]
    # The municipalities that have each spelling, and how many places in each are so called.
    homes: defaultdict[str, set[int]] = defaultdict(set)
    branches = Counter(places.select("folded", "municipality").rows())
    for row, texts in zip(rows, written, strict=True):
        for folded in texts:
            homes[folded].add(row["municipality"])
    builtin = Gazetteer.builtin().core
    for row, texts in zip(rows, written, strict=True):
        if branches[row["folded"], row["municipality"]] > _MOST_BRANCHES:
            chains.append(row["name"])
            continue
        if row["kind"] == "road" and _is_listed_as("road", row["name"]):
            continue  # A stretch of 国道8号 must not stand for the whole.
        entity = _entity(row)
        for folded, text in texts.items():
            key, is_name = (folded, row["municipality"]), text == entity.name
            if not is_name and branches[key]:
                continue  # The school has a row of its own, or its first building stands for it.
            branches[key] += not is_name
            is_unique = len(homes[folded]) == branches[key] == 1 and not builtin.lookup(text)
            counts_alone = is_unique and spellings.is_distinctive(text)
            form = (Form.NAME if is_name else Form.ALIAS) if counts_alone else Form.LOCAL
            entity.spellings.append(Spelling(text, form))
        yield entity


def _entity(row: dict[str, Any]) -> Entity:
    sites = Counter(row["sites"])
    fitting = (precision for precision, km in _WIDTHS.items() if row["width_km"] <= km)
    precision, kind = next(fitting, Precision.REGION), row["kind"]
    if kind == "road" and len(sites) == 1:
        kind = "street"
    if kind in (*_ROUTES, "street"):
        precision = min(precision, Precision.NEIGHBORHOOD)
    entity = Entity(
        row["name"], kind, dict(sites), _PROMINENCE, [], row["lat"], row["lon"], precision
    )
    entity.ward = (row["ward"] or 0) if len(sites) == 1 else 0
    by_scheme = {pair.partition("=")[0]: pair for pair in reversed(row["external_ids"]) if pair}
    entity.external_ids = "|".join(sorted(by_scheme.values()))
    if row["is_repeated"]:
        entity.id = (
            f"{kind}:{row['municipality']:05}:{entity.name}@{entity.lat:.3f},{entity.lon:.3f}"
        )
    return entity


def _written(name: str, aliases: str | None) -> dict[str, str]:
    """A place's spellings, by their folded form, with its name first."""
    found = {_core.fold(name): name}
    for text in spellings.shortened(name) + re.split(r"\s*[;|]\s*", aliases or ""):
        if 0 < len(text) <= _LONGEST_NAME and not _is_no_name(text):
            found.setdefault(_core.fold(text), text)
    return found


def _is_no_name(text: str) -> bool:
    text = text.translate(JOINED)
    is_listed = _is_listed_as("not_place", text)
    # 中央公園 is listed as no one place, but it is one after its municipality.
    is_brand = is_listed and not COMMON_FACILITY.fullmatch(text)
    return is_brand or _core.fold(text) in _BRANDS or spellings.is_ordinary_word(text)


def _is_listed_as(kind: str, text: str) -> bool:
    builtin = Gazetteer.builtin().core
    return any(builtin.id(at).startswith(f"{kind}:") for at, _ in builtin.lookup(text))


def _municipalities(places: pl.DataFrame) -> list[int]:
    """The code of the municipality at each point, or 0."""
    codes = [int(each.code) for each in municipalities.municipalities()] + [0]
    outlines = Outlines(municipalities.OUTLINES.read_bytes())
    found = outlines.at(places["lat"].to_numpy(), places["lon"].to_numpy(), _OFFSHORE)
    return [codes[at] for at in found]


def _joined(places: pl.DataFrame) -> pl.DataFrame:
    """One row for namesakes that lie together: a road's pieces, or a school in two lists."""
    is_route = pl.col("kind").is_in(_ROUTES)
    places = places.with_columns(folded=pl.Series(map(_core.fold, places["name"]), dtype=pl.String))
    reach = pl.when(is_route).then(_SAME_ROUTE_KM).otherwise(_SAME_PLACE_KM)
    # Each name gets a plane of its own, too far from the next for any pair to span the two.
    plane = 4 * pl.col("folded").rank("dense").cast(pl.Int64) + 2 * is_route
    axes = places.select(plane, pl.col("lat", "lon") * KM_PER_DEGREE / reach).to_numpy()
    pairs = KDTree(axes).query_pairs(1, output_type="ndarray")
    links = sparse.coo_array((np.ones(len(pairs)), tuple(pairs.T)), (len(places),) * 2)
    places = places.with_columns(group=sparse.csgraph.connected_components(links)[1])

    lat, lon = pl.col("lat"), pl.col("lon")
    off_centre = (lat - lat.mean().over("group")).abs() + (lon - lon.mean().over("group")).abs()
    spread = pl.max_horizontal(lat.max() - lat.min(), lon.max() - lon.min()) * KM_PER_DEGREE
    ids = pl.col("external_ids").str.split("|").explode().drop_nulls()
    places = places.sort(off_centre.round(6), maintain_order=True)
    places = places.group_by("group").agg(
        pl.col("name", "folded", "kind", "lat", "lon", "municipality", "ward").first(),
        aliases=pl.col("aliases").str.join(";"),
        sites="municipality",
        width_km=pl.max_horizontal(spread, pl.col("width_km").max()),
        external_ids=ids,
    )
    is_repeated = pl.struct("folded", "municipality").is_duplicated()
    return places.sort("group").with_columns(is_repeated=is_repeated)
