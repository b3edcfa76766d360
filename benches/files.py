"""How fast each format is read and written: the table in docs/files.md."""

import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

from geoloc_rs.io.output import writing
from geoloc_rs.io.tables import open_tables, read_table

CORPUS = Path(__file__).resolve().parents[2] / "shared/corpora/watchers/train.jsonl.gz"
ROWS = 100_000
FORMATS = {
    "CSV": ".csv",
    "TSV": ".tsv",
    "JSON Lines": ".jsonl",
    "Parquet": ".parquet",
    "Excel": ".xlsx",
}


def make(path):
    frame = read_table(CORPUS).head(ROWS)["id", "text", "label", "group"].cast(str)
    with writing(path) as write:
        write(frame)


def measure(path):
    start = time.process_time()
    with open_tables(path) as table:
        for _ in table.batches():
            pass
        middle = time.process_time()
        with writing(path.with_stem("copy")) as write:
            for batch in table.batches():
                write(batch)
    rates = ROWS / (middle - start), ROWS / (time.process_time() - middle)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(*(f"{round(rate, -3):,.0f}" for rate in rates), f"{peak} MB |", sep=" | ")


def main():
    print("| Format | Reading | Writing | Peak memory |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, suffix in FORMATS.items():
            print(f"| {name} | ", end="", flush=True)
            # A process for each step, so that the peak is the measured step's own.
            for step in ("make", "measure"):
                subprocess.run([sys.executable, __file__, step, f"{folder}/in{suffix}"], check=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    if len(sys.argv) == 1:
        main()
    else:
        {"make": make, "measure": measure}[sys.argv[1]](Path(sys.argv[2]))
