"""Building a gazetteer against bare decompression, and its memory, on generated dumps.

pytest benches/test_wikipedia.py -s
"""

import bz2
import gzip
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from xml.sax.saxutils import escape

import numpy as np
import pytest

from geoloc_rs.places.wikipedia import build
from geoloc_rs.regions import prefectures
from geoloc_rs.support.resources import threads

CORES = threads(-1)
# As in real articles: about 10 links a kilobyte, a quarter of them with an anchor of their own.
PAGE_BYTES, LINKS_A_PAGE = 10_000, 100
# Japanese Wikipedia's articles and redirects, and its XML in GB, both rounded up.
TITLES, GIGABYTES = 2_500_000, 25


def title(number):
    mixed = number * 2_654_435_761 % 2000**4
    return "".join(chr(0x4E00 + mixed // 2000**digit % 2000) for digit in range(4)) + "の森"


def articles(titles=TITLES):
    """Pages without end: words and links follow Zipf's law, and one page in four is a place."""
    random = np.random.default_rng(0)

    def zipf(count, size):
        return (count ** random.random(size)).astype(int) - 1

    letters = np.array([chr(c) for c in [*range(0x3041, 0x3094), *range(0x4E00, 0x55D0)]])
    words = ["".join(letters[zipf(len(letters), 3)]) for _ in range(5000)]
    phrases = ["".join(words[word] for word in row) + "。" for row in zipf(5000, (100_000, 6))]
    names = [title(number) for number in range(titles)]
    for number in range(sys.maxsize):
        home = prefectures().names[number % 47]
        kind = f"[[{home}]]にある公園" if number % 4 == 0 else "日本の楽曲"
        parts = [f"{{{{箱\n|名称 = 甲\n}}}}\n'''{title(number)}'''（よみ）は、{kind}。\n== 概要 =="]
        draws = zip(
            zipf(titles, LINKS_A_PAGE).tolist(),
            random.integers(0, 16, LINKS_A_PAGE).tolist(),
            random.integers(0, len(phrases), LINKS_A_PAGE).tolist(),
            strict=True,
        )
        for target, style, phrase in draws:
            anchor = f"|{names[target][: 2 + style]}" if style < 4 else ""
            note = "<ref>{{Cite web|url=https://example.org/|title=出典}}</ref>" * (style >= 12)
            parts.append(f"[[{names[target]}{anchor}]]{phrases[phrase]}{note}")
        yield number + 1, title(number), "\n".join(parts)


def xml(pages):
    yield b"<mediawiki>\n"
    while run := list(islice(pages, 100)):
        yield "".join(
            f"<page><title>{name}</title><ns>0</ns><id>{number}</id>"
            f"<revision><id>1</id><text>{escape(text)}</text></revision></page>\n"
            for number, name, text in run
        ).encode()
    yield b"</mediawiki>\n"


def cirrus(pages):
    for number, name, text in pages:
        plain = text.replace("[[", "").replace("]]", "")
        record = {"title": name, "namespace": 0, "text": plain, "source_text": text}
        lines = {"index": {"_id": number}}, record
        yield "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode()


@pytest.fixture(scope="module")
def pages():
    return list(islice(articles(), 10_000))


def drain(opener, path):
    with opener(path) as file:
        while file.read(1 << 20):
            pass


def write(layout, pages, folder):
    """The files of one layout, and the jobs that only decompress them."""
    path = folder / "dump"
    if layout.endswith("gzip"):
        with gzip.open(path, "wb", compresslevel=6) as file:
            file.writelines((xml if layout == "xml-gzip" else cirrus)(iter(pages)))
        return [path], [lambda: drain(gzip.open, path)]
    # bzip2 is ten times slower, so fewer pages take as long.
    pages = pages[: len(pages) // 4]
    if layout == "xml-multistream":
        streams = list(map(bz2.compress, xml(iter(pages))))
        path.write_bytes(b"".join(streams))
        return [path], [lambda stream=stream: len(bz2.decompress(stream)) for stream in streams]
    shards = [folder / f"shard-{number}" for number in range(2 * CORES)]
    for number, shard in enumerate(shards):
        shard.write_bytes(bz2.compress(b"".join(cirrus(pages[number :: len(shards)]))))
    return shards, [lambda shard=shard: drain(bz2.open, shard) for shard in shards]


@pytest.mark.parametrize("layout", ["xml-gzip", "xml-multistream", "cirrus-gzip", "cirrus-shards"])
def test_speed(benchmark, layout, pages, tmp_path):
    paths, jobs = write(layout, pages, tmp_path)
    bare = []

    def decompress():
        start = time.perf_counter()
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(lambda job: job(), jobs))
        bare.append(time.perf_counter() - start)

    gazetteer = benchmark.pedantic(build, (paths,), setup=decompress, rounds=5)
    assert len(gazetteer) == len(pages) // (4 if layout.endswith("gzip") else 16)
    seconds = benchmark.stats["min"]
    benchmark.extra_info["bare_seconds"] = min(bare)
    print(f"\n{layout}: {seconds:.2f} s, bare {min(bare):.2f} s, {min(bare) / seconds:.0%}")
    assert min(bare) / seconds >= 0.7


def peak_megabytes(path, pages):
    with path.open("wb") as file:
        file.writelines(xml(pages))
    # Unlike `ru_maxrss`, this peak is not inherited from the parent.
    script = (
        "import sys; from geoloc_rs.places.wikipedia import build; "
        "build(sys.argv[1]).save(sys.argv[1] + '.gazetteer'); "
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", script, path])) * 1024 / 1e6
    size = path.stat().st_size / 1e6
    path.unlink()
    print(f"\n{size:,.0f} MB of XML: peak {peak:,.0f} MB")
    return size, peak


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_memory(tmp_path):
    path, count = tmp_path / "dump.xml", 10**9 // PAGE_BYTES
    _, floor = peak_megabytes(path, islice(articles(1000), 100))
    _, few_anchors = peak_megabytes(path, islice(articles(1000), count))
    size, peak = peak_megabytes(path, islice(articles(), count))
    # Too high, since later gigabytes bring fewer new anchors than the first.
    whole = floor + (peak - floor) * GIGABYTES * 1000 / size
    print(f"{GIGABYTES} GB of XML: at most {whole:,.0f} MB")
    assert few_anchors < peak
    assert whole < 8000
