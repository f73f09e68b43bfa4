"""One tournament's pairings on this referee: those in play, those that wait for a bot, and walkovers."""

import asyncio
import contextlib
import itertools
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from brisca.bots import machine
from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.match.settings import MatchSettings
from brisca.text import duration
from brisca.tournament.dispatcher import Dispatcher
from brisca.tournament.line_up import Competition, Sharing
from brisca.tournament.pairing_progress import PairingProgress
from brisca.tournament.schedule import Pairing, Phase
from brisca.tournament.sink import ResultSink
from brisca.v1 import referee_pb2

_PAIRINGS_FOR_A_REMOTE_BOT = 8
_LOOKAHEAD = 5000
_SLOW_LOOKAHEAD = 500
_STEPS_AT_ONCE = 200
_REVIEW_SECONDS = 0.1
_IDLE_SECONDS = 1.0
_LONGEST_REST = 0.4
_REST = 20
"""Planning rests for this many times as long as it worked, so that it never crowds out the moves."""


class PairingQueue:
    def __init__(
        self,
        dispatcher: Dispatcher,
        settings: Settings,
        sink: ResultSink,
        practising_copy: str | None = None,
        sharing: Sharing = "none",
    ) -> None:
        self.bench_is_final = True
        """False while other processes play for the same tournament. Walkovers wait for them."""
        self._dispatcher = dispatcher
        self._sink = sink
        self._clock = dispatcher.runtime.clock
        self._competition = Competition(
            dispatcher.runtime,
            MatchSettings.of(settings),
            sink,
            settings.matches_at_once,
            practising_copy,
            sharing,
        )
        self._changed = self._competition.changed
        self._unread: Iterator[Pairing] | None = None
        self._next: Pairing | None = None
        """Taken from `_unread`, and not opened yet."""
        self._ready: deque[PairingProgress] = deque()
        self._open: dict[PairingProgress, None] = {}
        self._open_sides: set[tuple[Entrant, Entrant]] = set()
        self._held: dict[Entrant, list[PairingProgress]] = {}
        """By the bot that each is waiting for. Walkovers are given last, when the bench is final."""
        self._walkovers: deque[tuple[PairingProgress, list[Entrant]]] = deque()
        """Each with the bots that give its matches away."""
        self._open_pairings: Counter[Entrant] = Counter()
        self._watched: set[Entrant] = set()
        self._watches = contextlib.ExitStack()
        self._present: set[Entrant] = set()
        self._left_at: dict[Entrant, float] = {}
        self._announced: list[str] = []
        self._finishing = False
        self._busy_at = 0.0
        """When it last had no core to spare."""
        self._idle_pairings = 0
        """Those that are open, and have no line-up."""

    async def play_phase(self, phase: Phase) -> None:
        self._competition.settings = MatchSettings.of(phase.settings)
        await self._await_arrivals(phase.awaited)
        await self.play(phase.pairings)

    async def _await_arrivals(self, entrants: Sequence[Entrant]) -> None:
        """Wait up to `join` for each of these remote bots to connect, and bench those that do not."""
        deadline = self._clock.now() + self._competition.settings.join
        while (entrants := list(filter(self._absent, entrants))) and (
            left := deadline - self._clock.now()
        ) > 0:
            self._announce_wait(entrants, left)
            await asyncio.sleep(_REVIEW_SECONDS)
        self._bench_absent(entrants)
        self._announce_wait([], 0)

    def _announce_wait(self, absent: Iterable[Entrant], seconds: float) -> None:
        if (names := sorted(entrant.name for entrant in absent)) != self._announced:
            self._announced = names
            self._sink.waiting_for(names, seconds)

    def _bench_absent(self, absent: Iterable[Entrant]) -> None:
        join = duration(self._competition.settings.join)
        for entrant in absent:
            machine.check_descriptors()  # A referee that can accept no connection blames nobody for absence.
            self._sink.bench.add(entrant, f"was absent for {join} with matches left to play")

    async def play(self, pairings: Iterator[Pairing]) -> None:
        """Returns once every match has been reported. Cancelling it calls off the running matches."""
        self._unread, self._next = None if self._finishing else pairings, None
        self._competition.last_result_at = self._clock.now()
        self._changed.set()
        try:
            while self._unread or self._ready or self._open or self._held or self._walkovers:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_REVIEW_SECONDS):
                        await self._changed.wait()
                self._changed.clear()
                began = time.thread_time()
                self._plan()
                if self._competition.error:
                    raise self._competition.error
                await asyncio.sleep(
                    0 if self._walkovers else min((time.thread_time() - began) * _REST, _LONGEST_REST)
                )
        finally:
            self._watches.close()
            self._watched.clear()
            for line_up in list(self._competition.line_ups):
                self._dispatcher.close(line_up)

    def wind_down(self) -> None:
        """Make `play` return once the deals that have begun are over."""
        self._unread = None
        for progress in self._open:
            progress.wind_down()

    def finish_begun(self) -> None:
        """Begin no more deals, now or in a later `play`, and wait for no bot that has none to finish."""

        def goes_on(progress: PairingProgress) -> bool:
            progress.keep_only_begun()
            return progress.left > 0

        self._unread, self._finishing = None, True
        for progress in self._open:
            progress.keep_only_begun()
        self._ready = deque(filter(goes_on, itertools.chain(self._ready, *self._held.values())))
        self._held.clear()
        self._walkovers = deque(waiting for waiting in self._walkovers if goes_on(waiting[0]))
        self._changed.set()

    def _plan(self) -> None:
        self._dispatcher.review(self._competition)
        crowded = False
        for progress in list(self._open):
            if progress.idle and (not progress.left or self._unavailable(progress)):
                self._close(progress)
            elif not self._line_up(progress):
                crowded = True
        full = self._competition.load + 1 > self._dispatcher.concurrency
        if full or self._dispatcher.runtime.cores.wanted or not self._open:
            self._busy_at = self._clock.now()
        self._idle_pairings = sum(progress.idle for progress in self._open)
        self._competition.crowded = self._open_more(crowded=crowded) or crowded
        if not self._competition.crowded:
            self._use_spare_cores()
        self._give_walkovers()
        playing = self._unread or self._ready or self._open or self._walkovers
        if self._held and not playing and self.bench_is_final:
            self._await_the_absent()
        else:
            self._announce_wait([], 0)

    def _unavailable(self, progress: PairingProgress) -> list[Entrant]:
        """Those of its bots that cannot play now."""
        return [one for one in progress.pairing.sides if one in self._sink.bench or self._absent(one)]

    def _absent(self, entrant: Entrant) -> bool:
        return entrant.spec.remote and not self._dispatcher.remotes[entrant.name].present

    def _line_up(self, progress: PairingProgress) -> bool:
        """Ask for a line-up for each of its lanes, and say whether there was room."""
        wanting = [lane for lane in progress.lanes if not lane.line_ups and lane.may_take]
        if not wanting or self._unavailable(progress):
            return True
        wanting.sort(key=lambda lane: lane.lead)
        return all(self._dispatcher.open(self._competition, lane) for lane in wanting)

    def _open_more(self, *, crowded: bool) -> bool:
        """Open pairings that were held, and new ones while there is room. Say whether any must still wait."""
        for _ in range(_STEPS_AT_ONCE):
            if self._ready:
                progress = self._ready.popleft()
            elif not self._unread or (
                self._competition.sharing == "league" and self._idle_pairings > _SLOW_LOOKAHEAD
            ):
                return False
            elif crowded or (self._open and sum(map(len, self._held.values())) > _LOOKAHEAD):
                return True
            elif pairing := self._next or next(self._unread, None):
                self._next = pairing if self._waits_for_its_pass(pairing) else None
                if self._next:
                    return False
                progress = PairingProgress(pairing, self._sink)
                self._watch(progress)
            else:
                self._unread = None
                return crowded
            # A pairing comes once in each pass. A slow one must not take all a remote bot's room.
            sides = progress.pairing.sides
            repeated = (progress.remotes or sides) if sides in self._open_sides else ()
            if (
                awaited := self._unavailable(progress)
                or repeated
                or list(filter(self._busy, progress.remotes))
            ):
                self._held.setdefault(awaited[0], []).append(progress)
            else:
                self._open[progress] = None
                self._open_sides.add(progress.pairing.sides)
                self._open_pairings.update(progress.remotes)
                crowded = not self._line_up(progress) or crowded
                self._idle_pairings += progress.idle
        self._changed.set()
        return True

    def _waits_for_its_pass(self, pairing: Pairing) -> bool:
        """Launched bots stay within one pass of each other, unless a core is left idle or it is a league."""
        launched = not any(side.spec.remote for side in pairing.sides)
        in_step = self._competition.sharing == "none" and self._clock.now() < self._busy_at + _IDLE_SECONDS
        return launched and in_step and pairing.sides in self._open_sides

    def _busy(self, entrant: Entrant) -> bool:
        copies = len(self._dispatcher.remotes[entrant.name].connections)
        return self._open_pairings[entrant] >= max(_PAIRINGS_FOR_A_REMOTE_BOT, copies)

    def _close(self, progress: PairingProgress) -> None:
        del self._open[progress]
        self._open_sides.discard(progress.pairing.sides)
        self._open_pairings.subtract(progress.remotes)
        if progress.left:
            self._ready.append(progress)
        for entrant in progress.remotes or progress.pairing.sides:
            self._ready.extend(self._held.pop(entrant, ()))

    def _use_spare_cores(self) -> None:
        """With no other pairing to play, the lanes that are still long get further line-ups."""
        competition = self._competition
        starting = {line_up.lane for line_up in competition.line_ups if not line_up.running}
        lanes = dict.fromkeys(
            line_up.lane for line_up in competition.line_ups if line_up.lane not in starting
        )
        for lane in sorted(lanes, key=lambda lane: lane.lead):
            long = lane.may_take and lane.left >= lane.running / lane.line_ups
            spare = competition.load + 1 <= self._dispatcher.concurrency
            if long and spare and not lane.progress.remotes and not self._unavailable(lane.progress):
                self._dispatcher.open(competition, lane)

    def _give_walkovers(self) -> None:
        for _ in range(_STEPS_AT_ONCE):
            if not self._walkovers or self._sink.behind:
                return
            progress, absent = self._walkovers[0]
            progress.give_walkover(self._competition.settings, absent)
            if not progress.left:
                self._walkovers.popleft()
        self._changed.set()

    def _await_the_absent(self) -> None:
        """Only held pairings are left. Wait `join` for their remote bots, and then give the matches away."""
        held = [progress for waiting in self._held.values() for progress in waiting]
        if not all(map(self._unavailable, held)):
            self._ready.extend(held)
            self._held.clear()
            return
        absent = {entrant for progress in held for entrant in progress.remotes if self._absent(entrant)}
        join = self._competition.settings.join
        since = max(self._competition.last_result_at, *(self._left_at.get(one, 0) for one in absent), 0)
        left = since + join - self._clock.now()
        if absent and left > 0:
            self._announce_wait(absent, left)
            return
        self._bench_absent(absent)
        self._held.clear()
        self._walkovers.extend((progress, self._unavailable(progress)) for progress in held)
        self._changed.set()

    def _watch(self, progress: PairingProgress) -> None:
        for entrant in set(progress.remotes) - self._watched:
            self._watched.add(entrant)
            player, watcher = self._dispatcher.remotes[entrant.name], partial(self._player_changed, entrant)
            player.watchers.append(watcher)
            self._watches.callback(player.watchers.remove, watcher)
            if player.present:
                self._present.add(entrant)
                self._sink.bench.came_back(entrant)

    def _player_changed(self, entrant: Entrant, hello: referee_pb2.Hello | None) -> None:
        try:
            if hello is not None:
                self._sink.bench.came_back(entrant)
        except Exception as error:
            self._competition.fail(error)
        if not self._absent(entrant):
            self._present.add(entrant)
            self._ready.extend(self._held.pop(entrant, ()))
        elif entrant in self._present:
            self._present.remove(entrant)
            # It gets `join` from now. Coming and going without playing earns that only once.
            playing = any(each.matches for each in self._dispatcher.remotes[entrant.name].connections)
            if playing or self._left_at.get(entrant, -1) < self._competition.last_result_at:
                self._left_at[entrant] = self._clock.now()
        self._changed.set()
