"""How quickly the pages answer, and what their readers cost a running tournament.

python -m tests.benchmarks.pages [--bots N] [--rounds N] [--seconds S]
"""

import argparse
import asyncio
import json
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from brisca.records.folder import Folder
from brisca.web.listener import listen
from tests.e2e.support import BRISCA, wait_for
from tests.records.sample import make_big_folder
from tests.web.support import opened, serving_command

MOST_COST = 0.10
READERS = 50
PAGES = (
    "",
    "tournaments",
    "tournaments/1",
    "tournaments/1/bots/1",
    "tournaments/1/bots/60",
    "tournaments/1/matches",
    "tournaments/1/matches?page=4000",
    "tournaments/1/matches?show=faults&page=9",
    "tournaments/1/matches?show=lost&page=4000",
    "tournaments/1/matches?bot=60&show=lost&page=80",
    "tournaments/1/matches?bot=59&opponent=60",
    "matches/59-60-1a",
)


def answer_ms(url):
    began = time.perf_counter()
    with opened(url, Accept_Encoding="gzip") as response:
        assert response.status == 200 and response.read()
    return 1000 * (time.perf_counter() - began)


def slowest_page_ms(path):
    """Before each pass the standings change, so that no answer comes from a cache."""
    folder = make_big_folder(path)
    times = {page: [] for page in PAGES}
    began = time.perf_counter()
    with serving_command("view", path) as (url, _), folder.open(write=True) as store:
        print(f"brisca view of {stored(folder):,} matches was ready in {time.perf_counter() - began:.1f} s")
        for number in range(3):
            store.update_entrant(1, 1, "version", str(number))
            time.sleep(5)
            for page in PAGES:
                times[page].append(answer_ms(url + page))
    for page, taken in times.items():
        print(f"{max(taken):6.0f} ms at most, {statistics.median(taken):4.0f} median  /{page}")
    return max(map(max, times.values()))


def stored(folder):
    if not folder.database.exists():
        return 0
    with folder.open() as store:
        [(matches,)] = store.query("SELECT coalesce(max(id), 0) FROM matches")
    return matches


async def read_along(url, fetched):
    """As static/live.js does: hold the stream open, and fetch the page whenever it names a new version."""
    place = urlsplit(url)

    async def get(target):
        reader, writer = await asyncio.open_connection(place.hostname, place.port)
        headers = f"Host: {place.netloc}\r\nAccept-Encoding: gzip\r\nConnection: close"
        writer.write(f"GET {target} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        assert b" 200 " in await reader.readline()
        return reader, writer

    lines, stream = await get("/?live")
    try:
        version = None
        async for line in lines:
            if line.startswith(b"data:") and version != (version := json.loads(line[5:])["version"]):
                page, writer = await get("/")
                fetched.append(len(await page.read()))
                writer.close()
    finally:
        stream.close()


async def speed(folder, url, readers, seconds, fetched):
    tasks = [asyncio.create_task(read_along(url, fetched)) for _ in range(readers)]
    before, began = stored(folder), time.perf_counter()
    await asyncio.sleep(seconds)
    rate = (stored(folder) - before) / (time.perf_counter() - began)
    for task in tasks:
        assert task.cancel(), task.exception()
    return rate


def cost_of_readers(path, bots, rounds, seconds):
    """One run, in turns with and without readers, so that the machine's drift falls on both alike."""
    free = listen("127.0.0.1:0")
    free.socket.close()
    entrants = [f"bot-{number}=house:random" for number in range(bots)]
    flags = ["--matches=100000", f"--out={path}", f"--web={urlsplit(free.url).netloc}"]
    folder, rates, fetched = Folder(path), {0: [], READERS: []}, []
    with subprocess.Popen(
        [BRISCA, "run", *entrants, *flags], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as run:
        try:
            wait_for(lambda: stored(folder) > 2000, seconds=600)
            children = psutil.Process(run.pid).children()
            [pages] = [child for child in children if "brisca.web.process" in child.cmdline()]
            answer_ms(free.url)
            cpu = sum(pages.cpu_times()[:2])
            for readers in (0, READERS, READERS, 0) * rounds:
                rates[readers].append(asyncio.run(speed(folder, free.url, readers, seconds, fetched)))
            share = (sum(pages.cpu_times()[:2]) - cpu) / (2 * rounds * seconds)
        finally:
            run.send_signal(signal.SIGINT)
    for readers, taken in rates.items():
        mean, spread = statistics.mean(taken), statistics.stdev(taken)
        print(f"{bots} bots, {readers:2} readers: {mean:.0f} matches/s (standard deviation {spread:.0f})")
    every = READERS * 2 * rounds * seconds / len(fetched)
    print(f"Each reader fetched the standings every {every:.1f} s; the pages took {share:.1%} of a core")
    return 1 - statistics.mean(rates[READERS]) / statistics.mean(rates[0])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=8, help="in the running tournament")
    parser.add_argument("--rounds", type=int, default=3, help="each has two turns with readers, two without")
    parser.add_argument("--seconds", type=float, default=8, help="the length of a turn")
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        slowest = slowest_page_ms(Path(scratch, "big"))
        cost = cost_of_readers(Path(scratch, "running"), asked.bots, asked.rounds, asked.seconds)
    print(f"Slowest page: {slowest:.0f} ms")
    print(f"Cost of {READERS} readers: {cost:.1%} (target: under {MOST_COST:.0%})")
    return cost >= MOST_COST


if __name__ == "__main__":
    sys.exit(main())
