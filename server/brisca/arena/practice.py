"""Unrated matches against a house bot, for the copy of a bot that asks in its Hello. Nothing is stored."""

import asyncio
import itertools
import time
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from brisca.arena.metrics import Metrics
from brisca.config.arena_settings import ArenaSettings
from brisca.config.spec import HOUSE_BOTS, BotSpec
from brisca.config.values import shown
from brisca.referee.connection import Connection
from brisca.referee.player import Player
from brisca.results.standings import FAULT_NAMES
from brisca.text import count, duration
from brisca.tournament.local_referee import LocalReferee
from brisca.tournament.pairing_queue import PairingQueue
from brisca.tournament.schedule import Entry, Leg, Pairing, Place, new_secret
from brisca.tournament.sink import Bench
from brisca.v1 import match_pb2, referee_pb2

_HOUR = 3600
_AWAY_SECONDS = 10.0
_CHECK_SECONDS = 0.5


@dataclass(frozen=True, eq=False)
class _PracticePairing(Pairing):
    prefix: str
    started: Callable[[], None]

    def place(self, deal: int, lane: int) -> Place:
        self.started()
        place = super().place(deal, lane)
        match_id = f"{self.prefix}-{deal}"
        return place._replace(scheduled=replace(place.scheduled, match_id=match_id, deal_id=match_id))


class _Session:
    """The desk of one request, which tells the author each result."""

    def __init__(self, bot: Player, instance: str, house: str, bench_after: int, metrics: Metrics) -> None:
        self.bot_entrant = Entry(1, BotSpec(bot.name, "remote"))
        self.house = Entry(2, BotSpec(house, "house", (house,)))
        self.bench = Bench(bench_after, {}, self._benched)
        self.won = self.played = 0
        self.trouble = ""
        self._bot = bot
        self._instance = instance
        self._metrics = metrics

    @property
    def behind(self) -> bool:
        """So that a benched bot's other matches are not started, or given away."""
        return bool(self.trouble)

    def copies(self) -> list[Connection]:
        return [each for each in self._bot.connections if each.instance_id == self._instance and each.stream]

    def tell(self, message: str) -> None:
        for connection in self.copies():
            connection.tell(message)

    def report(self, deal: Sequence[Leg]) -> None:
        [(_, bots, match)] = deal
        if match.ending not in (match_pb2.MATCH_ENDING_PLAYED, match_pb2.MATCH_ENDING_FORFEIT):
            return
        side = bots.index(self.bot_entrant.number)
        won = match.winning_side == side
        self.played += 1
        self.won += won
        self._metrics.practice_matches.inc()
        if match.ending == match_pb2.MATCH_ENDING_FORFEIT:
            how = f"by forfeit ({FAULT_NAMES[match.faults[-1][1]].replace('_', ' ')})"
        else:
            rounds, points = (f"{pair[side]}-{pair[1 - side]}" for pair in (match.rounds_won, match.points))
            how = f"{rounds} in rounds, {points} in points"
        self.tell(f"{match.match_id}: {'won' if won else 'lost'} {how}")

    def note_version(self, entry: Entry, version: str) -> None:
        pass

    def waiting_for(self, names: Sequence[str], seconds: float) -> None:
        pass

    def _benched(self, entry: Entry, reason: str | None) -> None:
        if reason is not None:
            # A house bot's reason may quote its output, and so the server's paths.
            self.trouble = reason if entry is self.bot_entrant else f"house:{entry.name} failed"


class Practice:
    def __init__(self, referee: LocalReferee, settings: ArenaSettings, metrics: Metrics) -> None:
        self.running: dict[Player, asyncio.Task[None]] = {}
        self._referee = referee
        self._limits = settings.practice
        # A cap would hold for the house bot too, whose few processes serve everyone's practice.
        unrated = {"name": "practice", "matches_at_once": None}
        self._settings = settings.of_a_tournament().model_copy(update=unrated)
        self._metrics = metrics
        self._starts: defaultdict[Player, deque[float]] = defaultdict(deque)
        self._serials = itertools.count(1)
        self._closed = False

    def listen_to(self, bot: Player) -> None:
        bot.watchers.append(partial(self._greeted, bot))

    async def close(self) -> None:
        self._closed = True
        tasks = list(self.running.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _greeted(self, bot: Player, hello: referee_pb2.Hello | None) -> None:
        if hello is None or not hello.practice.strip() or self._closed:
            return
        house = hello.practice[:100].strip().lower().removeprefix("house:")
        session = _Session(bot, hello.instance_id, house, self._settings.faults.bench_after, self._metrics)
        if not self._limits.per_hour:
            session.tell("no practice: this arena has turned it off")
        elif house not in HOUSE_BOTS:
            session.tell(f"no practice: there is no house bot {shown(house)}. Try {', '.join(HOUSE_BOTS)}.")
        else:
            if before := self.running.get(bot):
                before.cancel()
            task = asyncio.create_task(self._give(bot, session, hello.instance_id, before))
            self.running[bot] = task
            task.add_done_callback(partial(self._forget, bot))
            self._referee.runtime.watch(task)

    def _forget(self, bot: Player, task: asyncio.Task[None]) -> None:
        if self.running.get(bot) is task:
            del self.running[bot]

    async def _give(
        self, bot: Player, session: _Session, instance: str, before: asyncio.Task[None] | None
    ) -> None:
        if before:
            await asyncio.wait([before])
        starts, limits = self._starts[bot], self._limits
        while starts and starts[0] < time.monotonic() - _HOUR:
            starts.popleft()
        matches = min(limits.matches, limits.per_hour - len(starts))
        if matches < 1:
            wait = duration(max(round(starts[0] + _HOUR - time.monotonic()), 1))
            session.tell(f"no practice: a bot gets {count(limits.per_hour, 'match')} an hour. Try in {wait}.")
            return
        against = f"against house:{session.house.name}"
        waiting = ". They wait while a tournament needs the bot" if bot.pairings else ""
        session.tell(f"practice: {count(matches, 'unrated match')} {against}{waiting}")
        self._referee.runtime.log.info("practice", bot=bot.name, against=session.house.name, matches=matches)
        pairing = _PracticePairing(
            tournament=0,
            sides=(session.bot_entrant, session.house),
            duplicate=False,
            secret=new_secret(None),
            label=("practice",),
            shared=False,
            deals=(range(1, matches + 1),),
            prefix=f"practice{next(self._serials)}",
            started=lambda: starts.append(time.monotonic()),
        )
        bot.practising = instance
        try:
            await self._play(session, pairing)
        except asyncio.CancelledError:
            session.trouble = "the arena is stopping" if self._closed else "a newer request replaced it"
            raise
        except Exception:
            self._referee.runtime.log.error("practice_failed", bot=bot.name, exc_info=True)
            session.trouble = "the arena had an error"
        finally:
            ending = f"was stopped ({session.trouble})" if session.trouble else "is over"
            session.tell(
                f"practice {ending}: won {session.won} of {count(session.played, 'match')} {against}"
            )

    async def _play(self, session: _Session, pairing: Pairing) -> None:
        queue = PairingQueue(self._referee, self._settings, session, gives_way=True)
        playing = asyncio.create_task(queue.play(iter([pairing])))
        clock = self._referee.runtime.clock
        seen = clock.now()
        try:
            while not playing.done() and not session.trouble:
                await asyncio.wait([playing], timeout=_CHECK_SECONDS)
                if session.copies():
                    seen = clock.now()
                elif clock.now() > seen + _AWAY_SECONDS:
                    session.trouble = "the bot left"
        finally:
            playing.cancel()
            await asyncio.wait([playing])
        if not playing.cancelled():
            playing.result()
