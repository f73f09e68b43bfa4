"""Does an arena's use of memory and descriptors level off while bots come and go?

    python -m tests.benchmarks.soak [--minutes 10] [--bots 200]

Each bot has a TCP connection of its own. It stays for 20 to 60 s, drops out with no goodbye for 5 to 25 s,
and comes back, often as a new copy. Meanwhile the league runs, and an organiser starts, watches and cancels
tournaments, reads results and re-keys bots. It exits 1 if the last third is over 5% above the one before.
"""

import argparse
import asyncio
import contextlib
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import grpc
import psutil

from brisca.referee.limits import IDLE_TCP_SECONDS
from brisca.v1 import arena_pb2, arena_pb2_grpc, referee_pb2, referee_pb2_grpc

BRISCA = Path(sys.executable).with_name("brisca")
SETTINGS = """
every = "30s"
matches = 1
rules = { rounds_to_win = 1 }
clock = { move = "2s", bank = "2s", join = "10s" }
practice = { matches = 2 }
"""
THINKING_SECONDS = 0.25
SAMPLE_SECONDS = 2
MOST_GROWTH = 0.05
CHANNEL = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]


def bearer(token):
    return [("authorization", f"Bearer {token}")]


class Crowd:
    def __init__(self, address, admin_token):
        self.address = address
        self.admin = bearer(admin_token)
        self.tokens = {}
        self.visits = 0
        self.random = random.Random(1)

    async def come_and_go(self, name):
        instance = ""
        while True:
            await asyncio.sleep(self.random.uniform(5, 25))
            if self.random.random() < 0.7:
                instance = os.urandom(8).hex()
            hello = referee_pb2.Hello(
                matches_at_once=8,
                parallel_turns=8,
                instance_id=instance,
                practice="greedy" if self.random.random() < 0.1 else "",
            )
            self.visits += 1
            await self.visit(name, hello)

    async def visit(self, name, hello):
        """Apart, since grpcio keeps a closed channel's socket for as long as its call is referred to."""
        with contextlib.suppress(TimeoutError, grpc.RpcError, asyncio.InvalidStateError):
            async with grpc.aio.insecure_channel(self.address, CHANNEL) as channel:
                call = referee_pb2_grpc.RefereeServiceStub(channel).Play(metadata=bearer(self.tokens[name]))
                await asyncio.wait_for(self.play(call, hello), self.random.uniform(20, 60))

    async def play(self, call, hello):
        # Forfeits keep matches short, so that many pairings and tournaments come and go on little traffic.
        careless = self.random.random() < 0.8
        await call.write(referee_pb2.PlayRequest(hello=hello))
        async for response in call:
            if response.turns:
                await asyncio.sleep(THINKING_SECONDS)
                replies = [self.answer(turn, careless=careless) for turn in response.turns]
                await call.write(referee_pb2.PlayRequest(replies=replies))

    def answer(self, turn, *, careless):
        if careless and self.random.random() < 0.4:
            return referee_pb2.Reply(turn_id=turn.id, error="oops")
        return referee_pb2.Reply(turn_id=turn.id, action=self.random.choice(turn.legal_actions))

    async def organise(self, arena):
        while True:
            bots = [*self.random.sample(list(self.tokens), 6), "house:random"]
            request = arena_pb2.CreateTournamentRequest(bots=bots)
            request.settings.matches = request.settings.rules.rounds_to_win = 1
            request.settings.clock.join.seconds = 10
            number = str((await arena.CreateTournament(request, metadata=self.admin)).tournament.id)
            watch = arena_pb2.WatchTournamentRequest(tournament=number)
            with contextlib.suppress(grpc.RpcError):
                async for news in arena.WatchTournament(watch, metadata=self.admin, timeout=30):
                    for match in news.matches:
                        await arena.GetReplay(
                            arena_pb2.GetReplayRequest(match_id=match.match_id), metadata=self.admin
                        )
            with contextlib.suppress(grpc.RpcError):
                cancel = arena_pb2.CancelTournamentRequest(tournament=number)
                await arena.CancelTournament(cancel, metadata=self.admin)
            await arena.GetTournament(arena_pb2.GetTournamentRequest(tournament=number), metadata=self.admin)
            await arena.GetLeague(arena_pb2.GetLeagueRequest(), metadata=self.admin)
            rekeyed = await arena.RekeyBot(arena_pb2.RekeyBotRequest(name=bots[0]), metadata=self.admin)
            self.tokens[bots[0]] = rekeyed.issued.token


def scrape(url):
    text = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read().decode()
    figures = {}
    for name, value in re.findall(r"^brisca_(\w+)\S* (\S+)$", text, re.MULTILINE):
        figures[name] = figures.get(name, 0) + float(value)
    return figures


async def measure(server, crowd, url, minutes):
    print("minute  connected  visits  matches      moves  MiB  descriptors", flush=True)
    samples, began = [], time.monotonic()
    for minute in range(1, minutes + 1):
        recent = []
        while time.monotonic() < began + 60 * minute:
            await asyncio.sleep(SAMPLE_SECONDS)
            recent.append((server.memory_info().rss / 2**20, server.num_fds()))
        figures = await asyncio.to_thread(scrape, url)
        memory, descriptors = map(statistics.median, zip(*recent, strict=True))
        print(
            f"{minute:6}  {figures['bots_connected']:9.0f}  {crowd.visits:6}  "
            f"{figures['matches_total']:7,.0f}  {figures['moves_total']:9,.0f}  "
            f"{memory:3.0f}  {descriptors:11.0f}",
            flush=True,
        )
        samples += recent
    return samples


async def soak(server, folder, url, options):
    crowd = Crowd((folder / "address").read_text().strip(), (folder / "admin.token").read_text().strip())
    print(f"At the start: {server.memory_info().rss / 2**20:.0f} MiB, {server.num_fds()} descriptors")
    async with grpc.aio.insecure_channel(crowd.address, CHANNEL) as channel:
        arena = arena_pb2_grpc.ArenaServiceStub(channel)
        names = arena_pb2.BatchCreateBotsRequest(names=[f"bot-{number}" for number in range(options.bots)])
        for each in (await arena.BatchCreateBots(names, metadata=crowd.admin)).issued:
            crowd.tokens[each.bot.name] = each.token
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(crowd.come_and_go(name)) for name in crowd.tokens]
            tasks.append(group.create_task(crowd.organise(arena)))
            samples = await measure(server, crowd, url, options.minutes)
            for task in tasks:
                task.cancel()
    # The cancelled calls keep their sockets, which the arena closes within two of gRPC's idle periods.
    await asyncio.sleep(2 * IDLE_TCP_SECONDS + 10)
    house = len(server.children())
    print(f"With every bot gone: {server.num_fds()} descriptors, and {house} child processes kept warm")
    third, level = len(samples) // 3, True
    for what, values in zip(("MiB", "descriptors"), zip(*samples, strict=True), strict=True):
        before, last = statistics.mean(values[-2 * third : -third]), statistics.mean(values[-third:])
        print(
            f"Mean {what}: {before:.1f} in the middle third, {last:.1f} in the last; most {max(values):.0f}"
        )
        level &= last <= before * (1 + MOST_GROWTH)
    return level


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=int, default=10)
    parser.add_argument("--bots", type=int, default=200)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="soak-") as scratch:
        folder, output = Path(scratch), Path(scratch, "output")
        (folder / "arena.toml").write_text(SETTINGS)
        with output.open("w") as file:
            server = psutil.Popen(
                [BRISCA, "serve", folder, "--metrics", "127.0.0.1:0"], stderr=file, stdin=subprocess.DEVNULL
            )
        try:
            while not (folder / "address").exists() and server.poll() is None:
                time.sleep(0.1)
            url = re.search(r"http://\S+", output.read_text())[0]
            level = asyncio.run(soak(server, folder, url, options))
        finally:
            server.terminate()
            if server.wait() or "Traceback" in output.read_text():
                level = False
                print(output.read_text(), file=sys.stderr)
        print(f"{output.read_text().count(' starts: ')} tournaments were started")
    sys.exit(0 if level else "It did not level off.")


if __name__ == "__main__":
    main()
