"""Matches that are played to learn about the bots, and not stored."""

import asyncio
import contextlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from brisca.config.naming import parse_bot
from brisca.config.settings import Settings
from brisca.config.spec import Entrant
from brisca.tournament.bench import Bench
from brisca.tournament.local_referee import LocalReferee
from brisca.tournament.pairing_queue import PairingQueue
from brisca.tournament.preflight import Tried
from brisca.tournament.schedule import Leg, Pairing, new_secret
from brisca.tournament.sink import ResultSink
from brisca.v1 import replay_pb2


class Sample(ResultSink):
    """What some matches showed of the bots."""

    def __init__(self) -> None:
        self.thinking: defaultdict[str, list[int]] = defaultdict(list)
        self.broken: dict[str, str] = {}
        """Each bot's first fault."""
        self.faulty_matches: Counter[str] = Counter()
        self.matches = 0
        self.bench = Bench(0, {}, self._benched)

    def _benched(self, entrant: Entrant, reason: str | None) -> None:
        self.broken.setdefault(entrant.name, reason or "")

    def report(self, leg: Leg) -> None:
        self.matches += 1
        for name, times in zip(leg.match.sides, leg.match.thinking_us, strict=True):
            self.thinking[name] += times
        faults = replay_pb2.Replay.FromString(leg.match.replay).faults if leg.match.faults else []
        for fault in faults:
            name = leg.match.sides[fault.seat % 2]
            self.broken.setdefault(name, fault.detail.removeprefix(f"{name} "))
        self.faulty_matches.update({leg.match.sides[fault.seat % 2] for fault in faults})


async def play_sample(
    referee: LocalReferee, settings: Settings, pairings: Iterable[Pairing], seconds: float | None
) -> Sample:
    sample = Sample()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await PairingQueue(referee.dispatcher, settings, sample).play(iter(pairings))
    return sample


def of_one_round(settings: Settings) -> Settings:
    return settings.model_copy(update={"rules": settings.rules.model_copy(update={"rounds_to_win": 1})})


async def play_trial(referee: LocalReferee, settings: Settings, entrants: Sequence[Entrant]) -> Tried:
    """Each plays both sides of one round against a house bot, and fails if it has a fault on both."""
    names = {entrant.name for entrant in entrants}
    house = Entrant(0, parse_bot(f"{'random-2' if 'random' in names else 'random'}=house:random"))
    pairings = (
        Pairing(0, (entrant, house), new_secret(None), (), (range(1, 2),), duplicate=True)
        for entrant in entrants
    )
    sample = await play_sample(referee, of_one_round(settings), pairings, None)
    return {
        one: sample.broken[one.name] if sample.faulty_matches[one.name] == 2 else None for one in entrants
    }
