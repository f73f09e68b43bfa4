"""Runs one stored tournament: hands out what is left of its schedule, and commits what comes back."""

import asyncio
from collections.abc import Callable, Coroutine, Iterator, Sequence
from dataclasses import replace
from typing import Any, Protocol, Self

from brisca.config.settings import Settings
from brisca.config.spec import BotSpec
from brisca.records.packing import Result, pack
from brisca.records.recorder import Recorder
from brisca.records.store import SCHEDULE_ORDER, EntrantColumn, Stopped, Store, Tournament
from brisca.referee.runtime import Log
from brisca.results.duel import Duel
from brisca.tournament.schedule import Entry, Leg, Pairing, Schedule, runs_of
from brisca.tournament.sequencer import Sequencer
from brisca.tournament.sink import Bench
from brisca.v1 import match_pb2

_COMMIT_SECONDS = 0.05
_MOST_UNCOMMITTED = 4096

Play = Callable[[Iterator[Pairing]], Coroutine[Any, Any, None]]
"""A way of playing deals. It reports them to the director, which is its desk."""


class ProgressListener(Protocol):
    def committed(self, results: Sequence[Result]) -> None:
        """These are on disk."""

    def benched(self, name: str, reason: str | None) -> None: ...

    def waiting_for(self, names: Sequence[str], seconds: float) -> None: ...


class Runner:
    def __init__(
        self, store: Store, tournament: Tournament, recorder: Recorder, log: Log, listener: ProgressListener
    ) -> None:
        """Use `load`: this reads the store, so it belongs on the recorder's thread."""
        self.tournament = tournament
        self.settings = Settings.model_validate(tournament.settings)
        entrants = [entrant for entrant in store.entrants(tournament.id) if entrant.disqualified is None]
        entries = [Entry(each.number, BotSpec.from_json(each.spec), each.program) for each in entrants]
        numbers = {entrant.number for entrant in entrants}
        places = store.query(
            f"SELECT first, second, deal FROM matches WHERE tournament = ? AND superseded = 0 "
            f"ORDER BY {SCHEDULE_ORDER}",
            (tournament.id,),
        )
        self.stored = 0
        """How many of the schedule's matches are on disk."""
        runs = runs_of(
            self._counted(place for place in places if place[0] in numbers and place[1] in numbers)
        )
        self.schedule = Schedule(
            tournament.id, self.settings, entries, *store.begin_epoch(tournament.id), runs
        )
        reasons = {entrant.number: entrant.benched for entrant in entrants if entrant.benched is not None}
        self.bench = Bench(self.settings.faults.bench_after, reasons, self._bench_changed)
        self.score = ""
        """A duel's, in one line."""
        self._sequencer = None
        if "duel" in tournament.options and len(entries) == 2:
            duel = Duel(entries[0].name, entries[1].name, tournament.options["duel"])
            self._sequencer = Sequencer(duel, self.settings.matches, store.results(tournament.id))
        self._recorder = recorder
        self._log = log
        self._listener = listener
        self._names = {entrant.number: entrant.name for entrant in entrants}
        self._versions = {entrant.number: entrant.version for entrant in entrants}
        self._legs: list[Leg] = []
        self._updates: list[Callable[[Store], None]] = []
        self._news = asyncio.Event()
        self._stopped: Stopped | None = None

    @classmethod
    async def load(cls, tournament: int, recorder: Recorder, log: Log, listener: ProgressListener) -> Self:
        return await recorder.call(
            lambda store: cls(store, store.tournament(tournament), recorder, log, listener)
        )

    def _counted(self, places: Iterator[tuple[int, int, int]]) -> Iterator[tuple[int, int, int]]:
        for place in places:
            self.stored += 1
            yield place

    @property
    def may_stop_early(self) -> bool:
        return bool(self._sequencer and self._sequencer.duel.test)

    @property
    def behind(self) -> bool:
        return len(self._legs) > _MOST_UNCOMMITTED

    def report(self, deal: Sequence[Leg]) -> None:
        self._legs += deal
        self._news.set()

    def note_version(self, entry: Entry, version: str) -> None:
        if version and version != self._versions[entry.number]:
            self._versions[entry.number] = version
            self._update(entry, "version", version)

    def enrol(self, entries: Sequence[Entry]) -> None:
        """Before `run`: keep these entries to the programs that they now have."""
        newer = {entry.number: entry for entry in entries}
        self.schedule = replace(
            self.schedule, entries=[newer.get(old.number, old) for old in self.schedule.entries]
        )
        for entry in entries:
            self._update(entry, "program", entry.program)

    def waiting_for(self, names: Sequence[str], seconds: float) -> None:
        self._listener.waiting_for(names, seconds)

    def _bench_changed(self, entry: Entry, reason: str | None) -> None:
        self._update(entry, "benched", reason)
        self._log.info(
            "unbenched" if reason is None else "benched", tournament=self.tournament.id, bot=entry.name
        )
        self._listener.benched(entry.name, reason)

    def _update(self, entry: Entry, column: EntrantColumn, value: str | dict[str, str] | None) -> None:
        self._updates.append(
            lambda store: store.update_entrant(self.tournament.id, entry.number, column, value)
        )
        self._news.set()

    async def run(self, play: Play) -> None:
        """To the end of the schedule, or to a duel's verdict. If cancelled, it commits what is finished."""
        if self.tournament.stopped:
            return
        playing = asyncio.create_task(play(self.schedule.pairings()))
        playing.add_done_callback(lambda _: self._news.set())
        try:
            while not playing.done() and not self._stopped:
                await self._news.wait()
                await self._commit()
                # Results gather meanwhile, so that many deals share the cost of one commit.
                await asyncio.wait([playing], timeout=_COMMIT_SECONDS)
        except asyncio.CancelledError:
            await self._commit()
            raise
        finally:
            playing.cancel()
            await asyncio.wait([playing])
        await self._commit()
        if not playing.cancelled():
            playing.result()

    async def _commit(self) -> None:
        self._news.clear()
        legs, updates = self._legs, self._updates
        self._legs, self._updates = [], []
        if legs or updates:
            results = await self._recorder.call(lambda store: self._write(store, legs, updates))
            self.stored += len(results)
            self._listener.committed(results)

    def _write(self, store: Store, legs: list[Leg], updates: list[Callable[[Store], None]]) -> list[Result]:
        matches = [pack(*leg) for leg in legs]
        if self._sequencer:
            matches = self._sequencer.admit(matches, side_benched=bool(self.bench.reasons))
            self._stopped = self._sequencer.stopped
        with store.transaction():
            for update in updates:
                update(store)
            store.add_matches(matches)
            if self._stopped:
                store.stop(self.tournament.id, self._stopped)
        if self._sequencer:
            self.score = self._sequencer.duel.score_line()
        for result, _ in matches:
            self._log.info(
                "match",
                match=str(result.match_id),
                sides=[self._names[result.bot0], self._names[result.bot1]],
                ending=match_pb2.MatchEnding.Name(result.ending),
                winning_side=result.winning_side,
                rounds_won=[result.rounds0, result.rounds1],
            )
        return [match.result for match in matches]
