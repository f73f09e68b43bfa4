"""The record of a match, kept as it is played."""

import hashlib
import json
import time
from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from brisca.match.settings import MatchSettings, ScheduledMatch
from brisca.rules import Action, RoundResult, commitment
from brisca.rules.actions import ACTIONS
from brisca.v1 import match_pb2, replay_pb2
from brisca.wire.game import rules_to_message
from brisca.wire.rounds import RecordedMove, encode_round

FORMAT_VERSION = 2
"""The version number of the replay format, which is written into every new replay.

The referee tolerates a set number of errors, such as illegal moves, before a bot forfeits a match. In version
2, unlike version 1, a bot may give up a match before reaching that number.
"""

_MOST_MICROSECONDS = 2**32 - 1
_MOST_SECONDS = _MOST_MICROSECONDS / 1e6
_ACTION_NUMBERS = {action: number for number, action in enumerate(ACTIONS)}


@dataclass(frozen=True, slots=True)
class FinishedMatch:
    """A finished match: its replay, and the totals that the standings need.

    In each field that holds two values, the first is for side 0 and the second for side 1.
    """

    match_id: str
    sides: tuple[str, str]
    ending: match_pb2.MatchEnding
    winning_side: int | None
    rounds_won: tuple[int, int]
    points: tuple[int, int]
    moves: int
    faults: tuple[tuple[int, int], ...]
    """Each error that a bot made in the match, such as a timeout or an illegal move, as (its side, the
    `FaultKind`).
    """
    thinking_us: tuple[Sequence[int], Sequence[int]]
    digest: bytes
    """A hash of who sat where, the key that the cards were dealt from, the moves and the result.

    The time that the moves took does not affect it.
    """
    replay: bytes
    """The match's Replay message, serialised."""

    @property
    def result(self) -> match_pb2.MatchResult:
        return match_pb2.MatchResult(
            ending=self.ending, winning_side=self.winning_side, rounds_won=self.rounds_won
        )


class Scoresheet:
    """Collects the moves and faults of one match as it is played, and makes its replay at the end."""

    def __init__(self, settings: MatchSettings, scheduled: ScheduledMatch) -> None:
        self.faults: list[match_pb2.Fault] = []
        self._settings = settings
        self._scheduled = scheduled
        self._began = time.time_ns() // 1_000_000
        self._actions = bytearray()
        self._moves: list[RecordedMove] = []
        """The moves of this round. They are encoded together when it ends, so that no turn waits for that."""
        self._rounds = b""
        self._points = (0, 0)
        self._thinking = (array("I"), array("I"))

    @property
    def moves_in_round(self) -> int:
        return len(self._moves)

    def move(
        self, seat: int, action: Action, seconds: float, note: str = "", substituted: bool = False
    ) -> None:
        microseconds = int(seconds * 1e6) if seconds < _MOST_SECONDS else _MOST_MICROSECONDS
        self._moves.append((seat, action, microseconds, note, substituted))

    def end_round(self, result: RoundResult | None) -> None:
        """Record the end of a round. `result` is None if the match ended in the middle of it."""
        self._rounds += encode_round(self._moves, result)
        for seat, action, microseconds, _, substituted in self._moves:
            self._actions.append(_ACTION_NUMBERS[action])
            if not substituted:
                self._thinking[seat & 1].append(microseconds)
        self._moves.clear()
        if result:
            self._points = (self._points[0] + result.points[0], self._points[1] + result.points[1])

    def finish(
        self, ending: match_pb2.MatchEnding, winning_side: int | None, rounds_won: tuple[int, int] = (0, 0)
    ) -> FinishedMatch:
        settings, scheduled = self._settings, self._scheduled
        key = scheduled.key if self._rounds else ""
        seats = scheduled.sides * (settings.rules.players // 2)
        replay = replay_pb2.Replay(
            format_version=FORMAT_VERSION,
            match_id=scheduled.match_id,
            tournament=settings.tournament,
            rules=rules_to_message(settings.rules),
            clock=settings.clock,
            strikes=settings.strikes,
            seats=seats,
            deal_id=scheduled.deal_id,
            leg=scheduled.leg,
            deal_key=key,
            deal_commitment=key and commitment(key),
            faults=self.faults,
            result=match_pb2.MatchResult(ending=ending, winning_side=winning_side, rounds_won=rounds_won),
        )
        replay.start_time.FromMilliseconds(self._began)
        facts = json.dumps([seats, key, ending, winning_side, rounds_won])
        return FinishedMatch(
            match_id=scheduled.match_id,
            sides=scheduled.sides,
            ending=ending,
            winning_side=winning_side,
            rounds_won=rounds_won,
            points=self._points,
            moves=len(self._actions),
            faults=tuple((fault.seat % 2, fault.kind) for fault in self.faults),
            thinking_us=self._thinking,
            digest=hashlib.sha256(facts.encode() + self._actions).digest()[:16],
            replay=replay.SerializeToString() + self._rounds,
        )


def walkover(settings: MatchSettings, scheduled: ScheduledMatch, present: tuple[bool, bool]) -> FinishedMatch:
    """Return the record of a match that never started. `present` says whether each side's bot turned up.

    If exactly one did, it wins. Otherwise the match is void, and has no winner.
    """
    sheet = Scoresheet(settings, scheduled)
    if present[0] == present[1]:
        return sheet.finish(match_pb2.MATCH_ENDING_VOID, None)
    return sheet.finish(match_pb2.MATCH_ENDING_WALKOVER, present.index(True))
