"""Runs one stored tournament: gives the scheduler the matches that are left, and stores their results."""

import asyncio
import textwrap
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Self

from brisca.config.spec import Entrant
from brisca.records import search, totals
from brisca.records.compression import unpack_replay
from brisca.records.packing import PackedMatch, Result
from brisca.records.recorder import Recorder
from brisca.records.store import EntrantColumn, Stopped, Store
from brisca.referee.runtime import Log
from brisca.results.duel import Duel
from brisca.results.summary import progress_of
from brisca.review.luck import match_lucks
from brisca.text import count, duration, listed
from brisca.tournament.bench import Bench
from brisca.tournament.defaults import plays_on_without
from brisca.tournament.listener import Progress, ProgressListener
from brisca.tournament.phases import phases
from brisca.tournament.preflight import FailedToStart, Tried
from brisca.tournament.schedule import Leg, Phase, Schedule, runs_of, whole_deal
from brisca.tournament.sequencer import Sequencer
from brisca.tournament.sink import ResultSink
from brisca.v1 import match_pb2

_COMMIT_SECONDS = 0.05
_MOST_UNCOMMITTED = 4096

Play = Callable[[Phase], Awaitable[None]]
"""A function that plays a group of matches, such as one round, and reports each result to the runner."""


class Runner(ResultSink):
    """Runs one stored tournament to its end, and writes the results to the database several at a time.

    The matches are played in groups (phases), such as knockout rounds, because one group's results may decide
    who meets in the next.
    """

    def __init__(
        self, store: Store, number: int, recorder: Recorder, log: Log, listener: ProgressListener
    ) -> None:
        """Read the tournament's state from the database.

        Use `load` instead of calling this directly, because the database may be used only on the thread that
        `recorder` owns.
        """
        self.tournament = store.tournament(number)
        self.settings, options = self.tournament.settings, self.tournament.options
        self.log = log
        self.listener = listener
        self.bots = [entrant.spec for entrant in store.entrants(number)]
        entrants = [entrant for entrant in store.entrants(number) if entrant.disqualified is None]
        stored = runs_of(search.stored_deals(store, number))
        self.schedule = Schedule(
            number,
            self.settings,
            entrants,
            *store.begin_epoch(number),
            stored,
            never_repeats_deals=self.tournament.never_repeats_deals,
            restarts={
                made.bot: made.id for made in store.corrections(number) if made.kind in ("replace", "redo")
            },
        )
        self.progress = Progress(*progress_of(store, self.tournament)[1:], len(entrants), bool(options.debug))
        reasons = {entrant.number: entrant.benched for entrant in entrants if entrant.benched is not None}
        self.bench = Bench(self.settings.faults.bench_after, reasons, self._bench_changed)
        self._sequencer = None
        if options.duel and len(entrants) == 2:
            duel = Duel(entrants[0].name, entrants[1].name, options.duel)
            if duel.corrected:
                duel.luck.update(totals.luck_among(store, number, range(search.span(store, number)[1] + 1)))
            self._sequencer = Sequencer(duel, self.settings.matches, search.find_matches(store, number))
            self.progress.may_stop_early = bool(duel.test)
        self.recorder = recorder
        self._phases = partial(phases, store)
        self._versions = {entrant.number: entrant.version for entrant in store.entrants(number)}
        self._names = {entrant.number: entrant.name for entrant in store.entrants(number)}
        self._first_legs: dict[str, Leg] = {}
        """Finished matches that are waiting for their return match, keyed by deal id.

        A duplicate deal is played twice with the same cards and the seats swapped, and its two matches are
        stored together.
        """
        self._legs: list[Leg] = []
        self._packed: list[PackedMatch] = []
        self._updates: list[tuple[int, EntrantColumn, object]] = []
        self._awaited: tuple[str, ...] = ()
        self._stored_awaited = options.awaited
        self._news = asyncio.Event()
        self._write_failed = False
        self._stopped: Stopped | None = self.tournament.stopped

    @classmethod
    async def load(cls, number: int, recorder: Recorder, log: Log, listener: ProgressListener) -> Self:
        return await recorder.call(lambda store: cls(store, number, recorder, log, listener))

    def admit(self, tried: Tried) -> None:
        """Record the results of building and test-starting the bots. Call this before `run`.

        Bots that failed are taken out of play, and the hashes of the other bots' files are stored. Raises
        FailedToStart if the tournament should not go on without the bots that failed.
        """
        failures = {entrant: why for entrant, why in tried.items() if why}
        if failures and not self.tournament.options.keep_going:
            # A bot that has started before and fails now points to a change in the machine.
            numbers = {entrant.number for entrant in failures}
            started_before = any(
                one.program is not None for one in self.schedule.entrants if one.number in numbers
            )
            if started_before or not plays_on_without([entrant.spec for entrant in failures], self.bots):
                raise FailedToStart(failures)
        for entrant, why in tried.items():
            self.bench.add(entrant, why) if why else self._update(entrant, "program", entrant.program)
        newer = {entrant.number: entrant for entrant in tried}
        entrants = [newer.get(old.number, old) for old in self.schedule.entrants]
        self.schedule = replace(self.schedule, entrants=entrants)

    @property
    def behind(self) -> bool:
        return len(self._legs) + len(self._packed) > _MOST_UNCOMMITTED

    def report(self, leg: Leg) -> None:
        self._legs += whole_deal(leg, self._first_legs)
        self._news.set()

    def take(self, matches: Sequence[PackedMatch]) -> None:
        self._packed += matches
        self._news.set()

    def note_version(self, entrant: Entrant, version: str) -> None:
        if version and version != self._versions[entrant.number] and not entrant.spec.hosted:
            self._versions[entrant.number] = version
            self._update(entrant, "version", version)

    def waiting_for(self, names: Sequence[str], seconds: float) -> None:
        self._awaited = tuple(names)
        self._news.set()
        if names:
            wait = duration(round(seconds) or 1)
            self.listener.say(
                f"Still missing: {listed(names, 16)}. In {wait} their matches become walkovers."
            )

    def _bench_changed(self, entrant: Entrant, reason: str | None) -> None:
        self._update(entrant, "benched", reason)
        self.log.info(
            "unbenched" if reason is None else "benched", tournament=self.tournament.id, bot=entrant.name
        )
        news = "is back, and leaves the bench." if reason is None else f"is benched: {reason}"
        self.listener.say(textwrap.indent(f"{entrant.name} {news}", "    ").lstrip())

    def _update(self, entrant: Entrant, column: EntrantColumn, value: object) -> None:
        self._updates.append((entrant.number, column, value))
        self._news.set()

    async def run(self, play: Play) -> None:
        """Play the tournament until no match is left.

        A comparison of two bots may end sooner, when its statistical test has reached a decision. If this
        coroutine is cancelled, the matches that have finished are stored first.
        """
        playing = asyncio.create_task(self._play_phases(play, self._phases(self.schedule)))
        playing.add_done_callback(lambda _: self._news.set())
        try:
            while not playing.done() and not self._stopped:
                await self._news.wait()
                await self._commit()
                # Results gather meanwhile, so that many deals share the cost of one commit.
                await asyncio.wait([playing], timeout=_COMMIT_SECONDS)
        finally:
            playing.cancel()
            try:
                await self._commit()
            finally:
                await asyncio.wait([playing])
        if not playing.cancelled():
            playing.result()

    async def _play_phases(self, play: Play, coming: Iterator[Phase]) -> None:
        await self._commit()  # The first round is paired without the bots that `admit` has just benched.
        # A phase may follow from results, so it is made on the recorder's thread, after their commits.
        while phase := await self.recorder.call(lambda _: None if self._write_failed else next(coming, None)):
            self.progress.scheduled = self.progress.stored + phase.matches + phase.later_matches
            if phase.title:
                self.log.info(
                    "phase", tournament=self.tournament.id, title=phase.title, matches=phase.matches
                )
                self.listener.say(f"{phase.title}, {count(phase.matches, 'match')}.")
            await play(phase)
            await self._commit()

    async def _commit(self) -> None:
        self._news.clear()
        if self._awaited != self._stored_awaited:
            self._stored_awaited = self._awaited
            await self.recorder.call(partial(self._write_awaited, self._awaited))
        legs, packed, updates = self._legs, self._packed, self._updates
        self._legs, self._packed, self._updates = [], [], []
        if legs or packed or updates:
            self.listener.committed(await self.recorder.call(partial(self._write, legs, packed, updates)))

    def _write_awaited(self, names: tuple[str, ...], store: Store) -> None:
        options = store.tournament(self.tournament.id).options
        store.update_tournament(self.tournament.id, options.model_copy(update={"awaited": names}))

    def _write(
        self,
        legs: list[Leg],
        packed: list[PackedMatch],
        updates: list[tuple[int, EntrantColumn, object]],
        store: Store,
    ) -> list[Result]:
        # After a failed write nothing more is stored, or a verdict could be stored without its deals.
        if self._write_failed:
            return []
        self._write_failed = True
        matches = packed + [leg.pack() for leg in legs]
        if self._sequencer:
            if self._sequencer.duel.corrected:
                lucks = match_lucks([unpack_replay(match.replay) for match in matches])
                matches = [match._replace(luck=luck) for match, luck in zip(matches, lucks, strict=True)]
            matches = self._sequencer.admit(matches, side_benched=bool(self.bench.reasons))
            self._stopped = self._sequencer.stopped
            self.progress.score = self._sequencer.duel.score_line()
        with store.transaction():
            for update in updates:
                store.update_entrant(self.tournament.id, *update)
            store.add_matches(matches)
            if self._stopped:
                store.stop(self.tournament.id, self._stopped)
        self._write_failed = False
        self.progress.stored += len(matches)
        for result, *_ in matches:
            self.log.info(
                "match",
                match=str(result.match_id),
                sides=[self._names[result.bot0], self._names[result.bot1]],
                ending=match_pb2.MatchEnding.Name(result.ending),
                winning_side=result.winning_side,
                rounds_won=[result.rounds0, result.rounds1],
            )
        return [match.result for match in matches]
