"""Plays the pairings that have a remote bot. They are refereed in the process to which such bots connect."""

import asyncio
import contextlib
import time
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.launching import machine
from brisca.match.settings import MatchSettings
from brisca.scheduler.play.line_up import MatchGroup
from brisca.scheduler.play.pairing_progress import PairingProgress
from brisca.scheduler.play.seating import Seating
from brisca.text import duration
from brisca.tournament.schedule import Pairing
from brisca.tournament.sink import ResultSink
from brisca.v1 import referee_pb2

_PAIRINGS_FOR_A_REMOTE_BOT = 8
_LOOKAHEAD = 5000
_STEPS_AT_ONCE = 200
_REVIEW_SECONDS = 0.1
_REST, _LONGEST_REST = 20, 0.4
"""Two numbers that set the pause between passes of the loop that decides which pairings to start.

The pause is `_REST` times the CPU time of the last pass, but at most `_LONGEST_REST` seconds. It keeps the
loop from taking CPU time that the moves need.
"""


class RemotePairings:
    """Plays the pairings with a remote bot for one tournament or one practice session.

    A pairing is *open* while it plays. It is *held* while one of its bots is absent, benched (taken out of
    play) or busy with other pairings, and it is *ready* once that may have changed. If a bot stays away, its
    matches become walkovers, which it loses without playing.
    """

    def __init__(self, seating: Seating, sink: ResultSink, practising_copy: str | None = None) -> None:
        self._seating = seating
        self._sink = sink
        self._clock = seating.runtime.clock
        self._group = MatchGroup(seating.runtime, MatchSettings.of(Settings()), sink, None, practising_copy)
        self._unread: Iterator[Pairing] | None = None
        self._ready: deque[PairingProgress] = deque()
        self._open: dict[PairingProgress, None] = {}
        self._held: dict[Entrant, list[PairingProgress]] = {}
        """The pairings that cannot play yet, keyed by the bot that each is waiting for.

        That bot is disconnected, has been taken out of play, or is busy with other pairings.
        """
        self._walkovers: deque[tuple[PairingProgress, list[Entrant]]] = deque()
        """The pairings that are being recorded as walkovers, each with the bots that cannot play it."""
        self._open_pairings: Counter[Entrant] = Counter()
        self._watched: set[Entrant] = set()
        self._watches = contextlib.ExitStack()
        self._present: set[Entrant] = set()
        self._left_at: dict[Entrant, float] = {}
        self._announced: list[str] = []
        self._finishing = False

    async def await_arrivals(self, entrants: Sequence[Entrant], settings: Settings) -> None:
        """Wait for these remote bots to connect, for at most the seconds in the `clock.join` setting.

        A bot that has not connected by then is taken out of play.
        """
        self._group.settings = MatchSettings.of(settings)
        deadline = self._clock.now() + settings.clock.join
        while (entrants := list(filter(self._absent, entrants))) and self._clock.now() < deadline:
            self._announce_wait(entrants, deadline - self._clock.now())
            await asyncio.sleep(_REVIEW_SECONDS)
        self._bench_absent(entrants)
        self._announce_wait([], 0)

    async def play(
        self, pairings: Iterator[Pairing], settings: Settings, other_play: asyncio.Future[None] | None = None
    ) -> None:
        """Play the pairings, and return once every match has been reported.

        Cancelling this coroutine abandons the running matches. `other_play` is the task that meanwhile plays
        the tournament's pairings without remote bots. No absent bot loses its matches until that task is
        done.
        """
        group = self._group
        group.settings, group.matches_at_once = MatchSettings.of(settings), settings.matches_at_once
        self._unread, group.last_result_at = None if self._finishing else pairings, self._clock.now()
        try:
            while True:
                group.changed.clear()
                began = time.thread_time()
                if others_play := bool(other_play and not other_play.done()):
                    group.last_result_at = self._clock.now()
                self._plan(may_give_up=not others_play)
                if group.error:
                    raise group.error
                if not (self._unread or self._ready or self._open or self._held or self._walkovers):
                    return
                rest = min((time.thread_time() - began) * _REST, _LONGEST_REST)
                await asyncio.sleep(0 if self._walkovers else rest)
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(_REVIEW_SECONDS):
                        await group.changed.wait()
        finally:
            self._watches.close()
            self._watched.clear()
            self._seating.close_all(group)

    def finish_begun(self) -> None:
        """Start no more deals, even in a later call of `play`, and stop waiting for disconnected bots.

        The deals that have already begun are played to their end.
        """
        self._unread, self._finishing = None, True
        for progress in self._open:
            progress.keep_only_begun()
        self._ready.clear()
        self._held.clear()
        self._walkovers.clear()
        self._group.changed.set()

    def _plan(self, *, may_give_up: bool) -> None:
        self._seating.review(self._group)
        has_room = True
        for progress in list(self._open):
            if progress.idle and (not progress.left or self._unavailable(progress)):
                self._close(progress)
            elif not self._unavailable(progress):
                has_room = self._seating.open(self._group, progress) and has_room
        self._open_more(has_room=has_room)
        self._give_walkovers()
        if self._held and may_give_up and not (self._unread or self._ready or self._open or self._walkovers):
            self._await_the_absent()
        else:
            self._announce_wait([], 0)

    def _unavailable(self, progress: PairingProgress) -> list[Entrant]:
        """Return those of the pairing's bots that are absent or have been taken out of play."""
        return [one for one in progress.pairing.sides if one in self._sink.bench or self._absent(one)]

    def _absent(self, entrant: Entrant) -> bool:
        return entrant.spec.remote and not self._seating.remotes[entrant.name].present

    def _busy(self, entrant: Entrant) -> bool:
        copies = len(self._seating.remotes[entrant.name].connections)
        return self._open_pairings[entrant] >= max(_PAIRINGS_FOR_A_REMOTE_BOT, copies)

    def _open_more(self, *, has_room: bool) -> None:
        """Start playing more pairings: first those that were waiting, and then new ones from the schedule.

        New ones are read only while `has_room` holds, which says that more local bot processes may be
        started. A pairing is set aside if one of its bots is unavailable or busy.
        """
        for _ in range(_STEPS_AT_ONCE):
            if self._ready:
                progress = self._ready.popleft()
            elif (
                not self._unread
                or not has_room
                or (self._open and sum(map(len, self._held.values())) > _LOOKAHEAD)
            ):
                return
            elif pairing := next(self._unread, None):
                progress = PairingProgress(pairing, self._sink)
                self._watch(progress)
            else:
                self._unread = None
                return
            if awaited := self._unavailable(progress) or list(filter(self._busy, progress.remotes)):
                self._held.setdefault(awaited[0], []).append(progress)
            else:
                self._open[progress] = None
                self._open_pairings.update(progress.remotes)
                has_room = self._seating.open(self._group, progress) and has_room
        self._group.changed.set()

    def _close(self, progress: PairingProgress) -> None:
        del self._open[progress]
        self._open_pairings.subtract(progress.remotes)
        if progress.left:
            self._ready.append(progress)
        for entrant in progress.remotes:
            self._ready.extend(self._held.pop(entrant, ()))

    def _announce_wait(self, absent: Iterable[Entrant], seconds: float) -> None:
        if (names := sorted(entrant.name for entrant in absent)) != self._announced:
            self._announced = names
            self._sink.waiting_for(names, seconds)

    def _bench_absent(self, absent: Iterable[Entrant]) -> None:
        join = duration(self._group.settings.join)
        for entrant in absent:
            machine.check_descriptors()  # A referee that can accept no connection blames nobody for absence.
            self._sink.bench.add(entrant, f"was absent for {join} with matches left to play")

    def _give_walkovers(self) -> None:
        for _ in range(_STEPS_AT_ONCE):
            if not self._walkovers or self._sink.behind:
                return
            progress, absent = self._walkovers[0]
            progress.give_walkover(self._group.settings, absent)
            if not progress.left:
                self._walkovers.popleft()
        self._group.changed.set()

    def _await_the_absent(self) -> None:
        """Handle the case in which every remaining pairing is waiting for a bot that cannot play.

        Disconnected bots get the seconds of the `join` setting to return. After that they are taken out of
        play, and the remaining matches are queued to be recorded as losses without play.
        """
        held = [progress for waiting in self._held.values() for progress in waiting]
        if not all(map(self._unavailable, held)):
            self._ready.extend(held)
            self._held.clear()
            return
        absent = {entrant for progress in held for entrant in progress.remotes if self._absent(entrant)}
        join = self._group.settings.join
        since = max(self._group.last_result_at, *(self._left_at.get(one, 0) for one in absent), 0)
        left = since + join - self._clock.now()
        if absent and left > 0:
            self._announce_wait(absent, left)
            return
        self._bench_absent(absent)
        self._held.clear()
        self._walkovers.extend((progress, self._unavailable(progress)) for progress in held)
        self._group.changed.set()

    def _watch(self, progress: PairingProgress) -> None:
        for entrant in set(progress.remotes) - self._watched:
            self._watched.add(entrant)
            player, watcher = self._seating.remotes[entrant.name], partial(self._player_changed, entrant)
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
            self._group.fail(error)
        if not self._absent(entrant):
            self._present.add(entrant)
            self._ready.extend(self._held.pop(entrant, ()))
        elif entrant in self._present:
            self._present.remove(entrant)
            # The bot gets the `join` time to return, counted from now. A bot that comes and goes without
            # playing gets that extra time only once.
            playing = any(each.matches for each in self._seating.remotes[entrant.name].connections)
            if playing or self._left_at.get(entrant, -1) < self._group.last_result_at:
                self._left_at[entrant] = self._clock.now()
        self._group.changed.set()
