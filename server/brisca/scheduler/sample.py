"""Plays sample matches, which are not stored, to learn whether bots work and how fast they are."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Iterable, Sequence

from brisca.config.bot_argument import parse_bot
from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.records.compression import unpack_replay
from brisca.records.packing import PackedMatch
from brisca.scheduler.backlog import Backlog, Customer
from brisca.scheduler.queue import JobQueue
from brisca.tournament.bench import Bench
from brisca.tournament.preflight import Tried
from brisca.tournament.schedule import Pairing, new_secret
from brisca.tournament.sink import ResultSink


class SampleResults(ResultSink):
    """Collects the outcome of trial matches: which bots played, and which had faults such as a timeout."""

    def __init__(self) -> None:
        self.broken: dict[str, str] = {}
        """Maps the name of each bot that had a fault, such as a timeout or an illegal move, to its first one.
        """
        self.faulty_matches: Counter[str] = Counter()
        self.played: set[int] = set()
        """The numbers of the entrants that have finished a match."""
        self.matches = 0
        self.bench = Bench(0, {}, self._benched)

    def _benched(self, entrant: Entrant, reason: str | None) -> None:
        self.broken.setdefault(entrant.name, reason or "")

    def take(self, matches: Sequence[PackedMatch]) -> None:
        self.matches += len(matches)
        for match in matches:
            self.played.update((match.result.first, match.result.second))
            if match.result.faults0 or match.result.faults1:
                replay = unpack_replay(match.replay)
                for fault in replay.faults:
                    name = replay.seats[fault.seat]
                    self.broken.setdefault(name, fault.detail.removeprefix(f"{name} "))
                self.faulty_matches.update({replay.seats[fault.seat] for fault in replay.faults})


async def play_sample(
    queue: JobQueue, settings: Settings, pairings: Iterable[Pairing], seconds: float | None
) -> SampleResults:
    """Play the pairings for at most `seconds`, and return the results without storing them.

    Unlike in a tournament, a bot is not taken out of play for repeated timeouts or crashes.
    """
    sample = SampleResults()
    lenient = settings.model_copy(update={"faults": settings.faults.model_copy(update={"bench_after": 0})})
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await queue.play(Backlog(Customer(sample), lenient, iter(pairings)))
    return sample


def of_one_round(settings: Settings) -> Settings:
    return settings.model_copy(update={"rules": settings.rules.model_copy(update={"rounds_to_win": 1})})


async def try_bots(
    queue: JobQueue, settings: Settings, entrants: Sequence[Entrant], seconds: float | None = None
) -> Tried:
    """Test each entrant in two one-round matches against the built-in random bot, one on each side.

    The result maps each entrant to a description of its first fault, such as a timeout or an illegal move, if
    it had a fault in both matches. Otherwise it maps the entrant to None.
    """
    names = {entrant.name for entrant in entrants}
    house = Entrant(0, parse_bot(f"{'random-2' if 'random' in names else 'random'}=house:random"))
    pairings = (
        Pairing(0, (entrant, house), new_secret(None), (), (range(1, 2),), duplicate=True)
        for entrant in entrants
    )
    sample = await play_sample(queue, of_one_round(settings), pairings, seconds)
    return {
        one: sample.broken[one.name] if sample.faulty_matches[one.name] == 2 else None for one in entrants
    }
