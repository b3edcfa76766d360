"""A feed's delay, speed and memory, and the memory of `predict --by`: python benches/commands.py"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from corpora import path_of, records

PROGRAM = [sys.executable, "-m", "geoloc_rs"]
FEEDS = ["locate - --json", "predict -", "predict - --details", "mentions -"]
AUTHORS, TEXTS_EACH = 500_000, 3


def write_lines(path, texts, count, authors=1):
    with Path(path).open("w", encoding="utf-8") as file:
        for row, text in enumerate(islice(cycle(texts), count)):
            print(json.dumps({"user": row % authors, "text": text}, ensure_ascii=False), file=file)


def cost(command, path):
    """The CPU time and peak memory of a command, with a file as its standard input."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with Path(path).open("rb") as file:
        process = subprocess.Popen([*PROGRAM, *command.split()], stdin=file, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return f"{usage.ru_utime + usage.ru_stime:.1f} s, {usage.ru_maxrss / 1024:,.0f} MB"


def delays(command, texts):
    """How long single lines wait for their answers, once the program has started."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    seconds = []
    with subprocess.Popen([*PROGRAM, *command.split()], bufsize=0, **pipes) as process:
        time.sleep(5)
        for text in texts:
            start = time.perf_counter()
            process.stdin.write(f"{json.dumps({'text': text + '。金沢駅'})}\n".encode())
            os.read(process.stdout.fileno(), 1 << 20)
            seconds.append(time.perf_counter() - start)
            time.sleep(0.02)  # Whatever else was written for this line is dropped.
            os.set_blocking(process.stdout.fileno(), False)
            process.stdout.read()
            os.set_blocking(process.stdout.fileno(), True)
    first, typical, worst = seconds[0], statistics.median(seconds), max(seconds[1:])
    return (
        f"first {first * 1000:.0f} ms, median {typical * 1000:.1f}, worst later {worst * 1000:.0f}"
    )


def main():
    texts = [record["text"] for record in records(path_of("visitors", "valid"))]
    write_lines("short.jsonl", texts, 20_000)
    write_lines("long.jsonl", texts, 100_000)
    print("| | Delay | 20,000 lines | 100,000 lines |")
    as_files = (cost(f"predict {name}.jsonl", os.devnull) for name in ("short", "long"))
    print("| `predict FILE` | |", " | ".join(as_files), "|")
    for command in FEEDS:
        costs = cost(command, "short.jsonl"), cost(command, "long.jsonl")
        print(
            f"| `{command}` |", " | ".join([delays(command, texts[:100]), *costs]), "|", flush=True
        )
    write_lines("authors.jsonl", texts, AUTHORS * TEXTS_EACH, AUTHORS)
    by_author = cost("predict authors.jsonl --by user --details -o out.parquet", os.devnull)
    print(f"`predict --by --details` on {AUTHORS:,} authors of {TEXTS_EACH} texts: {by_author}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main()
