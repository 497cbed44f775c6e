"""`moodgraph serve` under load, beside RoBERTa behind the same server. The client shares the machine.

MOODGRAPH_DATA=... python -m benchmarks.speed.serve
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import uvloop

import moodgraph
from benchmarks.common import MOODGRAPH, posts, print_table, seconds

SERVE = [*MOODGRAPH, "serve", "--port", "0"]


class Load(NamedTuple):
    seconds: float
    waits: list[float]
    failed: int


class Server(NamedTuple):
    port: int
    process: int

    def memory_mb(self):
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process)])) / 1024

    def load(self, bodies, connections, path="/score"):
        """Send each body once, over connections that are kept open."""
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n".encode()
        left, waits, statuses = iter(bodies), [], []

        async def client():
            reader, writer = await asyncio.open_connection("127.0.0.1", self.port)
            for body in left:
                start, content = time.perf_counter(), json.dumps(body).encode()
                writer.write(head % len(content) + content)
                answer = await reader.readuntil(b"\r\n\r\n")
                json.loads(await reader.readexactly(int(re.search(rb"content-length: (\d+)", answer)[1])))
                waits.append(time.perf_counter() - start)
                statuses.append(int(answer.split()[1]))
            writer.close()

        async def clients():
            await asyncio.gather(*(client() for _ in range(connections)))

        return Load(seconds(lambda: uvloop.run(clients())), waits, len(statuses) - statuses.count(200))


@contextmanager
def serving(command):
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if line.startswith("Serving on"))
            yield Server(int(line.rpartition(":")[2]), process.pid)
        finally:
            process.terminate()


def in_batches(texts, size):
    return [{"texts": texts[start : start + size]} for start in range(0, len(texts), size)]


def batches(texts):
    bodies, rows = in_batches(texts, 256), []
    for name, job in [
        ("In process, one list", lambda model: model.score(texts)),
        ("In process, 256 at a time", lambda model: [model.score(body["texts"]) for body in bodies]),
    ]:
        model = moodgraph.load()
        rows.append([name, len(texts) / seconds(lambda job=job, model=model: job(model))])
    for connections in 1, 8:
        with serving(SERVE) as server:
            load = server.load(bodies, connections)
        assert not load.failed
        rows.append([f"HTTP, 256 a request, connections: {connections}", len(texts) / load.seconds])
    print_table(
        [f"{len(texts):,} posts", "Posts/s", "Of one list", "Of 256 at a time"],
        [[name, f"{rate:,.0f}", *(f"{rate / row[1]:.0%}" for row in rows[:2])] for name, rate in rows],
    )


def single_posts(texts):
    bodies, loads, memory = in_batches(texts, 1), [], []
    with serving(SERVE) as server:
        # A server that has run for a while: its caches of words, which are bounded, are full.
        server.load(
            in_batches(posts("sentiment140").filter(split="train")["text"][:400_000].to_list(), 256), 4
        )
        for start in range(0, len(bodies), 20_000):
            loads.append(server.load(bodies[start : start + 20_000], 32))
            memory.append(f"{server.memory_mb():.0f}")
    times, waits, failures = zip(*loads, strict=True)
    results = {"`fast`": Load(sum(times), np.concatenate(waits), sum(failures))}
    with serving([sys.executable, "-m", "benchmarks.speed.peers"]) as server:
        results["RoBERTa-base pipeline"] = server.load(bodies[:320], 32)
    print_table(
        ["One post a request, 32 connections", "Requests", "Failed", "Requests/s", "Median ms", "99% ms"],
        [
            [name, f"{len(waits):,}", failed, f"{len(waits) / took:,.0f}"]
            + [f"{1000 * wait:,.0f}" for wait in np.percentile(waits, [50, 99])]
            for name, (took, waits, failed) in results.items()
        ],
    )
    print(f"The server's memory after each 20,000 requests, MB: {', '.join(memory)}")


if __name__ == "__main__":
    distinct = posts("sentiment140").filter(split="test")["text"].unique(maintain_order=True).to_list()
    batches(distinct)
    single_posts(distinct[:100_000])
