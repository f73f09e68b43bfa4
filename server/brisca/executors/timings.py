"""How long the bots take to start and to play, as far as the nodes have shown."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from brisca.config.spec import Entrant
from brisca.tournament.schedule import Leg, Pairing
from brisca.v1 import match_pb2


class Timings:
    """All are in seconds."""

    def __init__(self) -> None:
        self.starts: dict[int, float] = {}
        """For all of a bot's processes in one lane, by its number."""
        self._bot_seconds: defaultdict[Entrant, float] = defaultdict(float)
        self._bot_matches: Counter[Entrant] = Counter()
        self._pairings: dict[tuple[Entrant, Entrant], float] = {}

    def learn(self, part: Pairing, legs: Sequence[Leg], seconds: float) -> None:
        """A slice took `seconds` to play `legs`."""
        # Start-up is known only roughly, and may be nearly all that a short slice measured.
        playing = max(seconds - self._start_ups(part), seconds / 10)
        # A forfeit is quick, and says nothing of how fast either bot will be against the next.
        played = legs and all(leg.match.ending == match_pb2.MATCH_ENDING_PLAYED for leg in legs)
        if played:
            thinking = {entrant.number: 1 for entrant in part.sides}
            for leg in legs:
                for number, times in zip(leg.bots, leg.match.thinking_us, strict=True):
                    thinking[number] += sum(times)
            for entrant in part.sides:
                self._bot_seconds[entrant] += playing * thinking[entrant.number] / sum(thinking.values())
                self._bot_matches[entrant] += len(legs)
        # A first match says less of a pairing than all that its bots have played.
        if part.matches > 1 or not played or part.sides in self._pairings:
            self._pairings[part.sides] = playing / max(len(legs), 1)

    def match(self, pairing: Pairing) -> float | None:
        """For one of its matches, if that is known."""
        if pairing.sides in self._pairings:
            return self._pairings[pairing.sides]
        if all(entrant in self._bot_matches for entrant in pairing.sides):
            return sum(self._bot_seconds[entrant] / self._bot_matches[entrant] for entrant in pairing.sides)
        return None

    def start_up(self, pairing: Pairing) -> float:
        """For one of its lanes."""
        return sum(self.starts[entrant.number] for entrant in pairing.sides)

    def whole(self, part: Pairing) -> float:
        return self._start_ups(part) + part.matches * (self.match(part) or 0)

    def _start_ups(self, part: Pairing) -> float:
        return self.start_up(part) * min(len(part.lanes), part.matches)
