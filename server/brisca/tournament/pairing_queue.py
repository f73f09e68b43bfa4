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
from brisca.tournament.line_up import LineUp, Room
from brisca.tournament.local_referee import LocalReferee
from brisca.tournament.pairing_progress import Lane, PairingProgress
from brisca.tournament.schedule import Entry, Pairing, match_settings
from brisca.tournament.sink import ResultSink
from brisca.v1 import referee_pb2

_PAIRINGS_FOR_A_REMOTE_BOT = 8
_LOOKAHEAD = 5000
_CHORES_AT_ONCE = 200
_REVIEW_SECONDS = 0.1
_LONGEST_REST = 0.4
_REST = 20
"""Planning rests for this many times as long as it worked, so that it never crowds out the moves."""


class PairingQueue:
    def __init__(
        self, referee: LocalReferee, settings: Settings, sink: ResultSink, *, gives_way: bool = False
    ) -> None:
        """With `gives_way`, a remote bot plays here only while no other venue wants it."""
        self._referee = referee
        self._sink = sink
        self._concurrency = settings.concurrency or referee.concurrency
        self._changed = asyncio.Event()
        self._room = Room(
            runtime=referee.runtime,
            pool=referee.pool,
            remotes=referee.remotes,
            settings=match_settings(settings),
            sink=sink,
            matches_at_once=settings.matches_at_once,
            gives_way=gives_way,
            changed=self._changed.set,
            progressed=self._progressed,
            failed=self._failed,
        )
        self._error: Exception | None = None
        self._unread: Iterator[Pairing] | None = None
        self._ready: deque[PairingProgress] = deque()
        self._open: dict[PairingProgress, None] = {}
        self._held: dict[Entry, list[PairingProgress]] = {}
        """By the bot that each is waiting for. Walkovers are given last, when the bench is final."""
        self._walkovers: deque[tuple[PairingProgress, set[Entry]]] = deque()
        """Each with those that give its matches away."""
        self._line_ups: list[LineUp] = []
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
            while self._unread or self._ready or self._open or self._held or self._walkovers:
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
                    0 if self._walkovers else min((time.thread_time() - began) * _REST, _LONGEST_REST)
                )
        finally:
            self._watches.close()
            for line_up in self._line_ups:
                line_up.close()

    def wind_down(self) -> None:
        """Make `play` return once the deals that have begun are over."""
        self._unread = None
        for progress in self._open:
            progress.wind_down()
        self._changed.set()

    def _failed(self, error: Exception) -> None:
        """Callbacks run on behalf of whichever bot sent a message, so their errors are raised from `play`."""
        self._error = self._error or error
        self._changed.set()

    def _progressed(self) -> None:
        self._last_progress = self._referee.runtime.clock.now()
        self._changed.set()

    def _plan(self) -> None:
        done = {line_up: None for line_up in self._line_ups if not line_up.review()}
        self._line_ups = [line_up for line_up in self._line_ups if line_up not in done]
        for line_up in done:
            line_up.close()
        self._load = sum(line_up.load for line_up in self._line_ups)
        crowded = False
        for progress in list(self._open):
            if not progress.attended and (not progress.left or self._away(progress)):
                self._shut(progress)
            elif not self._attend(progress):
                crowded = True
        if not self._admit(crowded=crowded) and not crowded:
            self._add_line_ups()
        self._give_away()
        if self._held and not (self._unread or self._ready or self._open or self._walkovers):
            self._await_the_absent()

    def _away(self, progress: PairingProgress) -> list[Entry]:
        """Those of its bots that cannot play now."""
        return [entry for entry in progress.pairing.sides if entry in self._sink.bench or self._absent(entry)]

    def _absent(self, entry: Entry) -> bool:
        return entry.spec.remote and not self._referee.remotes[entry.name].present

    def _attend(self, progress: PairingProgress) -> bool:
        """Give each of its lanes a line-up, and say whether there was room."""
        wanting = [lane for lane in progress.lanes if not lane.tables and lane.may_take]
        if not wanting or self._away(progress):
            return True
        return all(self._sit_down(lane) for lane in sorted(wanting, key=lambda lane: lane.lead))

    def _sit_down(self, lane: Lane) -> bool:
        line_up = LineUp(self._room, lane)
        load = line_up.load
        if (load and self._load + load > self._concurrency) or not line_up.open():
            return False
        self._load += load
        self._line_ups.append(line_up)
        return True

    def _admit(self, *, crowded: bool) -> bool:
        """Open pairings that were held, and new ones while there is room. Say whether any must still wait."""
        for _ in range(_CHORES_AT_ONCE):
            if self._ready:
                progress = self._ready.popleft()
            elif not self._unread:
                return False
            elif crowded or (self._open and sum(map(len, self._held.values())) > _LOOKAHEAD):
                return True
            elif pairing := next(self._unread, None):
                progress = PairingProgress(pairing, self._sink)
                self._watch(progress)
            else:
                self._unread = None
                return crowded
            busy = [
                entry for entry in progress.remotes if self._engagements[entry] >= self._most_pairings(entry)
            ]
            if awaited := self._away(progress) or busy:
                self._held.setdefault(awaited[0], []).append(progress)
            else:
                self._open[progress] = None
                self._engagements.update(progress.remotes)
                crowded = not self._attend(progress) or crowded
        self._changed.set()
        return True

    def _most_pairings(self, entry: Entry) -> int:
        return max(_PAIRINGS_FOR_A_REMOTE_BOT, len(self._referee.remotes[entry.name].connections))

    def _shut(self, progress: PairingProgress) -> None:
        del self._open[progress]
        self._engagements.subtract(progress.remotes)
        if progress.left:
            self._ready.append(progress)
        for entry in progress.remotes:
            self._ready.extend(self._held.pop(entry, ()))

    def _add_line_ups(self) -> None:
        """With no other pairing to play, spare cores go to the lanes that are still long."""
        starting = {line_up.lane for line_up in self._line_ups if not line_up.running}
        for lane in sorted(
            {line_up.lane for line_up in self._line_ups} - starting, key=lambda lane: lane.lead
        ):
            if self._load + 1 > self._concurrency:
                return
            progress = lane.progress
            long = lane.may_take and lane.left >= lane.running / lane.tables
            if long and not progress.remotes and not self._away(progress):
                self._sit_down(lane)

    def _give_away(self) -> None:
        for _ in range(_CHORES_AT_ONCE):
            if not self._walkovers or self._sink.behind:
                return
            progress, givers = self._walkovers[0]
            lane = min((lane for lane in progress.lanes if lane.left), key=lambda lane: lane.lead)
            place = lane.take()
            first, second = (entry not in givers for entry in place.sides)
            lane.finish(place, walkover(self._room.settings, place.scheduled, (first, second)))
            if not progress.left:
                self._walkovers.popleft()
        self._changed.set()

    def _await_the_absent(self) -> None:
        contests = [progress for held in self._held.values() for progress in held]
        absent = {entry for progress in contests for entry in progress.remotes if self._absent(entry)}
        if not all(map(self._away, contests)):
            self._ready.extend(contests)
            self._held.clear()
            return
        join = self._room.settings.join
        left = self._last_progress + join - self._referee.runtime.clock.now()
        if absent and left > 0:
            if (names := sorted(entry.name for entry in absent)) != self._announced:
                self._announced = names
                self._sink.waiting_for(names, left)
            return
        if absent:
            machine.check_descriptors()  # A referee that can accept no connection blames nobody for absence.
        for entry in absent:
            self._sink.bench.add(entry, f"was absent for {duration(join)} with matches left to play")
        self._held.clear()
        self._walkovers.extend((progress, set(self._away(progress))) for progress in contests)
        self._changed.set()

    def _watch(self, progress: PairingProgress) -> None:
        for entry in progress.remotes:
            if entry not in self._watched:
                self._watched.add(entry)
                bot = self._referee.remotes[entry.name]
                watcher = partial(self._bot_changed, entry)
                bot.watchers.append(watcher)
                self._watches.callback(bot.watchers.remove, watcher)
                if bot.present:
                    self._sink.bench.came_back(entry)

    def _bot_changed(self, entry: Entry, hello: referee_pb2.Hello | None) -> None:
        try:
            if hello is not None:
                self._sink.bench.came_back(entry)
        except Exception as error:
            self._failed(error)
        if not self._absent(entry):
            self._ready.extend(self._held.pop(entry, ()))
        self._changed.set()
