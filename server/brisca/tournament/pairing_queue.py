"""Plays pairings on this machine: decides which line-ups sit down, who waits, and who gives walkovers."""

import asyncio
import contextlib
import time
from collections import Counter, deque
from collections.abc import Iterator
from functools import partial

from brisca.bots import machine
from brisca.config.settings import Settings
from brisca.match.scoresheet import walkover
from brisca.text import duration
from brisca.tournament.line_up import Room, Table
from brisca.tournament.local_referee import Site
from brisca.tournament.pairing_progress import Contest, Lane
from brisca.tournament.schedule import Entry, Pairing, terms_of
from brisca.tournament.sink import Desk
from brisca.v1 import referee_pb2

_PAIRINGS_FOR_A_REMOTE_BOT = 8
_LOOKAHEAD = 5000
_CHORES_AT_ONCE = 200
_REVIEW_SECONDS = 0.1
_LONGEST_REST = 0.4
_REST = 20
"""Planning rests for this many times as long as it worked, so that it never crowds out the moves."""


class Venue:
    def __init__(self, site: Site, settings: Settings, desk: Desk, *, gives_way: bool = False) -> None:
        """With `gives_way`, a remote bot plays here only while no other venue wants it."""
        self._site = site
        self._desk = desk
        self._concurrency = settings.concurrency or site.concurrency
        self._changed = asyncio.Event()
        self._room = Room(
            hall=site.hall,
            pool=site.pool,
            remotes=site.remotes,
            terms=terms_of(settings),
            desk=desk,
            matches_at_once=settings.matches_at_once,
            gives_way=gives_way,
            changed=self._changed.set,
            progressed=self._progressed,
            failed=self._failed,
        )
        self._error: Exception | None = None
        self._unread: Iterator[Pairing] | None = None
        self._ready: deque[Contest] = deque()
        self._open: dict[Contest, None] = {}
        self._held: dict[Entry, list[Contest]] = {}
        """By the bot that each is waiting for. Walkovers are given last, when the bench is final."""
        self._gifts: deque[tuple[Contest, set[Entry]]] = deque()
        """Each with those that give its matches away."""
        self._tables: list[Table] = []
        self._load = 0.0
        self._engagements: Counter[Entry] = Counter()
        self._watched: set[Entry] = set()
        self._watches = contextlib.ExitStack()
        self._last_progress = 0.0
        self._announced: list[str] = []

    async def play(self, pairings: Iterator[Pairing]) -> None:
        """Returns once every deal has been reported. Cancelling it calls off the running matches."""
        self._unread = pairings
        self._progressed()
        try:
            while self._unread or self._ready or self._open or self._held or self._gifts:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_REVIEW_SECONDS):
                        await self._changed.wait()
                self._changed.clear()
                began = time.thread_time()
                if not self._error:
                    self._plan()
                if self._error:
                    raise self._error
                await asyncio.sleep(
                    0 if self._gifts else min((time.thread_time() - began) * _REST, _LONGEST_REST)
                )
        finally:
            self._watches.close()
            for table in self._tables:
                table.close()

    def wind_down(self) -> None:
        """Make `play` return once the deals that have begun are over."""
        self._unread = None
        for contest in self._open:
            contest.wind_down()
        self._changed.set()

    def _failed(self, error: Exception) -> None:
        """Callbacks run on behalf of whichever bot sent a message, so their errors are raised from `play`."""
        self._error = self._error or error
        self._changed.set()

    def _progressed(self) -> None:
        self._last_progress = self._site.hall.clock.now()
        self._changed.set()

    def _plan(self) -> None:
        done = {table: None for table in self._tables if not table.review()}
        self._tables = [table for table in self._tables if table not in done]
        for table in done:
            table.close()
        self._load = sum(table.load for table in self._tables)
        crowded = False
        for contest in list(self._open):
            if not contest.attended and (not contest.left or self._away(contest)):
                self._shut(contest)
            elif not self._attend(contest):
                crowded = True
        if not self._admit(crowded=crowded) and not crowded:
            self._add_line_ups()
        self._give_away()
        if self._held and not (self._unread or self._ready or self._open or self._gifts):
            self._await_the_absent()

    def _away(self, contest: Contest) -> list[Entry]:
        """Those of its bots that cannot play now."""
        return [entry for entry in contest.pairing.sides if entry in self._desk.bench or self._absent(entry)]

    def _absent(self, entry: Entry) -> bool:
        return entry.spec.remote and not self._site.remotes[entry.name].present

    def _attend(self, contest: Contest) -> bool:
        """Give each of its lanes a line-up, and say whether there was room."""
        wanting = [lane for lane in contest.lanes if not lane.tables and lane.may_take]
        if not wanting or self._away(contest):
            return True
        return all(self._sit_down(lane) for lane in sorted(wanting, key=lambda lane: lane.lead))

    def _sit_down(self, lane: Lane) -> bool:
        table = Table(self._room, lane)
        load = table.load
        if (load and self._load + load > self._concurrency) or not table.open():
            return False
        self._load += load
        self._tables.append(table)
        return True

    def _admit(self, *, crowded: bool) -> bool:
        """Open pairings that were held, and new ones while there is room. Say whether any must still wait."""
        for _ in range(_CHORES_AT_ONCE):
            if self._ready:
                contest = self._ready.popleft()
            elif not self._unread:
                return False
            elif crowded or (self._open and sum(map(len, self._held.values())) > _LOOKAHEAD):
                return True
            elif pairing := next(self._unread, None):
                contest = Contest(pairing, self._desk)
                self._watch(contest)
            else:
                self._unread = None
                return crowded
            busy = [
                entry for entry in contest.remotes if self._engagements[entry] >= self._most_pairings(entry)
            ]
            if awaited := self._away(contest) or busy:
                self._held.setdefault(awaited[0], []).append(contest)
            else:
                self._open[contest] = None
                self._engagements.update(contest.remotes)
                crowded = not self._attend(contest) or crowded
        self._changed.set()
        return True

    def _most_pairings(self, entry: Entry) -> int:
        return max(_PAIRINGS_FOR_A_REMOTE_BOT, len(self._site.remotes[entry.name].connections))

    def _shut(self, contest: Contest) -> None:
        del self._open[contest]
        self._engagements.subtract(contest.remotes)
        if contest.left:
            self._ready.append(contest)
        for entry in contest.remotes:
            self._ready.extend(self._held.pop(entry, ()))

    def _add_line_ups(self) -> None:
        """With no other pairing to play, spare cores go to the lanes that are still long."""
        starting = {table.lane for table in self._tables if not table.running}
        for lane in sorted({table.lane for table in self._tables} - starting, key=lambda lane: lane.lead):
            if self._load + 1 > self._concurrency:
                return
            contest = lane.contest
            long = lane.may_take and lane.left >= lane.running / lane.tables
            if long and not contest.remotes and not self._away(contest):
                self._sit_down(lane)

    def _give_away(self) -> None:
        for _ in range(_CHORES_AT_ONCE):
            if not self._gifts or self._desk.behind:
                return
            contest, givers = self._gifts[0]
            lane = min((lane for lane in contest.lanes if lane.left), key=lambda lane: lane.lead)
            place = lane.take()
            first, second = (entry not in givers for entry in place.sides)
            lane.finish(place, walkover(self._room.terms, place.fixture, (first, second)))
            if not contest.left:
                self._gifts.popleft()
        self._changed.set()

    def _await_the_absent(self) -> None:
        contests = [contest for held in self._held.values() for contest in held]
        absent = {entry for contest in contests for entry in contest.remotes if self._absent(entry)}
        if not all(map(self._away, contests)):
            self._ready.extend(contests)
            self._held.clear()
            return
        join = self._room.terms.join
        left = self._last_progress + join - self._site.hall.clock.now()
        if absent and left > 0:
            if (names := sorted(entry.name for entry in absent)) != self._announced:
                self._announced = names
                self._desk.waiting_for(names, left)
            return
        if absent:
            machine.check_descriptors()  # A referee that can accept no connection blames nobody for absence.
        for entry in absent:
            self._desk.bench.add(entry, f"was absent for {duration(join)} with matches left to play")
        self._held.clear()
        self._gifts.extend((contest, set(self._away(contest))) for contest in contests)
        self._changed.set()

    def _watch(self, contest: Contest) -> None:
        for entry in contest.remotes:
            if entry not in self._watched:
                self._watched.add(entry)
                bot = self._site.remotes[entry.name]
                watcher = partial(self._bot_changed, entry)
                bot.watchers.append(watcher)
                self._watches.callback(bot.watchers.remove, watcher)
                if bot.present:
                    self._desk.bench.came_back(entry)

    def _bot_changed(self, entry: Entry, hello: referee_pb2.Hello | None) -> None:
        try:
            if hello is not None:
                self._desk.bench.came_back(entry)
        except Exception as error:
            self._failed(error)
        if not self._absent(entry):
            self._ready.extend(self._held.pop(entry, ()))
        self._changed.set()
