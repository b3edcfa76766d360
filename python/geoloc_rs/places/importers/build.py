"""One gazetteer from any mix of public lists and Wikipedia's dumps, each known by its contents."""

import gzip
import io
import os
import re
import zipfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple, cast

import polars as pl

from geoloc_rs.io import formats
from geoloc_rs.io.atomic import StrPath
from geoloc_rs.io.options import ReadOptions
from geoloc_rs.io.source import Source
from geoloc_rs.places import wikipedia
from geoloc_rs.places.gazetteer import Gazetteer
from geoloc_rs.places.importers import features, namesakes, osm, registry, shelters, towns
from geoloc_rs.places.importers.rows import Report
from geoloc_rs.support.checks import counted, listing
from geoloc_rs.support.progress import task

_HEAD = 1 << 14
_GEOJSON = re.compile(rb'"type"\s*:\s*"Feature|"features"\s*:\s*\[|"geometry"\s*:')
_DUMP = re.compile(rb"BZh|(\xef\xbb\xbf)?\s*[<{]")
_IN_ZIP = (".csv", ".geojson", ".json", ".parquet", ".zip")
# The registry's national files are zips of zips.
_DEEPEST_ZIP = 2


class Built(NamedTuple):
    """A gazetteer, and lines that say how each file was read and which rows were skipped."""

    gazetteer: Gazetteer
    notes: list[str]


def build(
    paths: StrPath | Iterable[StrPath],
    *,
    credits: Iterable[str] = (),
    shinra: StrPath | None = None,
    n_jobs: int | None = -1,
) -> Built:
    """Read lists of places.

    Args:
        paths: 国土地理院's shelters, the Address Base Registry, .osm.pbf files, GeoJSON or
            GeoParquet of named features, and dumps of Japanese Wikipedia.
        credits: Whom to credit, besides the publishers that the files are known by.
        shinra: As for `wikipedia.build`.
        n_jobs: The number of threads that read Wikipedia; -1 is one for each core.

    Returns:
        The gazetteer, to save or to merge onto the built-in one, and notes on the files.

    Example:
        >>> with open("shelters.csv", "w", encoding="utf-8") as file:
        ...     print("施設・場所名,緯度,経度", file=file)
        ...     print("中央公民館,36.56,136.65", file=file)
        >>> build("shelters.csv").gazetteer.save("shelters.gazetteer")
        >>> gl.locate("金沢市の中央公民館", gazetteer="shelters.gazetteer").lat
        36.56
    """
    names = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    dumps, reports, places, addresses = [], [], [], registry.Registry()
    for name in dict.fromkeys(os.fspath(path) for path in names):
        with task(f"Reading {name}"), Path(name).open("rb") as file, formats.naming(name):
            for source in _unpacked(Source(name, file, ReadOptions(), is_lenient=True)):
                head = source.head(_HEAD)
                if source.name == name and _DUMP.match(head) and not _GEOJSON.search(head):
                    dumps.append(name)
                    continue
                reports.append(report := Report(source))
                if header := registry.header_in(head):
                    addresses.add(report, header)
                else:
                    rows = _places(report, head)
                    report.rows += len(rows)
                    places.append(namesakes.usable(rows, report))
    chains: list[str] = []
    with task("Building"):
        named = namesakes.entities(pl.concat(places), chains) if any(map(len, places)) else ()
        all_credits = dict.fromkeys(chain((report.credit for report in reports), credits))
        built = Gazetteer.from_entities(
            chain(named, towns.entities(addresses.areas())), credits=filter(None, all_credits)
        )
    notes = [line for report in reports for line in report.describe()]
    if chains:
        skipped = counted(len(chains), "place")
        notes.append(f"{skipped} skipped, as one of many so called in a town: {listing(chains)}")
    if dumps:
        built = built.merged(wikipedia.build(dumps, shinra=shinra, n_jobs=n_jobs))
    if not len(built):
        raise ValueError("; ".join(["no place in Japan was found", *map(str.strip, notes)]))
    return Built(built, notes)


def _unpacked(source: Source, depth: int = 0) -> Iterator[Source]:
    """A file without its gzip, or each list in a zip."""
    if source.head(2) == b"\x1f\x8b":
        source.file = cast(IO[bytes], gzip.GzipFile(fileobj=source.file, mode="rb"))
    if source.head(2) != b"PK" or depth == _DEEPEST_ZIP:
        yield source
        return
    # Zips are read from their end, which is slow inside another.
    with zipfile.ZipFile(io.BytesIO(source.file.read()) if depth else source.file) as archive:
        members = archive.namelist()
        members = [m for m in members if m.lower().endswith(_IN_ZIP) and "__MACOSX" not in m]
        if not members:
            raise ValueError(f"{source.name} holds no CSV, GeoJSON or GeoParquet file")
        for member in members:
            with archive.open(member) as file:
                inner = Source(f"{source.name}/{member}", file, source.options, is_lenient=True)
                yield from _unpacked(inner, depth + 1)


def _places(report: Report, head: bytes) -> pl.DataFrame:
    """The rows of any list but the registry's, with the columns of `rows.PLACES`."""
    if b"OSMHeader" in head[:32]:
        return osm.read(report)
    if head.startswith(b"PAR1"):
        rows = features.from_geoparquet(report)
    elif _GEOJSON.search(head):
        rows = features.from_geojson(report)
    elif encodings := [each for each in ("UTF-8", "CP932") if shelters.NAME.encode(each) in head]:
        report.source.encoding = encodings[0]
        rows = shelters.from_csv(report)
    else:
        raise ValueError(
            f"{report.source.name} is not 国土地理院's shelters, the Address Base Registry, "
            "an .osm.pbf, GeoJSON, GeoParquet or a dump of Wikipedia; "
            "give a table of your own names straight to `gazetteer`"
        )
    return shelters.read(rows, report) if shelters.NAME in rows else features.read(rows, report)
