"""A dry run: tries every launched bot, plays a sample, stores nothing, and estimates the real run."""

import asyncio
import contextlib
import itertools
import math
import statistics
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from brisca.config.settings import Settings
from brisca.executors.local import confinement_for
from brisca.records.folder import Folder
from brisca.records.log import referee_log
from brisca.referee.server import Listening
from brisca.tournament.event import Event
from brisca.tournament.local_referee import LocalReferee, start_referee
from brisca.tournament.pairing_queue import PairingQueue
from brisca.tournament.preflight import build_all, start_all
from brisca.tournament.schedule import Entry, Leg, Pairing, Schedule, new_secret
from brisca.tournament.sink import Bench
from brisca.v1 import replay_pb2

_MOVES_IN_A_ROUND = 40
_PROMPT_MICROSECONDS = 5000
_TIMED_ROUNDS = 3000
_TIMED_SECONDS = 60
_LONGEST_TIMED_PAIRING = 300


@dataclass(frozen=True)
class DryRun:
    matches: int
    seconds: float
    """Builds apart, and counting no match of a remote or broken bot."""
    broken: dict[str, str]
    """Why each failed to start, or its first fault."""
    untried: list[str]


class _Notes:
    """A desk that keeps what it is told."""

    behind = False

    def __init__(self) -> None:
        self.bench = Bench(0, {}, lambda *_: None)
        self.thinking: defaultdict[str, list[int]] = defaultdict(list)
        self.faults: dict[str, str] = {}
        self.matches = 0

    def report(self, deal: Sequence[Leg]) -> None:
        for _, _, match in deal:
            self.matches += 1
            for name, times in zip(match.sides, match.thinking_us, strict=True):
                self.thinking[name] += times
            for fault in replay_pb2.Replay.FromString(match.replay).faults if match.faults else ():
                name = match.sides[fault.seat % 2]
                self.faults.setdefault(name, fault.detail.removeprefix(f"{name} "))

    def note_version(self, entry: Entry, version: str) -> None:
        pass

    def waiting_for(self, names: Sequence[str], seconds: float) -> None:
        pass


async def dry_run(event: Event, options: Mapping[str, Any], folder: Folder) -> DryRun:
    settings = event.settings
    entries = [Entry(number, bot) for number, bot in enumerate(event.bots, 1)]
    # A secret of its own, so that no bot sees a deal of the real run.
    schedule = Schedule(1, settings, entries, new_secret(None), 0, {})
    with (
        confinement_for(event.bots, folder.path, options, sandbox=settings.sandbox) as confinement,
        referee_log(folder.log) as log,
    ):
        async with start_referee(
            log=log,
            logs=folder.logs,
            listening=Listening(),
            tokens={},
            concurrency=settings.concurrency,
            cpus=settings.cpus,
            startup=settings.clock.startup,
            confinement=confinement,
        ) as referee:
            return await referee.guard(_dry_run(referee, schedule, folder))


async def _dry_run(referee: LocalReferee, schedule: Schedule, folder: Folder) -> DryRun:
    settings = schedule.settings
    launched = [entry for entry in schedule.entries if not entry.spec.remote]
    built = await build_all(referee, launched, folder=folder.path, sandboxed=settings.sandbox)
    began = time.monotonic()
    tried = await start_all(referee, built)
    starting = (time.monotonic() - began) * settings.rules.players
    broken = {entry.name: why for entry, why in tried.items() if why}
    working = replace(schedule, entries=[entry for entry in tried if entry.name not in broken])

    short = settings.model_copy(update={"rules": settings.rules.model_copy(update={"rounds_to_win": 1})})
    notes = await _play(referee, short, _one_deal_each(working), None)
    broken |= {
        entry.name: notes.bench.reasons[entry.number] for entry in working.entries if entry in notes.bench
    }
    broken |= notes.faults
    working = replace(working, entries=[entry for entry in working.entries if entry.name not in broken])
    return DryRun(
        matches=schedule.matches,
        seconds=starting + await _playing_time(referee, working, notes),
        broken={entry.name: broken[entry.name] for entry in launched if entry.name in broken},
        untried=[entry.name for entry in schedule.entries if entry.name not in broken | notes.thinking],
    )


def _one_deal_each(schedule: Schedule) -> Iterable[Pairing]:
    met: set[Entry] = set()
    # Strangers first, so that one slow bot is not made to play everyone.
    for enough in (2, 1):
        for pairing in schedule.pairings():
            if len(set(pairing.sides) - met) >= enough:
                met.update(pairing.sides)
                yield _first(pairing, 2)


def _first(pairing: Pairing, matches: int) -> Pairing:
    return replace(pairing, deals=(pairing.deals[0][: matches // (2 if pairing.duplicate else 1)],))


async def _playing_time(referee: LocalReferee, schedule: Schedule, notes: _Notes) -> float:
    """A pairing with a slow bot takes the bots' thinking time. Quick ones are batched, so they are timed."""
    settings, paces = schedule.settings, referee.pool.paces
    rounds = _rounds_in_a_match(settings.rules.rounds_to_win)
    move = {
        name: statistics.fmean(times) / 1e6 / paces[name].parallel_turns
        for name, times in notes.thinking.items()
        if times
    }
    # One short deal on a busy machine may not be enough for a quick bot to earn its width.
    prompt = {
        name
        for name, times in notes.thinking.items()
        if times and statistics.median(times) < _PROMPT_MICROSECONDS
    }
    quick = replace(schedule, entries=[entry for entry in schedule.entries if entry.name in prompt])
    thinking = sum(
        pairing.matches
        * rounds
        * _MOVES_IN_A_ROUND
        * statistics.fmean(move.get(side.name, 0) for side in pairing.sides)
        for pairing in schedule.pairings()
        if any(side.name not in prompt for side in pairing.sides)
    )
    if not quick.matches:
        return thinking / referee.concurrency
    each = min(settings.matches, _LONGEST_TIMED_PAIRING)
    # A short pairing is batched with its neighbours in the schedule, so the sample keeps them together.
    sample = itertools.islice(quick.pairings(), math.ceil(_TIMED_ROUNDS / rounds / each))
    began = time.monotonic()
    timed = await _play(referee, settings, (_first(pairing, each) for pairing in sample), _TIMED_SECONDS)
    return thinking / referee.concurrency + quick.matches * (time.monotonic() - began) / max(timed.matches, 1)


def _rounds_in_a_match(to_win: int) -> float:
    """Between equals.

    >>> _rounds_in_a_match(1), _rounds_in_a_match(3)
    (1.0, 4.125)
    """
    return sum(
        rounds * math.comb(rounds - 1, to_win - 1) / 2 ** (rounds - 1) for rounds in range(to_win, 2 * to_win)
    )


async def _play(
    referee: LocalReferee, settings: Settings, pairings: Iterable[Pairing], seconds: float | None
) -> _Notes:
    notes = _Notes()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await PairingQueue(referee, settings, notes).play(iter(pairings))
    return notes
