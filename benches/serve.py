"""The server's speed and memory, on 127.0.0.1: python benches/serve.py"""

import asyncio
import json
import re
import subprocess
import sys
import time
from itertools import cycle, islice
from urllib.parse import quote

import psutil
from corpora import read

import geoloc_rs as gl

CLIENTS, REQUESTS, BATCH, BATCHES = 50, 10_000, 30_000, 10


def get(text):
    return f"GET /locate?text={quote(text)} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


def post(texts, query=""):
    body = json.dumps({"texts": texts}, ensure_ascii=False).encode()
    head = f"POST /locate{query} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
    return head.encode() + body


async def client(port, requests):
    """The replies' bodies. An HTTP library would take more of the cores than the server does."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port, limit=2**22)
    replies = []
    for request in requests:
        writer.write(request)
        head = await reader.readuntil(b"\r\n\r\n")
        assert head.startswith(b"HTTP/1.1 200"), head
        if length := re.search(rb"content-length: (\d+)", head):
            replies.append(await reader.readexactly(int(length[1])))
            continue
        chunks = []
        while size := int(await reader.readline(), 16):
            chunks.append(await reader.readexactly(size))
            await reader.readline()
        await reader.readline()
        replies.append(b"".join(chunks))
    writer.close()
    return replies


async def load(server, port, requests, clients=1):
    """The replies in order, the seconds that they took, and the server's CPU seconds."""
    each = len(requests) // clients
    start, cpu = time.perf_counter(), sum(server.cpu_times()[:2])
    shares = (requests[at : at + each] for at in range(0, len(requests), each))
    replies = await asyncio.gather(*(client(port, share) for share in shares))
    seconds, cpu = time.perf_counter() - start, sum(server.cpu_times()[:2]) - cpu
    return [reply for share in replies for reply in share], seconds, cpu


def report(what, count, seconds, cpu, note=""):
    print(f"| {what} | {count / seconds:,.0f} | {1e6 * cpu / count:,.1f} | {note} |", flush=True)


async def measure(server, port):
    texts = list(islice(cycle(read("visitors", "valid").texts), BATCH))
    print("| | Texts a second | CPU µs a text | |\n|---|---|---|---|")
    for name, request in ("GET", get), ("POST", lambda text: post([text])):
        requests = list(map(request, texts[:REQUESTS]))
        alone, *cost = await load(server, port, requests)
        report(f"{name} of one text, one client", REQUESTS, *cost)
        together, *cost = await load(server, port, requests, CLIENTS)
        assert together == alone
        report(f"{name} of one text, {CLIENTS} clients", REQUESTS, *cost, "the same answers")

    regions = gl.locate(texts).columns()["region"]
    start, cpu = time.perf_counter(), time.process_time()
    for _ in range(BATCHES):
        gl.locate(texts)
    report("`gl.locate`", BATCH * BATCHES, time.perf_counter() - start, time.process_time() - cpu)
    for query, batches in ("", 1), ("", BATCHES), ("", BATCHES), ("?details=true", 1):
        replies, *cost = await load(server, port, [post(texts, query)] * batches)
        assert [each["region"] for each in json.loads(replies[-1])["results"]] == regions
        memory = f"the server then holds {server.memory_info().rss / 1e6:,.0f} MB"
        report(f"POST{query}, {batches} × {BATCH:,} texts", BATCH * batches, *cost, memory)


if __name__ == "__main__":
    command = [sys.executable, "-m", "geoloc_rs", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(re.search(r":(\d+)", process.stderr.readline())[1])
            asyncio.run(measure(psutil.Process(process.pid), port))
        finally:
            process.terminate()
