"""Plays practice matches between a team's remote bot and a built-in bot. They are not rated or stored.

A bot asks for practice in the first message that it sends after connecting. Its practice ends if it times
out, crashes or disconnects several times in a row.
"""

import asyncio
import itertools
import time
from collections.abc import Callable
from functools import partial

from limits import RateLimitItemPerHour
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter

from brisca.arena.metrics import Metrics
from brisca.config.arena_settings import ArenaSettings
from brisca.config.spec import BotSpec, Entrant
from brisca.config.values import shown
from brisca.house_bots import HOUSE_BOTS
from brisca.match.outcomes import CONTESTED, fault_words
from brisca.referee.connection import Connection
from brisca.referee.player import Player
from brisca.scheduler.play.local_referee import LocalReferee
from brisca.scheduler.play.remote_pairings import RemotePairings
from brisca.tasks import alongside
from brisca.text import count, duration
from brisca.tournament.bench import Bench
from brisca.tournament.schedule import Leg, Pairing, new_secret
from brisca.tournament.sink import ResultSink
from brisca.v1 import match_pb2, referee_pb2

_AWAY_SECONDS = 10.0
_CHECK_SECONDS = 0.5


class _Session(ResultSink):
    """One series of unrated practice matches that a remote bot has asked to play against a built-in bot.

    The session sends each match's result to the remote bot, for its author to read.
    """

    def __init__(
        self,
        player: Player,
        instance: str,
        house: str,
        bench_after: int,
        metrics: Metrics,
        count_match: Callable[[], object],
    ) -> None:
        """`count_match` is called when each match starts, to count it against the hourly limit."""
        self.player = player
        self.instance = instance
        self.sides = Entrant(1, BotSpec(player.name, "remote")), Entrant(2, BotSpec(house, "house", (house,)))
        self.bench = Bench(bench_after, {}, self._benched)
        self._count_match = count_match
        self.won = self.played = 0
        self.trouble = ""
        self._metrics = metrics

    @property
    def behind(self) -> bool:
        """Whether this series of practice matches has had to stop, so that no more may be started or scored.

        That happens if, for example, the bot disconnected or kept failing.
        """
        return bool(self.trouble)

    def tell(self, message: str) -> None:
        for connection in self._copies():
            connection.tell(message)

    def started(self) -> None:
        self._count_match()

    def report(self, leg: Leg) -> None:
        match, side = leg.match, leg.bots.index(1)
        if match.ending not in CONTESTED:
            return
        won = match.winning_side == side
        self.played += 1
        self.won += won
        self._metrics.practice_matches.inc()
        if match.ending == match_pb2.MATCH_ENDING_FORFEIT:
            how = f"by forfeit ({fault_words(match.faults[-1][1])})"
        else:
            rounds, points = (f"{pair[side]}-{pair[1 - side]}" for pair in (match.rounds_won, match.points))
            how = f"{rounds} in rounds, {points} in points"
        self.tell(f"{match.match_id}: {'won' if won else 'lost'} {how}")

    async def watch_over(self, playing: asyncio.Task[None]) -> None:
        """Wait until the practice session should end.

        It ends when the task `playing` has played all the matches, when either bot is taken out of play for
        repeated failures, or when the remote bot has been disconnected for `_AWAY_SECONDS`.
        """
        clock = self.player.runtime.clock
        seen = clock.now()
        while not playing.done() and not self.trouble:
            await asyncio.wait([playing], timeout=_CHECK_SECONDS)
            if self._copies():
                seen = clock.now()
            elif clock.now() > seen + _AWAY_SECONDS:
                self.trouble = "the bot left"

    def _copies(self) -> list[Connection]:
        return [each for each in self.player.connections if each.instance_id == self.instance and each.stream]

    def _benched(self, entrant: Entrant, reason: str | None) -> None:
        if reason is not None:
            # A house bot's reason is hidden, because it may quote output that contains the server's paths.
            self.trouble = reason if entrant.spec.remote else f"house:{entrant.name} failed"


class Practice:
    """Starts a practice session whenever a connecting bot asks for one, within the arena's hourly limit."""

    def __init__(self, referee: LocalReferee, settings: ArenaSettings, metrics: Metrics) -> None:
        self.running: dict[Player, asyncio.Task[None]] = {}
        self._seating = referee.seating
        self._log = referee.runtime.log
        self._limits = settings.practice
        # `matches_at_once` is removed because it would also limit the house bot, whose few processes serve
        # every team's practice.
        self._settings = settings.model_copy(update={"name": "practice", "matches_at_once": None})
        self._metrics = metrics
        self._hourly = RateLimitItemPerHour(settings.practice.per_hour)
        self._limiter = MovingWindowRateLimiter(MemoryStorage())
        self._serials = itertools.count(1)
        self._closed = False

    def listen_to(self, player: Player) -> None:
        player.watchers.append(partial(self._greeted, player))

    async def close(self) -> None:
        self._closed = True
        for task in self.running.values():
            task.cancel()
        await asyncio.gather(*self.running.values(), return_exceptions=True)

    def _greeted(self, player: Player, hello: referee_pb2.Hello | None) -> None:
        if hello is None or not hello.practice.strip() or self._closed:
            return
        house = hello.practice[:100].strip().lower().removeprefix("house:")
        count_match = partial(self._limiter.hit, self._hourly, player.name)
        session = _Session(
            player, hello.instance_id, house, self._settings.faults.bench_after, self._metrics, count_match
        )
        if not self._limits.per_hour:
            session.tell("no practice: this arena has turned it off")
        elif house not in HOUSE_BOTS:
            session.tell(f"no practice: there is no house bot {shown(house)}. Try {', '.join(HOUSE_BOTS)}.")
        else:
            if before := self.running.get(player):
                before.cancel()
            self.running[player] = asyncio.create_task(self._give(session, before))
            self.running[player].add_done_callback(partial(self._forget, player))

    def _forget(self, player: Player, task: asyncio.Task[None]) -> None:
        if self.running.get(player) is task:
            del self.running[player]

    async def _give(self, session: _Session, before: asyncio.Task[None] | None) -> None:
        if before:
            await asyncio.wait([before])
        player, house, limits = session.player, session.sides[1].name, self._limits
        window = self._limiter.get_window_stats(self._hourly, player.name)
        matches = min(limits.matches, window.remaining)
        if matches < 1:
            wait = duration(max(round(window.reset_time - time.time()), 1))
            session.tell(
                f"no practice: a bot gets {count(limits.per_hour, 'match')} an hour. Try again in {wait}."
            )
            return
        waiting = ". They wait while a tournament needs the bot" if self._seating.is_wanted(player) else ""
        session.tell(f"practice: {count(matches, 'unrated match')} against house:{house}{waiting}")
        self._log.info("practice", bot=player.name, against=house, matches=matches)
        deals, name = (range(1, matches + 1),), f"practice{next(self._serials)}"
        pairing = Pairing(0, session.sides, new_secret(None), ("practice",), deals, practice=name)
        pairings = RemotePairings(self._seating, session, session.instance)
        try:
            async with alongside(pairings.play(iter([pairing]), self._settings)) as [playing]:
                await session.watch_over(playing)
        except asyncio.CancelledError:
            session.trouble = "the arena is stopping" if self._closed else "a newer request replaced it"
            raise
        except Exception:
            self._log.error("practice_failed", bot=player.name, exc_info=True)
            session.trouble = "the arena had an error"
        finally:
            ending = f"was stopped ({session.trouble})" if session.trouble else "is over"
            score = f"won {session.won} of {count(session.played, 'match')}"
            session.tell(f"practice {ending}: {score} against house:{house}")
