"""Time every interface on small and large inputs: python benches/sweep.py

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
IMPORTS = "import geoloc_rs as gl, polars as pl"
TIMED = """
import time, warnings
warnings.simplefilter("ignore")
{}
start = time.perf_counter()
{}
print(time.perf_counter() - start)
"""
# Each is warmed on one text first, so that loading is timed apart.
CALLS = {
    "`locate`": ("model = gl.Locator.builtin(); model.predict([''])", "model.predict(texts)"),
    "`Locator.predict`": ("model = gl.load('model.geoloc')", "model.predict(texts)"),
}


def run(*command):
    """The seconds that a process reports, or else took, and its peak memory."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    seconds = time.perf_counter() - start if command[0] == COMMAND else float(process.stdout.read())
    return f"{seconds:.3g} s, {usage.ru_maxrss / 1024:,.0f} MB"


def python(setup, call):
    return run(sys.executable, "-c", TIMED.format(setup, call))


def write_inputs():
    """Write each input as a table, and return their names."""
    import polars as pl

    texts = read("watchers", "test").texts
    inputs = {
        "One text": texts[:1],
        "1,000": texts[:1000],
        "45,188": texts,
        "451,880": texts * 10,
        "45,000 posts": [post["text"] for post in records(POSTS / "test.jsonl")] * 100,
        "A book": ["".join(texts)[:250_000]],
        "Ten times that": ["".join(texts)[:2_500_000]],
    }
    for name, column in inputs.items():
        pl.DataFrame({"text": column}).write_csv(f"{name}.csv")
    pl.DataFrame(records(path_of("watchers", "train"))[::10]).write_csv("tenth.csv")
    return list(inputs)


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def main():
    # In a process of its own, since a child's peak memory starts at its parent's.
    with ProcessPoolExecutor(1) as pool:
        names = pool.submit(write_inputs).result()
    train = COMMAND, "train", "-o", "model.geoloc", "--regions", WATCHER_REGIONS
    row("`geoloc-rs train`, 13,491 rows", run(*train, "tenth.csv"))
    row("`geoloc-rs train`, 134,905 rows", run(*train, path_of("watchers", "train")))
    row("`import geoloc_rs`", python("", "import geoloc_rs"))
    row(
        "Load the gazetteer and locate one text",
        python("import geoloc_rs as gl; gl.locate", "gl.locate('札幌')"),
    )
    row("Load that model", python("from geoloc_rs import load", "load('model.geoloc')"))
    print()
    row("Input", *CALLS, "`geoloc-rs predict`", "`geoloc-rs predict -m`")
    for name in names:
        reading = f"{IMPORTS}; texts = pl.read_csv('{name}.csv')['text'].to_list()"
        predict = COMMAND, "predict", f"{name}.csv", "-o", "out.csv"
        calls = (python(f"{reading}; {setup}", call) for setup, call in CALLS.values())
        row(name, *calls, run(*predict), run(*predict, "-m", "model.geoloc"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
