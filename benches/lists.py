"""How well real lists' places are known, what importing those lists gives, and what it costs.

    python benches/lists.py [--develop] [--houses N]

It reports on the odd rows of the lists and the test parts of the corpora. `--develop` uses the even
rows and the train parts. `--houses` instead builds and opens so many generated houses.
"""

import argparse
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from addresses import errors_km, reference, sets
from corpora import SHARED, path_of, records

import geoloc_rs as gl
from geoloc_rs.regions.japan import DATA

LISTS = SHARED / "lists"
SHELTERS = LISTS / "gsi-evacuation-sites.csv.gz"
HOTELS = LISTS / "osm-2014.geojson.gz"
NAMED_ALONE = {
    "roadside stations": r"道の駅\s*[「『]?[^\s(（」』]+?([」』]|(?=第?\d?駐車場|[\s(（]|$))",
    "hot springs": r"[^\s(（]{2,}?温泉",
}
HOUSE_IDS = ["lg_code", "machiaza_id", "blk_id", "rsdt_id", "rsdt2_id"]
START = """
import sys, time, psutil
import geoloc_rs as gl
gl.locate
start = time.process_time()
gl.locate("金沢市 中央公民館", gazetteer=sys.argv[1] or None)
print(time.process_time(), time.process_time() - start, psutil.Process().memory_info().rss / 1e6)
"""


def build(files, output):
    command = [sys.executable, "-m", "geoloc_rs", "gazetteer", "build", *files, "-o", output]
    start = time.perf_counter()
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    print(
        f"Building: {time.perf_counter() - start:.1f} s, {usage.ru_utime + usage.ru_stime:.1f} s "
        f"of CPU, {usage.ru_maxrss / 1e3:,.0f} MB; a file of {output.stat().st_size / 1e6:.1f} MB"
    )
    return output


def start_up(gazetteer):
    for name, path in ("built-in", ""), ("with the file", gazetteer):
        runs = [subprocess.check_output([sys.executable, "-c", START, path]) for _ in range(3)]
        whole, opening, memory = min(tuple(map(float, run.split())) for run in runs)
        print(f"Start-up, {name}: {whole:.2f} s, {opening:.2f} s after imports, {memory:.0f} MB")


def within(km, rows, texts, gazetteer):
    columns = gl.locate(texts, gazetteer=gazetteer).columns()
    return np.mean(errors_km(rows, columns["lat"], columns["lon"]) <= km)


def national_list():
    columns = {"都道府県名及び市町村名": "municipality", "施設・場所名": "name"}
    listed = pl.read_csv(SHELTERS, infer_schema=False)
    return listed.rename(columns | {"緯度": "lat", "経度": "lon"})


def named_alone(pattern, develop):
    """A row for each name of this pattern that starts the name of a real shelter or hotel."""
    rows = national_list().to_dicts()
    for feature in json.loads(gzip.decompress(HOTELS.read_bytes()))["features"]:
        lon, lat = feature["geometry"]["coordinates"]
        rows.append({"name": feature["properties"].get("name"), "lat": lat, "lon": lon})
    found = {name[0]: row for row in rows if (name := re.match(pattern, row["name"] or ""))}
    return [row | {"name": name} for name, row in sorted(found.items())][0 if develop else 1 :: 2]


def built_in(develop):
    for name, pattern in NAMED_ALONE.items():
        rows = named_alone(pattern, develop)
        share = within(5, rows, [row["name"] for row in rows], None)
        print(f"Within 5 km, of {len(rows)} {name} by name alone: {share:.1%}")
    for name, rows, texts, near in sets(develop):
        found = gl.locate(texts, near=near).columns()
        km, radii = errors_km(rows, found["lat"], found["lon"]), np.array(found["radius_km"], float)
        answered = np.isfinite(km)
        print(
            f"{name} ({len(rows):,}): {np.mean(km > 20):.1%} over 20 km off or unanswered; "
            f"{np.mean((km <= radii)[answered]):.1%} of {answered.sum():,} answers inside "
            f"radius_km, whose median is {np.median(radii[answered]):.1f}"
        )
    print(f"Data in the wheel: {sum(path.stat().st_size for path in DATA.iterdir()) / 1e6:.1f} MB")


def shelters(gazetteer, develop):
    listed = national_list()
    lists = {
        "the list's": listed.to_dicts()[0 if develop else 1 :: 2],
        "`reference`'s": reference("shelters", develop),
    }
    names = set(listed.select("municipality", "name").rows())
    lists["`reference`'s listed"] = [
        row for row in lists["`reference`'s"] if (row["municipality"], row["name"]) in names
    ]
    for name, rows in lists.items():
        texts = [f"{row['municipality']} {row['name']}" for row in rows]
        before, after = (within(0.5, rows, texts, each) for each in (None, gazetteer))
        print(f"Within 500 m, of {name} {len(rows):,} shelters: {before:.1%} to {after:.1%}")


def changes(gazetteer, develop):
    for corpus, part in ("visitors", "train" if develop else "test"), ("chats", "all"):
        texts = [row["text"] for row in records(path_of(corpus, part))]
        before, after = (gl.locate(texts, gazetteer=each).to_polars() for each in (None, gazetteer))
        regions, cities = (
            before[column].ne_missing(after[column]).mean() for column in ("region", "municipality")
        )
        print(f"Changed in `{corpus}`: {regions:.2%} of regions, {cities:.2%} of municipalities")


def houses(gazetteer, develop):
    def table(name):
        with zipfile.ZipFile(LISTS / f"{name}.zip") as archive:
            return pl.read_csv(archive.read(name), infer_schema=False).fill_null("")

    rows = table("mt_rsdtdsp_rsdt_pref30.csv")
    rows = rows.join(table("mt_rsdtdsp_rsdt_pos_pref30.csv"), HOUSE_IDS, maintain_order="left")
    rows = rows.rename({"rep_lat": "lat", "rep_lon": "lon"}).to_dicts()[0 if develop else 1 :: 2]
    wide = str.maketrans("0123456789-", "０１２３４５６７８９－")
    digits = str.maketrans("一二三四五六七八九", "123456789")

    def town(row):
        return row["city"] + row["oaza_cho"]

    def numbers(row, joint):
        chome = row["chome"].removesuffix("丁目").translate(digits)
        parts = chome, row["blk_num"], row["rsdt_num"], row["rsdt_num2"]
        return joint.join(str(int(part)) for part in parts if part)

    def official(row):
        unit = f"-{row['rsdt_num2']}" * bool(row["rsdt_num2"])
        return f"和歌山県{town(row)}{row['chome']}{row['blk_num']}番{row['rsdt_num']}{unit}号"

    ways = {
        "1丁目2番3号": official,
        "1丁目2-3": lambda row: town(row) + row["chome"] + numbers(row | {"chome": ""}, "-"),
        "1-2-3": lambda row: town(row) + numbers(row, "-"),
        "１－２－３": lambda row: town(row) + numbers(row, "-").translate(wide),
        "1の2の3, in a sentence": lambda row: f"{town(row)}{numbers(row, 'の')}で火事です",
    }
    for name, write in ways.items():
        share = within(0.005, rows, list(map(write, rows)), gazetteer)
        print(f"At their own point, of {len(rows):,} houses written as {name}: {share:.1%}")


def generated(count, folder):
    """The registry's two files of houses, with 200 in each 丁目 and five 丁目 in each town."""
    cities = pl.Series(list(gl.Gazetteer.builtin().municipalities))
    row = pl.int_range(count)
    area = row // 200
    per_city = count // 200 // len(cities) + 1
    rows = pl.select(
        lg_code=pl.lit(cities).gather(area // per_city) * 10,
        machiaza_id=area % per_city,
        blk_id=row % 200 // 20 + 1,
        rsdt_id=row % 20 + 1,
        rsdt2_id=pl.lit(None, pl.String),
        rep_lat=35 + row / count,
        rep_lon=135 + row % 200 / 1e4,
    ).with_columns(
        oaza_cho=pl.format("第{}試験町", pl.col("machiaza_id") // 5),
        chome=pl.format("{}丁目", pl.col("machiaza_id") % 5 + 1),
        blk_num="blk_id",
        rsdt_num="rsdt_id",
    )
    rows.drop("rep_lat", "rep_lon").write_csv(folder / "names.csv")
    rows.select(*HOUSE_IDS, "rep_lat", "rep_lon").write_csv(folder / "points.csv")
    return folder / "names.csv", folder / "points.csv"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--develop", action="store_true")
    parser.add_argument("--houses", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if options.houses:
            # In a process of its own, or its memory would count towards that of the build.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                files = pool.submit(generated, options.houses, folder).result()
            start_up(build(files, folder / "generated"))
            return
        built_in(options.develop)
        gazetteer = build([SHELTERS], folder / "shelters")
        registry = build(sorted(LISTS.glob("mt_*.zip")), folder / "registry")
        start_up(gazetteer)
        shelters(gazetteer, options.develop)
        changes(gazetteer, options.develop)
        houses(registry, options.develop)


if __name__ == "__main__":
    main()
