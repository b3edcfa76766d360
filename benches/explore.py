"""How soon the page of `geoloc-rs explore` opens and filters in Chromium, for docs/explore.md.

    python benches/explore.py [--texts 50000]

The texts are the corpora's real ones that get a location, repeated if there are too few. Each is
given a random time within a year. A filter is timed from its event to the next painted frame, on
all Japan and on one prefecture. CPU time is the sum over all of Chromium's processes.
"""

import argparse
import shutil
import tempfile
import time
from collections import defaultdict
from itertools import compress, cycle, islice
from pathlib import Path

import numpy as np
from corpora import read
from playwright.sync_api import sync_playwright

import geoloc_rs as gl
from geoloc_rs.evaluation.explore.page import write_explorer

CORPORA = ("visitors", "monuments", "buildings", "foundations", "sightings", "watchers")
ROUNDS = 3
FILTERS = {
    "word": [("word", "駅"), ("word", "の 観光"), ("word", "")],
    "probability": [("probability", "80"), ("probability", "0")],
    "role": [("role", "mentions"), ("role", "from"), ("role", "answer")],
    "time": [("start", "2024-07-01"), ("start", "")],
}
PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
OPEN = f"async () => {{ await document.fonts.ready; await {PAINTED}; return performance.now(); }}"
FILTER = f"""async ([id, value]) => {{
    const [input, start] = [document.getElementById(id), performance.now()];
    input.value = value;
    input.dispatchEvent(new Event("input", {{ bubbles: true }}));
    await {PAINTED};
    return performance.now() - start;
}}"""


def located_texts(count):
    texts = [text for corpus in CORPORA for text in read(corpus, "train").texts]
    located = list(compress(texts, gl.locate(texts).answered))
    print(f"{min(len(located), count):,} located texts, repeated to {count:,}")
    return list(islice(cycle(located), count))


def measure(browser, path, seconds):
    session = browser.new_browser_cdp_session()
    page = browser.new_page(offline=True, viewport={"width": 1360, "height": 820})

    def cpu():
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        return sum(process["cpuTime"] for process in processes)

    page.wait_for_timeout(2000)
    start = cpu()
    page.goto(path.as_uri())
    page.wait_for_selector("#texts li")
    seconds["open"].append((page.evaluate(OPEN) / 1000, cpu() - start))
    for view in "#located", "#children button":
        page.click(view)
        page.wait_for_timeout(1000)
        for name, changes in FILTERS.items():
            for change in changes:
                start = cpu()
                seconds[name].append((page.evaluate(FILTER, change) / 1000, cpu() - start))
    page.close()


def main():
    parser = argparse.ArgumentParser(description="Time the page to explore.")
    parser.add_argument("--texts", type=int, default=50_000)
    texts = located_texts(parser.parse_args().texts)
    minutes = np.random.default_rng(0).integers(365 * 24 * 60, size=len(texts))
    times = np.datetime64("2024-01-01T00:00") + minutes
    seconds = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        path, found, start = Path(folder) / "page.html", gl.locate(texts), time.process_time()
        quoted = write_explorer(path, texts, found, times=times)
        print(f"written in {time.process_time() - start:.1f} s of CPU; {quoted:,} texts quoted")
        print(f"{path.stat().st_size / 1e6:.1f} MB, {sum(map(len, texts)):,} characters")
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(ROUNDS):
            measure(browser, path, seconds)
    print(
        "| Step | Median (s) | Worst (s) | Median CPU (s) | Worst CPU (s) |\n|---|---|---|---|---|"
    )
    for name, taken in seconds.items():
        median, worst = np.median(taken, axis=0), np.max(taken, axis=0)
        print(f"| {name} | {median[0]:.2f} | {worst[0]:.2f} | {median[1]:.2f} | {worst[1]:.2f} |")


if __name__ == "__main__":
    main()
