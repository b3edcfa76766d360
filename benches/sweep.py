"""Time every interface on small and large inputs, beside the peers: python benches/sweep.py

Each case is its own process, so that its peak memory is its own (MeCab's workers not counted).
"""

import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from corpora import POSTS, WATCHER_REGIONS, path_of, read, records

COMMAND = str(Path(sys.executable).with_name("geoloc-rs"))
TIMED = """
import time, warnings
warnings.simplefilter("ignore")
{setup}
start, scale = time.perf_counter(), 1
{call}
print((time.perf_counter() - start) * scale)
"""
READ = "import polars as pl; texts = pl.read_csv('{name}.csv')['text'].to_list(); "
# Each is warmed on one text first, so that loading is timed apart.
CALLS = {
    "`gl.locate`": ("import geoloc_rs as gl; gl.locate(['札幌'])", "gl.locate(texts).labels"),
    # It gets sentences, since it cannot read a book, and at most 100,000 characters of them.
    "pygeonlp": (
        "import pygeonlp.api as api; api.init(db_dir='geonlp'); api.geoparse('札幌'); "
        "whole = '。'.join(texts); part = whole[:100_000]",
        "[api.geoparse(line) for line in part.split('。') if line]; scale = len(whole) / len(part)",
    ),
    "`Locator.predict`": (
        "import geoloc_rs as gl; model = gl.load('model'); model.predict(['札幌'])",
        "model.predict(texts)",
    ),
    "scikit-learn's pipeline": (
        "import joblib; model = joblib.load('pipeline'); model.predict(['札幌'])",
        "model.predict(texts)",
    ),
}
SCRIPT = (
    "import sys, joblib, polars as pl; rows = pl.read_csv(sys.argv[1]); "
    "found = joblib.load('pipeline').predict(rows['text'].to_list()); "
    "rows.with_columns(region=pl.Series(found)).write_csv('out.csv')"
)
COMMANDS = [
    "predict -m model -o out.csv",
    "predict -m model -o out.csv --by group",
    "predict -o out.csv",
    "predict -o out.csv --details",
    "predict -o out.csv --map out.png",
    "predict -o out.xlsx",
    "predict -o out.geojson",
    "predict -o out.csv --by group",
    "predict -o out.csv --within 石川県",
    "mentions -o out.csv",
    "explore -o out.html",
    "evaluate -m model",
    "evaluate -m model --report out.html",
    "train --update model -o out.model",
]


def run(*command, reports=False):
    """The seconds that a process took, or that it `reports`, and its peak memory."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        return "Refused"
    seconds = float(output) if reports else time.perf_counter() - start
    shown = f"{1000 * seconds:.2g} ms" if seconds < 0.095 else f"{seconds:.3g} s"
    return f"{shown}, {usage.ru_maxrss / 1024:,.0f} MB"


def python(setup, call):
    return run(sys.executable, "-c", TIMED.format(setup=setup, call=call), reports=True)


def write_inputs():
    """Write each input as a table, and return their names."""
    import polars as pl

    texts, labels, groups = read("watchers", "test")
    inputs = {
        "One text": texts[:1],
        "1,000": texts[:1000],
        "45,188": texts,
        "451,880": texts * 10,
        "45,000 posts": [post["text"] for post in records(POSTS / "test.jsonl")] * 100,
        "A book": ["".join(texts)[:250_000]],
        "Ten books": ["".join(texts)[:2_500_000]],
    }
    for name, column in inputs.items():
        others = pl.DataFrame({"label": labels * 10, "group": groups * 10})[: len(column)]
        others.with_columns(text=pl.Series(column)).write_csv(f"{name}.csv")
    pl.DataFrame(records(path_of("watchers", "train"))[::10]).write_csv("tenth.csv")
    return list(inputs)


def prepare_peers():
    import joblib
    import peers
    from pygeonlp.api.dict_manager import DictManager

    train, valid = read("watchers", "train"), read("watchers", "valid")
    joblib.dump(peers.linear_svc(train, valid, caps=[0.3]), "pipeline")
    Path("geonlp").mkdir()
    DictManager(db_dir="geonlp").setupBasicDatabase()


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    # In a process of its own, since a child's peak memory starts at its parent's.
    with ProcessPoolExecutor(1) as pool:
        names = pool.submit(write_inputs).result()
        pool.submit(prepare_peers).result()
    train = COMMAND, "train", "-o", "model", "--regions", WATCHER_REGIONS
    row("`geoloc-rs train`, 13,491 rows", run(*train, "tenth.csv"))
    row("`geoloc-rs train`, 134,905 rows", run(*train, path_of("watchers", "train")))
    row("`geoloc-rs words`", run(COMMAND, "words", "model"))
    row("`import geoloc_rs`", python("", "import geoloc_rs"))
    row("The first `gl.locate`", python("from geoloc_rs import locate", "locate('札幌')"))
    row("`gl.load` of that model", python("from geoloc_rs import load", "load('model')"))
    print()
    row("", *names)
    for title, (setup, call) in CALLS.items():
        row(title, *(python(READ.format(name=name) + setup, call) for name in names))
    row(
        "That pipeline as a script", *(run(sys.executable, "-c", SCRIPT, f"{n}.csv") for n in names)
    )
    for command in COMMANDS:
        row(f"`{command}`", *(run(COMMAND, *command.split(), f"{name}.csv") for name in names))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
